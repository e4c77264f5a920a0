//! glTF 2.0, binary or text, out.
//!
//! Bad input gives [`io::ErrorKind::InvalidInput`], and nothing is written.

mod animation;
mod document;
mod existing;
pub(crate) mod fresh;
mod mesh;
mod nodes;
mod options;
mod pack;
mod prune;

use std::io::{self, Write};

use posewright_core::{Clip, Mesh};

use crate::gltf::GltfDocument;
use crate::{Character, Named};
pub(crate) use animation::unbaked;
pub(crate) use document::invalid;
pub(crate) use mesh::encode_png;
pub use nodes::{NodeRig, node_pose, node_rig};
pub use options::GltfOptions;

/// Writes `clip` as one skin and one animation, in metres with Y up. `meshes` may be empty.
pub fn write_new(clip: &Clip, meshes: &[Mesh], options: &GltfOptions, out: &mut dyn Write) -> io::Result<()> {
    fresh::document(clip.skeleton(), meshes, &[(&options.name, clip)], options)?.write(options.binary, out)
}

/// Writes `character` with `clip`, which must have its joints, as one self-contained file.
///
/// A character from glTF or VRM keeps all that its file held, but for its clips. Any other is written anew.
pub fn write_into(character: &Character, clip: &Clip, options: &GltfOptions, out: &mut dyn Write) -> io::Result<()> {
    write_set(character, &[(&options.name, clip)], options, out)
}

/// As [`write_into`], with any number of clips.
pub fn write_set(character: &Character, clips: &[Named], options: &GltfOptions, out: &mut dyn Write) -> io::Result<()> {
    let skeleton = character.skeleton();
    if !clips.iter().all(|clip| skeleton.has_same_joints(clip.1.skeleton())) {
        return Err(invalid("the clip is on another skeleton than the character's; retarget it first"));
    }
    let document = match GltfDocument::of(character) {
        Some(source) => existing::document(source, skeleton, clips, options)?,
        None => fresh::document(skeleton, character.meshes(), clips, options)?,
    };
    document.write(options.binary, out)
}
