//! The frames of an animation: figures side by side, under their labels.

use super::picture::{FAINT_INK, INK, Picture, fitted, text_width};
use super::stage::Stage;
use super::{GUTTER, PreviewOptions, check_size, scene};
use crate::RenderError;

/// More figures than this wrap onto further rows.
const MOST_COLUMNS: usize = 5;
const MOST_PIXELS: usize = 8_000_000;

pub struct Film<'a> {
    stage: Stage<'a>,
    /// The labels and the legend.
    pub blank: Picture,
    /// Each cell's top left pixel.
    corners: Vec<(usize, usize)>,
    lettering: (f32, usize),
}

impl<'a> Film<'a> {
    pub fn new(stage: Stage<'a>, options: &PreviewOptions) -> Result<Self, RenderError> {
        let (figures, (size, strip)) = (stage.figures, options.lettering());
        let strip = if options.is_lettered(figures) { strip } else { 0 };
        let rows = figures.len().div_ceil(MOST_COLUMNS);
        let (columns, down) = (figures.len().div_ceil(rows), strip + stage.height);
        let left = |at: usize| (at - at % columns..at).map(|before| stage.cell(before).0 + GUTTER).sum::<usize>();
        let corners: Vec<_> = (0..figures.len()).map(|at| (left(at), at / columns * down + strip)).collect();
        let has_legend = !options.is_wide && figures.iter().any(|figure| figure.report.is_some());
        let width = (0..figures.len()).map(|at| left(at) + stage.cell(at).0).max().unwrap_or(0);
        let height = rows * down + if has_legend { strip } else { 0 };
        check_size(width, height, MOST_PIXELS)?;
        let mut blank = Picture::blank(width, height);
        for (at, (figure, &(x, y))) in figures.iter().zip(&corners).enumerate().filter(|_| strip > 0) {
            let room = stage.cell(at).0 as f32;
            let label = fitted(&figure.label, size, room - size);
            let indent = (room - text_width(&label, size)) / 2.0;
            blank.write(&label, (x as f32 + indent, (y - strip / 2) as f32), size, INK);
        }
        if has_legend {
            blank.legend((size / 2.0, (height - strip / 2) as f32), 0.9 * size, width as f32 - size / 2.0);
        }
        Ok(Self { stage, blank, corners, lettering: (size, strip) })
    }

    /// A frame for each of `times`.
    pub fn draw(&self, times: &[f64]) -> Result<Vec<Picture>, RenderError> {
        let (mut pictures, (size, strip)) = (vec![self.blank.clone(); times.len()], self.lettering);
        for (figure, &(x, y)) in self.corners.iter().enumerate() {
            let cells = scene::draw(&self.stage, figure, times)?;
            pictures.iter_mut().zip(cells).for_each(|(picture, cell)| picture.paste(&cell, x, y));
        }
        for (picture, time) in pictures.iter_mut().zip(times).filter(|_| strip > 0) {
            picture.write(&format!("{time:.1} s"), (size / 2.0, strip as f32 + 0.8 * size), 0.85 * size, FAINT_INK);
        }
        Ok(pictures)
    }
}
