//! Jitter goes, and the motion stays.

use glam::Vec3;
use posewright_core::Landmark::{self, *};
use posewright_core::{Clip, Points, Take, rotation};
use posewright_repair::{RepairOptions, Selection, repair_clip, repair_take, solve};
use posewright_sample::{Action, sense};

use crate::{errors, in_place, largest, mean, performance, remove, repaired, take_of};

/// The mean acceleration of a joint's error after the first second, in metres per frame squared at 30 fps.
fn shake(clip: &Clip, truth: &[Points], joint: Landmark) -> f32 {
    let stride = (1.0 / 30.0 / clip.frame_time()).round() as usize;
    let misses = clip.points().zip(truth).map(|(found, truth)| found[joint] - truth[joint]);
    let misses: Vec<Vec3> = misses.step_by(stride).skip(30).collect();
    mean(&misses.windows(3).map(|w| (w[0] - 2.0 * w[1] + w[2]).length()).collect::<Vec<_>>())
}

fn at_strength(strength: f32, live: bool) -> RepairOptions {
    let mut options = in_place(live);
    options.strength = strength;
    options
}

#[test]
fn jitter_falls_and_more_so_with_strength() {
    let (truth, frames) = performance(Action::Squat, 6.0, 0.01);
    let raw = shake(&solve(&take_of(&frames), &in_place(false).solve).unwrap().clip, &truth, RightHand);
    for (live, share) in [(false, 0.2), (true, 0.5)] {
        let [light, usual] =
            [0.4, 1.0].map(|s| shake(&repaired(&frames, &at_strength(s, live)).clip, &truth, RightHand));
        assert!(usual < share * raw && usual < light && light < raw, "live {live}: {raw}, {light}, {usual}");
    }
}

#[test]
fn a_punch_keeps_its_reach_and_timing() {
    let (truth, frames) = performance(Action::Punch, 6.4, 0.008);
    let reach = |points: &Points| points[RightHand].z;
    let wanted: Vec<f32> = truth.iter().map(reach).collect();
    for live in [false, true] {
        let found: Vec<f32> = repaired(&frames, &in_place(live)).clip.points().map(|points| reach(&points)).collect();
        // The right fist strikes once in 48 frames.
        let gains: Vec<f32> = found.chunks(48).zip(wanted.chunks(48)).map(|(a, b)| largest(a) - largest(b)).collect();
        assert!(mean(&gains).abs() < 0.02, "live {live}: {gains:?}");
        // A delay shows as an error against the velocity.
        let speed = |i: usize| (wanted[i + 1] - wanted[i - 1]) / 2.0;
        let inner = || 1..wanted.len() - 1;
        let delay = inner().map(|i| (wanted[i] - found[i]) * speed(i)).sum::<f32>()
            / inner().map(|i| speed(i).powi(2)).sum::<f32>();
        assert!(delay.abs() < 0.1, "live {live}: {delay} frames");
    }
}

#[test]
fn exact_points_are_left_alone() {
    for action in [Action::Wave, Action::Punch, Action::JumpingJacks] {
        let (_, frames) = performance(action, 4.0, 0.0);
        for live in [false, true] {
            let untouched: Vec<Points> = repaired(&frames, &at_strength(0.0, live)).clip.points().collect();
            let moved = mean(&errors(&repaired(&frames, &in_place(live)).clip, &untouched, RightHand));
            assert!(moved < 0.002, "{action:?}, live {live}: {moved}");
        }
    }
}

#[test]
fn frame_rates_agree() {
    for live in [false, true] {
        let [slow, fast] = [30.0, 120.0].map(|fps| {
            let clip = Action::Wave.clip(6.0, fps);
            let take = Take::from_frames(&sense(&clip, 0.008, 3), 1.0 / fps).unwrap();
            let result = repair_take(&take, &in_place(live), &mut |_| {}).unwrap().clip;
            let truth: Vec<Points> = clip.points().collect();
            (mean(&errors(&result, &truth, RightHand)), shake(&result, &truth, RightHand))
        });
        assert!(fast.0 < 1.15 * slow.0 && fast.1 < 1.25 * slow.1, "live {live}: {slow:?}, {fast:?}");
    }
}

#[test]
fn a_small_spike_is_dropped_and_not_smeared() {
    let (_, mut frames) = performance(Action::Stand, 4.0, 0.002);
    let before = [false, true].map(|live| repaired(&frames, &in_place(live)).clip.points().collect::<Vec<_>>());
    frames[100].points[LeftHand].y -= 0.06;
    for (live, before) in [false, true].into_iter().zip(before) {
        let moved = largest(&errors(&repaired(&frames, &in_place(live)).clip, &before, LeftHand));
        assert!(moved < 0.01, "live {live}: {moved}");
    }
}

#[test]
fn a_lost_arm_returns_without_a_pop_and_soon() {
    let (truth, mut frames) = performance(Action::Wave, 3.0, 0.002);
    // The hand is raised while it is hidden.
    remove(&mut frames[3..45], &[RightLowerArm, RightHand]);
    let misses = errors(&repaired(&frames, &in_place(true)).clip, &truth, RightHand);
    assert!(misses[44] > 0.1 && misses[45] > 0.3 * misses[44], "{:?}", &misses[43..55]);
    assert!(largest(&misses[53..]) < 0.03, "{:?}", &misses[43..]);
}

/// `clip` with each joint turned at random by up to `radians` about each axis.
fn shaken(clip: &Clip, radians: f32) -> Clip {
    let mut state = 1_u32;
    let mut random = || {
        state = state.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
        (state >> 8) as f32 / (1 << 23) as f32 - 1.0
    };
    let mut poses = clip.all_poses().to_vec();
    for pose in &mut poses {
        pose.rotation *= rotation::exp(Vec3::new(random(), random(), random()) * radians);
    }
    clip.with_poses(poses).unwrap()
}

#[test]
fn a_shaky_rig_is_steadied_and_a_clean_one_stays() {
    let clip = Action::Punch.clip(4.0, 30.0);
    let truth: Vec<Points> = clip.points().collect();
    let mended = |clip: &Clip| repair_clip(clip, &in_place(false), &mut |_| {}).unwrap().clip;
    assert!(mean(&errors(&mended(&clip), &truth, RightHand)) < 0.001);
    let shaky = shaken(&clip, 0.015);
    let (before, after) = (shake(&shaky, &truth, Head), shake(&mended(&shaky), &truth, Head));
    assert!(after < 0.25 * before, "{before}, {after}");
}

#[test]
fn a_protected_joint_of_a_rig_keeps_its_shake() {
    let shaky = shaken(&Action::Stand.clip(3.0, 30.0), 0.015);
    let mut options = in_place(false);
    options.protect.push(Selection::new(vec![LeftHand], 0.0..=3.0));
    let result = repair_clip(&shaky, &options, &mut |_| {}).unwrap().clip;
    let turned = |joint: Landmark| {
        let joint = shaky.skeleton().humanoid().get(joint).unwrap();
        let turns =
            shaky.poses().zip(result.poses()).map(|(a, b)| rotation::distance(a[joint].rotation, b[joint].rotation));
        mean(&turns.collect::<Vec<_>>())
    };
    assert!(turned(LeftLowerArm) < 1e-3 && turned(RightLowerArm) > 5e-3);
}
