//! The viewer study, through its library.

mod analysis;
mod making;
