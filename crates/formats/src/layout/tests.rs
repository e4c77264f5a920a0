use glam::Vec3;
use posewright_core::Landmark::{self, *};
use posewright_core::{Measure, Points, Remedy, Side, Take};
use posewright_sample::Action;

use super::*;
use crate::recording::{Person, Recording, interpret};
use crate::{Format, Loaded, Motion, ReadOptions};

/// An action with a face, heels and hands. Whatever else is missing lies on the joint that carries it.
fn bodies(action: Action) -> Vec<Points> {
    let complete = |mut body: Points| {
        body[Nose] = body[Head] + Vec3::new(0.0, 0.03, 0.1);
        body[HeadTop] = body[Head] + Vec3::Y * 0.17;
        for side in Side::BOTH {
            let (foot, hand) = (body[side.of(LeftFoot)], body[side.of(LeftHand)]);
            let along = (hand - body[side.of(LeftLowerArm)]).normalize();
            body[side.of(LeftEye)] = body[Nose] + Vec3::new(0.03 * side.sign(), 0.03, -0.02);
            body[side.of(LeftEar)] = body[Head] + Vec3::new(0.08 * side.sign(), 0.04, 0.0);
            body[side.of(LeftHeel)] = foot + Vec3::new(0.0, -0.06, -0.05);
            body[side.of(LeftToeTip)] = foot.lerp(body[side.of(LeftToes)], 1.3);
            body[side.of(LeftMiddleProximal)] = hand + along * 0.09;
            body[side.of(LeftMiddleTip)] = hand + along * 0.18;
        }
        for &landmark in Landmark::ALL {
            body[landmark] = body.get(landmark).or(landmark.ancestors().find_map(|above| body.get(above))).unwrap();
        }
        body.map(|point| point + Vec3::new(0.3, 0.1, 3.0))
    };
    action.clip(2.0, 30.0).points().map(complete).collect()
}

fn layout(name: &str) -> &'static Layout {
    built_in().iter().find(|layout| layout.name == name).unwrap()
}

/// An action as unnamed points, in one of a layout's orders.
pub(crate) fn unnamed(name: &str, order: usize, action: Action) -> Recording {
    let (layout, bodies) = (layout(name), bodies(action));
    let order = &layout.orders[order];
    let landmark = |point: &Option<usize>| point.and_then(|point| layout.points[point].1).unwrap_or(Neck);
    let positions = bodies.iter().flat_map(|body| order.iter().map(|point| body[landmark(point)])).collect();
    Recording {
        names: (0..order.len()).map(|point| point.to_string()).collect(),
        times: (0..bodies.len()).map(|frame| frame as f64 / 30.0).collect(),
        people: vec![Person { id: "1".into(), positions, ..Person::default() }],
        ..Recording::default()
    }
}

pub(crate) fn take_of(loaded: &Loaded) -> &Take {
    let Motion::Take(take) = &loaded.motion else { panic!() };
    take
}

fn load(recording: Recording, layout: Option<&str>) -> Result<Loaded> {
    interpret(recording, Format::Csv, &ReadOptions { layout: layout.map(String::from), ..ReadOptions::default() })
}

fn changed(mut recording: Recording, change: impl Fn(usize, Vec3) -> Vec3) -> Recording {
    recording.people[0].positions.iter_mut().enumerate().for_each(|(at, point)| *point = change(at, *point));
    recording
}

#[test]
fn shape_finds_every_layout_in_every_order() {
    for action in [Action::Walk, Action::Stand, Action::Squat] {
        let truth = bodies(action)[20];
        for layout in built_in() {
            for order in 0..layout.orders.len() {
                let loaded = load(unnamed(&layout.name, order, action), None).unwrap();
                assert_eq!(loaded.layout.as_ref(), Some(&layout.name), "{action:?} {order} {:?}", loaded.notes);
                let read = take_of(&loaded).frames().nth(20).unwrap().points;
                for joint in [LeftHand, RightLowerArm, LeftFoot, RightUpperLeg] {
                    assert_eq!(read[joint], truth[joint], "{} {order}", layout.name);
                }
                // The fingers here lie on the neck, and stay there only if each hand is joined to its own wrist.
                if layout.name == "mediapipe" && order > 0 {
                    assert!(read[LeftRingTip].distance(truth[Neck]) < 1e-4, "{order}");
                }
            }
        }
    }
}

