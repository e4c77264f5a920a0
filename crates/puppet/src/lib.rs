//! The digital puppet: a hand drives any character (Saitoh and Miyamoto, "Controlling 3D characters by hand motion").
//!
//! A [`MarkerTracker`] finds three coloured [`Tips`] in each [`Picture`], and a [`MarkedHand`] turns them into features.
//! [`BareHands`] does the same for [`HandLandmarks`], and [`extract_features`] for a whole recording of either.
//! [`Features`] is what one or two hands did in one frame, and all that a rig needs to know of them.
//! A [`Performer`] ties a [`Rig`] to a character, such as a built-in [`Creature`], and turns features into poses.
//!
//! This crate is internal. The stable interface is what the `posewright` crate exports.

mod creatures;
mod features;
mod hand;
mod rig;
mod table;
mod track;

pub use creatures::Creature;
pub use features::{Control, Feature, Features, Hand, HandFeatures};
pub use glam::Vec2;
pub use hand::{
    BareHands, Calibration, Extracted, Guide, HandError, HandLandmarks, HandOptions, HandPoints, HandTracks,
    MarkedHand, Tips, extract_features,
};
pub use rig::{
    Cast, ClipEntry, Layer, Performer, PuppetPose, Recorded, Rig, RigError, Subject, fit_clip, propose_rig, record,
};
pub use table::{TableOptions, read_tracks, write_features, write_tracks};
pub use track::{MarkerColours, MarkerTracker, Picture};
