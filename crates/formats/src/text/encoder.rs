//! Text written in the encoding of the file that it came from.

use std::io::{self, Write};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// Writers pass their text on in pieces of about this many bytes, which stay in the processor's cache.
pub(super) const CHUNK_BYTES: usize = 1 << 18;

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
        let (encoding, mark) = Encoding::for_bom(original).unwrap_or((UTF_8, 0));
        let orders = [(UTF_16LE, u16::to_le_bytes as fn(u16) -> [u8; 2]), (UTF_16BE, u16::to_be_bytes)];
        let wide = orders.into_iter().find(|order| order.0 == encoding).map(|order| order.1);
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
