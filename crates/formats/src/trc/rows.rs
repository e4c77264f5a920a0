//! The frames of a TRC.

use glam::Vec3;
use posewright_core::Note;

use super::cells::{TrcLine, lines, value};
use super::header::{LEADING_CELLS, MOST_CELLS, TrcHeader};
use crate::text::{self, quoted};
use crate::{FormatError, ReadOptions, Result, joints};

/// The steps, in seconds, to which writers round times so coarsely that even frames would look uneven.
const ROUNDINGS: [f64; 2] = [0.01, 0.001];
const CORRECT: &str = "correct the line or export the file again";

#[derive(Default)]
pub(super) struct Rows<'a> {
    pub lines: Vec<TrcLine<'a>>,
    /// Frames times markers.
    pub positions: Vec<Vec3>,
    numbers: Vec<f64>,
    times: Vec<f64>,
}

/// Fills `cells` with a row's, up to its last value. Returns how many there were with the empty ones after that.
pub(super) fn split<'a>(line: TrcLine<'a>, markers: usize, cells: &mut Vec<&'a [u8]>) -> usize {
    cells.clear();
    cells.extend(line.words().skip_while(|cell| cell.is_empty()).take(2 * MOST_CELLS));
    let (count, filled) = (cells.len(), cells.iter().filter(|cell| !cell.is_empty()).count());
    let is_whole = |marker: &[&[u8]]| marker.iter().all(|cell| cell.is_empty() == marker[0].is_empty());
    // Doubled separators, unlike gaps, leave a value for every column and do not come in threes.
    if filled == LEADING_CELLS + 3 * markers && (cells[1].is_empty() || !cells[LEADING_CELLS..].chunks(3).all(is_whole))
    {
        cells.retain(|cell| !cell.is_empty());
    }
    cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
    count
}

pub(super) fn read<'a>(text: &'a [u8], header: &TrcHeader, notes: &mut Vec<Note>) -> Result<Rows<'a>> {
    let (markers, mut rows, mut cells) = (header.labels.len(), Rows::default(), Vec::new());
    let (width, mut is_cut, mut has_unnamed) = (LEADING_CELLS + 3 * markers, false, false);
    let body = lines(text).skip_while(|line| line.offset < header.end);
    joints::check_size(markers, body.clone().count())?;
    for line in body {
        let count = split(line, markers, &mut cells);
        let more_are_due = header.declared_frames.is_some_and(|declared| rows.lines.len() + 1 < declared);
        if line.end() == text.len() && (count < width || more_are_due) {
            is_cut = true;
            break;
        }
        let refuse = |cause: String| FormatError::malformed(cause, CORRECT).at(text, line.offset);
        // Spaces leave no trace of an empty cell, so nothing tells which markers a short row lacks.
        let is_placed = cells.len() >= width || cells.len() == LEADING_CELLS || line.separator() != b' ';
        if !is_placed || cells.len() % 3 != LEADING_CELLS {
            return Err(refuse(format!("the row has {} cells, but {markers} markers need {width}", cells.len())));
        }
        has_unnamed |= cells.len() > width;
        let number = |column: usize| {
            let cell = cells.get(column).copied().unwrap_or_default();
            value(cell).ok_or_else(|| refuse(format!("{} is not a number", quoted(cell))))
        };
        rows.numbers.push(number(0)?);
        rows.times.push(number(1)?);
        for x in (LEADING_CELLS..width).step_by(3) {
            let position = Vec3::new(number(x)? as f32, number(x + 1)? as f32, number(x + 2)? as f32);
            rows.positions.push(if position.is_finite() { position } else { Vec3::NAN });
        }
        rows.lines.push(line);
    }

    let held = rows.lines.len();
    if held == 0 {
        return Err(FormatError::cut_short("the file ends before its first frame").at(text, text.len()));
    }
    match header.declared_frames.filter(|&declared| declared != held) {
        Some(declared) => {
            let cut = if held < declared { "; it seems cut short" } else { "" };
            notes.push(Note::warning(format!("the file declares {declared} frames but holds {held}{cut}")));
        }
        None if is_cut => notes.push(Note::warning("the last row is cut short, so it is left out")),
        None => notes.extend(text::cut_number_warning(text)),
    }
    if has_unnamed {
        notes.push(Note::warning("the columns after the last named marker are left out"));
    }
    Ok(rows)
}

impl Rows<'_> {
    /// The time of each frame: from the `Time` column, or from `rate` where that column is rounded or broken.
    pub fn times(&self, rate: Option<f64>, options: &ReadOptions, notes: &mut Vec<Note>) -> Vec<f64> {
        let (times, frames) = (&self.times, self.times.len());
        let rises = |values: &[f64]| {
            values[0].is_finite() && values.is_sorted() && (frames == 1 || values[0] < values[frames - 1])
        };
        let is_numbered = rises(&self.numbers);
        let steps = (0..frames).map(|row| if is_numbered { self.numbers[row] - self.numbers[0] } else { row as f64 });
        if rises(times) || rate.is_some() {
            options.note_stated_rate(notes);
        }
        if !rises(times) {
            notes.push(Note::warning("the `Time` column does not rise, so the frames are timed by their rate"));
            let frame_time = rate.map_or_else(|| options.unstated_frame_time(notes), f64::recip);
            return steps.map(|step| step * frame_time).collect();
        }
        let is_rounded_to = |step: &f64| times.iter().all(|time| (time / step - (time / step).round()).abs() < 1e-6);
        let exact = rate.zip(ROUNDINGS.into_iter().find(is_rounded_to)).and_then(|(rate, rounding)| {
            let even: Vec<f64> = steps.map(|step| times[0] + step / rate).collect();
            even.iter().zip(times).all(|(even, time)| (even - time).abs() < rounding).then_some(even)
        });
        exact.unwrap_or_else(|| times.clone())
    }
}
