//! Recognition, units and axes on the skeletons of other people's exporters.

use std::path::PathBuf;

use posewright_core::Landmark::{self, *};
use posewright_core::{Axis, Clip, FileSpace, HumanoidMap, Joint, Side, Skeleton, Vec3};
use posewright_formats::{Motion, ReadOptions, read};

fn clips(folder: &str) -> impl Iterator<Item = (String, Clip)> {
    let data = PathBuf::from(std::env::var_os("POSEWRIGHT_DATA").expect("POSEWRIGHT_DATA names the data folder"));
    let mut paths: Vec<_> = data.join(folder).read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "bvh"));
    paths.sort();
    assert!(!paths.is_empty());
    // That one file has a head and one leg.
    paths.into_iter().filter(|path| !path.ends_with("handmade-rotation-first-root.bvh")).map(|path| {
        let Motion::Clip(clip) = read(&path, &ReadOptions::default()).unwrap().motion else { panic!("{path:?}") };
        (path.file_name().unwrap().display().to_string(), clip)
    })
}

#[test]
#[ignore = "needs the shared data"]
fn every_body_is_a_humanoid_of_human_size_and_order() {
    for (file, clip) in ["bvh", "cmu", "accad"].into_iter().flat_map(clips) {
        let (skeleton, map) = (clip.skeleton(), clip.skeleton().humanoid());
        let rest = skeleton.points(&skeleton.rest_world());
        assert_eq!(map.missing(), [], "{file}");
        assert!(map.get(Spine).is_some() && map.get(Head).is_some(), "{file}");
        for (landmark, joint) in map.iter().filter(|(landmark, _)| Landmark::BODY[1..].contains(landmark)) {
            let above = landmark.ancestors().find_map(|above| map.get(above));
            assert!(skeleton.ancestors(joint).any(|ancestor| Some(ancestor) == above), "{file}: {landmark}");
        }
        for (hinge, above, below) in [(LeftLowerArm, LeftUpperArm, LeftHand), (RightLowerLeg, RightUpperLeg, RightFoot)]
        {
            for end in [above, below] {
                let length = rest[hinge].distance(rest[end]);
                // CMU forearms lack the wrist bone, and are as short as 14 cm.
                assert!((0.12..0.6).contains(&length), "{file}: {length} m from {hinge} to {end}");
            }
        }
    }
}

#[test]
#[ignore = "needs the shared data"]
fn each_database_has_one_unit_and_is_y_up() {
    for (folder, unit) in [("cmu", 0.056_444), ("accad", 0.01)] {
        for (file, clip) in clips(folder) {
            assert_eq!(clip.file_space(), FileSpace::new(unit, Axis::Y), "{file}");
        }
    }
}

fn nameless(skeleton: &Skeleton) -> HumanoidMap {
    let blank = |joint: &Joint| {
        let mut joint = joint.clone();
        joint.name.clear();
        joint
    };
    Skeleton::new(skeleton.joints().iter().map(blank).collect()).unwrap().humanoid().clone()
}

#[test]
#[ignore = "needs the shared data"]
fn shape_alone_finds_the_limbs_of_every_cmu_actor() {
    for (file, clip) in clips("cmu") {
        let (named, by_shape) = (clip.skeleton().humanoid(), nameless(clip.skeleton()));
        for &landmark in posewright_core::humanoid::REQUIRED {
            assert_eq!(by_shape.get(landmark), named.get(landmark), "{file}: {landmark}");
        }
    }
}

#[test]
#[ignore = "needs the shared data"]
fn every_body_stands_in_a_t_pose() {
    for (file, clip) in clips("bvh") {
        let local = posewright_core::humanoid::t_pose(clip.skeleton());
        let mut world = local.clone();
        clip.skeleton().to_world(&local, &mut world);
        let body = clip.skeleton().points(&world);
        for (from, to, line) in
            [(LeftUpperArm, LeftHand, Vec3::X), (RightFoot, RightUpperLeg, Vec3::Y), (Hips, Head, Vec3::Y)]
        {
            assert!((body[to] - body[from]).normalize().dot(line) > 0.98, "{file}: {from} to {to}");
        }
    }
}

#[test]
#[ignore = "needs the shared data"]
fn characters_are_humanoids_with_names_or_without_and_animals_are_not() {
    let skeleton = |file: &str| {
        let path = PathBuf::from(std::env::var_os("POSEWRIGHT_DATA").unwrap()).join("characters").join(file);
        read(&path, &ReadOptions::default()).unwrap().character.unwrap().skeleton().clone()
    };
    for file in [
        "CesiumMan.glb",
        "RiggedFigure.glb",
        "kaykit-Knight.glb",
        "mesh2motion-human-male.glb",
        "quaternius/AnimationLibrary_Godot_Standard.gltf",
        "vrm0-cryptovoxels.vrm",
        "vrm0-sphere.vrm",
        "vrm1-debug-robot.vrm",
        "vrm1-isBinary-Overrides.vrm",
    ] {
        let named = skeleton(file);
        let by_shape = nameless(&named);
        assert_eq!(named.humanoid().missing(), [], "{file}");
        for &landmark in Landmark::BODY.iter().filter(|landmark| landmark.side() != Some(Side::Right)) {
            assert_eq!(by_shape.get(landmark), named.humanoid().get(landmark), "{file}: {landmark}");
        }
    }
    let robot = skeleton("RobotExpressive.glb");
    assert_eq!(robot.joints()[robot.humanoid().get(LeftFoot).unwrap()].name, "Foot.L");
    for file in ["Fox.glb", "mesh2motion-fox-animations.glb", "RiggedSimple.glb"] {
        let animal = skeleton(file);
        assert!(animal.humanoid().get(LeftHand).is_none() && nameless(&animal).get(LeftHand).is_none(), "{file}");
    }
}
