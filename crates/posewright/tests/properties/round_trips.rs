//! What is written is read back alike, whatever the skeleton.

use std::f32::consts::{FRAC_PI_2, PI};

use posewright::internal::load_bytes;
use posewright_core::{Axis, FileSpace, Joint, RotationOrder};
use posewright_sample::Action;

use super::*;

const SEEDS: u64 = 40;
/// In metres, at the end of a chain of a dozen bones.
const TOLERANCE: f32 = 1e-4;
const NAMES: [&str; 8] = ["bone", "rig:Arm", "Left Leg", "bras_é", "腕", "a.b", "=SUM", "x,\"y\""];

/// One in four is made of quarter turns, at which Euler angles lock.
fn rotation(dice: &mut Pcg64Mcg) -> Quat {
    if dice.random_ratio(1, 4) {
        let mut quarters = |axis| Quat::from_axis_angle(axis, FRAC_PI_2 * f32::from(dice.random_range(0..4_u8)));
        return (quarters(Vec3::X) * quarters(Vec3::Y) * quarters(Vec3::Z)).normalize();
    }
    Quat::from_scaled_axis(vector(dice, PI)).normalize()
}

/// A tree in any order of parents, perhaps with several roots, turned rest poses, bones of no length and joints that
/// slide.
fn random_clip(seed: u64) -> Clip {
    let dice = &mut dice(seed);
    let mut joints: Vec<Joint> = Vec::new();
    for index in 0..dice.random_range(1..24_usize) {
        let parent = (index > 0 && !dice.random_ratio(1, 12)).then(|| dice.random_range(0..index));
        let turn = if seed.is_multiple_of(2) { Quat::IDENTITY } else { rotation(dice) };
        let offset = if dice.random_ratio(1, 6) { Vec3::ZERO } else { vector(dice, 0.3) };
        let name = format!("{}{index}", NAMES[dice.random_range(0..NAMES.len())]);
        let mut joint = Joint::new(name, parent, Transform::new(turn, offset));
        joint.channels.order = RotationOrder::ALL.get(dice.random_range(0..8_usize)).copied();
        joints.push(joint);
    }
    let slides: Vec<bool> = joints.iter().map(|joint| joint.parent.is_none() || dice.random_ratio(1, 5)).collect();
    let mut poses = Vec::new();
    for _ in 0..dice.random_range(1..12) {
        for (joint, &slides) in joints.iter().zip(&slides) {
            poses.push(Transform::new(rotation(dice), if slides { vector(dice, 1.0) } else { joint.rest.translation }));
        }
    }
    let fps: f64 = [12.0, 24.0, 29.97, 30.0, 120.0, 1000.0][dice.random_range(0..6_usize)];
    let space = FileSpace::new([1.0, 0.01, 0.001, 0.0254][seed as usize % 4], Axis::ALL[seed as usize % 6]);
    Clip::new(Skeleton::new(joints).unwrap(), fps.recip(), poses).unwrap().with_file_space(space)
}

fn random_clips() -> impl Iterator<Item = (String, Clip)> {
    (0..SEEDS).map(|seed| (format!("seed {seed}"), random_clip(seed)))
}

fn read_in(space: FileSpace, format: Format, file: &[u8]) -> Motion {
    let mut options = ReadOptions::default();
    (options.unit, options.up) = (Some(space.metres_per_unit), Some(space.up));
    load_bytes(&format!("a.{}", format.extension()), file, &options).unwrap().motion
}

#[track_caller]
fn assert_alike(clip: &Clip, back: &Clip) {
    let distance = furthest(clip, back);
    assert!(distance < TOLERANCE, "{distance} m");
    assert!((clip.duration() - back.duration()).abs() < 1e-4, "{} s for {} s", back.duration(), clip.duration());
}

#[test]
fn bvh_keeps_any_skeleton_in_any_unit_and_axes() {
    check_each(random_clips(), |clip| {
        assert_alike(clip, &clip_of(read_in(clip.file_space(), Format::Bvh, &written(clip, Format::Bvh))));
    });
}

#[test]
fn gltf_keeps_any_skeleton() {
    check_each(random_clips(), |clip| {
        for format in [Format::Glb, Format::Gltf] {
            assert_alike(clip, &clip_of(read_in(FileSpace::METRES, format, &written(clip, format))));
        }
    });
}

#[test]
fn tables_keep_any_skeletons_points() {
    check_each(random_clips(), |clip| {
        for format in [Format::Csv, Format::Trc] {
            let mut options = ReadOptions::default();
            options.layout = Some("none".into());
            let loaded = load_bytes(&format!("a.{}", format.extension()), &written(clip, format), &options);
            let (Motion::Take(back), take) = (loaded.unwrap().motion, clip.to_take()) else { panic!() };
            assert_eq!((back.names().len(), back.frame_count()), (take.names().len(), take.frame_count()), "{format}");
            // TRC has no quoting, so its names lose their spaces and marks.
            assert!(format == Format::Trc || back.names() == take.names(), "{:?}", back.names());
            assert!((back.duration() - take.duration()).abs() < 1e-4, "{format}");
            for frame in 0..take.frame_count() {
                for (a, b) in take.positions(frame).iter().zip(back.positions(frame)) {
                    // Trackers write a lost point as zeros.
                    assert!(a.distance(*b) < TOLERANCE || *a == Vec3::ZERO, "{format}, frame {frame}: {b} for {a}");
                }
            }
        }
    });
}

#[test]
fn vrma_keeps_a_humanoid_of_any_proportions_in_any_pose() {
    check_each((0..8).map(|seed| (format!("seed {seed}"), seed)), |&seed| {
        let dice = &mut dice(seed);
        let factors: Vec<f32> = (0..32).map(|_| dice.random_range(0.8..1.25)).collect();
        let body = stretched(&Action::Stand.clip(0.2, 30.0), |joint| factors[joint]);
        let clip = changed(&body, |_, pose| pose.iter_mut().for_each(|joint| joint.rotation = rotation(dice)));
        let back = clip_of(read("a.vrma", written(&clip, Format::Vrma)).unwrap().motion);
        assert_eq!(back.frame_count(), clip.frame_count());
        for (a, b) in clip.points().zip(back.points()) {
            for (landmark, _) in back.skeleton().humanoid().iter() {
                assert!(a[landmark].distance(b[landmark]) < TOLERANCE, "{landmark}");
            }
        }
    });
}
