//! Faults that users of other tools report, found and mended, offline and live.

use glam::{Quat, Vec3};
use posewright_core::Landmark::{self, *};
use posewright_core::{Clip, Cue, Frame, JointState, Points};
use posewright_library::{Library, LibraryBuilder};
use posewright_repair::{LiveRepair, Method, Repaired, Selection, repair_clip, repair_take};
use posewright_sample::{Action, sense};

use crate::{errors, in_place, largest, mean, performance, remove, repaired, take_of};

const LEGS: [Landmark; 6] = [LeftLowerLeg, LeftFoot, LeftToes, RightLowerLeg, RightFoot, RightToes];

fn count(result: &Repaired, joint: Landmark, frames: std::ops::Range<usize>, state: JointState) -> usize {
    frames.filter(|&frame| result.report.verdict(frame, joint).unwrap().state == state).count()
}

fn library_of(action: Action) -> Library {
    let mut builder = LibraryBuilder::new();
    builder.add_clip("clip", &action.clip(8.0, 30.0)).unwrap();
    builder.build().unwrap()
}

/// The largest second difference of a joint's path, in metres.
fn worst_jolt(clip: &Clip, joint: Landmark) -> f32 {
    let path: Vec<Vec3> = clip.points().map(|points| points[joint]).collect();
    largest(&path.windows(3).map(|three| (three[0] - 2.0 * three[1] + three[2]).length()).collect::<Vec<_>>())
}

#[test]
fn a_wrist_far_off_at_full_confidence_is_doubted_and_repaired() {
    let (truth, mut frames) = performance(Action::Walk, 6.0, 0.005);
    frames[100..115].iter_mut().for_each(|frame| frame.points[LeftHand] += Vec3::new(0.25, 0.25, 0.19));
    for (method, live) in
        [Method::Motion, Method::Nearest].into_iter().flat_map(|method| [(method, false), (method, true)])
    {
        let mut options = in_place(live);
        options.method = method;
        let result = repaired(&frames, &options);
        assert!(
            (100..115).all(|frame| result.report.verdict(frame, LeftHand).unwrap().confidence < 0.5),
            "{method:?} {live}"
        );
        assert_eq!(count(&result, LeftHand, 120..181, JointState::Trusted), 61, "{method:?} {live}");
        assert!(mean(&errors(&result.clip, &truth, LeftHand)[100..115]) < 0.08, "{method:?} {live}");
        assert!(worst_jolt(&result.clip, LeftHand) < 0.07, "{method:?} {live}");
    }
}

#[test]
fn a_correct_elbow_is_kept_whatever_the_sensor_thinks_of_it() {
    let (truth, mut frames) = performance(Action::Wave, 5.0, 0.004);
    for visibility in [1.0, 0.2] {
        frames.iter_mut().for_each(|frame| frame.set(RightLowerArm, frame.points[RightLowerArm], visibility));
        for live in [false, true] {
            let result = repaired(&frames, &in_place(live));
            assert_eq!(result.report.share(JointState::Trusted), 1.0, "{visibility} {live}");
            assert!(mean(&errors(&result.clip, &truth, RightLowerArm)) < 0.012);
        }
    }
}

#[test]
fn a_missing_toe_follows_its_foot_and_is_listed() {
    let (truth, mut frames) = performance(Action::Walk, 6.0, 0.004);
    remove(&mut frames[60..120], &[LeftToes]);
    for live in [false, true] {
        let result = repaired(&frames, &in_place(live));
        assert!(mean(&errors(&result.clip, &truth, LeftToes)[60..120]) < 0.04);
        let runs: Vec<_> = result.report.runs().into_iter().map(|run| (run.joint, run.frames, run.state)).collect();
        assert_eq!(runs, [(LeftToes, 60..120, JointState::Undetected)]);
    }
}

fn assert_standing(clip: &Clip) {
    for points in clip.points() {
        for (hip, foot) in [(LeftUpperLeg, LeftFoot), (RightUpperLeg, RightFoot)] {
            assert!((points[hip] - points[foot]).normalize().y > 0.9 && points[hip].distance(points[foot]) > 0.7);
        }
    }
}

fn assert_upper_body_kept(clip: &Clip, truth: &[Points]) {
    for joint in [Hips, Spine, Head, LeftHand, RightHand] {
        assert!(mean(&errors(clip, truth, joint)) < 0.015, "{joint}");
    }
}

