//! What must hold of every result. The fuzz targets share this file.

use posewright::internal::{load_bytes, write_clip};
use posewright::{Character, Clip, ReadOptions, Repaired, Vec3};
use posewright_formats::Format;

/// The formats that any clip can be written in. VRMA needs a humanoid, and VRM an avatar.
pub const WRITABLE: [Format; 5] = [Format::Bvh, Format::Csv, Format::Trc, Format::Glb, Format::Gltf];
/// A clip that stays within this many metres of the origin, at a rate that cameras have, must be readable once written.
const ORDINARY_REACH: f32 = 1e4;

fn positions(clip: &Clip) -> impl Iterator<Item = Vec3> {
    (0..clip.frame_count()).flat_map(|frame| clip.world_pose(frame)).map(|joint| joint.translation)
}

/// A clip checks its own local transforms, but their product may still overflow.
#[track_caller]
pub fn assert_finite(clip: &Clip) {
    assert!(positions(clip).all(Vec3::is_finite) && clip.duration().is_finite(), "a position or a time is not finite");
}

/// The clip and the report of a repair hold only numbers.
#[track_caller]
pub fn assert_repaired(repaired: &Repaired) {
    assert_finite(&repaired.clip);
    let is_share = |value: f32| (0.0..=1.0).contains(&value);
    assert!(repaired.report.verdicts.iter().all(|verdict| is_share(verdict.confidence)), "a confidence is no share");
    assert!(repaired.report.after.iter().all(|point| point.is_finite()), "a repaired point is not finite");
}

/// Whether `text` spells a value that is not a number.
pub fn spells_non_number(text: &[u8]) -> bool {
    text.split(|byte| !byte.is_ascii_alphanumeric()).any(|word| word == b"NaN" || word == b"inf")
}

/// Writing `clip` is refused, or gives a file with only numbers, which can be read again if it holds a skeleton.
#[track_caller]
pub fn assert_written_soundly(clip: &Clip, character: Option<&Character>, format: Format) {
    let mut file = Vec::new();
    if write_clip(
        &clip.clone().with_character(character.or(clip.character()).cloned()).unwrap(),
        format,
        &Default::default(),
        &mut file,
    )
    .is_err()
    {
        return;
    }
    let is_named_so = clip.skeleton().joints().iter().any(|joint| spells_non_number(joint.name.as_bytes()));
    if matches!(format, Format::Bvh | Format::Csv | Format::Trc) && !is_named_so {
        assert!(!spells_non_number(&file), "the {format} holds a value that is not a number");
    }
    let rest = clip.skeleton().rest_world().into_iter().map(|joint| joint.translation);
    let is_ordinary = (1e-4..=10.0).contains(&clip.frame_time())
        && positions(clip).chain(rest).all(|point| point.length() < ORDINARY_REACH);
    if is_ordinary && !matches!(format, Format::Csv | Format::Trc) {
        let read = load_bytes(&format!("written.{}", format.extension()), &file, &ReadOptions::default());
        assert!(read.is_ok(), "the {format} that was written is refused: {}", read.unwrap_err());
    }
}
