//! What Posewright has learned of human motion and of sensors' faults.
//!
//! A [`Prior`] holds the weights of three small networks and no frames. The detector reads a limb's recent motion and
//! says how likely each joint is to be wrong: [`Prior::doubts`] for a whole take, [`LiveDetector`] for a stream. The
//! two fillers, for arms and for legs, read a [`PostureTrack`] and say where an unknown limb points: [`Prior::guess`].
//! [`fit`] learns all three from clean clips, which it corrupts with simulated faults.
//!
//! This crate is internal. The stable interface is what the `posewright` crate exports.

mod detector;
mod file;
mod filler;
mod net;
mod train;
mod weights;

pub use detector::{Build, LiveDetector};
pub use file::PriorError;
pub use filler::{Guess, PostureTrack, TrackFrame};
pub use net::{Dense, relu, sigmoid};
pub use train::{Corpus, FitOptions, fit};
pub use weights::Prior;
