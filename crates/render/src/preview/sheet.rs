//! The contact sheet.

use std::io::{self, Write};

use super::framing::Framing;
use super::picture::{Canvas, FAINT_INK, INK, fitted};
use super::{Figure, GUTTER, PreviewOptions, check_size, painter};
use crate::RenderError;

/// More moments than this wrap onto further rows.
const MOST_COLUMNS: usize = 8;
const MOST_PIXELS: usize = 48_000_000;

/// Writes a PNG with a row for each figure and a column for each of evenly spaced moments.
pub fn contact_sheet(figures: &[Figure], options: &PreviewOptions, out: &mut dyn Write) -> Result<(), RenderError> {
    let (start, end) = options.span(figures)?;
    let framing = Framing::new(figures, options, (start, end));
    let count = if end > start { options.frames } else { 1 };
    let times: Vec<f64> = (0..count).map(|at| start + (end - start) * at as f64 / (count - 1).max(1) as f64).collect();
    let bands = count.div_ceil(MOST_COLUMNS);
    let columns = count.div_ceil(bands);
    let (size, strip) = options.lettering();
    let has_legend = figures.iter().any(|figure| figure.report.is_some());
    let across = (0..figures.len()).map(|figure| framing.cell(figure).0).max().unwrap_or(0) + GUTTER;
    let width = columns * across - GUTTER;
    let height = bands * figures.len() * (strip + framing.height) + if has_legend { strip } else { 0 };
    check_size(width, height, MOST_PIXELS)?;

    let (mut sheet, mut top, margin) = (Canvas::blank(width, height), 0, size / 2.0);
    for times in times.chunks(columns) {
        for (index, figure) in figures.iter().enumerate() {
            let label = fitted(&figure.label, size, width as f32 - size);
            sheet.write(&label, (margin, (top + strip / 2) as f32), size, INK);
            let cells = painter::draw(&framing, index, times)?;
            for (column, (mut cell, time)) in cells.into_iter().zip(times).enumerate() {
                let ended = if *time > figure.duration() + 0.05 { ", ended" } else { "" };
                cell.write(&format!("{time:.2} s{ended}"), (margin, 0.8 * size), 0.85 * size, FAINT_INK);
                sheet.paste(&cell, column * across + (across - GUTTER - cell.width) / 2, top + strip);
            }
            top += strip + framing.height;
        }
    }
    if has_legend {
        sheet.legend((margin, (top + strip / 2) as f32), size, width as f32 - margin);
    }

    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header().map_err(io::Error::other)?;
    writer.write_image_data(sheet.pixels.as_flattened()).and_then(|()| writer.finish()).map_err(io::Error::other)?;
    Ok(out.write_all(&bytes)?)
}
