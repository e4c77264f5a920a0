//! Registration, blends, and solving for weights.

use glam::{Quat, Vec3, vec3};
use posewright_core::{Clip, Limb, Skeleton, Transform};
use posewright_edit::{BlendGoal, BlendOptions, RegisterOptions, Registration, Weights};
use posewright_motion::ik::LimbChain;
use posewright_sample::{Action, bent_walk, reach_to, retimed};

use crate::blend_kit::*;

fn register<const N: usize>(clips: [&Clip; N]) -> Registration {
    Registration::new(clips, &Default::default()).unwrap()
}

fn mixed(registration: &Registration, weights: &[f32]) -> Clip {
    registration.blend(&Weights::Fixed(weights.to_vec()), &Default::default()).unwrap().clip
}

/// Short, slow steps that start on the other foot, elsewhere, facing nearly the other way.
fn stroll() -> Clip {
    placed(&retimed(&bent_walk(6.0, 0.6, 0.0), 6.0, |time| 0.5 + 0.75 * time), 170.0, vec3(3.0, 0.0, 1.0))
}

#[test]
fn a_weight_of_one_gives_that_clip_back() {
    let clips = [bent_walk(4.0, 1.0, 0.2), stroll(), Action::Walk.clip(3.0, 30.0)];
    let registration = register(clips.each_ref());
    for (index, clip) in clips.iter().enumerate() {
        let out = mixed(&registration, &[0, 1, 2].map(|other| f32::from(other == index)));
        assert_eq!(out.frame_count(), clip.frame_count());
        assert!(largest((0..out.frame_count()).map(|frame| apart(&out, frame, clip, frame))) < 1e-4, "clip {index}");
    }
    // So does a weight of nearly one, over the span that the clips share.
    let (out, span) = (mixed(&registration, &[1e-4, 1.0, 0.0]), &registration.spans()[1]);
    let part = retimed(&clips[1], out.duration(), |time| span.start + time);
    assert!((out.duration() - (span.end - span.start)).abs() < 0.04);
    assert!(largest((0..out.frame_count()).map(|frame| apart(&out, frame, &part, frame))) < 3e-3);
}

#[test]
fn a_known_time_warp_is_recovered_within_a_frame() {
    // The longest is matched coarsely first.
    for (action, seconds) in [(Action::Walk, 5.0), (Action::JumpingJacks, 4.0), (Action::Walk, 60.0)] {
        let warp = |time: f64| 0.8 * time + 0.25 * (1.3 * time).sin();
        let clip = action.clip(warp(seconds), 30.0);
        let warped = placed(&retimed(&clip, seconds, warp), 120.0, Vec3::X);
        let registration = register([&warped, &clip]);
        for time in (1..warped.frame_count() - 2).map(|frame| frame as f64 / 30.0) {
            let found = registration.matching_times(0, time).unwrap_or_else(|| panic!("{action:?}: no {time} s"))[1];
            assert!((found - warp(time)).abs() < 1.0 / 30.0, "{action:?} at {time} s: {found} for {}", warp(time));
        }
    }
}

#[test]
fn a_short_clip_is_found_inside_a_long_one() {
    let jump = Action::Jump.clip(2.4, 30.0);
    let late = retimed(&jump, 9.0, |time| (time - 5.0).max(0.0));
    let found = register([&jump, &late]).matching_times(0, 1.15).unwrap()[1];
    assert!((found - 6.15).abs() < 0.034, "{found}");
}

#[test]
fn a_left_turn_and_a_right_turn_walk_straight_at_full_stride() {
    let straight = bent_walk(5.0, 1.0, 0.0);
    // Each turns by 170 degrees, so the mean of their paths would go nowhere.
    let (left, right) = (bent_walk(5.0, 1.0, 0.5), placed(&bent_walk(5.0, 1.0, -0.5), 70.0, Vec3::X));
    let out = mixed(&register([&left, &right]), &[0.5, 0.5]);
    let (hips, along) = (track(&out, "Hips"), travel(&out).normalize());
    let stray = largest(hips.iter().map(|place| (*place - hips[0]).with_y(0.0).reject_from(along).length()));
    assert!(stray < 0.06, "{stray} m");
    assert!((pace(&out) / pace(&straight) - 1.0).abs() < 0.02, "{} m/s", pace(&out));
    assert!((stride(&out) / stride(&straight) - 1.0).abs() < 0.02, "{} m", stride(&out));
}

