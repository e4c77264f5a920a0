//! Tables of named points, both ways.
//!
//! Reading goes in steps: `table` splits the text into cells, `columns` finds the points in the header, `layout` names
//! them after landmarks, `clock` makes seconds of the time column, and `zeros` tells lost points from real ones.

mod clock;
mod columns;
mod layout;
mod layouts;
mod read;
mod table;
mod write;
mod zeros;

pub use layout::layout_names;
pub(crate) use read::read;
pub use write::write;
