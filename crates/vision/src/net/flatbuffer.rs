//! Reads the tables of a FlatBuffer. An offset that leads out of the bytes gives `None`, as a missing field does.

#[derive(Clone, Copy)]
pub(super) struct FlatTable<'a> {
    bytes: &'a [u8],
    start: usize,
}

fn array<const N: usize>(bytes: &[u8], at: usize) -> Option<[u8; N]> {
    bytes.get(at..)?.first_chunk().copied()
}

/// Where the offset that is stored at `at` leads.
fn follow(bytes: &[u8], at: usize) -> Option<usize> {
    at.checked_add(u32::from_le_bytes(array(bytes, at)?) as usize)
}

impl<'a> FlatTable<'a> {
    pub fn root(bytes: &'a [u8]) -> Option<Self> {
        Some(Self { bytes, start: follow(bytes, 0)? })
    }

    fn place(self, field: usize) -> Option<usize> {
        let back = i32::from_le_bytes(array(self.bytes, self.start)?);
        let vtable = self.start.checked_add_signed((back as isize).checked_neg()?)?;
        let entry = |at| Some(usize::from(u16::from_le_bytes(array(self.bytes, vtable + at)?)));
        let at = 4 + 2 * field;
        let offset = if at < entry(0)? { entry(at)? } else { 0 };
        (offset > 0).then_some(self.start + offset)
    }

    /// A field of one byte, which is 0 if it was left out.
    pub fn byte(self, field: usize) -> u8 {
        self.place(field).and_then(|at| self.bytes.get(at).copied()).unwrap_or(0)
    }

    /// A field of four bytes.
    pub fn number(self, field: usize) -> Option<usize> {
        Some(u32::from_le_bytes(array(self.bytes, self.place(field)?)?) as usize)
    }

    pub fn table(self, field: usize) -> Option<Self> {
        Some(Self { bytes: self.bytes, start: follow(self.bytes, self.place(field)?)? })
    }

    /// The place and the bytes of a vector whose items have `width` bytes each.
    fn vector(self, field: usize, width: usize) -> Option<(usize, &'a [u8])> {
        let at = follow(self.bytes, self.place(field)?)?;
        let length = u32::from_le_bytes(array(self.bytes, at)?) as usize;
        Some((at + 4, self.bytes.get(at + 4..)?.get(..length.checked_mul(width)?)?))
    }

    pub fn bytes(self, field: usize) -> Option<&'a [u8]> {
        Some(self.vector(field, 1)?.1)
    }

    /// A vector of whole numbers of `width` bytes each.
    pub fn numbers(self, field: usize, width: usize) -> Option<Vec<usize>> {
        Some(numbers(self.vector(field, width)?.1, width))
    }

    pub fn tables(self, field: usize) -> Option<Vec<Self>> {
        let (first, offsets) = self.vector(field, 4)?;
        let table = |at| Some(Self { bytes: self.bytes, start: follow(self.bytes, at)? });
        (first..first + offsets.len()).step_by(4).map(table).collect()
    }
}

/// Unsigned and little-endian, `width` bytes each.
pub(super) fn numbers(bytes: &[u8], width: usize) -> Vec<usize> {
    let number = |bytes: &[u8]| bytes.iter().rev().fold(0, |sum, &byte| sum << 8 | usize::from(byte));
    bytes.chunks_exact(width).map(number).collect()
}
