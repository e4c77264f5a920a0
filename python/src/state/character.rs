//! The stored form of a character.

use std::path::PathBuf;

use posewright::{Character, Quat, Skeleton};
use posewright_core::{Material, Mesh, Morph, Texture};
use posewright_formats::{CharacterParts, DocumentParts};
use serde::{Deserialize, Serialize};

use super::Stored;
use super::json::Json;
use super::motion::{Pose, Space, each, file_space, space};

#[derive(Serialize, Deserialize)]
pub struct First {
    skeleton: <Skeleton as Stored>::First,
    clip_names: Vec<String>,
    morph_names: Vec<String>,
    space: Space,
    meshes: Vec<StoredMesh>,
    document: Option<Document>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Added {
    t_pose: Vec<Pose>,
    /// For each mesh.
    morphs: Vec<AddedMesh>,
    other_chunks: Vec<u8>,
    file: Option<PathBuf>,
    is_resized: bool,
}

/// Its name, and how far it moves each vertex that it moves.
type StoredMorph = (String, Vec<(u32, [f32; 3])>);

/// Its morphs, and its texture's holes.
type AddedMesh = (Vec<StoredMorph>, Vec<bool>);

#[derive(Serialize, Deserialize)]
struct StoredMesh {
    positions: Vec<[f32; 3]>,
    normals: Vec<[f32; 3]>,
    uvs: Vec<[f32; 2]>,
    joints: Vec<[u16; 4]>,
    weights: Vec<[f32; 4]>,
    triangles: Vec<[u32; 3]>,
    material: String,
    colour: [f32; 3],
    texture: Option<(u32, u32, Vec<[u8; 3]>)>,
}

#[derive(Serialize, Deserialize)]
struct Document {
    json: Json,
    buffers: Vec<Vec<u8>>,
    images: Vec<Option<Vec<u8>>>,
    nodes: Vec<usize>,
    /// Each node's translation, rotation and scale.
    rest: Vec<([f32; 3], [f32; 4], [f32; 3])>,
    parents: Vec<Option<usize>>,
    unit: f32,
    vrm: Option<String>,
}

fn store_mesh(mesh: Mesh) -> (StoredMesh, AddedMesh) {
    let Mesh { positions, normals, uvs, joints, weights, triangles, material, morphs } = mesh;
    let Material { name: material, colour, texture } = material;
    let (positions, normals, uvs) = (each(&positions), each(&normals), each(&uvs));
    let (texture, holes) =
        texture.map(|Texture { width, height, pixels, holes }| ((width, height, pixels), holes)).unzip();
    let morph = |Morph { name, offsets }| (name, offsets.into_iter().map(|(at, by)| (at, by.into())).collect());
    let stored = StoredMesh { positions, normals, uvs, joints, weights, triangles, material, colour, texture };
    (stored, (morphs.into_iter().map(morph).collect(), holes.unwrap_or_default()))
}

fn restore_mesh((mesh, (morphs, holes)): (StoredMesh, AddedMesh)) -> Mesh {
    let StoredMesh { positions, normals, uvs, joints, weights, triangles, material: name, colour, texture } = mesh;
    let (positions, normals, uvs) = (each(&positions), each(&normals), each(&uvs));
    let texture = texture.map(|(width, height, pixels)| Texture { width, height, pixels, holes });
    let morph = |(name, offsets): StoredMorph| Morph {
        name,
        offsets: offsets.into_iter().map(|(at, by)| (at, by.into())).collect(),
    };
    let (material, morphs) = (Material { name, colour, texture }, morphs.into_iter().map(morph).collect());
    Mesh { positions, normals, uvs, joints, weights, triangles, material, morphs }
}

impl Stored for Character {
    type First = First;
    type Added = Added;

    fn store(&self) -> (First, Added) {
        let CharacterParts { skeleton, clip_names, file_space, meshes, document } = self.into();
        let ((skeleton, t_pose), (meshes, morphs)) = (skeleton.store(), meshes.into_iter().map(store_mesh).unzip());
        let other_chunks = document.as_ref().map(|parts| parts.other_chunks.clone()).unwrap_or_default();
        let document =
            document.map(|DocumentParts { json, buffers, images, nodes, rest, parents, unit, vrm, .. }| {
                let rest =
                    rest.into_iter().map(|(place, turn, scale)| (place.into(), turn.into(), scale.into())).collect();
                Document { json: Json(json), buffers, images, nodes, rest, parents, unit, vrm }
            });
        let morph_names = self.morph_names().to_vec();
        let first = First { skeleton, clip_names, morph_names, space: space(file_space), meshes, document };
        (
            first,
            Added { t_pose, morphs, other_chunks, file: self.file().map(Into::into), is_resized: self.is_resized() },
        )
    }

    fn restore(first: First, Added { t_pose, morphs, other_chunks, file, is_resized }: Added) -> Option<Self> {
        let document = first.document.map(|Document { json, buffers, images, nodes, rest, parents, unit, vrm }| {
            let rest =
                rest.into_iter().map(|(place, turn, scale)| (place.into(), Quat::from_array(turn), scale.into()));
            DocumentParts {
                json: json.0,
                buffers,
                images,
                other_chunks,
                nodes,
                rest: rest.collect(),
                parents,
                unit,
                vrm,
            }
        });
        let morphs = morphs.into_iter().chain(std::iter::repeat(AddedMesh::default()));
        let parts = CharacterParts {
            skeleton: Skeleton::restore(first.skeleton, t_pose)?,
            clip_names: first.clip_names,
            file_space: file_space(first.space)?,
            meshes: first.meshes.into_iter().zip(morphs).map(restore_mesh).collect(),
            document,
        };
        let character = file.iter().fold(parts.assemble(), |character, file| character.with_file(file));
        Some(if is_resized { character.clone().resized_from(&character) } else { character })
    }
}
