//! A known performance, seen through other sensors' spaces, comes back level, on the floor and travelling.

use glam::{Quat, Vec3};
use posewright_core::Landmark::{self, *};
use posewright_core::stats::smoothstep;
use posewright_core::{Frame, Measure, Points, Remedy, Setting, Take};
use posewright_repair::{Handedness, LiveRepair, RepairOptions, Repaired, Travel, repair_take, repair_together};
use posewright_sample::Action;

use crate::{errors, in_place, largest, mean, performance, remove, repaired, take_of};

const BOTH_WAYS: [bool; 2] = [false, true];
const LEGS: [Landmark; 6] = [LeftLowerLeg, LeftFoot, LeftToes, RightLowerLeg, RightFoot, RightToes];

pub fn options(live: bool) -> RepairOptions {
    let mut options = in_place(live);
    options.solve.keep_space = false;
    options
}

/// Each point of each frame passed through `change`, which is also told the time and the whole frame.
pub fn seen_through(frames: &[Frame], change: impl Fn(f32, &Points, Vec3) -> Vec3) -> Vec<Frame> {
    let changed =
        |(index, frame): (usize, &Frame)| frame.points.map(|at| change(index as f32 / 30.0, &frame.points, at));
    frames.iter().enumerate().map(changed).map(Frame::new).collect()
}

pub fn hip_centred(frames: &[Frame]) -> Vec<Frame> {
    seen_through(frames, |_, points, at| at - points.middle(LeftUpperLeg))
}

/// As MediaPipe gives a body from a level camera 4 m in front of the origin, with depths three times too large.
pub fn filmed(frames: &[Frame], aspect: f32) -> Take {
    let project = |_, points: &Points, at: Vec3| {
        let hips = points.middle(LeftUpperLeg);
        let zoom = 0.8 * aspect.max(1.0) / (4.0 - hips.z);
        Vec3::new(0.5 + at.x * zoom / aspect, 0.5 + (1.0 - at.y) * zoom, 3.0 * (hips.z - at.z) * zoom / aspect)
    };
    take_of(&seen_through(frames, project)).with_measure(Measure::Image)
}

fn points(result: &Repaired) -> Vec<Points> {
    result.clip.points().collect()
}

fn toe_height(points: &Points) -> f32 {
    points[LeftToes].y.min(points[RightToes].y)
}

fn settings(result: &Repaired) -> Vec<Setting> {
    result.report.notes.iter().flat_map(|note| &note.remedies).map(Remedy::setting).collect()
}

/// The mean error of the limbs' ends about the hips, from the second second on.
fn pose_error(result: &Repaired, truth: &[Points]) -> f32 {
    let error = |(found, truth): (Points, &Points)| {
        [Head, LeftHand, RightHand, LeftToes, RightToes]
            .map(|end| (found[end] - found[Hips]).distance(truth[end] - truth[Hips]))
    };
    mean(&result.clip.points().zip(truth).skip(30).flat_map(error).collect::<Vec<_>>())
}

#[test]
fn a_tilted_or_upturned_take_is_levelled_with_its_feet_at_zero() {
    let tilt = 15_f32.to_radians();
    let turns = [Quat::from_rotation_z(tilt), Quat::from_rotation_x(tilt), Quat::from_rotation_x(180_f32.to_radians())];
    for action in [Action::Stand, Action::Walk, Action::JumpingJacks, Action::Squat] {
        let (truth, frames) = performance(action, 5.0, 0.003);
        for (turn, live) in turns.into_iter().flat_map(|turn| BOTH_WAYS.map(|live| (turn, live))) {
            let result =
                repaired(&seen_through(&frames, |_, _, at| turn * at + Vec3::new(0.3, -1.0, 3.0)), &options(live));
            let up = result.to_sensor(149, Vec3::Y) - result.to_sensor(149, Vec3::ZERO);
            let degrees = up.angle_between(turn * Vec3::Y).to_degrees();
            assert!(degrees < 2.0, "{action:?}, live {live}: {degrees} degrees");
            let off = |(found, truth): (&Points, &Points)| (toe_height(found) - toe_height(truth)).abs();
            let off = mean(&points(&result).iter().zip(&truth).map(off).collect::<Vec<_>>());
            // Noisy feet that are always on tiptoe look like a depth camera's, and are taken to be flat.
            let limit = if action == Action::JumpingJacks { 0.04 } else { 0.02 };
            assert!(off < limit, "{action:?}, live {live}: {off} m");
        }
    }
}

