//! What can go wrong in building or opening a library.

use std::io;
use std::path::PathBuf;

use posewright_core::{Landmark, ModelError};

const REBUILD: &str = "build it again with `posewright library build`";

/// A clip that cannot go into a library, or a file that is not a usable one.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum LibraryError {
    /// The clip's skeleton lacks hips or limb joints.
    #[error(
        "{clip}: not a humanoid, as no bone was found for {}; give the bones these names",
        Landmark::listed(missing)
    )]
    NotHumanoid { clip: String, missing: Vec<Landmark> },
    /// The clip's frame time is not positive, or makes it too long.
    #[error("{clip}: {cause}; check its frame rate")]
    Timing { clip: String, cause: ModelError },
    /// No frame of the clip shows a whole body.
    #[error(
        "{clip}: no frame is usable, as none has a torso and four limbs of any length; check its skeleton's offsets"
    )]
    Unusable { clip: String },
    /// Nothing with a whole body in it was added.
    #[error("no frame shows a torso with both arms and both legs; add a clip of a whole body")]
    Empty,
    /// Frames are numbered in 32 bits.
    #[error("{0} poses are more than one library can hold; divide the clips among several")]
    TooLarge(usize),
    /// The file cannot be opened or mapped.
    #[error("{}: {cause}; check the library's path", path.display())]
    Io { path: PathBuf, cause: io::Error },
    /// The file is of another kind.
    #[error("{}: not a motion library; make one with `posewright library build`", path.display())]
    Foreign { path: PathBuf },
    /// A later release wrote the file.
    #[error(
        "{}: the library is of version {version}, newer than the version {known} that this release reads; \
         update Posewright, or {REBUILD}",
        path.display()
    )]
    Newer { path: PathBuf, version: u32, known: u32 },
    /// The file ends before its contents do. Sizes are in bytes.
    #[error("{}: the library is cut short, at {found} bytes of at least {needed}; {REBUILD}", path.display())]
    Cut { path: PathBuf, found: u64, needed: u64 },
    /// A part of the file fails its checksum or contradicts another.
    #[error("{}: the library is damaged in its {part}; {REBUILD}", path.display())]
    Corrupt { path: PathBuf, part: &'static str },
}
