use std::net::UdpSocket;
use std::time::Duration;

use posewright_core::Landmark::{self, *};
use posewright_core::{Points, Side, Take};
use posewright_formats::Motion;
use posewright_sample::Action;
use serde_json::{Value, json};

use super::{Line, SPOOL, assert_outlives_the_studio, bytes_of, frame, recordings};
use crate::Bench;

const ROUTE: &str = "capture?session=s";
/// MediaPipe's numbers for the left side. The right side's are one more.
const LEFT: [(usize, Landmark); 8] = [
    (11, LeftUpperArm),
    (13, LeftLowerArm),
    (15, LeftHand),
    (23, LeftUpperLeg),
    (25, LeftLowerLeg),
    (27, LeftFoot),
    (29, LeftHeel),
    (31, LeftToeTip),
];

/// What MediaPipe would say of someone who waves the right hand.
fn waving() -> Vec<[[f32; 6]; 33]> {
    let sighting = |points: Points| {
        let mut body = [[f32::NAN; 6]; 33];
        for (index, left) in LEFT {
            for (index, side) in [(index, Side::Left), (index + 1, Side::Right)] {
                let at = points[side.of(left)] - points.middle(LeftUpperLeg);
                body[index] = [at.x, -at.y, -at.z, 0.5 + 0.3 * at.x, 0.5 - 0.4 * at.y, 1.0];
            }
        }
        body
    };
    Action::Wave.clip(2.0, 30.0).points().map(sighting).collect()
}

fn seen(body: &[[f32; 6]; 33], index: usize, recorded: bool) -> Vec<u8> {
    frame([1, 1, 0], index, recorded, &bytes_of(body))
}

fn nobody(index: usize) -> Vec<u8> {
    frame([1, 0, 0], index, true, &[])
}

fn height(pose: &Value, joint: Landmark) -> f64 {
    pose["repaired"][3 * joint.index() + 1].as_f64().unwrap()
}

fn take_of(document: &Value) -> Take {
    match posewright::load(document["path"].as_str().unwrap(), &Default::default()).unwrap().motion {
        Motion::Take(take) => take,
        Motion::Clip(_) => panic!("a recording holds points"),
    }
}

#[test]
fn a_mirror_changes_the_live_hand_and_not_the_recorded_one() {
    for (mirror, raised, lowered) in [(false, RightHand, LeftHand), (true, LeftHand, RightHand)] {
        let bench = Bench::new();
        let mut line = Line::open(&bench, ROUTE);
        let scene = line.configure(json!({ "mirror": mirror }));
        line.begin(0);
        let poses: Vec<_> = waving().iter().enumerate().map(|(at, body)| line.step(seen(body, at, true))).collect();
        let pose = &poses[45]["pose"];
        assert!(height(pose, raised) > height(pose, lowered) + 0.4);
        assert!(height(pose, LeftToes).abs() < 0.1);
        let joints = scene["figure"]["joints"].as_array().unwrap().len();
        assert!(scene["standing"][1].as_f64().unwrap() > 0.8);
        assert_eq!(pose["nodes"].as_array().unwrap().len(), 7 * joints);
        line.finish(0.0);
        let points = take_of(&line.hear("recorded")["document"]).frames().nth(45).unwrap().points;
        // Rows count down from the picture's top.
        assert!(points[RightHand].y < points[LeftHand].y - 0.16);
    }
}

#[test]
fn someone_who_comes_in_sideways_and_turns_to_the_camera_faces_the_viewer() {
    let bench = Bench::new();
    let mut line = Line::open(&bench, ROUTE);
    let turn = |(index, body): (usize, &[[f32; 6]; 33])| {
        let (sin, cos) = (1.5 * ((45.0 - index as f32) / 25.0).clamp(0.0, 1.0)).sin_cos();
        let body = body.map(|[x, y, z, _, v, sure]| {
            let (x, z) = (cos * x + sin * z, cos * z - sin * x);
            [x, y, z, 0.5 + 0.3 * x, v, sure]
        });
        line.step(seen(&body, index, false))
    };
    let poses: Vec<_> = waving().iter().enumerate().map(turn).collect();
    let at = |joint: Landmark, axis: usize| poses[59]["pose"]["repaired"][3 * joint.index() + axis].as_f64().unwrap();
    let [across, deep] = [0, 2].map(|axis| at(LeftUpperArm, axis) - at(RightUpperArm, axis));
    assert!(across > 2.0 * deep.abs(), "{across} {deep}");
}

#[test]
fn a_foot_outside_the_picture_is_undetected_and_a_wild_hand_replaced() {
    let bench = Bench::new();
    let mut line = Line::open(&bench, ROUTE);
    line.configure(json!({}));
    let mut bodies = waving();
    bodies[50][15][3] += 0.27;
    bodies[50][27][4..].copy_from_slice(&[1.2, 0.05]);
    let poses: Vec<_> = bodies.iter().enumerate().map(|(at, body)| line.step(seen(body, at, false))).collect();
    let states = [Spine, LeftHand, LeftFoot].map(|joint| poses[50]["pose"]["states"][joint.index()].clone());
    assert_eq!(states, [0, 1, 2]);
    assert!(poses[50]["pose"]["raw"][3 * LeftFoot.index()].is_null());
}

