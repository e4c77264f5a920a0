//! Checks that text is JSON as scripts write it: with bare `NaN`, trailing commas, several values, or no end.

use crate::text::{is_line_end, number, quoted};
use crate::{FormatError, FormatErrorKind, Result};

/// The most lists and objects inside one another. Real recordings have under ten.
const NESTING: usize = 32;

#[derive(Clone, Copy, PartialEq)]
enum Expect {
    Value,
    Key,
    Colon,
    Comma,
}

/// The offset after the string that opens at `start`, if it closes.
#[inline]
pub(super) fn string_end(text: &[u8], start: usize) -> Option<usize> {
    let mut at = start + 1;
    loop {
        match *text.get(at)? {
            b'"' => return Some(at + 1),
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
}

/// The offset after the number or keyword at `start`.
#[inline]
pub(super) fn word_end(text: &[u8], start: usize) -> usize {
    let is_inside = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'-' | b'+');
    start + text[start..].iter().take_while(is_inside).count()
}

/// Where the JSON starts and ends, inside any opening comments and a Markdown fence.
pub(super) fn extent(text: &[u8]) -> (usize, usize) {
    let mut rest = text.trim_ascii_start();
    while [&b"//"[..], b"#", b"```"].iter().any(|mark| rest.starts_with(mark)) {
        rest = rest[rest.iter().position(|&byte| is_line_end(byte)).unwrap_or(rest.len())..].trim_ascii_start();
    }
    let start = text.len() - rest.len();
    (start, start + rest.trim_ascii_end().strip_suffix(b"```").unwrap_or(rest).len())
}

/// Refuses bad syntax, and says whether the text stops in the middle of a value.
pub(super) fn is_cut(text: &[u8], start: usize) -> Result<bool> {
    if !matches!(text.get(start), Some(b'[' | b'{' | b'n')) {
        let remedy = "give the file that the capture script wrote, or correct the extension";
        let error = FormatError::malformed("this is not a JSON list or object", remedy);
        return Err(error.at(text, start));
    }
    let (mut closers, mut expect, mut at) = (Vec::new(), Expect::Value, start);
    let mut is_after_colon = false;
    while let Some(&byte) = text.get(at) {
        let mut next = at + 1;
        if byte.is_ascii_whitespace() {
            at = next;
            continue;
        }
        if closers.is_empty() && byte != b',' {
            expect = Expect::Value;
        }
        expect = match (byte, expect) {
            (b'[' | b'{', Expect::Value) if closers.len() == NESTING => {
                let cause = format!("the nesting is over the limit of {NESTING} levels");
                return Err(FormatError::new(FormatErrorKind::TooLarge, cause, "save a list of frames").at(text, at));
            }
            (b'[', Expect::Value) => {
                closers.push(b']');
                Expect::Value
            }
            (b'{', Expect::Value) => {
                closers.push(b'}');
                Expect::Key
            }
            (b']' | b'}', _) if closers.last() == Some(&byte) && expect != Expect::Colon && !is_after_colon => {
                closers.pop();
                Expect::Comma
            }
            (b',', Expect::Comma) if closers.last() == Some(&b'}') => Expect::Key,
            (b',', Expect::Comma) | (b':', Expect::Colon) => Expect::Value,
            (b'"', Expect::Key | Expect::Value) => {
                let end = string_end(text, at);
                if text[at..end.unwrap_or(text.trim_ascii_end().len())].contains(&b'\n') {
                    return Err(invalid("a quote is not closed".into()).at(text, at));
                }
                let Some(end) = end else { return Ok(true) };
                next = end;
                if expect == Expect::Key { Expect::Colon } else { Expect::Comma }
            }
            (_, Expect::Value) => {
                next = word_end(text, at);
                let word = &text[at..next];
                if !word.is_empty() && text[next..].trim_ascii_start().is_empty() && word != b"null" {
                    return Ok(true);
                }
                if number::parse_any(word).is_none() && !matches!(word, b"null" | b"true" | b"false") {
                    return Err(unexpected(text, at, expect));
                }
                Expect::Comma
            }
            _ => return Err(unexpected(text, at, expect)),
        };
        (at, is_after_colon) = (next, byte == b':');
    }
    Ok(!closers.is_empty())
}

fn unexpected(text: &[u8], at: usize, expect: Expect) -> FormatError {
    let wanted = match expect {
        Expect::Value => "a value",
        Expect::Key => "a name in double quotes",
        Expect::Colon => "a colon",
        Expect::Comma => "a comma or a closing bracket",
    };
    let found = text[at..].split(u8::is_ascii_whitespace).next().unwrap_or_default();
    invalid(format!("{} stands where {wanted} should be", quoted(found))).at(text, at)
}

fn invalid(detail: String) -> FormatError {
    FormatError::malformed(format!("this is not valid JSON: {detail}"), "correct it, or save it with a JSON library")
}
