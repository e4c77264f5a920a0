//! What a clip carries beside its poses, through every edit.

use std::collections::BTreeMap;

use posewright_core::{Character, Clip, Contacts, Landmark, Property, Spans};
use posewright_edit::*;
use posewright_sample::Action;

use crate::blend_kit::{astride, largest, track};
use crate::retarget_rigs::Rig;
use crate::warp::warped;

/// How far the left ankle is ahead of the right one in each frame, as a share of the furthest.
fn lead(clip: &Clip) -> Vec<f32> {
    let leads: Vec<f32> = clip.points().map(|at| (at[Landmark::LeftFoot] - at[Landmark::RightFoot]).z).collect();
    let furthest = largest(leads.iter().map(|lead| lead.abs()));
    leads.iter().map(|lead| lead / furthest).collect()
}

fn joint(clip: &Clip, name: &str) -> usize {
    clip.skeleton().find(name).unwrap()
}

/// A walk in which all that is carried follows the left foot, so that it shows whether it kept time with the poses.
fn annotated_walk() -> Clip {
    let clip = Action::Walk.clip(4.0, 30.0);
    let ahead = lead(&clip);
    let still =
        |toes: &str| Spans::from_flags(track(&clip, toes).windows(2).map(|pair| pair[0].distance(pair[1]) < 1e-4));
    let contacts =
        Contacts::from_fn(|foot, part| still([["LeftFoot", "LeftToes"], ["RightFoot", "RightToes"]][foot][part]));
    let invented = [(joint(&clip, "LeftHand"), Spans::from_flags(ahead.iter().map(|&lead| lead > 0.0)))];
    let (character, curves) =
        (Character::of_clip(&clip), [(Property::Weight("blinkLeft".into()), ahead.into())].into());
    clip.with_curves(curves)
        .unwrap()
        .with_contacts(Some(contacts))
        .with_invented(invented)
        .with_character(Some(character))
        .unwrap()
}

#[test]
fn every_edit_passes_on_curves_contacts_invented_stretches_and_the_character() {
    let walk = annotated_walk();
    let other = Rig::new().shaped(|at| at * 0.7).with("root", None, Default::default()).hung("Hips", "root").skeleton();
    let slower = warped(&walk, "retime = [{from = 4, to = 5}]").clip;
    let (mut childlike, mut twice) = (ScaleOptions::default(), CycleOptions::default());
    (childlike.childlike, twice.repeats) = (1.0, 2);
    let registration = Registration::new([&walk, &slower], &Default::default()).unwrap();
    let crouch = "retime = [{from = 2, to = 1.5}]\noffset = [{time = 2, joint = 'Hips', translation = [0, -5, 0]}]";
    // A new skeleton or size needs a new character, which the caller has.
    for (edit, out, keeps_character) in [
        ("retarget", retarget(&walk, &other, &[], &Default::default()).unwrap().clip, false),
        ("warp", warped(&walk, crouch).clip, true),
        ("filter", filter(&walk, &Bands::low_pass(6.0).unwrap(), &Default::default()).unwrap(), true),
        ("mirror", mirror(&walk).unwrap(), true),
        ("scale", scale(&walk, Size::Factor(2.0), &Default::default()).unwrap().clip, false),
        ("scale to", scale_to(&walk, &other, &[], None, &Default::default()).unwrap().clip, false),
        ("childlike", scale(&walk, Size::Age(7.0), &childlike).unwrap().clip, false),
        ("blend", registration.blend(&Weights::Fixed(vec![0.5; 2]), &Default::default()).unwrap().clip, true),
        ("transition", transition(&walk, &slower, &Default::default()).unwrap().clip, true),
        ("loop", cycle(&walk, &twice).unwrap().clip, true),
    ] {
        let (name, hand, sign) =
            if edit == "mirror" { ("blinkRight", "RightHand", -1.0) } else { ("blinkLeft", "LeftHand", 1.0) };
        let (curve, ahead) = (&out.curves()[&Property::Weight(name.into())], lead(&out));
        let off = largest(curve.iter().zip(&ahead).map(|(value, lead)| (value - sign * lead).abs()));
        assert!(off < if edit == "childlike" { 0.35 } else { 0.1 }, "{edit}: the curve is off by {off}");

        let invented = &out.invented()[&joint(&out, hand)];
        let agrees = |(frame, value): (usize, &f32)| value.abs() < 0.3 || invented.contains(frame) == (*value > 0.0);
        assert!(out.invented().len() == 1 && curve.iter().enumerate().all(agrees), "{edit}: {invented:?}");

        for (foot, toes) in out.contacts().unwrap().feet.iter().zip(["LeftToes", "RightToes"]) {
            let (toes, planted) = (track(&out, toes), foot[1].ranges());
            let slide = largest(planted.iter().map(|span| toes[span.start].distance(toes[span.end - 1])));
            assert!(planted.len() > 2 && slide < 0.02, "{edit}: {slide} m in {planted:?}");
        }
        assert_eq!(out.character(), walk.character().filter(|_| keeps_character), "{edit}");
    }
}

#[test]
fn edits_believe_the_contacts_that_a_clip_carries() {
    let clip = Action::Stand.clip(4.0, 30.0);
    let on_the_left = Contacts::from_fn(|foot, _| Spans::from_flags([foot == 0; 121]));
    let clip = clip.with_contacts(Some(on_the_left));
    let out = warped(&clip, "offset = [{time = 2, joint = 'Hips', translation = [0, -2, 10]}]").clip;
    let moved = |toes: &str| track(&clip, toes)[60].distance(track(&out, toes)[60]);
    assert!(moved("LeftToes") < 1e-3 && moved("RightToes") > 0.09);
}

#[test]
fn a_foot_that_an_edit_lifts_loses_its_contact() {
    let standing = |clip: Clip| clip.with_contacts(Some(Contacts::from_fn(|_, _| Spans::from_flags([true; 121]))));
    let breaks = |clip: &Clip| clip.contacts().unwrap().feet.each_ref().map(|foot| foot[1].ranges().len() - 1);
    let narrow = standing(Action::Stand.clip(4.0, 30.0));
    let kick = WarpKeys::from_toml("reach = [{time = 2, joint = 'RightFoot', position = [-10, 40, 30]}]").unwrap();
    assert_eq!(breaks(&warp(&narrow, &kick, &BTreeMap::new()).unwrap().clip), [0, 1]);
    let wide = astride(&Action::Wave.clip(4.0, 30.0), 0.3);
    assert_eq!(breaks(&transition(&narrow, &wide, &Default::default()).unwrap().clip), [1, 1]);
}
