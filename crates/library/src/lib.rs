//! The motion library and its exact search, for Posewright.
//!
//! A [`LibraryBuilder`] gathers clips, each reduced to an [`Entry`], and builds a [`Library`]: postures that face +Z,
//! [`FRAME_TIME`] apart, every clip followed by its mirror image. A library has the same bytes in memory as in its
//! `.pwl` file, which is mapped and used in place. [`Library::nearest`] finds the frame of least [`cost`] for a
//! [`Query`], and [`find()`] the segments that are the same action as a clip.
//!
//! This crate is internal. The stable interface is what the `posewright` crate exports.

mod builder;
mod cluster;
mod entry;
mod error;
mod file;
mod find;
mod index;
mod library;
mod parts;
mod query;
mod record;
mod search;
mod sources;

pub use builder::LibraryBuilder;
pub use entry::Entry;
pub use error::LibraryError;
pub use find::{FindError, FindOptions, Hit, find};
pub use library::{ClipInfo, Library};
pub use parts::{hit_at, library_from_bytes};
pub use query::{Match, Query, cost};
pub use record::Root;

/// Seconds from one frame of a library to the next.
pub const FRAME_TIME: f64 = 1.0 / 30.0;
