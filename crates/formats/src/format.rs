//! The formats, and their extensions.

use std::fmt;
use std::path::Path;

/// A kind of motion file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// A Biovision hierarchy.
    Bvh,
    /// A table of named points.
    Csv,
    /// Binary glTF 2.0.
    Glb,
}

impl Format {
    /// Every format.
    pub const ALL: &[Self] = &[Self::Bvh, Self::Csv, Self::Glb];

    /// The format that the path's extension names, in any letter case.
    pub fn of_path(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        Self::ALL.iter().copied().find(|format| extension.eq_ignore_ascii_case(format.extension()))
    }

    /// Whether files of this format can be read.
    pub const fn can_read(self) -> bool {
        matches!(self, Self::Bvh | Self::Csv)
    }

    /// Whether files of this format can be written.
    pub const fn can_write(self) -> bool {
        matches!(self, Self::Bvh | Self::Csv | Self::Glb)
    }

    /// Its name in messages, such as `BVH`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Bvh => "BVH",
            Self::Csv => "CSV",
            Self::Glb => "GLB",
        }
    }

    /// Its extension, in lower case and without the dot.
    pub const fn extension(self) -> &'static str {
        match self {
            Self::Bvh => "bvh",
            Self::Csv => "csv",
            Self::Glb => "glb",
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
