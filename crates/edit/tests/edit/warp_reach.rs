//! Reach keys, the spacetime solve, and planted feet.

use std::collections::BTreeMap;

use glam::{Quat, Vec3};
use posewright_core::Clip;
use posewright_edit::{Falloff, OffsetKey, ReachKey, ScaleKey, WarpKeys, Warped, warp};
use posewright_sample::Action;

use crate::warp::{furthest, tail, track, warped};

fn key(time: f64, joint: &str, place: Vec3) -> ReachKey {
    ReachKey::new(time, joint, (place * 100.0).as_dvec3().into())
}

fn reached(clip: &Clip, reaches: impl IntoIterator<Item = ReachKey>) -> Warped {
    let mut keys = WarpKeys::default();
    keys.reach.extend(reaches);
    warp(clip, &keys, &BTreeMap::new()).unwrap()
}

fn jolt(track: &[Vec3]) -> f32 {
    track.windows(3).map(|at| (at[0] - 2.0 * at[1] + at[2]).length()).fold(0.0, f32::max)
}

/// The fastest step, in metres, that a ball takes in `result` while it stands still in `source`.
fn slide(source: &Clip, result: &Clip) -> f32 {
    let of = |toes: &str| {
        let (was, now) = (track(source, toes), track(result, toes));
        let still = (1..was.len()).filter(|&at| was[at].distance(was[at - 1]) < 1e-4);
        still.map(|at| now[at].distance(now[at - 1]).max((now[at].y - was[at].y).abs())).reduce(f32::max).unwrap()
    };
    of("LeftToes").max(of("RightToes"))
}

#[test]
fn a_hand_meets_its_key_with_its_detail_kept_and_nothing_else_moved() {
    let clip = Action::Wave.clip(4.0, 30.0);
    let hand = track(&clip, "RightHand");
    let goal = hand[60] + Vec3::new(0.0, -0.1, 0.12);
    let result = reached(&clip, [key(2.0, "RightHand", goal)]);
    let now = track(&result.clip, "RightHand");
    assert!(now[60].distance(goal) < 1e-4 && result.residuals[0].met && result.notes.is_empty());
    assert!((0.8..1.2).contains(&(jolt(&now[45..75]) / jolt(&hand[45..75]))));
    assert_eq!((&now[..=30], &now[90..]), (&hand[..=30], &hand[90..]));
    for other in ["Head", "LeftHand", "LeftToes", "RightToes"] {
        assert_eq!(track(&result.clip, other), track(&clip, other));
    }
}

#[test]
fn a_goal_within_a_limbs_reach_is_met_if_a_body_can() {
    let mut missed = 0;
    for (number, action) in Action::ALL.into_iter().enumerate() {
        let clip = action.clip(3.0, 30.0);
        for (case, limb) in
            [["LeftUpperArm", "LeftLowerArm", "LeftHand"], ["RightUpperLeg", "RightLowerLeg", "RightFoot"]]
                .into_iter()
                .cycle()
                .take(12)
                .enumerate()
        {
            let (seed, frame) = ((number * 12 + case) as f32, (case * 37 + number * 11) % 91);
            let [root, middle, end] = limb.map(|joint| track(&clip, joint)[frame]);
            let way = (end - root).normalize() + Vec3::new(seed.sin(), (2.3 * seed).cos(), (5.1 * seed).sin());
            let span = (root.distance(middle) + middle.distance(end)) * (0.7 + 0.29 * (1.7 * seed).sin());
            let result = reached(&clip, [key(frame as f64 / 30.0, limb[2], root + way.normalize() * span)]);
            let left = &result.residuals[0];
            assert!(!left.out_of_reach, "{action:?} {case}: {left:?}");
            missed += usize::from(left.distance > 2e-3);
        }
    }
    // The rest lie in the floor or the body, or past a joint's range.
    assert!(missed * 8 < 12 * Action::ALL.len(), "{missed}");
}

