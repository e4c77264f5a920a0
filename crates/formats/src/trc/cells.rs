//! The lines of a TRC, and their cells.

use crate::text::{self, number};

#[derive(Clone, Copy)]
pub(super) struct TrcLine<'a> {
    pub offset: usize,
    pub text: &'a [u8],
}

/// The lines that hold more than separators.
pub(super) fn lines(text: &[u8]) -> impl Iterator<Item = TrcLine<'_>> + Clone {
    let placed = text::lines(text).map(|(offset, text)| TrcLine { offset, text });
    placed.filter(|line| line.text.iter().any(|byte| !b" \t,;\"".contains(byte)))
}

impl<'a> TrcLine<'a> {
    pub fn end(self) -> usize {
        self.offset + self.text.len()
    }

    /// Whether its first cell starts with `word`, in any letter case.
    pub fn starts_with(self, word: &str) -> bool {
        trimmed(self.text).get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word.as_bytes()))
    }

    /// A comma separates only where nothing else does, as it may be a decimal mark.
    pub fn separator(self) -> u8 {
        let first = self.text.trim_ascii_start().iter().find(|byte| b", ".contains(byte));
        let other = if first == Some(&b',') { b',' } else { b' ' };
        b"\t;".iter().copied().find(|byte| self.text.contains(byte)).unwrap_or(other)
    }

    /// Its cells, empty ones included, without spaces or quotes around them.
    pub fn cells(self) -> impl Iterator<Item = &'a [u8]> {
        let (separator, mut is_quoted) = (self.separator(), false);
        let ends_cell = move |&byte: &u8| {
            is_quoted ^= byte == b'"';
            byte == separator && !is_quoted
        };
        self.text.split(ends_cell).map(trimmed).filter(move |cell| separator != b' ' || !cell.is_empty())
    }

    /// Its cells, with spaces separating too.
    pub fn words(self) -> impl Iterator<Item = &'a [u8]> {
        self.cells()
            .flat_map(|cell| cell.split(|&byte| byte == b' ').filter(|word| cell.is_empty() || !word.is_empty()))
    }
}

fn trimmed(cell: &[u8]) -> &[u8] {
    let cell = cell.trim_ascii();
    let cell = cell.strip_prefix(b"\"").unwrap_or(cell);
    cell.strip_suffix(b"\"").unwrap_or(cell)
}

/// A number with either decimal mark. It is NaN for a cell that says it is missing.
pub(super) fn value(cell: &[u8]) -> Option<f64> {
    let with_point = || cell.iter().map(|&byte| if byte == b',' { b'.' } else { byte }).collect::<Vec<u8>>();
    let missing =
        ["", "nan", "-nan", "-nan(ind)", "na", "n/a", "#n/a", "null", "none", "inf", "-inf", "1.#qnan", "-1.#ind"];
    let number = number::parse(cell)
        .or_else(|| missing.iter().any(|word| cell.eq_ignore_ascii_case(word.as_bytes())).then_some(f64::NAN))
        .or_else(|| number::parse(&with_point()))?;
    Some(if number.abs() < number::LARGEST { number } else { f64::NAN })
}
