//! Dynamic scaling, against the physics that it is meant to keep.

use glam::{Quat, Vec3};
use posewright_core::Landmark::{self, *};
use posewright_core::{Clip, Joint, Remedy, Setting, Skeleton, Transform};
use posewright_edit::{EditError, Quantity, ScaleOptions, ScalingLaws, Sex, Size, centre_of_mass, scale, scale_to};
use posewright_sample::Action;

const GRAVITY: f32 = 9.81;

fn scaled(clip: &Clip, size: Size) -> Clip {
    scale(clip, size, &ScaleOptions::default()).unwrap().clip
}

fn track(clip: &Clip, landmark: Landmark) -> Vec<Vec3> {
    clip.points().map(|at| at[landmark]).collect()
}

fn accelerations(path: &[Vec3], frame_time: f64) -> Vec<Vec3> {
    path.windows(3).map(|at| (at[0] + at[2] - 2.0 * at[1]) / (frame_time * frame_time) as f32).collect()
}

fn bone(clip: &Clip, from: Landmark, to: Landmark) -> f32 {
    let at = clip.skeleton().points(&clip.skeleton().rest_world());
    at[from].distance(at[to])
}

/// A skeleton of one joint, which is no humanoid.
fn weight(poses: impl Iterator<Item = Transform>) -> Clip {
    let skeleton = Skeleton::new(vec![Joint::new("Weight", None, Transform::IDENTITY)]).unwrap();
    Clip::new(skeleton, 1.0 / 60.0, poses.collect()).unwrap()
}

#[test]
fn a_jump_keeps_its_acceleration_at_every_size_but_not_with_lengths_alone() {
    let jump = Action::Jump.clip(2.0, 60.0);
    for (factor, length_only) in [(0.25, false), (0.64, false), (7.0, false), (0.5, true), (3.0, true)] {
        let mut options = ScaleOptions::default();
        options.length_only = length_only;
        let clip = scale(&jump, Size::Factor(factor), &options).unwrap().clip;
        let (time, gravity) = if length_only { (1.0, GRAVITY * factor) } else { (factor.sqrt(), GRAVITY) };
        assert_eq!(clip.frame_time(), jump.frame_time());
        assert!((clip.duration() as f32 - 2.0 * time).abs() < 1.0 / 60.0);
        let flight = (0.95 * time * 60.0).ceil() as usize..(1.34 * time * 60.0) as usize;
        for acceleration in accelerations(&track(&clip, Hips)[flight], clip.frame_time()) {
            assert!((acceleration.y / gravity + 1.0).abs() < 0.005, "{factor}: {acceleration}");
        }
    }
}

/// Two seconds of a load on a spring and a damper under a steady push, released at `start` with `speed`.
fn spring([load, stiffness, damping, push, start, speed]: [f64; 6], frames: usize) -> impl Iterator<Item = f32> {
    const STEPS: usize = 2000;
    let (mut place, mut speed, step) = (start, speed, 1.0 / 60.0 / STEPS as f64);
    (0..frames).map(move |_| {
        let now = place as f32;
        for _ in 0..STEPS {
            speed += (push - stiffness * place - damping * speed) / load * step;
            place += speed * step;
        }
        now
    })
}

#[test]
fn a_scaled_spring_and_damper_move_as_the_scaled_motion_does() {
    use Quantity::*;
    let linear = [Mass, Stiffness, Damping, Force, Displacement, Velocity];
    let angular = [MomentOfInertia, TorsionalStiffness, TorsionalDamping, Torque, AngularDisplacement, AngularVelocity];
    let (hanging, hinged) = ([3.0, 200.0, 4.0, -3.0 * 9.81, 0.2, 1.0], [0.4, 20.0, 0.5, 2.0, 0.6, -1.5]);
    let simulate = |hanging, hinged, frames| {
        let both = spring(hanging, frames).zip(spring(hinged, frames));
        weight(both.map(|(height, angle)| Transform::new(Quat::from_rotation_z(angle), Vec3::Y * height)))
    };
    let original = simulate(hanging, hinged, 121);
    let small = ScalingLaws::geometric(0.6).unwrap();
    for laws in [small, ScalingLaws::geometric(4.0).unwrap(), ScalingLaws::by_mass(0.6, 0.35, Some(0.09)).unwrap()] {
        let apply = |values: [f64; 6], kinds: [Quantity; 6]| std::array::from_fn(|i| values[i] * laws.factor(kinds[i]));
        let length = laws.factor(Length) as f32;
        let motion = scaled(&original, Size::Factor(length));
        let machine = simulate(apply(hanging, linear), apply(hinged, angular), motion.frame_count());
        for (a, b) in motion.poses().zip(machine.poses()) {
            assert!(a[0].translation.distance(b[0].translation) < 1e-3 * length);
            assert!(a[0].rotation.abs_diff_eq(b[0].rotation, 1e-3));
        }
    }
}

