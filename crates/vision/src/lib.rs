//! Reads video, and tracks the people in it.
//!
//! [`track_video`] takes a file to [`Tracks`]. A [`Tracker`] follows a performer through the frames of a [`Camera`].

mod colour;
mod error;
mod face;
mod frame;
mod hand;
mod models;
mod net;
mod pose;
mod region;
mod video;

pub use error::VisionError;
pub use face::{EXPRESSIONS, Face, Neutral};
pub use frame::Frame;
pub use hand::{BareHandTracker, HAND_LANDMARKS, Hand};
pub use models::{Model, check_models};
pub use pose::{LANDMARKS, Part, Person, Sighting, Tracker, Tracking, Tracks, track_video};
pub use video::{Camera, LOUDNESS_STEP, Video, encode_video, has_video_name, is_video, loudness, starts_as_video};