#[test]
fn drift_goes_while_a_squat_and_a_jump_stay() {
    let parts = [(Action::Stand, 3.0), (Action::Squat, 3.0), (Action::Jump, 4.8)];
    let (truth, frames): (Vec<_>, Vec<_>) =
        parts.map(|(action, seconds)| performance(action, seconds, 0.003)).into_iter().unzip();
    let (truth, frames) = (truth.concat(), frames.concat());
    for (rate, live) in [0.02, -0.02].into_iter().flat_map(|rate| BOTH_WAYS.map(|live| (rate, live))) {
        let result = repaired(&seen_through(&frames, |time, _, at| at + Vec3::Y * rate * time), &options(live));
        let found = points(&result);
        assert!(found.iter().all(|points| toe_height(points) > 0.0), "{rate}, live {live}");
        let off: Vec<f32> =
            found.iter().zip(&truth).map(|(found, truth)| (found[Hips].y - truth[Hips].y).abs()).collect();
        assert!(largest(&off) < 0.045, "{rate}, live {live}: {}", largest(&off));
        assert!(settings(&result).contains(&Setting::KeepSpace));
    }
}

#[test]
fn a_step_up_is_not_drift() {
    for ((rise, jitter), live) in
        [(0.18, 0.003), (0.06, 0.0005)].into_iter().flat_map(|it| BOTH_WAYS.map(|live| (it, live)))
    {
        let (_, frames) = performance(Action::Stand, 10.0, jitter);
        let climbed = seen_through(&frames, |time, _, at| at + Vec3::Y * rise * smoothstep(4.0, 4.3, time));
        let found = points(&repaired(&climbed, &options(live)));
        let (before, after) = (toe_height(&found[100]), toe_height(&found[299]));
        assert!(
            (before - 0.02).abs() < 0.02 && (after - before - rise).abs() < 0.02,
            "live {live}: {before}, then {after}"
        );
    }
}

#[test]
fn with_the_hips_subtracted_feet_stay_put_and_travel_comes_back() {
    for live in BOTH_WAYS {
        for action in [Action::Stand, Action::Squat] {
            let found = points(&repaired(&hip_centred(&performance(action, 6.0, 0.002).1), &options(live)));
            let strayed: Vec<f32> =
                found[30..].iter().map(|points| points[LeftFoot].distance(found[30][LeftFoot])).collect();
            assert!(largest(&strayed) < 0.03, "{action:?}, live {live}: {}", largest(&strayed));
        }
        let (truth, frames) = performance(Action::Walk, 1.7, 0.002);
        let way = |points: &[Points]| points[points.len() - 1][Hips].distance(points[0][Hips]);
        let result = repaired(&hip_centred(&frames), &options(live));
        assert!((way(&points(&result)) / way(&truth) - 1.0).abs() < 0.08, "live {live}: {}", way(&points(&result)));
        assert!(settings(&result).contains(&Setting::Travel));

        let mut in_one_place = options(live);
        in_one_place.solve.travel = Travel::None;
        assert!(way(&points(&repaired(&hip_centred(&frames), &in_one_place))) < 0.1);
    }
}

#[test]
fn a_hip_centred_jump_leaves_the_ground() {
    let (truth, frames) = performance(Action::Jump, 4.8, 0.002);
    let peak = |points: &[Points]| largest(&points.iter().map(|points| points[Hips].y).collect::<Vec<_>>());
    for live in BOTH_WAYS {
        let found = peak(&points(&repaired(&hip_centred(&frames), &options(live))));
        assert!((found - peak(&truth)).abs() < 0.15, "live {live}: {found} for {}", peak(&truth));
    }
}

#[test]
fn the_body_shows_the_unit_and_a_child_stays_a_child() {
    let (_, frames) = performance(Action::Wave, 2.0, 0.002);
    let height = |scale: f32, options: &RepairOptions| {
        points(&repaired(&seen_through(&frames, |_, _, at| at * scale), options))[50][Head].y
    };
    for live in BOTH_WAYS {
        let adult = height(1.0, &options(live));
        for (scale, size, within) in [
            (100.0, 1.0, 0.01),
            (1000.0, 1.0, 0.01),
            (39.37, 1.0, 0.01),
            (0.6, 0.6, 0.01),
            (60.0, 0.6, 0.01),
            (7.0, 1.0, 0.08),
        ] {
            assert!((height(scale, &options(live)) / adult - size).abs() < within, "times {scale}, live {live}");
        }
        let mut short = options(live);
        short.solve.height = Some(1.2);
        assert!((0.95..1.15).contains(&height(7.0, &short)));
    }
}

