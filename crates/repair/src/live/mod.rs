//! Repair of a stream, in which no frame depends on a later one.

mod driver;
mod pose;
mod recorded;
mod streams;

pub use pose::LivePose;
pub(crate) use recorded::{repair_clip, repair_points};
pub use streams::{LiveRepair, LiveRigRepair};
