//! Text written in the encoding of the file that it came from.

use std::io::{self, Write};

use super::CHUNK_BYTES;

/// Undoes [`super::decode`].
pub(crate) struct Encoder<'a> {
    out: &'a mut dyn Write,
    /// For UTF-16, the bytes of a code unit.
    wide: Option<fn(u16) -> [u8; 2]>,
    pending: Vec<u8>,
}

impl<'a> Encoder<'a> {
    /// Takes the encoding and any byte-order mark from `original`.
    pub fn like(original: &[u8], out: &'a mut dyn Write) -> Self {
        let (mark, wide) = super::encoding(original);
        let wide =
            wide.map(|is_little| if is_little { u16::to_le_bytes as fn(u16) -> [u8; 2] } else { u16::to_be_bytes });
        Self { out, wide, pending: original[..mark].to_vec() }
    }

    /// `text` must not end inside a character.
    pub fn write(&mut self, text: &[u8]) -> io::Result<()> {
        match self.wide {
            Some(bytes) => self.pending.extend(String::from_utf8_lossy(text).encode_utf16().flat_map(bytes)),
            None => self.pending.extend_from_slice(text),
        }
        if self.pending.len() >= CHUNK_BYTES { self.finish() } else { Ok(()) }
    }

    /// Passes on what is held back.
    pub fn finish(&mut self) -> io::Result<()> {
        self.out.write_all(&self.pending)?;
        self.pending.clear();
        Ok(())
    }
}
