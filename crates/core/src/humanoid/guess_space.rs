//! A file's unit and up axis, told from the body in it.

use std::ops::RangeInclusive;

use glam::Vec3;

use crate::{ADULT_LEG, Axis, Clip, FileSpace, Landmark, Limb, Points, Skeleton, Transform, stats};

/// How many frames, spread over the clip, are looked at.
const SAMPLED_FRAMES: usize = 64;
/// Metres, centimetres and millimetres.
const METRIC_UNITS: [f32; 3] = [1.0, 0.01, 0.001];
/// The CMU database's unit, in metres.
const CMU_UNIT: f32 = 0.056_444;
/// Units in metres, each with our estimate of the share of files that are in it. The last three are inches,
/// decimetres and feet.
const UNITS: [(f32, f32); 7] =
    [(0.01, 0.6), (1.0, 0.1), (0.001, 0.1), (CMU_UNIT, 0.05), (0.0254, 0.08), (0.1, 0.02), (0.3048, 0.005)];
/// That share for the CMU unit, among skeletons with the CMU database's own joints.
const CMU_SHARE_OF_CMU_RIGS: f32 = 0.8;
/// In a unit with less than this share, only an adult is believed, or a child whose build shows it: one with a leg of
/// up to this many metres, who is four or younger.
const COMMON_SHARE: f32 = 0.1;
const TODDLER_LEG: f32 = 0.48;
/// The density, by the logarithm of the leg's length, of adults in a unit that is none of those.
const ODD_UNIT_DENSITY: f32 = 0.004;
/// The standard deviation of the logarithm of an adult's leg.
const ADULT_SPREAD: f32 = 0.09;
/// The legs of children from two years on, and of made-up figures, in metres.
const CHILD_LEGS: RangeInclusive<f32> = 0.3..=0.8;
const FIGURE_LEGS: RangeInclusive<f32> = 0.42..=1.3;
/// The densities, by the logarithm of the leg's length, of adults at their mean, of children and of made-up figures.
const DENSITIES: [f32; 3] = [3.5, 0.15, 0.06];
/// An adult's [`build`], and the standard deviation of its logarithm, over 48 skeletons from two dozen exporters.
const ADULT_BUILD: (f32, f32) = (1.18, 0.07);
/// A toddler's build over an adult's, and the legs in metres between which it is outgrown (Snyder et al., 1977).
const TODDLER_BUILD: f32 = 1.28;
const OUTGROWN: (f32, f32) = (0.36, 0.66);
/// The legs, in centimetres, that are believed of a skeleton solved from points and then scaled: a baby's to a giant's.
const SOLVED_LEGS: RangeInclusive<f32> = 15.0..=300.0;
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
/// The unit is the one in which the body's size and build are likeliest, so a child is told from an adult in a larger
/// unit by its short legs. A body that suits no usual unit gets the one that makes it an adult. A figure that is not
/// humanoid gets the metric unit that suits its extent, and Y up.
pub fn guess_space(raw: &Clip) -> FileSpace {
    let (poses, bodies) = sampled(raw, 1.0);
    let rest = raw.skeleton().points(&raw.skeleton().rest_world());
    let up = leg_length(&bodies).map_or(Axis::Y, |leg| up_axis(&bodies, &rest, leg));
    FileSpace::new(unit(raw.skeleton(), &poses, &bodies), up)
}

/// Whether [`guess_space`] would find the unit in which `clip` is to be written, to a part in a thousand.
pub fn shows_its_unit(clip: &Clip) -> bool {
    let written = clip.file_space().metres_per_unit;
    let (poses, bodies) = sampled(clip, written.recip());
    (unit(clip.skeleton(), &poses, &bodies) / written - 1.0).abs() < 1e-3
}

/// Some frames in the world with their lengths times `factor`, and the landmarks in each.
fn sampled(clip: &Clip, factor: f32) -> (Vec<Vec<Transform>>, Vec<Points>) {
    let frames = (0..clip.frame_count()).step_by(clip.frame_count().div_ceil(SAMPLED_FRAMES));
    let mut poses: Vec<Vec<Transform>> = frames.map(|frame| clip.world_pose(frame)).collect();
    poses.iter_mut().flatten().for_each(|joint| joint.translation *= factor);
    let bodies = poses.iter().map(|world| clip.skeleton().points(world)).collect();
    (poses, bodies)
}

