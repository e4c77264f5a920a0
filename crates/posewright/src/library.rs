//! Building, opening and saving motion libraries.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use posewright_core::{Clip, Note};
use posewright_formats::{Format, Motion, ReadOptions};
use posewright_library::{Entry, Library, LibraryBuilder};
use rayon::prelude::*;

use crate::output::write_whole;
use crate::{Error, ErrorKind, OutputKind};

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

/// Writes a library as `.pwl`.
pub fn save_library(library: &Library, path: impl AsRef<Path>) -> Result<(), Error> {
    OutputKind::Library.extension_of(path.as_ref())?;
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
    let mut files = Vec::new();
    for input in inputs {
        if input.is_dir() { scan(input, &mut files)? } else { files.push((input.clone(), true)) }
    }
    let done = AtomicUsize::new(0);
    let prepare = |(path, _): &(PathBuf, bool)| {
        let entry = clip_in(path, options).and_then(|clip| Ok(Entry::from_clip(&path.to_string_lossy(), &clip)?));
        progress((done.fetch_add(1, Ordering::Relaxed) + 1) as f32 / files.len() as f32);
        entry.map_err(|error| error.in_file(path))
    };
    let entries: Vec<Result<Entry, Error>> = files.par_iter().map(prepare).collect();

    let (mut builder, mut notes) = (LibraryBuilder::new(), Vec::new());
    for (entry, (path, named)) in entries.into_iter().zip(&files) {
        match entry {
            Ok(entry) => builder.push(entry),
            Err(error) if *named => return Err(error),
            Err(_) if !Format::of_path(path).is_some_and(Format::can_read) => {
                notes.push(Note::warning(format!("skipped {}: not a motion file", path.display())));
            }
            Err(error) => notes.push(Note::warning(format!("skipped {error}"))),
        }
    }
    if notes.len() == files.len() {
        let first = notes.first().map(|note| format!(" ({note})")).unwrap_or_default();
        let error = Error::new(
            ErrorKind::Input,
            format!("no humanoid motion was found{first}; give files or folders of clips"),
        );
        return Err(inputs.iter().fold(error, Error::in_file));
    }
    Ok(BuiltLibrary { library: builder.build()?, files: files.len() - notes.len(), notes })
}

fn clip_in(path: &Path, options: &ReadOptions) -> Result<Clip, Error> {
    match crate::load(path, options)?.motion {
        Motion::Clip(clip) => Ok(clip),
        Motion::Take(take) => Ok(crate::solve(&take, &Default::default())?.clip),
    }
}

/// Adds the files under `folder`, in order of name. Hidden files and links to folders are passed over.
fn scan(folder: &Path, files: &mut Vec<(PathBuf, bool)>) -> Result<(), Error> {
    let unreadable =
        |error: std::io::Error| Error::new(ErrorKind::Input, format!("cannot be listed: {error}")).in_file(folder);
    let mut entries = fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>).map_err(unreadable)?;
    entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries {
        if entry.file_type().map_err(unreadable)?.is_dir() {
            scan(&entry.path(), files)?;
        } else if entry.path().is_file() {
            files.push((entry.path(), false));
        }
    }
    Ok(())
}
