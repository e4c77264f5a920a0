//! Frames as lines of JSON. `docs/reference/streams.md` gives the form.

mod read;
mod write;

pub(crate) use read::MOST_POINTS;
pub use read::{Line, LineBody, decode_line};
pub(crate) use write::LineWriter;
