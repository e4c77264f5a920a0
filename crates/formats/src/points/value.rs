//! What one cell says: a number, nothing, a tracking state, or several numbers.

use std::ops::Range;

use crate::text::number;

/// What NumPy, R, JSON, Python, C, .NET and people write for a missing value, in any letter case.
const MISSING: [&str; 26] = [
    "",
    "nan",
    "-nan",
    "na",
    "n/a",
    "<na>",
    "nat",
    "null",
    "none",
    "nil",
    "undefined",
    "missing",
    "-",
    "--",
    "–",
    "—",
    "?",
    "[]",
    "()",
    "inf",
    "-inf",
    "infinity",
    "-infinity",
    "∞",
    "-∞",
    "-nan(ind)",
];
/// What a spreadsheet shows where it has no value.
pub(super) const SPREADSHEET_ERRORS: [&str; 6] = ["#N/A", "#NV", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!"];
/// Kinect's tracking states and Azure Kinect's confidence levels, with the numbers that their SDKs give them.
const STATES: [(&str, f64); 10] = [
    ("nottracked", 0.0),
    ("inferred", 1.0),
    ("tracked", 2.0),
    ("none", 0.0),
    ("low", 1.0),
    ("medium", 2.0),
    ("high", 3.0),
    ("false", 0.0),
    ("true", 1.0),
    ("untracked", 0.0),
];
/// The words that Python, protobuf and Unity print around the numbers of a point.
const LABELS: [&str; 11] =
    ["x", "y", "z", "w", "visibility", "presence", "np.float32", "np.float64", "array", "tensor", "vector3"];
/// The most numbers in a cell: a position, a quaternion and two measures of confidence.
const LARGEST_TUPLE: usize = 9;
/// No number is written with more bytes.
const LONGEST_NUMBER: usize = 64;

/// A cell that is read as a number.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum CellValue {
    Number(f64),
    Missing,
    /// Such as `1,234` among decimal points, which may be a thousand times more or less.
    Ambiguous,
    Word,
}

/// Reads a cell of a table whose decimal mark is `mark`.
#[inline]
pub(super) fn read(cell: &[u8], mark: u8) -> CellValue {
    match number::parse(cell) {
        Some(value) if mark == b'.' => CellValue::Number(value),
        _ => read_unusual(cell, mark),
    }
}

fn read_unusual(cell: &[u8], mark: u8) -> CellValue {
    if is_missing(cell) {
        return CellValue::Missing;
    }
    if cell.len() > LONGEST_NUMBER {
        return CellValue::Word;
    }
    // A printed list leaves a bracket on its first and last numbers.
    let cell = cell.strip_prefix(b"[").or(cell.strip_suffix(b"]")).unwrap_or(cell);
    let mut plain = match str::from_utf8(cell) {
        Ok(text) if !text.is_ascii() => text.chars().filter_map(to_ascii).collect(),
        _ => cell.to_vec(),
    };
    let is_mark = |byte: &u8| b".,".contains(byte);
    if let Some(last) = plain.iter().rposition(is_mark) {
        let (own, first) = (plain[last], plain.iter().position(is_mark).unwrap_or(last));
        if first < last && plain[first] != own && is_grouped(&plain[..last], plain[first]) {
            plain.retain(|&byte| byte == own || !is_mark(&byte));
        } else if (own != mark || first < last) && is_grouped(&plain, own) {
            // With several points, this is what a spreadsheet makes of a decimal that it took for a whole number.
            if first == last || own == b'.' {
                return CellValue::Ambiguous;
            }
            plain.retain(|&byte| byte != own);
        }
    }
    plain.iter_mut().filter(|byte| **byte == b',').for_each(|byte| *byte = b'.');
    number::parse(&plain).map_or(CellValue::Word, CellValue::Number)
}

