//! The names under which a saved library knows its source files. They must not tell where, or for whom, it was built.

use std::collections::BTreeMap;
use std::path::{self, Component, Path, PathBuf};

use posewright_core::paths::{in_resolved_folder, resolved};

/// A name for each of `files`, for a library in `folder`.
///
/// It is the path from that folder, unless that would spell out where the user's home is, or which disk the file is
/// on. Such files are named from the deepest folder that holds them all.
pub(crate) fn relative_names(files: &[PathBuf], folder: &Path, home: Option<&Path>) -> Vec<String> {
    let (real_folder, home) = (resolved(folder), home.map(resolved).unwrap_or_default());
    let real_files: Vec<PathBuf> = files.iter().map(|file| in_resolved_folder(file)).collect();
    let is_above_home = real_folder.parent().is_none() || (home.starts_with(&real_folder) && home != real_folder);
    let mut shared: BTreeMap<&Path, &Path> = BTreeMap::new();
    for file in &real_files {
        let so_far = shared.entry(tree_of(file, &home)).or_insert(file.parent().unwrap_or(file));
        *so_far = common_folder(so_far, file);
    }
    let name = |(file, real): (&PathBuf, &PathBuf)| {
        // A link in the library's folder may lead anywhere, and moves with the library.
        if let Some(inside) = path_within(file, folder).filter(|_| !is_above_home) {
            return joined(0, &inside);
        }
        let tree = tree_of(real, &home);
        let (steps_up, start) = if tree == tree_of(&real_folder, &home) {
            let start = common_folder(&real_folder, real);
            (real_folder.components().count() - start.components().count(), start)
        } else {
            (0, shared[tree].parent().filter(|above| above.starts_with(tree)).unwrap_or(shared[tree]))
        };
        joined(steps_up, real.strip_prefix(start).unwrap_or(real))
    };
    files.iter().zip(&real_files).map(name).collect()
}

/// The home folder for what is in it. Otherwise the topmost folder that is not on the way there, such as `/mnt`.
fn tree_of<'a>(path: &'a Path, home: &Path) -> &'a Path {
    let is_below_a_root = |folder: &&Path| folder.parent().is_some();
    let trees = path.ancestors().filter(is_below_a_root).filter(|folder| *folder == home || !home.starts_with(folder));
    trees.last().unwrap_or(path)
}

fn common_folder<'a>(first: &'a Path, second: &Path) -> &'a Path {
    first.ancestors().find(|folder| second.starts_with(folder)).unwrap_or(first)
}

fn path_within(file: &Path, folder: &Path) -> Option<PathBuf> {
    let folder = path::absolute(folder).ok()?;
    let inside = path::absolute(file).ok()?.strip_prefix(folder).ok()?.to_owned();
    inside.components().all(|part| part != Component::ParentDir).then_some(inside)
}

/// With the separator that every system reads.
fn joined(steps_up: usize, path: &Path) -> String {
    let parts: Vec<_> = path.iter().map(|part| part.to_string_lossy()).collect();
    "../".repeat(steps_up) + &parts.join("/")
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn no_name_tells_the_user_or_the_disk() {
        let names = |folder: &str, files: &[&str]| {
            let files: Vec<PathBuf> = files.iter().map(PathBuf::from).collect();
            relative_names(&files, Path::new(folder), Some(Path::new("/people/ann")))
        };
        let own = ["/people/ann/film/clips/a/walk.bvh", "/people/ann/film/clips/b/walk.bvh"];
        assert_eq!(names("/people/ann/film", &own), ["clips/a/walk.bvh", "clips/b/walk.bvh"]);
        assert_eq!(names("/people/ann/libraries", &own[..1]), ["../film/clips/a/walk.bvh"]);
        for elsewhere in ["/", "/people", "/people/bob", "/disks/usb"] {
            assert_eq!(names(elsewhere, &own), ["clips/a/walk.bvh", "clips/b/walk.bvh"], "{elsewhere}");
        }
        let mixed = ["/people/ann/walk.bvh", "/disks/ann/usb/cmu/run.bvh", "/people/bob/jump.bvh"];
        assert_eq!(names("/shelf", &mixed), ["walk.bvh", "cmu/run.bvh", "jump.bvh"]);
    }
}
