//! A face that was captured apart from the body: Live Link Face's CSV, or MediaPipe's blendshapes in JSON.

use posewright_core::{Note, Weights, limits};

use crate::text::{self, number};
use crate::{FormatError, Result, check_limit, json};

/// Expressions over time.
#[derive(Debug, Clone, PartialEq)]
pub struct Face {
    /// Of each frame, in seconds, never falling.
    pub times: Vec<f64>,
    /// By ARKit's names, or whichever the file has.
    pub weights: Weights,
}

/// Reads either kind, which it tells by how the text starts.
pub fn read_face(bytes: &[u8], notes: &mut Vec<Note>) -> Result<Face> {
    let (text, warning) = text::decode(bytes);
    let text = text::content(&text)?;
    notes.extend(warning);
    let is_json = matches!(text.trim_ascii_start().first(), Some(b'{' | b'['));
    let (times, weights) = if is_json { json::read_face(text, notes)? } else { live_link(text)? };
    if weights.is_empty() {
        return Err(FormatError::malformed("no frame holds an expression", "record again with the face in view"));
    }
    Ok(Face { times, weights })
}

/// Seconds, and frames, of a timecode such as `13:05:22:41.318`.
fn timecode(cell: &str) -> Option<(f64, f64)> {
    let parts: Vec<f64> = cell.split(':').map(|part| number::parse(part.as_bytes())).collect::<Option<_>>()?;
    let [hours, minutes, seconds, frames] = parts[..] else { return None };
    parts.iter().all(|part| (0.0..1e3).contains(part)).then_some((3600.0 * hours + 60.0 * minutes + seconds, frames))
}

fn live_link(text: &[u8]) -> Result<(Vec<f64>, Weights)> {
    let separator = text.iter().copied().find(|byte| b",;\t".contains(byte)).unwrap_or(b',');
    let mut table =
        csv::ReaderBuilder::new().delimiter(separator).flexible(true).trim(csv::Trim::All).from_reader(text);
    let names = table.headers().ok().filter(|names| names.get(0).is_some_and(|it| it.eq_ignore_ascii_case("timecode")));
    let names = names.cloned().ok_or_else(|| {
        FormatError::malformed(
            "this does not start with `Timecode`",
            "give Live Link Face's CSV, or blendshapes as JSON",
        )
    })?;
    // The head's and the eyes' angles follow the weights, which have the gaze already.
    let is_weight =
        |name: &str| !["Count", "Yaw", "Pitch", "Roll"].iter().any(|end| name.ends_with(end)) && name.is_ascii();
    let (mut stamps, mut frames) = (Vec::new(), Vec::new());
    for row in table.records().map_while(Result::ok).filter(|row| row.iter().any(|cell| !cell.is_empty())) {
        let line = row.position().map_or(0, |position| position.line());
        let fault = |cell: &str, what| {
            FormatError::malformed(format!("line {line}: {} is not {what}", text::quoted(cell)), "correct it")
        };
        stamps.push(timecode(&row[0].replace(',', ".")).ok_or_else(|| fault(&row[0], "a timecode"))?);
        let cells = names
            .iter()
            .zip(&row)
            .skip(1)
            .filter(|(name, cell)| !name.is_empty() && is_weight(name) && !cell.is_empty());
        let weight = |(name, cell): (&str, &str)| {
            let weight = number::parse(cell.replace(',', ".").as_bytes()).ok_or_else(|| fault(cell, "a number"))?;
            Ok((name[..1].to_lowercase() + &name[1..], weight as f32))
        };
        frames.push(cells.map(weight).collect::<Result<Vec<_>>>()?);
        check_limit("frames", frames.len(), limits::FRAMES)?;
    }
    // It counts 60 frames to the second unless it was set to 30.
    let is_slow = stamps.iter().all(|stamp| stamp.1 < 30.0) && stamps.iter().any(|stamp| stamp.0 != stamps[0].0);
    let (rate, mut times) = (if is_slow { 30.0 } else { 60.0 }, Vec::<f64>::new());
    for &(seconds, frames) in &stamps {
        // A take may run past midnight.
        let time = (seconds - stamps[0].0).rem_euclid(86_400.0) + (frames - stamps[0].1) / rate;
        times.push(times.last().map_or(time, |last| last.max(time)));
    }
    Ok((times, json::face::gather(frames.into_iter())?))
}
