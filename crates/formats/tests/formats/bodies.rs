//! What a BVH leaves to be told from the body in it.

use glam::{Quat, Vec3};
use posewright_core::{FileSpace, Joint, Landmark, Skeleton, Transform};
use posewright_sample::Action;

use super::*;

/// A walk under the names `Joint0` and on, with the bones below each hip times `legs` and the others times `trunk`.
fn walker(legs: f32, trunk: f32) -> Clip {
    let walk = Action::Walk.clip(1.0, 10.0);
    let (skeleton, mut joints) = (walk.skeleton(), walk.skeleton().joints().to_vec());
    let is_in_leg = |joint| skeleton.ancestors(joint).any(|above| skeleton.joints()[above].name.ends_with("UpperLeg"));
    let factors: Vec<f32> =
        (0..joints.len()).map(|joint| if joint == 0 || is_in_leg(joint) { legs } else { trunk }).collect();
    for (index, joint) in joints.iter_mut().enumerate() {
        joint.name = format!("Joint{index}");
        joint.rest.translation *= factors[index];
    }
    let resized = |(local, factor): (&Transform, &f32)| Transform::new(local.rotation, local.translation * factor);
    let poses = walk.poses().flatten().zip(factors.iter().cycle()).map(resized).collect();
    Clip::new(Skeleton::new(joints).unwrap(), walk.frame_time(), poses).unwrap()
}

fn unit_read_from(text: &str) -> f32 {
    clip(text, &ReadOptions::default()).file_space().metres_per_unit
}

#[test]
fn a_body_of_any_size_is_read_back_in_its_own_unit() {
    for unit in [0.01, 1.0, 0.0254, 0.056_444, 0.037] {
        for (legs, trunk) in
            (2..60).flat_map(|step| [1.0, 1.28].map(|build| (step as f32 / 20.0, build * step as f32 / 20.0)))
        {
            let text = bvh_text(&walker(legs, trunk).with_file_space(FileSpace::new(unit, Axis::Y)));
            assert!((unit_read_from(&text) / unit - 1.0).abs() < 1e-3, "{legs} and {trunk} in {unit}");
        }
    }
}

#[test]
fn a_child_is_told_from_an_adult_in_a_larger_unit_by_its_build() {
    // A child of two, three and four years, and an adult.
    for (legs, trunk) in [(0.42, 0.54), (0.48, 0.61), (0.55, 0.66), (1.0, 1.0)] {
        for unit in [0.01, 1.0, 0.0254, 0.056_444] {
            let text = bvh_text(&walker(legs, trunk).with_file_space(FileSpace::new(unit, Axis::Y)));
            assert!(!text.contains("000000000000000"), "{legs} in {unit} has a mark");
            assert_eq!(unit_read_from(&text), unit, "{legs}");
        }
    }
}

#[test]
fn position_channels_that_would_collapse_the_body_add_to_the_offsets() {
    let joint = |name| format!("{name}\n{{\nOFFSET 0 50 0\nCHANNELS 3 Xposition Yposition Zposition\n");
    let text =
        format!("HIERARCHY\n{}{}}}\n}}\nMOTION\nFrames: 1\n0 0 0 1 0 0\n", joint("ROOT Base"), joint("JOINT Top"));
    let mut options = raw();
    assert_eq!(clip(&text, &options).world_pose(0)[1].translation, Vec3::new(1.0, 100.0, 0.0));
    options.replace_offsets = true;
    assert_eq!(clip(&text, &options).world_pose(0)[1].translation, Vec3::X);
}

#[test]
fn the_knees_tell_left_from_right_where_names_and_toes_do_not() {
    let (walk, half_turn) = (walker(1.0, 1.0), Quat::from_rotation_y(std::f32::consts::PI));
    let map = Action::Walk.clip(0.0, 10.0).skeleton().humanoid().clone();
    for turn in [Quat::IDENTITY, half_turn] {
        let is_toe = |joint: usize| {
            let feet = [Landmark::LeftFoot, Landmark::RightFoot].map(|foot| map.get(foot));
            walk.skeleton().ancestors(joint).any(|above| feet.contains(&Some(above)))
        };
        let turned = |joint: usize, local: Transform| {
            let offset = if is_toe(joint) { Vec3::ZERO } else { turn * local.translation };
            Transform::new(turn * local.rotation * turn.conjugate(), offset)
        };
        let joint = |(index, joint): (usize, &Joint)| Joint::new(&joint.name, joint.parent, turned(index, joint.rest));
        let skeleton = Skeleton::new(walk.skeleton().joints().iter().enumerate().map(joint).collect()).unwrap();
        let poses = walk.poses().flat_map(|pose| pose.iter().enumerate().map(|(joint, &local)| turned(joint, local)));
        let back = round_trip(&Clip::new(skeleton, 0.1, poses.collect()).unwrap());
        for landmark in [Landmark::LeftUpperLeg, Landmark::RightHand] {
            let found = &back.skeleton().joints()[back.skeleton().humanoid().get(landmark).unwrap()];
            assert_eq!(found.name, format!("Joint{}", map.get(landmark).unwrap()));
        }
    }
}
