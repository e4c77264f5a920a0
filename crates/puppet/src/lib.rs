//! The digital puppet: a hand drives any character (Saitoh and Miyamoto, "Controlling 3D characters by hand motion").
//!
//! A [`MarkerTracker`] finds three coloured [`Tips`] in each [`Picture`], and a [`MarkedHand`] turns them into features.
//! [`BareHands`] does the same for [`HandLandmarks`], and [`extract_features`] for a whole recording of either.
//! [`Features`] is what one or two hands did in one frame, and all that a rig needs to know of them.
//!
//! This crate is internal. The stable interface is what the `posewright` crate exports.

mod features;
mod hand;
mod table;
mod track;

pub use features::{Control, Feature, Features, Hand, HandFeatures};
pub use hand::{
    BareHands, Calibration, Extracted, Guide, HandError, HandLandmarks, HandOptions, HandPoints, HandTracks, MarkedHand,
    Tips, extract_features,
};
pub use table::{TableOptions, read_tracks, write_features, write_tracks};
pub use track::{MarkerColours, MarkerTracker, Picture};
pub use glam::Vec2;
