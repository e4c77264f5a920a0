//! Six features from three tips.

use posewright_puppet::{
    Calibration, Feature, Features, Guide, HandOptions, HandTracks, MarkedHand, Tips, Vec2, extract_features,
};

use crate::hand_kit::{LINES, REST, raw, time, tips, waving};

const PALM: Vec2 = Vec2::new(REST[0], REST[1]);
/// Pixels in one unit of each parameter, so that errors can be compared.
const PIXELS: [f32; 6] = [1.0, 1.0, 75.0, 1.0, 1.0, 1.0];

fn options(smoothing: f32, live: bool) -> HandOptions {
    let mut options = HandOptions::default();
    (options.calibration, options.smoothing, options.live) = (Calibration::Palm(PALM), smoothing, live);
    options
}

fn extract(tips: Vec<Tips>, options: &HandOptions) -> Vec<Features> {
    extract_features(&HandTracks::Markers(tips), options).unwrap().features
}

/// Each parameter's largest error, in pixels.
fn worst(features: &[Features], poses: &[[f32; 6]]) -> [f32; 6] {
    std::array::from_fn(|i| {
        features.iter().zip(poses).map(|(found, pose)| PIXELS[i] * (raw(found)[i] - pose[i]).abs()).fold(0.0, f32::max)
    })
}

#[test]
fn the_exact_solution_does_not_drift_over_many_turns() {
    let turning = |frame| {
        let mut pose = waving(frame);
        pose[2] = 0.02 * frame as f32;
        pose
    };
    let poses: Vec<_> = (0..3000).map(turning).collect();
    let errors = worst(&extract(tips(&poses, 0.0), &options(0.0, false)), &poses);
    assert!(errors.iter().all(|&error| error < 0.01), "{errors:?}");
}

#[test]
fn moving_one_feature_leaves_the_other_five_still() {
    for (smoothing, live, most) in [(0.0, true, 0.001), (1.0, false, 0.03), (1.0, true, 0.03)] {
        for moved in 0..6 {
            let swing = 20.0;
            let pose = |frame| {
                let mut pose = REST;
                pose[moved] -= swing / PIXELS[moved] * 0.5 * (1.0 - (5.0 * time(frame) as f32).cos());
                pose
            };
            let poses: Vec<_> = (0..120).map(pose).collect();
            let errors = worst(&extract(tips(&poses, 0.0), &options(smoothing, live)), &poses);
            assert!(errors.iter().all(|&error| error < most * swing), "{moved} at {smoothing}, {live}: {errors:?}");
        }
    }
}

#[test]
fn the_filter_is_calm_where_the_exact_solution_is_wild() {
    // At about 98 pixels, the index finger puts the palm on the circle through the tips.
    let pose = |frame| [REST[0], REST[1], 0.0, REST[3], 98.0 - 30.0 * (0.8 * time(frame) as f32).cos(), REST[5]];
    let poses: Vec<_> = (0..600).map(pose).collect();
    let palm_error = |smoothing, live| worst(&extract(tips(&poses, 0.25), &options(smoothing, live)), &poses)[0];
    let errors = [palm_error(0.0, true), palm_error(1.0, true), palm_error(1.0, false)];
    assert!(errors[0] > 50.0 && errors[1] < 15.0 && errors[2] < 10.0, "{errors:?}");
}

#[test]
fn a_sudden_slide_is_followed_at_once() {
    let pose = |frame: usize| {
        let mut pose = REST;
        pose[0] += 25.0 * frame.clamp(30, 36) as f32 - 750.0;
        pose
    };
    let poses: Vec<_> = (0..60).map(pose).collect();
    let errors = worst(&extract(tips(&poses, 0.0), &options(1.0, true)), &poses);
    assert!(errors.iter().all(|&error| error < 5.0), "{errors:?}");
}

#[test]
fn fingers_that_cross_and_clench_do_not_set_the_hand_spinning() {
    let mut frames = tips(&[REST; 240], 0.3);
    for (frame, tips) in frames.iter_mut().enumerate().take(90).skip(20) {
        let stray = |i: usize| 45.0 * Vec2::from_angle((0.3 + 0.2 * i as f32) * frame as f32);
        tips.points = [0, 1, 2].map(|i| tips.points[i].map(|tip| tip + stray(i)));
    }
    for live in [true, false] {
        let features = extract(frames.clone(), &options(1.0, live));
        let errors = [worst(&features, &[REST; 240]), worst(&features[200..], &[REST; 40])];
        assert!(
            errors[0].iter().all(|&error| error < 200.0) && errors[1].iter().all(|&error| error < 5.0),
            "{errors:?}"
        );
    }
}

