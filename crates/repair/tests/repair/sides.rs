//! Left and right exchanged by the sensor.

use std::ops::Range;

use glam::{Quat, Vec3};
use posewright_core::Landmark::{self, *};
use posewright_core::stats::smoothstep;
use posewright_core::{Cue, Frame, Limb, Take};
use posewright_motion::ik;
use posewright_repair::{Handedness, RepairOptions, Repaired, repair_take};
use posewright_sample::{Action, sense};

use crate::{errors, in_place, mean, performance, remove, repaired};

const JITTER: f32 = 0.006;
const LEGS: &[Landmark] = &[LeftUpperLeg, LeftLowerLeg, LeftFoot, LeftToes];
const ARMS: &[Landmark] = &[LeftUpperArm, LeftLowerArm, LeftHand];
const BODY: &[Landmark] = &[LeftUpperArm, LeftLowerArm, LeftHand, LeftUpperLeg, LeftLowerLeg, LeftFoot, LeftToes];

fn exchange(frames: &mut [Frame], joints: &[Landmark]) {
    for Frame { points, .. } in frames {
        for &left in joints {
            (points[left], points[left.mirrored()]) = (points[left.mirrored()], points[left]);
        }
    }
}

/// The frames in which any joint is reported as exchanged.
fn restored_frames(Repaired { report, .. }: &Repaired) -> Vec<usize> {
    let frames = report.verdicts.chunks(report.joints.len()).enumerate();
    frames.filter(|(_, joints)| joints.iter().any(|joint| joint.cue == Some(Cue::Swapped))).map(|(at, _)| at).collect()
}

fn assert_restored(frames: &[Frame], live: bool, during: Range<usize>) -> Repaired {
    let result = repaired(frames, &in_place(live));
    assert_eq!(restored_frames(&result), during.collect::<Vec<_>>(), "live {live}");
    result
}

fn assert_left_alone(frames: &[Frame]) {
    assert_restored(frames, false, 0..0);
    assert_restored(frames, true, 0..0);
}

#[test]
fn legs_exchanged_for_five_frames_and_all_sides_for_a_second_are_restored() {
    for (joints, during) in [(&LEGS[1..], 40..45), (BODY, 40..70)] {
        let (truth, mut frames) = performance(Action::Walk, 4.0, JITTER);
        exchange(&mut frames[during.clone()], joints);
        for live in [false, true] {
            let result = assert_restored(&frames, live, during.clone());
            for joint in [LeftFoot, RightFoot, LeftHand] {
                let error = mean(&errors(&result.clip, &truth, joint)[during.clone()]);
                assert!(error < 0.05, "{joint}, live {live}: {error} m");
            }
        }
    }
}

#[test]
fn every_kind_is_found_for_one_frame_or_to_the_end() {
    for joints in [&LEGS[2..], &LEGS[1..], LEGS, &ARMS[2..], &ARMS[1..], ARMS, BODY] {
        for during in [45..46, 45..121] {
            let (_, mut frames) = performance(Action::Squat, 4.0, JITTER);
            exchange(&mut frames[during.clone()], joints);
            assert_restored(&frames, false, during.clone());
            assert_restored(&frames, true, during);
        }
    }
}

#[test]
fn a_take_may_open_exchanged_and_a_stream_then_changes_its_mind() {
    for joints in [&LEGS[1..], BODY] {
        let (_, mut frames) = performance(Action::Walk, 4.0, JITTER);
        exchange(&mut frames[..30], joints);
        assert_restored(&frames, false, 0..30);
        assert!(restored_frames(&repaired(&frames, &in_place(true))).iter().all(|&frame| frame < 60));
    }
}

#[test]
fn an_exchange_that_starts_while_the_legs_are_hidden_is_found() {
    let (_, mut frames) = performance(Action::Walk, 4.0, JITTER);
    exchange(&mut frames[45..90], &LEGS[1..]);
    remove(&mut frames[30..50], &[LeftLowerLeg, LeftFoot, LeftToes, RightLowerLeg, RightFoot, RightToes]);
    assert_restored(&frames, false, 50..90);
}

