//! Delimited text as a header and rows of cells.

use csv::{ByteRecord, Reader, ReaderBuilder};

use crate::FormatError;
use crate::text::{self, is_line_end};

/// The usual one comes last, where it wins a tie.
const DELIMITERS: [u8; 3] = *b"\t;,";

/// A cursor over the rows that are not blank.
pub(super) struct Table<'a> {
    text: &'a [u8],
    reader: Reader<&'a [u8]>,
    row: ByteRecord,
    /// The byte at which the current row starts.
    offset: usize,
}

impl<'a> Table<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        let reader =
            ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter(text)).from_reader(text);
        Self { text, reader, row: ByteRecord::new(), offset: 0 }
    }

    /// Moves to the next row, and says whether there is one.
    pub fn advance(&mut self) -> Result<bool, FormatError> {
        loop {
            let start = self.end();
            let more = self.reader.read_byte_record(&mut self.row).map_err(|error| {
                FormatError::malformed(error.to_string(), "export the file again").at(self.text, start)
            })?;
            if !more {
                return Ok(false);
            }
            if !self.row.as_slice().trim_ascii().is_empty() {
                self.offset = start + self.text[start..].iter().take_while(|&&byte| is_line_end(byte)).count();
                return Ok(true);
            }
        }
    }

    /// The whole file.
    pub fn text(&self) -> &[u8] {
        self.text
    }

    fn end(&self) -> usize {
        self.reader.position().byte() as usize
    }

    /// The number of cells in this row.
    pub fn width(&self) -> usize {
        self.row.len()
    }

    /// The same, without the empty cells at its end.
    pub fn filled_width(&self) -> usize {
        (0..self.width()).rfind(|&column| !self.cell(column).is_empty()).map_or(0, |last| last + 1)
    }

    /// A cell without the space around it; empty past the row's end.
    #[inline]
    pub fn cell(&self, column: usize) -> &[u8] {
        self.row.get(column).unwrap_or_default().trim_ascii()
    }

    /// Whether a cell of this row holds a line break, as when a stray quotation mark swallows the rows after it.
    pub fn spans_lines(&self) -> bool {
        self.text[self.offset..self.end()].trim_ascii_end().iter().any(|&byte| is_line_end(byte))
    }

    /// Whether this row opens a quotation that it never closes.
    pub fn has_open_quote(&self) -> bool {
        self.text[self.offset..self.end()].iter().filter(|&&byte| byte == b'"').count() % 2 == 1
    }

    /// Whether only blank space follows this row.
    pub fn is_last(&self) -> bool {
        self.text[self.end()..].trim_ascii_start().is_empty()
    }

    /// Whether the file stops in this row, with no line break.
    pub fn is_unfinished(&self) -> bool {
        self.end() == self.text.len() && !self.text.last().copied().is_some_and(is_line_end)
    }

    /// The line on which this row starts.
    pub fn line(&self) -> usize {
        text::line_at(self.text, self.offset)
    }

    /// Places `error` on this row.
    pub fn here(&self, error: FormatError) -> FormatError {
        error.at(self.text, self.offset)
    }
}

/// The delimiter that the first line has most of, outside quotation marks.
fn delimiter(text: &[u8]) -> u8 {
    let (mut counts, mut quoted) = ([0_usize; 256], false);
    for &byte in text.trim_ascii_start() {
        quoted ^= byte == b'"';
        if !quoted && is_line_end(byte) {
            break;
        }
        counts[usize::from(byte)] += usize::from(!quoted);
    }
    DELIMITERS.into_iter().max_by_key(|&delimiter| counts[usize::from(delimiter)]).unwrap_or(b',')
}
