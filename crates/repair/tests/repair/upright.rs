//! A level take stays level whatever the performer does in it, and a tilted one is levelled.

use std::f32::consts::FRAC_PI_2;

use glam::{Quat, Vec3};
use posewright_core::Landmark::{self, *};
use posewright_core::stats::smoothstep;
use posewright_core::{Axis, Frame, Limb, Points, Take};
use posewright_motion::ik;
use posewright_repair::{RepairOptions, Repaired, repair_take};
use posewright_sample::Action;

use crate::world::{filmed, hip_centred, options, seen_through};
use crate::{performance, repaired, take_of};

/// Where a camera on a desk has the middle of the floor.
const ACROSS_THE_ROOM: Vec3 = Vec3::new(0.3, -0.9, 3.0);

/// The degrees by which the result's up misses the take's true `up`, at the end.
fn miss(result: &Repaired, up: Vec3) -> f32 {
    (result.to_sensor(usize::MAX, Vec3::Y) - result.to_sensor(usize::MAX, Vec3::ZERO)).angle_between(up).to_degrees()
}

fn assert_up(frames: &[Frame], up: Vec3, degrees: f32, what: &str) {
    for live in [false, true] {
        let missed = miss(&repaired(frames, &options(live)), up);
        assert!(missed < degrees, "{what}, live {live}: {missed} degrees");
    }
}

fn moved(frames: &[Frame], turn: Quat, shift: Vec3) -> Vec<Frame> {
    seen_through(frames, |_, _, at| turn * at + shift)
}

fn posed(action: Action, seconds: f64, pose: impl Fn(f32, &mut Points)) -> Vec<Frame> {
    let mut frames = performance(action, seconds, 0.001).1;
    frames.iter_mut().enumerate().for_each(|(index, frame)| pose(index as f32 / 30.0, &mut frame.points));
    frames
}

/// Turns the body about its ankles, forwards for a positive `angle`, and leaves the feet flat.
fn lean(points: &mut Points, angle: f32) {
    let (ankles, toes) = (points.middle(LeftFoot), [points[LeftToes], points[RightToes]]);
    *points = points.map(|at| ankles + Quat::from_rotation_x(angle) * (at - ankles));
    [points[LeftToes], points[RightToes]] = toes;
}

/// Lays the body this `share` of the way onto its back, a metre from the origin.
fn lie(points: &mut Points, share: f32) {
    *points = points.map(|at| Quat::from_rotation_x(-FRAC_PI_2 * share) * at + Vec3::new(0.0, 0.08, 1.0) * share);
}

/// Puts the end of a limb at `goal`, with its hinge towards `pole`.
fn reach(points: &mut Points, limb: Limb, goal: Vec3, pole: Vec3) {
    let [root, middle, end, _] = limb.joints();
    let lengths = [points[root].distance(points[middle]), points[middle].distance(points[end])];
    let found = ik::two_bone(points[root], lengths, goal, pole);
    (points[middle], points[end]) = (found.middle, found.end);
}

fn push_ups() -> Vec<Frame> {
    posed(Action::Stand, 6.0, |time, points| {
        let toes = points.middle(LeftToes);
        *points = points.map(|at| toes + Quat::from_rotation_x(1.33 + 0.1 * (3.0 * time).sin()) * (at - toes));
        for arm in Limb::ARMS {
            reach(points, arm, Vec3::new(0.27 * arm.side().sign(), 0.03, 1.4), Vec3::NEG_Z);
        }
    })
}

#[test]
fn a_take_that_stands_and_then_lies_for_half_a_minute_is_left_as_it_is() {
    let frames = posed(Action::Stand, 36.0, |time, points| lie(points, smoothstep(3.0, 4.0, time)));
    assert_up(&frames, Vec3::Y, 0.1, "on a floor at zero");
    assert_up(&moved(&frames, Quat::IDENTITY, ACROSS_THE_ROOM), Vec3::Y, 0.1, "across the room");
}

#[test]
fn a_take_that_only_lies_or_does_push_ups_is_not_stood_on_end() {
    for (what, frames) in [("lying", posed(Action::Stand, 6.0, |_, points| lie(points, 1.0))), ("push-ups", push_ups())]
    {
        for heading in [0.0, 0.7, FRAC_PI_2, 3.1] {
            let frames = moved(&frames, Quat::from_rotation_y(heading), Vec3::ZERO);
            assert_up(&frames, Vec3::Y, 0.1, &format!("{what}, heading {heading}"));

            // As MediaPipe's world landmarks are: with a face, the hips subtracted, and Y down.
            let mut tracked = moved(&hip_centred(&frames), Quat::from_rotation_x(std::f32::consts::PI), Vec3::ZERO);
            tracked.iter_mut().for_each(|frame| frame.points[Nose] = frame.points[Head]);
            assert_up(&tracked, Vec3::NEG_Y, 0.1, &format!("{what}, tracked, heading {heading}"));
        }
    }
}