#[test]
fn a_hand_is_held_while_the_body_squats_at_any_frame_rate() {
    let place = Vec3::new(-0.25, 1.15, 0.25);
    let [slow, fast] = [30.0, 120.0].map(|fps| {
        let mut hold = key(1.0, "RightHand", place);
        hold.until = Some(2.5);
        let result = reached(&Action::Squat.clip(4.0, fps), [hold]);
        assert!(result.residuals[0].distance < 1e-4, "{:?}", result.residuals);
        (track(&result.clip, "RightHand"), track(&result.clip, "RightLowerArm"))
    });
    assert!(furthest(&slow.0[30..=75], &[place; 46]) < 1e-4);
    assert!(jolt(&slow.0).max(jolt(&slow.1)) < 0.01, "{} {}", jolt(&slow.0), jolt(&slow.1));
    // Were the speed to jump, the jolt would fall only fourfold.
    assert!(jolt(&fast.0) < jolt(&slow.0) / 8.0, "{} {}", jolt(&fast.0), jolt(&slow.0));
    let apart = furthest(&slow.1, &fast.1.into_iter().step_by(4).collect::<Vec<_>>());
    assert!(apart < 0.02, "{apart}");
}

#[test]
fn two_hands_that_share_the_spine_are_solved_together() {
    let clip = Action::Wave.clip(4.0, 30.0);
    let places = [("LeftHand", Vec3::new(0.25, 1.2, 0.6)), ("RightHand", Vec3::new(-0.25, 1.2, 0.6))];
    let mut holds = places.map(|(joint, place)| key(1.5, joint, place));
    holds.iter_mut().for_each(|hold| hold.until = Some(2.5));
    assert!(reached(&clip, holds.clone()).residuals.iter().all(|residual| residual.out_of_reach));

    holds.iter_mut().for_each(|hold| hold.from = Some("Spine".to_owned()));
    let result = reached(&clip, holds);
    for (joint, place) in places {
        assert!(furthest(&track(&result.clip, joint)[45..=75], &[place; 31]) < 1e-4, "{:?}", result.residuals);
    }
    assert!(jolt(&track(&result.clip, "Head")) < 0.005);
    assert_eq!(track(&result.clip, "LeftToes"), track(&clip, "LeftToes"));
}

#[test]
fn a_goal_out_of_reach_is_pointed_at_and_reported() {
    let clip = Action::Stand.clip(2.0, 30.0);
    let [shoulder, elbow, hand] = ["LeftUpperArm", "LeftLowerArm", "LeftHand"].map(|joint| track(&clip, joint)[30]);
    let result = reached(&clip, [key(1.0, "LeftHand", shoulder + Vec3::Z * 2.0)]);
    let short = 2.0 - shoulder.distance(elbow) - elbow.distance(hand);
    assert!((result.residuals[0].distance - short).abs() < 1e-3 && result.residuals[0].out_of_reach);
    assert!(result.notes[0].text.starts_with("[[reach]] 1 is out of reach by"));
}

#[test]
fn a_straight_tail_curls_to_its_goal() {
    let clip = tail(6, |_| Quat::IDENTITY);
    for goal in [Vec3::Y * 1.1, Vec3::new(0.5, 0.9, 0.3), Vec3::new(0.0, 0.0, -0.6)] {
        let result = reached(&clip, [key(2.0, "tail6", goal)]);
        assert!(track(&result.clip, "tail6")[60].distance(goal) < 1e-4, "{goal}: {:?}", result.residuals);
    }
}

#[test]
fn feet_stay_put_under_a_crouch_unless_told_otherwise() {
    let clip = Action::Stand.clip(4.0, 30.0);
    let crouch = "offset = [{time = 2, joint = 'Hips', translation = [5, -25, -8], rotation = [20, 15, 0]}]";
    let planted = warped(&clip, crouch);
    let lowered = reached(&clip, [key(2.0, "Hips", Vec3::Y * 0.7)]);
    for result in [planted, lowered] {
        for joint in ["LeftFoot", "LeftToes", "RightFoot", "RightToes"] {
            assert!(furthest(&track(&result.clip, joint), &track(&clip, joint)) < 1e-3);
        }
        assert!(result.notes.is_empty() && track(&result.clip, "Hips")[60].y < 0.75);
    }
    let free = track(&warped(&clip, &format!("plant_feet = false\n{crouch}")).clip, "LeftFoot");
    assert!(
        furthest(&free, &track(&clip, "LeftFoot")) > 0.1 && free[60].y > 0.0,
        "it moves, but stays above the floor"
    );

    let raised = warped(&clip, "offset = [{time = 2, joint = 'Hips', translation = [0, 40, 0]}]");
    assert!(raised.foot_slip > 0.2 && raised.notes[0].text.contains("planted foot"));
}

