//! A character's own document, kept so that a clip can be written into it.

use posewright_core::{Character, Transform};
use serde_json::Value;

use super::scale::{Baking, Trs};

/// Which of the VRM extensions a document has.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Vrm {
    /// `VRM`: an avatar that faces -Z.
    V0,
    /// `VRMC_vrm`.
    V1,
    /// `VRMC_vrm_animation`.
    Animation,
}

impl Vrm {
    /// With the names of their extensions. A file that has both versions of the avatar is read as 1.0.
    pub const ALL: [(Self, &str); 3] =
        [(Self::V1, "VRMC_vrm"), (Self::V0, "VRM"), (Self::Animation, "VRMC_vrm_animation")];
}

/// A glTF document with all that it refers to, and the tie between its nodes and a skeleton's joints.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct GltfDocument {
    /// An object, as the file had it.
    pub json: Value,
    /// The bytes of each of `buffers`, cut to its `byteLength`. A placeholder that has no data is empty.
    pub buffers: Vec<Vec<u8>>,
    /// For each of `images`, the bytes that its `uri` gave. It has none if it lies in a buffer view or was not found.
    pub images: Vec<Option<Vec<u8>>>,
    /// The chunks of a binary file that are neither its document nor its buffer, with their headers.
    pub other_chunks: Vec<u8>,
    /// For each joint, its node. A joint's parent is its node's parent.
    pub nodes: Vec<usize>,
    /// For each joint, its node's own transform at rest. A `matrix` has been taken apart.
    pub rest: Vec<Trs>,
    /// For each joint, its parent.
    pub parents: Vec<Option<usize>>,
    /// Metres to one of the file's units: 1, unless the user said otherwise.
    pub unit: f32,
    pub vrm: Option<Vrm>,
}

impl GltfDocument {
    /// The document that `character` was read from, if that was glTF.
    pub fn of(character: &Character) -> Option<&Self> {
        character.document()
    }

    /// For each node, its joint.
    pub fn joints_by_node(&self) -> Vec<Option<usize>> {
        let mut joints = vec![None; self.json["nodes"].as_array().map_or(0, Vec::len)];
        self.nodes.iter().enumerate().for_each(|(joint, &node)| joints[node] = Some(joint));
        joints
    }

    /// Turns one local pose of the skeleton into each node's own translation and rotation, for use with its rest scale.
    ///
    /// A joint at its rest offset gets its node's rest translation, to rounding, unless a scale above it is uneven.
    pub fn node_pose(&self, pose: &[Transform]) -> Vec<Transform> {
        let mut baking = Baking::new(&self.parents, self.unit);
        pose.iter()
            .zip(&self.rest)
            .enumerate()
            .map(|(joint, (&local, rest))| baking.unbake(joint, local, rest))
            .collect()
    }
}
