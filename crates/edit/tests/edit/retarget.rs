//! Motion on rigs of other rest poses, hierarchies and proportions.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Quat, Vec3, vec3};
use posewright_core::Landmark::{self, *};
use posewright_core::{Clip, Limb, Mesh, Transform, rotation};
use posewright_edit::{EditError, RetargetOptions, Retargeter, retarget};
use posewright_motion::ik::LimbChain;
use posewright_sample::{Action, retimed};

use crate::blend_kit::{placed, stairs};
use crate::retarget_rigs::Rig;

const FPS: f64 = 30.0;

fn onto(clip: &Clip, rig: &Rig, skin: &[Mesh]) -> Clip {
    retarget(clip, &rig.skeleton(), skin, &RetargetOptions::default()).unwrap().clip
}

fn track(clip: &Clip, landmark: Landmark) -> Vec<Vec3> {
    clip.points().map(|points| points[landmark]).collect()
}

fn most(values: impl IntoIterator<Item = f32>) -> f32 {
    values.into_iter().inspect(|value| assert!(value.is_finite())).fold(f32::MIN, f32::max)
}

/// The largest distance between the same joints of two clips, once the first is turned.
fn farthest(a: &Clip, turn: Quat, b: &Clip, landmarks: &[Landmark]) -> f32 {
    most(a.points().zip(b.points()).flat_map(|(a, b)| landmarks.iter().map(move |&at| (turn * a[at]).distance(b[at]))))
}

/// The rig at rest, but for the local rotations of some joints.
fn posed(rig: &Rig, turns: &[(&str, Quat)]) -> Clip {
    let skeleton = rig.skeleton();
    let mut pose = skeleton.rest_local();
    turns.iter().for_each(|&(name, turn)| pose[skeleton.find(name).unwrap()].rotation = turn);
    Clip::new(skeleton, 1.0 / FPS, pose).unwrap()
}

fn roll(clip: &Clip, name: &str) -> f32 {
    rotation::twist_angle(clip.world_pose(0)[clip.skeleton().find(name).unwrap()].rotation, Vec3::X)
}

/// Short legs, wide hips and shoulders, and long feet.
fn dwarf() -> Rig {
    let rig = Rig::new().shaped(|at| at.with_y(if at.y > 0.08 { 0.08 + (at.y - 0.08) * 0.55 } else { at.y }));
    rig.shifted("UpperLeg", Vec3::X * 0.05).shifted("UpperArm", Vec3::X * 0.1).shifted("Toes", Vec3::Z * 0.04)
}

#[test]
fn three_frames_stay_three_with_their_duration_and_end_poses() {
    let clip = Action::JumpingJacks.clip(0.5, 4.0);
    let out = onto(&clip, &Rig::new(), &[]);
    assert_eq!((out.frame_count(), out.duration()), (3, 0.5));
    assert!(farthest(&clip, Quat::IDENTITY, &out, Landmark::BODY) < 1e-3);
}

#[test]
fn bones_point_alike_whatever_the_rest_pose_and_axes() {
    let a_pose = || {
        let rig = Rig::new().turned("LeftUpperArm", Quat::from_rotation_z(-0.8));
        rig.turned("RightUpperArm", Quat::from_rotation_z(0.8))
    };
    let arbitrary = |joint: usize| rotation::exp(vec3(1.0, 2.3, 3.7).map(|rate| (rate * joint as f32).sin() * 2.0));
    let rigs = [a_pose(), Rig::new().with_axes(|_| Quat::from_rotation_z(FRAC_PI_2)), a_pose().with_axes(arbitrary)];
    for (rig, action) in rigs.iter().flat_map(|rig| Action::ALL.map(|action| (rig, action))) {
        let clip = action.clip(3.0, FPS);
        let out = onto(&clip, rig, &[]);
        for (from, to) in clip.points().zip(out.points()) {
            for &end in &Landmark::BODY[1..] {
                let start = end.ancestors().find(|above| Landmark::BODY.contains(above)).unwrap();
                let off = rotation::angle_between(from[end] - from[start], to[end] - to[start]).to_degrees();
                assert!(off < 1.0, "{action:?}: {end} is off by {off} degrees");
            }
        }
        let back = onto(&out, &Rig::new(), &[]);
        assert!(farthest(&clip, Quat::IDENTITY, &back, Landmark::BODY) < 0.01, "{action:?}");
    }
}

