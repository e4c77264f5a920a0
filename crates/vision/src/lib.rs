//! Reads video, and tracks the people in it.
//!
//! [`track_video`] takes a file to [`Tracks`]. A [`Tracker`] follows a performer through the frames of a [`Camera`].

mod colour;
mod error;
mod frame;
mod net;
mod pose;
mod video;

pub use error::VisionError;
pub use frame::Frame;
pub use pose::{LANDMARKS, Model, Person, Sighting, Tracker, Tracks, check_models, track_video};
pub use video::{Camera, LOUDNESS_STEP, Video, encode_video, has_video_name, is_video, loudness, starts_as_video};
