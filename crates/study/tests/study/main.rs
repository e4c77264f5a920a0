//! The viewer study, through its library.