#[test]
fn feet_do_not_slide_under_fixed_or_changing_weights() {
    let (walk, stroll) = (bent_walk(5.0, 1.0, 0.0), stroll());
    let registration = register([&walk, &stroll]);
    let mut free = BlendOptions::default();
    free.free_feet = true;
    let swing = Weights::Timed(vec![(1.0, vec![1.0, 0.0]), (1.8, vec![0.0, 1.0]), (2.6, vec![1.0, 0.0])]);
    let own = slide(&walk).max(slide(&stroll));
    for weights in [Weights::Fixed(vec![1.0, 1.0]), swing.clone()] {
        let out = registration.blend(&weights, &Default::default()).unwrap().clip;
        assert!(slide(&out) < own + 0.01, "{weights:?}: {} m/s, from {own}", slide(&out));
        assert!(jolt(&out) < 1.1 * jolt(&walk));
    }
    assert!(slide(&registration.blend(&swing, &free).unwrap().clip) > own + 0.01);
}

#[test]
fn keyed_weights_go_from_one_clip_to_the_other() {
    let (walk, stroll) = (bent_walk(5.0, 1.0, 0.0), stroll());
    let registration = register([&walk, &stroll]);
    let keys = Weights::Spread(vec![(0.35, vec![1.0, 0.0]), (0.65, vec![0.0, 3.0])]);
    let out = registration.blend(&keys, &Default::default()).unwrap().clip;
    let [first, last] = [0.0, out.duration() - 1.2].map(|start| pace(&retimed(&out, 1.2, |time| start + time)));
    assert!((first / pace(&walk) - 1.0).abs() < 0.04 && (last / pace(&stroll) - 1.0).abs() < 0.04, "{first} {last}");
    assert!(travel(&out).normalize().z > 0.995, "it keeps the heading with which it starts");

    let late = Weights::Timed(vec![(0.0, vec![1.0, 0.0]), (60.0, vec![0.0, 1.0])]);
    assert!(registration.blend(&late, &Default::default()).unwrap().notes[0].text.contains("key 2 is at 60 s"));
}

#[test]
fn other_rates_skeletons_and_floors_are_brought_to_the_first() {
    let walk = under_an_armature(&Action::Walk.clip(3.0, 30.0));
    let other = placed(&Action::Walk.clip(3.0, 120.0), 90.0, Vec3::Y * 0.5);
    let registration = register([&walk, &other]);
    let notes = format!("{:?}", registration.notes());
    assert!(notes.contains("from 120 to 30 fps") && notes.contains("retargeted"), "{notes}");
    let mut options = BlendOptions::default();
    options.start_at_first = true;
    let out = registration.blend(&Weights::Fixed(vec![1.0, 1.0]), &options).unwrap().clip;
    assert_eq!((out.skeleton(), out.frame_count()), (walk.skeleton(), walk.frame_count()));
    assert!(largest((0..out.frame_count()).map(|frame| apart(&out, frame, &walk, frame))) < 0.02);
    assert!(out.poses().all(|pose| pose[0].translation == walk.pose(0)[0].translation), "the armature stays");
}

#[test]
fn any_skeleton_blends_and_keeps_its_feet() {
    let registration = register([&stool(0.25, 0.02), &placed(&stool(0.5, 0.15), 40.0, Vec3::Z)]);
    let mut free = BlendOptions::default();
    free.free_feet = true;
    let wander = |clip: &Clip| largest(track(clip, "c1").windows(2).map(|step| step[0].distance(step[1])));
    let loose = wander(&registration.blend(&Weights::Fixed(vec![1.0, 1.0]), &free).unwrap().clip);
    let planted = wander(&mixed(&registration, &[1.0, 1.0]));
    assert!(planted < 2e-4 && loose > 5.0 * planted, "{planted} m a frame, from {loose}");
}

