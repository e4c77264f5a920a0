//! TRC, the table of markers that Motion Analysis, OpenSim, OpenCap and Pose2Sim use, both ways.

mod cells;
mod header;
mod rows;
mod write;

use glam::Vec3;

pub use write::write;

use crate::markers::{self, Subjects};
use crate::recording::{self, Recording, Replacement};
use crate::text::number::push_fixed;
use crate::{Format, Loaded, ReadOptions, Restored, Result};
use cells::TrcLine;
use header::LEADING_CELLS;
use rows::Rows;

/// Micrometres, if the unit is the metre.
const DECIMALS: usize = 6;

pub(crate) fn read(text: &[u8], options: &ReadOptions) -> Result<Loaded> {
    recording::interpret(parse(text, options)?.0, Format::Trc, options)
}

/// The file again, with the points that repair moved or filled. The header and every other cell are kept.
pub(crate) fn rewrite(text: &[u8], options: &ReadOptions, restored: &Restored) -> Result<Vec<u8>> {
    let (recording, rows, subjects) = parse(text, options)?;
    let replacement = Replacement::new(&recording, options, restored)?;
    let width = rows.positions.len() / rows.lines.len();
    let has_decimal_comma = rows.lines.iter().any(|line| line.separator() != b',' && line.text.contains(&b','));
    let (mut written, mut copied) = (Vec::with_capacity(text.len()), 0);
    for (frame, (line, old)) in rows.lines.iter().zip(rows.positions.chunks_exact(width)).enumerate() {
        let mut moved = vec![None; width];
        for (marker, position) in subjects.replaced(&replacement, frame) {
            moved[marker] = markers::has_moved(old[marker], position).then_some(position);
        }
        if moved.iter().any(Option::is_some) {
            written.extend(&text[copied..line.offset]);
            push_row(&mut written, *line, &moved, has_decimal_comma);
            copied = line.end();
        }
    }
    written.extend(&text[copied..]);
    Ok(written)
}

fn push_row(out: &mut Vec<u8>, line: TrcLine, moved: &[Option<Vec3>], has_decimal_comma: bool) {
    let (separator, mut cells) = (line.separator(), Vec::new());
    rows::split(line, moved.len(), &mut cells);
    cells.resize(cells.len().max(LEADING_CELLS + 3 * moved.len()), b"");
    for (column, &cell) in cells.iter().enumerate() {
        let value = column.checked_sub(LEADING_CELLS).and_then(|part| Some((*moved.get(part / 3)?)?[part % 3]));
        if let Some(value) = value {
            let start = out.len();
            push_fixed(out, value.into(), DECIMALS, separator);
            out[start..].iter_mut().filter(|byte| has_decimal_comma && **byte == b'.').for_each(|byte| *byte = b',');
            continue;
        }
        let quote: &[u8] = if cell.contains(&separator) { b"\"" } else { b"" };
        let cell = if cell.is_empty() && separator == b' ' { b"NaN" } else { cell };
        out.extend([quote, cell, quote, &[separator]].into_iter().flatten());
    }
    out.pop();
}

fn parse<'a>(text: &'a [u8], options: &ReadOptions) -> Result<(Recording, Rows<'a>, Subjects)> {
    let mut notes = Vec::new();
    let header = header::read(text, &mut notes)?;
    let rows = rows::read(text, &header, &mut notes)?;
    let times = rows.times(header.rate, options, &mut notes);
    let labels: Vec<(usize, String)> = header.labels.into_iter().enumerate().collect();
    let subjects = Subjects::new(&labels, &[], times.len())?;
    let position = |frame: usize, marker: usize| rows.positions[frame * labels.len() + marker];
    Ok((subjects.recording(times, header.metres_per_unit, notes, position), rows, subjects))
}
