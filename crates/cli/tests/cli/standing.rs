//! Rigs whose rest pose does not show how they stand, as motion and as characters.

use posewright::{Clip, Landmark, Quat, Skeleton, Transform, Vec3};
use posewright_sample::Action;
use serde_json::{Value, json};

use crate::Desk;

/// The same motion as exporters save it that drop the rest rotations: every bone lies along its joint's X.
fn without_a_rest_pose(clip: &Clip) -> Clip {
    let (skeleton, mut joints) = (clip.skeleton(), clip.skeleton().joints().to_vec());
    let axes_of = |joint: usize| {
        let bone = skeleton.children(joint).next().map_or(Vec3::X, |child| joints[child].rest.translation);
        Quat::from_rotation_arc(Vec3::X, Vec3::AXES[bone.abs().max_position()] * bone.signum())
    };
    let axes: Vec<Quat> = (0..joints.len()).map(axes_of).collect();
    let turned = |(joint, local): (usize, &Transform)| {
        let above = skeleton.joints()[joint].parent.map_or(Quat::IDENTITY, |parent| axes[parent].conjugate());
        Transform::new(above * local.rotation * axes[joint], above * local.translation)
    };
    for (index, joint) in joints.iter_mut().enumerate() {
        joint.rest.translation = turned((index, &joint.rest)).translation;
    }
    let poses = clip.poses().flat_map(|pose| pose.iter().enumerate().map(turned)).collect();
    Clip::new(Skeleton::new(joints).unwrap(), clip.frame_time(), poses).unwrap()
}

fn lifted(clip: &Clip, height: f32) -> Clip {
    let mut poses = clip.all_poses().to_vec();
    poses.iter_mut().step_by(clip.skeleton().joint_count()).for_each(|hips| hips.translation.y += height);
    clip.with_poses(poses).unwrap()
}

/// The furthest that any joint of one file is from its place in another, in metres.
fn apart(desk: &Desk, one: &str, other: &str) -> f32 {
    let (one, other) = (desk.clip(one), desk.clip(other));
    let frames = one.points().zip(other.points());
    frames.flat_map(|(a, b)| Landmark::BODY.iter().map(move |&at| a[at].distance(b[at]))).fold(0.0, f32::max)
}

/// The JSON of a GLB, and all that follows it.
fn document(desk: &Desk, name: &str) -> (Value, Vec<u8>) {
    let bytes = desk.bytes(name);
    let end = 20 + u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
    (serde_json::from_slice(&bytes[20..end]).unwrap(), bytes[end..].to_vec())
}

fn rewrite(desk: &Desk, from: &str, to: &str, change: impl FnOnce(&mut Value)) {
    let (mut json, binary) = document(desk, from);
    change(&mut json);
    let mut text = json.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let sizes = [2, 20 + text.len() + binary.len(), text.len()].map(|size| (size as u32).to_le_bytes());
    desk.write(to, [b"glTF", sizes.as_flattened(), b"JSON", &text, &binary].concat());
}

fn node(json: &Value, name: &str) -> usize {
    json["nodes"].as_array().unwrap().iter().position(|node| node["name"] == name).unwrap()
}

fn desk_with_a_walk() -> Desk {
    let desk = Desk::new();
    desk.save("walk.bvh", &Action::Walk.clip(3.0, 30.0));
    desk
}

#[test]
fn a_played_file_is_retargeted_as_the_whole_of_it_would_be() {
    let (desk, walk) = (desk_with_a_walk(), Action::Walk.clip(3.0, 30.0));
    for source in [without_a_rest_pose(&walk), lifted(&walk, 0.7), lifted(&walk, -0.9)] {
        desk.save("in.bvh", &source);
        let _ = std::fs::remove_file(desk.path("live.bvh"));
        desk.run("stream in.bvh --fast --strength 0 --to walk.bvh -o live.bvh");
        assert!(apart(&desk, "live.bvh", "walk.bvh") < 0.05, "{}", apart(&desk, "live.bvh", "walk.bvh"));
    }
}

#[test]
fn a_rig_with_no_rest_pose_takes_motion_and_an_age() {
    let desk = desk_with_a_walk();
    desk.save("odd.bvh", &without_a_rest_pose(&desk.clip("walk.bvh")));
    desk.run("retarget walk.bvh --to odd.bvh -o out.bvh");
    assert!(apart(&desk, "out.bvh", "walk.bvh") < 0.05, "{}", apart(&desk, "out.bvh", "walk.bvh"));
    desk.run("scale odd.bvh --age 7 --performer-height 1.75 -o odd.glb");
    desk.run("scale walk.bvh --age 7 --performer-height 1.75 -o plain.glb");
    assert!(apart(&desk, "odd.glb", "plain.glb") < 0.05, "{}", apart(&desk, "odd.glb", "plain.glb"));
}

#[test]
fn a_character_saved_in_any_pose_walks_as_one_that_was_saved_standing() {
    let desk = desk_with_a_walk();
    desk.run("convert walk.bvh -o hero.glb");
    desk.run("retarget walk.bvh --to hero.glb -o wanted.glb");
    let crouch = [("Hips", 0.4), ("Spine", 0.3), ("Head", -0.5), ("LeftUpperLeg", -1.4), ("LeftLowerLeg", 1.6)];
    let stride = [("LeftUpperLeg", -0.4), ("RightUpperLeg", 0.3), ("RightLowerLeg", 0.5), ("RightFoot", 0.2)];
    for (turns, height) in [(&crouch[..], 0.6), (&stride, 0.95), (&[], 1.4), (&[], 0.8)] {
        rewrite(&desk, "hero.glb", "posed.glb", |json| {
            for &(name, angle) in turns {
                let node = node(json, name);
                json["nodes"][node]["rotation"] = json!(Quat::from_rotation_x(angle).to_array());
            }
            let hips = node(json, "Hips");
            json["nodes"][hips]["translation"] = json!([0.0, height, 0.0]);
        });
        desk.run("retarget walk.bvh --to posed.glb -o out.glb");
        assert!(apart(&desk, "out.glb", "wanted.glb") < 0.005, "{turns:?}: {}", apart(&desk, "out.glb", "wanted.glb"));
    }
}

#[test]
fn an_avatars_spring_bones_are_scaled_with_it() {
    let desk = desk_with_a_walk();
    desk.run("convert walk.bvh -o hero.glb");
    rewrite(&desk, "hero.glb", "hairy.glb", |json| {
        let head = node(json, "Head");
        json["extensions"]["VRMC_springBone"] = json!({
            "colliders": [{ "node": head, "shape": { "sphere": { "radius": 0.1 } } }],
            "springs": [{ "joints": [{ "node": head, "hitRadius": 0.02, "dragForce": 0.5, "stiffness": 2.0 }] }],
        });
    });
    desk.run("scale hairy.glb --factor 0.25 -o small.glb");
    let springs = &document(&desk, "small.glb").0["extensions"]["VRMC_springBone"];
    let joint = &springs["springs"][0]["joints"][0];
    assert_eq!(springs["colliders"][0]["shape"]["sphere"]["radius"], 0.025);
    assert_eq!([&joint["hitRadius"], &joint["dragForce"], &joint["stiffness"]], [0.005, 0.75, 2.0]);
}
