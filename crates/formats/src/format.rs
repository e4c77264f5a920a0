//! The formats, and their extensions.

use std::fmt;
use std::path::Path;

use posewright_core::paths::has_extension;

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
        if has_extension(path, &["tsv", "txt", "dat"]) {
            return Some(Self::Csv);
        }
        if has_extension(path, &["jsonl", "ndjson"]) {
            return Some(Self::Json);
        }
        Self::ALL.iter().copied().find(|format| has_extension(path, &[format.extension()]))
    }

    /// Whether files of this format can be written.
    pub const fn can_write(self) -> bool {
        matches!(self, Self::Bvh | Self::Csv | Self::Glb | Self::Gltf | Self::Vrm | Self::Vrma | Self::Fbx | Self::Trc)
    }

    /// Its name in messages, such as `BVH`.
    pub const fn name(self) -> &'static str {
        self.name_and_extension().0
    }

    /// Its extension, in lower case and without the dot.
    pub const fn extension(self) -> &'static str {
        self.name_and_extension().1
    }

    const fn name_and_extension(self) -> (&'static str, &'static str) {
        match self {
            Self::Bvh => ("BVH", "bvh"),
            Self::Csv => ("CSV", "csv"),
            Self::Glb => ("GLB", "glb"),
            Self::Gltf => ("glTF", "gltf"),
            Self::Vrm => ("VRM", "vrm"),
            Self::Vrma => ("VRMA", "vrma"),
            Self::Fbx => ("FBX", "fbx"),
            Self::Json => ("JSON", "json"),
            Self::Ntu => ("NTU", "skeleton"),
            Self::Trc => ("TRC", "trc"),
            Self::C3d => ("C3D", "c3d"),
            Self::Asf => ("ASF", "asf"),
            Self::Amc => ("AMC", "amc"),
            Self::Npy => ("NPY", "npy"),
            Self::Npz => ("NPZ", "npz"),
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
