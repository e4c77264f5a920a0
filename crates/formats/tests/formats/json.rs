//! One synthetic take in each form that scripts give it.

use glam::Vec3;
use posewright_core::{JointState, Landmark, Take};
use posewright_formats::{
    Format, FormatError, FormatErrorKind, Loaded, Motion, ReadOptions, Restored, read_bytes, rewrite,
};
use posewright_sample::Action;
use serde_json::{Value, json};

const FRAMES: usize = 6;
/// The frame in which nobody was seen.
const EMPTY: usize = 2;
const POINTS: usize = 20;

/// `count` points of a moving body, frame by frame.
pub fn truth(count: usize) -> Vec<Vec<Vec3>> {
    let clip = Action::JumpingJacks.clip(1.0, 25.0);
    let place =
        |frame, point: usize| clip.world_pose(frame)[point % 25].translation + Vec3::splat(0.01 * (point / 25) as f32);
    (0..FRAMES).map(|frame| (0..count).map(|point| place(frame, point) + Vec3::new(0.3, -0.9, 2.5)).collect()).collect()
}

/// Reads the first person, and every point keeps its name and place.
fn plain() -> ReadOptions {
    let mut options = ReadOptions::default();
    options.layout = Some("posewright".into());
    options.person = Some("1".into());
    options
}

fn load(text: impl AsRef<[u8]>) -> Result<Loaded, FormatError> {
    read_bytes(text.as_ref(), Format::Json, &plain())
}

pub fn take_of(loaded: Loaded) -> Take {
    let Motion::Take(take) = loaded.motion else { panic!() };
    take
}

/// Moves every point, fills the gaps with the first frame, and marks point 1 as replaced.
pub fn repaired(take: &Take) -> Restored {
    let (mut positions, mut states) = (Vec::new(), Vec::new());
    for frame in 0..take.frame_count() {
        for (point, old) in take.positions(frame).iter().enumerate() {
            positions.push(if old.is_finite() { *old } else { take.positions(0)[point] } + 0.125);
            let seen = if point == 1 { JointState::Replaced } else { JointState::Trusted };
            states.push(if old.is_finite() { seen } else { JointState::Undetected });
        }
    }
    Restored { take: Take::new(take.names().to_vec(), take.times().to_vec(), positions).unwrap(), states }
}

fn rewritten(text: &str) -> (Take, String) {
    let (restored, mut out) = (repaired(&take_of(load(text).unwrap())), Vec::new());
    rewrite(text.as_bytes(), Format::Json, &plain(), &restored, &mut out).unwrap();
    (restored.take, String::from_utf8(out).unwrap())
}

fn each(points: &[Vec3], point: impl Fn(usize, Vec3) -> Value) -> Value {
    points.iter().enumerate().map(|(index, at)| point(index, *at)).collect()
}

fn objects(points: &[Vec3]) -> Value {
    each(points, |_, at| json!({"x": at.x, "y": at.y, "z": at.z, "visibility": 0.75}))
}

fn lists(points: &[Vec3]) -> Value {
    each(points, |_, at| json!(at.to_array()))
}

fn frames(frame: impl Fn(usize, &[Vec3]) -> Value) -> Vec<Value> {
    truth(POINTS).iter().enumerate().map(|(n, points)| frame(n, if n == EMPTY { &[] } else { points })).collect()
}

fn people(points: &[Vec3], person: Value) -> Value {
    if points.is_empty() { json!([]) } else { json!([person]) }
}

