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
    /// glTF 2.0 as text.
    Gltf,
    /// A VRM avatar, 0.x or 1.0.
    Vrm,
    /// A VRM animation.
    Vrma,
    /// Autodesk's FBX, binary or text.
    Fbx,
    /// Points in JSON or JSON Lines.
    Json,
    /// An NTU RGB+D skeleton file.
    Ntu,
    /// A table of optical markers.
    Trc,
    /// Optical markers in binary.
    C3d,
    /// An Acclaim skeleton.
    Asf,
    /// An Acclaim motion, which needs its skeleton.
    Amc,
    /// A NumPy array of points.
    Npy,
    /// An archive of NumPy arrays.
    Npz,
}

impl Format {
    /// Every format.
    pub const ALL: &[Self] = &[
        Self::Bvh,
        Self::Csv,
        Self::Glb,
        Self::Gltf,
        Self::Vrm,
        Self::Vrma,
        Self::Fbx,
        Self::Json,
        Self::Ntu,
        Self::Trc,
        Self::C3d,
        Self::Asf,
        Self::Amc,
        Self::Npy,
        Self::Npz,
    ];

    /// The format that the path's extension names, in any letter case.
    pub fn of_path(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        if ["tsv", "txt", "dat"].iter().any(|table| extension.eq_ignore_ascii_case(table)) {
            return Some(Self::Csv);
        }
        if ["jsonl", "ndjson"].iter().any(|lines| extension.eq_ignore_ascii_case(lines)) {
            return Some(Self::Json);
        }
        Self::ALL.iter().copied().find(|format| extension.eq_ignore_ascii_case(format.extension()))
    }

    /// Whether files of this format can be written.
    pub const fn can_write(self) -> bool {
        matches!(self, Self::Bvh | Self::Csv | Self::Glb | Self::Gltf | Self::Vrm | Self::Vrma | Self::Fbx | Self::Trc)
    }

    /// Its name in messages, such as `BVH`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Bvh => "BVH",
            Self::Csv => "CSV",
            Self::Glb => "GLB",
            Self::Gltf => "glTF",
            Self::Vrm => "VRM",
            Self::Vrma => "VRMA",
            Self::Fbx => "FBX",
            Self::Json => "JSON",
            Self::Ntu => "NTU",
            Self::Trc => "TRC",
            Self::C3d => "C3D",
            Self::Asf => "ASF",
            Self::Amc => "AMC",
            Self::Npy => "NPY",
            Self::Npz => "NPZ",
        }
    }

    /// Its extension, in lower case and without the dot.
    pub const fn extension(self) -> &'static str {
        match self {
            Self::Bvh => "bvh",
            Self::Csv => "csv",
            Self::Glb => "glb",
            Self::Gltf => "gltf",
            Self::Vrm => "vrm",
            Self::Vrma => "vrma",
            Self::Fbx => "fbx",
            Self::Json => "json",
            Self::Ntu => "skeleton",
            Self::Trc => "trc",
            Self::C3d => "c3d",
            Self::Asf => "asf",
            Self::Amc => "amc",
            Self::Npy => "npy",
            Self::Npz => "npz",
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