#[test]
fn names_find_the_layout_in_any_spelling() {
    for name in ["kinect1", "kinect2", "azure", "coco17", "h36m17", "body25", "halpe26", "smpl", "mediapipe"] {
        for spelling in 0..3 {
            let mut recording = unnamed(name, 0, Action::Walk);
            for (own, point) in recording.names.iter_mut().zip(&layout(name).orders[0]) {
                let point = &layout(name).points[point.unwrap()].0;
                *own =
                    [point.to_uppercase(), format!("Ann_01_{point}"), point.replace("left_", "L.")][spelling].clone();
            }
            let loaded = load(recording, None).unwrap();
            assert_eq!((loaded.layout.as_deref(), loaded.notes.len()), (Some(name), 1), "{:?}", loaded.notes);
        }
    }
}

#[test]
fn a_rig_keeps_its_neck_whichever_joint_that_is() {
    for (names, neck) in [("Hips Spine1 Neck Head LeftArm", 2), ("Hips Spine1 Neck Neck1 Head LeftArm", 3)] {
        let names: Vec<String> = names.split(' ').map(|name| format!("rig:{name}")).collect();
        let people = vec![Person { positions: vec![Vec3::ONE; names.len()], ..Person::default() }];
        let loaded = load(Recording { names, times: vec![0.0], people, ..Recording::default() }, None).unwrap();
        assert_eq!(take_of(&loaded).landmarks()[neck], Some(Neck));
    }
}

#[test]
fn a_wrong_layout_is_refused_with_the_right_one() {
    let refusal = |wanted| load(unnamed("h36m17", 0, Action::Walk), Some(wanted)).unwrap_err();
    let refusal = |wanted| Remedy::after(refusal(wanted), refusal(wanted).remedies(), &|setting| setting.name().into());
    assert!(refusal("coco").contains("give layout h36m17"));
    assert!(refusal("kinect2").contains("17 of them, not 25"));
    assert!(refusal("nonesuch").contains("kinect1, kinect2, azure"));
}

#[test]
fn a_cloud_stays_plain_points() {
    let scatter = |at: usize, _| Vec3::from_array([1.7, 2.9, 4.3].map(|rate| (rate * (at * at % 997) as f32).sin()));
    let loaded = load(changed(unnamed("h36m17", 0, Action::Walk), scatter), None).unwrap();
    assert!(take_of(&loaded).landmarks().iter().all(Option::is_none));
    assert!(["coco17", "h36m17"].iter().all(|word| loaded.notes[0].to_string().contains(word)));
}

#[test]
fn points_without_depth_are_in_pixels_or_shares_of_a_picture() {
    let score = |at: usize| 0.8 + 0.2 * ((at * at % 997) as f32).sin();
    for (size, kind, measure) in [(0.3, 0, Measure::Flat), (0.3, 1, Measure::Flat), (300.0, 1, Measure::Pixels)] {
        let flatten = |at, point: Vec3| ((point.truncate() + 1.0) * size).extend([0.0, score(at)][kind]);
        let loaded = load(changed(unnamed("coco17", 0, Action::Walk), flatten), None).unwrap();
        let take = take_of(&loaded);
        assert_eq!((take.measure(), take.confidence(0).is_some()), (measure, kind == 1));
    }
}

