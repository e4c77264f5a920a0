//! Rigs, and performances that are recorded with them.

use posewright::Clip;
use serde_json::json;

use crate::{Desk, shared_data};

/// Two seconds of a hand that slides, rolls and bends each finger, as `hand.csv`.
fn desk() -> Desk {
    let mut table = String::from("time,thumb.x,thumb.y,index.x,index.y,middle.x,middle.y");
    for frame in 0..61 {
        let time = frame as f32 / 30.0;
        table += &format!("\n{time}");
        for (ray, length, rate) in [(-140.0, 120.0, 3.0), (-90.0, 100.0, 4.0), (-68.0, 170.0, 5.0)] {
            let (sin, cos) = (ray + 20.0 * time.sin()).to_radians().sin_cos();
            let length = length + 20.0 * (rate * time).sin();
            table += &format!(",{},{}", 320.0 + 30.0 * time + length * cos, 330.0 - 20.0 * time + length * sin);
        }
    }
    let desk = Desk::new();
    desk.write("hand.csv", table);
    desk
}

const PERFORM: &str = "puppet hand.csv --palm 320,330";

/// How far a joint of one clip ever is from the same of another, in shares of the first joint's height.
fn gap(one: &Clip, other: &Clip, name: &str) -> f32 {
    let place = |clip: &Clip, frame| {
        let joint = clip.skeleton().find(name).unwrap();
        clip.world_pose(frame)[joint].translation / clip.world_pose(0)[0].translation.y
    };
    (0..one.frame_count()).map(|frame| place(one, frame).distance(place(other, frame))).fold(0.0, f32::max)
}

#[test]
fn a_printed_rig_records_what_the_built_in_one_does_in_any_format() {
    let desk = desk();
    for (name, joint, morph) in [("robot", "LeftHand", "smile"), ("squid", "Red14", "puff")] {
        desk.write("mine.toml", desk.run(&format!("rig {name}")).0);
        assert!(desk.run("rig mine.toml").0.contains("x, y, roll, thumb, index, middle"));
        desk.run(&format!("{PERFORM} --rig {name} -o a.bvh"));
        desk.run(&format!("{PERFORM} --rig mine.toml -o b.gltf"));
        assert_eq!(desk.clip("a.bvh").frame_count(), 61);
        assert!(gap(&desk.clip("a.bvh"), &desk.clip("b.gltf"), joint) < 1e-3);
        let file = desk.json("b.gltf");
        let has = |path: &str| {
            file["animations"][0]["channels"].as_array().unwrap().iter().any(|c| c["target"]["path"] == path)
        };
        assert_eq!(file["meshes"][0]["extras"]["targetNames"][0], morph);
        assert_eq!((has("weights"), has("scale")), (true, name == "squid"));
    }
}

#[test]
fn one_arm_is_taken_again_over_an_earlier_recording() {
    let desk = desk();
    desk.run(&format!("{PERFORM} -o first.bvh"));
    desk.write("other.toml", desk.run("rig robot").0.replace("[-70, 40]", "[40, -70]"));
    desk.run(&format!("{PERFORM} --rig other.toml --over first.bvh --only index --replace -o second.bvh"));
    let (first, second) = (desk.clip("first.bvh"), desk.clip("second.bvh"));
    assert!(gap(&first, &second, "LeftHand") > 0.3);
    assert!(["RightHand", "Bulb", "LeftToes"].iter().all(|joint| gap(&first, &second, joint) < 1e-3));
}

#[test]
fn a_proposed_rig_finds_its_character_from_another_folder_and_plays_its_clip() {
    let desk = desk();
    desk.run(&format!("{PERFORM} --rig squid -o squid.glb --clip-name Swim"));
    std::fs::create_dir(desk.path("rigs")).unwrap();
    desk.run("rig squid.glb -o rigs/squid.toml");
    let text = desk.text("rigs/squid.toml");
    assert!(text.contains("character = \"../squid.glb\"") && text.contains("drive = \"speed\""), "{text}");
    desk.run(&format!("{PERFORM} --rig rigs/squid.toml -o again.glb --fps 60"));
    assert_eq!(desk.clip("again.glb").frame_count(), 121);
    desk.write("rigs/squid.toml", text.replace("name = \"Swim\"", "name = \"Swin\""));
    assert!(desk.refuse("rig rigs/squid.toml", 1).contains("did you mean `Swim`?"));
}

#[test]
fn wrong_names_and_strangers_clips_are_refused() {
    let desk = desk();
    desk.write("bad.toml", desk.run("rig robot").0.replace("\"RightUpperArm\"", "\"RightUperArm\""));
    let message = desk.refuse(&format!("{PERFORM} --rig bad.toml -o a.glb"), 1);
    assert!(message.contains("bad.toml: line 10") && message.contains("did you mean `RightUpperArm`?"), "{message}");
    assert!(desk.refuse(&format!("{PERFORM} --rig sqid -o a.glb"), 2).contains("did you mean `squid`?"));
    desk.run(&format!("{PERFORM} -o robot.bvh"));
    assert!(desk.refuse(&format!("{PERFORM} --rig squid --over robot.bvh -o a.glb"), 1).contains("another skeleton"));
    assert!(!desk.path("a.glb").exists());
}

#[test]
#[ignore = "needs the shared data"]
fn the_fox_gets_its_gaits_head_and_tail() {
    let desk = desk();
    std::fs::copy(shared_data().join("characters/Fox.glb"), desk.path("Fox.glb")).unwrap();
    desk.run("rig Fox.glb --unit cm -o fox.toml");
    let text = desk.text("fox.toml");
    for part in ["name = \"Run\"", "\nchain = [\"b_Neck_04\", \"b_Head_05\"]", "\nchain = [\"b_Tail01_012\""] {
        assert!(text.contains(part), "{text}");
    }
    desk.run(&format!("{PERFORM} --rig fox.toml -o fox.glb"));
    assert_eq!(desk.clip("fox.glb").frame_count(), 61);
}

#[test]
fn a_vrm_expression_of_either_version_drives_its_morph_targets() {
    let desk = desk();
    desk.run(&format!("{PERFORM} -o robot.gltf"));
    let mut file = desk.json("robot.gltf");
    let body = file["nodes"].as_array().unwrap().len() - 1;
    let old = json!({ "name": "happy", "binds": [{ "mesh": 0, "index": 1, "weight": 50 }] });
    let new = json!({ "morphTargetBinds": [{ "node": body, "index": 1, "weight": 0.5 }] });
    let mut record = |extensions, morph: &str, value: f32| {
        file["extensions"] = extensions;
        desk.write("avatar.gltf", file.to_string());
        let rig = format!("character = 'avatar.gltf'\n[[bind]]\ndrive = 'morph'\nmorph = '{morph}'\nvalue = {value}");
        desk.write("face.toml", rig);
        desk.run(&format!("{PERFORM} --rig face.toml -o face.gltf"));
        desk.json("face.gltf")["buffers"].take()
    };
    let old = json!({ "VRM": { "blendShapeMaster": { "blendShapeGroups": [old] } } });
    let new = json!({ "VRMC_vrm": { "expressions": { "preset": { "happy": new } } } });
    for extensions in [old, new] {
        let expressed = record(extensions.clone(), "happy", 0.5);
        assert!(expressed == record(extensions.clone(), "blink", 0.25));
        assert!(expressed != record(extensions, "blink", 0.5));
    }
}
