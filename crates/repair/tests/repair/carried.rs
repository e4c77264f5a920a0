//! What a solved or repaired clip carries besides its poses.

use glam::Quat;
use posewright_core::Landmark::*;
use posewright_core::{Character, Clip, Curves, Property, Spans};
use posewright_repair::{SolveOptions, repair_clip, solve};
use posewright_sample::Action;

use crate::{in_place, performance, remove, repaired, take_of};

/// Whether the left toe is planted, as it stands before a jump, flies, and stands again.
fn planted(clip: &Clip) -> [bool; 3] {
    [8, 34, 66].map(|frame| clip.contacts().unwrap().feet[0][1].contains(frame))
}

#[test]
fn a_result_knows_its_contacts_and_what_was_invented_in_any_space() {
    let (_, mut frames) = performance(Action::Jump, 2.4, 0.001);
    remove(&mut frames[50..60], &[RightHand]);
    frames.iter_mut().for_each(|frame| frame.points = frame.points.map(|at| Quat::from_rotation_x(1.57) * at));
    let solved = solve(&take_of(&frames), &SolveOptions::default()).unwrap().clip;
    for clip in [solved, repaired(&frames, &in_place(false)).clip, repaired(&frames, &in_place(true)).clip] {
        assert_eq!(planted(&clip), [true, false, true]);
        let [hand, head] = [RightHand, Head].map(|joint| clip.skeleton().humanoid().get(joint).unwrap());
        let invented = &clip.invented()[&hand];
        assert!((50..60).all(|frame| invented.contains(frame)) && !invented.contains(20), "{invented:?}");
        assert!(!clip.invented().contains_key(&head));
    }
}

#[test]
fn a_repaired_clip_keeps_its_curves_its_character_and_what_was_invented_before() {
    let clip = Action::Jump.clip(2.4, 30.0);
    let smile: Vec<f32> = (0..clip.frame_count()).map(|frame| frame as f32 / 100.0).collect();
    let curves = Curves::from([(Property::Weight("smile".into()), smile.into())]);
    let character = Character::of_clip(&clip);
    let clip = clip.with_curves(curves).unwrap().with_character(Some(character)).unwrap();
    let clip = clip.with_invented([(Head.index(), Spans::from_flags([false, true]))]);
    for live in [false, true] {
        let result = repair_clip(&clip, &in_place(live), &mut |_| {}).unwrap().clip;
        assert_eq!((result.curves(), planted(&result)), (clip.curves(), [true, false, true]), "live {live}");
        assert!(result.character().is_some() && result.invented()[&Head.index()].contains(1));
    }
}
