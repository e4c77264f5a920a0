use glam::Vec3;
use posewright_core::Landmark::{self, *};
use posewright_core::{Limb, Points, rotation};

use super::*;

const FPS: f64 = 240.0;

fn frames(action: Action) -> Vec<Points> {
    action.clip(6.5, FPS).points().collect()
}

fn velocities(frames: &[Points], landmark: Landmark) -> Vec<Vec3> {
    frames.windows(2).map(|pair| (pair[1][landmark] - pair[0][landmark]) * FPS as f32).collect()
}

fn most(values: impl IntoIterator<Item = f32>) -> f32 {
    values.into_iter().fold(f32::MIN, f32::max)
}

#[test]
fn the_motion_is_the_same_at_any_rate() {
    for action in Action::ALL {
        let (slow, fast) = (action.clip(2.0, 30.0), action.clip(2.0, 120.0));
        assert_eq!((slow.frame_count(), fast.frame_count()), (61, 241));
        assert!(slow.poses().eq(fast.poses().step_by(4)), "{action:?}");
    }
}

#[test]
fn feet_on_the_floor_are_still_and_nothing_sinks() {
    for action in Action::ALL {
        let frames = frames(action);
        for toes in [LeftToes, RightToes] {
            let down = frames.windows(2).filter(|pair| pair.iter().all(|body| body[toes].y < 0.020_01));
            let slides: Vec<f32> = down.map(|pair| pair[0][toes].distance(pair[1][toes])).collect();
            assert!(slides.len() > frames.len() / 4, "{action:?} {toes} is down in {} frames", slides.len());
            assert!(most(slides.clone()) < 1e-4, "{action:?} {toes} slides {}", most(slides));
        }
        let clip = action.clip(6.5, 60.0);
        let depth = most((0..clip.frame_count()).flat_map(|at| clip.world_pose(at)).map(|joint| -joint.translation.y));
        assert!(depth < 0.0, "{action:?} sinks {depth}");
    }
}

#[test]
fn no_joint_changes_its_velocity_in_a_step() {
    for action in Action::ALL {
        // In a millisecond even a fist gains little speed, so what is left would be a true step.
        let frames: Vec<Points> = action.clip(4.5, 1000.0).points().collect();
        for &landmark in Landmark::BODY {
            let bend = |at: &[Points]| (at[0][landmark] + at[2][landmark]).distance(2.0 * at[1][landmark]);
            let step = 1000.0 * most(frames.windows(3).map(bend));
            assert!(step < 0.35, "{action:?} {landmark} steps by {step} m/s");
        }
    }
}

#[test]
fn elbows_and_knees_are_hinges_that_bend_one_way() {
    for action in Action::ALL {
        for (pose, limb) in action.clip(4.0, 30.0).poses().flat_map(|pose| Limb::ALL.map(|limb| (pose, limb))) {
            let axis = if limb.is_leg() { Vec3::X } else { Vec3::Y * -limb.side().sign() };
            let bend = rotation::log(pose[limb.joints()[1].index()].rotation);
            assert!(bend.cross(axis).length() < 1e-3 && (0.0..2.5).contains(&bend.dot(axis)), "{action:?} {limb:?}");
        }
    }
}

#[test]
fn actions_have_the_stated_measures() {
    let walk = frames(Action::Walk);
    assert!((walk[walk.len() - 1][Hips].z / 6.5 - 1.2).abs() < 0.01);

    let jump = frames(Action::Jump);
    assert!((most(jump.iter().map(|body| body[Hips].y)) - jump[0][Hips].y - 0.3).abs() < 1e-3);
    let rising = velocities(&jump, Hips);
    assert!(((rising[228].y - rising[324].y) / 0.4 - 9.81).abs() < 0.02);

    let fastest = most(velocities(&frames(Action::Punch), RightHand).iter().map(|velocity| velocity.length()));
    assert!((5.5..6.5).contains(&fastest), "{fastest}");

    let turned = frames(Action::Turn)[480];
    assert!((turned[LeftUpperLeg] - turned[RightUpperLeg]).normalize().x < -0.99);

    let cartwheel = frames(Action::Cartwheel);
    let (before, after) = (cartwheel[325], cartwheel[338]);
    assert!(before[Head].y < 0.5 && before[LeftFoot].y > 1.4);
    assert!([LeftHand, RightHand].iter().all(|&hand| before[hand].distance(after[hand]) < 1e-4));
}

#[test]
fn noise_is_seeded_and_of_the_size_asked() {
    let clip = Action::Walk.clip(20.0, 30.0);
    let [first, again, other] = [1, 1, 2].map(|seed| sense(&clip, 0.01, seed));
    assert!(first[9].points[Head] == again[9].points[Head] && first[9].points[Head] != other[9].points[Head]);
    assert!(!first[0].points.has(LeftShoulder));
    let errors = first.iter().zip(clip.points()).map(|(seen, truth)| seen.points[Head].distance_squared(truth[Head]));
    let deviation = (errors.sum::<f32>() / (3 * first.len()) as f32).sqrt();
    assert!((0.008..0.012).contains(&deviation), "{deviation}");
}

#[test]
fn the_example_has_its_faults() {
    let frames: Vec<_> = example_take().frames().collect();
    assert_eq!(frames.len(), example_truth().frame_count());
    assert!(frames[40].points[LeftHand].distance(frames[39].points[LeftHand]) > 0.3);
    assert_eq!(frames[45].confidence(LeftHand), 1.0);
    assert!(!frames[80].points.has(RightHand) && frames[105].confidence(LeftFoot) < 0.5);
}
