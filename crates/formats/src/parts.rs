//! A character taken apart, so that a front end can send it to another process and have it back exactly.

use glam::{Quat, Vec3};
use posewright_core::{FileSpace, Mesh, Skeleton};
use serde_json::Value;

use crate::Character;
use crate::gltf::{GltfDocument, Trs, Vrm};

/// Everything in a [`Character`].
#[derive(Debug, Clone)]
pub struct CharacterParts {
    /// Its rest pose.
    pub skeleton: Skeleton,
    /// The clips in its file.
    pub clip_names: Vec<String>,
    /// The unit and axes of a clip on it.
    pub file_space: FileSpace,
    /// Its surfaces, unless the document holds them.
    pub meshes: Vec<Mesh>,
    /// The glTF that it was read from.
    pub document: Option<DocumentParts>,
}

/// A glTF document with all that it refers to.
#[derive(Debug, Clone)]
pub struct DocumentParts {
    /// Its JSON.
    pub json: Value,
    /// The bytes of each buffer.
    pub buffers: Vec<Vec<u8>>,
    /// The bytes of each image that lies outside the buffers.
    pub images: Vec<Option<Vec<u8>>>,
    /// The chunks of an extension's own.
    pub other_chunks: Vec<u8>,
    /// For each joint, its node.
    pub nodes: Vec<usize>,
    /// For each joint, its node's translation, rotation and scale at rest.
    pub rest: Vec<(Vec3, Quat, Vec3)>,
    /// For each joint, its parent.
    pub parents: Vec<Option<usize>>,
    /// Metres to one of its units.
    pub unit: f32,
    /// The name of its VRM extension.
    pub vrm: Option<String>,
}

impl From<&Character> for CharacterParts {
    fn from(character: &Character) -> Self {
        let document = GltfDocument::of(character).cloned().map(|source| {
            let GltfDocument { json, buffers, images, other_chunks, nodes, rest, parents, unit, vrm } = source;
            let rest = rest.iter().map(|node| (node.translation, node.rotation, node.scale)).collect();
            let vrm = Vrm::ALL.iter().find(|known| Some(known.0) == vrm).map(|known| known.1.to_owned());
            DocumentParts { json, buffers, images, other_chunks, nodes, rest, parents, unit, vrm }
        });
        Self {
            skeleton: character.skeleton().clone(),
            clip_names: character.clip_names().to_vec(),
            file_space: character.file_space(),
            meshes: if document.is_some() { Vec::new() } else { character.meshes().to_vec() },
            document,
        }
    }
}

impl CharacterParts {
    /// The character that these were taken from. They are not checked.
    pub fn assemble(self) -> Character {
        let character = match self.document {
            Some(DocumentParts { json, buffers, images, other_chunks, nodes, rest, parents, unit, vrm }) => {
                let node = |(translation, rotation, scale)| Trs { translation, rotation, scale };
                let rest = rest.into_iter().map(node).collect();
                let vrm = Vrm::ALL.iter().find(|known| Some(known.1) == vrm.as_deref()).map(|known| known.0);
                let source = GltfDocument { json, buffers, images, other_chunks, nodes, rest, parents, unit, vrm };
                Character::from_document(self.skeleton, source)
            }
            None => Character::new(self.skeleton, self.meshes),
        };
        character.with_clip_names(self.clip_names).with_file_space(self.file_space)
    }
}
