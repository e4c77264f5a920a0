//! A child's manner: what it changes, and what it must keep.

use glam::Vec3;
use posewright_core::Landmark::{self, *};
use posewright_core::{Clip, Joint, Limb, Skeleton, Transform, rotation};
use posewright_edit::{EditError, ScaleOptions, Scaled, Size, centre_of_mass, scale};
use posewright_sample::Action;

const FPS: f64 = 60.0;

fn styled(clip: &Clip, childlike: f32, seed: u64) -> Result<Scaled, EditError> {
    let mut options = ScaleOptions::default();
    (options.childlike, options.seed) = (childlike, seed);
    scale(clip, Size::Factor(1.0), &options)
}

/// An action before and after.
fn pair(action: Action, seconds: f64, seed: u64) -> [Clip; 2] {
    let clip = action.clip(seconds, FPS);
    let child = styled(&clip, 1.0, seed).unwrap().clip;
    [clip, child]
}

fn path(clip: &Clip, landmark: Landmark) -> Vec<Vec3> {
    clip.points().map(|points| points[landmark]).collect()
}

fn curve(clip: &Clip, value: impl Fn(&posewright_core::Points) -> f32) -> Vec<f32> {
    clip.points().map(|points| value(&points)).collect()
}

fn most(values: impl IntoIterator<Item = f32>) -> f32 {
    values.into_iter().fold(f32::MIN, f32::max)
}

fn deviation(values: &[f32]) -> f32 {
    let mean = values.iter().sum::<f32>() / values.len() as f32;
    (values.iter().map(|value| (value - mean).powi(2)).sum::<f32>() / values.len() as f32).sqrt()
}

/// The frames at which a curve rises through the middle of its range.
fn rises(values: &[f32]) -> Vec<f32> {
    let middle = most(values.iter().copied()).midpoint(-most(values.iter().map(|value| -value)));
    let crossing = |(frame, pair): (usize, &[f32])| {
        (pair[0] < middle && pair[1] >= middle).then(|| frame as f32 + (middle - pair[0]) / (pair[1] - pair[0]))
    };
    values.windows(2).enumerate().filter_map(crossing).collect()
}

#[test]
fn zero_changes_nothing_and_a_little_changes_little() {
    let clip = Action::Walk.clip(3.0, FPS);
    let plain = scale(&clip, Size::Factor(1.0), &ScaleOptions::default()).unwrap();
    assert_eq!(styled(&clip, 0.0, 5).unwrap(), plain);
    let slight = styled(&clip, 0.01, 5).unwrap().clip;
    assert_eq!(slight.frame_count(), clip.frame_count());
    for &landmark in Landmark::BODY {
        let moved = most(path(&clip, landmark).iter().zip(path(&slight, landmark)).map(|(a, b)| a.distance(b)));
        assert!(moved < 0.01, "{landmark} moved {moved} m");
    }
}

#[test]
fn a_seed_repeats_and_another_differs() {
    let [first, again, other] = [3, 3, 4].map(|seed| pair(Action::JumpingJacks, 4.0, seed)[1].clone());
    assert_eq!(first, again);
    assert!(most(path(&first, LeftHand).iter().zip(path(&other, LeftHand)).map(|(a, b)| a.distance(b))) > 0.05);
}

#[test]
fn a_still_body_gets_no_noise() {
    let stand = Action::Stand.clip(1.0, FPS);
    let child = styled(&stand.with_poses(stand.pose(0).repeat(200)).unwrap(), 1.0, 1).unwrap().clip;
    for &landmark in Landmark::BODY {
        let path = path(&child, landmark);
        assert!(most(path.iter().map(|place| place.distance(path[0]))) < 1e-4, "{landmark}");
    }
}

#[test]
fn repetitions_stay_but_are_less_even_and_the_arms_fall_out_of_step() {
    let [adult, child] = pair(Action::JumpingJacks, 12.0, 0).map(|clip| {
        let [left, right] = [LeftHand, RightHand].map(|hand| rises(&curve(&clip, |at| at[hand].y - at[Hips].y)));
        let periods: Vec<f32> = left.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let lags: Vec<f32> = left.iter().zip(&right).map(|(left, right)| left - right).collect();
        ([left.len(), right.len()], deviation(&periods), deviation(&lags))
    });
    assert_eq!(adult.0, child.0);
    assert!((adult.1 + 1.0..8.0).contains(&child.1), "periods differ by {} frames, from {}", child.1, adult.1);
    assert!((adult.2 + 0.5..6.0).contains(&child.2), "the arms differ by {} frames, from {}", child.2, adult.2);
}

#[test]
fn gestures_quicken_and_the_trunk_goes_along() {
    let [adult, child] = pair(Action::Wave, 8.0, 0);
    assert!((1.1..1.4).contains(&(adult.duration() / child.duration())));
    let sway = |clip: &Clip| deviation(&curve(clip, |at| (at[Neck] - at[Hips]).normalize().x));
    assert!(sway(&child) > 1.4 * sway(&adult), "{} from {}", sway(&child), sway(&adult));
}

