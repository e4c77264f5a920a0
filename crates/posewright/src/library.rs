//! Building, opening and saving motion libraries.

use std::path::{Path, PathBuf};

use posewright_core::{Clip, Note};
use posewright_formats::ReadOptions;
use posewright_library::{Entry, Library, LibraryBuilder};

use crate::Error;
use crate::gather::gather;
use crate::output::{OutputKind, write_whole};

/// A new library, and what was left out of it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct BuiltLibrary {
    /// The library.
    pub library: Library,
    /// How many files went into it.
    pub files: usize,
    /// One for each file in a folder that was skipped, with the reason.
    pub notes: Vec<Note>,
}

/// Maps a `.pwl` file into memory. Nothing is parsed, so a large library opens as fast as a small one.
pub fn open_library(path: impl AsRef<Path>) -> Result<Library, Error> {
    Library::open(path.as_ref()).map_err(|error| Error::from(error).in_file(path))
}

/// Writes a library as `.pwl`. Its sources are named from its new folder, so that the file holds no absolute path.
pub fn save_library(library: &Library, path: impl AsRef<Path>) -> Result<(), Error> {
    OutputKind::Library.extension_of(path.as_ref())?;
    let library = library.relative_to(&Path::new(".").join(&path).with_file_name(""))?;
    write_whole(path.as_ref(), |out| library.write(out))
}

/// Builds a library, with mirrored copies, from humanoid motion in files and in folders at any depth.
///
/// A named file that cannot be used is an error; one that is found in a folder is skipped with a note. `progress` is
/// told the share of the files that is done, from any thread.
pub fn build_library(
    inputs: &[PathBuf],
    options: &ReadOptions,
    progress: &(dyn Fn(f32) + Sync),
) -> Result<BuiltLibrary, Error> {
    let prepare = |path: &Path, clip: Clip| Ok(Entry::from_clip(&path.to_string_lossy(), &clip)?);
    let (entries, notes) = gather(inputs, options, progress, prepare)?;
    let (mut builder, files) = (LibraryBuilder::new(), entries.len());
    entries.into_iter().for_each(|entry| builder.push(entry));
    Ok(BuiltLibrary { library: builder.build()?, files, notes })
}