#[test]
fn the_laws_are_the_papers() {
    let exponents: Vec<f64> = Quantity::ALL.iter().map(|quantity| quantity.exponent()).collect();
    assert_eq!(exponents, [1.0, 0.5, 3.0, 4.0, 1.0, 0.5, 0.0, 0.0, -0.5, -1.0, 3.0, 2.0, 2.5, 5.0, 4.0, 4.5]);
    let laws = ScalingLaws::geometric(4.0).unwrap();
    assert!(Quantity::ALL.iter().all(|&kind| (laws.factor(kind) - 4_f64.powf(kind.exponent())).abs() < 1e-9));
    assert!(ScalingLaws::by_mass(1.0, 0.0, None).is_err() && ScalingLaws::geometric(f64::NAN).is_err());
}

#[test]
fn a_factor_of_one_changes_nothing_and_one_frame_stays_one() {
    let clip = Action::Cartwheel.clip(1.0, 30.0);
    assert_eq!(scaled(&clip, Size::Factor(1.0)), clip);
    for size in [Size::Factor(9.0), Size::Height(0.2), Size::Age(2.0)] {
        assert_eq!(scaled(&Action::Stand.clip(0.0, 30.0), size).frame_count(), 1);
    }
}

#[test]
fn a_height_or_an_age_is_reached_from_sole_to_crown() {
    let clip = Action::Stand.clip(0.2, 30.0);
    let cases = [
        (Size::Height(12.0), None, 12.0),
        (Size::Age(2.0), Some(Sex::Female), 0.8498),
        (Size::Age(7.0), None, 1.2163),
        (Size::Age(15.0), Some(Sex::Male), 1.6994),
    ];
    for (size, sex, height) in cases {
        let mut options = ScaleOptions::default();
        options.sex = sex;
        let result = scale(&clip, size, &options).unwrap();
        let crown = track(&result.clip, HeadTop)[0].y;
        // The performer stands at ease, a little under full height.
        assert!((0.985..1.001).contains(&(crown / height)), "{size:?}: {crown}");
        assert!((result.height.unwrap() / height - 1.0).abs() < 1e-3);
    }
}

#[test]
fn a_child_has_a_larger_head_shorter_legs_and_a_higher_centre_of_mass() {
    let adult = Action::Stand.clip(0.2, 30.0);
    let build = |age: f32| {
        let result = scale(&adult, Size::Age(age), &ScaleOptions::default()).unwrap();
        let (clip, height) = (result.clip, result.height.unwrap());
        let centre = centre_of_mass(&clip, age).unwrap()[0].y;
        [bone(&clip, Neck, HeadTop), -bone(&clip, LeftUpperLeg, LeftFoot), centre].map(|length| length / height)
    };
    let builds = [4.0, 9.0, 20.0].map(build);
    assert!((0..2).all(|at| builds[0][at] > builds[1][at] && builds[1][at] > builds[2][at]), "{builds:?}");
    assert!(builds[0][2].min(builds[1][2]) > builds[2][2] + 0.01, "{builds:?}");
    assert!((0.54..0.59).contains(&builds[2][2]), "{builds:?}");

    let mut options = ScaleOptions::default();
    options.performer_age = Some(4.0);
    let grown = scale(&scaled(&adult, Size::Age(4.0)), Size::Age(20.0), &options).unwrap().clip;
    let ratio = |clip: &Clip| bone(clip, Neck, HeadTop) / bone(clip, LeftUpperLeg, LeftFoot);
    assert!((ratio(&grown) / ratio(&adult) - 1.0).abs() < 1e-3);
}