#[test]
fn a_walk_bounces_lifts_its_feet_and_wanders_but_arrives() {
    let [adult, child] = pair(Action::Walk, 20.0, 0);
    let growth = |measure: &dyn Fn(&Clip) -> f32| measure(&child) / measure(&adult);
    let bounce = growth(&|clip| deviation(&curve(clip, |at| at[Hips].y)));
    let lift = growth(&|clip| deviation(&curve(clip, |at| at[LeftToes].y)));
    let wander = growth(&|clip| deviation(&curve(clip, |at| at[Hips].x)));
    assert!((1.2..2.5).contains(&bounce) && lift > 1.1 && wander > 1.5, "{bounce}, {lift}, {wander}");
    let [was, is] = [&adult, &child].map(|clip| path(clip, Hips).pop().unwrap());
    assert!(was.distance(is) < 0.3);
}

#[test]
fn feet_neither_slide_nor_sink_in_any_action() {
    // The metres that the balls of the feet cover along the floor while on it, and their lowest height.
    let footing = |clip: &Clip, floor: f32| {
        let paths = [LeftToes, RightToes].map(|toes| path(clip, toes));
        let steps =
            paths.iter().flat_map(|path| path.windows(2)).filter(|pair| pair[0].y.max(pair[1].y) < floor + 1e-3);
        let slide: f32 = steps.map(|pair| (pair[1] - pair[0]).with_y(0.0).length()).sum();
        (slide, -most(paths.iter().flatten().map(|place| -place.y)))
    };
    for (seed, action) in (0..).zip(Action::ALL) {
        let [adult, child] = pair(action, 5.0, seed);
        let floor = footing(&adult, 0.0).1;
        let (was, (slide, lowest)) = (footing(&adult, floor).0, footing(&child, floor));
        assert!(slide < 1.3 * was + 0.02, "{action:?} slides {slide} m, from {was}");
        assert!((lowest - floor).abs() < 0.003, "{action:?} stands at {lowest}, not {floor}");
    }
}

#[test]
fn hinges_keep_their_range_and_nothing_snaps_in_any_action() {
    for (seed, action) in (0..).zip(Action::ALL) {
        let clips = pair(action, 5.0, seed);
        for limb in Limb::ALL {
            let [root, hinge, end, _] = limb.joints();
            let [was, is] = clips
                .each_ref()
                .map(|clip| curve(clip, |at| rotation::angle_between(at[hinge] - at[root], at[end] - at[hinge])));
            let limit = most(was).max(2.25);
            assert!(most(is) < limit + 0.03, "{action:?} overbends the {limb:?}");
            let [was, is] = clips.each_ref().map(|clip| {
                most(path(clip, hinge).windows(3).map(|three| (three[0] - 2.0 * three[1] + three[2]).length()))
            });
            assert!(is < 2.5 * was + 0.003, "{action:?} jerks the {hinge} by {is} m, from {was}");
        }
        let knees_forward = clips[1].poses().all(|pose| {
            [LeftLowerLeg, RightLowerLeg].iter().all(|knee| rotation::log(pose[knee.index()].rotation).x > -0.02)
        });
        assert!(knees_forward, "{action:?}");
    }
}

#[test]
fn flights_keep_gravity() {
    for action in [Action::Jump, Action::JumpingJacks] {
        let child = styled(&action.clip(4.8, FPS), 1.0, 2).unwrap();
        let centres = centre_of_mass(&child.clip, 20.0).unwrap();
        assert!(child.flights.len() >= 2, "{action:?}");
        for flight in child.flights {
            let half = (flight.len() - 1) / 2;
            let [first, middle, last] = [0, half, 2 * half].map(|frame| centres[flight.start + frame]);
            let acceleration = (first - 2.0 * middle + last) * (FPS as f32 / half as f32).powi(2);
            assert!(acceleration.distance(Vec3::NEG_Y * 9.81) < 0.5, "{action:?} falls at {acceleration}");
        }
    }
}

#[test]
fn hands_that_bear_weight_stay_put() {
    let clips = pair(Action::Cartwheel, 3.0, 1);
    let floor = -most(path(&clips[0], LeftHand).iter().map(|place| -place.y));
    let [was, is] = clips.map(|clip| {
        let down: Vec<Vec3> = path(&clip, LeftHand).into_iter().filter(|place| place.y < floor + 0.003).collect();
        most(down.iter().map(|place| place.distance(down[0])))
    });
    assert!((0.0..was + 0.01).contains(&is), "{is} m, from {was}");
}

#[test]
fn any_length_and_rate_give_a_clip() {
    for (seconds, fps) in [(0.0, 30.0), (0.04, 30.0), (0.1, 30.0), (0.3, 30.0), (8.0, 1.0), (40.0, 0.2), (0.5, 1000.0)]
    {
        for action in [Action::Walk, Action::Jump] {
            let clip = action.clip(seconds, fps);
            let child = styled(&clip, 1.0, 0).unwrap().clip;
            assert_eq!((child.frame_time(), child.skeleton()), (clip.frame_time(), clip.skeleton()));
            assert!(child.duration() <= 1.5 * clip.duration() && child.duration() >= 0.6 * clip.duration());
        }
    }
}

#[test]
fn bad_amounts_and_other_bodies_are_refused() {
    for amount in [-0.1, 1.1, f32::NAN] {
        let error = styled(&Action::Wave.clip(1.0, FPS), amount, 0).unwrap_err();
        assert!(error.to_string().contains("from 0 to 1"), "{error}");
    }
    let stick = Skeleton::new(vec![Joint::new("stick", None, Transform::IDENTITY)]).unwrap();
    let clip = Clip::new(stick, 0.1, vec![Transform::IDENTITY; 9]).unwrap();
    assert!(matches!(styled(&clip, 1.0, 0), Err(EditError::SourceNotHumanoid(_))));
}
