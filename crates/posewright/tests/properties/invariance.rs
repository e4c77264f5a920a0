//! A result does not depend on which way the performer faced, on the file's unit and axes, or on left and right.

use std::f32::consts::PI;

use posewright::internal::load_bytes;
use posewright::{Character, Frame, Landmark, Points, RepairOptions, Size, Take, Weights};
use posewright_core::{Axis, FileSpace};
use posewright_edit::{Bands, mirror};
use posewright_sample::{Action, bent_walk, retimed, sense};

use super::*;

/// A change that commutes with every operation.
#[derive(Debug, Clone, Copy)]
enum Change {
    Heading(f32),
    File(FileSpace),
    Mirror,
}

impl Change {
    fn all() -> impl Iterator<Item = (String, Self)> {
        let headings = [dice(1).random_range(0.3..3.0), -PI].map(Self::Heading);
        let changes = headings.into_iter().chain([Self::File(FileSpace::new(0.0254, Axis::Z)), Self::Mirror]);
        changes.map(|change| (format!("{change:?}"), change))
    }

    fn of(self, clip: &Clip) -> Clip {
        match self {
            Self::Heading(heading) => placed(clip, heading, Vec3::ZERO),
            Self::Mirror => mirror(clip).unwrap(),
            Self::File(space) => {
                let mut options = ReadOptions::default();
                (options.unit, options.up) = (Some(space.metres_per_unit), Some(space.up));
                let file = written(&clip.clone().with_file_space(space), Format::Bvh);
                clip_of(load_bytes("a.bvh", &file, &options).unwrap().motion)
            }
        }
    }
}

/// `operate` is given the change to make to its inputs. `tolerance` is in metres.
fn assert_commutes(tolerance: f32, operate: impl Fn(&dyn Fn(&Clip) -> Clip) -> Clip) {
    let plain = operate(&Clip::clone);
    check_each(Change::all(), |change| {
        let distance = furthest(&change.of(&plain), &operate(&|clip| change.of(clip)));
        assert!(distance < tolerance, "{distance} m");
    });
}

fn walk() -> Clip {
    bent_walk(2.5, 1.0, 0.4)
}

#[test]
fn filtering() {
    let (walk, bands) = (walk(), Bands::low_pass(3.0).unwrap());
    assert_commutes(1e-3, |change| posewright_edit::filter(&change(&walk), &bands, &Default::default()).unwrap());
}

#[test]
fn retargeting() {
    let lanky = stretched(&Action::Stand.clip(0.0, 30.0), |joint| if joint < 5 { 0.9 } else { 1.2 });
    let character = Character::of_clip(&lanky);
    for clip in [walk(), Action::Punch.clip(1.5, 30.0)] {
        let retarget = |clip| posewright::retarget(&clip, &character, &Default::default()).unwrap().clip;
        assert_commutes(1e-3, |change| retarget(change(&clip)));
    }
}

#[test]
fn blending() {
    let (short, long, weights) = (bent_walk(2.5, 0.7, 0.0), walk(), Weights::Fixed(vec![0.4, 0.6]));
    assert_commutes(2e-3, |change| blend([&change(&short), &change(&long)], &weights).unwrap());
}

#[test]
fn scaling() {
    for (clip, size) in [(walk(), Size::Factor(0.6)), (Action::Jump.clip(2.0, 30.0), Size::Age(6.0))] {
        assert_commutes(1e-3, |change| posewright::scale(&change(&clip), size, &Default::default()).unwrap().clip);
    }
}

#[test]
fn repairing_a_clip() {
    let elbow = walk().skeleton().find("LeftLowerArm").unwrap();
    let faulty = changed(&walk(), |frame, pose| {
        if (30..33).contains(&frame) {
            pose[elbow].rotation *= Quat::from_rotation_z(2.0);
        }
    });
    let repair = |clip| posewright::repair(&Motion::Clip(clip), &Default::default()).unwrap().clip;
    assert!(furthest(&repair(faulty.clone()), &faulty) > 0.1);
    assert_commutes(5e-3, |change| repair(change(&faulty)));
}

