//! The marker tracker, on drawn frames.

use posewright_puppet::{HandError, MarkerColours, MarkerTracker, Picture, Tips, Vec2};

use crate::hand_kit::{Canvas, HEIGHT, RADIUS, REST, SKIN, TAPE, WIDTH, points, time, waving};

const WHITE: [f32; 3] = [1.0; 3];

/// `draw` gives the light.
fn film(colours: MarkerColours, frames: usize, draw: impl Fn(usize, &mut Canvas) -> [f32; 3]) -> Vec<Tips> {
    let mut tracker = MarkerTracker::new(colours).unwrap();
    let step = |frame| {
        let mut canvas = Canvas::new(SKIN);
        let light = draw(frame, &mut canvas);
        tracker.step(time(frame), &Picture::new(&canvas.shoot(light, frame), WIDTH, HEIGHT).unwrap()).unwrap()
    };
    (0..frames).map(step).collect()
}

#[track_caller]
fn assert_near(tips: &Tips, truth: [Vec2; 3], pixels: f32) {
    for (found, truth) in tips.points.iter().zip(truth) {
        assert!(found.is_some_and(|found| found.distance(truth) < pixels), "{tips:?} misses {truth}");
    }
}

#[test]
fn markers_are_placed_within_a_third_of_a_pixel_as_the_light_dims_and_warms() {
    let found = film(MarkerColours::default(), 60, |frame, canvas| {
        canvas.markers(points(waving(frame)), None);
        let dusk = frame as f32 / 60.0;
        // A lamp is switched off half way.
        [1.0, 1.0 - 0.1 * dusk, 1.0 - 0.25 * dusk].map(|channel| channel * if frame < 30 { 1.2 } else { 0.45 })
    });
    found.iter().enumerate().for_each(|(frame, tips)| assert_near(tips, points(waving(frame)), 0.33));
}

#[test]
fn a_hidden_marker_is_not_confused_with_scenery_or_a_ruddy_fingertip() {
    let hidden = |frame| (35..50).contains(&frame).then_some(0);
    let found = film(MarkerColours::default(), 60, |frame, canvas| {
        canvas.disc(Vec2::new(120.0, 175.0), RADIUS, Vec2::ZERO, TAPE[0]);
        canvas.disc(Vec2::new(290.0, 200.0), 40.0, Vec2::ZERO, TAPE[2]);
        canvas.disc(points(waving(frame))[0], RADIUS + 2.0, Vec2::ZERO, [185.0, 110.0, 100.0]);
        canvas.markers(points(waving(frame)), hidden(frame));
        WHITE
    });
    for (frame, tips) in found.iter().enumerate().skip(15) {
        match hidden(frame) {
            Some(_) => assert_eq!(tips.points.map(|tip| tip.is_some()), [false, true, true], "frame {frame}"),
            None => assert_near(tips, points(waving(frame)), 0.5),
        }
    }
}

#[test]
fn a_marker_that_crosses_its_own_colour_does_not_stay_behind() {
    let sliding = |frame: usize| points(REST).map(|tip| tip + Vec2::new(3.0 * frame as f32 - 80.0, 0.0));
    let found = film(MarkerColours::default(), 60, |frame, canvas| {
        canvas.disc(sliding(38)[1] + Vec2::Y, 1.3 * RADIUS, Vec2::ZERO, TAPE[1]);
        canvas.markers(sliding(frame), None);
        WHITE
    });
    for (frame, tips) in found.iter().enumerate().skip(10) {
        assert!(tips.points[1].is_none_or(|tip| tip.distance(sliding(frame)[1]) < RADIUS), "{tips:?}");
    }
    (46..60).for_each(|frame| assert_near(&found[frame], sliding(frame), 0.5));
}

#[test]
fn scenery_that_was_taken_for_the_hand_is_given_up_when_the_hand_comes() {
    let found = film(MarkerColours::default(), 45, |frame, canvas| {
        canvas.markers([(20.0, 200.0), (40.0, 150.0), (90.0, 225.0)].map(Vec2::from), None);
        if frame >= 20 {
            canvas.markers(points(waving(frame)), None);
        }
        WHITE
    });
    assert!(found.iter().any(|tips| tips.restarted));
    (35..45).for_each(|frame| assert_near(&found[frame], points(waving(frame)), 0.5));
}

