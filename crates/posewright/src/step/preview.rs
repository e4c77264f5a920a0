//! Drawing motion.

use std::path::PathBuf;
use std::sync::Arc;

use posewright_core::Setting;
use posewright_formats::Motion;
use posewright_render::PreviewOptions;
use serde::{Deserialize, Serialize};

use super::assets::{Assets, Need, Operation};
use super::check::{require, span, within};
use super::outcome::{Made, Outcome};
use super::solve::Solve;
use crate::Error;
use crate::preview::{Drawing, Figure};

/// Stands its input and other motion side by side, for an `.mp4`, an animated `.gif` or a `.png` contact sheet.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[non_exhaustive]
pub struct Preview {
    /// The other points or clips.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub with: Vec<PathBuf>,
    /// One for each figure. With none, each is called after its file.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub labels: Vec<String>,
    /// Whether a clip with no character is coloured by its faults, as points are, and a repair shown before and after.
    #[cfg_attr(feature = "clap", arg(skip = true))]
    pub faults: bool,
    /// The height of each picture, in pixels [default: 360, or 720 for a video]
    #[cfg_attr(feature = "clap", arg(long, value_name = "PIXELS"))]
    pub height: Option<u32>,
    /// The number of moments on a contact sheet
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub frames: Option<u32>,
    /// The frames a second of an animation [default: 25, or 30 for a video]
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub fps: Option<f64>,
    /// The first moment, in seconds
    #[cfg_attr(feature = "clap", arg(long, value_name = "SECONDS"))]
    pub start: Option<f64>,
    /// The last moment, in seconds
    #[cfg_attr(feature = "clap", arg(long, value_name = "SECONDS"))]
    pub end: Option<f64>,
    /// How far round from the front the camera stands, in degrees
    #[cfg_attr(feature = "clap", arg(long, value_name = "DEGREES", allow_negative_numbers = true))]
    pub azimuth: Option<f64>,
    /// How far above the level it stands, in degrees
    #[cfg_attr(feature = "clap", arg(long, value_name = "DEGREES", allow_negative_numbers = true))]
    pub elevation: Option<f64>,
    /// A video or a recording whose sound the MP4 gets [default: the video that the first input came from]
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    pub sound: Option<PathBuf>,
}

impl Preview {
    /// `shown` alone, as this step would draw it.
    pub(crate) fn of_one(&self, shown: &Outcome) -> Result<Drawing, Error> {
        Ok(self.of_figures(self.figures(&shown.label(), shown)?, shown))
    }

    /// `figures`, of which the first is `shown`.
    pub(crate) fn of_figures(&self, figures: Vec<Figure>, shown: &Outcome) -> Drawing {
        let (small, video) = (self.options(false), self.options(true));
        // A clip that has been made faster or slower no longer keeps to its sound.
        let own =
            shown.origin.file.clone().filter(|file| {
                crate::track::is_video(file) && !shown.is_joined && (shown.clock.rate - 1.0).abs() < 0.01
            });
        let own = own.map(|file| (file, shown.clock.start + video.start));
        let sound = self.sound.clone().map(|file| (file, video.start)).or(own);
        Drawing { figures, small, video, sound }
    }

    fn options(&self, is_video: bool) -> PreviewOptions {
        let (mut options, radians) = (PreviewOptions::default(), |degrees: f64| degrees.to_radians() as f32);
        if is_video {
            (options.is_wide, options.height, options.fps) = (true, 720, 30.0);
            (options.azimuth, options.elevation) = (radians(12.0), radians(8.0));
        }
        options.height = self.height.unwrap_or(options.height);
        options.frames = self.frames.map_or(options.frames, |frames| frames as usize);
        options.fps = self.fps.unwrap_or(options.fps);
        options.start = self.start.unwrap_or(options.start);
        options.end = self.end;
        options.azimuth = self.azimuth.map_or(options.azimuth, radians);
        options.elevation = self.elevation.map_or(options.elevation, radians);
        options
    }

    fn figures(&self, label: &str, shown: &Outcome) -> Result<Vec<Figure>, Error> {
        let source = shown.origin.file.as_deref();
        Ok(match (&shown.made, shown.character()) {
            (Made::Repaired(repaired), _) if self.faults => {
                let prefix = if self.with.is_empty() { String::new() } else { format!("{label}, ") };
                vec![
                    Figure::before(&format!("{prefix}before"), repaired, source)?,
                    Figure::after(&format!("{prefix}after"), repaired),
                ]
            }
            (_, Some(character)) => vec![Figure::of_character(label, shown.clip()?, character)],
            (made, None) if self.faults || matches!(made, Made::Motion(Motion::Take(_))) => {
                let mut repair = crate::RepairOptions::default();
                repair.solve = Solve::default().options(&shown.origin.read)?;
                vec![Figure::judged(label, &shown.motion()?, &repair, source)?]
            }
            (_, None) => vec![Figure::of_clip(label, shown.clip()?)],
        })
    }
}

impl Operation for Preview {
    fn check(&self) -> Result<(), Error> {
        require([0, 1 + self.with.len()].contains(&self.labels.len()), "give one label for each figure, or none")?;
        within(Setting::Height, self.height.map(f64::from), 64.0..=1440.0)?;
        within(Setting::Frames, self.frames.map(f64::from), 1.0..=256.0)?;
        within(Setting::Fps, self.fps, 1.0..=60.0)?;
        within(Setting::Azimuth, self.azimuth, -360.0..=360.0)?;
        within(Setting::Elevation, self.elevation, -90.0..=90.0)?;
        span(self.start, self.end)
    }

    fn needs(&self) -> Vec<Need<'_>> {
        self.with.iter().map(|name| Need::Motion(name)).chain(self.sound.as_deref().map(Need::Sound)).collect()
    }

    fn needs_clip(&self) -> bool {
        false
    }

    fn apply(&self, input: &Arc<Outcome>, assets: &Assets) -> Result<Arc<Outcome>, Error> {
        let (all, mut figures) = (assets.sources(input, &self.with)?, Vec::new());
        for (place, shown) in all.iter().enumerate() {
            let label = self.labels.get(place).cloned().unwrap_or_else(|| label(shown, &all));
            figures.extend(self.figures(&label, shown).map_err(|error| shown.blame(error))?);
        }
        let sound = self.sound.as_ref().map(|name| assets.get::<PathBuf>(name).cloned()).transpose()?;
        let drawing = Self { sound, ..self.clone() }.of_figures(figures, input);
        Ok(Arc::new(input.then(Made::Picture(drawing), Vec::new())))
    }
}

/// Its file's name, after as many of its folders as it takes to tell it from `all` the others.
fn label(shown: &Outcome, all: &[&Outcome]) -> String {
    let Some(file) = &shown.origin.file else { return shown.label() };
    let parts: Vec<_> = file.components().collect();
    let mut tails = (0..parts.len()).rev().map(|first| parts[first..].iter().collect::<PathBuf>());
    let others = || all.iter().filter_map(|other| other.origin.file.as_ref()).filter(|&other| other != file);
    tails.find(|tail| !others().any(|other| other.ends_with(tail))).as_ref().unwrap_or(file).display().to_string()
}
