//! The keys of a warp, as a person types them: seconds, degrees, and the unit and axes of the clip's file.

use serde::{Deserialize, Serialize};

use super::version::Version;

/// A falloff of this many seconds never ends. JSON has no infinity.
const FOR_EVER: f64 = 1e9;

/// Everything that a warp is asked to do. The default changes nothing.
///
/// Keys are applied in the order of the fields. A key's `time` and `until` are seconds in the source clip.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct WarpKeys {
    version: Version,
    /// The falloff of a key that has none. The default is one second.
    pub falloff: Falloff,
    /// Whether a humanoid's planted feet stay planted. The default is that they do.
    pub plant_feet: bool,
    /// Moments that move in time.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub retime: Vec<RetimeKey>,
    /// Joints whose motion grows or shrinks.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub scale: Vec<ScaleKey>,
    /// Poses taken from a clip.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub pose: Vec<PoseKey>,
    /// Joints that are turned or moved.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub offset: Vec<OffsetKey>,
    /// Places for joints.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reach: Vec<ReachKey>,
    /// Times at which a foot need not stay planted.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub release: Vec<ReleaseKey>,
}

impl Default for WarpKeys {
    fn default() -> Self {
        Self {
            version: Version,
            falloff: Falloff::even(1.0),
            plant_feet: true,
            retime: Vec::new(),
            scale: Vec::new(),
            pose: Vec::new(),
            offset: Vec::new(),
            reach: Vec::new(),
            release: Vec::new(),
        }
    }
}

/// How far in time a key acts: the seconds of the result over which its change comes and goes.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(from = "TypedFalloff", into = "TypedFalloff")]
#[non_exhaustive]
pub struct Falloff {
    /// The seconds before the key.
    pub before: f64,
    /// The seconds after it.
    pub after: f64,
}

impl Falloff {
    /// With an infinite side, the change lasts to that end of the clip.
    pub fn new(before: f64, after: f64) -> Self {
        Self { before: before.clamp(-FOR_EVER, FOR_EVER), after: after.clamp(-FOR_EVER, FOR_EVER) }
    }

    /// The same on both sides.
    pub fn even(seconds: f64) -> Self {
        Self::new(seconds, seconds)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "a falloff is a number of seconds, or [before, after]")]
enum TypedFalloff {
    Even(f64),
    Sides([f64; 2]),
}

impl From<TypedFalloff> for Falloff {
    fn from(typed: TypedFalloff) -> Self {
        match typed {
            TypedFalloff::Even(seconds) => Self::even(seconds),
            TypedFalloff::Sides([before, after]) => Self::new(before, after),
        }
    }
}

impl From<Falloff> for TypedFalloff {
    fn from(falloff: Falloff) -> Self {
        let Falloff { before, after } = Falloff::new(falloff.before, falloff.after);
        if before == after { Self::Even(before) } else { Self::Sides([before, after]) }
    }
}

/// Moves a moment of the clip to another time.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct RetimeKey {
    /// Seconds in the source.
    pub from: f64,
    /// Seconds in the result.
    pub to: f64,
}

impl RetimeKey {
    /// What happens at `from` seconds will happen at `to`.
    pub fn new(from: f64, to: f64) -> Self {
        Self { from, to }
    }
}

/// What a [`ScaleKey`] leaves in place.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ScaleAbout {
    /// The joint's mean over the time in which the key acts.
    #[default]
    Mean,
    /// The joint's rest pose.
    Rest,
}

/// Makes a joint's motion larger or smaller.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ScaleKey {
    /// When.
    pub time: f64,
    /// The end of an interval over which the factors hold.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub until: Option<f64>,
    /// The joint's own name, or its humanoid name.
    pub joint: String,
    /// The factor on its rotation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rotation: Option<f64>,
    /// The factors on its translation, along its parent's axes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub translation: Option<[f64; 3]>,
    /// What stays in place.
    #[serde(default)]
    pub about: ScaleAbout,
    /// How far in time it acts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub falloff: Option<Falloff>,
}

impl ScaleKey {
    /// Scales the joint's rotation about its mean.
    pub fn rotation(time: f64, joint: impl Into<String>, factor: f64) -> Self {
        let (joint, rotation) = (joint.into(), Some(factor));
        Self { time, until: None, joint, rotation, translation: None, about: ScaleAbout::Mean, falloff: None }
    }

