//! From features to a character's pose.
//!
//! A [`Rig`] is the user's file, checked. A [`Performer`] is a rig tied to one skeleton, and turns each frame's features
//! into a [`PuppetPose`]. [`record`] runs one over a whole take, and [`propose_rig`] writes a first rig for any skeleton.

mod bones;
mod chains;
mod error;
mod file;
mod fit;
mod mixer;
mod performer;
mod pose;
mod propose;
mod record;
mod resolve;
mod signal;

pub use error::RigError;
pub use file::{ClipEntry, Rig};
pub use fit::fit_clip;
pub use performer::Performer;
pub use pose::PuppetPose;
pub use propose::{Subject, propose_rig};
pub use record::{Recorded, record};
pub use resolve::{Cast, Layer};
