//! Recovers a body's depth, and its place in the world, from the points that one camera or several saw.
//!
//! A network, trained by `train/`, reads each frame's `sighting` and gives an `estimate`: the pose, the direction of
//! up, the hips' velocity and which feet are still. `self_calibration` compares the picture's travel with the body's
//! own, which shows the lens and whether the camera moves. The `path` is then fitted to both and put on the `floor`,
//! still feet are held, and the `bones` are made rigid. [`lift`] does this to a whole take, and [`LiveLift`] to a
//! stream. [`lift_views`] first fuses the estimates of several `views`.
//!
//! Until the last step every body is an adult's size, so lengths are an adult's metres. A camera's axes are X right,
//! Y down and Z ahead.
//!
//! This crate is internal. The stable interface is what the `posewright` crate exports.

mod body;
mod bones;
mod details;
mod estimate;
mod evidence;
mod floor;
mod legs;
mod lens;
mod lifted;
mod live;
mod matrix;
mod network;
mod observation;
mod offline;
mod options;
mod path;
mod picture;
mod recurrence;
mod self_calibration;
mod sighting;
mod single_view;
mod views;

pub use lifted::Lifted;
pub use live::LiveLift;
pub use offline::{LiftedTake, lift};
pub use options::LiftOptions;
pub use views::{CameraView, PersonFrames, ViewError, lift_views};