#[test]
fn push_ups_stay_down_before_a_tilted_sensor_and_in_an_image() {
    let frames = moved(&push_ups(), Quat::from_rotation_y(FRAC_PI_2), Vec3::NEG_X * 0.7);
    let tilt = Quat::from_rotation_z(0.3);
    assert_up(&moved(&frames, tilt, ACROSS_THE_ROOM), tilt * Vec3::Y, 4.0, "tilted");
    for live in [false, true] {
        let image: Take = filmed(&frames, 16.0 / 9.0);
        for points in repair_take(&image, &options(live), &mut |_| {}).unwrap().clip.points() {
            assert!((points[Neck] - points[Hips]).normalize().y.abs() < 0.45, "live {live}");
        }
    }
}

#[test]
fn leaning_on_a_wall_and_sitting_on_a_high_stool_are_no_tilt() {
    for angle in [-0.37, -0.2, 0.3] {
        assert_up(&posed(Action::Wave, 4.0, |_, points| lean(points, angle)), Vec3::Y, 0.1, &format!("lean {angle}"));
    }
    let perched = posed(Action::Wave, 8.0, |_, points| {
        let stays = |joint: Landmark| matches!(joint, LeftToes | RightToes);
        let before = *points;
        for &joint in Landmark::BODY.iter().filter(|&&joint| !stays(joint)) {
            points[joint] += Vec3::new(0.0, -0.09, -0.33);
        }
        Limb::LEGS.into_iter().for_each(|leg| reach(points, leg, before[leg.joints()[2]], Vec3::Z));
    });
    assert_up(&perched, Vec3::Y, 0.1, "on a stool");
}

#[test]
fn a_walk_up_a_ramp_keeps_its_rise() {
    let frames = posed(Action::Walk, 5.0, |_, points| {
        let before = *points;
        *points = points.map(|at| at + Vec3::Y * (0.15 * before[Hips].z - 0.03));
        for leg in Limb::LEGS {
            let [_, _, ankle, toes] = leg.joints();
            let on_ramp = |at: Vec3| at + Vec3::Y * 0.15 * at.z;
            reach(points, leg, on_ramp(before[ankle]), Vec3::Z);
            points[toes] = points[ankle] + on_ramp(before[toes] - before[ankle]);
        }
    });
    assert_up(&frames, Vec3::Y, 0.1, "a ramp");
    let result: Vec<Points> = repaired(&frames, &options(false)).clip.points().collect();
    let (rise, truth) =
        (result[150][Hips].y - result[0][Hips].y, frames[150].points[Hips].y - frames[0].points[Hips].y);
    assert!((rise - truth).abs() < 0.08, "{rise} m for {truth}");
}

#[test]
fn a_stream_that_opens_with_a_sprint_or_a_squat_is_levelled_by_what_follows() {
    let stand = performance(Action::Stand, 6.0, 0.003).1;
    // Low and leaning by 30 degrees, at 4.8 m/s.
    let sprint: Vec<Frame> = posed(Action::Walk, 12.0, |_, points| {
        let before = *points;
        let hips = points[Hips] + Vec3::new(0.0, -0.14, 0.2);
        *points = points.map(|at| hips + Quat::from_rotation_x(0.52) * (at - before[Hips]));
        for leg in Limb::LEGS {
            let [_, _, ankle, toes] = leg.joints();
            reach(points, leg, before[ankle], Vec3::Z);
            points[toes] = points[ankle] + before[toes] - before[ankle];
        }
    })
    .into_iter()
    .step_by(4)
    .collect();
    assert_up(&sprint, Vec3::Y, 0.1, "a sprint");

    let crouch = vec![performance(Action::Squat, 1.5, 0.003).1[44]; 120];
    let tilt = Quat::from_rotation_x(0.2);
    assert_up(&moved(&[crouch, stand].concat(), tilt, ACROSS_THE_ROOM), tilt * Vec3::Y, 2.5, "a squat");
}

#[test]
fn other_axes_are_found_with_or_without_a_floor_at_zero() {
    for action in [Action::Wave, Action::Walk, Action::Squat, Action::Cartwheel] {
        let frames = performance(action, 4.0, 0.002).1;
        for (axis, shift) in [Axis::Z, Axis::NegY].into_iter().flat_map(|it| [(it, Vec3::ZERO), (it, ACROSS_THE_ROOM)])
        {
            let turn = axis.to_y_up().conjugate();
            assert_up(
                &moved(&frames, turn, turn * shift),
                axis.vector(),
                2.0,
                &format!("{action:?}, {axis} up, at {shift}"),
            );
        }
    }
}

#[test]
fn a_given_axis_holds_against_the_tilt_and_a_found_one_does_not() {
    let tilt = Quat::from_rotation_x(0.3);
    let take = take_of(&moved(&performance(Action::Walk, 4.0, 0.003).1, tilt, ACROSS_THE_ROOM));
    for live in [false, true] {
        let repair = |up| {
            let mut options: RepairOptions = options(live);
            options.solve.up = up;
            repair_take(&take, &options, &mut |_| {}).unwrap()
        };
        assert!(miss(&repair(Some(Axis::Y)), Vec3::Y) < 0.1, "live {live}");
        assert!(miss(&repair(None), tilt * Vec3::Y) < 2.0, "live {live}");
    }
}