#[test]
fn a_childs_centre_of_mass_falls_freely() {
    for (action, age, flights) in [(Action::Jump, 3.0, 2), (Action::JumpingJacks, 7.0, 8), (Action::Walk, 5.0, 0)] {
        let result = scale(&action.clip(4.4, 60.0), Size::Age(age), &ScaleOptions::default()).unwrap();
        assert_eq!(result.flights.len(), flights, "{action:?}");
        let centres = centre_of_mass(&result.clip, age).unwrap();
        for flight in result.flights {
            for acceleration in accelerations(&centres[flight], 1.0 / 60.0) {
                assert!(acceleration.distance(Vec3::NEG_Y * GRAVITY) < 0.02, "{action:?}: {acceleration}");
            }
        }
    }
}

#[test]
fn a_push_off_a_raised_surface_is_no_part_of_a_flight() {
    let flights = |rise: f32| {
        let hops = Action::JumpingJacks.clip(4.4, 60.0);
        let mut poses = hops.all_poses().to_vec();
        for (frame, pose) in poses.chunks_mut(hops.skeleton().joint_count()).enumerate() {
            pose[0].translation += Vec3::new(0.0, rise, 0.5) * frame as f32 / 60.0;
        }
        scale(&hops.with_poses(poses).unwrap(), Size::Age(7.0), &ScaleOptions::default()).unwrap().flights
    };
    let (level, sloping) = (flights(0.0), flights(0.03));
    let longest = level.iter().map(|flight| flight.len()).max().unwrap();
    assert!(sloping.len() >= 6 && sloping.iter().all(|flight| flight.len() <= longest + 3), "{level:?} {sloping:?}");
}

#[test]
fn a_childs_feet_and_hands_stay_where_they_are_planted() {
    for action in [Action::Walk, Action::Jump, Action::Squat, Action::Turn, Action::Cartwheel] {
        let adult = action.clip(3.0, 60.0);
        let result = scale(&adult, Size::Age(4.0), &ScaleOptions::default()).unwrap();
        let small = scaled(&adult, Size::Factor(result.laws.factor(Quantity::Length) as f32));
        let mut planted = 0;
        for point in [LeftToes, RightToes, LeftHand, RightHand] {
            let (before, after) = (track(&small, point), track(&result.clip, point));
            assert!(after.iter().all(|place| place.y > 0.0), "{action:?}: {point:?} is under the floor");
            for (before, after) in before.windows(2).zip(after.windows(2)) {
                if before[0].distance(before[1]) < 1e-4 && before[0].y < 0.05 {
                    planted += 1;
                    let (slip, lift) = (after[0].distance(after[1]), (after[0].y - before[0].y).abs());
                    assert!(slip < 1e-3 && lift < 5e-3, "{action:?} {point:?}: {slip} {lift}");
                }
            }
        }
        assert!(planted > 30, "{action:?}");
    }
}

#[test]
fn an_age_keeps_the_floor_and_the_motion_of_a_tail() {
    let walk = Action::Walk.clip(2.0, 30.0);
    let mut joints = walk.skeleton().joints().to_vec();
    joints.push(Joint::new("Tail", Some(0), Transform::from_translation(Vec3::NEG_Z * 0.1)));
    let wag = Transform::new(Quat::from_rotation_y(0.7), Vec3::NEG_Z * 0.1);
    let sunk = |(joint, &local): (usize, &Transform)| {
        Transform::new(local.rotation, local.translation - Vec3::Y * if joint == 0 { 0.3 } else { 0.0 })
    };
    let poses = walk.poses().flat_map(|pose| pose.iter().enumerate().map(sunk).chain([wag])).collect();
    let skeleton = Skeleton::new(joints).unwrap().with_humanoid(walk.skeleton().humanoid());
    let result = scale(&Clip::new(skeleton, 1.0 / 30.0, poses).unwrap(), Size::Age(6.0), &Default::default()).unwrap();
    assert_eq!(result.clip.pose(9).last().unwrap().rotation, wag.rotation);
    let lowest = track(&result.clip, LeftToes).iter().map(|place| place.y).fold(f32::INFINITY, f32::min);
    assert!((lowest + 0.28 * result.laws.factor(Quantity::Length) as f32).abs() < 0.005, "{lowest}");
}

