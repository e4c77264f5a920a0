//! One module for each verb.

pub mod convert;
pub mod filter;
pub mod info;
pub mod library;
pub mod preview;
pub mod prior;
pub mod repair;
pub mod retarget;
pub mod spectrum;
