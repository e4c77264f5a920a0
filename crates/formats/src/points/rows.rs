//! Delimited text as rows of cells. A cell is a range of the text, so that a table can be written again around it.

use std::ops::Range;

use posewright_core::limits;

use super::value;
use crate::text::is_line_end;
use crate::{FormatError, Result};

/// Room for a position, a rotation and more for each point, at the limit on points.
const MOST_COLUMNS: usize = 16 * limits::JOINTS;
/// The separators, in the order in which they win a tie. A space stands for any run of blanks.
const SEPARATORS: [u8; 5] = *b"\t;|, ";
/// The rows on which separators are tried: more than any preamble has.
const TRIAL_ROWS: usize = 64;
/// The cells of each that are looked at.
const TRIAL_CELLS: usize = 48;
/// The longest cell in brackets, in bytes: a dozen numbers in full.
const LONGEST_BRACKET: usize = 400;

pub(super) type Span = Range<usize>;

/// One row that is not blank.
#[derive(Clone, Default)]
pub(super) struct Row {
    /// Its text, without the line break.
    pub span: Span,
    /// Its cells, without the quotation marks and blanks around them.
    pub cells: Vec<Span>,
    /// Whether it starts with a comment mark, which is then no part of its first cell.
    pub is_comment: bool,
}

/// A text and what separates its cells.
#[derive(Clone, Copy)]
pub(super) struct Sheet<'a> {
    pub text: &'a [u8],
    pub separator: u8,
}

impl<'a> Sheet<'a> {
    /// Takes the separator that leaves the most numbers whole. That agrees with any `sep=` line that is true.
    pub fn new(text: &'a [u8]) -> Self {
        let sheets = SEPARATORS.into_iter().rev().map(|separator| Self { text, separator });
        sheets.max_by_key(Self::score).unwrap_or(Self { text, separator: b',' })
    }

    /// The tenths of the first rows' digits that are in whole numbers, or for a text with none, its cells.
    fn score(&self) -> (usize, usize) {
        let (mut row, mut parts) = (Row::default(), Vec::new());
        let (mut rows, mut cells, mut whole, mut all) = (0, 0, 0, 1);
        while rows < TRIAL_ROWS {
            match self.advance(&mut row) {
                Ok(true) if row.is_comment || self.filled_width(&row) == 0 => continue,
                Ok(true) => (rows, cells) = (rows + 1, cells + row.cells.len()),
                Ok(false) => break,
                // It wins only if no other finds a number, and reading then reports the fault.
                Err(_) => return (whole.min(1), cells),
            }
            for cell in row.cells.iter().take(TRIAL_CELLS).filter(|cell| cell.start < cell.end) {
                let digits = self.text[cell.clone()].iter().filter(|byte| byte.is_ascii_digit()).count();
                let is_whole = value::is_number(&self.text[cell.clone()])
                    || (value::split_tuple(self.text, cell.clone(), &mut parts) && parts.len() > 2);
                whole += if is_whole && row.cells.len() > 1 { digits } else { 0 };
                all += digits;
            }
        }
        ((10 * whole).div_ceil(all), if whole == 0 { cells } else { 0 })
    }

    /// Moves `row` on to the next one, and says whether there is one.
    pub fn advance(&self, row: &mut Row) -> Result<bool> {
        let mut start = row.span.end;
        for (at, &byte) in self.text.iter().enumerate().skip(start) {
            if is_line_end(byte) {
                start = at + 1;
            } else if byte != b' ' && (byte != b'\t' || self.separator == b'\t') {
                return self.read_at(start, row).map(|()| true);
            }
        }
        Ok(false)
    }

    /// Reads the row that starts at byte `start`.
    pub fn read_at(&self, start: usize, row: &mut Row) -> Result<()> {
        let (text, spaced) = (self.text, self.separator == b' ');
        let mut at = self.after_blanks(start);
        let mark = comment_mark(&text[at..]);
        row.is_comment = mark > 0;
        row.cells.clear();
        at += mark;
        loop {
            at = self.after_blanks(at);
            if spaced && text.get(at).is_none_or(|&byte| is_line_end(byte)) {
                break;
            }
            if row.cells.len() == MOST_COLUMNS {
                return Err(FormatError::too_large("columns", MOST_COLUMNS).at(text, start));
            }
            let (cell, end) = match text.get(at) {
                Some(b'"') if !row.is_comment => self.quoted_cell(at)?,
                Some(b'(' | b'[' | b'{' | b'<') => self.plain_cell(at, self.bracket_end(at)),
                _ => self.plain_cell(at, at),
            };
            row.cells.push(cell);
            at = end;
            if text.get(at).is_none_or(|&byte| is_line_end(byte)) {
                break;
            }
            at += usize::from(!spaced);
        }
        row.span = start..at;
        Ok(())
    }

    #[inline]
    fn after_blanks(&self, mut at: usize) -> usize {
        while self.text.get(at).is_some_and(|&byte| byte == b' ' || (byte == b'\t' && self.separator != b'\t')) {
            at += 1;
        }
        at
    }

