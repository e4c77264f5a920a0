//! For a front end that sends libraries and hits to another process.

use crate::{Hit, Library, LibraryError};

/// The library whose file holds `bytes`.
pub fn library_from_bytes(bytes: Vec<u8>) -> Result<Library, LibraryError> {
    Library::from_bytes(bytes)
}

/// A hit at this place, to be cut out of its source.
pub fn hit_at(library: &Library, source: String, start: f64, end: f64, mirrored: bool) -> Hit {
    Hit { source, folder: library.folder().into(), start, end, mirrored, distance: 0.0, via: 0 }
}
