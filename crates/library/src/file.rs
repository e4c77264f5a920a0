//! The `.pwl` container: a header, a table of sections, and the sections. `docs/dev/formats.md` gives the layout.

use std::ops::Range;
use std::path::Path;

use crate::LibraryError;
use crate::record::field;

/// As in PNG, the high byte and the line ends expose a transfer in text mode.
const MAGIC: [u8; 8] = *b"\x89PWL\r\n\x1a\n";
const VERSION: u32 = 1;
const HEADER_BYTES: usize = 16;
const ROW_BYTES: usize = 24;
/// Sections start on a cache line.
const ALIGNMENT: usize = 64;

#[derive(Debug, Clone, Copy)]
pub(crate) enum Section {
    Clips,
    Names,
    Postures,
    Roots,
    Order,
    Leaves,
    Boxes,
}

impl Section {
    pub(crate) const ALL: [Self; 7] =
        [Self::Clips, Self::Names, Self::Postures, Self::Roots, Self::Order, Self::Leaves, Self::Boxes];

    fn tag(self) -> &'static [u8; 4] {
        [b"CLIP", b"NAME", b"POSE", b"ROOT", b"ORDR", b"LEAF", b"BOXS"][self as usize]
    }

    /// The error for damage to this section of the file at `path`.
    pub(crate) fn damaged(self, path: &Path) -> LibraryError {
        let part = match self {
            Self::Clips => "clip table",
            Self::Names => "clip names",
            Self::Postures => "postures",
            Self::Roots => "root motion",
            Self::Order | Self::Leaves | Self::Boxes => "search index",
        };
        LibraryError::Corrupt { path: path.into(), part }
    }
}

/// Where each section lies in a file, and its checksum.
#[derive(Debug, Default)]
pub(crate) struct SectionTable([(Range<usize>, u32); Section::ALL.len()]);

impl SectionTable {
    /// Reads the header and finds every section within `file`. Sections with unknown tags are passed over.
    pub(crate) fn read(file: &[u8], path: &Path) -> Result<Self, LibraryError> {
        let prefix = |needed: u64| {
            let bytes = usize::try_from(needed).ok().and_then(|needed| file.get(..needed));
            bytes.ok_or_else(|| LibraryError::Cut { path: path.into(), found: file.len() as u64, needed })
        };
        if file.is_empty() || !MAGIC.starts_with(&file[..file.len().min(MAGIC.len())]) {
            return Err(LibraryError::Foreign { path: path.into() });
        }
        let header = prefix(HEADER_BYTES as u64)?;
        match u32::from_le_bytes(field(header, 8)) {
            VERSION => {}
            0 => return Err(LibraryError::Corrupt { path: path.into(), part: "header" }),
            version => return Err(LibraryError::Newer { path: path.into(), version, known: VERSION }),
        }
        let row_count = u64::from(u32::from_le_bytes(field(header, 12)));
        let rows = prefix(HEADER_BYTES as u64 + row_count * ROW_BYTES as u64)?[HEADER_BYTES..].as_chunks::<ROW_BYTES>();
        let mut table = Self::default();
        for section in Section::ALL {
            let row = rows.0.iter().find(|row| row.starts_with(section.tag())).ok_or_else(|| section.damaged(path))?;
            let [start, length] = [8, 16].map(|offset| u64::from_le_bytes(field(row, offset)));
            let end = prefix(start.saturating_add(length))?.len();
            table.0[section as usize] = (start as usize..end, u32::from_le_bytes(field(row, 4)));
        }
        Ok(table)
    }

    #[inline]
    pub(crate) fn bytes<'a>(&self, file: &'a [u8], section: Section) -> &'a [u8] {
        &file[self.0[section as usize].0.clone()]
    }

    pub(crate) fn is_intact(&self, file: &[u8], section: Section) -> bool {
        crc32fast::hash(self.bytes(file, section)) == self.0[section as usize].1
    }
}

/// A whole file of these sections, given in the order of [`Section::ALL`].
pub(crate) fn assemble(sections: [&[u8]; Section::ALL.len()]) -> Vec<u8> {
    let mut file = [&MAGIC[..], &VERSION.to_le_bytes(), &(sections.len() as u32).to_le_bytes()].concat();
    let mut end = HEADER_BYTES + sections.len() * ROW_BYTES;
    for (section, bytes) in Section::ALL.into_iter().zip(sections) {
        let start = end.next_multiple_of(ALIGNMENT);
        file.extend(section.tag());
        file.extend(crc32fast::hash(bytes).to_le_bytes());
        file.extend((start as u64).to_le_bytes());
        file.extend((bytes.len() as u64).to_le_bytes());
        end = start + bytes.len();
    }
    file.reserve_exact(end - file.len());
    for bytes in sections {
        file.resize(file.len().next_multiple_of(ALIGNMENT), 0);
        file.extend(bytes);
    }
    file
}
