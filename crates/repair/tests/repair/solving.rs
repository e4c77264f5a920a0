//! From points to rotations.

use glam::{Quat, Vec3};
use posewright_core::Landmark::{self, *};
use posewright_core::{Clip, Frame, JointState, rotation};
use posewright_repair::{RepairError, solve};
use posewright_sample::Action;

use crate::{errors, in_place, largest, mean, performance, remove, repaired, take_of};

fn solved(frames: &[Frame]) -> Clip {
    solve(&take_of(frames), &in_place(false).solve).unwrap().clip
}

fn fastest_turn(clip: &Clip, joint: Landmark) -> f32 {
    let turns = clip.poses().zip(clip.poses().skip(1));
    largest(
        &turns
            .map(|(a, b)| rotation::distance(a[joint.index()].rotation, b[joint.index()].rotation))
            .collect::<Vec<_>>(),
    )
}

#[test]
fn exact_points_come_back_on_rigid_bones_with_hinged_elbows_and_knees() {
    for action in Action::ALL {
        let (truth, frames) = performance(action, 4.0, 0.0);
        let clip = solved(&frames);
        for joint in [Hips, Head, LeftHand, RightLowerArm, LeftLowerLeg, RightToes] {
            assert!(mean(&errors(&clip, &truth, joint)) < 0.008, "{action:?} {joint}");
        }
        for pose in clip.poses() {
            assert!(
                pose.iter()
                    .zip(clip.skeleton().joints())
                    .skip(1)
                    .all(|(local, joint)| local.translation == joint.rest.translation)
            );
            for (hinge, axis) in
                [(LeftLowerArm, Vec3::Y), (RightLowerArm, Vec3::Y), (LeftLowerLeg, Vec3::X), (RightLowerLeg, Vec3::X)]
            {
                assert!(rotation::log(pose[hinge.index()].rotation).cross(axis).length() < 1e-3);
            }
        }
    }
}

#[test]
fn a_noisy_straight_limb_does_not_flip() {
    let clip = solved(&performance(Action::Stand, 10.0, 0.008).1);
    for joint in [LeftUpperArm, RightUpperArm, LeftUpperLeg, RightUpperLeg] {
        assert!(fastest_turn(&clip, joint) < 0.7, "{joint}");
    }
    let kneecap = |frame| clip.world_pose(frame)[LeftUpperLeg.index()].rotation * Vec3::Z;
    assert!((0..clip.frame_count()).all(|frame| kneecap(frame).z > 0.3));
}

#[test]
fn joints_that_the_sensor_lacks_are_added() {
    let (truth, mut frames) = performance(Action::Walk, 3.0, 0.002);
    remove(&mut frames, &[Hips, Spine, Chest, Neck, Head, LeftToes, RightToes]);
    let result = solve(&take_of(&frames), &in_place(false).solve).unwrap();
    assert!(mean(&errors(&result.clip, &truth, LeftHand)) < 0.01);
    for joint in [Hips, Chest, Neck, Head, LeftToes] {
        assert!(mean(&errors(&result.clip, &truth, joint)) < 0.1, "{joint}");
        assert_eq!(result.report.verdict(10, joint).unwrap().state, JointState::Trusted, "{joint} is derived");
    }
}

#[test]
fn a_turned_and_tilted_take_ends_level_on_the_floor_facing_forward() {
    let (_, mut frames) = performance(Action::Wave, 4.0, 0.003);
    let sensor = Quat::from_rotation_x(0.25) * Quat::from_rotation_y(2.5);
    frames
        .iter_mut()
        .for_each(|frame| frame.points = frame.points.map(|point| sensor * point + Vec3::new(1.0, -1.0, 3.0)));
    for live in [false, true] {
        let mut options = in_place(live);
        options.solve.keep_space = false;
        let last = repaired(&frames, &options).clip.points().last().unwrap();
        assert!((last[Head] - last.middle(LeftFoot)).normalize().y > 0.995);
        assert!((last[LeftUpperLeg] - last[RightUpperLeg]).normalize().x > 0.97);
        assert!((0.0..0.05).contains(&last[LeftToes].y), "{}", last[LeftToes].y);
    }
}

#[test]
fn points_with_no_torso_are_refused() {
    let (_, mut frames) = performance(Action::Stand, 1.0, 0.0);
    remove(&mut frames, &[LeftUpperArm, LeftUpperLeg]);
    assert!(matches!(solve(&take_of(&frames), &Default::default()), Err(RepairError::UnknownLayout(17, _))));
}
