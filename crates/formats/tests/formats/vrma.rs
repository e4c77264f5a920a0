use glam::{Quat, Vec3};
use posewright_core::{Joint, Landmark, Skeleton, Transform};
use posewright_sample::Action;
use serde_json::{Value, json};

use super::glb::{Glb, items, keep, number};
use super::*;

fn written(clip: &Clip) -> Glb {
    let mut file = Vec::new();
    posewright_formats::vrma::write_on(clip, clip.character(), "Move", &mut file).unwrap();
    Glb::parse(&file)
}

fn bones(glb: &Glb) -> &Value {
    &glb.json["extensions"]["VRMC_vrm_animation"]["humanoid"]["humanBones"]
}

fn offset(node: &Value) -> Vec3 {
    Vec3::from_array(serde_json::from_value(node["translation"].clone()).unwrap())
}

/// Where each node is in one frame.
fn places(glb: &Glb, frame: usize) -> Vec<Vec3> {
    let nodes = items(&glb.json["nodes"]);
    let mut world: Vec<Transform> = nodes.iter().map(|node| Transform::from_translation(offset(node))).collect();
    for (node, keys) in glb.tracks("rotation") {
        world[node].rotation = Quat::from_slice(&keys[4 * frame..]);
    }
    for (node, keys) in glb.tracks("translation") {
        world[node].translation = Vec3::from_slice(&keys[3 * frame..]);
    }
    for (parent, node) in nodes.iter().enumerate() {
        items(&node["children"]).iter().map(number).for_each(|child| world[child] = world[parent] * world[child]);
    }
    world.iter().map(|transform| transform.translation).collect()
}

#[track_caller]
fn assert_plays(glb: &Glb, truth: &Clip) {
    for frame in 0..truth.frame_count() {
        let world = truth.world_pose(frame);
        for (node, place) in items(&glb.json["nodes"]).iter().zip(places(glb, frame)) {
            let joint = truth.skeleton().find(node["name"].as_str().unwrap()).unwrap();
            assert!(place.distance(world[joint].translation) < 1e-4, "{node} in frame {frame}");
        }
    }
}

/// `clip` on a rig with a root bone, arms that hang in an A, and other axes for every joint, all turned by `heading`.
fn on_an_odd_rig(clip: &Clip, heading: Quat) -> Clip {
    let skeleton = clip.skeleton();
    let axes = |joint: usize| Quat::from_scaled_axis(Vec3::new(0.3, -0.2, 0.5) * joint as f32);
    let root = Transform::new(Quat::from_rotation_x(1.0), Vec3::ZERO);
    let convert = |pose: &[Transform]| -> Vec<Transform> {
        let local = skeleton.joints().iter().zip(pose).enumerate().map(|(index, (joint, &local))| {
            let above = joint.parent.map_or(root.rotation, axes).conjugate();
            Transform::new((above * local.rotation * axes(index)).normalize(), above * local.translation)
        });
        [Transform::new(heading * root.rotation, Vec3::ZERO)].into_iter().chain(local).collect()
    };
    let mut rest = skeleton.rest_local();
    for (arm, angle) in [("LeftUpperArm", -0.7), ("RightUpperArm", 0.7)] {
        rest[skeleton.find(arm).unwrap()].rotation = Quat::from_rotation_z(angle);
    }
    let rest = convert(&rest);
    let mut joints = vec![Joint::new("Root", None, rest[0])];
    for (joint, &rest) in skeleton.joints().iter().zip(&rest[1..]) {
        joints.push(Joint::new(&joint.name, Some(joint.parent.map_or(0, |parent| parent + 1)), rest));
    }
    let map = skeleton.humanoid().iter().map(|(landmark, joint)| (landmark, joint + 1)).collect();
    let skeleton = Skeleton::new(joints).unwrap().with_humanoid(&map);
    Clip::new(skeleton, clip.frame_time(), clip.poses().flat_map(convert).collect()).unwrap()
}

fn remapped(clip: &Clip, changes: &[(Landmark, Option<usize>)]) -> Clip {
    let mut map = clip.skeleton().humanoid().clone();
    changes.iter().for_each(|&(landmark, joint)| map.set(landmark, joint));
    let poses = clip.all_poses().to_vec();
    Clip::new(clip.skeleton().clone().with_humanoid(&map), clip.frame_time(), poses).unwrap()
}

#[test]
fn any_rig_gives_a_t_pose_facing_forward_and_the_same_motion() {
    let truth = Action::Cartwheel.clip(3.0, 10.0);
    for heading in [0.0, std::f32::consts::PI] {
        let glb = written(&on_an_odd_rig(&truth, Quat::from_rotation_y(heading)));
        assert_plays(&glb, &truth);
        let node = |bone: &str| number(&bones(&glb)[bone]["node"]);
        assert!(offset(&glb.json["nodes"][node("leftHand")]).normalize().x > 0.999);
        assert!(items(&glb.json["nodes"]).iter().all(|node| node["rotation"] == json!([0.0, 0.0, 0.0, 1.0])));
        assert!(glb.tracks("translation").iter().map(|track| track.0).eq([node("hips")]));
        assert_eq!(glb.json["extensionsUsed"], json!(["VRMC_vrm_animation"]));
    }
}

#[test]
fn the_hips_rest_at_standing_height_even_if_the_rig_rests_on_its_hips() {
    let stand = Action::Stand.clip(1.0, 10.0);
    let mut joints = stand.skeleton().joints().to_vec();
    joints[0].rest.translation = Vec3::ZERO;
    let sunk = Clip::new(Skeleton::new(joints).unwrap(), 0.1, stand.all_poses().to_vec()).unwrap();
    let height = offset(&written(&sunk).json["nodes"][0]).y;
    assert!((height - stand.pose(0)[0].translation.y).abs() < 0.02, "{height}");
}

