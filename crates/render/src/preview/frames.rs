//! The frames of an animation: figures side by side, under their labels.

use std::io;

use super::framing::Framing;
use super::picture::{Canvas, FAINT_INK, INK, fitted, text_width};
use super::{Figure, GUTTER, PreviewOptions, check_size, painter};
use crate::RenderError;

/// More figures than this wrap onto further rows.
const MOST_COLUMNS: usize = 5;
const MOST_PIXELS: usize = 8_000_000;
/// The frames of a video that are drawn at once.
const BATCH: usize = 4;

/// Figures side by side, at true speed.
pub struct Frames<'a> {
    /// How many there are.
    pub count: usize,
    /// The time of the first, in seconds.
    start: f64,
    fps: f64,
    framing: Framing<'a>,
    /// The labels and the legend.
    blank: Canvas,
    /// Each cell's top left pixel.
    corners: Vec<(usize, usize)>,
    lettering: (f32, usize),
}

impl<'a> Frames<'a> {
    /// Checks the options, and frames the figures.
    pub fn new(figures: &'a [Figure], options: &PreviewOptions) -> Result<Self, RenderError> {
        Self::at_most(usize::MAX, figures, options)
    }

    pub(super) fn at_most(limit: usize, figures: &'a [Figure], options: &PreviewOptions) -> Result<Self, RenderError> {
        let (start, end) = options.span(figures)?;
        let count = (((end - start) * options.fps + 1e-6) as usize).saturating_add(1);
        if count > limit {
            return Err(RenderError::TooLong { seconds: end - start, limit });
        }
        let framing = Framing::new(figures, options, (start, end));
        let (size, strip) = options.lettering();
        let strip = if options.is_lettered(figures) { strip } else { 0 };
        let rows = figures.len().div_ceil(MOST_COLUMNS);
        let (columns, down) = (figures.len().div_ceil(rows), strip + framing.height);
        let left = |at: usize| (at - at % columns..at).map(|before| framing.cell(before).0 + GUTTER).sum::<usize>();
        let corners: Vec<_> = (0..figures.len()).map(|at| (left(at), at / columns * down + strip)).collect();
        let has_legend = !options.is_wide && figures.iter().any(|figure| figure.report.is_some());
        let width = (0..figures.len()).map(|at| left(at) + framing.cell(at).0).max().unwrap_or(0);
        let height = rows * down + if has_legend { strip } else { 0 };
        check_size(width, height, MOST_PIXELS)?;
        let mut blank = Canvas::blank(width, height);
        for (at, (figure, &(x, y))) in figures.iter().zip(&corners).enumerate().filter(|_| strip > 0) {
            let room = framing.cell(at).0 as f32;
            let label = fitted(&figure.label, size, room - size);
            let indent = (room - text_width(&label, size)) / 2.0;
            blank.write(&label, (x as f32 + indent, (y - strip / 2) as f32), size, INK);
        }
        if has_legend {
            blank.legend((size / 2.0, (height - strip / 2) as f32), 0.9 * size, width as f32 - size / 2.0);
        }
        Ok(Self { count, start, fps: options.fps, framing, blank, corners, lettering: (size, strip) })
    }

    /// Their width and their height, in pixels.
    pub fn size(&self) -> (usize, usize) {
        (self.blank.width, self.blank.height)
    }

    /// Gives `take` each one's number and its rows of sRGB, in turn.
    pub fn draw(&self, take: &mut dyn FnMut(usize, &[u8]) -> io::Result<()>) -> Result<(), RenderError> {
        for first in (0..self.count).step_by(BATCH) {
            let pictures = self.draw_at((first..self.count.min(first + BATCH)).map(|frame| frame as f64 / self.fps))?;
            (first..).zip(pictures).try_for_each(|(frame, picture)| take(frame, picture.pixels.as_flattened()))?;
        }
        Ok(())
    }

    /// A picture for each of `seconds` from the first frame.
    pub(super) fn draw_at(&self, seconds: impl Iterator<Item = f64>) -> Result<Vec<Canvas>, RenderError> {
        let times: Vec<f64> = seconds.map(|seconds| self.start + seconds).collect();
        let (mut pictures, (size, strip)) = (vec![self.blank.clone(); times.len()], self.lettering);
        for (figure, &(x, y)) in self.corners.iter().enumerate() {
            let cells = painter::draw(&self.framing, figure, &times)?;
            pictures.iter_mut().zip(cells).for_each(|(picture, cell)| picture.paste(&cell, x, y));
        }
        for (picture, time) in pictures.iter_mut().zip(times).filter(|_| strip > 0) {
            picture.write(&format!("{time:.1} s"), (size / 2.0, strip as f32 + 0.8 * size), 0.85 * size, FAINT_INK);
        }
        Ok(pictures)
    }
}