#[test]
fn a_half_height_avatar_travels_half_as_far_on_the_floor() {
    let (clip, rig) = (Action::Walk.clip(3.0, FPS), Rig::new().shaped(|at| at / 2.0));
    let out = onto(&clip, &rig, &[]);
    for &landmark in Landmark::BODY {
        let both = track(&clip, landmark).into_iter().zip(track(&out, landmark));
        assert!(most(both.map(|(from, to)| to.distance(from / 2.0))) < 2e-3, "{landmark}");
    }
    let rest = rig.skeleton().rest_local();
    assert!(out.poses().all(|pose| pose.iter().zip(&rest).skip(1).all(|(a, b)| a.translation == b.translation)));
}

#[test]
fn a_floor_that_is_not_at_zero_is_found() {
    let clip = Action::Walk.clip(3.0, FPS);
    for height in [-0.9, 0.06, 0.7] {
        let mut poses = clip.all_poses().to_vec();
        poses.iter_mut().step_by(clip.skeleton().joint_count()).for_each(|hips| hips.translation.y += height);
        let out = onto(&clip.with_poses(poses).unwrap(), &Rig::new(), &[]);
        assert!(farthest(&clip, Quat::IDENTITY, &out, Landmark::BODY) < 5e-3);
    }
}

#[test]
fn what_is_rightly_off_the_floor_stays_there() {
    let up = |clip: &Clip, height: f32| placed(clip, 0.0, Vec3::Y * height);
    let seated =
        [("LeftUpperLeg", -FRAC_PI_2), ("RightUpperLeg", -FRAC_PI_2), ("LeftLowerLeg", 1.5), ("RightLowerLeg", 1.5)];
    let hanging = [("LeftUpperArm", Quat::from_rotation_z(1.4)), ("RightUpperArm", Quat::from_rotation_z(-1.4))];
    let held = |turns: &[(&str, Quat)]| retimed(&up(&posed(&Rig::new(), turns), 0.4), 2.0, |_| 0.0);
    let jump = Action::Jump.clip(2.4, FPS);
    let flight = up(&retimed(&jump, 0.4, |time| 0.95 + time), 0.3);
    for clip in
        [stairs(6.0), flight, jump, held(&hanging), held(&seated.map(|(at, by)| (at, Quat::from_rotation_x(by))))]
    {
        let off = farthest(&clip, Quat::IDENTITY, &onto(&clip, &Rig::new(), &[]), &[Hips, LeftFoot]);
        assert!(off < 0.03, "{off} m in a clip of {} frames", clip.frame_count());
    }
}

#[test]
fn a_stream_comes_down_to_the_floor_once_it_has_stood() {
    let clip = Action::Walk.clip(3.0, FPS);
    let mut live = Retargeter::new(clip.skeleton(), clip.skeleton(), &[], &RetargetOptions::default()).unwrap();
    for (frame, pose) in placed(&clip, 0.0, Vec3::Y * 0.7).poses().enumerate() {
        let off = live.step(pose, 1.0 / FPS as f32)[0].translation.distance(clip.pose(frame)[0].translation);
        assert!(frame < 30 || off < 0.01, "frame {frame}: {off}");
    }
}

#[test]
fn a_bare_rig_saved_in_a_crouch_stands_straight_on_flat_feet() {
    let turns =
        [("Hips", 0.5), ("LeftUpperLeg", -1.5), ("LeftLowerLeg", 1.9), ("RightUpperLeg", -1.5), ("RightLowerLeg", 1.9)];
    let rig = turns.into_iter().fold(Rig::new(), |rig, (joint, angle)| rig.turned(joint, Quat::from_rotation_x(angle)));
    let clip = Action::Walk.clip(2.0, FPS);
    let off = farthest(&clip, Quat::IDENTITY, &onto(&clip, &rig, &[]), Landmark::BODY);
    assert!(off < 0.02, "{off}");
}

#[test]
fn an_avatar_that_faces_back_walks_its_own_forward() {
    let (clip, half_turn) = (Action::Walk.clip(2.0, FPS), Quat::from_rotation_y(PI));
    let out = onto(&clip, &Rig::new().shaped(|at| half_turn * at), &[]);
    assert!(farthest(&clip, half_turn, &out, Landmark::BODY) < 2e-3);
    assert!(farthest(&clip, Quat::IDENTITY, &onto(&out, &Rig::new(), &[]), Landmark::BODY) < 2e-3);
}

#[test]
fn planted_feet_stay_planted_and_on_the_floor_under_other_proportions() {
    for action in [Action::Walk, Action::Turn, Action::Squat, Action::Punch, Action::Jump] {
        let clip = action.clip(4.0, FPS);
        let out = onto(&clip, &dwarf(), &[]);
        for toes in [LeftToes, RightToes] {
            let (from, to) = (track(&clip, toes), track(&out, toes));
            let planted: Vec<_> = (1..from.len()).filter(|&at| from[at].distance(from[at - 1]) < 1e-4).collect();
            assert!(planted.len() > 10);
            let slide = most(planted.iter().map(|&at| to[at].distance(to[at - 1])));
            let height = most(planted.iter().map(|&at| (to[at].y - 0.02).abs()));
            assert!(slide < 1e-3 && height < 3e-3, "{action:?}: slides {slide} m a frame, {height} m off the floor");
        }
    }
}

