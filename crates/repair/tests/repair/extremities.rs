//! Heads, hands, fingers and feet, from the points that sensors put on them.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec3};
use posewright_core::Landmark::{self, *};
use posewright_core::stats::smoothstep;
use posewright_core::{Clip, Frame, Side, rotation};
use posewright_repair::solve;
use posewright_sample::Action;

use crate::{in_place, largest, mean, remove, repaired, take_of};

const FRAMES: usize = 120;
const FACE: [(Landmark, Vec3); 5] = [
    (Nose, Vec3::new(0.0, 0.0, 0.11)),
    (LeftEar, Vec3::new(0.075, 0.03, 0.0)),
    (RightEar, Vec3::new(-0.075, 0.03, 0.0)),
    (LeftEye, Vec3::new(0.03, 0.05, 0.08)),
    (RightEye, Vec3::new(-0.03, 0.05, 0.08)),
];
const KNUCKLES: [(Landmark, Vec3); 2] =
    [(LeftIndexProximal, Vec3::new(0.09, 0.0, 0.03)), (LeftLittleProximal, Vec3::new(0.08, 0.0, -0.03))];
const THUMB: [(Landmark, Vec3); 2] =
    [(LeftMiddleProximal, Vec3::new(0.08, 0.0, 0.0)), (LeftThumbTip, Vec3::new(0.07, -0.02, 0.055))];

/// A T-pose, changed in each frame by `change`, which is given the share of the take that has passed.
fn posed(mut change: impl FnMut(&mut Frame, f32)) -> Vec<Frame> {
    let clip = Action::Stand.clip(0.1, 30.0);
    let rest = clip.skeleton().points(&clip.skeleton().rest_world());
    let frame = |index: usize| {
        let mut frame = Frame::default();
        for &joint in Landmark::BODY {
            frame.points[joint] = rest[joint] + Vec3::Y * (0.02 - rest[LeftToes].y);
        }
        change(&mut frame, index as f32 / (FRAMES - 1) as f32);
        frame
    };
    (0..FRAMES).map(frame).collect()
}

/// Adds even noise of this half-width, in metres.
fn shake(frames: &mut [Frame], metres: f32) {
    let mut state = 7_u32;
    let mut next = || {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        ((state >> 8) as f32 / (1 << 23) as f32 - 1.0) * metres
    };
    for frame in frames {
        frame.points = frame.points.map(|point| point + Vec3::new(next(), next(), next()));
    }
}

fn solved(frames: &[Frame]) -> Clip {
    solve(&take_of(frames), &in_place(false).solve).unwrap().clip
}

fn joint(clip: &Clip, landmark: Landmark) -> usize {
    clip.skeleton().humanoid().get(landmark).unwrap()
}

fn world(clip: &Clip, frame: usize, landmark: Landmark) -> Quat {
    clip.world_pose(frame)[joint(clip, landmark)].rotation
}

/// The angle between the joint's world rotation and the truth in each frame.
fn misses(clip: &Clip, landmark: Landmark, truth: impl Fn(f32) -> Quat) -> Vec<f32> {
    let miss = |frame| rotation::distance(world(clip, frame, landmark), truth(frame as f32 / (FRAMES - 1) as f32));
    (0..FRAMES).map(miss).collect()
}

fn fastest_turn(clip: &Clip, landmark: Landmark) -> f32 {
    let turn = |frame| rotation::distance(world(clip, frame - 1, landmark), world(clip, frame, landmark));
    largest(&(1..FRAMES).map(turn).collect::<Vec<_>>())
}

fn mirrored(side: Side, left: Vec3) -> Vec3 {
    left.with_x(left.x * side.sign())
}

