//! Odd but valid motion goes through every operation, which refuses it or gives only numbers.

use posewright::{Character, ReachKey, RepairOptions, ScaleOptions, Size, Take, WarpKeys, Weights};
use posewright_core::Joint;
use posewright_edit::Bands;
use posewright_render::PreviewOptions;
use posewright_sample::Action;

use super::sound::{WRITABLE, assert_finite, assert_repaired, assert_written_soundly, spells_non_number};
use super::*;

fn walk() -> Clip {
    Action::Walk.clip(1.4, 15.0)
}

fn odd_clips() -> impl Iterator<Item = (String, Clip)> {
    let (walk, dice) = (walk(), &mut dice(3));
    let all = || walk.all_poses().to_vec();
    let at_rate = |fps: f64| Clip::new(walk.skeleton().clone(), fps.recip(), all()).unwrap();
    let without = |names: &[&str]| {
        stretched(&walk, |joint| {
            f32::from(!names.iter().any(|name| walk.skeleton().joints()[joint].name.contains(name)))
        })
    };
    let mut shake = |joint: &mut Transform| joint.rotation = Quat::from_scaled_axis(vector(dice, 3.0)).normalize();
    let lone = Skeleton::new(vec![Joint::new("Hips", None, Transform::IDENTITY)]).unwrap();
    let upended = Transform::new(Quat::from_rotation_x(std::f32::consts::FRAC_PI_2), Vec3::ZERO);
    let clips = [
        ("one frame", Action::Walk.clip(0.0, 30.0)),
        ("two frames", Action::Walk.clip(0.03, 30.0)),
        ("still at rest", changed(&walk, |_, pose| pose.copy_from_slice(&walk.skeleton().rest_local()))),
        ("face down", changed(&walk, |_, pose| pose[0] = upended)),
        ("noise", changed(&walk, |_, pose| pose.iter_mut().for_each(&mut shake))),
        ("teleporting", changed(&walk, |frame, pose| pose[0].translation += 1e3 * (frame % 2) as f32)),
        ("far away", placed(&walk, 0.0, Vec3::splat(1e9))),
        ("no lengths", without(&[""])),
        ("no forearms or shins", without(&["Hand", "Foot"])),
        ("no trunk or width", without(&["Spine", "Chest", "Neck", "Upper"])),
        ("no feet or head", without(&["Toes", "Head"])),
        ("tiny", stretched(&walk, |_| 1e-6)),
        ("vanishing", stretched(&walk, |_| 1e-25)),
        ("huge", stretched(&walk, |_| 1e4)),
        ("astronomical", stretched(&walk, |_| 1e12)),
        ("a frame in two seconds", at_rate(0.5)),
        ("a megahertz", at_rate(1e6)),
        ("one joint", Clip::new(lone, 0.1, walk.poses().map(|pose| pose[0]).collect()).unwrap()),
    ];
    clips.into_iter().map(|(name, clip)| (name.into(), clip))
}

#[track_caller]
fn assert_sound(result: Result<Clip, impl std::fmt::Display>) {
    match result {
        Ok(clip) => assert_finite(&clip),
        // The input had only numbers, so this would be a NaN of our own making.
        Err(error) => assert!(!error.to_string().contains("not a usable number"), "{error}"),
    }
}

#[test]
fn writing_and_drawing() {
    let mut options = PreviewOptions::default();
    (options.height, options.frames) = (64, 1);
    check_each(odd_clips(), |clip| {
        WRITABLE.into_iter().chain([Format::Vrma]).for_each(|format| assert_written_soundly(clip, None, format));
        let figure = posewright_render::Figure::skinned("odd", clip, posewright_render::mannequin_for(clip));
        posewright_render::contact_sheet(&[figure], &options, &mut std::io::sink()).unwrap();
    });
}

fn assert_repairs(motion: &Motion) {
    let folder = tempfile::tempdir().unwrap();
    for live in [false, true] {
        let mut options = RepairOptions::default();
        options.live = live;
        let repaired = posewright::repair(motion, &options).inspect(|repaired| {
            assert_repaired(repaired);
            posewright::save_report(&repaired.report, "odd", folder.path().join("a.html")).unwrap();
            assert!(!spells_non_number(&std::fs::read(folder.path().join("a.html")).unwrap()));
        });
        assert_sound(repaired.map(|repaired| repaired.clip));
    }
}

#[test]
fn repairing_clips() {
    check_each(odd_clips(), |clip| assert_repairs(&Motion::Clip(clip.clone())));
}