#[test]
fn a_hidden_tip_is_bridged_and_a_lost_hand_is_held() {
    let poses: Vec<_> = (0..200).map(waving).collect();
    let mut frames = tips(&poses, 0.0);
    frames[30..36].iter_mut().for_each(|tips| tips.points[1] = None);
    frames[80..140].iter_mut().for_each(|tips| tips.points = [None; 3]);
    for live in [true, false] {
        let features = extract(frames.clone(), &options(1.0, live));
        let errors = [worst(&features[..70], &poses), worst(&features[150..], &poses[150..])];
        assert!(errors.as_flattened().iter().all(|&error| error < 6.0), "{errors:?}");
        assert!(!features[100].hands[0].seen);
        assert_eq!(raw(&features[100]), raw(&features[139]));
    }
}

#[test]
fn lines_calibrate_once_the_fingers_rest_on_them() {
    let pose =
        |frame: usize| [REST[0] + 4.0 * 20_usize.saturating_sub(frame) as f32, REST[1], 0.0, REST[3], REST[4], REST[5]];
    let mut options = options(1.0, true);
    options.calibration = Calibration::Lines(Guide::new(PALM, LINES));
    let features = extract(tips(&(0..45).map(pose).collect::<Vec<_>>(), 0.0), &options);
    assert_eq!(features[30].raw(Feature::X), None);
    assert!(worst(&features[40..], &[REST; 5]).iter().all(|&error| error < 0.01));
    let never = extract_features(&HandTracks::Markers(tips(&[pose(0); 30], 0.0)), &options);
    assert!(never.unwrap_err().to_string().contains("never stay on the lines"));
}

#[test]
fn the_palm_is_guessed_for_either_hand_at_any_angle() {
    for (side, angle) in [(1.0, 0.0), (-1.0, 0.0), (1.0, 2.0), (-1.0, 3.0)] {
        let open = [(-85.0, -60.0), (-8.0, -140.0), (42.0, -150.0)];
        let points = open.map(|(x, y)| Some(PALM + Vec2::from_angle(angle).rotate(Vec2::new(side * x, y))));
        let extracted =
            extract_features(&HandTracks::Markers(vec![Tips::new(0.0, points)]), &HandOptions::default()).unwrap();
        let [x, y, ..] = raw(&extracted.features[0]);
        assert!(Vec2::new(x, y).distance(PALM) < 25.0, "{x}, {y}");
        assert!(extracted.notes[0].guesses(posewright_core::Setting::Palm));
    }
}

#[test]
fn each_fingers_range_is_learnt() {
    let pose = |frame| [REST[0], REST[1], 0.0, REST[3], REST[4], 100.0 + 40.0 * (2.0 * time(frame) as f32).sin()];
    let poses: Vec<_> = (0..400).map(pose).collect();
    for live in [true, false] {
        for (features, pose) in extract(tips(&poses, 0.0), &options(0.0, live)).iter().zip(&poses).skip(200) {
            assert!((features.normalised(Feature::Middle).unwrap() - (pose[5] - 60.0) / 80.0).abs() < 0.02);
            assert!(features.normalised(Feature::Thumb).unwrap() > 0.99);
        }
    }
}

#[test]
fn a_stream_allocates_nothing_and_bears_bad_numbers() {
    let mut frames = tips(&(0..60).map(waving).collect::<Vec<_>>(), 0.3);
    frames[10].points[0] = Some(Vec2::NAN);
    frames[15].time = f64::NAN;
    frames[20].time = frames[19].time;
    frames[25].points = [Some(PALM); 3];
    let mut hand = MarkedHand::new(&options(1.0, true)).unwrap();
    let mut last = Features::default();
    let counted = allocation_counter::measure(|| frames.iter().for_each(|tips| last = hand.step(tips)));
    assert_eq!(counted.count_total, 0);
    let errors = worst(&[last], &[waving(59)]);
    assert!(errors.iter().all(|&error| error < 5.0), "{errors:?}");
}
