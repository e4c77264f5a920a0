//! The viewer study, through its library.

mod analysis;
mod answers;
mod making;
