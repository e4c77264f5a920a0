//! Files' names and places.

use std::path::{self, Component, Path, PathBuf};

/// Whether the name ends in one of `extensions`, in any letter case.
pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|known| own.eq_ignore_ascii_case(known)))
}

/// The folder that holds `path`, which is `.` for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// `take-2.bvh` for `take.bvh` and 2.
pub fn numbered(path: &Path, number: usize) -> PathBuf {
    let mut stem = path.file_stem().unwrap_or_default().to_owned();
    stem.push(format!("-{number}"));
    path.with_file_name(stem).with_added_extension(path.extension().unwrap_or_default())
}

/// An absolute path with links and `..` taken out, as far as it exists.
pub fn resolved(path: &Path) -> PathBuf {
    let path = path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let real = |above: &Path| Some(above.canonicalize().ok()?.join(path.strip_prefix(above).ok()?));
    // Joining nothing leaves a trailing separator, under which a file is not found.
    path.ancestors().find_map(real).unwrap_or_else(|| path.clone()).components().collect()
}

/// As [`resolved`], but a file keeps its own name though it is a link.
pub fn in_resolved_folder(file: &Path) -> PathBuf {
    file.file_name().map_or_else(|| resolved(file), |name| resolved(folder_of(file)).join(name))
}

/// The way from `folder` to `file`, with the separator that every system reads. To another drive it is the whole path.
pub fn relative(folder: &Path, file: &Path) -> PathBuf {
    let (folder, file) = (resolved(folder), in_resolved_folder(file));
    let shared = folder.components().zip(file.components()).take_while(|(one, other)| one == other).count();
    let way = folder.components().skip(shared).map(|_| Component::ParentDir).chain(file.components().skip(shared));
    let parts: Vec<_> = way.map(Component::as_os_str).collect();
    if shared == 0 { file } else { parts.join("/".as_ref() as &std::ffi::OsStr).into() }
}
