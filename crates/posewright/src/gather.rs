//! Reads the humanoid clips in many files and folders.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use posewright_core::{Clip, Note};
use posewright_formats::{Format, ReadOptions, is_folder_of_frames};
use posewright_repair::RepairError;
use rayon::prelude::*;

use crate::input::load_clip;
use crate::{Error, ErrorKind};

/// What `prepare` makes of each clip, in order of name, and a note for each file in a folder that could not be used.
/// A named file that cannot be used is an error.
pub(crate) fn gather<T: Send>(
    inputs: &[PathBuf],
    options: &ReadOptions,
    progress: &(dyn Fn(f32) + Sync),
    prepare: impl Fn(&Path, Clip) -> Result<T, Error> + Sync,
) -> Result<(Vec<T>, Vec<Note>), Error> {
    let mut files = Vec::new();
    for input in inputs {
        if input.is_dir() {
            files.extend(files_under(input)?.into_iter().map(|path| (path, false)));
        } else {
            files.push((input.clone(), true));
        }
    }
    let done = AtomicUsize::new(0);
    let read = |(path, _): &(PathBuf, bool)| {
        let prepared = clip_in(path, options).and_then(|clip| prepare(path, clip));
        progress((done.fetch_add(1, Ordering::Relaxed) + 1) as f32 / files.len() as f32);
        prepared.map_err(|error| error.in_file(path))
    };
    let outcomes: Vec<Result<T, Error>> = files.par_iter().map(read).collect();

    let (mut found, mut notes) = (Vec::new(), Vec::new());
    for (outcome, (path, named)) in outcomes.into_iter().zip(&files) {
        match outcome {
            Ok(prepared) => found.push(prepared),
            Err(error) if *named => return Err(error),
            Err(error) if error.is_not_motion() || Format::of_path(path).is_none() && !path.is_dir() => {
                notes.push(Note::warning(format!("skipped {}: not a motion file", path.display())));
            }
            Err(error) => notes.push(Note::warning(format!("skipped {error}"))),
        }
    }
    if found.is_empty() {
        let first = notes.first().map(|note| format!(" ({note})")).unwrap_or_default();
        let message = format!("no humanoid motion was found{first}; give files or folders of clips");
        return Err(inputs.iter().fold(Error::new(ErrorKind::Input, message), Error::in_file));
    }
    Ok((found, notes))
}

pub(crate) fn clip_in(path: &Path, options: &ReadOptions) -> Result<Clip, Error> {
    let clip = load_clip(path, options)?;
    let missing = clip.skeleton().humanoid().missing();
    if missing.is_empty() { Ok(clip) } else { Err(RepairError::NotHumanoid(missing).into()) }
}

/// The files in `folder` at any depth, in order of name. Hidden files and links to folders are passed over, and a
/// folder with a file for each frame counts as one file.
pub fn files_under(folder: impl AsRef<Path>) -> Result<Vec<PathBuf>, Error> {
    let (folder, mut files) = (folder.as_ref(), Vec::new());
    if is_folder_of_frames(folder) {
        return Ok(vec![folder.into()]);
    }
    let unreadable =
        |error: std::io::Error| Error::new(ErrorKind::Input, format!("cannot be listed: {error}")).in_file(folder);
    let mut entries = fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>).map_err(unreadable)?;
    entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries {
        if entry.file_type().map_err(unreadable)?.is_dir() {
            files.extend(files_under(entry.path())?);
        } else if entry.path().is_file() {
            files.push(entry.path());
        }
    }
    Ok(files)
}
