use glam::{Quat, Vec3};
use posewright_core::{Clip, Joint, Skeleton, Transform};
use posewright_edit::mirror;
use posewright_sample::Action;

#[test]
fn each_side_of_a_humanoid_does_what_the_other_did() {
    for action in Action::ALL {
        let clip = action.clip(1.5, 10.0);
        for (before, after) in clip.points().zip(mirror(&clip).unwrap().points()) {
            for (landmark, _) in clip.skeleton().humanoid().iter() {
                let wanted = before[landmark.mirrored()] * Vec3::new(-1.0, 1.0, 1.0);
                assert!(after[landmark].distance(wanted) < 1e-4, "{action:?} {landmark}");
            }
        }
    }
}

#[test]
fn a_creature_that_faces_x_is_paired_by_shape() {
    let at = |x, y, z| Transform::from_translation(Vec3::new(x, y, z));
    let turned = |rest: Transform| Transform::new(Quat::from_rotation_x(0.7), rest.translation);
    let joints = vec![
        Joint::new("body", None, at(0.0, 0.5, 0.0)),
        Joint::new("a", Some(0), at(0.3, 0.0, 0.2)),
        Joint::new("a tip", Some(1), at(0.0, -0.4, 0.0)),
        Joint::new("b", Some(0), turned(at(0.3, 0.0, -0.2))),
        Joint::new("b tip", Some(3), Transform::from_translation(Quat::from_rotation_x(-0.7) * Vec3::NEG_Y * 0.4)),
        Joint::new("tail", Some(0), at(-0.6, 0.0, 0.0)),
    ];
    let skeleton = Skeleton::new(joints).unwrap();
    let mut pose = skeleton.rest_local();
    pose[0] = Transform::new(Quat::from_rotation_y(0.3), Vec3::new(1.0, 0.5, 0.4));
    pose[1].rotation = Quat::from_scaled_axis(Vec3::new(0.5, 0.2, 0.9));
    let clip = Clip::new(skeleton, 0.1, pose).unwrap();
    let (before, after) = (clip.world_pose(0), mirror(&clip).unwrap().world_pose(0));
    for (joint, partner) in [0, 3, 4, 1, 2, 5].into_iter().enumerate() {
        let wanted = before[partner].translation * Vec3::new(1.0, 1.0, -1.0);
        assert!(after[joint].translation.distance(wanted) < 1e-5, "joint {joint}");
    }
}
