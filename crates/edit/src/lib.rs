//! Retargeting and editing of motion, for Posewright.
//!
//! Each operation is a function from clips and options to a new clip.
//!
//! This crate is internal. The stable interface is what the `posewright` crate exports.

mod error;
mod retarget;
mod footing;
mod frequency;
mod joints;
mod mirror;

pub use error::EditError;
pub use retarget::{RetargetOptions, Retargeted, Retargeter, retarget};
pub use frequency::{Bands, CurveKind, CurveSpectrum, FilterOptions, JointChoice, Spectrum, filter, spectrum};
pub use mirror::mirror;
