//! Contacts, pins and leg IK: alone on a skeleton's poses, and as a part of repair.

use glam::{Quat, Vec3};
use posewright_core::Landmark::{self, *};
use posewright_core::stats::smoothstep;
use posewright_core::{Clip, Joint, Points, Skeleton, Transform, rotation};
use posewright_motion::contact::{self, LivePlanter, Settings, Trust};
use posewright_motion::ik;
use posewright_repair::{Selection, repair_clip};
use posewright_sample::Action;

use crate::{errors, in_place, largest, mean, performance, repaired};

const BOTH_WAYS: [bool; 2] = [false, true];

fn planted_with(clip: &Clip, live: bool, size: f32, strength: f32, trust: impl Fn(f32) -> [Trust; 2]) -> Clip {
    let (skeleton, dt) = (clip.skeleton(), clip.frame_time() as f32);
    let (settings, trust) = (Settings::new(dt, size, strength), |frame: usize| trust(frame as f32 * dt));
    let mut poses = clip.all_poses().to_vec();
    if live {
        let mut planter = LivePlanter::new(skeleton).unwrap();
        for (frame, local) in poses.chunks_exact_mut(skeleton.joint_count()).enumerate() {
            planter.step(local, trust(frame), &settings);
        }
    } else {
        contact::plant(skeleton, &mut poses, trust, &settings);
    }
    clip.with_poses(poses).unwrap()
}

fn planted(clip: &Clip, live: bool) -> Clip {
    planted_with(clip, live, 1.0, 1.0, |_| [Trust::Seen; 2])
}

fn edited(clip: &Clip, edit: impl Fn(f32, &mut [Transform])) -> Clip {
    let mut poses = clip.all_poses().to_vec();
    for (frame, local) in poses.chunks_exact_mut(clip.skeleton().joint_count()).enumerate() {
        edit(frame as f32 * clip.frame_time() as f32, local);
    }
    clip.with_poses(poses).unwrap()
}

fn shifted(clip: &Clip, shift: impl Fn(f32) -> Vec3) -> Clip {
    edited(clip, |time, local| local[0].translation += shift(time))
}

/// The whole body wanders by a few millimetres, feet and all.
fn skating(clip: &Clip) -> Clip {
    shifted(clip, |time| Vec3::new((9.0 * time).sin(), 0.3 * (7.0 * time).sin(), (11.0 * time).cos()) * 0.005)
}

fn points(clip: &Clip) -> Vec<Points> {
    clip.points().collect()
}

/// The mean speed of `joint`, in metres a second, over the steps in which it is still in `truth`.
fn slide(clip: &Clip, truth: &[Points], joint: Landmark) -> f32 {
    let speed = |pair: &[Points]| pair[0][joint].distance(pair[1][joint]) / clip.frame_time() as f32;
    let found = points(clip);
    let still = found.windows(2).zip(truth.windows(2)).filter(|(_, truth)| speed(truth) < 0.01);
    mean(&still.map(|(found, _)| speed(found)).collect::<Vec<_>>())
}

fn furthest(clip: &Clip, from: &Clip) -> f32 {
    let from = points(from);
    let mapped = Landmark::BODY.iter().filter(|&&joint| from[0].has(joint));
    mapped.map(|&joint| largest(&errors(clip, &from, joint))).fold(0.0, f32::max)
}

fn assert_slide_falls(truth: &Clip, input: &Clip, size: f32, joint: Landmark) {
    for (live, share) in [(false, 0.3), (true, 0.65)] {
        let result = planted_with(input, live, size, 1.0, |_| [Trust::Seen; 2]);
        let [before, after] = [input, &result].map(|clip| slide(clip, &points(truth), joint));
        assert!(after < share * before, "live {live}, {} s a frame: {before} to {after}", truth.frame_time());
    }
}

#[test]
fn planted_feet_stop_sliding_at_any_frame_rate() {
    for action in [Action::Walk, Action::Squat, Action::Turn] {
        for rate in [20.0, 30.0, 120.0] {
            let truth = action.clip(6.0, rate);
            assert_slide_falls(&truth, &skating(&truth), 1.0, LeftToes);
        }
    }
}

#[test]
fn the_floor_may_be_tilted_and_at_any_height() {
    let moved = Transform::new(Quat::from_rotation_x(0.035), Vec3::Y * -3.0);
    let truth = edited(&Action::Walk.clip(6.0, 30.0), |_, local| local[0] = moved * local[0]);
    assert_slide_falls(&truth, &skating(&truth), 1.0, RightToes);
    for live in BOTH_WAYS {
        assert!(furthest(&planted(&truth, live), &truth) < 0.025);
    }
}

