//! Points in JSON and JSON Lines, found by their shape rather than by a schema.
//!
//! `syntax` checks the text, and `value` walks it without building a tree. `document` finds the frames, `sets` and
//! `point` the points in a frame, and `selection` chooses among them. The reader is our own because scripts write bare
//! `NaN`, recordings stop in mid-frame, and `rewrite` needs the place of each number.

mod document;
mod edit;
pub(crate) mod face;
pub(crate) mod folder;
mod keys;
mod point;
mod read;
mod rewrite;
mod selection;
mod sets;
mod syntax;
mod time_key;
mod times;
mod value;
mod write;

pub(crate) use read::{read, read_face};
pub(crate) use rewrite::rewrite;
pub use write::write_json;
