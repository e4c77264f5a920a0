//! Places the joints of the torso that a sensor does not have.

use glam::Vec3;
use posewright_core::Landmark::*;
use posewright_core::{Points, Side, rotation};

// An adult's build, in trunk lengths: from between the hip joints to between the shoulder joints.
const SHOULDER_WIDTH: f32 = 0.72;
const HIP_WIDTH: f32 = 0.38;
const HIPS_RISE: f32 = 0.12;
const NECK_RISE: f32 = 0.1;
const HEAD_RISE: f32 = 0.24;

/// Fills in whichever of the hips, spine, chest, neck, head and limb roots are missing.
///
/// False, and nothing is changed, if there is too little to go on: neither both shoulders nor both hip joints.
pub(crate) fn derive_torso(points: &mut Points) -> bool {
    if !derive_limb_roots(points) {
        return false;
    }
    let (pelvis, shoulders) = (points.middle(LeftUpperLeg), points.middle(LeftUpperArm));
    let trunk = shoulders - pelvis;
    let head = points.get(Head).or_else(|| head_from_face(points, shoulders, trunk));
    points[Hips] = points.get(Hips).unwrap_or(pelvis + trunk * HIPS_RISE);
    points[Neck] = points.get(Neck).unwrap_or(shoulders + trunk * NECK_RISE);
    points[Head] = head.unwrap_or(points[Neck] + trunk * HEAD_RISE);
    let chest = points.get(Chest).or(points.get(UpperChest));
    let spine_below = |chest: Vec3| points[Hips].lerp(chest, 0.45);
    points[Spine] = points.get(Spine).or(chest.map(spine_below)).unwrap_or(points[Hips].lerp(points[Neck], 0.25));
    points[Chest] = chest.unwrap_or(points[Spine].lerp(points[Neck], 0.42));
    true
}

/// The base of the skull, which lies a little below the line between the ears.
fn head_from_face(points: &Points, shoulders: Vec3, trunk: Vec3) -> Option<Vec3> {
    let forward = (points[LeftUpperArm] - points[RightUpperArm]).cross(trunk).normalize_or_zero() * trunk.length();
    let centres = [
        points.middle(LeftEar),
        points[HeadTop].lerp(shoulders, 0.35),
        points.middle(LeftEye) - forward * 0.15,
        points[Nose] - forward * 0.19,
    ];
    centres.into_iter().find(|centre| centre.is_finite()).map(|centre| centre.lerp(shoulders, 0.12))
}

fn derive_limb_roots(points: &mut Points) -> bool {
    let across = |left| Some(points[left] - points[Side::Right.of(left)]).filter(|line: &Vec3| line.length() > 1e-4);
    let (shoulder_line, hip_line) = (across(LeftUpperArm), across(LeftUpperLeg));
    // With one end of the trunk unseen, the body is taken to be upright.
    let (line, trunk_length) = match (shoulder_line, hip_line) {
        (Some(_), Some(_)) => return points.middle(LeftUpperArm).distance(points.middle(LeftUpperLeg)) > 1e-4,
        (Some(line), None) => (line, line.length() / SHOULDER_WIDTH),
        (None, Some(line)) => (line, line.length() / HIP_WIDTH),
        (None, None) => return false,
    };
    let torso = rotation::from_up_left(Vec3::Y, line).unwrap_or_default();
    let (left, trunk) = (torso * Vec3::X * trunk_length, Vec3::Y * trunk_length);
    let (joint, width, centre) = if shoulder_line.is_some() {
        let below = points.middle(LeftUpperArm) - trunk;
        (LeftUpperLeg, HIP_WIDTH, points.get(Hips).map_or(below, |hips| hips - trunk * HIPS_RISE))
    } else {
        let above = points.middle(LeftUpperLeg) + trunk;
        (LeftUpperArm, SHOULDER_WIDTH, points.get(Neck).map_or(above, |neck| neck - trunk * NECK_RISE))
    };
    for side in Side::BOTH {
        points[side.of(joint)] = centre + left * (side.sign() * width / 2.0);
    }
    true
}