#[test]
fn legs_that_are_never_seen_are_invented() {
    let (truth, mut frames) = performance(Action::Wave, 5.0, 0.004);
    remove(&mut frames, &LEGS);
    for live in [false, true] {
        let result = repaired(&frames, &in_place(live));
        assert_upper_body_kept(&result.clip, &truth);
        assert_standing(&result.clip);
        assert!(LEGS.iter().all(|&joint| count(&result, joint, 0..151, JointState::Undetected) == 151));
    }
}

#[test]
fn invented_legs_stand_still_under_a_sway_and_step_under_a_walk() {
    let speeds = |action: Action| {
        let (_, mut frames) = performance(action, 6.0, 0.004);
        remove(&mut frames, &LEGS);
        let feet: Vec<Vec3> =
            repaired(&frames, &in_place(false)).clip.points().map(|points| points[LeftFoot]).collect();
        feet[30..].windows(2).map(|pair| pair[0].distance(pair[1]) * 30.0).collect::<Vec<_>>()
    };
    assert!(largest(&speeds(Action::Wave)) < 0.1);
    let walking = speeds(Action::Walk);
    assert!(walking.iter().filter(|&&speed| speed < 0.3).count() > walking.len() / 4 && mean(&walking) > 1.0);
}

#[test]
fn invented_legs_stay_on_the_floor_when_the_sitter_gets_up_and_leave_it_in_a_hop() {
    let (_, mut frames) = performance(Action::Stand, 8.0, 0.003);
    remove(&mut frames, &LEGS);
    for (index, frame) in frames.iter_mut().enumerate() {
        let seconds = index as f32 / 30.0;
        let risen = 0.45 * posewright_core::stats::smoothstep(1.5, 2.3, seconds);
        let hop = (0.3 - 4.9 * (seconds - 6.5).powi(2)).max(0.0);
        frame.points = frame.points.map(|point| point + Vec3::Y * (risen + hop));
    }
    let clip = repaired(&frames, &Default::default()).clip;
    let toes: Vec<f32> = clip.points().map(|points| points[LeftToes].y.min(points[RightToes].y)).collect();
    assert!(largest(&toes[..180]) < 0.08 && toes[195] > 0.2, "{}, {}", largest(&toes[..180]), toes[195]);
}

#[test]
fn guessed_shins_above_the_hips_are_rejected() {
    let (truth, mut frames) = performance(Action::Wave, 5.0, 0.004);
    for frame in &mut frames {
        for (index, joint) in LEGS.into_iter().enumerate() {
            let hip = frame.points[if index < 3 { LeftUpperLeg } else { RightUpperLeg }];
            let guess = [Vec3::new(0.0, 0.1, 0.15), Vec3::new(0.0, 0.35, 0.1), Vec3::new(0.0, 0.4, 0.05)][index % 3];
            frame.set(joint, hip + guess, 0.05);
        }
    }
    for live in [false, true] {
        let result = repaired(&frames, &in_place(live));
        assert_upper_body_kept(&result.clip, &truth);
        assert_standing(&result.clip);
        assert!(LEGS.iter().all(|&joint| count(&result, joint, 0..151, JointState::Replaced) == 151));
    }
}

#[test]
fn legs_that_a_kinect_only_infers_are_replaced_unless_it_infers_everything() {
    let (_, mut frames) = performance(Action::Wave, 4.0, 0.004);
    for (joints, replaced) in [(&LEGS[..], 121), (Landmark::BODY, 0)] {
        frames.iter_mut().for_each(|frame| joints.iter().for_each(|&joint| frame.set(joint, frame.points[joint], 0.5)));
        for live in [false, true] {
            let result = repaired(&frames, &in_place(live));
            assert_standing(&result.clip);
            assert_eq!(count(&result, LeftFoot, 0..121, JointState::Replaced), replaced, "live {live}");
        }
    }
}

#[test]
fn a_false_glimpse_of_hidden_legs_is_not_believed() {
    let (_, mut frames) = performance(Action::Wave, 5.0, 0.004);
    let crouched = performance(Action::Squat, 5.0, 0.0).0.into_iter().min_by(|a, b| a[Hips].y.total_cmp(&b[Hips].y));
    let crouched = crouched.unwrap();
    for (index, frame) in frames.iter_mut().enumerate() {
        for joint in LEGS {
            let is_glimpsed = index < if matches!(joint, LeftLowerLeg | RightLowerLeg) { 45 } else { 25 };
            frame.set(
                joint,
                frame.points[Hips] + crouched[joint] - crouched[Hips],
                if is_glimpsed { 1.0 } else { 0.5 },
            );
        }
    }
    assert_standing(&repaired(&frames, &in_place(false)).clip);
}

