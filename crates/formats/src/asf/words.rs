//! The lines of an ASF or an AMC, as words.

use crate::text::{self, number, quoted};
use crate::{FormatError, Result};

/// A line has at most a name and seven values, but for a bone's list of children.
const MOST_WORDS: usize = posewright_core::limits::JOINTS + 1;

pub(super) struct AsfLine<'a> {
    file: &'a [u8],
    offset: usize,
    /// Whether the file stops within it.
    pub is_open: bool,
    pub key: &'a [u8],
    pub values: Vec<&'a [u8]>,
}

/// The lines that have words. `#` starts a comment, and commas and brackets count as spaces.
pub(super) fn lines(file: &[u8]) -> impl Iterator<Item = AsfLine<'_>> {
    text::lines(file).filter_map(move |(offset, line)| {
        let is_open = offset + line.len() == file.len();
        let code = line.split(|&byte| byte == b'#').next()?;
        let words = code.split(|byte| byte.is_ascii_whitespace() || b"(),".contains(byte));
        let mut words = words.filter(|word| !word.is_empty()).take(MOST_WORDS);
        Some(AsfLine { file, offset, is_open, key: words.next()?, values: words.collect() })
    })
}

impl AsfLine<'_> {
    pub fn is(&self, key: &str) -> bool {
        self.key.eq_ignore_ascii_case(key.as_bytes())
    }

    pub fn error(&self, cause: impl Into<String>) -> FormatError {
        self.place(FormatError::malformed(cause, "correct the line or export the file again"))
    }

    pub fn place(&self, error: FormatError) -> FormatError {
        error.at(self.file, self.offset)
    }

    pub fn word(&self, index: usize) -> Result<&[u8]> {
        self.values.get(index).copied().ok_or_else(|| self.error(format!("{} lacks a value", quoted(self.key))))
    }

    pub fn number(&self, index: usize) -> Result<f32> {
        let word = self.word(index)?;
        let number = number::parse(word).filter(|number| number.abs() < number::LARGEST);
        number.map(|number| number as f32).ok_or_else(|| self.error(format!("{} is not a usable number", quoted(word))))
    }

    pub fn vector(&self) -> Result<glam::Vec3> {
        Ok(glam::Vec3::new(self.number(0)?, self.number(1)?, self.number(2)?))
    }
}