/// Both hands turning outwards by `angle`, with the forearms swung forward by `bend`, seen by these points.
fn turning_palms(
    bend: f32,
    angle: f32,
    marks: &[(Landmark, Vec3)],
) -> (Vec<Frame>, impl Fn(Side, f32) -> Quat + use<>) {
    let truth = move |side: Side, time: f32| {
        Quat::from_rotation_y(-bend * side.sign()) * Quat::from_rotation_x(-angle * smoothstep(0.1, 0.6, time))
    };
    let frames = posed(|frame, time| {
        for side in Side::BOTH {
            let (elbow, turn) = (frame.points[side.of(LeftLowerArm)], truth(side, time));
            let wrist = elbow + turn * (frame.points[side.of(LeftHand)] - elbow);
            frame.points[side.of(LeftHand)] = wrist;
            marks.iter().for_each(|&(mark, at)| frame.points[side.of(mark)] = wrist + turn * mirrored(side, at));
        }
    });
    (frames, truth)
}

#[test]
fn palms_turn_up_with_their_points_on_hinged_elbows() {
    for (bend, angle, marks) in [(1.5, 1.5, KNUCKLES), (1.5, -1.5, KNUCKLES), (0.0, PI, KNUCKLES), (1.5, 1.5, THUMB)] {
        let (mut frames, truth) = turning_palms(bend, angle, &marks);
        shake(&mut frames, 0.003);
        for clip in [solved(&frames), repaired(&frames, &in_place(true)).clip] {
            for side in Side::BOTH {
                let misses = misses(&clip, side.of(LeftHand), |time| truth(side, time));
                assert!(misses[FRAMES - 1] < 0.15 && largest(&misses) < 0.45, "{bend} {angle} {side:?} {misses:?}");
                for pose in clip.poses() {
                    assert!(rotation::log(pose[side.of(LeftLowerArm).index()].rotation).cross(Vec3::Y).length() < 1e-3);
                    assert!(rotation::twist_angle(pose[side.of(LeftHand).index()].rotation, Vec3::X).abs() < 1.7);
                }
            }
        }
    }
}

#[test]
fn a_hand_with_no_points_is_steady_at_a_straight_elbow_too() {
    for bend in [0.0, 1.5] {
        let (mut frames, truth) = turning_palms(bend, 0.0, &[]);
        shake(&mut frames, 0.008);
        let clip = repaired(&frames, &in_place(false)).clip;
        assert!(fastest_turn(&clip, LeftHand) < 0.1, "{bend}");
        assert!(largest(&misses(&clip, LeftHand, |time| truth(Side::Left, time))) < 0.6, "{bend}");
    }
}

#[test]
fn a_thumb_on_the_wrong_side_or_far_away_does_not_turn_the_hand() {
    let (mut frames, truth) = turning_palms(1.5, 0.0, &THUMB);
    for (index, frame) in frames.iter_mut().enumerate().skip(20).filter(|(index, _)| index % 20 < 6) {
        let wrong = if index < 80 { Vec3::new(0.07, 0.04, -0.04) } else { Vec3::Y * 0.6 };
        frame.points[LeftThumbTip] = frame.points[LeftHand] + truth(Side::Left, 0.0) * wrong;
    }
    assert!(largest(&misses(&solved(&frames), LeftHand, |time| truth(Side::Left, time))) < 0.15);
}

fn looking(truth: impl Fn(f32) -> Quat, marks: &[(Landmark, Vec3)]) -> Vec<Frame> {
    posed(|frame, time| marks.iter().for_each(|&(mark, at)| frame.points[mark] = frame.points[Head] + truth(time) * at))
}

#[test]
fn a_head_turns_nods_and_tilts_by_whichever_points_it_has() {
    let truth = |time: f32| {
        let wave = |cycles: f32| (time * cycles * TAU).sin();
        Quat::from_euler(glam::EulerRot::YXZ, wave(1.0), 0.3 * wave(2.0), 0.2 * wave(3.0))
    };
    let crown = [(Nose, Vec3::new(0.0, 0.03, 0.1)), (HeadTop, Vec3::new(0.0, 0.16, 0.02))];
    for marks in [&FACE[..], &FACE[..3], &FACE[1..], &crown] {
        let clip = solved(&looking(truth, marks));
        assert!(largest(&misses(&clip, Head, truth)) < 0.08, "{marks:?}");
        let neck = rotation::twist_angle(world(&clip, FRAMES / 4, Neck), Vec3::Y);
        assert!((0.3..0.6).contains(&neck), "{neck}");
    }
    let mut frames = looking(truth, &FACE);
    remove(&mut frames, &[Hips, Spine, Chest, Neck, Head]);
    assert!(largest(&misses(&solved(&frames), Head, truth)) < 0.08);
}