#[test]
fn a_body_that_hovers_on_stretching_legs_is_stood_up_and_one_that_sits_or_swings_is_not() {
    let replaced = |bob: f32, stretch: f32| {
        let (_, mut frames) = performance(Action::Stand, 5.0, 0.003);
        for (index, frame) in frames.iter_mut().enumerate() {
            let seconds = index as f32 / 30.0;
            for hip in [LeftUpperLeg, RightUpperLeg] {
                let (at, scale) = (frame.points[hip], 1.0 + stretch * (2.0 * seconds).sin());
                let legs = if hip == LeftUpperLeg { &LEGS[..3] } else { &LEGS[3..] };
                for (&joint, (up, ahead)) in legs.iter().zip([(0.05, 0.42), (-0.1, 0.8), (-0.02, 0.92)]) {
                    frame.points[joint] = at + Vec3::new(0.0, up, ahead) * scale;
                }
            }
            frame.points = frame.points.map(|point| point + Vec3::new(0.5, bob * (2.5 * seconds).sin(), 2.0));
        }
        count(&repaired(&frames, &in_place(false)), LeftLowerLeg, 0..151, JointState::Replaced)
    };
    assert_eq!(replaced(0.25, 0.15), 151);
    let (sitting, swinging) = (replaced(0.0, 0.15), replaced(0.25, 0.0));
    assert!(sitting < 75 && swinging < 75, "{sitting}, {swinging}");
}

#[test]
fn a_frozen_hand_and_a_spike_are_found() {
    let (truth, mut frames) = performance(Action::JumpingJacks, 6.0, 0.004);
    let stuck = frames[100].points[RightHand];
    frames[100..125].iter_mut().for_each(|frame| frame.points[RightHand] = stuck);
    frames[50].points[LeftFoot] += Vec3::new(0.2, 0.2, 0.0);
    frames[70].points[Head] += Vec3::new(0.3, 0.0, 0.0);
    for live in [false, true] {
        let result = repaired(&frames, &in_place(live));
        assert_eq!(result.report.verdict(110, RightHand).unwrap().cue, Some(Cue::Frozen));
        assert!(mean(&errors(&result.clip, &truth, RightHand)[100..125]) < 0.08);
        assert!(errors(&result.clip, &truth, LeftFoot)[50] < 0.06 && errors(&result.clip, &truth, Head)[70] < 0.04);
    }
}

#[test]
fn fast_and_strange_motion_is_left_alone() {
    for action in Action::ALL {
        for live in [false, true] {
            let result = repaired(&performance(action, 5.0, 0.004).1, &in_place(live));
            assert!(result.report.share(JointState::Replaced) < 0.005, "{action:?} {live}: {:?}", result.report.runs());
        }
    }
}

#[test]
fn the_takes_own_repetitions_and_a_library_each_help() {
    let gap_error = |first: usize, library: Option<Library>| {
        let (truth, mut frames) = performance(Action::Wave, 8.0, 0.003);
        remove(&mut frames[170..190], &[RightLowerArm, RightHand]);
        let mut options = in_place(false);
        options.library = library;
        let last = if first == 0 { frames.len() } else { 194 };
        mean(
            &errors(&repaired(&frames[first..last], &options).clip, &truth[first..], RightHand)
                [170 - first..190 - first],
        )
    };
    let alone = gap_error(166, None);
    assert!(gap_error(0, None) < 0.7 * alone);
    assert!(gap_error(166, Some(library_of(Action::Wave))) < 0.7 * alone);
    assert!(gap_error(166, Some(library_of(Action::Cartwheel))) < 1.1 * alone);
}

