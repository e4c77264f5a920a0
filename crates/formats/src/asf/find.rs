//! Finding the skeleton that a motion was made for.

use std::path::{Path, PathBuf};

use posewright_core::paths::folder_of;
use posewright_core::{Remedy, Setting};

use crate::{Format, FormatError, Result};

/// The .asf beside `motion` that has its stem, or else the longest start of it (`02` for `02_01`), or the only one.
pub(crate) fn skeleton_beside(motion: &Path) -> Result<PathBuf> {
    let paths = folder_of(motion)
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| motion.with_file_name(entry.file_name()));
    let stem = |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_skeleton = |path: &PathBuf| Format::of_path(path) == Some(Format::Asf) && !stem(path).starts_with("._");
    let skeletons: Vec<PathBuf> = paths.filter(is_skeleton).collect();

    let name = stem(motion);
    let starts_name = |path: &&PathBuf| {
        let start = stem(path);
        // Subject 1 is not subject 14.
        let splits = |rest: &str, kind: fn(char) -> bool| start.ends_with(kind) && rest.starts_with(kind);
        name.strip_prefix(&start)
            .is_some_and(|rest| !splits(rest, char::is_numeric) && !splits(rest, char::is_alphabetic))
    };
    match (skeletons.iter().filter(starts_name).max_by_key(|&path| (stem(path).len(), path)), &skeletons[..]) {
        (Some(path), _) | (None, [path]) => Ok(path.clone()),
        (None, []) => Err(missing("there is no .asf beside it")),
        (None, _) => Err(missing("none of the .asf files beside it is named after it")),
    }
}

pub(super) fn missing(why: &str) -> FormatError {
    let cause = format!("an AMC needs its skeleton, and {why}");
    FormatError::setting(cause, Remedy::Give(Setting::Skeleton))
}
