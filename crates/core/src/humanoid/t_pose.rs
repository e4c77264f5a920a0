//! Standing any humanoid in the one pose in which all are alike.

use glam::{Quat, Vec3};

use super::figure::Figure;
use super::fingers::LEFT_FINGERS;
use crate::Landmark::{self, *};
use crate::rotation::{angle_between, between, signed_angle};
use crate::{Limb, Side, Skeleton, Transform};

// How far, in radians, a part may be from the T-pose and be left as it was modelled.
const LIMB_TOLERANCE: f32 = 0.02;
const HAND_TOLERANCE: f32 = 0.17;
const PALM_TOLERANCE: f32 = 0.26;
const FINGER_TOLERANCE: f32 = 0.14;
const THUMB_TOLERANCE: f32 = 0.8;
const FOOT_TOLERANCE: f32 = 0.05;
/// A limb that is bent by less than this, in radians, says nothing of its hinge.
const SLIGHT_BEND: f32 = 0.26;
/// Up to this bend, in radians, a limb may only be drawn curved, so its plane is believed only if near the usual one.
const CLEAR_BEND: f32 = 0.7;
/// How near, in radians.
const USUAL_HINGE: f32 = 0.8;
/// Legs spread by more than this, in radians, were swung out feet and all, as CMU's are by 0.35. Others stand flat.
const SWUNG_OUT: f32 = 0.26;
/// A foot with less than this share of its length along the floor points nowhere.
const LEVEL_SHARE: f32 = 0.2;
/// From ankle to toes, a flat foot slopes by about the first angle, in radians. Past the second it is on tiptoe.
pub(super) const FOOT_SLOPE: [f32; 2] = [0.4, 0.75];
/// A knee that is bent by more than this, in radians, was posed. Riggers bend one by up to 0.5 for its IK.
const CROUCHED: f32 = 0.7;
/// So were thighs that are this far apart, seen from the side.
const STRIDING: f32 = 0.2;

/// Local transforms that stand the rig upright in a T-pose, facing +Z.
///
/// This is the one that the skeleton knows, if any. Otherwise it is made from the rest pose.
/// Arms lie along X with palms down and elbows that bend forward, legs hang straight, feet point forward at their
/// rest pitch, and fingers are straight. The trunk, shoulders and head keep their shape, and whatever is in place
/// already, or is not mapped, keeps its rest transform. The roots are turned about the origin, and not put on a floor.
pub fn t_pose(skeleton: &Skeleton) -> Vec<Transform> {
    skeleton.known_t_pose().map_or_else(|| t_pose_from(skeleton, skeleton.rest_local()), <[Transform]>::to_vec)
}

/// As [`t_pose`], but starting from this `local` pose.
pub fn t_pose_from(skeleton: &Skeleton, local: Vec<Transform>) -> Vec<Transform> {
    let mut figure = Figure::new(skeleton, local);
    let turn = Quat::from_rotation_y(-figure.heading()) * figure.righting();
    if turn != Quat::IDENTITY {
        figure.turn_all(turn);
    }
    // The lean of a crouch and the pitch of a lifted foot are not how the body was modelled.
    let is_posed = is_in_action(&figure);
    let flat_feet = Side::BOTH.map(|side| resting_foot(&figure, side));
    let flat_feet = if is_posed { levelled(&figure, flat_feet) } else { flat_feet };
    if let Some(up) = figure.up().filter(|_| is_posed) {
        figure.turn_all(between(up, Vec3::Y));
    }
    for side in Side::BOTH {
        straighten(&mut figure, arm(side), None);
        flatten_hand(&mut figure, side);
        straighten(&mut figure, leg(side), None);
        plant_foot(&mut figure, side, flat_feet[side as usize]);
    }
    figure.local
}

/// Whether the legs crouch, sit or stride, which no rig is modelled doing.
pub(super) fn is_in_action(figure: &Figure) -> bool {
    let [left, right] = Limb::LEGS.map(|leg| {
        let [hip, knee, ankle, _] = leg.joints();
        figure.direction(hip, knee).zip(figure.direction(knee, ankle))
    });
    let (Some(left), Some(right), Some(across)) = (left, right, figure.left()) else { return false };
    let is_bent = |(thigh, shin): (Vec3, Vec3)| angle_between(thigh, shin) > CROUCHED;
    is_bent(left) || is_bent(right) || signed_angle(left.0, right.0, across).abs() > STRIDING
}

/// The `feet`'s rotations once both have the slope of the one that stands, or the usual slope if neither does.
fn levelled(figure: &Figure, feet: [Option<Quat>; 2]) -> [Option<Quat>; 2] {
    let [usual, steepest] = FOOT_SLOPE;
    let slopes = Side::BOTH.map(|side| {
        let along = figure.bone(side.of(LeftFoot), &[side.of(LeftToes), side.of(LeftToeTip)])?;
        Some(signed_angle(Vec3::Z, along, Vec3::X))
    });
    let standing = slopes.into_iter().flatten().filter(|slope| (0.0..steepest).contains(slope));
    let flat = standing.min_by(|a, b| (a - usual).abs().total_cmp(&(b - usual).abs())).unwrap_or(usual);
    [0, 1].map(|side| Some(Quat::from_rotation_x(slopes[side].map_or(0.0, |slope| flat - slope)) * feet[side]?))
}

pub(super) fn arm(side: Side) -> Limb {
    Limb::ARMS[side as usize]
}

pub(super) fn leg(side: Side) -> Limb {
    Limb::LEGS[side as usize]
}

