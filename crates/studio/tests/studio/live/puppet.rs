use posewright_formats::Format;
use posewright_puppet::{Guide, Vec2};
use posewright_sample::Action;
use serde_json::{Value, json};

use super::{Line, SIZE, assert_outlives_the_studio, bytes_of, frame, recordings};
use crate::{Bench, whole, written};

const ROUTE: &str = "puppet?session=s";
const INDEX: usize = 4;

/// Red, green and blue markers on the calibration lines, the whole hand moved `aside` in pixels.
fn picture(index_length: f32, aside: f32) -> Vec<u8> {
    let (width, height) = (usize::from(SIZE.0), usize::from(SIZE.1));
    let guide = Guide::upright(width, height, false);
    let mut pixels = vec![[90; 4]; width * height];
    let markers = [(60.0, [200, 30, 40, 255]), (index_length, [30, 170, 80, 255]), (66.0, [35, 55, 200, 255])];
    for (angle, (length, colour)) in guide.angles.into_iter().zip(markers) {
        let tip = guide.palm + Vec2::X * aside + Vec2::from_angle(angle) * length;
        let is_on = |at: usize| Vec2::new((at % width) as f32, (at / width) as f32).distance(tip) < 5.0;
        pixels.iter_mut().enumerate().filter(|(at, _)| is_on(*at)).for_each(|(_, pixel)| *pixel = colour);
    }
    pixels.concat()
}

fn feature(reply: &Value, index: usize) -> f64 {
    reply["pose"]["features"][index].as_f64().unwrap()
}

#[test]
fn markers_are_calibrated_on_the_lines_and_a_new_socket_keeps_that() {
    let (bench, settings) = (Bench::new(), json!({ "puppet": "squid", "markers": true }));
    let mut line = Line::open(&bench, ROUTE);
    line.configure(settings.clone());
    line.begin(0);
    let mut show = |index, length, aside| line.step(frame([2, 0, 0], index, true, &picture(length, aside)));
    assert_eq!(show(0, 70.0, 20.0)["pose"]["markers"]["lines"]["fits"], json!([false, false, false]));
    let held = (1..40).map(|index| show(index, 70.0, (20.0 - 2.0 * index as f32).max(0.0))).collect::<Vec<_>>();
    assert!(held[5]["pose"]["markers"]["palm"].is_null() && held[38]["pose"]["markers"]["lines"].is_null());

    let mut line = Line::open(&bench, ROUTE);
    line.configure(settings);
    let bend = |index: usize| line.step(frame([2, 0, 0], index, true, &picture(110.0 - index as f32, 0.0)));
    let bent = (40..60).map(bend).collect::<Vec<_>>();
    assert!(feature(&bent[0], INDEX) > 0.9 && feature(&bent[19], INDEX) < 0.3);
    assert_ne!(bent[0]["pose"]["nodes"], bent[19]["pose"]["nodes"]);
    line.finish(0.0);
    let document = line.hear("recorded")["document"].take();
    assert_eq!((&document["points"], &document["frames"]), (&json!(false), &json!(60)));
    bench.evaluate("my-take", &document["steps"]);
    assert_eq!(recordings(&bench), ["my-take.glb"]);
}

/// The hand is calibrated before the recording, in which it leaves the lines and bends a finger.
fn performance() -> Vec<Vec<u8>> {
    let shown = |index: usize| {
        let moved = index.saturating_sub(25) as f32;
        frame([2, 0, 0], index, index >= 25, &picture(70.0 - 0.6 * moved, moved.min(20.0)))
    };
    (0..60).map(shown).collect()
}

#[test]
fn an_interrupted_performance_comes_back_as_one_take_with_its_calibration() {
    assert_outlives_the_studio(ROUTE, &json!({ "markers": true }), &performance(), 45);
}