#[test]
fn a_left_handed_space_is_reflected_and_a_tidy_take_gets_one_note() {
    let (truth, frames) = performance(Action::Wave, 3.0, 0.003);
    let reflected = seen_through(&frames, |_, _, at| at.with_z(-at.z));
    for live in BOTH_WAYS {
        assert_eq!(settings(&repaired(&frames, &options(live))), [Setting::Up, Setting::KeepSpace]);
        let result = repaired(&reflected, &options(live));
        assert!(pose_error(&result, &truth) < 0.04 && settings(&result).contains(&Setting::Handedness));
        let mut stated = options(live);
        stated.solve.handedness = Some(Handedness::Right);
        assert!(pose_error(&repaired(&reflected, &stated), &truth) > 0.05);
    }
}

#[test]
fn an_image_gets_its_shape_back_and_gives_the_pose_roughly() {
    for (aspect, name) in [(16.0 / 9.0, "16:9"), (4.0 / 3.0, "4:3"), (9.0 / 16.0, "9:16")] {
        for (action, live) in [(Action::JumpingJacks, false), (Action::JumpingJacks, true), (Action::Walk, false)] {
            let (truth, frames) = performance(action, 2.0, 0.003);
            let result = repair_take(&filmed(&frames, aspect), &options(live), &mut |_| {}).unwrap();
            assert!(
                result.report.notes.iter().any(|note| note.text.contains(name)),
                "{action:?}: {:?}",
                result.report.notes
            );
            // This body has no face and no heels, and its joints are not where a tracker puts them.
            assert!(
                pose_error(&result, &truth) < 0.2,
                "{action:?} at {name}, live {live}: {}",
                pose_error(&result, &truth)
            );
        }
    }
}

#[test]
fn invented_legs_stand_on_the_floor() {
    let (_, mut frames) = performance(Action::Wave, 4.0, 0.003);
    remove(&mut frames, &LEGS);
    let frames = seen_through(&frames, |_, _, at| Quat::from_rotation_x(2.8) * at * 1000.0);
    for live in BOTH_WAYS {
        for points in &points(&repaired(&frames, &options(live)))[30..] {
            assert!((-0.01..0.06).contains(&toe_height(points)), "live {live}: {}", toe_height(points));
            assert!((points[Head] - points.middle(LeftFoot)).normalize().y > 0.97);
        }
    }
}

#[test]
fn invented_legs_stay_on_the_floor_as_the_performer_gets_up() {
    let (_, mut frames) = performance(Action::Stand, 8.0, 0.003);
    remove(&mut frames, &LEGS);
    let frames = seen_through(&frames, |time, _, at| at + Vec3::Y * 0.45 * smoothstep(4.0, 5.0, time));
    for live in BOTH_WAYS {
        let highest =
            largest(&points(&repaired(&frames, &options(live)))[30..].iter().map(toe_height).collect::<Vec<_>>());
        assert!(highest < 0.07, "live {live}: {highest} m");
    }
}

#[test]
fn the_way_back_to_the_sensor_is_exact() {
    let (_, frames) = performance(Action::Walk, 2.0, 0.003);
    let odd = seen_through(&frames, |time, _, at| {
        Quat::from_rotation_x(1.3) * (at.with_x(-at.x) + Vec3::Y * 0.03 * time) * 100.0
    });
    for (take, within) in [(take_of(&odd), 1e-2), (take_of(&hip_centred(&frames)), 1e-4)] {
        for options in BOTH_WAYS.into_iter().flat_map(|live| [options(live), in_place(live)]) {
            let result = repair_take(&take, &options, &mut |_| {}).unwrap();
            let joints = &result.report.joints;
            for (index, (frame, before)) in take.frames().zip(result.report.before.chunks(joints.len())).enumerate() {
                for (&joint, &point) in joints.iter().zip(before).filter(|(_, point)| point.is_finite()) {
                    assert!(result.to_sensor(index, point).distance(frame.points[joint]) < within);
                }
            }
        }
    }
}