#[test]
fn speed_and_turn_are_met_together() {
    let walks = [(0.6, 0.3), (0.6, -0.3), (1.0, 0.3), (1.0, -0.3)].map(|(stride, bend)| bent_walk(4.0, stride, bend));
    let registration = register(walks.each_ref());
    let solved = registration.solve(&[BlendGoal::Speed(1.0), BlendGoal::Turn(0.0)], &Default::default()).unwrap();
    assert!(solved.outcomes.iter().all(|outcome| outcome.met) && solved.notes.is_empty(), "{:?}", solved.outcomes);
    assert!((pace(&solved.clip) - 1.0).abs() < 0.01, "{}", pace(&solved.clip));
    assert!((solved.weights.iter().sum::<f32>() - 1.0).abs() < 1e-5);

    let solved = registration.solve(&[BlendGoal::Speed(2.0)], &Default::default()).unwrap();
    assert!(!solved.outcomes[0].met && (solved.outcomes[0].miss - 0.8).abs() < 0.02, "{:?}", solved.outcomes);
    assert!(solved.notes[0].text.contains("out of the examples' range"));
}

#[test]
fn a_hand_reaches_a_place_between_the_examples() {
    let places = [vec3(-0.5, 1.2, 0.25), vec3(0.0, 1.2, 0.35), vec3(-0.2, 1.7, 0.3), vec3(-0.2, 1.35, 0.48)];
    let clips =
        [0, 1, 2, 3].map(|at| placed(&reach_to(places[at], 1.6 + 0.2 * at as f64), 50.0 * at as f32, Vec3::ZERO));
    let position = vec3(-0.22, 1.38, 0.38);
    for time in [None, Some(0.8)] {
        let goal = BlendGoal::Reach { joint: "RightHand".into(), position, time };
        let solved = register(clips.each_ref()).solve(&[goal], &Default::default()).unwrap();
        let nearest = track(&solved.clip, "RightHand").iter().map(|hand| hand.distance(position)).fold(9.0, f32::min);
        assert!(nearest < 0.01 && solved.outcomes[0].miss < 0.005, "{nearest} m: {:?}", solved.outcomes);
    }
}

