//! glTF 2.0, binary or text, out.
//!
//! Bad input gives [`io::ErrorKind::InvalidInput`], and nothing is written.

mod animation;
mod document;
mod existing;
pub(crate) mod fresh;
mod mesh;
mod morphs;
mod nodes;
mod options;
mod pack;
mod prune;

use std::io::{self, Write};

use posewright_core::{Clip, Mesh, Skeleton};
use serde_json::Value;

use crate::Character;
pub use nodes::{NodeRig, node_pose, node_rig};
pub use options::{GltfOptions, MorphTrack, ScaleTrack};

/// Writes `clip` as one skin and one animation, in metres with Y up. `meshes` may be empty.
pub fn write_new(clip: &Clip, meshes: &[Mesh], options: &GltfOptions, out: &mut dyn Write) -> io::Result<()> {
    fresh::document(clip.skeleton(), meshes, clip, options)?.write(options.binary, out)
}

/// Writes `character` with `clip`, which must have its joints, as one self-contained file.
///
/// A character from glTF or VRM keeps all that its file held, but for its clips. Any other is written anew.
pub fn write_into(character: &Character, clip: &Clip, options: &GltfOptions, out: &mut dyn Write) -> io::Result<()> {
    let skeleton = character.skeleton();
    if !have_same_joints(skeleton, clip.skeleton()) {
        return Err(invalid("the clip is on another skeleton than the character's; retarget it first"));
    }
    let document = match character.source() {
        Some(source) => existing::document(source, skeleton, clip, options)?,
        None => fresh::document(skeleton, character.meshes(), clip, options)?,
    };
    document.write(options.binary, out)
}

pub(crate) fn have_same_joints(one: &Skeleton, other: &Skeleton) -> bool {
    one.joint_count() == other.joint_count()
        && one.joints().iter().zip(other.joints()).all(|(a, b)| (&a.name, a.parent) == (&b.name, b.parent))
}

/// The items of an array. Anything else has none.
fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A whole number, which some exporters write as `3.0`.
fn index(value: &Value) -> Option<usize> {
    value.as_f64().filter(|number| *number >= 0.0 && number.fract() == 0.0).map(|number| number as usize)
}

pub(crate) fn invalid(cause: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, cause.into())
}
