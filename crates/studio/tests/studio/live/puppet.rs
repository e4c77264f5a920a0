use posewright::{Format, Guide, Vec2};
use posewright_sample::Action;
use serde_json::{Value, json};

use super::{Line, SIZE, bytes_of, frame, recordings};
use crate::{Bench, written};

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
    assert_eq!((&document["kind"], &document["frames"]), (&json!("clip"), &json!(60)));
    bench.evaluate(document["id"].as_str().unwrap(), &document["recipe"]);
    assert_eq!(recordings(&bench), ["my-take.glb"]);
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
    let id = bench.add("walker.glb", &written(&Action::Walk.clip(1.0, 30.0), Format::Glb), "characters");
    let mut line = Line::open(&bench, ROUTE);
    let proposed = line.configure(json!({ "puppet": id }))["rig"].as_str().unwrap().to_owned();
    assert!(proposed.contains("walker.glb"));
    let changed = proposed.replace("\"index\"", "\"ring\"");
    assert_eq!(line.configure(json!({ "puppet": id, "rig": changed }))["rig"], changed);
    let scene = line.configure(json!({ "puppet": id, "rig": format!("{proposed}\n[[clip]]\nfile = \"other.bvh\"") }));
    assert!(scene["refusal"].as_str().unwrap().contains("own file"));
    assert_eq!(scene["rig"], proposed);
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
