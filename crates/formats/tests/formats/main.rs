//! The readers and writers, through their public interface.

mod asf;
mod bodies;
mod bvh;
mod c3d;
mod fbx;
mod glb;
mod glb_into;
mod gltf;
mod gltf_damage;
mod gltf_meshes;
mod humanoid_map;
mod json;
mod kinds;
mod markers;
mod ntu;
mod other_files;
mod points;
mod real;
mod tables;
mod vrma;

use posewright_core::{Axis, Clip, Take};
use posewright_formats::{Format, FormatError, FormatErrorKind, Motion, ReadOptions, read, read_bytes};

/// Reads a BVH's numbers as they stand.
fn raw() -> ReadOptions {
    let mut options = ReadOptions::default();
    (options.unit, options.up) = (Some(1.0), Some(Axis::Y));
    options
}

fn clip(text: impl AsRef<[u8]>, options: &ReadOptions) -> Clip {
    let Motion::Clip(clip) = read_bytes(text.as_ref(), Format::Bvh, options).unwrap().motion else { panic!() };
    clip
}

fn clip_in(file: &[u8], format: Format) -> Clip {
    let Motion::Clip(clip) = read_bytes(file, format, &ReadOptions::default()).unwrap().motion else { panic!() };
    clip
}

fn take(text: impl AsRef<[u8]>) -> Take {
    let Motion::Take(take) = read_bytes(text.as_ref(), Format::Csv, &raw()).unwrap().motion else { panic!() };
    take
}

fn bvh_text(clip: &Clip) -> String {
    let mut text = Vec::new();
    posewright_formats::bvh::write(clip, &mut text).unwrap();
    String::from_utf8(text).unwrap()
}

/// Writes `clip` and reads it back in the same space.
fn round_trip(original: &Clip) -> Clip {
    let mut options = raw();
    (options.unit, options.up) = (Some(original.file_space().metres_per_unit), Some(original.file_space().up));
    clip(bvh_text(original), &options)
}

/// The furthest that any joint of `a` gets from its namesake in `b`, in metres.
fn furthest(a: &Clip, b: &Clip) -> f32 {
    assert_eq!((a.frame_count(), a.frame_time()), (b.frame_count(), b.frame_time()));
    let places: Vec<usize> =
        a.skeleton().joints().iter().map(|joint| b.skeleton().find(&joint.name).unwrap()).collect();
    let in_frame = |frame| {
        let (a, b) = (a.world_pose(frame), b.world_pose(frame));
        a.iter().zip(&places).map(|(a, &place)| a.translation.distance(b[place].translation)).fold(0.0, f32::max)
    };
    (0..a.frame_count()).map(in_frame).fold(0.0, f32::max)
}

#[track_caller]
fn assert_refused(format: Format, text: &str, line: usize, cause: &str) {
    let error: FormatError = read_bytes(text.as_bytes(), format, &raw()).unwrap_err();
    assert!(
        error.line() == Some(line)
            && error.cause().contains(cause)
            && !(error.advice().is_empty() && error.remedies().is_empty()),
        "{error}"
    );
}

fn notes(format: Format, text: &str) -> String {
    format!("{:?}", read_bytes(text.as_bytes(), format, &ReadOptions::default()).unwrap().notes)
}

#[test]
fn a_file_is_read_by_its_extension() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("ARM.BVH");
    assert_eq!(read(&path, &raw()).unwrap_err().kind(), FormatErrorKind::Io);
    std::fs::write(&path, bvh::ARM).unwrap();
    assert_eq!(read(&path, &raw()).unwrap().format, Format::Bvh);
    assert_eq!(read(&path.with_extension("blend"), &raw()).unwrap_err().kind(), FormatErrorKind::Unsupported);
    let mut options = raw();
    options.fps = Some(0.0);
    assert_eq!(read(&path, &options).unwrap_err().kind(), FormatErrorKind::Options);
}
