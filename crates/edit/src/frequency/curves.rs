//! A joint's motion as three smooth curves, and back.

use glam::{DVec3, Quat, Vec3, Vec4};
use posewright_core::{Clip, Landmark, Skeleton, Transform, rotation};
use posewright_motion::smooth::running_sum;

use crate::EditError;
use crate::joints::find_joint;

/// A joint that turns further than this from its mean, in radians, is taken to spin.
const SPIN: f32 = 2.2;
/// A curve that varies less than this, in radians or metres, is still.
const STILL: f64 = 1e-6;

/// What a curve measures. Its axis is the world's with the skeleton at rest, whatever axes the rig gives its bones.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CurveKind {
    /// Radians from the joint's mean rotation. For a joint that spins, the radians that it has turned so far.
    Rotation,
    /// Metres from its parent.
    Position,
}

/// Some joints of a skeleton, by their own names or their humanoid ones. With no name at all, it is every joint.
#[derive(Debug, Clone, PartialEq, Eq, Default)]
#[non_exhaustive]
pub struct JointChoice {
    /// Single joints.
    pub joints: Vec<String>,
    /// Joints with all that they carry.
    pub branches: Vec<String>,
}

impl JointChoice {
    pub(super) fn mask(&self, skeleton: &Skeleton) -> Result<Vec<bool>, EditError> {
        let mut chosen = vec![self.joints.is_empty() && self.branches.is_empty(); skeleton.joint_count()];
        for name in &self.branches {
            chosen[find_joint(skeleton, name)?] = true;
        }
        for (index, joint) in skeleton.joints().iter().enumerate() {
            chosen[index] |= joint.parent.is_some_and(|parent| chosen[parent]);
        }
        for name in &self.joints {
            chosen[find_joint(skeleton, name)?] = true;
        }
        Ok(chosen)
    }
}

/// The three curves of one joint's rotation or position.
pub(crate) struct JointCurves {
    pub joint: usize,
    pub kind: CurveKind,
    pub axes: [Vec<f64>; 3],
    /// Whether the joint carries the whole body, so that these hold its path or its heading.
    carries_body: bool,
    /// The parent's rotation in the world at rest.
    frame: Quat,
    /// The rotation that the curves are measured from, unless the joint spins.
    mean: Option<Quat>,
}

impl JointCurves {
    /// Those of the `chosen` joints that move.
    pub fn of<'a>(clip: &'a Clip, chosen: &'a [bool]) -> impl Iterator<Item = Self> + 'a {
        let rest = clip.skeleton().rest_world();
        let joints = (0..chosen.len()).filter(|&joint| chosen[joint]);
        let all = joints.flat_map(|joint| [(joint, CurveKind::Position), (joint, CurveKind::Rotation)]);
        all.filter_map(move |(joint, kind)| Self::new(clip, &rest, joint, kind))
    }

    /// None if they are still. `rest` is the rest pose in the world.
    pub fn new(clip: &Clip, rest: &[Transform], joint: usize, kind: CurveKind) -> Option<Self> {
        let skeleton = clip.skeleton();
        let frame = skeleton.joints()[joint].parent.map_or(Quat::IDENTITY, |parent| rest[parent].rotation);
        let (mean, vectors) = match kind {
            CurveKind::Rotation => turns(clip.poses().map(|pose| pose[joint].rotation).collect()),
            CurveKind::Position => (None, clip.poses().map(|pose| pose[joint].translation.as_dvec3()).collect()),
        };
        let moves = vectors.iter().any(|vector| vector.distance(vectors[0]) > STILL);
        let axes = [0, 1, 2].map(|axis| vectors.iter().map(|&vector| (frame.as_dquat() * vector)[axis]).collect());
        moves.then(|| Self { joint, kind, axes, carries_body: carries_body(skeleton, joint), frame, mean })
    }

    /// Whether this axis is the body's path over the floor or its heading, or any part of a spin.
    pub fn is_travel(&self, axis: usize) -> bool {
        match self.kind {
            CurveKind::Position => self.carries_body && axis != 1,
            CurveKind::Rotation => self.mean.is_none() || (self.carries_body && axis == 1),
        }
    }

    /// Gives the joint, in each of `poses`, the values of `changed` in place of these.
    pub fn write<'a>(&self, changed: &[Vec<f64>; 3], poses: impl Iterator<Item = &'a mut [Transform]>) {
        for (index, pose) in poses.enumerate() {
            let [old, new] =
                [&self.axes, changed].map(|axes| DVec3::from_array([0, 1, 2].map(|axis| axes[axis][index])));
            let local = |vector: DVec3| -> Vec3 { self.frame.conjugate() * vector.as_vec3() };
            let joint = &mut pose[self.joint];
            match (self.kind, self.mean) {
                (CurveKind::Position, _) => joint.translation += local(new - old),
                (CurveKind::Rotation, Some(mean)) => joint.rotation = (rotation::exp(local(new)) * mean).normalize(),
                (CurveKind::Rotation, None) => {
                    joint.rotation = (rotation::exp(local(new - old)) * joint.rotation).normalize();
                }
            }
        }
    }
}

fn carries_body(skeleton: &Skeleton, joint: usize) -> bool {
    match skeleton.humanoid().get(Landmark::Hips) {
        Some(hips) => skeleton.carries(joint, hips),
        None => skeleton.ancestors(joint).all(|above| skeleton.children(above).count() == 1),
    }
}

/// Rotations as vectors: about their mean if they stay near one, or else as the sum of their steps, which has no wrap.
fn turns(rotations: Vec<Quat>) -> (Option<Quat>, Vec<DVec3>) {
    let add = |sum: Vec4, &next: &Quat| {
        if sum.dot(next.into()) < 0.0 { sum - Vec4::from(next) } else { sum + Vec4::from(next) }
    };
    let mean = Quat::from_vec4(rotations.iter().fold(Vec4::ZERO, add).normalize_or(Vec4::W));
    let offsets: Vec<DVec3> = rotations.iter().map(|&turn| rotation::log(turn * mean.conjugate()).as_dvec3()).collect();
    if offsets.iter().all(|offset| offset.length() < f64::from(SPIN)) {
        return (Some(mean), offsets);
    }
    let steps = rotations.windows(2).map(|pair| rotation::log(pair[1] * pair[0].conjugate()).as_dvec3());
    (None, running_sum(DVec3::ZERO, steps))
}
