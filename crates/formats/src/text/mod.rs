//! What the text formats share: encodings, lines and numbers.

pub(crate) mod number;

use std::borrow::Cow;
use std::io::{self, Write};
use std::ops::Range;

use encoding_rs::{Encoding, UTF_8, UTF_16LE};
use posewright_core::Note;
pub(crate) use posewright_core::saved::line_at;

use crate::{FormatError, Result};

/// The most characters of a file's own text that a message repeats.
const QUOTED_CHARS: usize = 40;
/// Writers pass their text on in pieces of about this many bytes, which stay in the processor's cache.
const CHUNK_BYTES: usize = 1 << 18;

/// The text of a file in UTF-8, or in UTF-16 with a byte-order mark, and a warning if some bytes are neither.
pub fn decode(bytes: &[u8]) -> (Cow<'_, str>, Option<Note>) {
    let (text, _, is_lossy) = UTF_8.decode(bytes);
    let warn = |at: usize| {
        let line = line_at(text.as_bytes(), at);
        Note::warning(format!(
            "line {line}: the text is not UTF-8, so some letters of its names are lost; save it as UTF-8"
        ))
    };
    let warning = is_lossy.then(|| text.find(char::REPLACEMENT_CHARACTER)).flatten().map(warn);
    (text, warning)
}

/// Undoes [`decode`], with the encoding and any byte-order mark of `original`.
pub(crate) fn encode_like(original: &[u8], text: Vec<u8>) -> Vec<u8> {
    let Some((encoding, mark)) = Encoding::for_bom(original) else { return text };
    let mut bytes = original[..mark].to_vec();
    if encoding == UTF_8 {
        bytes.extend(text);
    } else {
        let order = if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
        bytes.extend(String::from_utf8_lossy(&text).encode_utf16().flat_map(order));
    }
    bytes
}

/// Appends a `span` of `text` with its `edits`, which are in order. One that lies within an earlier one is left out.
pub(crate) fn splice(
    text: &[u8],
    span: Range<usize>,
    edits: impl IntoIterator<Item = (Range<usize>, impl AsRef<[u8]>)>,
    out: &mut Vec<u8>,
) {
    let mut done = span.start;
    for (old, new) in edits {
        if old.start >= done {
            out.extend_from_slice(&text[done..old.start]);
            out.extend_from_slice(new.as_ref());
            done = old.end;
        }
    }
    out.extend_from_slice(&text[done..span.end]);
}

/// Decoded text without its padding, unless nothing is left.
pub(crate) fn content(text: &str) -> Result<&[u8]> {
    // A recorder that crashed leaves zeros, and DOS tools end with Ctrl-Z.
    let text = text.trim_end_matches(['\0', '\x1A']).as_bytes();
    if text.trim_ascii().is_empty() {
        return Err(FormatError::malformed("the file is empty", "record, export or copy it again").at(text, 0));
    }
    if text.iter().take(2).any(|&byte| byte == 0) {
        let cause = "the text holds zero bytes, as UTF-16 with no byte-order mark does";
        return Err(FormatError::malformed(cause, "save it as UTF-8").at(text, 0));
    }
    Ok(text)
}

/// A piece of decoded text, or a label in a binary file.
pub(crate) fn string(bytes: &[u8]) -> String {
    decode(bytes).0.into_owned()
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

/// Each line with the offset at which it starts. CR LF has an empty one between its two bytes.
pub(crate) fn lines(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> + Clone {
    text.split(|&byte| is_line_end(byte))
        .scan(0, |next, line| Some((std::mem::replace(next, *next + line.len() + 1), line)))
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

/// Names for a message, of which only the first dozen or so are spelled out.
pub fn listed(names: &[impl AsRef<str>]) -> String {
    const MOST: usize = 16;
    let spelled: Vec<String> = names.iter().take(MOST).map(|name| quoted(name.as_ref())).collect();
    spelled.join(", ") + &if names.len() > MOST { format!(" and {} more", names.len() - MOST) } else { String::new() }
}
