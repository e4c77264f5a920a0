//! Places the joints of the torso that a sensor does not have.

use glam::Vec3;
use posewright_core::Landmark::*;
use posewright_core::stats::smoothstep;
use posewright_core::{Points, Side, rotation};

// An adult's build, in trunk lengths: from between the hip joints to between the shoulder joints.
const SHOULDER_WIDTH: f32 = 0.72;
const HIP_WIDTH: f32 = 0.38;
const HIPS_RISE: f32 = 0.12;
const NECK_RISE: f32 = 0.1;
const HEAD_RISE: f32 = 0.24;
const SPINE_RISE: f32 = 0.35;
const CHEST_RISE: f32 = 0.64;
const LONGEST_NECK: f32 = 0.45;
/// The share of a forward lean that curves the back; the rest is at the hip joints.
const STOOP: f32 = 0.3;
/// The share of a tilt of the hips or shoulders that the spine follows; the rest is a shrug, or noise.
const SIDE_BEND: f32 = 0.7;
/// The share of the face's lead over the shoulders that the neck follows. Cameras overstate it.
const CRANING: f32 = 0.6;

/// The line of a back, from between the hip joints to between the shoulder joints.
struct Back {
    pelvis: Vec3,
    trunk: Vec3,
    /// How the line's direction differs from the trunk's, at the bottom and at the top.
    bends: [Vec3; 2],
}

impl Back {
    /// It leaves the hips and meets the shoulders nearly square, and rounds as the body leans forward.
    fn of(points: &Points) -> Self {
        let pelvis = points.middle(LeftUpperLeg);
        let trunk = points.middle(LeftUpperArm) - pelvis;
        let up = trunk.normalize();
        let [hips, shoulders] =
            [LeftUpperLeg, LeftUpperArm].map(|left| (points[left] - points[left.mirrored()]).normalize_or_zero());
        let forward = (hips + shoulders).cross(up).normalize_or_zero();
        // A body that lies or hangs upside down is not stooping.
        let stoop = forward * (STOOP * forward.y.min(0.0) * smoothstep(-0.3, 0.4, up.y));
        let square = |line: Vec3| -line.reject_from_normalized(up) * (SIDE_BEND * line.dot(up));
        Self { pelvis, trunk, bends: [square(hips) + stoop, square(shoulders) - stoop].map(|b| b * trunk.length()) }
    }

    /// The point at this share of the way up: a cubic Hermite curve.
    fn at(&self, rise: f32) -> Vec3 {
        let bow = self.bends[0] * (1.0 - rise) - self.bends[1] * rise;
        self.pelvis + self.trunk * rise + bow * (rise * (1.0 - rise))
    }
}

/// Fills in whichever of the hips, spine, chest, neck, head and limb roots are missing.
///
/// False, and nothing is changed, if there is too little to go on: neither both shoulders nor both hip joints.
pub(crate) fn derive_torso(points: &mut Points) -> bool {
    if !derive_limb_roots(points) {
        return false;
    }
    let back = Back::of(points);
    let (shoulders, up) = (back.at(1.0), back.trunk + back.bends[1]);
    let has_ends = points.has(Hips) && points.has(Neck);
    points[Hips] = points.get(Hips).unwrap_or(back.at(HIPS_RISE));
    points[Neck] = points.get(Neck).unwrap_or(shoulders + up * NECK_RISE);
    points[Head] = points.get(Head).or_else(|| head_from_face(points, up)).unwrap_or(points[Neck] + up * HEAD_RISE);
    let chest = points.get(Chest).or(points.get(UpperChest));
    let spine = points.get(Spine).or(chest.map(|chest| points[Hips].lerp(chest, 0.45)));
    // A sensor's own hips and neck may lie well off the line between its limbs, so the back is carried over to them.
    let curved = |rise: f32| {
        let share = (rise - HIPS_RISE) / (1.0 + NECK_RISE - HIPS_RISE);
        let straight = back.at(HIPS_RISE).lerp(shoulders + up * NECK_RISE, share);
        if has_ends { points[Hips].lerp(points[Neck], share) + back.at(rise) - straight } else { back.at(rise) }
    };
    let chest = chest.or(spine.map(|spine| spine.lerp(points[Neck], 0.42))).unwrap_or_else(|| curved(CHEST_RISE));
    (points[Spine], points[Chest]) = (spine.unwrap_or_else(|| curved(SPINE_RISE)), chest);
    true
}

/// The base of the skull, which lies a little below the line between the ears. `up` is as long as the trunk.
fn head_from_face(points: &Points, up: Vec3) -> Option<Vec3> {
    let (neck, length) = (points[Neck], up.length());
    let forward = (points[LeftUpperArm] - points[RightUpperArm]).cross(up).normalize_or_zero();
    let gaze = (points[LeftEye] - points[RightEye]).cross(up).try_normalize().unwrap_or(forward);
    // A nose alone moves as much by the head's turning as by the neck's leaning.
    let behind_nose = (points[Nose] - forward * (0.19 * length)).lerp(neck + up * HEAD_RISE, 0.6);
    let places = [
        points.middle(LeftEar).lerp(neck, 0.17),
        points[HeadTop].lerp(neck, 0.55),
        (points.middle(LeftEye) - gaze * (0.15 * length)).lerp(neck, 0.25),
        behind_nose,
    ];
    let bone = places.into_iter().find(|place| place.is_finite())? - neck;
    Some(neck + (bone - forward * (bone.dot(forward) * (1.0 - CRANING))).clamp_length_max(LONGEST_NECK * length))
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
