//! The T-pose, from any rest pose.

use super::*;
use crate::Points;
use crate::humanoid::{rest_heading, rests_in_a_pose, t_pose};

fn points(skeleton: &Skeleton, local: &[Transform]) -> Points {
    let mut world = local.to_vec();
    skeleton.to_world(local, &mut world);
    skeleton.points(&world)
}

#[track_caller]
fn assert_stands_as_built(skeleton: &Skeleton, local: &[Transform]) {
    let built = Skeleton::new(STYLES[4].joints()).unwrap();
    let (found, expected) = (points(skeleton, local), built.points(&built.rest_world()));
    for &landmark in Landmark::BODY {
        let (found, expected) = (found[landmark] - found[Hips], expected[landmark] - expected[Hips]);
        assert!(found.abs_diff_eq(expected, 2e-3), "{landmark}: {found} for {expected}");
    }
}

#[test]
fn a_t_pose_is_left_as_it_is() {
    let skeleton = Skeleton::new(STYLES[1].joints()).unwrap();
    assert_eq!((t_pose(&skeleton), rest_heading(&skeleton)), (skeleton.rest_local(), Quat::IDENTITY));
}

#[test]
fn a_turned_a_pose_with_bent_limbs_and_loose_feet_becomes_the_t_pose() {
    let mut joints = STYLES[4].joints();
    for joint in &mut joints {
        joint.rest.rotation = match joint.name.as_str() {
            "pelvis" => Quat::from_rotation_y(2.0),
            "upperarm_l" => Quat::from_rotation_z(-0.8),
            "upperarm_r" => Quat::from_rotation_z(0.8),
            "lowerarm_l" => Quat::from_rotation_y(-0.5),
            "thigh_l" | "foot_l" => Quat::from_rotation_x(-0.3),
            "calf_l" => Quat::from_rotation_x(0.6),
            _ => Quat::IDENTITY,
        };
    }
    trees::rehang(&mut joints, &["foot_l", "foot_r"], None);
    let skeleton = Skeleton::new(joints).unwrap();
    // With a knee so bent it was saved in mid-action, and is taken to be modelled along the nearest axis.
    assert!(rest_heading(&skeleton).abs_diff_eq(Quat::from_rotation_y(std::f32::consts::FRAC_PI_2), 1e-4));
    assert_stands_as_built(&skeleton, &t_pose(&skeleton));
}

#[test]
fn a_rig_that_stands_keeps_its_exact_heading() {
    let mut joints = STYLES[4].joints();
    joints.iter_mut().find(|joint| joint.name == "pelvis").unwrap().rest.rotation = Quat::from_rotation_y(2.0);
    assert!(rest_heading(&Skeleton::new(joints).unwrap()).abs_diff_eq(Quat::from_rotation_y(2.0), 1e-4));
}

#[test]
fn a_rig_that_lost_its_rest_rotations_gets_its_t_pose_from_the_motion() {
    let mut joints = STYLES[4].joints();
    let mut pose: Vec<Transform> = joints.iter().map(|joint| joint.rest).collect();
    // The thighs' axes are upside down, so with no rotation the legs point up.
    let flip = Quat::from_rotation_z(std::f32::consts::PI);
    for (joint, local) in joints.iter_mut().zip(&mut pose) {
        if joint.name.starts_with("thigh") {
            local.rotation = flip;
        } else if ["calf", "foot", "ball"].iter().any(|part| joint.name.starts_with(part)) {
            joint.rest.translation = flip * joint.rest.translation;
            *local = joint.rest;
        }
    }
    let clip = Clip::new(Skeleton::new(joints).unwrap(), 0.1, pose).unwrap();
    assert!(!rests_in_a_pose(clip.skeleton()));
    assert_stands_as_built(clip.skeleton(), &t_pose(clip.skeleton()));
}
