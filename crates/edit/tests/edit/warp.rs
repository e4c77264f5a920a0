//! Retiming, scale, offset and pose keys, and the keys' text.

use std::collections::BTreeMap;
use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Quat, Vec3};
use posewright_core::{Axis, Clip, FileSpace, Joint, Skeleton, Transform, rotation};
use posewright_edit::{Falloff, OffsetKey, PoseKey, ReachKey, ReleaseKey, RetimeKey, ScaleKey, WarpKeys, Warped, warp};
use posewright_sample::Action;

pub fn warped(clip: &Clip, keys: &str) -> Warped {
    warp(clip, &WarpKeys::from_toml(keys).unwrap(), &BTreeMap::new()).unwrap()
}

pub fn track(clip: &Clip, joint: &str) -> Vec<Vec3> {
    let joint = clip.skeleton().find(joint).unwrap();
    (0..clip.frame_count()).map(|frame| clip.world_pose(frame)[joint].translation).collect()
}

pub fn furthest(a: &[Vec3], b: &[Vec3]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max)
}

/// A straight tail of 20 cm bones along +Y, for 4 s at 30 frames a second, whose first joint turns as told.
pub fn tail(bones: usize, turn: impl Fn(f32) -> Quat) -> Clip {
    let bone =
        |at: usize| Joint::new(format!("tail{at}"), at.checked_sub(1), Transform::from_translation(Vec3::Y * 0.2));
    let skeleton = Skeleton::new((0..=bones).map(bone).collect()).unwrap();
    let pose = |frame: usize| {
        let mut pose = skeleton.rest_local();
        pose[0].rotation = turn(frame as f32 / 30.0);
        pose
    };
    let poses = (0..=120).flat_map(pose).collect();
    Clip::new(skeleton, 1.0 / 30.0, poses).unwrap()
}

fn fastest_turn(clip: &Clip) -> f32 {
    let step = |frame: usize| rotation::distance(clip.pose(frame - 1)[0].rotation, clip.pose(frame)[0].rotation);
    (1..clip.frame_count()).map(step).fold(0.0, f32::max)
}

#[test]
fn no_keys_and_idle_keys_change_nothing() {
    let idle = "retime = [{from = 1, to = 1}]\nscale = [{time = 1, joint = 'Hips', rotation = 1}]\n\
                offset = [{time = 1, joint = 'Head', rotation = [0, 0, 0]}]";
    for action in Action::ALL {
        let clip = action.clip(2.0, 30.0);
        assert_eq!(warped(&clip, "").clip, clip);
        assert_eq!(warped(&clip, idle).clip, clip);
    }
}

#[test]
fn time_rises_smoothly_through_keys_that_would_turn_a_natural_spline_back() {
    let clip = Action::Walk.clip(4.0, 30.0);
    let result = warped(&clip, "retime = [{from = 2.5, to = 5.2}, {from = 2.0, to = 5.0}]");
    for (from, to) in [(0, 0), (60, 150), (75, 156), (100, 181), (120, 201)] {
        assert!(furthest(&track(&clip, "LeftFoot")[from..=from], &track(&result.clip, "LeftFoot")[to..]) < 1e-4);
    }
    assert_eq!(result.clip.frame_count(), 202);
    let times: Vec<f64> = (0..6700).map(|step| result.time_map.to_source(f64::from(step) * 1e-3)).collect();
    assert!(times.windows(2).all(|pair| pair[1] > pair[0]));
    assert!(times.windows(3).all(|t| (t[0] - 2.0 * t[1] + t[2]).abs() < 1e-4), "the speed jumps");
    assert!((result.residuals[0].time - 5.2).abs() < 1e-9);
}

#[test]
fn an_offset_acts_at_its_source_time_and_within_its_falloff() {
    let clip = tail(2, |_| Quat::IDENTITY);
    let keys = "retime = [{from = 1, to = 2}]\n\
                offset = [{time = 1, until = 2, joint = 'tail0', translation = [10, 0, 0], falloff = [0.5, 1]}]";
    let moved: Vec<f32> = track(&warped(&clip, keys).clip, "tail0").iter().map(|place| place.x).collect();
    assert!(moved[..=45].iter().chain(&moved[120..]).all(|&x| x == 0.0));
    assert!(moved[60..=90].iter().all(|x| (x - 0.1).abs() < 1e-6));
    assert!(moved[45..=60].is_sorted() && moved[46] < 0.002);
}

#[test]
fn keys_are_in_the_files_unit_and_axes() {
    let clip = tail(2, |_| Quat::IDENTITY).with_file_space(FileSpace::new(0.0254, Axis::Z));
    let keys = "offset = [{time = 1, joint = 'tail0', translation = [0, 0, 10], rotation = [0, 90, 0]}]\n\
                scale = [{time = 1, joint = 'tail0', translation = [1, 1, 2], about = 'rest'}]";
    let tip = track(&warped(&clip, keys).clip, "tail2")[30];
    assert!(tip.abs_diff_eq(Vec3::new(0.4, 0.454, 0.0), 1e-5), "{tip}");
}