/// Each form's name, its text, and the seconds between its frames.
fn forms() -> Vec<(&'static str, String, f64)> {
    let list = |frame: &dyn Fn(usize, &[Vec3]) -> Value| serde_json::to_string_pretty(&frames(frame)).unwrap();
    let halved = |points: &[Vec3]| objects(&points.iter().map(|at| *at / 2.0).collect::<Vec<_>>());
    let flat = |points: &[Vec3], extra: &[f32]| -> Vec<f32> {
        points.iter().flat_map(|at| [&at.to_array(), extra].concat()).collect()
    };
    let by_name = |points: &[Vec3]| -> Value {
        (0..points.len()).map(|n| (format!("j{n}a"), objects(points)[n].clone())).collect()
    };
    let lines = frames(|n, points| json!({"time": n as f64 * 0.04, "landmarks": objects(points)}));
    let lines: String = lines.iter().map(|line| format!("{line}\r\n")).collect();
    let keyed: Value = frames(|_, points| objects(points))
        .into_iter()
        .enumerate()
        .rev()
        .map(|(n, it)| (format!("frame_{}", n + 8), it))
        .collect();
    let azure = frames(|n, points| {
        let body =
            json!({"body_id": 1, "joint_orientations": vec![[1, 0, 0, 0]; POINTS], "joint_positions": lists(points)});
        json!({"bodies": people(points, body), "frame_id": n, "num_bodies": points.len().min(1), "timestamp_usec": 900_000 + n * 40_000})
    });
    let names: Vec<String> = (0..POINTS).map(|n| format!("J{n}")).collect();
    let usual = 1.0 / 30.0;
    vec![
        (
            "numbered objects",
            list(
                &|n, points| json!({"frame": 2 * n, "keypoints": each(points, |id, at| json!({"id": id, "x": at.x, "y": at.y, "z": at.z}))}),
            ),
            2.0 * usual,
        ),
        ("bare lists", list(&|_, points| lists(points)), usual),
        (
            "null frames",
            list(&|n, points| {
                if n == EMPTY { Value::Null } else { json!({"timestamp": n * 40, "pose": objects(points)}) }
            }),
            0.04,
        ),
        (
            "world landmarks",
            list(&|_, points| json!({"pose_landmarks": halved(points), "pose_world_landmarks": objects(points)})),
            usual,
        ),
        (
            "tasks",
            list(
                &|n, points| json!({"timestampMs": n * 50, "landmarks": people(points, halved(points)), "worldLandmarks": people(points, objects(points))}),
            ),
            0.05,
        ),
        ("protobuf", list(&|_, points| json!({"poseLandmarks": {"landmark": objects(points)}})), usual),
        ("by name", list(&|n, points| json!({"frame": n, "joints": by_name(points)})), usual),
        ("flat", list(&|_, points| json!(flat(points, &[]))), usual),
        (
            "openpose",
            list(&|_, points| {
                let person = json!({"person_id": [-1], "pose_keypoints_2d": flat(points, &[]), "pose_keypoints_3d": flat(points, &[0.5])});
                json!({"version": 1.3, "people": people(points, person)})
            }),
            usual,
        ),
        ("strings", list(&|_, points| each(points, |_, at| json!(at.to_array().map(|it| it.to_string())))), usual),
        (
            "index first",
            list(&|_, points| json!({"lmList": each(points, |id, at| json!([id, at.x, at.y, at.z]))})),
            usual,
        ),
        (
            "nested position",
            list(
                &|_, points| json!({"Joints": each(points, |_, at| json!({"Position": {"X": at.x, "Y": at.y, "Z": at.z}, "TrackingState": "Tracked"}))}),
            ),
            usual,
        ),
        (
            "columns",
            list(&|n, points| {
                let cells = points.iter().enumerate().flat_map(|(id, at)| {
                    (0..3).map(move |axis| (format!("{}{id}", ["x", "y", "z"][axis]), json!(at[axis])))
                });
                [("frame".into(), json!(n))].into_iter().chain(cells).collect()
            }),
            usual,
        ),
        ("lines", format!("{{\"fps\": 25}}\r\n{lines}"), 0.04),
        ("keyed frames", keyed.to_string(), usual),
        ("stated rate", json!({"meta": {"fps": 50}, "data": frames(|_, points| lists(points))}).to_string(), 0.02),
        (
            "listed times",
            json!({"timestamps": [0, 40, 80, 120, 160, 200], "poses": frames(|_, points| lists(points))}).to_string(),
            0.04,
        ),
        ("azure", json!({"bone_list": [["J1", "J0"]], "frames": azure, "joint_names": names}).to_string(), 0.04),
    ]
}

#[track_caller]
fn assert_true(name: &str, take: &Take) {
    for (frame, points) in truth(POINTS).iter().enumerate().take(take.frame_count()) {
        let read = take.positions(frame);
        assert!(
            if frame == EMPTY { read.iter().all(|at| at.is_nan()) } else { read == points },
            "{name} {frame}: {read:?}"
        );
    }
}