#[test]
fn the_soles_are_where_the_skin_ends() {
    let rig = Rig::new().shaped(|at| at + Vec3::Y * 0.2);
    let stilts = ["LeftFoot", "RightFoot"].map(|foot| rig.barrel(foot, 0.05, [0.0, 0.28]));
    let out = onto(&Action::Squat.clip(3.0, FPS), &rig, &stilts);
    assert!(most(track(&out, LeftFoot).iter().map(|ankle| (ankle.y - 0.28).abs())) < 2e-3);
}

#[test]
fn in_place_takes_out_the_travel_and_nothing_else() {
    let (clip, mut options) = (Action::Walk.clip(3.0, FPS), RetargetOptions::default());
    options.in_place = true;
    let out = retarget(&clip, &Rig::new().skeleton(), &[], &options).unwrap().clip;
    for (from, to) in clip.points().zip(out.points()) {
        let travel = from.middle(LeftUpperLeg).with_y(0.0);
        assert!(most(Landmark::BODY.iter().map(|&at| to[at].distance(from[at] - travel))) < 2e-3);
    }
}

#[test]
fn hands_that_met_still_meet() {
    let still = posed(&Rig::new(), &[]);
    let (skeleton, mut pose) = (still.skeleton(), still.pose(0).to_vec());
    for arm in Limb::ARMS {
        let (mut chain, goal) = (LimbChain::new(skeleton, arm).unwrap(), vec3(0.02 * arm.side().sign(), 1.3, 0.3));
        let shoulder = chain.places(skeleton, &pose)[0];
        chain.place(skeleton, &mut pose, goal, shoulder.distance(goal));
        let hand = chain.world(skeleton, &pose)[2].rotation;
        pose[chain.joints()[2]].rotation *= hand.conjugate() * Quat::from_rotation_y(-FRAC_PI_2 * arm.side().sign());
    }
    let points = onto(&still.with_poses(pose).unwrap(), &dwarf(), &[]).points().next().unwrap();
    assert!((points[LeftHand] - points[RightHand]).distance(Vec3::X * 0.04) < 2e-3);
}

#[test]
fn arms_stay_out_of_a_wider_body_and_are_left_alone_beside_a_slim_one() {
    let (clip, rig) = (Action::Walk.clip(2.0, FPS), Rig::new());
    let nearest = |clip: &Clip| {
        let arms = [LeftLowerArm, LeftHand, RightLowerArm, RightHand];
        -most(clip.points().flat_map(|at| arms.map(|joint| -(at[joint] - at[Spine]).with_y(0.0).length())))
    };
    let wide = onto(&clip, &rig, &[rig.barrel("Spine", 0.33, [0.85, 1.4])]);
    assert!(nearest(&clip) < 0.25 && nearest(&wide) > 0.3, "{} {}", nearest(&clip), nearest(&wide));
    let steps = |clip: &Clip| most(track(clip, LeftHand).windows(2).map(|pair| pair[0].distance(pair[1])));
    assert!(steps(&wide) < 1.3 * steps(&clip));
    let slim = onto(&clip, &rig, &[rig.barrel("Spine", 0.14, [0.85, 1.4])]);
    assert!(farthest(&clip, Quat::IDENTITY, &slim, Landmark::BODY) < 2e-3);
}

#[test]
fn a_forearm_that_passes_through_the_trunk_does_not_pop() {
    let rig = Rig::new();
    // The arm hangs with a bent elbow, and turns in by 4 degrees a frame, from before the belly to behind the back.
    let pose = |frame: u8| {
        let upper = Quat::from_rotation_y(-0.07 * f32::from(frame)) * Quat::from_rotation_z(-FRAC_PI_2);
        posed(&rig, &[("LeftUpperArm", upper), ("LeftLowerArm", Quat::from_rotation_y(-FRAC_PI_2))]).pose(0).to_vec()
    };
    let clip = Clip::new(rig.skeleton(), 1.0 / FPS, (0..45).flat_map(pose).collect()).unwrap();
    let out = onto(&clip, &rig, &[rig.barrel("Spine", 0.14, [0.85, 1.4])]);
    assert!(farthest(&clip, Quat::IDENTITY, &out, &[LeftHand]) > 0.05);
    let forearms: Vec<Vec3> = out.points().map(|at| at[LeftHand] - at[LeftLowerArm]).collect();
    let fastest = most(forearms.windows(2).map(|pair| rotation::angle_between(pair[0], pair[1]))).to_degrees();
    assert!(fastest < 25.0, "{fastest}");
}