#[test]
fn an_age_leaves_the_travel_on_a_root_bone() {
    let walk = Action::Walk.clip(2.0, 30.0);
    let hung = walk.skeleton().joints().iter().map(|joint| {
        let mut joint = joint.clone();
        joint.parent = Some(joint.parent.map_or(0, |parent| parent + 1));
        joint
    });
    let joints = [Joint::new("Root", None, Transform::IDENTITY)].into_iter().chain(hung).collect();
    let poses = walk.poses().flat_map(|pose| {
        let root = Transform::from_translation(pose[0].translation.with_y(0.0));
        [root, root.inverse() * pose[0]].into_iter().chain(pose[1..].iter().copied())
    });
    let rooted = Clip::new(Skeleton::new(joints).unwrap(), 1.0 / 30.0, poses.collect()).unwrap();
    let (child, plain) = (scaled(&rooted, Size::Age(6.0)), scaled(&walk, Size::Age(6.0)));
    assert!(child.poses().all(|pose| pose[1].translation.with_y(0.0).length() < 0.02));
    assert!(track(&child, LeftToes).iter().zip(track(&plain, LeftToes)).all(|(a, b)| a.distance(b) < 1e-3));
}

#[test]
fn a_character_sets_the_size_and_keeps_its_bones() {
    let jump = Action::Jump.clip(2.0, 60.0);
    let child = scaled(&Action::Stand.clip(0.0, 30.0), Size::Age(5.0));
    let result = scale_to(&jump, child.skeleton(), &[], None, &ScaleOptions::default()).unwrap();
    assert_eq!(result.clip.skeleton(), child.skeleton());
    let legs = bone(&child, LeftUpperLeg, LeftFoot) / bone(&jump, LeftUpperLeg, LeftFoot);
    assert!((result.clip.duration() as f32 - 2.0 * legs.sqrt()).abs() < 1.0 / 60.0);
    let centres = centre_of_mass(&result.clip, 5.0).unwrap();
    let falls = accelerations(&centres[result.flights[0].clone()], 1.0 / 60.0);
    assert!(falls.iter().all(|fall| fall.distance(Vec3::NEG_Y * GRAVITY) < 0.02), "{falls:?}");

    let giant = scale_to(&jump, child.skeleton(), &[], Some(Size::Factor(8.0)), &ScaleOptions::default()).unwrap();
    assert!((bone(&giant.clip, Neck, HeadTop) / bone(&child, Neck, HeadTop) - 8.0).abs() < 1e-3);
    assert_eq!(giant.flights.len(), 1);
}

#[test]
fn sizes_that_cannot_be_given_are_refused() {
    let (body, thing) = (Action::Stand.clip(0.1, 30.0), weight(std::iter::repeat_n(Transform::IDENTITY, 40_000)));
    let refusal = |clip: &Clip, size| scale(clip, size, &ScaleOptions::default()).unwrap_err();
    for size in [Size::Factor(0.0), Size::Factor(f32::NAN), Size::Height(-1.0), Size::Age(1.0), Size::Age(21.0)] {
        assert!(matches!(refusal(&body, size), EditError::Size(_)), "{size:?}");
    }
    assert!(refusal(&thing, Size::Height(1.0)).remedies().contains(&Remedy::Give(Setting::PerformerHeight)));
    assert!(matches!(refusal(&thing, Size::Age(7.0)), EditError::SourceNotHumanoid(_)));
    assert!(matches!(refusal(&thing, Size::Factor(1000.0)), EditError::Model(_)));
}