    /// Scales the joint's translation about its mean.
    pub fn translation(time: f64, joint: impl Into<String>, factors: [f64; 3]) -> Self {
        Self { rotation: None, translation: Some(factors), ..Self::rotation(time, joint, 1.0) }
    }
}

/// How a [`PoseKey`] is met.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum PoseBy {
    /// By shifting each curve, which keeps the size of the motion.
    #[default]
    Offset,
    /// By scaling each rotation about its mean, and shifting it for what that leaves.
    Scale,
}

/// Strikes a pose from a clip, keeping the body's place on the floor and its heading.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct PoseKey {
    /// When.
    pub time: f64,
    /// The clip that has the pose: in a keys file, a path from that file's folder. With none, the source.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clip: Option<String>,
    /// The pose's time in that clip, in seconds.
    #[serde(default)]
    pub at: f64,
    /// The joints that take the pose, each with all that it carries. With none, every joint does.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub joints: Vec<String>,
    /// How it is met.
    #[serde(default)]
    pub by: PoseBy,
    /// How far in time it acts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub falloff: Option<Falloff>,
}

impl PoseKey {
    /// At `time`, the whole pose that `clip` has `at` that many seconds.
    pub fn new(time: f64, clip: impl Into<String>, at: f64) -> Self {
        Self { clip: Some(clip.into()), ..Self::own(time, at) }
    }

    /// At `time`, the whole pose that the source itself has `at` that many seconds.
    pub fn own(time: f64, at: f64) -> Self {
        Self { time, clip: None, at, joints: Vec::new(), by: PoseBy::Offset, falloff: None }
    }
}

/// The axes in which an [`OffsetKey`] is given, as they lie at the key's time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum OffsetAxes {
    /// The file's.
    #[default]
    World,
    /// Those of the joint's parent.
    Parent,
    /// The joint's own.
    Local,
}

/// Turns or moves a joint, with all that it carries.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct OffsetKey {
    /// When.
    pub time: f64,
    /// The end of an interval over which the offset holds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub until: Option<f64>,
    /// The joint's own name, or its humanoid name.
    pub joint: String,
    /// The turn, as its axis times its angle in degrees. It may pass a half turn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rotation: Option<[f64; 3]>,
    /// The move, in the file's unit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub translation: Option<[f64; 3]>,
    /// The axes of both.
    #[serde(default)]
    pub axes: OffsetAxes,
    /// How far in time it acts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub falloff: Option<Falloff>,
}

impl OffsetKey {
    /// Turns the joint about the world's axes.
    pub fn rotation(time: f64, joint: impl Into<String>, degrees: [f64; 3]) -> Self {
        let (joint, rotation) = (joint.into(), Some(degrees));
        Self { time, until: None, joint, rotation, translation: None, axes: OffsetAxes::World, falloff: None }
    }

    /// Moves the joint along the world's axes.
    pub fn translation(time: f64, joint: impl Into<String>, by: [f64; 3]) -> Self {
        Self { rotation: None, translation: Some(by), ..Self::rotation(time, joint, [0.0; 3]) }
    }
}

/// Brings a joint to a place, for a moment or for an interval.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ReachKey {
    /// When.
    pub time: f64,
    /// The end of an interval over which the joint is held there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub until: Option<f64>,
    /// The joint's own name, or its humanoid name.
    pub joint: String,
    /// The place, in the file's unit and axes. With none, where the joint is at `time`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<[f64; 3]>,
    /// The highest joint that may turn. With none, the start of the joint's limb or branch.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
    /// How far in time it acts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub falloff: Option<Falloff>,
}

impl ReachKey {
    /// Brings the joint to `position` at `time`.
    pub fn new(time: f64, joint: impl Into<String>, position: [f64; 3]) -> Self {
        Self { time, until: None, joint: joint.into(), position: Some(position), from: None, falloff: None }
    }

    /// Holds the joint where it is at `time`.
    pub fn hold(time: f64, until: f64, joint: impl Into<String>) -> Self {
        Self { until: Some(until), position: None, ..Self::new(time, joint, [0.0; 3]) }
    }
}

/// Lets a planted foot follow the other keys.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ReleaseKey {
    /// When.
    pub time: f64,
    /// The end of an interval over which the foot is free.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub until: Option<f64>,
    /// A joint of the leg. With none, both feet are free.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub joint: Option<String>,
    /// How far in time it acts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub falloff: Option<Falloff>,
}

impl ReleaseKey {
    /// Frees both feet at `time`.
    pub fn new(time: f64) -> Self {
        Self { time, until: None, joint: None, falloff: None }
    }
}