/// Typographic minus signs and full-width forms as ASCII, without the narrow spaces that group thousands.
fn to_ascii(char: char) -> Option<u8> {
    match char {
        '−' | '–' => Some(b'-'),
        '！'..='～' => Some((u32::from(char) - 0xFEE0) as u8),
        '\u{a0}' | '\u{202f}' | '\u{2009}' | '\u{feff}' => None,
        _ => Some(u8::try_from(char).unwrap_or(b'?')),
    }
}

/// Whether `text` could be a whole number with `mark` between its thousands.
fn is_grouped(text: &[u8], mark: u8) -> bool {
    let mut groups = text.strip_prefix(b"-").unwrap_or(text).split(|&byte| byte == mark);
    let is_digits = |group: &[u8]| group.iter().all(u8::is_ascii_digit);
    groups.next().is_some_and(|first| matches!(first, [b'1'..=b'9', ..]) && first.len() <= 3 && is_digits(first))
        && groups.all(|group| group.len() == 3 && is_digits(group))
}

/// Whether a cell is a number with either decimal mark.
pub(super) fn is_number(cell: &[u8]) -> bool {
    matches!(read(cell, b'.'), CellValue::Number(_) | CellValue::Ambiguous)
}

pub(super) fn is_missing(cell: &[u8]) -> bool {
    MISSING.iter().chain(&SPREADSHEET_ERRORS).any(|word| cell.eq_ignore_ascii_case(word.as_bytes()))
}

/// The decimal mark that this cell proves, if it is a number that can be read in only one way.
pub(super) fn decimal_mark(cell: &[u8]) -> Option<u8> {
    let mark = *cell.iter().rfind(|byte| b".,".contains(byte))?;
    (!is_grouped(cell, mark) && is_number(cell)).then_some(mark)
}

/// The number for a word such as `Inferred` or `K4ABT_JOINT_CONFIDENCE_LOW`.
pub(super) fn state(cell: &[u8]) -> Option<f64> {
    let letters: Vec<u8> = cell.iter().filter(|byte| byte.is_ascii_alphabetic()).map(u8::to_ascii_lowercase).collect();
    let prefixes = [&b"kabtjointconfidence"[..], b"trackingstate", b"jointtrackingstate"];
    let word = prefixes.iter().find_map(|prefix| letters.strip_prefix(*prefix)).unwrap_or(&letters);
    STATES.iter().find(|(name, _)| name.as_bytes() == word).map(|&(_, value)| value)
}

/// Finds the numbers of a cell such as `(1, 2, 3)`, `1 2 3` or `x: 1 y: 2 z: 3`, and says whether it is one.
pub(super) fn split_tuple(text: &[u8], cell: Range<usize>, parts: &mut Vec<Range<usize>>) -> bool {
    let whole = &text[cell.clone()];
    parts.clear();
    if whole.len() > LARGEST_TUPLE * LONGEST_NUMBER || is_number(whole) {
        return false;
    }
    let has_decimal_commas = !whole.contains(&b'.') && whole.iter().any(|byte| b" ;".contains(byte));
    let divides = |at: usize| match text[at] {
        b',' => !(has_decimal_commas && at + 1 < cell.end && text[at + 1].is_ascii_digit()),
        b':' => at > cell.start && !text[at - 1].is_ascii_digit(),
        b';' => matches!(whole[0], b'(' | b'[' | b'<'),
        byte => byte.is_ascii_whitespace() || b"()[]{}<>='\"".contains(&byte),
    };
    let mut start = cell.start;
    for end in (cell.start..=cell.end).filter(|&at| at == cell.end || divides(at)) {
        let word = &text[start..end];
        if let Some(label) = LABELS.iter().position(|label| word.eq_ignore_ascii_case(label.as_bytes())) {
            if label < 3 && label != parts.len() {
                return false;
            }
        } else if !word.is_empty() {
            if read(word, b'.') == CellValue::Word && state(word).is_none() {
                return false;
            }
            parts.push(start..end);
        }
        start = end + 1;
    }
    (2..=LARGEST_TUPLE).contains(&parts.len())
}