#[test]
fn a_hand_that_leaves_is_found_where_it_returns() {
    let place = |frame: usize| points(waving(frame)).map(|tip| tip + Vec2::X * if frame < 20 { -80.0 } else { 30.0 });
    let found = film(MarkerColours::default(), 45, |frame, canvas| {
        if !(20..40).contains(&frame) {
            canvas.markers(place(frame), None);
        }
        WHITE
    });
    assert!(found[20..40].iter().all(|tips| tips.points == [None; 3]));
    assert!(found.iter().all(|tips| !tips.restarted));
    (40..45).for_each(|frame| assert_near(&found[frame], place(frame), 0.5));
}

#[test]
fn markers_smeared_over_twice_their_width_are_followed() {
    let shaken = |frame: f32| points(REST).map(|tip| tip + Vec2::X * 80.0 * -(0.4 * frame).cos());
    let found = film(MarkerColours::default(), 40, |frame, canvas| {
        let smear = Vec2::X * 24.0 * (0.4 * frame as f32).sin();
        (0..3).for_each(|i| canvas.disc(shaken(frame as f32)[i], RADIUS, smear, TAPE[i]));
        WHITE
    });
    found.iter().enumerate().for_each(|(frame, tips)| assert_near(tips, shaken(frame as f32), 2.0));
}

#[test]
fn any_three_colours_can_be_picked_from_the_first_frame() {
    let colours = [[230.0, 215.0, 40.0], [45.0, 38.0, 70.0], [230.0, 60.0, 170.0]];
    let found = film(MarkerColours::Picked(points(waving(0)).map(|tip| tip + 1.0)), 20, |frame, canvas| {
        (0..3).for_each(|i| canvas.disc(points(waving(frame))[i], RADIUS, Vec2::ZERO, colours[i]));
        WHITE
    });
    found.iter().enumerate().for_each(|(frame, tips)| assert_near(tips, points(waving(frame)), 0.5));
}

#[test]
fn rgba_gives_the_same_tips_and_no_frame_allocates() {
    let [mut three, mut four] = [(); 2].map(|()| MarkerTracker::new(MarkerColours::default()).unwrap());
    for frame in 0..20 {
        let mut canvas = Canvas::new(SKIN);
        canvas.markers(points(waving(frame)), (frame % 7 == 3).then_some(1));
        let rgb = canvas.shoot(WHITE, frame);
        let rgba: Vec<u8> = rgb.chunks(3).flat_map(|pixel| [pixel[0], pixel[1], pixel[2], 255]).collect();
        let counted = allocation_counter::measure(|| {
            let step = |tracker: &mut MarkerTracker, bytes| {
                tracker.step(time(frame), &Picture::new(bytes, WIDTH, HEIGHT).unwrap())
            };
            assert_eq!(step(&mut three, &rgb), step(&mut four, &rgba));
        });
        assert_eq!(counted.count_total, 0);
    }
}

#[test]
fn pictures_of_any_size_and_content_are_borne() {
    let mut tracker = MarkerTracker::new(MarkerColours::default()).unwrap();
    for (frame, (width, height)) in [(1, 1), (1, 900), (900, 1), (90, 70), (90, 70), (90, 70)].into_iter().enumerate() {
        let bytes: Vec<u8> =
            (0..3 * width * height).map(|i: usize| ((i + frame).wrapping_mul(2_654_435_761) >> 13) as u8).collect();
        let tips = tracker
            .step(if frame == 4 { f64::NAN } else { 0.0 }, &Picture::new(&bytes, width, height).unwrap())
            .unwrap();
        assert!(tips.points.iter().flatten().all(|tip| tip.is_finite()));
    }
}

#[test]
fn colours_and_pictures_that_cannot_work_are_refused() {
    let refusal = |colours| MarkerTracker::new(MarkerColours::Rgb(colours)).unwrap_err().to_string();
    assert!(refusal([[200, 0, 0], [120, 120, 120], [0, 0, 200]]).contains("index finger's colour, #787878"));
    assert!(refusal([[200, 0, 0], [120, 10, 5], [0, 0, 200]]).contains("nearly one hue"));
    assert!(matches!(Picture::new(&[0; 10], 2, 2), Err(HandError::Picture { .. })));
    let mut tracker = MarkerTracker::new(MarkerColours::Picked([Vec2::splat(9.0); 3])).unwrap();
    assert!(tracker.step(0.0, &Picture::new(&[0; 12], 2, 2).unwrap()).unwrap_err().to_string().contains("outside"));
}