/// Swings the bone of `joint` from `direction` to `goal`, unless it is within `tolerance` of it.
fn aim(figure: &mut Figure, joint: Landmark, direction: Option<Vec3>, goal: Vec3, tolerance: f32) {
    let Some((joint, direction)) = figure.joint(joint).zip(direction) else { return };
    if angle_between(direction, goal) > tolerance {
        figure.turn(joint, between(direction, goal));
    }
}

/// Lays both bones of a limb along its line. `hinge` is the axis of its bend in the upper bone's space, if known.
pub(super) fn straighten(figure: &mut Figure, limb: Limb, hinge: Option<Vec3>) {
    let [root, middle, end, _] = limb.joints();
    let (line, bends_to) =
        if limb.is_leg() { (Vec3::NEG_Y, Vec3::NEG_Z) } else { (Vec3::X * limb.side().sign(), Vec3::Z) };
    let Some(upper) = figure.joint(root) else { return };
    aim(figure, root, figure.bone(root, &[middle, end]), line, LIMB_TOLERANCE);
    let twist_from = |axis: Vec3| signed_angle(axis, line.cross(bends_to), line);
    let by_bend = || {
        let lower = figure.bone(middle, &[end])?;
        let (bend, twist) = (angle_between(line, lower), twist_from(line.cross(lower)));
        let is_clear = bend > CLEAR_BEND && line.cross(lower).length() > SLIGHT_BEND;
        (is_clear || (bend > SLIGHT_BEND && twist.abs() < USUAL_HINGE)).then_some(twist)
    };
    if let Some(twist) = hinge.map(|axis| twist_from(figure.world[upper].rotation * axis)).or_else(by_bend) {
        figure.turn(upper, Quat::from_axis_angle(line, twist));
    }
    aim(figure, middle, figure.bone(middle, &[end]), line, LIMB_TOLERANCE);
}

/// Lays the hand along the arm with its palm down, and straightens the fingers.
pub(super) fn flatten_hand(figure: &mut Figure, side: Side) {
    let (hand, line) = (side.of(LeftHand), Vec3::X * side.sign());
    let Some(wrist) = figure.joint(hand) else { return };
    let knuckles = |figure: &Figure| -> Vec<Vec3> {
        LEFT_FINGERS[1..].iter().filter_map(|finger| figure.place(side.of(finger[0]))).collect()
    };
    // A lone index finger stands for the whole hand, but may start at the wrist itself.
    let ends = [LeftMiddleProximal, LeftMiddleTip, LeftIndexProximal, LeftIndexTip].map(|end| side.of(end));
    let along = ends.iter().find_map(|&end| figure.direction(hand, end));
    aim(figure, hand, along, line, HAND_TOLERANCE);

    if let [first, .., last] = knuckles(figure)[..] {
        let twist = signed_angle(first - last, Vec3::Z, line);
        if twist.abs() > PALM_TOLERANCE {
            figure.turn(wrist, Quat::from_axis_angle(line, twist));
        }
    }
    for (number, finger) in LEFT_FINGERS.iter().enumerate() {
        let (goal, tolerance) = if number == 0 { (line + Vec3::Z, THUMB_TOLERANCE) } else { (line, FINGER_TOLERANCE) };
        let finger = finger.map(|landmark| side.of(landmark));
        for at in 0..3 {
            aim(figure, finger[at], figure.bone(finger[at], &finger[at + 1..]), goal, tolerance);
        }
        if number > 0 && figure.bone(finger[2], &finger[3..]).is_none() {
            straighten_last_bone(figure, finger[1], finger[2], line);
        }
    }
}

/// A last bone with no tip is taken to run along the same axis of its joint as the bone before it does.
fn straighten_last_bone(figure: &mut Figure, before: Landmark, last: Landmark, line: Vec3) {
    const SAME_AXES: f32 = 1.2;
    let (Some(from), Some(to)) = (figure.joint(before), figure.joint(last)) else { return };
    let carried = figure.world[to].rotation * figure.world[from].rotation.conjugate();
    let along = figure.direction(before, last).map(|along| carried * along);
    aim(figure, last, along.filter(|&along| angle_between(along, line) < SAME_AXES), line, FINGER_TOLERANCE);
}

/// The foot's rotation in the world when it stands flat.
fn resting_foot(figure: &Figure, side: Side) -> Option<Quat> {
    let foot = figure.world[figure.joint(side.of(LeftFoot))?].rotation;
    let along = figure.direction(side.of(LeftUpperLeg), side.of(LeftFoot)).unwrap_or(Vec3::NEG_Y);
    let spread = signed_angle(along, Vec3::NEG_Y, Vec3::Z);
    Some(if spread.abs() > SWUNG_OUT { Quat::from_rotation_z(spread) * foot } else { foot })
}

/// Gives the foot the rotation at which it stands `flat`, and points it forward.
pub(super) fn plant_foot(figure: &mut Figure, side: Side, flat: Option<Quat>) {
    let Some((foot, flat)) = figure.joint(side.of(LeftFoot)).zip(flat) else { return };
    figure.orient(foot, flat);
    let Some(along) = figure.bone(side.of(LeftFoot), &[side.of(LeftToes), side.of(LeftToeTip)]) else { return };
    let yaw = signed_angle(along, Vec3::Z, Vec3::Y);
    // Toes behind the ankle are a heel that was taken for them.
    if along.with_y(0.0).length() > LEVEL_SHARE && (FOOT_TOLERANCE..std::f32::consts::FRAC_PI_2).contains(&yaw.abs()) {
        figure.turn(foot, Quat::from_rotation_y(yaw));
    }
}