#[test]
fn knees_do_not_snap_straight_when_the_hips_rise_across_a_take_off() {
    let clip = Action::Jump.clip(2.4, 30.0);
    let knee = |clip: &Clip| jolt(&track(clip, "LeftLowerLeg"));
    for (centimetres, falloff) in [(5, 1.0), (15, 1.0), (15, 0.4), (-25, 0.4)] {
        let keys = format!(
            "offset = [{{time = 0.9, joint = 'Hips', translation = [0, {centimetres}, 0], falloff = {falloff}}}]"
        );
        let result = warped(&clip, &keys).clip;
        assert!(knee(&result) < 1.2 * knee(&clip), "{centimetres}: {} from {}", knee(&result), knee(&clip));
    }
}

#[test]
fn footprints_follow_a_bent_path_and_do_not_slide() {
    let clip = Action::Walk.clip(8.0, 30.0);
    let mut keys = WarpKeys::default();
    keys.falloff = Falloff::even(3.0);
    keys.offset.push(OffsetKey::translation(4.0, "Hips", [50.0, -8.0, 0.0]));
    keys.scale.push(ScaleKey::rotation(4.0, "LeftLowerLeg", 1.3));
    let result = warp(&clip, &keys, &BTreeMap::new()).unwrap();
    assert!(slide(&clip, &result.clip) < 2e-3, "{} {}", slide(&clip, &result.clip), result.foot_slip);
    let (was, now) = (track(&clip, "LeftFoot"), track(&result.clip, "LeftFoot"));
    assert!(now[120].x - was[120].x > 0.4 && jolt(&now) < 1.5 * jolt(&was), "{} {}", jolt(&now), jolt(&was));
    keys.plant_feet = false;
    assert!(slide(&clip, &warp(&clip, &keys, &BTreeMap::new()).unwrap().clip) > 0.02);
}

#[test]
fn a_key_on_a_planted_foot_moves_that_one_step() {
    let clip = Action::Walk.clip(5.0, 30.0);
    let (toes, ankle) = (track(&clip, "LeftToes"), track(&clip, "LeftFoot"));
    let frame = (60..120).find(|&at| ankle[at - 2].distance(ankle[at + 2]) < 1e-3).unwrap();
    let goal = toes[frame] + Vec3::new(0.1, 0.1, 0.0);
    let result = reached(&clip, [key(frame as f64 / 30.0, "LeftToes", goal)]);
    let now = track(&result.clip, "LeftToes");
    assert!(now[frame].distance(goal) < 1e-4);
    for at in (1..toes.len()).filter(|&at| toes[at].distance(toes[at - 1]) < 1e-4) {
        assert!(now[at].distance(now[at - 1]) < 1e-3, "frame {at}");
    }
    assert_eq!(track(&result.clip, "RightToes"), track(&clip, "RightToes"));
}

#[test]
fn any_joint_of_any_length_of_clip_takes_any_key() {
    for seconds in [0.0, 1.0 / 30.0, 1.0] {
        let clip = Action::Cartwheel.clip(seconds, 30.0);
        for joint in clip.skeleton().joints().iter().map(|joint| &joint.name) {
            let keys = format!(
                "scale = [{{time = 0, joint = '{joint}', rotation = -100, falloff = 0}}]\n\
                 reach = [{{time = 0, until = {seconds}, joint = '{joint}', position = [0, 1e6, 0], falloff = inf}}]"
            );
            assert!(warped(&clip, &keys).residuals.iter().all(|key| key.distance.is_finite()), "{joint}");
        }
    }
}
