//! One module for each verb.

pub mod blend;
pub mod completions;
pub mod convert;
pub mod cycle;
pub mod filter;
pub mod find;
pub mod info;
pub mod laws;
pub mod library;
pub mod preview;
pub mod prior;
pub mod puppet;
pub mod repair;
pub mod retarget;
pub mod rig;
pub mod scale;
pub mod spectrum;
pub mod stream;
pub mod studio;
pub mod study;
pub mod transition;
pub mod warp;