#[test]
fn a_hand_goes_to_the_wrist_that_it_is_on() {
    let bench = Bench::new();
    let mut line = Line::open(&bench, ROUTE);
    line.configure(json!({ "fingers": true }));
    line.begin(0);
    for (index, body) in waving().iter().take(3).enumerate() {
        let hand = |u: f32, v: f32| (0..21).map(move |point| [0.01, 0.0, 0.02, u, v + 0.002 * point as f32, 0.0]);
        let points: Vec<_> =
            body.iter().copied().chain(hand(0.02, 0.02)).chain(hand(body[16][3], body[16][4])).collect();
        line.step(frame([1, 1, 2], index, true, &bytes_of(&points)));
    }
    line.finish(0.0);
    let points = take_of(&line.hear("recorded")["document"]).frames().next().unwrap().points;
    assert!((points[RightIndexTip].y - points[RightHand].y - 0.016).abs() < 1e-3);
    assert!(!points.has(LeftIndexTip));
}

#[test]
fn frames_that_are_sent_again_over_a_new_socket_are_kept_once() {
    let (bench, bodies) = (Bench::new(), waving());
    let mut line = Line::open(&bench, ROUTE);
    line.begin(0);
    for (index, body) in bodies.iter().enumerate().take(20) {
        assert_eq!(line.step(seen(body, index, true))["kept"], index + 1);
    }
    assert!(bench.folder.path().join(SPOOL).exists());

    let mut second = Line::open(&bench, ROUTE);
    assert!(line.0.read().is_err());
    second.begin(12);
    for (index, body) in bodies.iter().enumerate().take(40).skip(12) {
        assert_eq!(second.step(seen(body, index, true))["kept"], 20.max(index + 1));
    }
    second.finish(0.0);
    let document = second.hear("recorded")["document"].take();
    assert_eq!(take_of(&document).even_frame_time(), Some(1.0 / 30.0));
    assert_eq!(document["frames"], 40);

    // The page may not have heard.
    let mut third = Line::open(&bench, ROUTE);
    third.begin(39);
    assert_eq!(third.hear("recorded")["document"], document);
    assert_eq!(recordings(&bench), ["my-take.csv"]);
}

#[test]
fn empty_frames_keep_their_time_and_are_trimmed_off() {
    let bench = Bench::new();
    let mut line = Line::open(&bench, ROUTE);
    line.begin(0);
    for (index, body) in waving().iter().enumerate().take(60) {
        let pose = line.step(if index < 10 { nobody(index) } else { seen(body, index, true) });
        assert_eq!(pose["pose"]["seen"], index >= 10);
    }
    line.finish(0.5);
    let document = line.hear("recorded")["document"].take();
    assert_eq!(document["frames"], 60);
    let trim = ["start", "end"].map(|end| (document["steps"][1][end].as_f64().unwrap() * 30.0).round());
    assert_eq!(trim, [10.0, 44.0]);
    assert_eq!(bench.evaluate("my-take", &document["steps"]).header["frames"], 35);
}

#[test]
fn an_empty_room_and_a_discarded_take_leave_no_file() {
    let bench = Bench::new();
    let mut line = Line::open(&bench, ROUTE);
    line.begin(0);
    line.step(seen(&waving()[0], 0, true));
    line.say(json!({ "type": "discard", "take": "t" }));
    line.begin(0);
    line.step(nobody(0));
    line.finish(0.0);
    line.complains("lost", "Nobody was found");
    assert!(recordings(&bench).is_empty() && !bench.folder.path().join(SPOOL).exists());
}

#[test]
fn an_interrupted_capture_comes_back_as_one_take() {
    let frames: Vec<_> = waving().iter().enumerate().take(30).map(|(index, body)| seen(body, index, true)).collect();
    assert_outlives_the_studio(ROUTE, &json!({}), &frames, 12);
}

#[test]
fn a_recording_replaces_no_file_and_finds_another_folder_if_it_must() {
    for (in_the_way, saved) in
        [("recordings/my-take.csv", "recordings/my-take-2.csv"), ("recordings", "shot-files/my-take.csv")]
    {
        let bench = Bench::new();
        let mine = bench.folder.path().join(in_the_way);
        std::fs::create_dir_all(mine.parent().unwrap()).and_then(|()| std::fs::write(&mine, "mine")).unwrap();
        let mut line = Line::open(&bench, ROUTE);
        line.begin(0);
        waving().iter().enumerate().take(9).for_each(|(index, body)| drop(line.step(seen(body, index, true))));
        line.finish(0.0);
        assert_eq!(take_of(&line.hear("recorded")["document"]).frame_count(), 9);
        assert!(bench.text().contains(saved) && std::fs::read(mine).unwrap() == b"mine");
    }
}

#[test]
fn vmc_goes_to_the_port_that_is_given() {
    let (bench, receiver) = (Bench::new(), UdpSocket::bind("127.0.0.1:0").unwrap());
    receiver.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    let mut line = Line::open(&bench, ROUTE);
    assert_eq!(line.configure(json!({ "vmc": "the other room", "character": "c9" }))["sending"], false);
    line.complains("problem", "not in the project");
    line.complains("problem", "VMC is not being sent");
    assert_eq!(line.configure(json!({ "vmc": receiver.local_addr().unwrap().port().to_string() }))["sending"], true);
    line.step(seen(&waving()[0], 0, false));
    let mut bytes = [0; 2048];
    let length = receiver.recv(&mut bytes).unwrap();
    assert!(String::from_utf8_lossy(&bytes[..length]).contains("/VMC/Ext/Bone/Pos"));
}