#[test]
fn offsets_pass_half_turns_and_gimbal_lock() {
    let clip = tail(2, |time| Quat::from_rotation_y(FRAC_PI_2) * Quat::from_rotation_x(0.1 * time.sin()));
    let result = warped(&clip, "offset = [{time = 3, joint = 'tail0', rotation = [0, 0, 540], falloff = [2, inf]}]");
    let turned = |frame: usize, angle: f32| {
        let wanted = Quat::from_rotation_z(angle) * clip.pose(frame)[0].rotation;
        rotation::distance(result.clip.pose(frame)[0].rotation, wanted)
    };
    assert!(turned(60, 1.5 * PI).max(turned(90, 3.0 * PI)).max(turned(120, 3.0 * PI)) < 1e-3);
    assert!(fastest_turn(&result.clip) < 0.25);
}

#[test]
fn scaling_is_sound_for_wide_swings_and_wobbling_spins() {
    let keys = "scale = [{time = 0, until = 4, joint = 'tail0', rotation = 1.5}]";
    let swing = |size: f32| tail(1, move |time| Quat::from_rotation_x(2.0 + size * (TAU * time / 2.0).sin()));
    assert!(furthest(&track(&warped(&swing(2.5), keys).clip, "tail1"), &track(&swing(3.75), "tail1")) < 1e-4);

    let spin = tail(1, |time| Quat::from_rotation_y(TAU * time) * Quat::from_rotation_x(0.2 * (9.0 * time).sin()));
    let faster = fastest_turn(&warped(&spin, keys).clip) / fastest_turn(&spin);
    assert!((1.4..1.7).contains(&faster), "{faster}");
}

#[test]
fn scaling_does_not_jump_when_a_spin_turns_upside_down() {
    let tumble = tail(1, |time| Quat::from_rotation_x(0.4 * PI * time) * Quat::from_rotation_y(TAU * time));
    for about in ["mean", "rest"] {
        let keys = format!("scale = [{{time = 0, until = 4, joint = 'tail0', rotation = 0.7, about = '{about}'}}]");
        let faster = fastest_turn(&warped(&tumble, &keys).clip) / fastest_turn(&tumble);
        assert!(faster < 2.0, "{about}: {faster}");
    }
}

#[test]
fn a_pose_is_struck_in_place_and_planted_feet_come_first_unless_released() {
    let (clip, other) = (Action::Stand.clip(4.0, 30.0), Action::JumpingJacks.clip(2.0, 60.0));
    let away = Transform::new(Quat::from_rotation_y(2.0), Vec3::X * 5.0);
    let poses = other.poses().flat_map(|pose| [away * pose[0]].into_iter().chain(pose[1..].iter().copied()));
    let clips = BTreeMap::from([("jacks".to_owned(), other.with_poses(poses.collect()).unwrap())]);
    let mut keys = WarpKeys::default();
    keys.pose.push(PoseKey::new(2.0, "jacks", 0.55));

    let planted = warp(&clip, &keys, &clips).unwrap();
    assert!(furthest(&track(&planted.clip, "LeftToes"), &track(&clip, "LeftToes")) < 1e-3);
    assert!(!planted.residuals[0].met && planted.notes[0].text.contains("[[pose]] 1"));

    keys.release.push(ReleaseKey::new(2.0));
    let freed = warp(&clip, &keys, &clips).unwrap();
    assert!(freed.residuals[0].met, "{:?}", freed.residuals);
    for joint in ["LeftHand", "RightFoot", "Head"] {
        assert!(track(&freed.clip, joint)[60].distance(track(&other, joint)[33]) < 0.05, "{joint}");
    }
    assert_eq!(freed.clip.pose(29), clip.pose(29));
}

#[test]
fn a_pose_comes_from_a_body_of_another_size_and_for_some_joints() {
    let (clip, wave) = (Action::Stand.clip(2.0, 30.0), Action::Wave.clip(2.0, 30.0));
    let halve = |local: Transform| Transform::new(local.rotation, local.translation * 0.5);
    let mut joints = wave.skeleton().joints().to_vec();
    joints.iter_mut().for_each(|joint| joint.rest = halve(joint.rest));
    let small =
        Clip::new(Skeleton::new(joints).unwrap(), 1.0 / 30.0, wave.poses().flatten().copied().map(halve).collect());
    let keys = WarpKeys::from_toml("pose = [{time = 1, clip = 'small', at = 1.5, joints = ['RightUpperArm']}]");
    let result = warp(&clip, &keys.unwrap(), &BTreeMap::from([("small".to_owned(), small.unwrap())])).unwrap();
    assert!(track(&result.clip, "RightHand")[30].distance(track(&wave, "RightHand")[45]) < 0.08);
    assert_eq!(track(&result.clip, "LeftHand"), track(&clip, "LeftHand"));
}

