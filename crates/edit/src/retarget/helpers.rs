//! Joints that are no part of the humanoid map and still have to move.

use glam::Vec3;
use posewright_core::Landmark::*;
use posewright_core::{Landmark, Limb, Side};

use super::body::MeasuredRig;
use super::skin::Skin;

/// A joint within this share of a bone's length from its line lies on it.
const ON_THE_BONE: f32 = 0.03;
/// In leg lengths: a control this near to a hand or a foot is its IK target.
const COINCIDENT: f32 = 0.01;
/// In leg lengths: a stray joint with skin is part of a bone that is this near.
const NEARBY: f32 = 0.25;

/// The four fingers of the left hand, side by side.
const FINGERS: [[Landmark; 3]; 4] = [
    [LeftIndexProximal, LeftIndexIntermediate, LeftIndexDistal],
    [LeftMiddleProximal, LeftMiddleIntermediate, LeftMiddleDistal],
    [LeftRingProximal, LeftRingIntermediate, LeftRingDistal],
    [LeftLittleProximal, LeftLittleIntermediate, LeftLittleDistal],
];

/// The source's joint whose turn a landmark takes. A finger that the source lacks moves with the nearest that it has.
pub(super) fn driver(source: &MeasuredRig, landmark: Landmark) -> Option<usize> {
    source.joint(landmark).or_else(|| {
        let side: Side = landmark.side()?;
        let is_this = |&left: &Landmark| side.of(left) == landmark;
        let (finger, bone) = FINGERS.iter().enumerate().find_map(|(at, f)| Some((at, f.iter().position(is_this)?)))?;
        let others = (0..FINGERS.len()).filter_map(|at| Some((at, source.joint(side.of(FINGERS[at][bone]))?)));
        others.min_by_key(|&(at, _)| at.abs_diff(finger)).map(|(_, joint)| joint)
    })
}

/// A joint that spreads a limb's twist along one of its bones.
#[derive(Debug, Clone, Copy)]
pub(super) struct TwistJoint {
    pub joint: usize,
    /// The bone that it lies along.
    pub bone: Landmark,
    /// How far along, from 0 to 1.
    pub along: f32,
}

/// The joints along a limb that are named for twisting, or that cut its lower bone into pieces.
pub(super) fn twist_joints(body: &MeasuredRig, limb: Limb) -> Vec<TwistJoint> {
    let landmarks = limb.joints();
    let mut found = Vec::new();
    for (number, pair) in landmarks[..3].windows(2).enumerate() {
        let (Some(start), Some(end)) = (body.joint(pair[0]), body.joint(pair[1])) else { continue };
        let bone = body.at(end) - body.at(start);
        for (joint, named) in body.skeleton.joints().iter().enumerate().filter(|(_, joint)| !joint.is_end) {
            let is_mapped = |&joint: &usize| body.skeleton.humanoid().landmark_of(joint).is_some();
            if is_mapped(&joint) || body.skeleton.ancestors(joint).find(is_mapped) != Some(start) {
                continue;
            }
            let offset = body.at(joint) - body.at(start);
            let along = offset.dot(bone) / bone.length_squared();
            let name = named.name.to_lowercase();
            let twists = if body.carries(joint, end) {
                number == 1 && (offset - bone * along).length() < ON_THE_BONE * bone.length()
            } else {
                name.contains("twist") || name.contains("roll")
            };
            if twists && along.is_finite() {
                found.push(TwistJoint { joint, bone: pair[0], along: along.clamp(0.0, 1.0) });
            }
        }
    }
    found
}

/// The joints above the hips that are part of the pelvis, as they bear the legs or the spine.
pub(super) fn pelvis_joints(body: &MeasuredRig) -> Vec<usize> {
    let Some(hips) = body.joint(Hips) else { return Vec::new() };
    let mut borne = vec![hips];
    borne.extend([LeftUpperLeg, RightUpperLeg, Spine].into_iter().filter_map(|landmark| body.joint(landmark)));
    if borne[1..].iter().all(|&joint| body.carries(hips, joint)) {
        return Vec::new();
    }
    // A root on the floor stays there, and what it bears is moved piece by piece.
    let is_raised = |&fork: &usize| body.at(fork).y > (body.soles + body.at(hips).y) / 2.0;
    body.fork(&borne).filter(is_raised).into_iter().collect()
}

/// Bones of a palm that hang beside the hand and not from it, on a rig with no wrist. Each comes with that hand.
pub(super) fn palm_joints(body: &MeasuredRig) -> Vec<(usize, usize)> {
    let palm = |(landmark, finger): (Landmark, usize)| {
        let hand = body.joint(landmark.parent().filter(|parent| matches!(parent, LeftHand | RightHand))?)?;
        let fork = body.fork(&[hand, finger]).filter(|_| !body.carries(hand, finger))?;
        let base = body.skeleton.ancestors(finger).take_while(|&above| above != fork).last().unwrap_or(finger);
        Some((base, hand))
    };
    body.skeleton.humanoid().iter().filter_map(palm).collect()
}

/// Joints that nothing among the `moving` ones carries, and that belong with one of them: IK targets, and pieces of
/// skin that the modelling tool tied on with constraints. Each comes with the joint that it should follow.
pub(super) fn detached_joints(body: &MeasuredRig, skin: &Skin, moving: &[usize]) -> Vec<(usize, usize)> {
    let Some((leg, ankle)) = body.length(Limb::LeftLeg).zip(body.end(Limb::LeftLeg)) else { return Vec::new() };
    let mut found: Vec<(usize, usize)> = Vec::new();
    for joint in 0..body.skeleton.joint_count() {
        let is_tied = |&other: &usize| body.skeleton.carries(other, joint) || body.carries(joint, other);
        if moving.iter().any(is_tied) {
            continue;
        }
        let place = body.at(joint);
        let mut ends = Limb::ALL.into_iter().filter_map(|limb| body.joint(limb.joints()[2]));
        let leader = ends.find(|&end| body.at(end).distance(place) < COINCIDENT * leg).or_else(|| {
            let is_free = skin.bears[joint] && !found.iter().any(|&(stray, _)| body.carries(stray, joint));
            let (bone, distance) = (is_free && place.y > ankle.y).then(|| nearest_bone(body, place, moving))??;
            (distance < NEARBY * leg).then_some(bone)
        });
        found.extend(leader.map(|leader| (joint, leader)));
    }
    found
}

/// The moving joint whose bone has its middle nearest to `place`, and how near.
fn nearest_bone(body: &MeasuredRig, place: Vec3, moving: &[usize]) -> Option<(usize, f32)> {
    let bone = |(landmark, joint): (Landmark, usize)| {
        let start = landmark.ancestors().find_map(|above| body.joint(above)).filter(|start| moving.contains(start))?;
        Some((start, body.at(start).midpoint(body.at(joint)).distance(place)))
    };
    body.skeleton.humanoid().iter().filter_map(bone).min_by(|a, b| a.1.total_cmp(&b.1))
}
