//! A skin for a skeleton.

use glam::{Vec2, Vec3};

/// Triangles bound to a skeleton's rest pose. The per-vertex arrays are equally long.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Mesh {
    /// In the world, with the skeleton at rest.
    pub positions: Vec<Vec3>,
    /// Of unit length, in the same space.
    pub normals: Vec<Vec3>,
    /// Texture coordinates, with the origin at the image's top left; the image repeats.
    pub uvs: Vec<Vec2>,
    /// The skeleton's joints that move each vertex; 0 where the weight is 0.
    pub joints: Vec<[u16; 4]>,
    /// Each of those joints' share. They sum to 1.
    pub weights: Vec<[f32; 4]>,
    /// Counter-clockwise, seen from outside.
    pub triangles: Vec<[u32; 3]>,
    /// How the surface looks.
    pub material: Material,
    /// The morph targets that move it.
    pub morphs: Vec<Morph>,
}

/// A morph target's share in one mesh.
#[derive(Debug, Clone, PartialEq)]
pub struct Morph {
    /// The same in every mesh that it moves.
    pub name: String,
    /// Each vertex that it moves, and how far at a weight of 1, in the world at rest.
    pub offsets: Vec<(u32, Vec3)>,
}

/// The names of the morph targets of `meshes`, each once.
pub fn morph_names(meshes: &[Mesh]) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    meshes
        .iter()
        .flat_map(|mesh| &mesh.morphs)
        .map(|morph| morph.name.clone())
        .filter(|name| seen.insert(name.clone()))
        .collect()
}

/// A matt surface.
#[derive(Debug, Clone, PartialEq)]
pub struct Material {
    /// Its name in a file.
    pub name: String,
    /// Linear RGB, which multiplies the texture.
    pub colour: [f32; 3],
    /// The surface's own pattern.
    pub texture: Option<Texture>,
}

impl Default for Material {
    fn default() -> Self {
        Self { name: String::new(), colour: [1.0; 3], texture: None }
    }
}

/// An image.
#[derive(Debug, Clone, PartialEq)]
pub struct Texture {
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// sRGB, row after row from the top.
    pub pixels: Vec<[u8; 3]>,
    /// For each pixel, whether the surface is cut away there, as between strands of hair. Empty if it is solid.
    pub holes: Vec<bool>,
}