    /// The cell at `start`, which runs at least to `from`, and the place of what ends it.
    #[inline]
    fn plain_cell(&self, start: usize, from: usize) -> (Span, usize) {
        let (first, second) = (self.separator, if self.separator == b' ' { b'\t' } else { self.separator });
        let rest = &self.text[from..];
        let end = from + rest.iter().position(|&b| b == first || b == second || is_line_end(b)).unwrap_or(rest.len());
        (start..start + self.text[start..end].trim_ascii_end().len(), end)
    }

    fn bracket_end(&self, start: usize) -> usize {
        let line = self.text[start..].iter().take(LONGEST_BRACKET).take_while(|&&byte| !is_line_end(byte));
        let mut depth = 0;
        for (at, byte) in line.enumerate() {
            depth += i32::from(b"([{<".contains(byte)) - i32::from(b")]}>".contains(byte));
            if depth == 0 {
                // A whole row in brackets is a printed list, whose items are the cells.
                let is_row = self.text.get(start + at + 1).is_none_or(|&byte| is_line_end(byte))
                    && self.text[..start].last().is_none_or(|&byte| is_line_end(byte));
                return if is_row { start } else { start + at };
            }
        }
        start
    }

    fn quoted_cell(&self, start: usize) -> Result<(Span, usize)> {
        let never_closes = || {
            FormatError::malformed("a quotation mark opens here and never closes", "close or delete it")
                .at(self.text, start)
        };
        let mut close = start + 1;
        loop {
            let Some(length) = self.text[close..].iter().position(|&byte| byte == b'"') else {
                // A file may be cut inside its last cell.
                let is_cut = !self.text[start..].iter().any(|&byte| is_line_end(byte));
                return if is_cut {
                    Ok((self.text.len()..self.text.len(), self.text.len()))
                } else {
                    Err(never_closes())
                };
            };
            close += length;
            if self.text.get(close + 1) != Some(&b'"') {
                break;
            }
            close += 2;
        }
        let (after, end) = self.plain_cell(close + 1, close + 1);
        let inside = &self.text[start + 1..close];
        if !after.is_empty() {
            let spans_lines = inside.iter().any(|&byte| is_line_end(byte));
            return if spans_lines { Err(never_closes()) } else { Ok((start..after.end, end)) };
        }
        let first = close - inside.trim_ascii_start().len();
        Ok((first..first + inside.trim_ascii().len(), end))
    }

    /// A cell's text; empty past the row's end.
    #[inline]
    pub fn cell(&self, row: &Row, column: usize) -> &'a [u8] {
        row.cells.get(column).map_or(&[], |cell| &self.text[cell.clone()])
    }

    /// A cell as a name.
    pub fn word(&self, row: &Row, column: usize) -> String {
        crate::text::string(self.cell(row, column)).replace("\"\"", "\"")
    }

    /// The number of cells in a row, without the empty ones at its end.
    pub fn filled_width(&self, row: &Row) -> usize {
        row.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    /// Gives each number of a cell that holds several a cell of its own. `sizes` has their count for each column.
    /// Where such a cell is missing, each of its numbers has the range of the whole.
    pub fn unpack(&self, row: &mut Row, sizes: &[usize]) -> Result<()> {
        if sizes.is_empty() {
            return Ok(());
        }
        let (mut parts, mut cells) = (Vec::new(), Vec::with_capacity(row.cells.len()));
        for (column, cell) in row.cells.iter().enumerate() {
            let (size, text) = (sizes.get(column).copied().unwrap_or(1), &self.text[cell.clone()]);
            if size == 1 || value::is_missing(text) || text == b"0" {
                cells.extend(std::iter::repeat_n(cell.clone(), size));
            } else if value::split_tuple(self.text, cell.clone(), &mut parts) && parts.len() == size {
                cells.append(&mut parts);
            } else if cell.end == self.text.len() {
                break;
            } else {
                let cause = format!("{} in column {} is not {size} numbers", crate::text::quoted(text), column + 1);
                return Err(self.on(row, FormatError::malformed(cause, "correct the cell, or empty it")));
            }
        }
        row.cells = cells;
        Ok(())
    }

    /// Places `error` on a row.
    pub fn on(&self, row: &Row, error: FormatError) -> FormatError {
        error.at(self.text, row.span.start)
    }
}

/// The length of the comment mark or Markdown fence that a line starts with.
fn comment_mark(line: &[u8]) -> usize {
    match line {
        [b'#', ..] if value::SPREADSHEET_ERRORS.iter().any(|word| line.starts_with(word.as_bytes())) => 0,
        [b'#', b',' | b';' | b'\t', ..] => 0,
        [b'#' | b'%', ..] => 1,
        [b'/', b'/', ..] => 2,
        [b'`', b'`', b'`', ..] => 3,
        _ => 0,
    }
}