#[test]
fn a_level_gaze_is_level_and_steady_wherever_the_sensor_puts_the_nose() {
    for height in [-0.02, 0.04] {
        let mut frames = looking(|_| Quat::IDENTITY, &[(Nose, Vec3::new(0.0, height, 0.11)), FACE[1], FACE[2]]);
        shake(&mut frames, 0.008);
        let clip = repaired(&frames, &in_place(false)).clip;
        assert!(mean(&misses(&clip, Head, |_| Quat::IDENTITY)) < 0.05 && fastest_turn(&clip, Head) < 0.04);
    }
}

#[test]
fn a_head_eases_back_when_its_face_is_lost_and_returns_without_a_pop() {
    let mut frames = looking(|_| Quat::from_rotation_y(1.0), &FACE);
    remove(&mut frames[20..90], &FACE.map(|(mark, _)| mark));
    let clip = solved(&frames);
    let turn = |frame| rotation::twist_angle(world(&clip, frame, Head), Vec3::Y);
    assert!(turn(19) > 0.95 && turn(89) < 0.05 && turn(FRAMES - 1) > 0.95);
    assert!(fastest_turn(&clip, Head) < 0.35);
}

/// Both hands closing to `CURL`, as a hand tracker sees them: too large, and beside the body's wrists.
fn closing_fists() -> Vec<Frame> {
    let fingers = [("Index", 0.09, 0.03), ("Middle", 0.092, 0.01), ("Ring", 0.087, -0.01), ("Little", 0.08, -0.03)];
    posed(|frame, time| {
        for side in Side::BOTH {
            let mut put = |finger: &str, part: usize, at: Vec3| {
                let name = format!("{side:?}{finger}{}", ["Proximal", "Intermediate", "Distal", "Tip"][part]);
                frame.points[Landmark::from_name(&name).unwrap()] =
                    frame.points[side.of(LeftHand)] + Vec3::Y * 0.05 + mirrored(side, at) * 1.1;
            };
            for (finger, x, z) in fingers {
                let (mut at, mut curl) = (Vec3::new(x, 0.0, z), 0.0);
                put(finger, 0, at);
                for (bone, length) in [0.046, 0.022, 0.02].into_iter().enumerate() {
                    curl += CURL[bone] * smoothstep(0.1, 0.4, time);
                    at += Quat::from_rotation_z(-curl) * Vec3::X * length;
                    put(finger, bone + 1, at);
                }
            }
            (0..4).for_each(|part| put("Thumb", part, Vec3::new(0.028, -0.01, 0.024) + THUMB_BONE * part as f32));
        }
    })
}
const CURL: [f32; 3] = [1.4, 1.7, 1.0];
const THUMB_BONE: Vec3 = Vec3::new(0.02, -0.015, 0.02);

#[test]
fn a_fist_closes_on_measured_hinged_fingers() {
    let frames = closing_fists();
    for clip in [solved(&frames), repaired(&frames, &in_place(true)).clip] {
        assert_eq!(clip.skeleton().joints().iter().filter(|joint| !joint.is_end).count(), Landmark::BODY.len() + 30);
        let (last, points) = (clip.pose(FRAMES - 1), clip.points().last().unwrap());
        for side in Side::BOTH {
            for (left, curl) in [LeftRingProximal, LeftRingIntermediate, LeftRingDistal].into_iter().zip(CURL) {
                let turn = rotation::log(last[joint(&clip, side.of(left))].rotation);
                assert!(turn.abs_diff_eq(Vec3::NEG_Z * side.sign() * curl, 0.08), "{side:?} {left} {turn}");
            }
            let bone = |from, to| points[side.of(to)] - points[side.of(from)];
            assert!((bone(LeftRingProximal, LeftRingIntermediate).length() - 0.046 * 1.1).abs() < 0.003);
            assert!(rotation::angle_between(bone(LeftThumbProximal, LeftThumbTip), mirrored(side, THUMB_BONE)) < 0.1);
            assert!(rotation::distance(world(&clip, FRAMES - 1, side.of(LeftHand)), Quat::IDENTITY) < 0.1);
        }
    }
}

