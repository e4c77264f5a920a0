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
pub use pose::{LANDMARKS, Model, Sighting, Tracker, Tracks, check_models, track_video};
pub use video::{Camera, VIDEO_EXTENSIONS, Video, is_video};
