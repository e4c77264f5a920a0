//! The body tracker: MediaPipe's BlazePose models, with our own following of several people.

mod circle;
mod clothes;
mod detector;
mod landmarks;
mod live;
mod look;
mod offline;
mod parts;
mod people;
mod tracklets;
mod tracks;

pub use landmarks::{LANDMARKS, Sighting};
pub use live::Tracker;
pub use look::Tracking;
pub use offline::track_video;
pub use parts::Part;
pub use tracks::{Person, Tracks};
