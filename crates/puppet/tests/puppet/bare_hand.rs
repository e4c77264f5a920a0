//! Features from hand landmarks, and the files that hold them.

use posewright_core::{Quat, Vec3};
use posewright_puppet::{
    BareHands, Control, Feature, Features, HandLandmarks, HandOptions, HandPoints, HandTracks, TableOptions,
    extract_features, read_tracks, write_features, write_tracks,
};
use serde_json::json;

use crate::hand_kit::{time, tips, waving};

/// A hand with each feature changed by that much, in the order of `Feature::ALL`. A change of 1 is a large one.
fn hand(change: [f32; 10]) -> HandPoints {
    let mut points = [Vec3::ZERO; 21];
    for finger in 0..5 {
        let mut at =
            if finger == 0 { Vec3::new(-30.0, -20.0, 0.0) } else { Vec3::new(20.0 * finger as f32 - 50.0, -90.0, 0.0) };
        let lean = if finger == 0 { -0.8 } else { (finger as f32 - 2.5) * (0.1 + 0.1 * change[8]) };
        for joint in 0..4 {
            points[1 + 4 * finger + joint] = at;
            let bend = Quat::from_rotation_x(change[3 + finger] * (joint + 1) as f32);
            at += bend * Quat::from_rotation_z(lean) * Vec3::new(0.0, -25.0, 0.0);
        }
    }
    let place = Vec3::new(300.0 + 100.0 * change[0], 300.0 + 100.0 * change[1], 0.0);
    points.map(|point| place + Quat::from_rotation_z(change[2]) * (point + 45.0 * Vec3::Y) * (1.0 + 0.3 * change[9]))
}

fn slid(x: f32) -> HandPoints {
    hand(std::array::from_fn(|i| if i == 0 { x } else { 0.0 }))
}

fn read(text: &str) -> Result<HandTracks, String> {
    read_tracks(text, &TableOptions::default(), &mut Vec::new()).map_err(|error| error.to_string())
}

fn features(tracks: &HandTracks) -> Vec<Features> {
    extract_features(tracks, &HandOptions::default()).unwrap().features
}

#[test]
fn moving_one_of_ten_features_leaves_the_others_still() {
    for moved in 0..10 {
        let frame = |n: usize| {
            HandLandmarks::new(time(n), [hand(std::array::from_fn(|i| if i == moved { n as f32 / 30.0 } else { 0.0 }))])
        };
        let found = features(&HandTracks::Landmarks((0..30).map(frame).collect()));
        for (i, &feature) in Feature::ALL.iter().enumerate() {
            let change = (found[29].normalised(feature).unwrap() - found[0].normalised(feature).unwrap()).abs();
            assert!(if i == moved { change > 0.3 } else { change < 0.06 }, "{moved} moves {feature:?} by {change}");
        }
    }
}

#[test]
fn a_label_that_flips_changes_nothing_and_mirroring_is_a_setting() {
    let file = |label: fn(usize) -> &'static str| {
        let frame =
            |n: usize| json!({ "time": time(n), label(n): slid(n as f32 / 30.0).map(|point| point.to_array()) });
        read(&json!((0..30).map(frame).collect::<Vec<_>>()).to_string()).unwrap()
    };
    let flipping = file(|n| if n % 4 < 2 { "left_hand_landmarks" } else { "right_hand_landmarks" });
    let found = features(&flipping);
    assert_eq!(found, features(&file(|_| "left_hand_landmarks")));
    assert_eq!(found[29].raw(Control::named("second.x").unwrap()), None);

    let mut options = HandOptions::default();
    options.mirror = true;
    let mirrored = extract_features(&flipping, &options).unwrap().features[29];
    assert!(found[29].normalised(Feature::X).unwrap() > 0.5);
    assert_eq!(mirrored.normalised(Feature::X), found[29].normalised(Feature::X).map(|x| -x));
    assert_eq!(mirrored.raw(Feature::X), found[29].raw(Feature::X));
}

