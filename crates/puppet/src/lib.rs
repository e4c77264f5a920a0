//! The digital puppet: a hand drives any character (Saitoh and Miyamoto, "Controlling 3D characters by hand motion").
//!
//! [`Features`] is what one or two hands did in one frame, and all that a rig needs to know of them.
//!
//! This crate is internal. The stable interface is what the `posewright` crate exports.

mod features;

pub use features::{Control, Feature, Features, Hand, HandFeatures};
