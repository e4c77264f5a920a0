//! What holds of any input, on seeded cases. The files in `files/` are made from the procedural examples.

mod cuts;
mod invariance;
mod limits;
mod odd;
mod round_trips;
mod saved;
mod sound;

use std::path::{Path, PathBuf};

use posewright::project::SaveOptions;
use posewright::{Clip, Error, Motion, Quat, ReadOptions, Skeleton, Transform, Vec3};
use posewright_formats::{Format, Loaded};
use rand::RngExt;
use rand_pcg::Pcg64Mcg;

fn dice(seed: u64) -> Pcg64Mcg {
    rand::SeedableRng::seed_from_u64(seed)
}

fn vector(dice: &mut Pcg64Mcg, reach: f32) -> Vec3 {
    Vec3::from_array(std::array::from_fn(|_| dice.random_range(-reach..=reach)))
}

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/properties/files").join(name)
}

fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<Loaded, Error> {
    posewright::internal::load_bytes(name, bytes.as_ref(), &ReadOptions::default())
}

fn written(clip: &Clip, format: Format) -> Vec<u8> {
    let mut file = Vec::new();
    posewright::internal::write_clip(clip, format, &SaveOptions::default(), &mut file).unwrap();
    file
}

fn clip_of(motion: Motion) -> Clip {
    let Motion::Clip(clip) = motion else { panic!("these are points") };
    clip
}

fn blend(clips: [&Clip; 2], weights: &posewright::Weights) -> Result<Clip, Error> {
    Ok(posewright::register(clips, &Default::default())?.blend(weights, &Default::default())?.clip)
}

/// `clip` with every pose changed, given its frame.
fn changed(clip: &Clip, mut change: impl FnMut(usize, &mut [Transform])) -> Clip {
    let mut poses = clip.all_poses().to_vec();
    poses.chunks_exact_mut(clip.skeleton().joint_count()).enumerate().for_each(|(frame, pose)| change(frame, pose));
    clip.with_poses(poses).unwrap()
}

/// `clip` turned about the vertical and moved along the floor.
fn placed(clip: &Clip, heading: f32, place: Vec3) -> Clip {
    changed(clip, |_, pose| pose[0] = Transform::new(Quat::from_rotation_y(heading), place) * pose[0])
}

/// `clip` with each joint's offset multiplied, at rest and in motion. It stays the same humanoid.
fn stretched(clip: &Clip, factor: impl Fn(usize) -> f32) -> Clip {
    let mut joints = clip.skeleton().joints().to_vec();
    joints.iter_mut().enumerate().for_each(|(index, joint)| joint.rest.translation *= factor(index));
    let skeleton = Skeleton::new(joints).unwrap().with_humanoid(clip.skeleton().humanoid());
    let poses = clip.poses().flat_map(|pose| pose.iter().enumerate());
    let poses = poses.map(|(index, local)| Transform::new(local.rotation, local.translation * factor(index)));
    Clip::new(skeleton, clip.frame_time(), poses.collect()).unwrap()
}

/// The furthest that any joint of `a` gets from its namesake in `b`, in metres. Bone ends are left out.
#[track_caller]
fn furthest(a: &Clip, b: &Clip) -> f32 {
    assert_eq!(a.frame_count(), b.frame_count());
    let joints = a.skeleton().joints().iter().enumerate().filter(|(_, joint)| !joint.is_end);
    let pairs: Vec<_> = joints.map(|(index, joint)| (index, b.skeleton().find(&joint.name).unwrap())).collect();
    let in_frame = |frame| {
        let (a, b) = (a.world_pose(frame), b.world_pose(frame));
        pairs.iter().map(|&(i, j)| a[i].translation.distance(b[j].translation)).max_by(f32::total_cmp).unwrap()
    };
    (0..a.frame_count()).map(in_frame).max_by(f32::total_cmp).unwrap()
}

/// Runs every case though some fail, and then names those.
fn check_each<T>(cases: impl IntoIterator<Item = (String, T)>, check: impl Fn(&T)) {
    let fails = |case: &T| std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| check(case))).is_err();
    let failed = cases.into_iter().filter(|(_, case)| fails(case)).inspect(|(name, _)| eprintln!("^ {name}"));
    let failed: Vec<String> = failed.map(|(name, _)| name).collect();
    assert!(failed.is_empty(), "{failed:#?}");
}

/// Its sources are named by their places, from `0`.
fn library_of(clips: &[Clip]) -> posewright::Library {
    let mut builder = posewright_library::LibraryBuilder::new();
    clips.iter().enumerate().for_each(|(index, clip)| builder.add_clip(&index.to_string(), clip).unwrap());
    builder.build().unwrap()
}