#[test]
fn the_frame_rate_and_the_size_of_the_body_do_not_matter() {
    for (fps, size) in [(15, 1.0), (120, 1.0), (30, 0.55)] {
        let mut frames = sense(&Action::Walk.clip(3.0, fps as f64), JITTER, 3);
        frames.iter_mut().for_each(|frame| frame.points = frame.points.map(|point| point * size));
        exchange(&mut frames[fps..2 * fps], &LEGS[1..]);
        let take = Take::from_frames(&frames, 1.0 / fps as f64).unwrap();
        let result = repair_take(&take, &in_place(false), &mut |_| {}).unwrap();
        assert_eq!(restored_frames(&result), (fps..2 * fps).collect::<Vec<_>>(), "{fps} fps, size {size}");
    }
}

#[test]
fn turns_cartwheels_and_mirrored_takes_are_left_alone() {
    for action in [Action::Turn, Action::Cartwheel, Action::Punch] {
        let (_, mut frames) = performance(action, 4.0, 0.015);
        assert_left_alone(&frames);
        exchange(&mut frames, BODY);
        assert_left_alone(&frames);
    }
}

#[test]
fn a_back_that_is_turned_for_most_of_a_take_is_no_mirror() {
    let (_, mut frames) = performance(Action::Wave, 10.0, JITTER);
    // The performer stands 3 m along Z and soon turns away from the sensor, which from then on exchanges the sides.
    for (index, frame) in frames.iter_mut().enumerate() {
        let turn = Quat::from_rotation_y(std::f32::consts::PI * smoothstep(50.0, 30.0, index as f32));
        frame.points = frame.points.map(|point| turn * point + Vec3::new(0.0, -1.0, 3.0));
    }
    exchange(&mut frames[40..], BODY);
    let result = repaired(&frames, &RepairOptions::default());
    assert_eq!(restored_frames(&result), (40..frames.len()).collect::<Vec<_>>());

    let mut stated = in_place(false);
    stated.solve.handedness = Some(Handedness::Right);
    assert_eq!(restored_frames(&repaired(&frames[60..], &stated)).len(), frames.len() - 60);
}

#[test]
fn a_pirouette_of_three_turns_a_second_is_left_alone() {
    let (_, mut frames) = performance(Action::Stand, 3.0, JITTER);
    for (index, frame) in frames.iter_mut().enumerate() {
        let turn = Quat::from_rotation_y(index.saturating_sub(20) as f32 * std::f32::consts::TAU / 10.0);
        frame.points = frame.points.map(|point| turn * point);
    }
    assert_left_alone(&frames);
}

#[test]
fn ankles_and_wrists_that_stay_crossed_are_left_alone() {
    let (_, mut frames) = performance(Action::Stand, 30.0, JITTER);
    for (index, Frame { points, .. }) in frames.iter_mut().enumerate() {
        for limb in Limb::ALL {
            let ([root, middle, end, tip], sign) = (limb.joints(), limb.side().sign());
            let (crossed, pole) = if limb.is_leg() {
                (Vec3::new(-0.07 * sign, points[end].y + 0.02, 0.05 * sign), Vec3::Z)
            } else {
                (points[Chest] + Vec3::new(-0.1 * sign, -0.05, 0.2), Vec3::new(sign, -1.0, 0.0))
            };
            let goal = points[end].lerp(crossed, (index as f32 / 30.0).min(1.0));
            let lengths = [points[root].distance(points[middle]), points[middle].distance(points[end])];
            let (found, last) = (ik::two_bone(points[root], lengths, goal, pole), points[tip] - points[end]);
            (points[middle], points[end], points[tip]) = (found.middle, found.end, found.end + last);
        }
    }
    assert_left_alone(&frames);
}

#[test]
fn one_leg_that_jumps_onto_the_other_is_no_exchange() {
    let (_, mut frames) = performance(Action::Walk, 3.0, JITTER);
    for Frame { points, .. } in &mut frames[40..60] {
        LEGS[1..].iter().for_each(|&left| points[left] = points[left.mirrored()] - Vec3::X * 0.03);
    }
    assert_left_alone(&frames);
}