#[test]
fn two_hands_keep_their_places_whatever_their_order_with_no_allocation() {
    let mut hands = BareHands::new(&HandOptions::default()).unwrap();
    let second = Control::named("second.x").unwrap();
    for n in 0..40 {
        let both = if n % 3 == 0 { [slid(2.0), slid(-1.0)] } else { [slid(-1.0), slid(2.0)] };
        let frame = if (20..30).contains(&n) {
            HandLandmarks::new(time(n), [slid(2.0)])
        } else {
            HandLandmarks::new(time(n), both)
        };
        let mut found = Features::default();
        assert_eq!(allocation_counter::measure(|| found = hands.step(&frame)).count_total, 0);
        assert_eq!((found.raw(Feature::X), found.raw(second)), (Some(200.0), Some(500.0)));
        assert_eq!(found.hands[0].seen, !(20..30).contains(&n));
    }
}

#[test]
fn landmarks_are_read_in_their_usual_forms() {
    let shares = |x: f32| slid(x).map(|point| point / Vec3::new(640.0, 480.0, 640.0));
    let cells = |x: f32| shares(x).map(|point| format!("{},{},{}", point.x, point.y, point.z)).join(",");
    let heading = |name: fn(usize, char) -> String| {
        (0..63).map(|i| name(i / 3, ['x', 'y', 'z'][i % 3])).collect::<Vec<_>>().join(",")
    };
    let objects = |x: f32| shares(x).map(|point| json!({ "x": point.x, "y": point.y, "z": point.z }));
    let (left, right) = (heading(|i, axis| format!("left_{i}.{axis}")), heading(|i, axis| format!("right_{i}.{axis}")));
    for text in [
        format!(
            "frame,label,{}\n0,Left,{}\n0,Left,{}\n",
            heading(|i, axis| format!("{axis}{i}")),
            cells(-1.0),
            cells(2.0)
        ),
        format!("time,{left},{right}\n0,{},{}\n", cells(2.0), cells(-1.0)),
        json!({ "timestamp_ms": 0, "worldLandmarks": [objects(0.0)], "landmarks": [objects(-1.0), objects(2.0)] })
            .to_string(),
    ] {
        let mut written = Vec::new();
        write_features(&features(&read(&text).unwrap()), &mut written).unwrap();
        let written = String::from_utf8(written).unwrap();
        assert!(
            written.starts_with("time,x,y,roll,thumb,index,middle,ring,little,spread,depth,second.x,"),
            "{written}"
        );
        assert!(
            written.contains("\n0.000000,200.0000,300.0000,") && written.contains(",1.0000,500.0000,"),
            "{written}"
        );
    }
}

#[test]
fn tracks_come_back_as_they_were_written() {
    let mut frames = tips(&(0..5).map(waving).collect::<Vec<_>>(), 0.0);
    frames[2].points[1] = None;
    let mut written = Vec::new();
    write_tracks(&frames, &mut written).unwrap();
    let text = String::from_utf8(written).unwrap();
    for text in [text.clone(), format!("\u{feff}{}", text.replace(',', ";").replace('.', ",").replace('\n', "\r\n"))] {
        let Ok(HandTracks::Markers(back)) = read(&text) else { panic!("{text}") };
        assert_eq!((back.len(), back[2].points[1]), (5, None));
        assert!(back[4].points[2].unwrap().distance(frames[4].points[2].unwrap()) < 1e-3);
    }
}

#[test]
fn bad_files_are_refused_with_their_line() {
    let heading = "time,thumb.x,thumb.y,index.x,index.y,middle.x,middle.y\n";
    for (text, message) in [
        (String::new(), "the file is empty"),
        ("time,a\n0,1\n".into(), "line 1: there is no column thumb.x"),
        (heading.into(), "no rows"),
        (format!("{heading}0,1,2,3,4,5,6\n1,1,2,oops,4,5,6\n"), "line 3: `oops` under index.x"),
        (format!("{heading}1,1,2,3,4,5,6\n0,1,2,3,4,5,6\n"), "line 3: the time is not after"),
        (format!("{heading}0,1,2,3\n"), "line 2: there are 4 cells"),
        (format!("{heading}0,1e30,2,3,4,5,6\n"), "million pixels"),
        ("[{\"time\": 0},\n oops".into(), "line 2: this is not JSON"),
        ("[{\"time\": 0}]".into(), "no list of 21"),
    ] {
        let refusal = read(&text).unwrap_err();
        assert!(refusal.contains(message), "{refusal}");
    }
}
