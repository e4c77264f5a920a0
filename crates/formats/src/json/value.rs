//! JSON values as spans of checked text. No tree is built, so memory stays small and edits can be made in place.

use super::syntax::{string_end, word_end};
use crate::FormatError;
use crate::text::{self, number};

/// One value, with the key that it has in its object.
#[derive(Clone, Copy)]
pub(super) struct Json<'a> {
    pub text: &'a [u8],
    /// Without its quotes. Empty in a list.
    pub key: &'a [u8],
    pub start: usize,
    pub end: usize,
    /// False if the text stops inside it.
    pub is_whole: bool,
}

/// The values of a list, an object or a whole text.
#[derive(Clone)]
pub(super) struct Children<'a> {
    text: &'a [u8],
    at: usize,
    has_keys: bool,
}

impl<'a> Children<'a> {
    pub fn of_text(text: &'a [u8], start: usize) -> Self {
        Self { text, at: start, has_keys: false }
    }

    fn skip_separators(&mut self) -> Option<u8> {
        loop {
            match *self.text.get(self.at)? {
                b']' | b'}' => return None,
                ..=b' ' | b',' | b':' => self.at += 1,
                byte => return Some(byte),
            }
        }
    }
}

impl<'a> Iterator for Children<'a> {
    type Item = Json<'a>;

    fn next(&mut self) -> Option<Json<'a>> {
        let (text, mut key): (_, &[u8]) = (self.text, &[]);
        if self.has_keys {
            self.skip_separators()?;
            let end = string_end(text, self.at)?;
            (key, self.at) = (&text[self.at + 1..end - 1], end);
        }
        let end = match self.skip_separators()? {
            b'[' | b'{' => container_end(text, self.at),
            b'"' => string_end(text, self.at),
            _ => Some(word_end(text, self.at)).filter(|&end| end < text.len() || &text[self.at..] == b"null"),
        };
        let start = std::mem::replace(&mut self.at, end.unwrap_or(text.len()));
        Some(Json { text, key, start, end: self.at, is_whole: end.is_some() })
    }
}

fn container_end(text: &[u8], mut at: usize) -> Option<usize> {
    let mut depth = 0_usize;
    loop {
        at += text[at..].iter().position(|byte| matches!(byte, b'"' | b'[' | b']' | b'{' | b'}'))?;
        match text[at] {
            b'"' => at = string_end(text, at)? - 1,
            b'[' | b'{' => depth += 1,
            _ if depth == 1 => return Some(at + 1),
            _ => depth -= 1,
        }
        at += 1;
    }
}

impl<'a> Json<'a> {
    pub fn raw(self) -> &'a [u8] {
        &self.text[self.start..self.end]
    }

    pub fn is_list(self) -> bool {
        self.text[self.start] == b'['
    }

    pub fn is_object(self) -> bool {
        self.text[self.start] == b'{'
    }

    pub fn is_string(self) -> bool {
        self.text[self.start] == b'"'
    }

    pub fn is_scalar(self) -> bool {
        !self.is_list() && !self.is_object()
    }

    /// A scalar has none.
    pub fn children(self) -> Children<'a> {
        let at = if self.is_scalar() { self.text.len() } else { self.start + 1 };
        Children { text: self.text, at, has_keys: self.is_object() }
    }

    /// Whether its key is one of `names`, which are in lower case and without punctuation.
    pub fn is_called(self, names: &[&str]) -> bool {
        names.iter().any(|name| letters(self.key).eq(name.bytes()))
    }

    /// The first member that has one of `names`.
    pub fn member(self, names: &[&str]) -> Option<Self> {
        self.is_object().then(|| self.children().find(|child| child.is_called(names)))?
    }

    /// A scalar's text, without quotes.
    pub fn word(self) -> &'a [u8] {
        if self.is_string() && self.is_whole { &self.text[self.start + 1..self.end - 1] } else { self.raw() }
    }

    /// A scalar's text, with its escapes undone.
    pub fn string(self) -> String {
        unescaped(self.word())
    }

    /// A number, bare or in quotes. The ways of writing that there is none give NaN.
    pub fn number(self) -> Option<f64> {
        let word = self.is_scalar().then(|| self.word().trim_ascii())?;
        number::parse_any(word).or_else(|| {
            let blanks = ["", "null", "none", "na", "n/a", "-"];
            if blanks.iter().any(|blank| word.eq_ignore_ascii_case(blank.as_bytes())) {
                return Some(f64::NAN);
            }
            // .NET writes numbers into strings with the user's own decimal mark.
            word.contains(&b',').then(|| number::parse_any(text::string(word).replace(',', ".").as_bytes()))?
        })
    }

    pub fn finite(self) -> Option<f64> {
        self.number().filter(|number| number.is_finite() && self.is_whole)
    }

    pub fn locate(self, error: FormatError) -> FormatError {
        error.at(self.text, self.start)
    }
}

/// A key in lower case and without punctuation, so that `world_landmarks` equals `worldLandmarks`.
pub(super) fn letters(key: &[u8]) -> impl Iterator<Item = u8> {
    key.iter().filter(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii()).map(u8::to_ascii_lowercase)
}

pub(super) fn unescaped(word: &[u8]) -> String {
    let plain = text::string(word);
    if plain.contains('\\') { serde_json::from_str(&format!("\"{plain}\"")).unwrap_or(plain) } else { plain }
}
