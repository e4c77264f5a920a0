//! The constraints alone: in the whole pipeline most of these poses would be replaced before they got here.

use posewright_core::Landmark::*;
use posewright_core::{Frame, Points, Verdict};
use posewright_motion::range::read_hinge;
use posewright_sample::Action;

use super::*;
use crate::body::BodyEstimator;

const DT: f32 = 1.0 / 30.0;

fn drafts_of(action: Action) -> Vec<Draft> {
    action.clip(3.0, 30.0).points().map(|points| Draft::new(Frame::new(points))).collect()
}

fn corrected(given: &[Draft], live: bool) -> Vec<Draft> {
    let (mut drafts, body, mut constraints) =
        (given.to_vec(), BodyEstimator::measure(given), LiveConstraints::default());
    if live {
        drafts.iter_mut().for_each(|draft| constraints.step(draft, &body, DT));
    } else {
        all(&mut drafts, &body, DT);
    }
    for (before, after) in given.iter().zip(&drafts) {
        for (_, from, to) in Limb::ALL.into_iter().flat_map(crate::table::moving_joints) {
            let length = |draft: &Draft| draft.points[from].distance(draft.points[to]);
            assert!(!before.points.has(to) || (length(before) - length(after)).abs() < 1e-4, "{to}, live {live}");
        }
    }
    drafts
}

fn reach(points: &mut Points, limb: Limb, goal: Vec3, pole: Vec3) {
    let [root, middle, end, tip] = limb.joints();
    let lengths = [points[root].distance(points[middle]), points[middle].distance(points[end])];
    let (found, last) = (posewright_motion::ik::two_bone(points[root], lengths, goal, pole), points[tip] - points[end]);
    (points[middle], points[end], points[tip]) = (found.middle, found.end, found.end + last);
}

/// A left wrist that travels along `path`, from the middle of the chest, as a share goes from 0 to 1.
fn wrist_along(path: impl Fn(f32) -> Vec3, invented: &[Landmark]) -> Vec<Draft> {
    let mut drafts = drafts_of(Action::Stand);
    for (frame, draft) in drafts.iter_mut().enumerate() {
        let chest = draft.points.middle(LeftUpperLeg).lerp(draft.points.middle(LeftUpperArm), 0.5);
        reach(&mut draft.points, Limb::LeftArm, chest + path(frame as f32 / 90.0), Vec3::new(1.0, -0.5, 0.0));
        invented.iter().for_each(|&joint| draft.verdicts[joint] = Verdict::UNDETECTED);
    }
    drafts
}

fn forearm_depth(draft: &Draft) -> f32 {
    let place = |step: u8| draft.points[LeftLowerArm].lerp(draft.points[LeftHand], f32::from(step) / 20.0);
    (0..=20).map(|step| Trunk::of(&draft.points).depth(place(step))).fold(0.0, f32::max)
}

#[test]
fn sound_motion_is_not_touched() {
    for action in Action::ALL {
        let given = drafts_of(action);
        for (before, after) in given.iter().zip(corrected(&given, false)) {
            assert!(Landmark::BODY.iter().all(|&joint| before.points[joint] == after.points[joint]), "{action:?}");
        }
    }
}

#[test]
fn a_wrist_that_crosses_the_chest_is_kept_out_without_a_jump() {
    for invented in [&[][..], &[LeftHand], &[LeftLowerArm, LeftHand]] {
        let given = wrist_along(|share| Vec3::Z * (0.25 - 0.5 * share), invented);
        assert!(forearm_depth(&given[45]) > 0.9);
        for live in [false, true] {
            let drafts = corrected(&given, live);
            let inside = |drafts: &[Draft]| drafts.iter().filter(|draft| forearm_depth(draft) > 0.1).count();
            let steps = drafts.windows(2).map(|pair| pair[0].points[LeftHand].distance(pair[1].points[LeftHand]));
            let fastest = steps.fold(0.0, f32::max);
            // A forearm that must change side cuts the corner for a moment, since the only other way is a jump.
            assert!(inside(&drafts) * 4 < inside(&given), "{invented:?}, live {live}: {} frames", inside(&drafts));
            // The slim trunk is 0.14 m deep, so a jump across it would be twice this.
            assert!(fastest < 0.07, "{invented:?}, live {live}: {fastest} m in a frame");
            assert!(drafts[90].points[LeftHand].distance(given[90].points[LeftHand]) < 0.01, "{invented:?}, {live}");
            assert_ne!(drafts[45].reported_verdict(LeftHand, &Default::default()).cue, None);
        }
    }
}

