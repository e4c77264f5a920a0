//! A file's unit and up axis, told from the body in it.

use glam::Vec3;

use crate::{Axis, Clip, FileSpace, Landmark, Limb, Points, Transform, stats};

/// How many frames, spread over the clip, are looked at.
const SAMPLED_FRAMES: usize = 64;
/// Hip to ankle of an adult of 1.7 m, in metres (Winter's ratio of 0.49).
const ADULT_LEG: f32 = 0.83;
/// Metres, centimetres and millimetres.
const COMMON_UNITS: [f32; 3] = [1.0, 0.01, 0.001];
/// The legs, in metres, that are believed in a common unit: from a five-year-old's to a game's giant's.
const COMMON_LEGS: std::ops::RangeInclusive<f32> = 0.42..=1.3;
/// The legs, in centimetres, that are believed of a skeleton solved from points and then scaled: a baby's to a giant's.
const SOLVED_LEGS: std::ops::RangeInclusive<f32> = 15.0..=300.0;
/// Inches, decimetres, the CMU database's unit and feet.
const RARE_UNITS: [f32; 4] = [0.0254, 0.1, 0.056_444, 0.3048];
/// The legs, in metres, that are believed in a rare unit.
const RARE_LEGS: std::ops::RangeInclusive<f32> = 0.6..=1.1;
/// A leg of less than this share of its length at rest has collapsed.
const COLLAPSED: f32 = 0.001;
/// The longest side of a figure that is not humanoid is taken to be near this, in metres.
const USUAL_EXTENT: f32 = 1.5;

// Evidence for an up axis, against 1 for a body that stands along it throughout. A body that lies along Z therefore
// stays Y up if its rest pose is Y up, unless its feet are on the plane z = 0. One that lies along Y throughout
// is taken to stand.
const REST_POSE_VOTE: f32 = 0.6;
const FLOOR_VOTE: f32 = 0.8;
const HEAD_DOWN_VOTE: f32 = 0.5;
const Y_UP_VOTE: f32 = 0.6;
const Z_UP_VOTE: f32 = 0.15;
/// The lowest joint counts as on the floor within about this many leg lengths of zero.
const FLOOR_TOLERANCE: f32 = 0.15;

/// The unit and up axis of a clip that still holds its file's raw numbers.
///
/// A body that is of human size in no usual unit gets the unit that makes it an adult. A figure that is not humanoid
/// gets the metric unit that suits its extent, and Y up.
pub fn guess_space(raw: &Clip) -> FileSpace {
    let frames = (0..raw.frame_count()).step_by(raw.frame_count().div_ceil(SAMPLED_FRAMES));
    let poses: Vec<Vec<Transform>> = frames.map(|frame| raw.world_pose(frame)).collect();
    let mut bodies: Vec<Points> = poses.iter().map(|world| raw.skeleton().points(world)).collect();
    let rest = raw.skeleton().points(&raw.skeleton().rest_world());
    // Position curves of zero, meant to be added to the offsets, collapse a body and leave only its rest pose.
    if leg_length(&bodies).is_some_and(|leg| leg < COLLAPSED * limb_length(&rest, Limb::LeftLeg)) {
        bodies = vec![rest];
    }
    match leg_length(&bodies).filter(|leg| (ADULT_LEG / leg).is_normal()) {
        Some(leg) if is_solved(raw) && SOLVED_LEGS.contains(&leg) => FileSpace::new(0.01, up_axis(&bodies, &rest, leg)),
        Some(leg) => FileSpace::new(unit_for_leg(leg), up_axis(&bodies, &rest, leg)),
        None => FileSpace::new(unit_for_extent(&poses), Axis::Y),
    }
}

/// Whether the skeleton has the names that solving gives, whose BVH is in centimetres.
fn is_solved(raw: &Clip) -> bool {
    Landmark::BODY.iter().all(|part| raw.skeleton().joints().iter().any(|joint| joint.name == part.name()))
}

fn leg_length(bodies: &[Points]) -> Option<f32> {
    stats::median_of(bodies.iter().flat_map(|body| Limb::LEGS.map(|leg| limb_length(body, leg))))
}

fn limb_length(body: &Points, limb: Limb) -> f32 {
    let [root, hinge, end, _] = limb.joints().map(|joint| body[joint]);
    root.distance(hinge) + hinge.distance(end)
}

/// The unit that brings `length` nearest to `metres`.
fn nearest_unit(units: &[f32], length: f32, metres: f32) -> f32 {
    let misfit = |unit: f32| (length * unit / metres).ln().abs();
    units.iter().copied().min_by(|&a, &b| misfit(a).total_cmp(&misfit(b))).unwrap_or(1.0)
}

fn unit_for_leg(leg: f32) -> f32 {
    [(&COMMON_UNITS[..], COMMON_LEGS), (&RARE_UNITS[..], RARE_LEGS)]
        .into_iter()
        .find_map(|(units, believed)| {
            Some(nearest_unit(units, leg, ADULT_LEG)).filter(|u| believed.contains(&(leg * u)))
        })
        .unwrap_or(ADULT_LEG / leg)
}

fn unit_for_extent(poses: &[Vec<Transform>]) -> f32 {
    let extent = |world: &Vec<Transform>| {
        let places = || world.iter().map(|joint| joint.translation);
        (places().fold(Vec3::MIN, Vec3::max) - places().fold(Vec3::MAX, Vec3::min)).max_element()
    };
    match stats::median_of(poses.iter().map(extent)) {
        Some(extent) if extent > 0.0 => nearest_unit(&COMMON_UNITS, extent, USUAL_EXTENT),
        _ => FileSpace::CENTIMETRES.metres_per_unit,
    }
}

fn feet_to_shoulders(body: &Points) -> Vec3 {
    let top = body.middle(Landmark::LeftUpperArm);
    (if top.is_finite() { top } else { body.middle(Landmark::LeftUpperLeg) }) - body.middle(Landmark::LeftFoot)
}

fn up_axis(bodies: &[Points], rest: &Points, leg: f32) -> Axis {
    // Some rigs rest with every bone along one axis, which folds the body up and says nothing.
    let rest_up = Some(feet_to_shoulders(rest)).filter(|up| up.length() > 1.2 * limb_length(rest, Limb::LeftLeg));
    let votes = |axis: Axis| {
        let up = axis.vector();
        let upright = stats::mean(bodies.iter().map(|body| feet_to_shoulders(body).normalize_or_zero().dot(up)));
        let upright = upright.map_or(0.0, |share| share.max(share * HEAD_DOWN_VOTE));
        let lowest = |body: &Points| Landmark::BODY.iter().map(|&joint| body[joint].dot(up)).fold(f32::NAN, f32::min);
        let on_floor = stats::mean(bodies.iter().map(|body| (-(lowest(body) / leg / FLOOR_TOLERANCE).powi(2)).exp()));
        let at_rest = if rest_up.map(Axis::nearest) == Some(axis) { REST_POSE_VOTE } else { 0.0 };
        let custom = match axis {
            Axis::Y => Y_UP_VOTE,
            Axis::Z => Z_UP_VOTE,
            _ => 0.0,
        };
        upright + FLOOR_VOTE * on_floor.unwrap_or(0.0) + at_rest + custom
    };
    Axis::ALL.into_iter().fold(Axis::Y, |best, axis| if votes(axis) > votes(best) { axis } else { best })
}
