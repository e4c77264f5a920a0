//! Fits rigid bones to points by least squares.

use glam::{Quat, Vec3};
use posewright_core::Landmark::{self, *};
use posewright_core::{Points, Segment, rotation};

use crate::body::{Proportions, carrier};
use crate::table::ByLandmark;

/// Rounds of block coordinate descent. More change the result by under a tenth of a millimetre.
const SWEEPS: usize = 6;
/// An ankle counts as this many points: a sensor's legs change length as they bend, and a foot must not pay for that.
const ANKLE_WEIGHT: f32 = 2.0;
/// A bone this long, in metres, holds its seen direction as firmly as one point holds its place; shorter bones hold
/// theirs more firmly, or they would swing widely to absorb small errors of the heavy parts that they carry.
const DIRECTION_REACH: f32 = 0.08;
/// How firmly, in points, the hips and chest keep to the line of the trunk, where their own points leave pitch open.
const TRUNK_PULL: f32 = 0.1;

/// A rigid pose, in the world.
pub(super) struct Fitted {
    pub root: Vec3,
    pub pelvis: Quat,
    pub chest: Quat,
    /// From each joint's parent to the joint.
    pub bones: ByLandmark<Vec3>,
}

pub(super) fn fit(points: &Points, body: &Proportions) -> Fitted {
    let offsets = &body.offsets;
    let trunk = Segment::Trunk.vector(points);
    let upright = |across: Segment| rotation::from_up_left(trunk, across.vector(points)).unwrap_or_default();
    let pull = (Vec3::Y * (0.25 * body.size * TRUNK_PULL), trunk.normalize_or_zero() * (0.25 * body.size));
    let arm_root = |root: Landmark| offsets[root] + carrier(root).map_or(Vec3::ZERO, |clavicle| offsets[clavicle]);

    let hip_pairs = [Spine, LeftUpperLeg, RightUpperLeg].map(|joint| (offsets[joint], points[joint] - points[Hips]));
    let pelvis = rotation::best_fit(hip_pairs.into_iter().chain([pull]), upright(Segment::Pelvis));
    let arm_pairs = [LeftUpperArm, RightUpperArm].map(|joint| (arm_root(joint), points[joint] - points[Chest]));
    let neck_pair = (offsets[Neck], points[Neck] - points[Chest]);
    let chest = rotation::best_fit(arm_pairs.into_iter().chain([neck_pair, pull]), upright(Segment::Shoulders));

    // The clavicles ride on the chest and are no evidence of their own; nor is a toe that was not seen.
    let mut targets = *points;
    let mut weight = ByLandmark::all(0.0_f32);
    let mut fitted = Fitted { root: points[Hips], pelvis, chest, bones: ByLandmark::all(Vec3::ZERO) };
    for &joint in Landmark::BODY {
        let parent = carrier(joint).unwrap_or(Hips);
        if matches!(joint, LeftShoulder | RightShoulder) || !points.has(joint) {
            targets[joint] = targets[parent] + chest * offsets[joint];
        } else {
            weight[joint] = if matches!(joint, LeftFoot | RightFoot) { ANKLE_WEIGHT } else { 1.0 };
        }
        fitted.bones[joint] = match parent {
            Hips => pelvis * offsets[joint],
            Chest => chest * offsets[joint],
            _ => (targets[joint] - targets[parent]).normalize_or(Vec3::Y) * body.length(joint),
        };
    }
    let seen = fitted.bones;
    for _ in 0..SWEEPS {
        sweep(&mut fitted, &targets, &weight, &seen, body);
    }
    fitted
}

/// Turns each bone, root to leaf, to take up the mean miss of all that it carries.
fn sweep(fitted: &mut Fitted, targets: &Points, weight: &ByLandmark<f32>, seen: &ByLandmark<Vec3>, body: &Proportions) {
    let mut place = ByLandmark::all(fitted.root);
    let mut miss = ByLandmark::all(Vec3::ZERO);
    let mut mass = *weight;
    for &joint in Landmark::BODY {
        place[joint] = carrier(joint).map_or(fitted.root, |parent| place[parent] + fitted.bones[joint]);
        miss[joint] = (targets[joint] - place[joint]) * weight[joint];
    }
    for &joint in Landmark::BODY.iter().rev() {
        if let Some(parent) = carrier(joint) {
            (miss[parent], mass[parent]) = (miss[parent] + miss[joint], mass[parent] + mass[joint]);
        }
    }
    let mut moved = ByLandmark::all(miss[Hips] / mass[Hips]);
    fitted.root += moved[Hips];
    // Where the bone that ends at `joint` would best point, scaled by how much that matters.
    let wish = |joint: Landmark, bone: Vec3, moved_above: Vec3| {
        let firmness = (DIRECTION_REACH * body.size / body.length(joint).max(0.02)).powi(2);
        (bone - moved_above) * mass[joint] + miss[joint] + seen[joint] * firmness
    };
    for &joint in &Landmark::BODY[1..] {
        let parent = carrier(joint).unwrap_or(Hips);
        if joint == Spine {
            let wishes =
                [Spine, LeftUpperLeg, RightUpperLeg].map(|c| (body.offsets[c], wish(c, fitted.bones[c], moved[Hips])));
            fitted.pelvis = rotation::best_fit(wishes, fitted.pelvis);
        }
        let bone = match parent {
            Hips => fitted.pelvis * body.offsets[joint],
            // The clavicles' roots are too close together to steer the chest, so it keeps its first fit.
            Chest => fitted.bones[joint],
            _ => wish(joint, fitted.bones[joint], moved[parent]).normalize_or(Vec3::Y) * body.length(joint),
        };
        moved[joint] = moved[parent] + bone - fitted.bones[joint];
        fitted.bones[joint] = bone;
    }
}
