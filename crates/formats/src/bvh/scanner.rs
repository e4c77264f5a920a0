//! The words and numbers of a BVH, one after another.

use crate::text::{self, is_line_end, number};
use crate::{FormatError, Result};

#[derive(Clone)]
pub(super) struct Scanner<'a> {
    pub text: &'a [u8],
    /// The next byte to read.
    pub at: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, at: 0 }
    }

    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a [u8] {
        let rest = &self.text[self.at..];
        let length = rest.iter().position(|&byte| !wanted(byte)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    /// Moves to the next word, and says whether there is one.
    pub fn skip_space(&mut self) -> bool {
        self.take_while(|byte| byte.is_ascii_whitespace());
        self.at < self.text.len()
    }

    pub fn skip_comments(&mut self) {
        while self.skip_space() && matches!(self.text[self.at..], [b'#', ..] | [b'/', b'/', ..]) {
            self.take_while(|byte| !is_line_end(byte));
        }
    }

    /// The next word, which is empty at the end. A brace or a colon is a word by itself.
    pub fn word(&mut self) -> &'a [u8] {
        let more = self.skip_space();
        let word = self.take_while(|byte| !byte.is_ascii_whitespace() && !b"{}:".contains(&byte));
        if more && word.is_empty() {
            self.at += 1;
            return &self.text[self.at - 1..self.at];
        }
        word
    }

    /// Takes the next word if it is `keyword`, in any letter case.
    pub fn eat(&mut self, keyword: &str) -> bool {
        let mut ahead = self.clone();
        let found = ahead.word().eq_ignore_ascii_case(keyword.as_bytes());
        if found {
            *self = ahead;
        }
        found
    }

    pub fn expect(&mut self, keyword: &str) -> Result<()> {
        if self.eat(keyword) { Ok(()) } else { Err(self.unexpected(&format!("`{keyword}`"))) }
    }

    /// The rest of the line up to any opening brace, since a name may hold spaces and colons.
    pub fn name(&mut self) -> String {
        text::string(self.take_while(|byte| !is_line_end(byte) && byte != b'{').trim_ascii())
    }

    /// The next word as a number that passes `usable`; `wanted` describes it in the error.
    pub fn number(&mut self, wanted: &str, usable: impl Fn(f64) -> bool) -> Result<f64> {
        let before = self.clone();
        number::parse(self.word()).filter(|&value| usable(value)).ok_or_else(|| before.unexpected(wanted))
    }

    /// The next word as a count. One too large for a `usize` saturates, and so is over every limit.
    pub fn count(&mut self, wanted: &str) -> Result<usize> {
        Ok(self.number(wanted, |value| value >= 0.0 && value.fract() == 0.0)? as usize)
    }

    /// Fills `values` from the rest of this line, as far as either goes, and returns how many it filled.
    #[inline(always)]
    pub fn numbers_in_line(&mut self, values: &mut [f64]) -> Result<usize> {
        let mut rest = &self.text[self.at..];
        let mut filled = 0;
        loop {
            while let (Some(slot), Some(window)) = (values.get_mut(filled), rest.first_chunk())
                && let Some((value, length)) = number::parse_short(window)
                && matches!(window[length], b' ' | b'\t')
            {
                *slot = value;
                filled += 1;
                rest = &rest[length + 1..];
            }
            while let [b' ' | b'\t' | b'\x0C', after @ ..] = rest {
                rest = after;
            }
            let done = filled == values.len() || rest.first().is_none_or(|&byte| is_line_end(byte));
            let parsed = if done { None } else { number::parse_prefix(rest) };
            match parsed {
                Some((value, length))
                    if value.abs() <= number::LARGEST && rest.get(length).is_none_or(u8::is_ascii_whitespace) =>
                {
                    values[filled] = value;
                    filled += 1;
                    rest = &rest[length..];
                }
                _ => {
                    self.at = self.text.len() - rest.len();
                    return if done { Ok(filled) } else { Err(self.unexpected("a channel's value")) };
                }
            }
        }
    }

    /// The number of words in the rest of this line.
    pub fn words_in_line(&self) -> usize {
        let line = self.clone().take_while(|byte| !is_line_end(byte));
        line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).count()
    }

    /// The error for a next word that is not `wanted`.
    #[cold]
    pub fn unexpected(&self, wanted: &str) -> FormatError {
        let mut ahead = self.clone();
        let word = ahead.word();
        if ahead.at == self.text.len() {
            return self.at_end(FormatError::cut_short(format!("the file ends where {wanted} should be")));
        }
        let cause = format!("found {} where {wanted} should be", text::quoted(word));
        let decimal_comma = word.contains(&b',') && word.last().is_some_and(u8::is_ascii_digit);
        let remedy = if decimal_comma {
            "write numbers with a decimal point, and spaces between them"
        } else {
            "correct that line or export the file again"
        };
        ahead.here(FormatError::malformed(cause, remedy))
    }

    /// Places `error` on the line of the last word read.
    pub fn here(&self, error: FormatError) -> FormatError {
        error.at(self.text, self.at.saturating_sub(1))
    }

    /// Places `error` on the last line that is not blank.
    pub fn at_end(&self, error: FormatError) -> FormatError {
        error.at(self.text, self.text.trim_ascii_end().len().saturating_sub(1))
    }
}