#[test]
fn a_small_body_with_turned_joint_axes_and_no_toes_is_planted() {
    const SIZE: f32 = 0.5;
    let rebuilt = |clip: &Clip| {
        let old = clip.skeleton();
        let axes = |joint: usize| rotation::exp(Vec3::new(0.3, -0.7, 0.5) * joint as f32);
        let convert = |(joint, local): (usize, Transform)| {
            let parent = old.joints()[joint].parent.map_or(Quat::IDENTITY, axes).conjugate();
            Transform::new((parent * local.rotation * axes(joint)).normalize(), parent * local.translation * SIZE)
        };
        let joint = |(index, old): (usize, &Joint)| Joint::new(&old.name, old.parent, convert((index, old.rest)));
        let map = old.humanoid().iter().filter(|(landmark, _)| !matches!(landmark, LeftToes | RightToes)).collect();
        let skeleton = Skeleton::new(old.joints().iter().enumerate().map(joint).collect()).unwrap().with_humanoid(&map);
        let poses = clip.poses().flat_map(|local| local.iter().copied().enumerate().map(convert)).collect();
        Clip::new(skeleton, clip.frame_time(), poses).unwrap()
    };
    let truth = Action::Squat.clip(6.0, 30.0);
    assert_slide_falls(&rebuilt(&truth), &rebuilt(&skating(&truth)), SIZE, LeftFoot);
}

#[test]
fn clean_steps_jumps_and_cartwheels_are_kept() {
    for action in Action::ALL {
        let truth = action.clip(5.0, 30.0);
        for live in BOTH_WAYS {
            let result = planted(&truth, live);
            assert!(furthest(&result, &truth) < 0.025, "{action:?}, live {live}: {}", furthest(&result, &truth));
            assert!(mean(&errors(&result, &points(&truth), LeftFoot)) < 0.003, "{action:?}, live {live}");
        }
    }
}

#[test]
fn knees_do_not_snap() {
    let jolt = |clip: &Clip| {
        let jolt = |p: &[Points]| (p[0][LeftLowerLeg] + p[2][LeftLowerLeg] - 2.0 * p[1][LeftLowerLeg]).length();
        largest(&points(clip).windows(3).map(jolt).collect::<Vec<_>>())
    };
    for action in [Action::Stand, Action::Walk, Action::Turn] {
        let input = skating(&action.clip(6.0, 60.0));
        for live in BOTH_WAYS {
            let (before, after) = (jolt(&input), jolt(&planted(&input, live)));
            assert!(after < before + 0.003, "{action:?}, live {live}: {before} to {after}");
        }
    }
}

#[test]
fn a_real_slide_and_a_step_down_are_let_be() {
    let standing = Action::Stand.clip(5.0, 30.0);
    let sliding = shifted(&standing, |time| Vec3::X * 0.08 * time);
    let stepping = shifted(&standing, |time| Vec3::new(0.0, -0.2, 0.3) * smoothstep(2.0, 2.4, time));
    for live in BOTH_WAYS {
        assert!(furthest(&planted(&sliding, live), &sliding) < 0.025, "live {live}");
        let moved = errors(&planted(&stepping, live), &points(&stepping), LeftToes);
        assert!(largest(&moved[90..]) < 0.005, "live {live}");
    }
}

#[test]
fn a_pivot_on_the_ball_is_kept() {
    let standing = Action::Stand.clip(4.0, 30.0);
    let ball = points(&standing)[0][LeftToes];
    let truth = edited(&standing, |time, local| {
        let turn = Quat::from_rotation_y(2.0 * smoothstep(1.5, 2.3, time));
        local[0] = Transform::new(turn, ball - turn * ball) * local[0];
    });
    assert_slide_falls(&truth, &skating(&truth), 1.0, LeftToes);
    for live in BOTH_WAYS {
        assert!(largest(&errors(&planted(&skating(&truth), live), &points(&truth), LeftFoot)) < 0.02);
    }
}

#[test]
fn feet_stay_out_of_the_floor_and_invented_ones_from_any_depth() {
    let truth = Action::Stand.clip(4.0, 30.0);
    let floor = points(&truth)[0][LeftToes].y;
    for (trust, depth, seconds) in [(Trust::Invented, 0.2, 1.0), (Trust::Seen, 0.05, 0.15)] {
        let share = |time: f32| ((time - 2.0) / seconds).clamp(0.0, 1.0);
        let sunk = shifted(&truth, |time| Vec3::NEG_Y * depth * (1.0 - (2.0 * share(time) - 1.0).abs()));
        for live in BOTH_WAYS {
            let during = |time: f32| [if (2.0..2.0 + seconds).contains(&time) { trust } else { Trust::Seen }; 2];
            let result = points(&planted_with(&sunk, live, 1.0, 1.0, during));
            let under = largest(&result.iter().map(|points| floor - points[LeftToes].y).collect::<Vec<_>>());
            assert!(under < 0.02, "{trust:?}, live {live}: {under}");
        }
    }
}