#[test]
fn a_lost_hand_relaxes_and_returns_without_a_pop() {
    let mut frames = closing_fists();
    let hand: Vec<Landmark> = Landmark::ALL.iter().copied().filter(|l| l.ancestors().any(|a| a == LeftHand)).collect();
    remove(&mut frames[50..105], &hand);
    let clip = solved(&frames);
    let knuckle = joint(&clip, LeftIndexIntermediate);
    let curl: Vec<f32> = clip.poses().map(|pose| -rotation::log(pose[knuckle].rotation).z).collect();
    assert!(curl[49] > 1.6 && (0.3..0.6).contains(&curl[104]) && curl[FRAMES - 1] > 1.6, "{curl:?}");
    assert!(curl.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 0.35), "{curl:?}");
}

#[test]
fn a_few_finger_points_make_no_fingers() {
    let clip = solved(&turning_palms(1.0, 0.0, &[KNUCKLES[0], (LeftIndexIntermediate, Vec3::X * 0.13)]).0);
    assert_eq!(clip.skeleton().humanoid().get(LeftIndexProximal), None);
}

#[test]
fn a_heel_rolls_the_foot_and_a_tip_bends_the_toes() {
    let moved = |time: f32| smoothstep(0.7, 0.9, time);
    let truth = |time: f32| Quat::from_rotation_x(0.5 * moved(time)) * Quat::from_rotation_z(0.35 * moved(time));
    let toes = |time: f32| truth(time) * Quat::from_rotation_x(-0.5 * moved(time));
    let clip = solved(&posed(|frame, time| {
        let (points, turn) = (&mut frame.points, truth(time));
        points[LeftToes] = points[LeftFoot] + turn * (points[LeftToes] - points[LeftFoot]);
        points[LeftHeel] = points[LeftFoot] + turn * Vec3::new(0.01, -0.06, -0.05);
        points[LeftToeTip] = points[LeftToes] + toes(time) * Vec3::new(0.0, -0.01, 0.06);
    }));
    assert!(largest(&misses(&clip, LeftFoot, truth)) < 0.06);
    assert!(largest(&misses(&clip, LeftToes, toes)) < 0.06);
}

#[test]
fn feet_with_no_toes_stay_flat_and_forward_in_a_squat() {
    let mut frames = crate::performance(Action::Squat, 4.0, 0.003).1;
    remove(&mut frames, &[LeftToes, RightToes]);
    let clip = solved(&frames);
    for foot in (0..FRAMES).flat_map(|frame| [LeftFoot, RightFoot].map(|foot| world(&clip, frame, foot))) {
        assert!((foot * Vec3::Y).y > 0.97 && (foot * Vec3::Z).z > 0.85, "{foot}");
    }
}

#[test]
fn a_derived_spine_shares_a_twist_and_a_stoop() {
    let mut frames = posed(|frame, time| {
        let (hips, moved) = (frame.points.middle(LeftUpperLeg), smoothstep(0.6, 0.9, time));
        let turn = Quat::from_rotation_x(0.8 * moved) * Quat::from_rotation_y(0.6 * moved);
        frame.points = frame.points.map(|at| if at.y > hips.y + 0.01 { hips + turn * (at - hips) } else { at });
    });
    remove(&mut frames, &[Hips, Spine, Chest, Neck, Head]);
    let clip = solved(&frames);
    let lean = [Hips, Spine, Chest].map(|joint| (world(&clip, FRAMES - 1, joint) * Vec3::Y).y.acos());
    assert!(lean[0] + 0.03 < lean[1] && lean[1] + 0.03 < lean[2], "{lean:?}");
    for joint in [Spine, Chest] {
        let twist = rotation::twist_angle(clip.pose(FRAMES - 1)[joint.index()].rotation, Vec3::Y);
        assert!((0.2..0.4).contains(&twist), "{joint} {twist}");
    }
}