#[test]
fn normalised_landmarks_are_told_from_world_ones() {
    let hips = bodies(Action::Stand)[0].middle(LeftUpperLeg);
    for (scale, middle, measure) in [(0.4, 0.5, Measure::Image), (1.0, 0.0, Measure::Unknown)] {
        let place = |_, point: Vec3| (point - hips) * Vec3::new(scale, -scale, -1.0) + Vec3::new(middle, middle, 0.0);
        let loaded = load(changed(unnamed("mediapipe", 0, Action::Stand), place), None).unwrap();
        assert_eq!(take_of(&loaded).measure(), measure);
        assert_eq!(take_of(&loaded).names()[33..], ["LeftToes", "RightToes"]);
    }
}

const MARKERS: &str = r#"version = 1
name = "mine"
points = [{ name = "A", landmark = "Hips" }, { name = "B", aliases = ["Bee"] }, { name = "C" }]
[[derive]]
landmark = "Head"
from = { B = 0.5, C = 0.5 }
offset = { normal = ["Hips", "B", "C"], span = ["A", "B"], by = 0.5 }
[[derive]]
landmark = "Head"
from = { A = -1, B = 2 }
"#;

#[test]
fn a_users_layout_derives_landmarks_and_names_its_faults() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.toml");
    let with = |text: &str| {
        std::fs::write(&path, text).unwrap();
        let (a, b, c) = (Vec3::Z, Vec3::new(2.0, 0.0, 1.0), Vec3::new(0.0, 2.0, 1.0));
        let people = vec![Person { positions: vec![a, b, c, a, b, Vec3::NAN], ..Person::default() }];
        let names = ["a", "bee", "c"].map(String::from).to_vec();
        load(Recording { names, times: vec![0.0, 1.0], people, ..Recording::default() }, path.to_str())
    };
    let heads: Vec<Vec3> = take_of(&with(MARKERS).unwrap()).frames().map(|frame| frame.points[Head]).collect();
    assert_eq!(heads, [Vec3::new(1.0, 1.0, 2.0), Vec3::new(4.0, 0.0, 1.0)]);
    for (right, wrong, line) in [("n = 1", "n = 2", 1), ("Hips", "Hops", 3), ("C = 0.5", "C = 1", 6), ("by", "bye", 7)]
    {
        let error = with(&MARKERS.replacen(right, wrong, 1)).unwrap_err();
        assert!(error.cause().contains(&format!("mine.toml, line {line}:")), "{error}");
    }
}

#[test]
#[ignore = "needs the shared data"]
fn real_sensors_files_have_their_layouts() {
    let folder = Path::new(&std::env::var_os("POSEWRIGHT_DATA").expect("set POSEWRIGHT_DATA")).join("sensors");
    let cases = [
        ("freemocap.npy", "mediapipe"),
        ("h36m-y-down.npy", "h36m17"),
        ("h36m-z-up.npy", "h36m17"),
        ("kinect1-precog.csv", "kinect1"),
        ("kinect1-utkinect.txt", "kinect1"),
        ("kinect2-kimore.csv", "kinect2"),
        ("kinect2-legs-hidden.csv", "kinect2"),
        ("kinect2-wave.csv", "kinect2"),
        ("azure.csv", "azure"),
        ("mediapipe-wide.csv", "mediapipe"),
        ("mediapipe-long.csv", "mediapipe"),
        ("mediapipe-empty-rows.csv", "mediapipe"),
        ("mediapipe-gaps.json", "mediapipe"),
        ("pose2sim.trc", "halpe26"),
    ];
    for (file, layout) in cases {
        let loaded = crate::read(&folder.join(file), &ReadOptions::default()).unwrap();
        assert_eq!(loaded.layout.as_deref(), Some(layout), "{file}");
        assert_eq!(take_of(&loaded).measure() == Measure::Image, file.starts_with("mediapipe"), "{file}");
        assert!(!loaded.notes.iter().any(|note| note.text.contains("proportions")), "{file}");
    }
}
