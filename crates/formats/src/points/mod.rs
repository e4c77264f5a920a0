//! Tables of named points, both ways.
//!
//! Reading goes in steps: `table` splits the text into cells, `columns` finds the points in the header, `layout` names
//! them after landmarks, `clock` makes seconds of the time column, and `zeros` tells lost points from real ones.

pub(crate) mod clock;
mod columns;
mod read;
mod table;
mod write;

pub(crate) use read::read;
pub use write::write;
