//! Tables of points in delimited text, both ways.
//!
//! Reading goes in steps. `rows` splits the text into cells, `header` finds what stands above the numbers, and `survey`
//! samples those. `columns` says what each column holds, by its heading (`named`) or else by its numbers (`unnamed`).
//! `entries` then reads every row, `frames` puts the rows in order, and `clock` gives them their times.

pub(crate) mod clock;
mod columns;
mod entries;
mod floor_path;
mod frames;
mod header;
mod heading;
mod named;
mod read;
mod rewrite;
mod roles;
mod rows;
mod stacked;
mod stamp;
mod survey;
mod unnamed;
mod value;
mod vendors;
mod write;

pub use floor_path::read_floor_path;
pub(crate) use read::read;
pub(crate) use rewrite::rewrite;
pub use write::{text_cell, write};