/// Repairs a jittery walk that loses a hand and throws a foot, after `see` has changed each point.
fn repaired(live: bool, see: impl Fn(Landmark, Vec3) -> (Landmark, Vec3)) -> Vec<Points> {
    let seen = sense(&walk(), 0.004, 7).into_iter().enumerate().map(|(index, frame)| {
        let mut changed = Frame::default();
        for &landmark in Landmark::ALL {
            let fault = match (landmark, index) {
                (Landmark::LeftHand, 20..28) => Vec3::NAN,
                (Landmark::RightFoot, 45..48) => Vec3::new(0.3, 0.4, 0.0),
                _ => Vec3::ZERO,
            };
            let (landmark, point) = see(landmark, frame.points[landmark] + fault);
            changed.set(landmark, point, 1.0);
        }
        changed
    });
    let take = Take::from_frames(&seen.collect::<Vec<_>>(), 1.0 / 30.0).unwrap();
    let mut options = RepairOptions::default();
    options.live = live;
    posewright::repair(&Motion::Take(take), &options).unwrap().clip.points().collect()
}

#[test]
fn repairing_points() {
    type See = fn(Landmark, Vec3) -> (Landmark, Vec3);
    let same: See = |landmark, point| (landmark, point);
    let reflect: See = |landmark, point| (landmark.mirrored(), point * Vec3::new(-1.0, 1.0, 1.0));
    // Each change to the input, with the change that it makes to the result. A body is always turned to face +Z.
    let changes: [(&str, See, See); 3] = [
        ("heading", |landmark, point| (landmark, Quat::from_rotation_y(2.2) * point + 3.0 * Vec3::X), same),
        ("millimetres", |landmark, point| (landmark, 1000.0 * point), same),
        ("mirror", reflect, reflect),
    ];
    let plain = [false, true].map(|live| repaired(live, same));
    let cases = changes.map(|change| [false, true].map(|live| (format!("{}, live: {live}", change.0), (change, live))));
    check_each(cases.into_iter().flatten(), |&((_, before, after), live)| {
        let (plain, result) = (&plain[usize::from(live)], repaired(live, before));
        assert_eq!(plain.len(), result.len());
        let (start, plain_start) = (result[0][Landmark::Hips], after(Landmark::Hips, plain[0][Landmark::Hips]).1);
        let shift = (start - plain_start) * Vec3::new(1.0, 0.0, 1.0);
        for (frame, (plain, result)) in plain.iter().zip(&result).enumerate() {
            for &landmark in Landmark::ALL.iter().filter(|&&landmark| plain.has(landmark)) {
                let (landmark, expected) = after(landmark, plain[landmark]);
                let distance = result[landmark].distance(expected + shift);
                assert!(distance < 2e-3, "{landmark} is {distance} m off in frame {frame}");
            }
        }
    });
}

#[test]
fn finding() {
    let library = library_of(&[Action::Squat, Action::Wave, Action::Walk].map(|action| action.clip(4.0, 30.0)));
    let query = retimed(&Action::Wave.clip(4.0, 30.0), 2.0, |time| 0.5 + 1.2 * time);
    let best = |query: &Clip| posewright::find(&library, query, &Default::default()).unwrap().remove(0);
    let plain = best(&query);
    assert_eq!(plain.source, "1");
    check_each(Change::all(), |change| {
        let hit = best(&change.of(&query));
        assert_eq!((&hit.source, hit.start, hit.end), (&plain.source, plain.start, plain.end));
        assert_eq!(hit.mirrored, matches!(change, Change::Mirror));
        assert!((hit.distance - plain.distance).abs() < 1e-3, "{} for {}", hit.distance, plain.distance);
    });
}