fn unit(skeleton: &Skeleton, poses: &[Vec<Transform>], bodies: &[Points]) -> f32 {
    let Some(leg) = leg_length(bodies) else { return unit_for_extent(poses) };
    let has_joint = |name: &str| skeleton.joints().iter().any(|joint| joint.name.eq_ignore_ascii_case(name));
    // Solving gives these names, and its BVH is in centimetres.
    if Landmark::BODY.iter().all(|part| has_joint(part.name())) && SOLVED_LEGS.contains(&leg) {
        return FileSpace::CENTIMETRES.metres_per_unit;
    }
    let build = stats::median_of(bodies.iter().map(|body| build(body, leg))).unwrap_or(ADULT_BUILD.0);
    let mut best = (ADULT_LEG / leg, ODD_UNIT_DENSITY * build_fit(build, 1.0));
    for (unit, share) in UNITS {
        let share = if unit == CMU_UNIT && has_joint("LHipJoint") { CMU_SHARE_OF_CMU_RIGS } else { share };
        let posterior = share * likelihood(leg * unit, build, share >= COMMON_SHARE);
        if posterior > best.1 {
            best = (unit, posterior);
        }
    }
    best.0
}

/// The trunk's length and its widths at the shoulders and the hips, in legs. Rigs place these joints most alike.
fn build(body: &Points, leg: f32) -> f32 {
    let width = |left: Landmark| body[left].distance(body[left.mirrored()]);
    let (shoulder, hip) = (Landmark::LeftUpperArm, Landmark::LeftUpperLeg);
    (body.middle(shoulder).distance(body.middle(hip)) + width(shoulder) + width(hip)) / leg
}

/// How usual a body is that has this `build` and a leg of this many metres.
fn likelihood(leg: f32, build: f32, is_common_unit: bool) -> f32 {
    let [adults, children, figures] = DENSITIES;
    let youth = stats::smoothstep(OUTGROWN.1, OUTGROWN.0, leg);
    let adult = adults * bell((leg / ADULT_LEG).ln() / ADULT_SPREAD) * build_fit(build, 1.0);
    let child = if CHILD_LEGS.contains(&leg) { children * build_fit(build, TODDLER_BUILD.powf(youth)) } else { 0.0 };
    let figure = if FIGURE_LEGS.contains(&leg) { figures } else { 0.0 };
    match is_common_unit {
        true => adult + child + figure,
        false if leg <= TODDLER_LEG => adult + child,
        false => adult,
    }
}

/// 1 for a `build` that is `expected` times an adult's. An odd rig says little, so it never falls to zero.
fn build_fit(build: f32, expected: f32) -> f32 {
    const ODD_RIGS: f32 = 0.005;
    bell((build / (expected * ADULT_BUILD.0)).ln() / ADULT_BUILD.1).max(ODD_RIGS)
}

fn bell(deviations: f32) -> f32 {
    (-0.5 * deviations * deviations).exp()
}

fn leg_length(bodies: &[Points]) -> Option<f32> {
    stats::median_of(bodies.iter().flat_map(|body| Limb::LEGS.map(|leg| limb_length(body, leg))))
        .filter(|leg| (ADULT_LEG / leg).is_normal())
}

fn limb_length(body: &Points, limb: Limb) -> f32 {
    let [root, hinge, end, _] = limb.joints().map(|joint| body[joint]);
    root.distance(hinge) + hinge.distance(end)
}

fn unit_for_extent(poses: &[Vec<Transform>]) -> f32 {
    let extent = |world: &Vec<Transform>| {
        let (low, high) = stats::bounds(world.iter().map(|joint| joint.translation));
        (high - low).max_element()
    };
    let Some(extent) = stats::median_of(poses.iter().map(extent)).filter(|&extent| extent > 0.0) else {
        return FileSpace::CENTIMETRES.metres_per_unit;
    };
    let misfit = |unit: f32| (extent * unit / USUAL_EXTENT).ln().abs();
    METRIC_UNITS.into_iter().fold(1.0, |best, unit| if misfit(unit) < misfit(best) { unit } else { best })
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