#[test]
fn twist_is_shared_along_the_limb() {
    let turns = [("LeftHand", Quat::from_rotation_x(2.0)), ("RightUpperArm", Quat::from_rotation_x(1.0))];
    let (clip, plain) = (posed(&Rig::new(), &turns), Rig::new());
    let halfway = plain.at("LeftLowerArm").midpoint(plain.at("LeftHand"));
    let beside = Rig::new().with("forearm_twist", Some("LeftLowerArm"), halfway);
    let beside = beside.with("arm_twist", Some("RightUpperArm"), plain.at("RightUpperArm"));
    let within = Rig::new().with("forearm.001", Some("LeftLowerArm"), halfway).hung("LeftHand", "forearm.001");
    let skin = [plain.barrel("Spine", 0.1, [0.9, 1.4])];
    for (rig, skin, joint, angle) in [
        (&beside, &[][..], "forearm_twist", 1.0),
        (&beside, &[], "arm_twist", 0.0),
        (&within, &[], "forearm.001", 1.0),
        (&plain, &skin, "LeftLowerArm", 0.6),
    ] {
        let out = onto(&clip, rig, skin);
        assert!((roll(&out, joint) - angle).abs() < 1e-3 && (roll(&out, "LeftHand") - 2.0).abs() < 1e-3, "{joint}");
        assert!(farthest(&clip, Quat::IDENTITY, &out, Landmark::BODY) < 1e-3);
    }
}

#[test]
fn feet_hands_and_legs_that_hang_from_the_root_come_along() {
    let rig = Rig::new().with("root", None, Vec3::ZERO).with("ik_foot", Some("root"), Rig::new().at("LeftFoot"));
    let loose = ["Hips", "LeftFoot", "RightFoot", "LeftHand", "RightUpperLeg"];
    let rig = loose.iter().fold(rig, |rig, joint| rig.hung(joint, "root"));
    let clip = Action::Cartwheel.clip(3.0, FPS);
    let out = onto(&clip, &rig, &[]);
    assert!(farthest(&clip, Quat::IDENTITY, &out, Landmark::BODY) < 2e-3);
    let (last, find) = (out.world_pose(40), |name| out.skeleton().find(name).unwrap());
    assert!(last[find("ik_foot")].translation.distance(last[find("LeftFoot")].translation) < 1e-4);
    assert_eq!(last[find("root")], Transform::IDENTITY);
}

#[test]
fn spines_of_other_lengths_bend_as_far() {
    let bend = Quat::from_rotation_x(0.4);
    let clip = posed(&Rig::new(), &[("Spine", bend), ("Chest", bend), ("Neck", bend)]);
    let long = Rig::new().with("back", Some("Spine"), Vec3::Y * 1.15).hung("Chest", "back");
    for rig in [long, Rig::new().without(&["Chest", "Neck"])] {
        let out = onto(&clip, &rig, &[]);
        assert!(farthest(&clip, Quat::IDENTITY, &out, &[LeftUpperArm, RightHand]) < 0.05);
        assert!((roll(&out, "Head") - 1.2).abs() < 1e-3);
    }
}

#[test]
fn fingers_curl_and_a_missing_one_follows_its_neighbour() {
    let finger = |rig: Rig, name: &str, z: f32| {
        let (first, knuckle) = (format!("Left{name}Proximal"), rig.at("LeftHand") + vec3(0.09, 0.0, z));
        let rig = rig.with(&first, Some("LeftHand"), knuckle);
        rig.with(&format!("Left{name}Intermediate"), Some(&first), knuckle + Vec3::X * 0.04)
    };
    let clip = posed(&finger(Rig::new(), "Index", 0.01), &[("LeftIndexProximal", Quat::from_rotation_z(-FRAC_PI_2))]);
    let rig = finger(finger(Rig::new(), "Index", 0.01), "Ring", -0.02).with_axes(|_| Quat::from_rotation_y(1.0));
    let at = onto(&clip, &rig, &[]).points().next().unwrap();
    for (from, to) in [(LeftIndexProximal, LeftIndexIntermediate), (LeftRingProximal, LeftRingIntermediate)] {
        assert!((at[to] - at[from]).distance(Vec3::Y * -0.04) < 1e-3);
    }
}

