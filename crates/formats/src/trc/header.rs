//! The lines above a TRC's frames.

use posewright_core::{Note, limits};

use super::cells::{TrcLine, lines, value};
use crate::options::FRAME_TIMES;
use crate::{FormatError, Result, joints, markers, text};

/// The markers are named on the fourth line. A few more allow for titles.
const MOST_LINES: usize = 16;
/// The frame's number and its time come before the markers.
pub(super) const LEADING_CELLS: usize = 2;
/// Three for each marker at the limit, and one marker more to show that it is passed.
pub(super) const MOST_CELLS: usize = LEADING_CELLS + 3 * (limits::JOINTS + 1);

pub(super) struct TrcHeader {
    pub labels: Vec<String>,
    /// In hertz.
    pub rate: Option<f64>,
    pub declared_frames: Option<usize>,
    pub metres_per_unit: Option<f32>,
    /// The offset at which it ends.
    pub end: usize,
}

pub(super) fn read<'a>(text: &'a [u8], notes: &mut Vec<Note>) -> Result<TrcHeader> {
    let top: Vec<TrcLine> = lines(text).take(MOST_LINES).collect();
    let Some(names) = top.iter().position(|line| line.starts_with("Frame")) else {
        let error = if top.first().is_some_and(|line| line.starts_with("PathFileType")) {
            FormatError::cut_short("no line starts with `Frame#` and names the markers")
        } else {
            FormatError::malformed("the file has no TRC header", "export it again as TRC")
        };
        return Err(error.at(text, top.last().map_or(0, |line| line.offset)));
    };
    let field = |key: &str| {
        top[..names].windows(2).find_map(|pair| {
            // Some writers double their separators, and others leave a value out.
            let filled = |line: TrcLine<'a>| line.words().filter(|word| !word.is_empty()).count();
            let is_whole = filled(pair[0]) == filled(pair[1]);
            let words = |line: TrcLine<'a>| line.words().filter(move |word| !is_whole || !word.is_empty());
            words(pair[1]).nth(words(pair[0]).position(|word| word.eq_ignore_ascii_case(key.as_bytes()))?)
        })
    };
    let count = |key| field(key).and_then(value).filter(|&count| count >= 0.0).map(|count| count as usize);

    let labels = labels(top[names], count("NumMarkers"));
    if labels.is_empty() {
        return Err(FormatError::cut_short("no markers are named").at(text, top[names].offset));
    }
    joints::check_size(labels.len(), 1)?;
    if let Some(declared) = count("NumMarkers").filter(|&declared| declared != labels.len()) {
        notes.push(Note::warning(format!("the file declares {declared} markers but names {}", labels.len())));
    }
    let is_axes =
        |line: &&TrcLine| line.words().find(|word| !word.is_empty()).is_some_and(|word| b"Xx".contains(&word[0]));
    Ok(TrcHeader {
        labels,
        rate: field("DataRate").and_then(value).filter(|rate| FRAME_TIMES.contains(&rate.recip())),
        declared_frames: count("NumFrames"),
        metres_per_unit: field("Units").and_then(|name| markers::metres_per_unit(&text::string(name), notes)),
        end: top.get(names + 1).filter(is_axes).unwrap_or(&top[names]).end(),
    })
}

/// A space is part of a name, unless the declared count or the leading cells show that it separates names.
fn labels(line: TrcLine, declared: Option<usize>) -> Vec<String> {
    let (by_cell, by_word) = (named(line.cells()), named(line.words()));
    let has_time = line.cells().nth(1).is_some_and(|cell| cell.to_ascii_lowercase().starts_with(b"time"));
    let words_fit = declared == Some(by_word.len()) && declared != Some(by_cell.len());
    if words_fit || !has_time { by_word } else { by_cell }
}

fn named<'a>(cells: impl Iterator<Item = &'a [u8]>) -> Vec<String> {
    let mut cells: Vec<&[u8]> = cells.take(MOST_CELLS).skip(LEADING_CELLS).collect();
    cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
    // Where each name stands over its X column, a marker may have none.
    if cells.chunks(3).all(|marker| marker[1..].iter().all(|cell| cell.is_empty())) {
        return cells.into_iter().step_by(3).map(text::string).collect();
    }
    cells.into_iter().filter(|cell| !cell.is_empty()).map(text::string).collect()
}
