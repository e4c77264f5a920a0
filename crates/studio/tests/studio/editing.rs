//! Steps, and what they give.

use posewright_core::{Clip, Quat, Vec3};
use posewright_formats::{Format, Motion};
use posewright_sample::Action;
use serde_json::{Value, json};

use crate::{Bench, EXAMPLE, Packet, whole, written};

fn vector(value: &Value) -> Vec3 {
    Vec3::from_array(serde_json::from_value(value.clone()).unwrap())
}

/// Where each joint's node is in one frame, found as a viewer finds it.
fn shown(result: &Packet, frame: usize) -> Vec<Vec3> {
    let figure = &result.header["figure"];
    let (joints, poses) = (figure["joints"].as_array().unwrap(), result.floats("poses"));
    let scene = (Vec3::ZERO, Quat::IDENTITY, figure["sceneScale"].as_f64().unwrap() as f32);
    let mut world: Vec<(Vec3, Quat, f32)> = Vec::new();
    for (joint, node) in joints.iter().zip(poses.chunks(7).skip(frame * joints.len())) {
        let (place, turn, scale) = joint["parent"].as_u64().map_or(scene, |parent| world[parent as usize]);
        let place = place + turn * Vec3::from_slice(node) * scale;
        world.push((place, turn * Quat::from_slice(&node[3..]), scale * vector(&joint["scale"]).x));
    }
    world.iter().map(|node| node.0).collect()
}

fn exported(bench: &Bench, clip: &str, steps: &Value) -> Clip {
    bench.save(clip, steps).bytes();
    let bytes = bench.export(clip, "glb").bytes();
    match posewright::internal::load_bytes("out.glb", &bytes, &Default::default()).unwrap().motion {
        Motion::Clip(clip) => clip,
        Motion::Take(_) => panic!("a GLB holds no points"),
    }
}

/// A mannequin whose nodes are in centimetres under a scaled root, as Mixamo writes them. It faces -Z, as a VRM 0 does.
fn scaled_character() -> Vec<u8> {
    let wave = Action::Wave.clip(1.0, 30.0);
    let still = wave.with_poses(wave.skeleton().rest_local()).unwrap();
    let mut json: Value = serde_json::from_slice(&written(&still, Format::Gltf)).unwrap();
    json.as_object_mut().unwrap().remove("animations");
    let nodes = json["nodes"].as_array_mut().unwrap();
    for node in nodes.iter_mut().filter(|node| node["translation"].is_array()) {
        node["translation"] = json!((vector(&node["translation"]) * 100.0).to_array());
    }
    nodes.push(json!({ "name": "Rig", "scale": [0.01, 0.01, 0.01], "rotation": [0, 1, 0, 0], "children": [0] }));
    json["scenes"][0]["nodes"][0] = json!(nodes.len() - 1);
    json.to_string().into_bytes()
}

#[test]
fn the_example_opens_repaired_on_the_mannequin() {
    let bench = Bench::new();
    let document = &bench.session()["documents"][0];
    assert_eq!((&document["origin"], &document["steps"][0]["do"]), (&json!("example"), &json!("repair")));
    let result = bench.evaluate(EXAMPLE, &document["steps"]);
    let (frames, joints) = (whole(&result.header["frames"]), result.header["figure"]["joints"].as_array().unwrap());
    assert_eq!((frames, result.floats("poses").len()), (whole(&document["frames"]), frames * joints.len() * 7));
    assert!(result.floats("poses").iter().all(|number| number.is_finite()));
    assert_eq!(result.header["spectrum"]["edges"], json!([0.5, 1.0, 2.0, 4.0, 8.0]));

    let skin = bench.get(result.header["figure"]["skin"].as_str().unwrap()).bytes();
    let skin = posewright::internal::load_bytes("skin.glb", &skin, &Default::default()).unwrap().character.unwrap();
    assert!(!skin.is_bare());
    assert_eq!(skin.skeleton().joint_count(), joints.len());
}

#[test]
fn marks_overrule_repair() {
    let bench = Bench::new();
    let inspect = |kind: &str, marks: Value| {
        Packet::of(bench.post(EXAMPLE, "inspection", &json!([{ "do": "repair", kind: marks }])))
    };
    let plain = inspect("force", json!([]));
    let joints = plain.header["joints"].as_array().unwrap();
    assert_eq!(plain.floats("before").len(), whole(&plain.header["frames"]) * joints.len() * 3);
    assert!(plain.bytes("states").contains(&1));
    assert!(!inspect("protect", json!([{ "start": 0, "end": 99 }])).bytes("states").contains(&1));

    let head = joints.iter().position(|joint| joint["name"] == "Head").unwrap();
    let forced = inspect("force", json!([{ "joints": ["Head"], "start": 0, "end": 0.2 }]));
    assert_eq!((plain.bytes("states")[head], forced.bytes("states")[head]), (0, 1));
    assert!(forced.header["reasons"][usize::from(forced.bytes("cues")[head])].as_str().unwrap().contains("asked"));
}