#[test]
fn a_performance_is_exported_with_its_morphs_and_scales() {
    /// The numbers of each channel of morphs or scales that changes.
    fn curves(glb: &[u8], path: &str) -> Vec<Vec<f32>> {
        let end = 20 + u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize;
        let json: Value = serde_json::from_slice(&glb[20..end]).unwrap();
        let animation = &json["animations"][0];
        let numbers = |channel: &Value| {
            let accessor = &json["accessors"][whole(&animation["samplers"][whole(&channel["sampler"])]["output"])];
            let view = &json["bufferViews"][whole(&accessor["bufferView"])];
            let start = [view, accessor].map(|part| part["byteOffset"].as_u64().unwrap_or(0) as usize);
            let count = whole(&accessor["count"]) * if path == "scale" { 3 } else { 1 };
            let bytes = glb[end + 8 + start[0] + start[1]..].as_chunks().0;
            bytes[..count].iter().copied().map(f32::from_le_bytes).collect::<Vec<_>>()
        };
        let channels = animation["channels"].as_array().unwrap().iter().filter(|one| one["target"]["path"] == path);
        channels.map(numbers).filter(|curve| curve.iter().any(|number| (number - curve[0]).abs() > 0.01)).collect()
    }
    let bench = Bench::new();
    let mut line = Line::open(&bench, ROUTE);
    let rig = line.configure(json!({ "puppet": "squid" }))["rig"]
        .as_str()
        .unwrap()
        .replace("e = \"y\"\nd", "e = \"index\"\nd");
    assert!(line.configure(json!({ "puppet": "squid", "markers": true, "rig": rig }))["refusal"].is_null());
    line.begin(0);
    performance().into_iter().for_each(|frame| drop(line.step(frame)));
    line.finish(0.0);
    let performed = std::fs::read(line.hear("recorded")["document"]["path"].as_str().unwrap()).unwrap();
    let exported = bench.export("my-take", "glb").bytes();
    for path in ["weights", "scale"] {
        let [before, after] = [&performed, &exported].map(|glb| curves(glb, path).concat());
        assert!(!before.is_empty() && before.len() == after.len(), "{path}");
        assert!(before.iter().zip(after).all(|(before, after)| (before - after).abs() < 1e-4), "{path}");
    }
}

#[test]
fn a_bare_hand_moves_the_robot_and_a_mirror_reverses_it() {
    for (mirror, sign) in [(false, 1.0), (true, -1.0)] {
        let bench = Bench::new();
        let mut line = Line::open(&bench, ROUTE);
        let scene = line.configure(json!({ "mirror": mirror }));
        let hand = |aside: f32| {
            let point = |at: usize| match at {
                0 => [0.0, 0.0, 0.0, 0.4 + aside, 0.8, 0.0],
                _ => {
                    [0.0, 0.0, 0.0, 0.3 + aside + 0.05 * ((at - 1) / 4) as f32, 0.6 - 0.07 * ((at - 1) % 4) as f32, 0.0]
                }
            };
            bytes_of(&(0..21).map(point).collect::<Vec<_>>())
        };
        let slide = |index: usize| line.step(frame([1, 0, 1], index, false, &hand(0.01 * index as f32)));
        let last = &(0..20).map(slide).collect::<Vec<_>>()[19];
        assert!(sign * feature(last, 0) > 0.3);
        assert_eq!(last["pose"]["morphs"].as_array().unwrap().len(), 2);
        assert_eq!(scene["morphs"].as_array().unwrap().len(), 2);
    }
}

#[test]
fn a_model_gets_a_rig_which_may_be_changed_but_names_no_other_file() {
    let bench = Bench::new();
    let id = "walker.glb";
    bench.add(id, &written(&Action::Walk.clip(1.0, 30.0), Format::Glb));
    let mut line = Line::open(&bench, ROUTE);
    let proposed = line.configure(json!({ "puppet": id }))["rig"].as_str().unwrap().to_owned();
    assert!(proposed.contains("walker.glb"));
    let changed = proposed.replace("\"index\"", "\"ring\"");
    assert_eq!(line.configure(json!({ "puppet": id, "rig": changed }))["rig"], changed);
    let scene = line.configure(json!({ "puppet": id, "rig": format!("{proposed}\n[[clip]]\nfile = \"other.bvh\"") }));
    assert!(scene["refusal"]["text"].as_str().unwrap().contains("own file"));
    assert_eq!(scene["rig"], changed);

    let bench = bench.restarted();
    let mut line = Line::open(&bench, ROUTE);
    assert_eq!(line.configure(json!({ "puppet": id }))["rig"], changed);
    assert_eq!(line.configure(json!({ "puppet": id, "rig": "" }))["rig"], proposed);
}

#[test]
fn grey_markers_are_complained_of_once() {
    let bench = Bench::new();
    let mut line = Line::open(&bench, ROUTE);
    line.configure(json!({ "markers": true, "colours": [[90, 90, 90], [0, 200, 0], [0, 0, 200]] }));
    line.send(frame([2, 0, 0], 0, false, &picture(70.0, 0.0)));
    line.complains("problem", "thumb");
    line.hear("pose");
    line.step(frame([2, 0, 0], 1, false, &picture(70.0, 0.0)));
}
