//! A take as CSV.

use std::io::{self, Write};

use posewright_core::{Measure, Take};

use super::heading::TEXT_MARK;
use crate::joints;
use crate::text::{self, number::push_fixed};

/// Microseconds and micrometres.
const DECIMALS: usize = 6;
const CONFIDENCE_DECIMALS: usize = 4;
/// A spreadsheet runs a cell that starts with one of these as a formula, in their full-width forms too.
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

/// Writes `time`, then `<name>.x`, `.y`, `.z` and any `.conf` for each point. A missing point's cells are empty.
///
/// Points in a picture are followed by what is known of its size, and by `metric_depth` if z is in metres.
pub fn write(take: &Take, out: &mut dyn Write) -> io::Result<()> {
    let mut names = take.names().to_vec();
    joints::make_unique(&mut names, &|_| false);
    let parts = if take.confidence(0).is_some() { &["x", "y", "z", "conf"][..] } else { &["x", "y", "z"] };
    let mut text = b"time,".to_vec();
    for name in &names {
        for part in parts {
            write!(text, "{},", heading(name, part))?;
        }
    }
    let size = take.camera().size.filter(|_| take.measure().is_pictured());
    let mut stated: Vec<_> = ["image_width", "image_height"].into_iter().zip(size.into_iter().flatten()).collect();
    stated.extend((take.measure() == Measure::Tracked).then_some(("metric_depth", 1)));
    stated.iter().try_for_each(|(name, _)| write!(text, "{name},"))?;
    text::end_row(&mut text, out)?;

    for (frame, &time) in take.times().iter().enumerate() {
        push_fixed(&mut text, time, DECIMALS, b',');
        let confidence = take.confidence(frame);
        for (point, position) in take.positions(frame).iter().enumerate() {
            for value in position.to_array() {
                push_cell(&mut text, value, DECIMALS);
            }
            if let Some(confidence) = confidence {
                push_cell(&mut text, confidence[point], CONFIDENCE_DECIMALS);
            }
        }
        stated.iter().try_for_each(|(_, value)| write!(text, "{value},"))?;
        text::end_row(&mut text, out)?;
    }
    out.write_all(&text)
}

#[inline(always)]
fn push_cell(text: &mut Vec<u8>, value: f32, decimals: usize) {
    if value.is_finite() { push_fixed(text, f64::from(value), decimals, b',') } else { text.push(b',') }
}

/// `text` as a cell of a CSV file, which a spreadsheet shows and does not run.
pub fn text_cell(text: &str) -> String {
    heading(text, "")
}

/// A cell that a spreadsheet shows as text, and from which the reader gets `name` back.
pub(super) fn heading(name: &str, part: &str) -> String {
    let needs_mark =
        |char: char| FORMULA_STARTS.contains(&char) || char == TEXT_MARK || char.is_whitespace() || char.is_control();
    let cell = if part.is_empty() { name.into() } else { format!("{name}.{part}") };
    let cell = if name.starts_with(needs_mark) { format!("{TEXT_MARK}{cell}") } else { cell };
    // Semicolons and tabs are quoted too, since spreadsheets in some countries split on them.
    if cell.contains([',', ';', '|', '\t', '"', '\n', '\r', '(', '[', '{', '<']) {
        format!("\"{}\"", cell.replace('"', "\"\""))
    } else {
        cell
    }
}