#[test]
fn what_does_not_fit_is_named() {
    let walk = Action::Walk.clip(2.0, 30.0);
    let registration = register([&walk, &walk]);
    let pair = || vec![1.0, 0.0];
    for (weights, message) in [
        (Weights::Fixed(vec![1.0]), "clip 2 of 2 has no weight"),
        (Weights::Fixed(vec![1.0; 3]), "weight 3 has no clip"),
        (Weights::Fixed(vec![1.0, -0.5]), "weight 2 is -0.5"),
        (Weights::Fixed(vec![f32::NAN, 1.0]), "weight 1 is NaN"),
        (Weights::Fixed(vec![0.0; 2]), "every weight is 0"),
        (Weights::Timed(vec![]), "clip 1 of 2 has no weight"),
        (Weights::Timed(vec![(0.0, pair()), (1.0, vec![1.0])]), "key 2: clip 2 of 2 has no weight"),
        (Weights::Timed(vec![(1.0, pair()), (0.5, pair())]), "key 2 is not later"),
        (Weights::Timed(vec![(-1.0, pair())]), "key 1 is before the start"),
        (Weights::Spread(vec![(1.5, pair())]), "key 1 is past the end"),
    ] {
        let error = registration.blend(&weights, &Default::default()).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
    let reach = |joint: &str, time| BlendGoal::Reach { joint: joint.into(), position: Vec3::ZERO, time };
    for (goal, message) in [
        (reach("RihgtHand", None), "did you mean `RightHand`"),
        (reach("RightHand", Some(9.0)), "from 0.000 to 2.000 s"),
        (BlendGoal::Speed(f32::NAN), "the speed is NaN"),
    ] {
        let error = registration.solve(&[goal], &Default::default()).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
    let mut whole = RegisterOptions::default();
    whole.whole = true;
    for (other, message) in [
        (Action::Walk.clip(0.0, 30.0), "clip 2 has 1 of the 4 frames"),
        (Action::Walk.clip(7.0, 30.0), "clips 1 and 2 differ in length"),
        (stool(0.3, 0.0), "clip 2 has no joint `Hips`"),
    ] {
        let error = Registration::new([&walk, &other], &whole).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn tiny_still_and_unlike_clips_give_sound_results() {
    let dot = Skeleton::new(vec![posewright_core::Joint::new("dot", None, Default::default())]).unwrap();
    let dot = Clip::new(dot, 0.1, vec![Default::default(); 4]).unwrap();
    let mut pairs = vec![(dot.clone(), dot)];
    for (index, action) in Action::ALL.into_iter().enumerate() {
        let other = Action::ALL[(index * 4 + 1) % Action::ALL.len()];
        pairs.push((action.clip([0.1, 0.2, 2.0][index % 3], 30.0), other.clip([3.0, 0.1][index % 2], 30.0)));
    }
    for (a, b) in &pairs {
        let registration = register([a, b]);
        let duration = mixed(&registration, &[1.0, 2.0]).duration();
        assert!(duration > 0.0 && duration <= a.duration().max(b.duration()));
        assert!(registration.solve(&[BlendGoal::Turn(1.0)], &Default::default()).unwrap().outcomes[0].miss.is_finite());
        assert!(posewright_edit::transition(a, b, &Default::default()).unwrap().fade > 0.0);
        assert!(posewright_edit::cycle(a, &Default::default()).unwrap().period > 0.0);
    }
}

#[test]
fn a_sprints_brief_contacts_stay_planted() {
    // At four times the pace, a foot is flat for under a tenth of a second.
    let sprint = |stride: f32| retimed(&bent_walk(8.0, stride, 0.0), 2.0, |time| 4.0 * time);
    let (long, short) = (sprint(1.0), sprint(0.7));
    let registration = register([&long, &short]);
    let [planted, free] = [false, true].map(|free_feet| {
        let mut options = BlendOptions::default();
        options.free_feet = free_feet;
        let toes = track(&registration.blend(&Weights::Fixed(vec![0.5; 2]), &options).unwrap().clip, "LeftToes");
        let down = toes.windows(2).filter(|pair| pair[0].y.max(pair[1].y) < 0.025);
        down.map(|pair| pair[0].distance(pair[1])).filter(|&step| step < 0.01).sum::<f32>()
    });
    assert!(planted < 0.7 * free, "{planted} from {free}");
}

/// Push-ups that hinge on the ankles, with the wrists `spread` metres from the middle and `ahead` of the feet.
fn push_ups(spread: f32, ahead: f32) -> Clip {
    let still = Action::Stand.clip(0.0, 30.0);
    let (skeleton, mut poses) = (still.skeleton(), Vec::new());
    for frame in 0..90 {
        let (mut pose, lean) = (skeleton.rest_local(), Quat::from_rotation_x(1.43 + 0.06 * (frame as f32 * 0.2).sin()));
        pose[0] = Transform::new(lean, Vec3::Y * 0.1 + lean * Vec3::Y * 0.89);
        for limb in Limb::ARMS {
            let (mut arm, goal) =
                (LimbChain::new(skeleton, limb).unwrap(), vec3(spread * limb.side().sign(), 0.04, ahead));
            let span = arm.places(skeleton, &pose)[0].distance(goal);
            arm.place(skeleton, &mut pose, goal, span);
        }
        poses.extend(pose);
    }
    still.with_poses(poses).unwrap()
}

#[test]
fn hands_on_the_floor_are_planted() {
    let registration = register([&push_ups(0.2, 1.1), &push_ups(0.38, 1.4)]);
    let wander = |free_feet: bool| {
        let mut options = BlendOptions::default();
        options.free_feet = free_feet;
        let hand = track(&registration.blend(&Weights::Fixed(vec![0.5; 2]), &options).unwrap().clip, "LeftHand");
        largest(hand.iter().map(|place| place.distance(hand[0])))
    };
    assert!(wander(false) < 0.01 && wander(false) < 0.5 * wander(true), "{} {}", wander(false), wander(true));
}