#[test]
fn solving_and_repairing_points() {
    let take = walk().to_take();
    let with = |time: &dyn Fn(usize) -> f64, point: &dyn Fn(usize, Vec3) -> Vec3| {
        let frames = 0..take.frame_count();
        let points = frames.clone().flat_map(|frame| take.positions(frame).iter().map(move |&at| point(frame, at)));
        Take::new(take.names().to_vec(), frames.map(time).collect(), points.collect()).unwrap()
    };
    let even = |frame| frame as f64 / 15.0;
    let takes = [
        ("no time passes", with(&|_| 5.0, &|_, at| at)),
        ("a late clock", with(&|frame| 1.7e9 + even(frame), &|_, at| at)),
        ("never seen", with(&even, &|_, _| Vec3::NAN)),
        ("seen once", with(&even, &|frame, at| if frame == 9 { at } else { Vec3::NAN })),
        ("flat", with(&even, &|_, at| at.with_z(2.0))),
        ("on a line", with(&even, &|_, at| at * Vec3::Y)),
        ("one wild frame", with(&even, &|frame, at| if frame == 9 { at * 1e11 } else { at })),
    ];
    let takes = takes.into_iter().map(|(name, take)| (name.into(), take));
    check_each(odd_clips().map(|(name, clip)| (name, clip.to_take())).chain(takes), |take| {
        assert_sound(posewright_repair::solve(take, &Default::default()).map(|solved| solved.clip));
        assert_repairs(&Motion::Take(take.clone()));
    });
}

#[test]
fn retargeting_from_and_to() {
    let retarget = |clip: &Clip, to: &Clip| posewright::retarget(clip, &Character::of_clip(to), &Default::default());
    check_each(odd_clips(), |clip| {
        assert_sound(retarget(clip, &walk()).map(|result| result.clip));
        assert_sound(retarget(&walk(), clip).map(|result| result.clip));
    });
}

#[test]
fn reshaping_and_filtering() {
    let (folder, bands) = (tempfile::tempdir().unwrap(), [Bands::low_pass(3.0), Bands::octaves(vec![0.0, 2.0, 1.0])]);
    check_each(odd_clips(), |clip| {
        assert_sound(posewright_edit::mirror(clip));
        assert_sound(clip.resampled(1.0 / 24.0));
        for bands in &bands {
            assert_sound(posewright_edit::filter(clip, bands.as_ref().unwrap(), &Default::default()));
        }
        let Ok(spectrum) = posewright_edit::spectrum(clip, &Default::default()) else { return };
        for path in ["a.csv", "a.svg"].map(|name| folder.path().join(name)) {
            posewright::internal::save_spectrum(&spectrum, "odd", &path).unwrap();
            assert!(!spells_non_number(&std::fs::read(&path).unwrap()), "{path:?}");
        }
    });
}

#[test]
fn warping() {
    check_each(odd_clips(), |clip| {
        let (middle, end) = (clip.duration() / 2.0, clip.duration());
        let text = format!("[[offset]]\ntime = {middle:?}\njoint = 'Hips'\ntranslation = [0, -10, 5]");
        let mut keys = WarpKeys::from_toml(&text).unwrap();
        keys.reach.extend(clip.skeleton().find("LeftHand").map(|_| ReachKey::hold(middle, end, "LeftHand")));
        assert_sound(posewright::warp(clip, &keys, &Default::default()).map(|warped| warped.clip));
    });
}

#[test]
fn blending() {
    let weights = Weights::Fixed(vec![0.5, 0.5]);
    check_each(odd_clips(), |clip| {
        for [a, b] in [[clip, clip], [clip, &walk()], [&walk(), clip]] {
            // The second would get a million frames a second.
            if b.duration() / a.frame_time() < 1e3 {
                assert_sound(blend([a, b], &weights));
                assert_sound(posewright_edit::transition(a, b, &Default::default()).map(|joined| joined.clip));
            }
        }
        assert_sound(posewright_edit::cycle(clip, &Default::default()).map(|cycle| cycle.clip));
    });
}

#[test]
fn scaling() {
    let mut childlike = ScaleOptions::default();
    childlike.childlike = 1.0;
    check_each(odd_clips(), |clip| {
        for (size, options) in [(Size::Factor(0.5), &ScaleOptions::default()), (Size::Age(6.0), &childlike)] {
            assert_sound(posewright::scale(clip, size, options).map(|scaled| scaled.clip));
        }
    });
}

#[test]
fn finding_it_and_finding_in_it() {
    let walks = library_of(&[walk()]);
    check_each(odd_clips(), |clip| {
        let mut builder = posewright_library::LibraryBuilder::new();
        let own = builder.add_clip("odd", clip).and_then(|()| builder.build());
        for (library, query) in own.iter().map(|own| (own, walk())).chain([(&walks, clip.clone())]) {
            for hit in posewright::find(library, &query, &Default::default()).unwrap_or_default() {
                assert!(hit.distance.is_finite() && hit.start <= hit.end, "{hit:?}");
            }
        }
    });
}