#[test]
fn a_rigs_own_rotations_are_repaired_and_it_stays_what_it_was() {
    let clip = Action::Walk.clip(6.0, 30.0);
    let truth: Vec<Points> = clip.points().collect();
    let mut poses = clip.all_poses().to_vec();
    for pose in poses.chunks_exact_mut(clip.skeleton().joint_count()).take(120).skip(100) {
        pose[LeftUpperArm.index()].rotation = Quat::from_rotation_z(1.1) * pose[LeftUpperArm.index()].rotation;
    }
    for live in [false, true] {
        let result = repair_clip(&clip.with_poses(poses.clone()).unwrap(), &in_place(live), &mut |_| {}).unwrap();
        assert_eq!((result.clip.skeleton(), result.clip.frame_count()), (clip.skeleton(), clip.frame_count()));
        assert!(mean(&errors(&result.clip, &truth, LeftHand)[100..120]) < 0.08);
        assert!(mean(&errors(&result.clip, &truth, RightHand)) < 0.003);
    }
}

#[test]
fn the_frame_rate_does_not_change_the_result() {
    let at = |fps: usize| {
        let mut frames = sense(&Action::Walk.clip(5.0, fps as f64), 0.0, 1);
        frames[3 * fps..3 * fps + fps / 2].iter_mut().for_each(|frame| frame.points[LeftHand] += Vec3::splat(0.25));
        let take = posewright_core::Take::from_frames(&frames, 1.0 / fps as f64).unwrap();
        repair_take(&take, &in_place(false), &mut |_| {}).unwrap().clip
    };
    let (slow, fast) = (at(30), at(120));
    assert!((slow.duration() - fast.duration()).abs() < 1e-9);
    assert!(largest(&errors(&slow, &fast.points().step_by(4).collect::<Vec<_>>(), LeftHand)) < 0.02);
}

#[test]
fn strength_zero_and_protection_keep_a_fault_and_forcing_replaces_a_sound_joint() {
    let (truth, mut frames) = performance(Action::Walk, 5.0, 0.003);
    frames[100..115].iter_mut().for_each(|frame| frame.points[LeftHand] += Vec3::new(0.2, 0.2, 0.1));
    for live in [false, true] {
        let (mut idle, mut marked) = (in_place(live), in_place(live));
        idle.strength = 0.0;
        marked.protect.push(Selection::new(vec![LeftLowerArm, LeftHand], 3.0..=4.0));
        marked.force.push(Selection::new(vec![RightHand], 1.0..=1.5));
        for result in [&idle, &marked].map(|options| repaired(&frames, options)) {
            assert_eq!(count(&result, LeftHand, 100..115, JointState::Trusted), 15);
            assert!(mean(&errors(&result.clip, &truth, LeftHand)[100..115]) > 0.2);
        }
        assert_eq!(count(&repaired(&frames, &marked), RightHand, 0..90, JointState::Replaced), 16);
    }
}

#[test]
fn live_repair_ignores_later_frames() {
    let frames: Vec<Frame> = posewright_sample::example_take().frames().collect();
    let shown =
        |count: usize| repair_take(&take_of(&frames[..count]), &in_place(true), &mut |_| {}).unwrap().streamed.unwrap();
    let (early, whole) = (shown(60), shown(frames.len()));
    assert!((0..60).all(|frame| early.positions(frame) == whole.positions(frame)));
}

#[test]
fn a_warm_live_step_allocates_nothing() {
    let frames: Vec<Frame> = posewright_sample::example_take().frames().collect();
    for (method, library) in [(Method::Motion, Some(library_of(Action::Walk))), (Method::Nearest, None)] {
        let mut options = in_place(true);
        (options.method, options.library) = (method, library);
        let mut live = LiveRepair::new(1.0 / 30.0, &options).unwrap();
        let mut play = || frames.iter().for_each(|frame| assert!(live.step(frame).has_body()));
        play();
        assert_eq!(allocation_counter::measure(|| (0..5).for_each(|_| play())).count_total, 0);
    }
}

#[test]
fn an_empty_room_gives_a_standing_pose_and_a_lost_body_is_bridged() {
    let (truth, mut frames) = performance(Action::Walk, 4.0, 0.003);
    frames[..10].fill(Frame::default());
    frames[60..66].fill(Frame::default());
    for live in [false, true] {
        let result = repaired(&frames, &in_place(live));
        assert_eq!(result.clip.frame_count(), frames.len());
        assert!(largest(&errors(&result.clip, &truth, Hips)[60..70]) < if live { 0.16 } else { 0.04 });
        assert_eq!(count(&result, Hips, 0..frames.len(), JointState::Undetected), 16);
    }
}