#[test]
fn a_kept_space_keeps_its_drift() {
    let (truth, frames) = performance(Action::Stand, 5.0, 0.0);
    for live in BOTH_WAYS {
        let result = repaired(&seen_through(&frames, |time, _, at| at + Vec3::Y * 0.02 * time), &in_place(live));
        assert!((errors(&result.clip, &truth, Hips)[149] - 0.1).abs() < 0.02);
    }
}

#[test]
fn two_people_stay_as_far_apart_as_they_stood() {
    let tilt = Quat::from_rotation_x(0.3);
    let person = |action, turn: f32, place: Vec3| {
        take_of(&seen_through(&performance(action, 3.0, 0.002).1, |_, _, at| {
            tilt * (Quat::from_rotation_y(turn) * at + place)
        }))
    };
    let takes = [person(Action::Wave, 0.0, Vec3::ZERO), person(Action::Stand, 3.0, Vec3::new(1.0, 0.0, 2.0))];
    for live in BOTH_WAYS {
        let both = repair_together(&takes, &options(live), &mut |_| {}).unwrap();
        let [first, second] = [0, 1].map(|person| points(&both[person])[80]);
        assert!((second[Hips] - first[Hips]).distance(Vec3::new(1.0, 0.0, 2.0)) < 0.12, "live {live}");
        assert!(second[LeftUpperArm].x < second[RightUpperArm].x, "the second still faces the first");
    }
}

#[test]
fn uneven_times_are_stepped_through_without_looking_ahead() {
    let (_, frames) = performance(Action::Walk, 3.0, 0.0);
    let truth = |time: f64| frames[(time * 30.0).round() as usize].points[Hips];
    let kept: Vec<usize> = (0..90)
        .filter(|frame| frame % 7 != 3)
        .flat_map(|frame| vec![frame; 1 + usize::from(frame % 11 == 0)])
        .collect();
    let take = |count: usize| {
        let even = take_of(&frames);
        let positions = kept[..count].iter().flat_map(|&frame| even.positions(frame).to_vec()).collect();
        Take::new(even.names().to_vec(), kept[..count].iter().map(|&frame| frame as f64 / 30.0).collect(), positions)
            .unwrap()
    };
    let streamed = |count: usize| repair_take(&take(count), &in_place(true), &mut |_| {}).unwrap().streamed.unwrap();
    let (early, whole) = (streamed(40), streamed(kept.len()));
    assert_eq!(whole.frame_count(), 90);
    assert!((0..early.frame_count()).all(|frame| early.positions(frame) == whole.positions(frame)));

    let mut live = LiveRepair::new(1.0 / 30.0, &in_place(true)).unwrap();
    for &frame in &kept {
        let time = frame as f64 / 30.0;
        assert!(live.step_at(100.0 + time, &frames[frame]).points()[Hips].distance(truth(time)) < 0.03);
    }
    for time in [f64::NAN, 0.0, 1e300, f64::INFINITY, -5.0] {
        assert!(live.step_at(time, &frames[89]).points()[Hips].is_finite());
    }
}

#[test]
fn a_live_space_settles_without_a_jump_and_then_allocates_nothing() {
    let (_, frames) = performance(Action::Wave, 4.0, 0.003);
    let tilted = take_of(&seen_through(&frames, |_, _, at| Quat::from_rotation_x(0.4) * at + Vec3::Z * 4.0));
    for take in [tilted, take_of(&hip_centred(&frames)), filmed(&frames, 4.0 / 3.0)] {
        let (mut options, frames) = (options(true), take.frames().collect::<Vec<_>>());
        options.solve.measure = take.measure();
        let mut live = LiveRepair::new(1.0 / 30.0, &options).unwrap();
        let heads: Vec<Vec3> = frames.iter().map(|frame| live.step(frame).points()[Head]).collect();
        assert!(heads.windows(2).all(|pair| pair[0].distance(pair[1]) < 0.03));
        let play = || {
            frames.iter().enumerate().for_each(|(at, frame)| assert!(live.step_at(at as f64 / 29.0, frame).has_body()))
        };
        assert_eq!(allocation_counter::measure(play).count_total, 0);
    }
}