#[test]
fn the_hips_come_down_for_legs_that_cannot_reach() {
    let clip = Action::Stand.clip(0.1, 30.0);
    let (mut legs, settings) = (contact::Legs::new(clip.skeleton()).unwrap(), Settings::new(1.0 / 30.0, 1.0, 1.0));
    let mut local = clip.pose(0).to_vec();
    let feet = legs.feet(&local, [Trust::Seen; 2]);
    let goals = feet.map(|foot| Some(contact::Goal { points: foot.points, contact: [1.0; 2], floor: None }));
    local[0].translation.y += 0.04;
    let drop = legs.hip_drop(&local, &goals, &settings);
    legs.reach(&mut local, &goals, drop, &settings);
    let [ankle, ball] = legs.feet(&local, [Trust::Seen; 2])[0].points;
    assert!(drop > 0.01 && ik::world_of(clip.skeleton(), &local, 0).translation.y > clip.pose(0)[0].translation.y);
    assert!(ball.distance(feet[0].points[1]) < 0.003 && ankle.y > feet[0].points[0].y + 0.005, "{ankle} {ball}");
}

#[test]
fn strength_and_protection_are_obeyed() {
    let truth = Action::Squat.clip(6.0, 30.0);
    let input = skating(&skating(&skating(&truth)));
    for live in BOTH_WAYS {
        let at = |strength: f32| planted_with(&input, live, 1.0, strength, |_| [Trust::Seen; 2]);
        assert_eq!(furthest(&at(0.0), &input), 0.0);
        let slides = [0.0, 0.5, 1.0, 2.0].map(|strength| slide(&at(strength), &points(&truth), LeftToes));
        assert!(slides.is_sorted_by(|weaker, firmer| weaker > firmer), "live {live}: {slides:?}");
        let result = planted_with(&input, live, 1.0, 1.0, |_| [Trust::Protected, Trust::Seen]);
        assert_eq!(largest(&errors(&result, &points(&input), LeftToes)), 0.0);
        assert!(largest(&errors(&result, &points(&input), RightToes)) > 0.003);
    }
}

#[test]
fn a_live_correction_is_taken_back_before_protection_begins() {
    // The body creeps by a centimetre, against which the feet are held.
    let input = shifted(&Action::Stand.clip(3.0, 30.0), |time| Vec3::Z * 0.012 * smoothstep(1.2, 1.7, time));
    let repair = |protect: Vec<Selection>| {
        let mut options = in_place(true);
        options.protect = protect;
        errors(&repair_clip(&input, &options, &mut |_| {}).unwrap().clip, &points(&input), LeftToes)
    };
    let held = repair(Vec::new())[59];
    let moved = repair(vec![Selection::new(vec![LeftFoot, LeftToes, LeftLowerLeg], 2.0..=3.0)]);
    assert!(held > 0.003 && moved[60] < 1e-4, "{held} m, then {} m", moved[60]);
    assert!(moved[50..62].windows(2).all(|pair| (pair[0] - pair[1]).abs() < held / 2.0), "{:?}", &moved[50..62]);
}

#[test]
fn the_shortest_clips_pass() {
    for seconds in [0.0, 0.04, 0.07] {
        let clip = Action::Stand.clip(seconds, 30.0);
        assert!(furthest(&planted(&clip, false), &clip) < 0.001);
    }
}

#[test]
fn repair_plants_a_noisy_walk_and_keeps_a_jump() {
    for (live, most) in [(false, 0.04), (true, 0.12)] {
        let (truth, frames) = performance(Action::Walk, 6.0, 0.006);
        let slid = slide(&repaired(&frames, &in_place(live)).clip, &truth, LeftToes);
        assert!(slid < most, "live {live}: {slid}");

        let (truth, frames) = performance(Action::Jump, 4.0, 0.006);
        let top = |points: &[Points]| largest(&points.iter().map(|points| points[LeftFoot].y).collect::<Vec<_>>());
        assert!((top(&points(&repaired(&frames, &in_place(live)).clip)) - top(&truth)).abs() < 0.03, "live {live}");
    }
}
