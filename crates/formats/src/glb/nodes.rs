//! For a viewer that poses a character's glTF itself.

use glam::Vec3;
use posewright_core::Transform;

use crate::Character;
use crate::gltf::GltfDocument;

/// The tie between a character's joints and the nodes of the file that [`write_into`](super::write_into) gives.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct NodeRig {
    /// For each joint, its node's index.
    pub nodes: Vec<usize>,
    /// For each joint, its node's own scale.
    pub scales: Vec<Vec3>,
    /// The length of the file's unit.
    pub metres_per_unit: f32,
}

/// A character that is not from glTF has none: it is written in metres, with node `n` for joint `n` and no scales.
pub fn node_rig(character: &Character) -> Option<NodeRig> {
    let source = GltfDocument::of(character)?;
    let scales = source.rest.iter().map(|rest| rest.scale).collect();
    Some(NodeRig { nodes: source.nodes.clone(), scales, metres_per_unit: source.unit })
}

/// Each node's own translation and rotation, for one local pose of the character's skeleton.
pub fn node_pose(character: &Character, pose: &[Transform]) -> Vec<Transform> {
    GltfDocument::of(character).map_or_else(|| pose.to_vec(), |source| source.node_pose(pose))
}
