//! One module for each verb.

pub mod convert;
pub mod info;
pub mod library;
pub mod preview;
pub mod prior;
pub mod repair;
