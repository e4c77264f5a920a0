//! Where recordings go. A performance cannot be made again, so none replaces a file, and each is synced to the disk.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use posewright::Note;
use posewright_core::paths::{self, folder_of};

/// Writes `bytes`, whole or not at all, under the first free name of `take.bvh`, `take-2.bvh` and so on.
///
/// When it returns, the file and its name would outlast a power cut.
pub fn save_recording(path: &Path, bytes: &[u8]) -> io::Result<PathBuf> {
    let folder = folder_of(path);
    let mut draft = tempfile::Builder::new().prefix(".posewright-").make_in(folder, |name| File::create_new(name))?;
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    let mut number = 1;
    while let Err(failure) = draft.persist_noclobber(numbered(path, number)) {
        if failure.error.kind() != ErrorKind::AlreadyExists {
            return Err(failure.error);
        }
        draft = failure.file;
        number += 1;
    }
    sync_folder(folder)?;
    Ok(numbered(path, number))
}

/// Opens a file that is written as frames come, under the first free name. A pipe or a device is opened as it is.
pub fn create_recording(path: &Path) -> io::Result<(File, PathBuf)> {
    // An empty file is one that a shell or `mktemp` has made ready.
    if path.metadata().is_ok_and(|about| !about.is_file() || about.len() == 0) {
        return Ok((File::options().append(true).open(path)?, path.to_owned()));
    }
    let mut number = 1;
    loop {
        match File::create_new(numbered(path, number)) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
            created => return Ok((created?, numbered(path, number))),
        }
    }
}

/// What to tell someone whose recording did not get the name that they `asked` for.
pub fn renaming_note(asked: &Path, given: &Path) -> Option<Note> {
    (asked != given).then(|| Note::warning(format!("{} is kept, so this goes to {}", asked.display(), given.display())))
}

fn numbered(path: &Path, number: usize) -> PathBuf {
    if number == 1 { path.to_owned() } else { paths::numbered(path, number) }
}

/// Windows cannot open a folder as a file, and some network disks cannot sync one. Both journal names themselves.
fn sync_folder(folder: &Path) -> io::Result<()> {
    match File::open(folder).map(|folder| folder.sync_all()) {
        Ok(Err(error)) if !matches!(error.kind(), ErrorKind::InvalidInput | ErrorKind::Unsupported) => Err(error),
        _ => Ok(()),
    }
}
