//! Finding an action in a motion library, and cutting the hits out of their source files.

use std::path::{Path, PathBuf};

use posewright_core::{Clip, Remedy, Setting};
use posewright_formats::ReadOptions;
use posewright_library::{FindError, FindOptions, Hit, Library, LibraryError};

use crate::gather::clip_in;
use crate::reshape::trim_clip;
use crate::{Error, ErrorKind};

/// The segments of `library` that are the same action as the whole of `query`, nearest first, whatever their speed,
/// heading and body size. No two share a moment of a source, mirrored or not.
pub fn find(library: &Library, query: &Clip, options: &FindOptions) -> Result<Vec<Hit>, Error> {
    posewright_library::find(library, query, options).map_err(|error| {
        let kind = match error {
            FindError::Query(LibraryError::NotHumanoid { .. }) => ErrorKind::NoBody,
            FindError::Within(_) => ErrorKind::Usage,
            _ => ErrorKind::Motion,
        };
        Error::new(kind, error)
    })
}

/// Where a hit's source file is now: in the first of `folders` that holds its path or any tail of it, or else where the
/// library says, or beside the library.
pub fn locate_hit(hit: &Hit, folders: &[PathBuf]) -> Result<PathBuf, Error> {
    // The library may have been built on another system, with the other separator.
    let parts: Vec<&str> = hit.source.split(['/', '\\']).filter(|part| !part.is_empty()).collect();
    let tails: Vec<PathBuf> = (0..parts.len()).map(|skipped| parts[skipped..].iter().collect()).collect();
    let moved = folders.iter().flat_map(|folder| tails.iter().map(move |tail| folder.join(tail)));
    // The first release named sources from the folder in which it ran.
    let named = [hit.folder.join(&hit.source), PathBuf::from(&hit.source)];
    let beside = tails.iter().map(|tail| hit.folder.join(tail));
    moved.chain(named).chain(beside).find(|path| path.is_file()).ok_or_else(|| {
        let message = "the library was built from this file, which is not where the library says; \
                       build the library again";
        Error::input(message).with(Remedy::Give(Setting::Sources)).in_file(&hit.source)
    })
}

/// A hit as a clip on its source's own skeleton, mirrored if the hit is. `source` is the file that [`locate_hit`]
/// gives, and is refused if it no longer holds the motion that `library` has.
pub fn cut_hit(library: &Library, hit: &Hit, source: impl AsRef<Path>, options: &ReadOptions) -> Result<Clip, Error> {
    let cut = || {
        let whole = clip_in(source.as_ref(), options)?;
        if !hit.is_in(library, &whole) {
            let message = "this is not the motion that the library was built from; \
                           build the library again, or read the file with the same options as then";
            return Err(Error::new(ErrorKind::Input, message));
        }
        // A source slower than the library may have no frame at either time, so the nearest ones are taken.
        let slack = whole.frame_time() / 2.0;
        let part = trim_clip(&whole, hit.start - slack, hit.end + slack)?;
        if hit.mirrored { Ok(posewright_edit::mirror(&part)?) } else { Ok(part) }
    };
    cut().map_err(|error| error.in_file(&source))
}
