//! What blending needs to know of the skeleton that the clips share.

use glam::Vec3;
use posewright_core::{ADULT_LEG, Clip, Landmark, Limb, Skeleton, Transform};
use posewright_motion::ik::{pelvis, world_of};

use super::supports::Supports;

/// In metres.
const ADULT_HEIGHT: f32 = 1.7;
/// The most joints by which poses are compared.
const COMPARED: usize = 24;
/// What a joint of a leg counts for beside any other. Arms out of step look odd, but legs out of step slide.
const LEG_WEIGHT: f32 = 3.0;
/// A joint whose translation stays within this many metres, and whose quaternion stays this near, is not animated.
const UNMOVED: f32 = 1e-4;

#[derive(Debug, Clone)]
pub(super) struct Armature {
    pub skeleton: Skeleton,
    /// The joint whose path is the clip's path: a humanoid's hips.
    pub body: usize,
    /// The joints that travel over the floor, parents first. They are blended in the world, and the rest locally.
    pub world_joints: Vec<usize>,
    /// The joints by which poses are compared, with their weights.
    pub compared: Vec<(usize, f32)>,
    /// The body's size over an adult's.
    pub size: f32,
    pub feet: Supports,
}

impl Armature {
    /// `clips` share one skeleton, and there is at least one.
    pub fn new(clips: &[Clip]) -> Self {
        let skeleton = clips[0].skeleton().clone();
        let (mut shifts, mut turns) = (vec![false; skeleton.joint_count()], vec![false; skeleton.joint_count()]);
        for pose in clips.iter().flat_map(Clip::poses) {
            for (joint, (now, first)) in pose.iter().zip(clips[0].pose(0)).enumerate() {
                shifts[joint] |= !now.translation.abs_diff_eq(first.translation, UNMOVED);
                turns[joint] |= !now.rotation.abs_diff_eq(first.rotation, UNMOVED);
            }
        }
        let body = body_of(&skeleton, &shifts);
        // An armature's node or a root bone that stands still is the stage, and stays where it is.
        let mut world_joints: Vec<usize> = std::iter::once(body).chain(skeleton.ancestors(body)).collect();
        while world_joints.len() > 1 && world_joints.pop_if(|top| !shifts[*top] && !turns[*top]).is_some() {}
        for joint in (0..skeleton.joint_count()).filter(|&joint| shifts[joint]) {
            // Such as a prop, or the target of a leg's IK, beside the body.
            if !world_joints.contains(&joint) && skeleton.ancestors(joint).all(|above| !world_joints.contains(&above)) {
                world_joints.push(joint);
            }
        }
        world_joints.sort_unstable();
        let size = size_of(&skeleton);
        let feet = Supports::new(clips, body, size);
        Self { compared: compared(&skeleton, body), skeleton, body, world_joints, size, feet }
    }

    /// Where the body is in the world.
    pub fn place(&self, local: &[Transform]) -> Vec3 {
        world_of(&self.skeleton, local, self.body).translation
    }
}

/// The lowest joint that carries all of a humanoid; or else the moving joint that carries the most.
fn body_of(skeleton: &Skeleton, shifts: &[bool]) -> usize {
    let map = skeleton.humanoid();
    if let Some(hips) = map.get(Landmark::Hips).filter(|_| map.missing().is_empty()) {
        let mapped: Vec<usize> = map.iter().map(|(_, joint)| joint).collect();
        return pelvis(skeleton, &mapped).unwrap_or(hips);
    }
    let mut carried = vec![1_usize; skeleton.joint_count()];
    for (index, joint) in skeleton.joints().iter().enumerate().rev() {
        if let Some(parent) = joint.parent {
            carried[parent] += carried[index];
        }
    }
    let most = carried.iter().copied().max().unwrap_or(1);
    let moves = (0..carried.len()).find(|&joint| shifts[joint] && 2 * carried[joint] > most);
    moves.or_else(|| carried.iter().position(|&count| count == most)).unwrap_or(0)
}

fn compared(skeleton: &Skeleton, body: usize) -> Vec<(usize, f32)> {
    let map = skeleton.humanoid();
    if map.missing().is_empty() {
        let limbs = Limb::ALL.into_iter().flat_map(|limb| {
            let (count, weight) = if limb.is_leg() { (4, LEG_WEIGHT) } else { (3, 1.0) };
            limb.joints().into_iter().take(count).map(move |landmark| (landmark, weight))
        });
        let all = limbs.chain([(Landmark::Hips, 1.0), (Landmark::Head, 1.0)]);
        return all.filter_map(|(landmark, weight)| Some((map.get(landmark)?, weight))).collect();
    }
    let own: Vec<usize> = (0..skeleton.joint_count()).filter(|&joint| skeleton.carries(body, joint)).collect();
    own.iter().rev().step_by(own.len().div_ceil(COMPARED)).map(|&joint| (joint, 1.0)).collect()
}

/// A body's size over an adult's: by its leg, or else by its extent at rest.
pub(super) fn size_of(skeleton: &Skeleton) -> f32 {
    let rest = skeleton.rest_world();
    let at = skeleton.points(&rest);
    let [hip, knee, ankle, _] = Limb::LeftLeg.joints().map(|landmark| at[landmark]);
    let by_leg = (hip.distance(knee) + knee.distance(ankle)) / ADULT_LEG;
    let places = || rest.iter().map(|joint| joint.translation);
    let corners = places().reduce(Vec3::max).zip(places().reduce(Vec3::min));
    let by_extent = corners.map_or(0.0, |(high, low)| (high - low).max_element()) / ADULT_HEIGHT;
    [by_leg, by_extent].into_iter().find(|size| size.is_finite() && *size > 1e-4).unwrap_or(1.0)
}
