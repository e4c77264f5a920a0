//! The methods that repair and editing share, each written once.
//!
//! This crate is internal. The stable interface is what the `posewright` crate exports.

pub mod angles;
pub mod banded;
pub mod check;
pub mod clock;
pub mod collision;
pub mod contact;
pub mod flight;
pub mod fourier;
pub mod hull;
pub mod ik;
pub mod limb;
pub mod range;
pub mod smooth;
pub mod support;
