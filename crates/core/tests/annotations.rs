//! What a clip carries follows its poses through each kind of operation.

use posewright_core::{
    Character, Clip, Contacts, Curves, Joint, Property, Skeleton, Spans, Transform, Vec3, face, scale_curves,
};

fn skeleton(names: [&str; 3]) -> Skeleton {
    let joint = |(index, name)| Joint::new(name, (index > 0).then_some(0), Transform::from_translation(Vec3::Y));
    Skeleton::new(names.into_iter().enumerate().map(joint).collect()).unwrap()
}

fn poses(frames: usize) -> Vec<Transform> {
    vec![Transform::IDENTITY; 3 * frames]
}

fn frames(range: std::ops::Range<usize>) -> Spans {
    std::iter::once(range).collect()
}

fn plain() -> Clip {
    Clip::new(skeleton(["Base", "Port", "Starboard"]), 0.1, poses(11)).unwrap()
}

/// One second in which the left eye closes and joint 1 doubles in height. Its frames 2 to 4 are invented, and the left
/// heel is planted from frame 6.
fn annotated() -> Clip {
    let ramp = || (0..11).map(|frame| frame as f32 / 10.0);
    let mut curves = scale_curves(1, &ramp().map(|share| Vec3::ONE + Vec3::Y * share).collect::<Vec<_>>());
    curves.insert(Property::Weight("blinkLeft".into()), ramp().collect());
    let mut contacts = Contacts::default();
    contacts.feet[0][0] = frames(6..99);
    let clip = plain().with_curves(curves).unwrap().with_contacts(Some(contacts)).with_invented([(1, frames(2..5))]);
    clip.with_character(Some(Character::of_clip(&plain()))).unwrap()
}

#[track_caller]
fn assert_weight(clip: &Clip, name: &str, frame: usize, expected: f32) {
    let found = clip.curves()[&Property::Weight(name.into())][frame];
    assert!((found - expected).abs() < 1e-5, "{found}");
}

#[test]
fn what_does_not_fit_a_clip_is_refused_or_cut_off() {
    let curve = |property, values: &[f32]| plain().with_curves(Curves::from([(property, values.into())]));
    assert!(curve(Property::Weight("a".into()), &[0.0; 10]).is_err());
    assert!(curve(Property::Weight("a".into()), &[f32::NAN; 11]).is_err());
    assert!(curve(Property::Scale { joint: 3, axis: 0 }, &[1.0; 11]).is_err());
    assert!(plain().with_character(Some(Character::new(skeleton(["a", "b", "c"]), Vec::new()))).is_err());
    assert_eq!(annotated().contacts().unwrap().feet[0][0], frames(6..11));
    let marked = annotated().with_invented([(1, frames(5..7)), (2, frames(20..30)), (3, frames(0..1))]);
    assert_eq!(marked.invented().iter().collect::<Vec<_>>(), [(&1, &frames(2..7))]);
}

#[test]
fn new_poses_keep_all_and_new_frames_follow_the_time_map() {
    let same = annotated().with_poses(poses(11)).unwrap();
    assert!(same == annotated() && same.character().is_some());
    let trimmed = annotated().retimed(0.1, poses(5), |frame| (frame + 3) as f64 * 0.1).unwrap();
    assert_weight(&trimmed, "blinkLeft", 1, 0.4);
    assert_eq!((&trimmed.invented()[&1], &trimmed.contacts().unwrap().feet[0][0]), (&frames(0..2), &frames(3..5)));
    let doubled = annotated().resampled(0.05).unwrap();
    assert_weight(&doubled, "blinkLeft", 3, 0.15);
    assert_eq!((&doubled.invented()[&1], doubled.character()), (&frames(3..10), annotated().character()));
}

#[test]
fn a_mix_weighs_its_sources_and_takes_a_missing_curve_as_neutral() {
    let (first, other) = (annotated(), plain());
    let mixed = first.mixed(poses(11), &[&first, &other], |source, frame| (frame as f64 * 0.1, [0.6, 0.4][source]));
    let mixed = mixed.unwrap();
    assert_weight(&mixed, "blinkLeft", 10, 0.6);
    assert!(mixed.scales()[&1][10].abs_diff_eq(Vec3::new(1.0, 1.6, 1.0), 1e-5));
    assert_eq!((mixed.contacts(), mixed.invented()), (None, first.invented()));
}

#[test]
fn a_mirror_exchanges_names_joints_and_feet() {
    let image = annotated().mirrored(poses(11), &[0, 2, 1]).unwrap();
    assert_weight(&image, "blinkRight", 10, 1.0);
    assert_eq!((&image.invented()[&2], &image.contacts().unwrap().feet[1][0]), (&frames(2..5), &frames(6..11)));
    assert_eq!(image.mirrored(poses(11), &[0, 2, 1]).unwrap(), annotated());
    let names = ["Blink_L", "brow.r", "left_wink", "mouthSmileRight", "bright", "Fcl_EYE_Close_R"];
    assert_eq!(
        names.map(face::mirrored),
        ["Blink_R", "brow.l", "right_wink", "mouthSmileLeft", "bright", "Fcl_EYE_Close_L"]
    );
}

#[test]
fn another_skeleton_gets_what_its_joints_can_take() {
    let moved = annotated().on_skeleton(skeleton(["Root", "Tail", "Port"]), poses(11)).unwrap();
    assert_weight(&moved, "blinkLeft", 10, 1.0);
    assert!(moved.scales()[&2][10].abs_diff_eq(Vec3::splat(2.0_f32.cbrt()), 1e-5));
    assert_eq!(
        (&moved.invented()[&2], moved.contacts(), moved.character()),
        (&frames(2..5), annotated().contacts(), None)
    );
    assert!(annotated().on_skeleton(skeleton(["Root", "Tail", "Port"]), poses(10)).is_err());
}

#[test]
fn a_curve_finds_the_morphs_that_mean_it() {
    let shares =
        |name, morphs: &[&str]| face::counterparts(name, &morphs.iter().map(|&own| own.into()).collect::<Vec<_>>());
    let shown = |name, morphs: &[&str]| shares(name, morphs).into_iter().map(|share| share.0).collect::<Vec<_>>();
    assert_eq!(shares("mouthSmileLeft", &["A", "Joy"]), [(1, 0.5)]);
    assert_eq!(shares("eyeBlinkLeft", &["Blink", "Blink_L"]), [(1, 1.0)]);
    assert_eq!(shares("eyeBlinkLeft", &["Fcl_EYE_Close"]), [(0, 0.5)]);
    assert_eq!(shown("eyeWideLeft", &["happy", "blendShape1.eyeWide_L"]), [1]);
    assert_eq!(face::gaze("eyeLookInRight") + face::gaze("eyeLookOutLeft"), face::gaze("LookLeft"));
    assert_eq!(shown("smile", &["happy", "Smile"]), [1]);
    assert_eq!(shown("smile", &["A", "Joy"]), [1]);
    assert_eq!(shown("happy", &["mouthSmileRight", "jawOpen", "mouthSmileLeft"]), [2, 0]);
    assert!(shown("puff", &["happy", "frown"]).is_empty());
}