#[test]
fn every_form_gives_the_same_points_at_its_own_times() {
    for (name, text, step) in forms() {
        let take = take_of(load(&text).unwrap_or_else(|error| panic!("{name}: {error}")));
        assert_eq!(take.frame_count(), FRAMES, "{name}");
        assert_true(name, &take);
        assert!(
            take.times().iter().enumerate().all(|(n, time)| (time - n as f64 * step).abs() < 1e-9),
            "{name}: {:?}",
            take.times()
        );
        if text.contains("visibility") {
            assert_eq!(take.confidence(0).unwrap()[3], 0.75, "{name}");
        }
        let wide: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_true(name, &take_of(load(wide).unwrap()));
        assert_true(name, &take_of(load(format!("// take 3\n```json\n{text}\n```\n")).unwrap()));
    }
}

#[test]
fn a_cut_file_gives_its_whole_frames_with_a_warning() {
    for (name, text, _) in forms().into_iter().filter(|form| form.0 != "keyed frames") {
        let mut most = 0;
        for length in (1..text.len() - 2).step_by(text.len() / 60) {
            let Ok(loaded) = load(&text[..length]) else {
                assert_eq!(most, 0, "{name} at {length}");
                continue;
            };
            let is_warned = loaded.notes.iter().any(|note| note.to_string().contains("cut short"));
            assert!(is_warned || text[..length].trim_end().ends_with("]}"), "{name} at {length}");
            let take = take_of(loaded);
            assert_true(name, &take);
            most = take.frame_count();
            let (wanted, out) = rewritten(&text[..length]);
            assert!(
                serde_json::Deserializer::from_str(&out).into_iter::<Value>().all(|it| it.is_ok()),
                "{name}: {out}"
            );
            assert_eq!(take_of(load(out).unwrap()).frame_count(), wanted.frame_count(), "{name} at {length}");
        }
        assert!(most >= FRAMES - 1, "{name}");
    }
}

#[test]
fn every_form_is_given_back_with_its_gaps_filled() {
    for (name, text, _) in forms() {
        let (wanted, out) = rewritten(&text);
        assert!(serde_json::Deserializer::from_str(&out).into_iter::<Value>().all(|it| it.is_ok()), "{name}: {out}");
        let again = take_of(load(&out).unwrap_or_else(|error| panic!("{name}: {error}")));
        assert_eq!((again.names(), again.times()), (wanted.names(), wanted.times()), "{name}");
        (0..FRAMES).for_each(|frame| assert_eq!(again.positions(frame), wanted.positions(frame), "{name} {frame}"));
        let states = if ["bare lists", "flat", "strings"].contains(&name) { (0, 0) } else { (FRAMES - 1, POINTS) };
        assert_eq!((out.matches("replaced").count(), out.matches("undetected").count()), states, "{name}");
    }
}

#[test]
fn rewriting_keeps_other_members_and_invents_none() {
    let (_, text, _) = forms().pop().unwrap();
    let (old, new): (Value, Value) = (text.parse().unwrap(), rewritten(&text).1.parse().unwrap());
    let mut first = new["frames"][0].clone();
    first["bodies"][0]["joint_positions"] = old["frames"][0]["bodies"][0]["joint_positions"].clone();
    assert_eq!(first["bodies"][0].as_object_mut().unwrap().shift_remove("joint_states").unwrap()[1], "replaced");
    assert_eq!(first.to_string(), old["frames"][0].to_string());
    let filled = &new["frames"][EMPTY];
    assert_eq!(filled["num_bodies"], 1);
    assert!(filled["bodies"][0].as_object().unwrap().keys().eq(["body_id", "joint_positions", "joint_states"]));
}

#[test]
fn single_points_may_be_missing_and_are_filled() {
    for blank in ["null", "{}", r#"{"x": NaN, "y": -Infinity, "z": null}"#] {
        let mut all = frames(|_, points| objects(points));
        all[1][4] = json!("blank");
        let text = json!(all).to_string().replace("\"blank\"", blank);
        let take = take_of(load(&text).unwrap());
        assert!(take.positions(1)[4].is_nan() && take.positions(1)[5] == truth(POINTS)[1][5]);
        let (wanted, out) = rewritten(&text);
        assert_eq!(take_of(load(out).unwrap()).positions(1), wanted.positions(1));
    }
}

