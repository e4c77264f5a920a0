//! What the text formats share: encodings, lines and numbers.

mod encoder;
pub(crate) mod number;

use std::borrow::Cow;
use std::io::{self, Write};

use posewright_core::Note;

pub(crate) use encoder::Encoder;

use crate::FormatError;

/// The most characters of a file's own text that a message repeats.
const QUOTED_CHARS: usize = 40;
/// Writers pass their text on in pieces of about this many bytes, which stay in the processor's cache.
const CHUNK_BYTES: usize = 1 << 18;

/// The text without byte-order mark or padding. UTF-16, which Windows tools write, becomes UTF-8.
pub(crate) fn decode(bytes: &[u8]) -> Result<Cow<'_, [u8]>, FormatError> {
    let wide = |body: &[u8], unit: fn([u8; 2]) -> u16| {
        let chars = char::decode_utf16(body.as_chunks().0.iter().map(|&pair| unit(pair)));
        let text: String = chars.map(|char| char.unwrap_or(char::REPLACEMENT_CHARACTER)).collect();
        Cow::Owned(text.into_bytes())
    };
    let (mark, is_little) = encoding(bytes);
    let body = &bytes[mark..];
    let text = match is_little {
        Some(true) => wide(body, u16::from_le_bytes),
        Some(false) => wide(body, u16::from_be_bytes),
        None => {
            // A recorder that crashed leaves zeros, and DOS tools end with Ctrl-Z.
            let end = body.iter().rposition(|byte| !matches!(byte, 0 | 0x1A)).map_or(0, |last| last + 1);
            Cow::Borrowed(&body[..end])
        }
    };
    if text.trim_ascii().is_empty() {
        let remedy = "record, export or copy it again";
        return Err(FormatError::malformed("the file is empty", remedy).at(&text, 0));
    }
    Ok(text)
}

/// The length of the byte-order mark and, for UTF-16, whether the low byte comes first.
fn encoding(bytes: &[u8]) -> (usize, Option<bool>) {
    match bytes {
        [0xFF, 0xFE, ..] => (2, Some(true)),
        [0xFE, 0xFF, ..] => (2, Some(false)),
        [0xEF, 0xBB, 0xBF, ..] => (3, None),
        [1..=255, 0, 1..=255, 0, ..] => (0, Some(true)),
        [0, 1..=255, 0, 1..=255, ..] => (0, Some(false)),
        _ => (0, None),
    }
}

/// UTF-8 if it is valid, or else Latin-1, which keeps different names different.
pub(crate) fn string(bytes: &[u8]) -> String {
    str::from_utf8(bytes).map_or_else(|_| bytes.iter().map(|&byte| char::from(byte)).collect(), String::from)
}

/// A piece of the file, short and safe enough to show on a terminal.
pub(crate) fn quoted(bytes: impl AsRef<[u8]>) -> String {
    let bytes = bytes.as_ref();
    let text = String::from_utf8_lossy(&bytes[..bytes.len().min(4 * QUOTED_CHARS + 4)]);
    let shown: String =
        text.chars().take(QUOTED_CHARS).map(|char| if char.is_control() { '?' } else { char }).collect();
    format!("`{shown}{}`", if text.chars().count() > QUOTED_CHARS { "..." } else { "" })
}

#[inline]
pub(crate) fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// The line of byte `offset`, counted from one. Lines end in LF, CR LF or CR.
pub(crate) fn line_at(text: &[u8], offset: usize) -> usize {
    let ends_line = |&at: &usize| text[at] == b'\n' || (text[at] == b'\r' && text.get(at + 1) != Some(&b'\n'));
    1 + (0..offset.min(text.len())).filter(ends_line).count()
}

/// A warning if the text stops in a number with fewer decimals than the two before it share.
pub(crate) fn cut_number_warning(text: &[u8]) -> Option<Note> {
    let decimals = |word: &[u8]| word.iter().rev().position(|&byte| byte == b'.').unwrap_or(0);
    let mut words = text.rsplit(|byte| byte.is_ascii_whitespace() || b",;".contains(byte));
    let last = words.next().filter(|word| number::parse(word).is_some())?;
    let mut earlier = words.filter(|word| !word.is_empty()).map(decimals);
    let usual = earlier.next()?;
    (earlier.next()? == usual && decimals(last) < usual).then(|| {
        Note::warning(format!(
            "line {}: the last number, {}, may be cut short",
            line_at(text, text.len()),
            quoted(last)
        ))
    })
}

/// Replaces the separator after a row's last value with a line break, and passes `text` on once it is long.
pub(crate) fn end_row(text: &mut Vec<u8>, out: &mut dyn Write) -> io::Result<()> {
    text.pop();
    text.push(b'\n');
    if text.len() >= CHUNK_BYTES {
        out.write_all(text)?;
        text.clear();
    }
    Ok(())
}
