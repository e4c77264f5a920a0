//! Pictures of motion: figures side by side, at one scale.

mod animation;
mod camera;
mod figure;
mod floor;
mod footage;
mod frames;
mod framing;
mod painter;
mod picture;
mod raster;
mod sheet;

use std::f32::consts::FRAC_PI_2;

pub use animation::gif;
pub use figure::Figure;
pub use footage::Footage;
pub use frames::Frames;
pub use sheet::contact_sheet;

use crate::RenderError;

/// The pixels between cells.
const GUTTER: usize = 2;

/// How a preview is drawn.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct PreviewOptions {
    /// The height of one figure's cell, from 64 to 1440 pixels. Its width follows the motion.
    pub height: u32,
    /// How far the camera stands round from the front (+Z) towards the body's left (+X), in radians.
    pub azimuth: f32,
    /// How far the camera looks down, in radians, up to a quarter turn.
    pub elevation: f32,
    /// The number of moments on a contact sheet, from 1 to 256.
    pub frames: usize,
    /// The first moment, in seconds.
    pub start: f64,
    /// The last moment, in seconds. With none, or a later one, it is the end of the longest figure.
    pub end: Option<f64>,
    /// A GIF's frames a second, from 1 to 50; browsers slow down a faster one.
    pub fps: f64,
    /// Whether `height` is that of the whole picture, which is then at least 16 by 9, as a video's is.
    pub is_wide: bool,
}

impl Default for PreviewOptions {
    fn default() -> Self {
        let (azimuth, elevation) = (25_f32.to_radians(), 12_f32.to_radians());
        Self { height: 360, azimuth, elevation, frames: 8, start: 0.0, end: None, fps: 25.0, is_wide: false }
    }
}

impl PreviewOptions {
    /// Checks the options and the figures, and gives the first and last moments to draw.
    fn span(&self, figures: &[Figure]) -> Result<(f64, f64), RenderError> {
        let duration = figures.iter().map(Figure::duration).reduce(f64::max).ok_or(RenderError::NoFigures)?;
        figures.iter().try_for_each(Figure::check)?;
        let require = |holds: bool, option, found: f64, allowed: &str| {
            if holds { Ok(()) } else { Err(RenderError::Option { option, found, allowed: allowed.into() }) }
        };
        let (end, tilt) = (self.end.unwrap_or(duration), f64::from(self.elevation).to_degrees().round());
        require((64..=1440).contains(&self.height), "height", self.height.into(), "from 64 to 1440 pixels")?;
        require(self.azimuth.is_finite(), "azimuth", self.azimuth.into(), "a finite angle")?;
        require(self.elevation.abs() <= FRAC_PI_2, "elevation", tilt, "from -90 to 90 degrees")?;
        require((1..=256).contains(&self.frames), "number of frames", self.frames as f64, "from 1 to 256")?;
        let fastest = if self.is_wide { 60.0 } else { 50.0 };
        require(
            (1.0..=fastest).contains(&self.fps),
            "rate",
            self.fps,
            "from 1 to 50 frames a second, or 60 in a video",
        )?;
        let within = format!("from 0 to {duration:.2} s, where the motion ends");
        require((0.0..=duration).contains(&self.start), "start", self.start, &within)?;
        require(end >= self.start, "end", end, "no earlier than its start")?;
        Ok((self.start, end.min(duration)))
    }

    /// Whether figures have labels, and the picture a clock and a legend. A video of one figure is left clean.
    fn is_lettered(&self, figures: &[Figure]) -> bool {
        !self.is_wide || figures.len() > 1
    }

    /// The height of letters, and of the strip that holds a line of them, in pixels.
    fn lettering(&self) -> (f32, usize) {
        let size = (self.height as f32 / if self.is_wide { 32.0 } else { 22.0 }).clamp(11.0, 36.0).round();
        (size, (size * 1.8) as usize)
    }
}

/// Refuses a picture of more than `most` pixels, or one whose side does not fit a GIF's 16 bits.
fn check_size(width: usize, height: usize, most: usize) -> Result<(), RenderError> {
    let fits = width.max(height) <= usize::from(u16::MAX) && width * height <= most;
    if fits { Ok(()) } else { Err(RenderError::TooLarge { width, height }) }
}
