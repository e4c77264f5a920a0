//! What each result was made from, kept in a hidden folder beside it.
//!
//! A stamp holds digests and the results' own names, and so no path. An empty one marks a result that is being written.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use crate::Error;

pub(super) const FOLDER: &str = ".posewright";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stamp {
    version: u32,
    /// The digest of the release, the steps, and the contents of every file that they read.
    recipe: String,
    /// The digest of each file that was written, under its name.
    files: BTreeMap<String, String>,
}

impl Stamp {
    fn of(result: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(place(result)).ok()?).ok().filter(|stamp: &Self| stamp.version == VERSION)
    }
}

fn place(result: &Path) -> PathBuf {
    result.with_file_name(FOLDER).join(result.file_name().unwrap_or_default()).with_added_extension("stamp")
}

fn name_of(file: &Path) -> String {
    file.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

pub(super) fn digest(mut contents: impl io::Read) -> Option<String> {
    let mut hash = Xxh3::new();
    io::copy(&mut contents, &mut hash).ok().map(|_| format!("{:032x}", hash.digest128()))
}

/// None for what is no plain file: reading a pipe would empty it.
pub(super) fn digest_of(file: &Path) -> Option<String> {
    digest(file.is_file().then(|| File::open(file))?.ok()?)
}

/// Whether `file` was written by a run over a project or a folder, and has not been changed since.
pub fn is_result(file: &Path) -> bool {
    let is_unchanged = |stamp: Stamp| stamp.files.get(&name_of(file)) == digest_of(file).as_ref();
    place(file).metadata().is_ok_and(|stamp| stamp.len() == 0) || Stamp::of(file).is_some_and(is_unchanged)
}

/// Whether what was written for `output` was made by `recipe`, and is all still as it was.
pub(super) fn is_fresh(output: &Path, recipe: &str) -> bool {
    let is_unchanged =
        |(name, digest): (&String, &String)| digest_of(&output.with_file_name(name)).as_ref() == Some(digest);
    Stamp::of(output).is_some_and(|stamp| stamp.recipe == recipe && stamp.files.iter().all(is_unchanged))
}

/// Marks `result` as ours before it appears, so that a run that is killed leaves none unmarked.
pub(super) fn begin(result: &Path) -> Result<(), Error> {
    put(result, &[])
}

/// Takes back [`begin`], for a result that did not come.
pub(super) fn abandon(result: &Path) {
    _ = fs::remove_file(place(result));
}

/// Records that `recipe` made `files` for `output`, beside which they lie.
pub(super) fn finish(output: &Path, recipe: String, files: &[PathBuf]) -> Result<(), Error> {
    let digests = files.iter().map(|file| (name_of(file), digest_of(file).unwrap_or_default())).collect();
    let text = serde_json::to_vec(&Stamp { version: VERSION, recipe, files: digests }).map_err(Error::output)?;
    files
        .iter()
        .map(PathBuf::as_path)
        .filter(|file| *file != output)
        .chain([output])
        .try_for_each(|file| put(file, &text))
}

/// A stamp that is cut short is not read, so it need not be written whole.
fn put(result: &Path, text: &[u8]) -> Result<(), Error> {
    let stamp = place(result);
    let written = stamp.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&stamp, text));
    written.map_err(|error| Error::unwritable(&stamp, error))
}