#[test]
fn a_palm_that_hangs_beside_the_hand_turns_with_it() {
    let wrist = Rig::new().at("LeftHand");
    let rig = Rig::new().with("palm", Some("LeftLowerArm"), wrist + Vec3::Z * 0.02);
    let rig = rig.with("LeftMiddleProximal", Some("palm"), wrist + Vec3::X * 0.1);
    let clip = posed(&Rig::new(), &[("LeftHand", Quat::from_rotation_z(FRAC_PI_2))]);
    assert!(track(&onto(&clip, &rig, &[]), LeftMiddleProximal)[0].distance(wrist + Vec3::Y * 0.1) < 1e-3);
}

#[test]
fn stiff_limbs_point_at_the_hands_and_stand_on_the_floor() {
    let rig = Rig::new().without(&["Lower", "Hand", "Foot", "Toes"]);
    let clip = Action::Walk.clip(2.0, FPS);
    let out = retarget(&clip, &rig.skeleton(), &[], &RetargetOptions::default()).unwrap();
    assert!(out.notes[0].text.contains("LeftLowerLeg"));
    for frame in 0..clip.frame_count() {
        let world = out.clip.world_pose(frame);
        let sole = |leg| world[out.clip.skeleton().humanoid().get(leg).unwrap()].apply(Vec3::Y * -0.91).y;
        let lower = sole(LeftUpperLeg).min(sole(RightUpperLeg));
        assert!(lower.abs() < 0.02, "frame {frame}: {lower}");
    }
}

#[test]
fn what_is_not_a_humanoid_is_refused_by_name_unless_it_was_mapped() {
    let (clip, armless) = (Action::Walk.clip(1.0, FPS), Rig::new().without(&["Arm", "Hand"]));
    let mut options = RetargetOptions::default();
    let error = retarget(&clip, &armless.skeleton(), &[], &options).unwrap_err();
    assert!(
        matches!(error, EditError::TargetNotHumanoid(_)) && error.to_string().contains("LeftUpperArm, LeftLowerArm")
    );
    let error = retarget(&posed(&armless, &[]), clip.skeleton(), &[], &options).unwrap_err();
    assert!(matches!(error, EditError::SourceNotHumanoid(_)));
    options.partial_maps = true;
    let out = retarget(&clip, &armless.skeleton(), &[], &options).unwrap().clip;
    assert!(farthest(&clip, Quat::IDENTITY, &out, &[Head, LeftFoot]) < 2e-3);
    let unmapped = armless.skeleton().with_humanoid(&Default::default());
    assert!(retarget(&clip, &unmapped, &[], &options).is_err());
}

#[test]
fn any_part_of_a_map_and_any_flattened_rig_gives_a_clip() {
    let (clip, mut options) = (Action::Cartwheel.clip(3.0, 5.0), RetargetOptions::default());
    options.partial_maps = true;
    for seed in 1..120_usize {
        let rig = Rig::new().shaped(|at| at * Vec3::from_array([1, 2, 4].map(|bit| f32::from(seed & bit == 0))));
        let entries = Landmark::BODY.iter().enumerate().filter(|(at, _)| (at * 7 + seed) % 5 != 0);
        let map = entries.map(|(at, &landmark)| (landmark, if seed % 3 == 0 { at * seed % 21 } else { at })).collect();
        let skin = [rig.barrel("Spine", 0.3, [0.0, 1.4])];
        let out = retarget(&clip, &rig.skeleton().with_humanoid(&map), &skin, &options).unwrap().clip;
        retarget(&out, clip.skeleton(), &[], &options).unwrap();
    }
}

#[test]
fn a_stream_gives_the_same_poses_without_allocating_and_skips_bad_ones() {
    let (clip, rig) = (Action::Walk.clip(2.0, FPS), dwarf());
    let skin = [rig.barrel("Spine", 0.3, [0.5, 0.8])];
    let whole = onto(&clip, &rig, &skin);
    let mut live = Retargeter::new(clip.skeleton(), &rig.skeleton(), &skin, &RetargetOptions::default()).unwrap();
    let broken = vec![Transform::from_translation(Vec3::NAN); clip.skeleton().joint_count()];
    let allocations = allocation_counter::measure(|| {
        for (pose, wanted) in clip.poses().zip(whole.poses()) {
            for pose in [pose, &broken, &[]] {
                let same = |(a, b): (&Transform, &Transform)| {
                    rotation::distance(a.rotation, b.rotation) < 1e-4 && a.translation.distance(b.translation) < 1e-5
                };
                assert!(live.step(pose, 1.0 / FPS as f32).iter().zip(wanted).all(same));
            }
        }
    });
    assert_eq!(allocations.count_total, 0);
}
