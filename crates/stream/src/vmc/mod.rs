//! The VMC protocol: humanoid bones as OSC messages over UDP, in Unity's left-handed axes.

mod frames;
mod names;
mod packet;
mod sender;

use posewright::{Quat, Transform, Vec3};

pub(crate) use frames::{Gatherer, VmcFrame};
pub use packet::{VmcMessage, decode_vmc};
pub use sender::VmcSender;

const BONE: &str = "/VMC/Ext/Bone/Pos";
const ROOT: &str = "/VMC/Ext/Root/Pos";
const TIME: &str = "/VMC/Ext/T";
const STATUS: &str = "/VMC/Ext/OK";
const EXPRESSION: &str = "/VMC/Ext/Blend/Val";
/// These have a receiver load the avatar that they name.
const AVATAR: [&str; 2] = ["/VMC/Ext/VRM", "/VMC/Ext/Remote"];
const APPLY: &str = "/VMC/Ext/Blend/Apply";
/// A bundle's tag, and then the time tag that means "at once".
const BUNDLE: &[u8; 16] = b"#bundle\0\0\0\0\0\0\0\0\x01";

/// The messages that a source passes on itself, and that are therefore not sent with each pose.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Relayed {
    pub status: bool,
    pub root: bool,
    pub face: bool,
}

/// From our axes to Unity's, or back.
fn reflected(local: Transform) -> Transform {
    let (turn, place) = (local.rotation, local.translation);
    Transform::new(Quat::from_xyzw(turn.x, -turn.y, -turn.z, turn.w), Vec3::new(-place.x, place.y, place.z))
}