#[test]
fn a_pose_met_by_scale_enlarges_the_swing_that_an_offset_would_shift() {
    let swing = |size: f32| tail(1, move |time| Quat::from_rotation_x(size * (TAU * time).cos()));
    let clips = BTreeMap::from([("wide".to_owned(), swing(1.0))]);
    for (by, trough) in [("offset", 0.0), ("scale", -1.0)] {
        let keys = WarpKeys::from_toml(&format!("pose = [{{time = 2, clip = 'wide', by = '{by}', falloff = inf}}]"));
        let result = warp(&swing(0.5), &keys.unwrap(), &clips).unwrap();
        assert!(result.residuals[0].met);
        assert!(rotation::distance(result.clip.pose(75)[0].rotation, Quat::from_rotation_x(trough)) < 0.03, "{by}");
    }
}

#[test]
fn keys_survive_toml_and_json() {
    let mut keys = WarpKeys::default();
    keys.falloff = Falloff::new(0.25, f64::INFINITY);
    keys.retime.push(RetimeKey::new(2.0, 2.5));
    keys.scale.push(ScaleKey::translation(1.0, "Hips", [1.0, 1.5, 1.0]));
    keys.pose.push(PoseKey::new(1.0, "a \"b\"\\c.bvh", 0.1));
    keys.offset.push(OffsetKey::rotation(1.0, "頭", [0.0, 30.0, 0.0]));
    keys.reach.extend([ReachKey::new(4.0, "RightHand", [12.0, 140.0, 35.0]), ReachKey::hold(1.0, 2.0, "LeftHand")]);
    keys.release.push(ReleaseKey::new(1.0));
    assert!(keys.to_toml().starts_with("version = 1\n"));
    assert_eq!(WarpKeys::from_toml(&keys.to_toml()).unwrap(), keys);
    assert_eq!(serde_json::from_str::<WarpKeys>(&serde_json::to_string(&keys).unwrap()).unwrap(), keys);
    assert!(serde_json::from_str::<WarpKeys>(r#"{"version": 2}"#).is_err());
}

#[test]
fn version_one_is_read() {
    let result = warped(&Action::Wave.clip(6.0, 30.0), include_str!("warp_version_1.toml"));
    assert_eq!(result.residuals.len(), 6);
    assert!(result.notes.is_empty(), "{:?}", result.notes);
}

#[test]
fn bad_keys_are_named() {
    let clip = Action::Stand.clip(4.0, 30.0);
    let hand = "[[reach]]\ntime = 1\njoint = 'LeftHand'\n";
    for (keys, expected) in [
        (
            &*format!("{hand}[[reach]]\ntime = 2\njoint = 'RihgtHand'"),
            "[[reach]] 2: the clip has no joint `RihgtHand`; did you mean `RightHand`?",
        ),
        (&format!("{hand}{hand}"), "[[reach]] 2: [[reach]] 1 sets `LeftHand` in the same frame"),
        (&format!("{hand}{hand}positon = [1, 2, 3]"), "line 7: [[reach]] 2: unknown field `positon`"),
        (&format!("{hand}until = 0.5"), "[[reach]] 1: `until` = 0.5 is before"),
        (&format!("{hand}position = [nan, 0, 0]"), "[[reach]] 1: `position` has NaN"),
        (&format!("{hand}position = [0, 0]"), "line 4: [[reach]] 1: invalid length 2"),
        (&format!("{hand}falloff = -1"), "[[reach]] 1: `falloff` has -1"),
        (&format!("{hand}from = 'Head'"), "[[reach]] 1: `Head` does not carry `LeftHand`"),
        ("[reach]\ntime = 1", "double brackets"),
        ("reach = [{time = 9, joint = 'Head'}]", "[[reach]] 1: `time` = 9 is past the end of the clip"),
        ("retime = [{from = 1, to = 2}, {from = 2, to = 1.5}]", "[[retime]] 2: time would stop or run backwards"),
        ("retime = [{from = 0, to = 2}]", "[[retime]] 1: 0 s is already put at 0 s"),
        ("retime = [{from = 1, to = 1e12}]", "[[retime]] 1: `to`"),
        ("offset = [{time = 1, joint = 'Head'}]", "[[offset]] 1: it changes nothing"),
        ("scale = [{time = 1, joint = 'Head', rotation = inf}]", "[[scale]] 1: `rotation` has inf"),
        ("pose = [{time = 1, clip = 'gone.bvh'}]", "[[pose]] 1: no clip `gone.bvh`"),
        ("pose = [{time = 1, at = 7}]", "[[pose]] 1: `at` = 7 is past the end"),
        ("release = [{time = 1, joint = 'Head'}]", "[[release]] 1: its joint is not in a leg"),
        ("aim = 3\nversion = 2", "these keys are version 2"),
    ] {
        let error = WarpKeys::from_toml(keys).and_then(|keys| warp(&clip, &keys, &BTreeMap::new())).unwrap_err();
        assert!(error.to_string().contains(expected), "{keys}\n{error}");
    }
}
