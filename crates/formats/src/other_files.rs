//! Tells sound files of another sort, which lie among takes, from takes that cannot be read.
//!
//! A folder run passes over the first and fails on the second, so in doubt a file is a broken take.

use std::collections::HashSet;
use std::path::Path;

use posewright_core::paths::has_extension;

use crate::{Format, FormatError, FormatErrorKind, Result, text};

/// How the results start that Posewright writes as tables or JSON and that are not motion.
const OUR_OWN: [(&str, &str); 5] = [
    ("time,0", "a table of joints' states"),
    ("joint,curve,axis,unit,frequency,", "a spectrum"),
    ("time,x,y,roll,", "a table of a hand's features"),
    ("time,Pelvis.rotation,", "a table of joint angles"),
    ("file,seconds,invented,", "a table of ranges of motion"),
];
/// A take has at least this many numbers to each different word: one frame of eight points, to its time stamp.
/// An index or a settings file has a new name for every few numbers.
const NUMBERS_PER_WORD: usize = 16;
/// Only this many bytes are looked at.
const SAMPLE: usize = 1 << 20;

/// Refuses a result of ours by its start, as its numbers could pass for points.
pub(crate) fn refuse_our_own(bytes: &[u8]) -> Result<()> {
    let start = text::decode(&bytes[..bytes.len().min(4096)]).0;
    let has_keys = |keys: [&str; 3]| keys.iter().all(|key| start.contains(&format!("\"{key}\":")));
    let second_cell = start.lines().nth(1).and_then(|row| row.split(',').nth(1));
    let is_state = posewright_core::JointState::ALL.iter().any(|state| Some(state.name()) == second_cell);
    let table = OUR_OWN.iter().enumerate().find(|(at, (head, _))| start.starts_with(head) && (*at > 0 || is_state));
    let what = match table {
        Some((_, (_, what))) => what,
        None if has_keys(["frame_count", "shares", "cues"]) => "the report of a repair",
        None => return Ok(()),
    };
    Err(FormatError::new(
        FormatErrorKind::NotMotion,
        format!("this is {what}"),
        "give the motion that it was made from",
    ))
}

/// `error`, as [`FormatErrorKind::NotMotion`] if the file is prose, a table of words or JSON with no coordinates.
pub(crate) fn sort_out(error: FormatError, name: &Path, format: Format, bytes: &[u8]) -> FormatError {
    let (text, _) = text::decode(&bytes[..bytes.len().min(SAMPLE)]);
    let is_garbled = text.chars().any(|char| char.is_ascii_control() && !char.is_ascii_whitespace());
    let is_unrecognised = error.kind() == FormatErrorKind::Unrecognised;

    // Any program's data may be called this.
    if has_extension(name, &["dat"]) && (is_garbled || !is_full_of_numbers(&text)) {
        return error.of_kind(FormatErrorKind::NotMotion);
    }
    let is_other = match format {
        _ if text.trim().is_empty() => false,
        Format::Json => is_unrecognised,
        _ if has_extension(name, &["txt"]) && is_prose(&text) => {
            is_unrecognised || error.kind() == FormatErrorKind::Malformed
        }
        _ => is_unrecognised && is_table(&text),
    };
    if is_other && !is_garbled && !is_full_of_numbers(&text) {
        error.of_kind(FormatErrorKind::NotMotion)
    } else {
        error
    }
}

fn is_number(word: &str) -> bool {
    text::number::parse(word.as_bytes()).is_some()
}

/// Its words and numbers. Dates and file names are one word each.
fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let parts = text.split(|char: char| char.is_whitespace() || ",;|\"()[]{}".contains(char));
    parts.map(|part| part.trim_matches(':')).filter(|part| !part.is_empty())
}

fn is_full_of_numbers(text: &str) -> bool {
    let (numbers, words): (Vec<&str>, Vec<&str>) = tokens(text).partition(|token| is_number(token));
    numbers.len() >= NUMBERS_PER_WORD * words.into_iter().collect::<HashSet<_>>().len()
}

/// Whether it is mostly words, with spaces between them. A header of names has a separator after each.
fn is_prose(text: &str) -> bool {
    let is_word = |word: &&str| word.trim_end_matches(['.', ',', ':']).chars().all(char::is_alphabetic);
    2 * text.split([' ', '\n', '\r']).filter(|word| !word.is_empty()).filter(is_word).count() > tokens(text).count()
}

/// Whether it has a header and a row below it.
fn is_table(text: &str) -> bool {
    text.lines().filter(|line| line.contains([',', ';', '\t', '|'])).count() > 1
}