#[test]
fn a_forearm_through_the_trunk_is_moved_though_both_its_joints_are_outside() {
    let mut given = drafts_of(Action::Stand);
    for draft in &mut given {
        let chest = draft.points.middle(LeftUpperLeg).lerp(draft.points.middle(LeftUpperArm), 0.6);
        draft.points[LeftLowerArm] = chest + Vec3::new(0.17, -0.05, 0.0);
        draft.points[LeftHand] = chest + Vec3::new(-0.07, 0.0, 0.08);
    }
    assert!(Trunk::of(&given[0].points).depth(given[0].points[LeftHand]) == 0.0 && forearm_depth(&given[0]) > 0.1);
    assert!([false, true].iter().all(|&live| corrected(&given, live).iter().all(|draft| forearm_depth(draft) < 0.03)));
}

#[test]
fn a_protected_wrist_stays_in_the_chest() {
    let mut given = wrist_along(|_| Vec3::Z * 0.02, &[]);
    given.iter_mut().for_each(|draft| draft.protected[LeftHand] = true);
    for live in [false, true] {
        assert!(given.iter().zip(corrected(&given, live)).all(|(a, b)| a.points[LeftHand] == b.points[LeftHand]));
    }
}

#[test]
fn an_invented_knee_does_not_bend_backwards() {
    for (invented, kept) in [(LeftLowerLeg, LeftFoot), (LeftFoot, LeftLowerLeg)] {
        let mut given = drafts_of(Action::Stand);
        for draft in &mut given {
            let goal = draft.points[LeftFoot] + Vec3::Y * 0.1;
            reach(&mut draft.points, Limb::LeftLeg, goal, Vec3::NEG_Z);
            draft.verdicts[invented] = Verdict::UNDETECTED;
        }
        let backwards = |Draft { points, .. }: &Draft| {
            let bones = [points[LeftLowerLeg] - points[LeftUpperLeg], points[LeftFoot] - points[LeftLowerLeg]];
            let reading = read_hinge(Limb::LeftLeg, Trunk::of(points).base(Limb::LeftLeg), bones);
            -reading.bend * reading.twist.cos()
        };
        assert!(backwards(&given[0]) > 0.8);
        for live in [false, true] {
            for (before, after) in given.iter().zip(corrected(&given, live)) {
                assert!(backwards(&after) < 0.3, "{invented}, live {live}: {}", backwards(&after));
                assert!(before.points[kept].distance(after.points[kept]) < 0.01, "{invented}, live {live}");
            }
        }
    }
}

#[test]
fn a_head_or_a_foot_folded_back_on_itself_is_turned_out() {
    let mut given = drafts_of(Action::Stand);
    for Draft { points, .. } in &mut given {
        points[Head] = points[Neck] + Vec3::new(0.0, -0.1, 0.02);
        points[LeftToes] = points[LeftFoot].lerp(points[LeftLowerLeg], 0.3);
    }
    for Draft { points, .. } in corrected(&given, true) {
        assert!(points[Head].z - points[Neck].z > 0.07);
        let (shin, foot) = (points[LeftFoot] - points[LeftLowerLeg], points[LeftToes] - points[LeftFoot]);
        assert!(shin.angle_between(foot) < 2.81);
    }
}