#[test]
fn a_joint_that_is_no_bone_is_folded_into_its_children() {
    let wave = Action::Cartwheel.clip(2.0, 5.0);
    let glb = written(&remapped(&wave, &[(Landmark::Chest, None), (Landmark::LeftShoulder, None)]));
    assert!(bones(&glb).get("chest").is_none());
    let [elbow, wrist] = ["leftLowerArm", "leftHand"].map(|bone| number(&bones(&glb)[bone]["node"]));
    for (frame, points) in wave.points().enumerate() {
        let (places, forearm) = (places(&glb, frame), points[Landmark::LeftHand] - points[Landmark::LeftLowerArm]);
        assert!((places[wrist] - places[elbow]).distance(forearm) < 1e-4);
    }
}

#[test]
fn bones_are_those_that_vrm_1_allows() {
    use Landmark::*;
    let stand = Action::Stand.clip(0.2, 10.0);
    let (mut joints, mut map) = (stand.skeleton().joints().to_vec(), stand.skeleton().humanoid().clone());
    for landmark in [LeftThumbProximal, LeftThumbIntermediate, LeftThumbDistal, LeftEye, LeftRingDistal] {
        let parent = landmark.ancestors().find_map(|above| map.get(above));
        map.set(landmark, Some(joints.len()));
        joints.push(Joint::new(landmark.name(), parent, Transform::from_translation(Vec3::new(0.02, 0.0, 0.02))));
    }
    map.set(UpperChest, map.get(Chest));
    map.set(Chest, None);
    let skeleton = Skeleton::new(joints).unwrap().with_humanoid(&map);
    let still = Clip::new(skeleton.clone(), 0.1, skeleton.rest_local()).unwrap();
    let mut file = Vec::new();
    posewright_formats::vrma::write_on(&still, still.character(), "Still", &mut file).unwrap();
    keep("thumbs.vrma", &file);
    let glb = Glb::parse(&file);
    let name = |bone: &str| bones(&glb).get(bone).map(|bone| glb.json["nodes"][number(&bone["node"])]["name"].clone());
    assert_eq!(name("leftThumbMetacarpal"), Some(json!("LeftThumbProximal")));
    assert_eq!(name("leftThumbProximal"), Some(json!("LeftThumbIntermediate")));
    assert_eq!(name("chest"), Some(json!("Chest")));
    assert_eq!(["leftEye", "leftRingDistal", "upperChest"].map(name), [None, None, None]);
}

#[test]
fn missing_bones_are_named() {
    let lame = remapped(&Action::Stand.clip(0.2, 10.0), &[(Landmark::LeftFoot, None), (Landmark::Head, None)]);
    let error = posewright_formats::vrma::write_on(&lame, lame.character(), "Lame", &mut Vec::new()).unwrap_err();
    assert!(error.to_string().contains("lacks: LeftFoot, Head;"), "{error}");
}

#[test]
fn hips_that_lie_on_the_floor_are_written_at_the_pelvis() {
    let mut joints = Action::Stand.clip(0.2, 10.0).skeleton().joints().to_vec();
    let height = std::mem::take(&mut joints[0].rest.translation);
    joints.iter_mut().filter(|joint| joint.parent == Some(0)).for_each(|joint| joint.rest.translation += height);
    let skeleton = Skeleton::new(joints).unwrap();
    let still = Clip::new(skeleton.clone(), 0.1, skeleton.rest_local()).unwrap();
    let glb = written(&still);
    assert!(offset(&glb.json["nodes"][0]).y > 0.5 * height.y);
    let foot = number(&bones(&glb)["leftFoot"]["node"]);
    assert!(places(&glb, 0)[foot].distance(still.world_pose(0)[skeleton.find("LeftFoot").unwrap()].translation) < 1e-4);
}

#[test]
fn weights_become_expressions_and_come_back_with_the_contacts() {
    use posewright_core::{Contacts, Property};
    let curve = |name: &str| (Property::Weight(name.into()), [0.0, 0.5, 1.0].into());
    let stand = Action::Stand.clip(0.2, 10.0).with_contacts(Some(Contacts::from_weights(&[[[1.0, 0.0]; 2]; 3])));
    let stand = stand.with_curves(["smile", "puff", "lookUp"].map(curve).into()).unwrap();
    let mut file = Vec::new();
    posewright_formats::vrma::write_on(&stand, stand.character(), "Smile", &mut file).unwrap();
    keep("smile.vrma", &file);
    let expressions = &Glb::parse(&file).json["extensions"]["VRMC_vrm_animation"]["expressions"];
    assert!(expressions["preset"]["happy"]["node"].is_u64() && expressions["custom"]["puff"]["node"].is_u64());
    let back = clip_in(&file, Format::Vrma);
    let mut curves = back.curves().clone();
    let gaze = curves.remove(&Property::Weight("lookUp".into())).unwrap();
    assert!(gaze.iter().zip([0.0, 0.5, 1.0]).all(|(read, written)| (read - written).abs() < 1e-5), "{gaze:?}");
    assert_eq!((&curves, back.contacts()), (&["happy", "puff"].map(curve).into(), stand.contacts()));
    assert!(Glb::parse(&file).json["extensions"]["VRMC_vrm_animation"]["lookAt"]["node"].is_u64());
}
