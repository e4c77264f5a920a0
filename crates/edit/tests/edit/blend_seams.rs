//! Transitions and cycles.

use glam::{Vec3, vec3};
use posewright_core::Clip;
use posewright_edit::{Cycle, CycleOptions, TransitionOptions, cycle, transition};
use posewright_sample::{Action, bent_walk, retimed};

use crate::blend_kit::*;

fn last(clip: &Clip) -> usize {
    clip.frame_count() - 1
}

#[test]
fn a_transition_keeps_both_ends_and_its_step() {
    let walk = bent_walk(3.0, 1.0, 0.0);
    let stroll = placed(&retimed(&bent_walk(4.0, 0.6, 0.0), 4.0, |time| 0.2 + 0.75 * time), 170.0, vec3(3.0, 0.4, 1.0));
    let joined = transition(&walk, &stroll, &Default::default()).unwrap();
    let out = &joined.clip;
    assert!(largest((0..30).map(|frame| apart(out, frame, &walk, frame))) < 1e-4);
    assert!(bent_apart(out.pose(last(out)), stroll.pose(last(&stroll))) < 2e-3);
    assert!(joined.leave > 1.9 && joined.enter < 1.5, "{} {}", joined.leave, joined.enter);
    assert!(jolt(out) < 1.1 * jolt(&walk), "{} from {}", jolt(out), jolt(&walk));
    assert!(slide(out) < slide(&walk).max(slide(&stroll)) + 0.005, "{}", slide(out));
    assert!(travel(out).normalize().z > 0.995, "it walks on the way it was going");
    assert!((track(out, "Hips")[last(out)].y - track(&walk, "Hips")[0].y).abs() < 0.05, "and on the same floor");
}

#[test]
fn a_transition_goes_where_it_is_told() {
    let (walk, jump) = (Action::Walk.clip(3.0, 30.0), Action::Jump.clip(2.4, 30.0));
    let mut options = TransitionOptions::default();
    (options.leave, options.enter, options.fade) = (Some(2.0), Some(0.1), Some(0.4));
    let joined = transition(&walk, &jump, &options).unwrap();
    let told = [joined.leave - 2.0, joined.enter - 0.1, joined.fade - 0.4];
    assert!(told.iter().all(|error| error.abs() < 1e-6), "{told:?}");
    assert!((joined.clip.duration() - 3.9).abs() < 1e-6);

    options.fade = Some(9.0);
    assert!(transition(&walk, &jump, &options).unwrap().notes[0].text.contains("only 2.00 s"));
    options.leave = Some(3.5);
    let error = transition(&walk, &jump, &options).unwrap_err().to_string();
    assert!(error.contains("leave the first clip is 3.5") && error.contains("to 3.000 s"), "{error}");
}

#[test]
fn a_transition_does_not_cut_out_the_action() {
    let (jump, wave) = (Action::Jump.clip(2.4, 30.0), Action::Wave.clip(4.0, 30.0));
    let joined = transition(&jump, &wave, &Default::default()).unwrap();
    assert!(joined.start > 1.4 && joined.enter < 0.5, "{} {}", joined.start, joined.enter);
}

#[test]
fn a_long_clip_is_left_near_its_end_however_good_an_earlier_join_is() {
    let (walk, wave) = (Action::Walk.clip(14.0, 30.0), Action::Wave.clip(6.0, 30.0));
    let long = transition(&walk, &wave, &Default::default()).unwrap().clip;
    let joined = transition(&long, &long, &Default::default()).unwrap();
    assert!(long.duration() - joined.leave <= 1.5 && joined.enter <= 1.5, "{} {}", joined.leave, joined.enter);

    let ends_badly = transition(&Action::Walk.clip(3.0, 30.0), &Action::Cartwheel.clip(1.5, 30.0), &Default::default());
    let joined = transition(&ends_badly.unwrap().clip, &walk, &Default::default()).unwrap();
    let told: Vec<String> = joined.notes.iter().map(ToString::to_string).collect();
    assert!(told.iter().any(|note| note.contains("s of the first clip are left out")), "{told:?}");
}

