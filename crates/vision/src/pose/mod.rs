//! The body tracker: MediaPipe's BlazePose models, with our own following of several people.

mod clothes;
mod detector;
mod landmarks;
mod live;
mod look;
pub(crate) mod models;
mod offline;
mod people;
mod region;
mod tracks;
mod trails;

pub use landmarks::{LANDMARKS, Sighting};
pub use live::Tracker;
pub use models::{Model, check_models};
pub use offline::track_video;
pub use tracks::{Person, Tracks};
