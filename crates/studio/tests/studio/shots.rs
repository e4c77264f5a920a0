//! Shots, sets, undo and going between projects.

use posewright_core::Vec3;
use posewright_formats::Format;
use posewright_sample::Action;
use serde_json::{Value, json};

use crate::{Bench, EXAMPLE, Packet, whole, written};

fn furnished() -> Bench {
    let bench = Bench::new();
    for (name, action) in [("walk.bvh", Action::Walk), ("wave.bvh", Action::Wave)] {
        bench.add(name, &written(&action.clip(4.0, 30.0), Format::Bvh));
    }
    bench
}

fn ask(bench: &Bench, route: &str, body: &Value) -> crate::Reply {
    bench.send("POST", &format!("/api/v1/{route}"), body.to_string().as_bytes())
}

#[test]
fn a_shot_keeps_its_id_when_its_first_clip_changes_and_says_where_its_parts_lie() {
    let bench = furnished();
    ask(&bench, "takes", &json!([{ "do": "sequence", "with": ["walk", "wave"] }])).json();
    let id = bench.take("shot")["id"].clone();
    let steps = json!([
        { "do": "sequence", "with": ["wave", "walk", EXAMPLE], "cut": [{ "clip": 2, "end": 2.5 }] },
        { "do": "layer", "over": "wave", "joints": ["RightArm"], "at": 4 },
        { "do": "scale", "factor": 0.25 },
    ]);
    bench.save("shot", &steps).bytes();
    assert_eq!((&bench.take("shot")["id"], &bench.take("shot")["steps"][0]["with"]), (&id, &steps[0]["with"]));
    assert!(bench.text().contains("from = \"wave\""));
    let header = bench.evaluate("shot", &steps).header;
    let seconds = |block: &Value| block["end"].as_f64().unwrap() - block["start"].as_f64().unwrap();
    assert!((1.0..2.0).contains(&seconds(&header["blocks"][1])), "{}", header["blocks"]);
    assert!((header["layers"][0]["start"].as_f64().unwrap() - 2.0).abs() < 0.02, "{}", header["layers"]);
}

#[test]
fn what_is_kept_of_a_retimed_take_plays_as_before() {
    let bench = furnished();
    let keys = json!({ "do": "adjust", "retime": [{ "from": 1.0, "to": 2.0 }, { "from": 3.5, "to": 3.6 }] });
    let all = bench.evaluate("walk", &json!([keys])).floats("sourceTimes");
    for (start, end) in [(0.5, 4.0), (1.5, 3.0), (0.0, 2.0)] {
        let part =
            bench.evaluate("walk", &json!([{ "do": "trim", "start": start, "end": end }, keys])).floats("sourceTimes");
        let first = all.iter().position(|&time| time >= start - 1e-3).unwrap();
        let drift = all[first..].iter().zip(&part).map(|(was, is)| (was - is).abs()).fold(0.0, f32::max);
        assert!(drift < 0.06 && (part[part.len() - 1] - end).abs() < 0.06, "{start} to {end}: {drift}");
    }
}

#[test]
fn keys_that_overlap_do_not_lock_a_take_and_a_turn_turns() {
    let bench = furnished();
    let key =
        |time: f64, until: f64| json!({ "joint": "LeftHand", "time": time, "until": until, "offset": [0, 0.1, 0.1] });
    let turn = json!({ "joint": "Head", "time": 1, "turn": [0, 40, 0] });
    let steps = json!([{ "do": "adjust", "reach": [key(1.0, 3.0), key(2.0, 2.1), key(2.001, 2.5), turn] }]);
    let (plain, keyed) = (bench.evaluate("wave", &json!([])), bench.evaluate("wave", &steps));
    assert_eq!(keyed.header["failures"], json!([]));
    assert_eq!(
        keyed.header["reach"].as_array().unwrap().iter().map(Value::is_null).collect::<Vec<_>>(),
        [false, true, false, false]
    );
    let joints = plain.header["figure"]["joints"].as_array().unwrap();
    let head = 30 * joints.len() + joints.iter().position(|joint| joint["humanoid"] == "Head").unwrap();
    let [was, is] =
        [plain, keyed].map(|result| posewright_core::Quat::from_slice(&result.floats("poses")[7 * head + 3..]));
    assert!((was.angle_between(is).to_degrees() - 40.0).abs() < 1.0);
}

#[test]
fn a_joint_that_is_marked_good_stays_where_it_was_captured() {
    let bench = Bench::new();
    let mut tried = 0;
    for name in ["LeftHand", "RightHand", "LeftFoot", "RightFoot"] {
        let steps = json!([{ "do": "repair", "protect": [{ "joints": [name], "start": 0, "end": 99 }] }]);
        let found = Packet::of(bench.post(EXAMPLE, "inspection", &steps));
        let joints = found.header["joints"].as_array().unwrap();
        let (joint, before, after) =
            (joints.iter().position(|it| it["name"] == name).unwrap(), found.floats("before"), found.floats("after"));
        for at in (0..whole(&found.header["frames"]))
            .map(|frame| 3 * (frame * joints.len() + joint))
            .filter(|&at| before[at].is_finite())
        {
            let moved = Vec3::from_slice(&before[at..]).distance(Vec3::from_slice(&after[at..]));
            // A point that the limb cannot reach is pointed at.
            let [end, hinge, root] = [0, 3, 6].map(|back| Vec3::from_slice(&after[at - back..]));
            let beyond = root.distance(Vec3::from_slice(&before[at..])) - root.distance(hinge) - hinge.distance(end);
            assert!(moved < beyond.max(0.0) + 0.03, "{name} moves {moved} m in frame {}", at / 3 / joints.len());
            tried += 1;
        }
    }
    assert!(tried > 400);
}

