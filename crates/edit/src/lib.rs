//! Retargeting and editing of motion, for Posewright.
//!
//! Each operation is a function from clips and options to a new clip.
//!
//! This crate is internal. The stable interface is what the `posewright` crate exports.