#[test]
fn feet_step_from_one_stance_to_another_and_do_not_creep() {
    let narrow = Action::Stand.clip(3.0, 30.0);
    let wide = astride(&Action::Wave.clip(4.0, 30.0), 0.3);
    let out = transition(&narrow, &wide, &Default::default()).unwrap().clip;
    let [left, right] = ["LeftToes", "RightToes"].map(|toes| track(&out, toes));
    for toes in [&left, &right] {
        let down = toes.windows(2).filter(|pair| pair[0].y.max(pair[1].y) < toes[0].y + 0.003);
        let crept: f32 = down.map(|pair| (pair[1] - pair[0]).with_y(0.0).length()).sum();
        assert!(crept < 0.015, "{crept}");
    }
    assert!(left.iter().zip(&right).all(|(left, right)| left.y.min(right.y) < 0.025), "one foot is always down");
    assert!(bent_apart(out.pose(last(&out)), wide.pose(last(&wide))) < 2e-3);
}

#[test]
fn a_loop_of_stairs_goes_on_climbing() {
    let climb = retimed(&stairs(7.0), 4.0, |time| time + 3.0);
    let made = seamless(&climb, Default::default());
    assert!((made.travel.y / made.travel.z - 0.23).abs() < 0.01, "{}", made.travel);
    let hips = track(&made.clip, "Hips");
    assert!((hips[hips.len() - 1].y - hips[0].y - 3.0 * made.travel.y).abs() < 1e-3);
}

/// Three repeats, having checked that they join.
fn seamless(clip: &Clip, mut options: CycleOptions) -> Cycle {
    options.repeats = 3;
    let made = cycle(clip, &options).unwrap();
    assert!((made.clip.duration() - 3.0 * made.period).abs() < 1e-6);
    assert!(bent_apart(made.clip.pose(0), made.clip.pose(last(&made.clip))) < 1e-4);
    // An idle hardly accelerates, and its fade must: a millimetre a frame is allowed for that.
    assert!(jolt(&made.clip) < 1.15 * jolt(clip) + 1e-3, "{} from {}", jolt(&made.clip), jolt(clip));
    made
}

#[test]
fn a_walk_loops_in_whole_strides_and_goes_straight() {
    let walk = placed(&bent_walk(4.0, 1.0, 0.02), 30.0, Vec3::X);
    let made = seamless(&walk, Default::default());
    assert!((made.period - 3.24).abs() < 0.04 && made.turn == 0.0, "{} s, {}", made.period, made.turn);
    assert!(travel(&made.clip).distance(3.0 * made.travel) < 1e-3);
    assert!(slide(&made.clip) < slide(&walk) + 0.005, "{} from {}", slide(&made.clip), slide(&walk));

    let mut options = CycleOptions::default();
    (options.length, options.in_place) = (Some(1.0), true);
    let made = seamless(&under_an_armature(&walk), options);
    assert!((made.period - 1.08).abs() < 0.04 && (made.travel.length() - 1.3).abs() < 0.05, "{}", made.period);
    assert!(apart(&made.clip, 0, &made.clip, last(&made.clip)) < 1e-4);
}

#[test]
fn a_bend_keeps_its_turn_and_an_idle_its_place() {
    let made = seamless(&bent_walk(3.0, 1.0, 0.4), Default::default());
    assert!((made.turn / made.period as f32 - 0.48).abs() < 0.02, "{} in {} s", made.turn, made.period);

    let idle = seamless(&Action::Stand.clip(5.0, 30.0), Default::default()).clip;
    assert!(apart(&idle, 0, &idle, last(&idle)) < 1e-4);
    let toes = track(&idle, "LeftToes");
    assert!(largest(toes.iter().map(|place| place.distance(toes[0]))) < 2e-3);
}

#[test]
fn a_clip_of_one_period_is_kept_whole() {
    for (action, seconds) in [(Action::Walk, 1.1), (Action::JumpingJacks, 1.1), (Action::Squat, 3.0)] {
        let made = seamless(&action.clip(seconds, 30.0), Default::default());
        assert!(made.period > 0.8 * seconds, "{action:?}: {} s", made.period);
    }
}

#[test]
fn a_cycle_that_cannot_be_is_refused() {
    let walk = Action::Walk.clip(2.0, 30.0);
    let mut options = CycleOptions::default();
    options.repeats = usize::MAX;
    assert!(cycle(&walk, &options).unwrap_err().to_string().contains("the number of repeats"));
    options.length = Some(5.0);
    assert!(cycle(&walk, &options).unwrap_err().to_string().contains("the length of the cycle is 5"));
}