#[test]
fn rows_of_one_point_make_frames() {
    let mut rows = Vec::new();
    for (frame, points) in truth(POINTS).iter().enumerate() {
        rows.extend(
            points
                .iter()
                .enumerate()
                .map(|(id, at)| json!({"frame": frame, "landmark": id, "x": at.x, "y": at.y, "z": at.z})),
        );
    }
    let take = take_of(load(json!(rows).to_string()).unwrap());
    assert_eq!((take.frame_count(), take.positions(5)), (FRAMES, &truth(POINTS)[5][..]));
}

#[test]
fn hands_join_a_body_in_the_same_space() {
    let text = |key: &str| {
        let frame = |points: &Vec<Vec3>| json!({key: objects(&points[..33]), "right_hand_landmarks": objects(&points[33..]), "face_landmarks": objects(points)});
        json!(truth(54).iter().map(frame).collect::<Vec<_>>()).to_string()
    };
    let take = take_of(load(text("pose_landmarks")).unwrap());
    assert_eq!((&*take.names()[34], take.positions(1)), ("right_hand_1", &truth(54)[1][..]));
    let mut options = plain();
    options.layout = Some("mediapipe".into());
    let take = take_of(read_bytes(text("pose_landmarks").as_bytes(), Format::Json, &options).unwrap());
    let points = &truth(54)[0];
    let tip = take.frames().next().unwrap().points[Landmark::RightIndexTip];
    assert!(tip.distance(points[16] + points[33 + 8] - points[33]) < 1e-5, "{tip}");
    let loaded = load(text("pose_world_landmarks")).unwrap();
    assert!(format!("{:?}", loaded.notes).contains("another space"));
    assert_eq!(take_of(loaded).names().len(), 33);
}

#[test]
fn people_are_told_apart_by_their_ids() {
    let frame = |n: usize, points: &[Vec3]| {
        let other: Vec<Vec3> = truth(POINTS)[0].iter().map(|at| *at + 2.0).collect();
        let mut bodies = [json!({"id": 7, "joints": lists(points)}), json!({"id": 9, "joints": lists(&other)})];
        bodies.rotate_left(n % 2);
        json!({"bodies": bodies})
    };
    let text = json!(frames(frame)).to_string();
    let loaded = load(&text).unwrap();
    assert_eq!(loaded.people, ["7", "9"]);
    assert_true("two people", &take_of(loaded));
    let (old, new): (Value, Value) = (text.parse().unwrap(), rewritten(&text).1.parse().unwrap());
    assert_eq!(new[EMPTY]["bodies"][1], old[EMPTY]["bodies"][1]);
    assert_eq!(new[EMPTY]["bodies"][0]["joints"].as_array().unwrap().len(), POINTS);
}

#[test]
fn what_cannot_be_used_is_refused_with_its_cause() {
    use FormatErrorKind::*;
    let list = |frame: &dyn Fn(usize, &[Vec3]) -> Value| json!(frames(frame)).to_string();
    let good = list(&|_, points| objects(points));
    let cases = [
        (list(&|_, points| each(points, |_, at| json!({"x": at.x - 9.0, "y": at.y}))), Malformed, "depth"),
        (r#"{"name": "app", "files": ["a", "b"], "scripts": {"test": "x"}}"#.into(), Unrecognised, "no frames"),
        (objects(&truth(POINTS)[0]).to_string(), Malformed, "no series"),
        (good.replacen("},", "}\n\n", 1), Malformed, "line 3: this is not valid JSON"),
        (good.replacen("\"x\":", "\n\"x\":\"wide\",\"w\":", 1), Malformed, "line 2: `wide`"),
        (list(&|n, points| json!({"time": n % 4, "pose": objects(points)})), Malformed, "goes back"),
        (list(&|_, _| json!(vec![1; 258])), Malformed, "258 numbers"),
        ("[".repeat(100_000), TooLarge, "nesting"),
        (json!([vec![[1, 2, 3]; 5000]]).to_string(), TooLarge, "points"),
        (format!("[{}[]]", "[],".repeat(1_000_000)), TooLarge, "frames"),
    ];
    for (text, kind, cause) in cases {
        let error = load(text).expect_err(cause);
        assert!(error.kind() == kind && error.to_string().contains(cause), "{cause}: {error}");
    }
}