#[test]
fn a_dragged_hand_lands_where_it_is_put_on_any_body() {
    let bench = Bench::new();
    let id = bench.add("wave.bvh", &written(&Action::Wave.clip(3.0, 30.0), Format::Bvh));
    let character = bench.add("rig.gltf", &scaled_character());
    let bodies = [
        json!({ "do": "solve" }),
        json!({ "do": "scale", "age": 6 }),
        json!({ "do": "scale", "to": character, "age": 9 }),
    ];
    for body in bodies {
        let keys = json!({ "do": "adjust", "retime": [{ "from": 1.0, "to": 1.2 }] });
        let mut steps = json!([{ "do": "trim", "start": 0.51, "end": 2.8 }, body, keys]);
        let (before, frame) = (bench.evaluate(&id, &steps), 25);
        let handles = before.header["handles"].as_array().unwrap();
        let hand = whole(&handles[0]["joint"]);
        let goal = shown(&before, frame)[hand] + Vec3::new(0.0, 0.12, 0.1);
        let anchor = Vec3::from_slice(&before.floats("anchors")[frame * handles.len() * 3..]);
        let offset = (goal - anchor) / before.header["clock"]["size"].as_f64().unwrap() as f32;
        let key = |time: f32| json!({ "joint": handles[0]["name"], "time": time, "offset": offset.to_array() });
        steps[2]["reach"] = json!([key(0.1), key(before.floats("sourceTimes")[frame])]);

        let after = bench.evaluate(&id, &steps);
        assert_eq!((&after.header["reach"][0], &after.header["reach"][1]["met"]), (&Value::Null, &json!(true)));
        assert!(shown(&after, frame)[hand].distance(goal) < 1e-3, "{steps}");
        assert_eq!(after.header["figure"]["skin"], before.header["figure"]["skin"]);
        assert!(goal.x > 0.0, "the left hand is at +X, so that the body faces the camera");

        // A file keeps its character's own heading.
        let goal = if body["to"].is_null() { goal } else { goal * Vec3::new(-1.0, 1.0, -1.0) };
        let file = exported(&bench, &id, &steps);
        assert!(file.world_pose(frame)[file.skeleton().find("LeftHand").unwrap()].translation.distance(goal) < 1e-3);
    }
}

#[test]
fn a_characters_skin_outlasts_a_change_of_age() {
    let bench = Bench::new();
    let character = bench.add("rig.gltf", &scaled_character());
    assert_eq!(bench.session()["documents"].as_array().unwrap().len(), 1);
    let [child, adult] =
        [json!({ "do": "scale", "to": character, "age": 4 }), json!({ "do": "retarget", "to": character })]
            .map(|step| bench.evaluate(EXAMPLE, &json!([step])));
    assert_eq!(child.header["figure"]["skin"], adult.header["figure"]["skin"]);
    let top = |result: &Packet| shown(result, 0).iter().map(|joint| joint.y).fold(0.0, f32::max);
    assert!((0.5..0.7).contains(&(top(&child) / top(&adult))), "{} and {}", top(&child), top(&adult));
    assert!(whole(&child.header["frames"]) < whole(&adult.header["frames"]));
}

#[test]
fn every_format_that_is_offered_reads_back() {
    let bench = Bench::new();
    let steps = json!([{ "do": "solve" }, { "do": "trim", "start": 1, "end": 2 }]);
    bench.save(EXAMPLE, &steps).bytes();
    let offered = bench.evaluate(EXAMPLE, &steps).header["exports"].clone();
    assert_eq!(offered, json!(["glb", "fbx", "mp4", "bvh", "vrma", "gltf", "csv", "trc"]));
    for extension in offered.as_array().unwrap().iter().filter_map(Value::as_str).filter(|&it| it != "mp4") {
        let again = bench.add(&format!("again.{extension}"), &bench.export(EXAMPLE, extension).bytes());
        assert_eq!(bench.take(&again)["frames"], 31, "{extension}");
    }
    bench.export(EXAMPLE, "vrm").refused(422, "only a VRM avatar");
    bench.export(EXAMPLE, "c3d").refused(422, "end it in");
    let writes = bench.session()["writes"].clone();
    for format in Format::ALL.iter().filter(|format| format.can_write()) {
        assert!(writes.as_array().unwrap().iter().any(|entry| entry["extension"] == format.extension()), "{format}");
    }
}

#[test]
fn a_bad_step_is_passed_over_or_refused_in_plain_words() {
    let bench = Bench::new();
    let reach =
        |joint: &str, x: f64| json!({ "do": "adjust", "reach": [{ "joint": joint, "time": 1, "offset": [x, 0, 0] }] });
    let cases = [
        (json!({ "do": "trim", "colour": 1 }), 400, "unknown field `colour`"),
        (json!({ "do": "scale", "age": 99 }), 200, "from 2 to 20"),
        (json!({ "do": "trim", "start": 900 }), 200, "past the last frame"),
        (json!({ "do": "blend", "with": [EXAMPLE] }), 422, "made from itself"),
        (json!({ "do": "adjust", "retime": [{ "from": 1, "to": 1e300 }] }), 200, "at most"),
        (reach("Tail", 0.0), 200, "`Tail`"),
        (reach("LeftHand", 1e300), 200, "`position`"),
    ];
    for (step, status, words) in cases {
        if status == 200 {
            let header = bench.evaluate(EXAMPLE, &json!([step, { "do": "trim", "end": 1 }])).header;
            assert!(header["failures"][0]["note"]["text"].as_str().unwrap().contains(words), "{}", header["failures"]);
            assert_eq!(header["frames"], 31, "the later steps are still applied");
        } else {
            bench.post(EXAMPLE, "result", &json!([step])).refused(status, words);
        }
    }
    bench.save(EXAMPLE, &json!([{ "do": "scale", "age": 99 }])).refused(422, "from 2 to 20");
    let one_frame =
        json!([{ "do": "solve" }, { "do": "trim", "start": 1, "end": 1 }, { "do": "filter", "gains": [1, 2] }]);
    assert_eq!(bench.evaluate(EXAMPLE, &one_frame).floats("sourceTimes"), [1.0]);
}