#[test]
fn every_change_is_undone_and_a_drag_at_once() {
    let bench = Bench::new();
    let mut texts = vec![bench.text()];
    bench.add("walk.bvh", &written(&Action::Walk.clip(2.0, 30.0), Format::Bvh));
    texts.push(bench.text());
    for age in [5, 6, 7] {
        let revised = json!({ "revision": bench.take("walk")["revision"], "steps": [{ "do": "scale", "age": age }], "gesture": "drag" });
        bench.post("walk", "steps", &revised).bytes();
    }
    texts.push(bench.text());
    bench.post("walk", "closed", &json!(true)).bytes();
    let last = bench.text();
    for (text, shown) in texts.iter().rev().zip([json!("walk"), json!("walk"), Value::Null]) {
        assert_eq!((ask(&bench, "undo", &Value::Null).json(), &bench.text()), (shown, text));
    }
    texts.iter().for_each(|_| drop(ask(&bench, "redo", &Value::Null).json()));
    assert_eq!((bench.text(), &bench.session()["canRedo"]), (last, &json!(false)));
}

#[test]
fn projects_are_made_renamed_and_opened_but_no_other_file_is() {
    let bench = furnished();
    let count = || bench.session()["documents"].as_array().unwrap().len();
    ask(&bench, "projects", &json!({ "rename": "first dance" })).bytes();
    bench.export("walk", "bvh").bytes();
    ask(&bench, "projects", &json!({ "new": "second" })).bytes();
    assert_eq!(count(), 0);
    for (name, words) in [("first dance", "already"), ("../up", "none of"), ("", "none of")] {
        ask(&bench, "projects", &json!({ "new": name })).refused(422, words);
    }
    let elsewhere = tempfile::tempdir().unwrap();
    std::fs::write(elsewhere.path().join("secret.toml"), "version = 1").unwrap();
    ask(&bench, "projects", &json!({ "open": elsewhere.path().join("secret.toml") })).refused(404, "no longer");
    let listed = bench.get("/api/v1/projects").json();
    assert_eq!((listed.as_array().unwrap().len(), &listed[0]["name"]), (1, &json!("first dance")));
    ask(&bench, "projects", &json!({ "open": listed[0]["path"] })).bytes();
    assert_eq!(count(), 3);
}

#[test]
fn after_random_edits_undos_and_restarts_the_project_opens_and_exports() {
    let (mut bench, mut seed) = (furnished(), 0x9E37_79B9_u32);
    let mut pick = |count: usize| {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (seed >> 16) as usize % count
    };
    let (mut exported, mut mended) = (0, 0);
    for round in 0..70 {
        let documents = bench.session()["documents"].as_array().unwrap().clone();
        let [take, other] = [0; 2].map(|_| documents.get(pick(documents.len().max(1))).cloned().unwrap_or_default());
        let (name, time) = (take["clip"].as_str().unwrap_or_default(), pick(50) as f64 / 10.0);
        let choices = [
            json!({ "do": "trim", "start": time / 3.0, "end": time + 0.5 }),
            json!({ "do": "layer", "over": other["clip"], "joints": ["UpperBody"], "at": time }),
            json!({ "do": "steer", "turn": 40.0 * time }),
            json!({ "do": "scale", "age": 3.0 + time }),
            json!({ "do": "loop" }),
            json!({ "do": "adjust", "retime": [{ "from": time, "to": 2 }], "reach": [{ "joint": "LeftFoot", "time": 1, "until": 1.0 + time, "offset": [0, time, 0] }, { "joint": "LeftFoot", "time": time }] }),
        ];
        // A change may be refused, as when a clip would be made from itself. It must then leave no trace.
        match pick(12) {
            _ if documents.is_empty() => drop(ask(&bench, "redo", &Value::Null)),
            0 => bench = bench.restarted(),
            1 | 2 => drop(ask(&bench, "undo", &Value::Null).json()),
            3 => drop(ask(&bench, "redo", &Value::Null).json()),
            4 => drop(ask(&bench, "takes", &json!([{ "do": "sequence", "with": [name, other["clip"]] }])).json()),
            5 => drop(bench.post(name, "closed", &json!(pick(2) == 0)).bytes()),
            choice => drop(
                bench.save(name, &[take["steps"].as_array().unwrap(), &choices[choice - 6..][..1]].concat().into()),
            ),
        }
        // As a user would: look at each take, and take out the steps that the page says have failed.
        assert_eq!(bench.session()["trouble"], Value::Null, "round {round}");
        let mut documents = bench.session()["documents"].as_array().unwrap().clone();
        documents.sort_by_key(|take| take["uses"].as_array().unwrap().len());
        for take in documents {
            let (name, mut steps) = (take["clip"].as_str().unwrap(), take["steps"].as_array().unwrap().clone());
            let shown = bench.evaluate(name, &take["steps"]).header;
            for failure in shown["failures"].as_array().unwrap().iter().rev() {
                steps.remove(whole(&failure["step"]));
                bench.save(name, &steps.clone().into()).bytes();
                mended += 1;
            }
            let file = String::from_utf8(bench.export(name, "bvh").bytes()).unwrap();
            assert!(file.contains(&format!("Frames: {}\n", shown["frames"])), "round {round}: {name}");
            exported += 1;
        }
    }
    assert!(exported > 150 && mended > 0, "{exported} {mended}");
}
