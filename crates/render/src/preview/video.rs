//! The frames of a video, for an encoder.

use super::film::Film;
use super::stage::Stage;
use super::{Figure, PreviewOptions};
use crate::RenderError;

/// The frames that are drawn at once.
const BATCH: usize = 4;

/// Figures side by side, at true speed.
pub struct Frames<'a> {
    film: Film<'a>,
    start: f64,
    fps: f64,
    /// How many there are.
    pub count: usize,
}

impl<'a> Frames<'a> {
    /// Checks the options, and frames the figures.
    pub fn new(figures: &'a [Figure], options: &PreviewOptions) -> Result<Self, RenderError> {
        let (start, end) = options.span(figures)?;
        let film = Film::new(Stage::new(figures, options, (start, end)), options)?;
        Ok(Self { film, start, fps: options.fps, count: ((end - start) * options.fps + 1e-6) as usize + 1 })
    }

    /// Their width and their height, in pixels.
    pub fn size(&self) -> (usize, usize) {
        (self.film.blank.width, self.film.blank.height)
    }

    /// Gives `take` each one's number and its rows of sRGB, in turn.
    pub fn draw(&self, take: &mut dyn FnMut(usize, &[u8]) -> std::io::Result<()>) -> Result<(), RenderError> {
        for first in (0..self.count).step_by(BATCH) {
            let times = (first..self.count.min(first + BATCH)).map(|frame| self.start + frame as f64 / self.fps);
            let pictures = self.film.draw(&times.collect::<Vec<_>>())?;
            (first..).zip(pictures).try_for_each(|(frame, picture)| take(frame, picture.pixels.as_flattened()))?;
        }
        Ok(())
    }
}
