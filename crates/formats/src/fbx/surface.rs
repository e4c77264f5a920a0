//! The meshes that the skeleton carries, in the rest pose's world.

use std::collections::{BTreeMap, HashMap};

use glam::{DAffine3, DVec3, Vec2};
use posewright_core::{Material, Mesh, Morph, Note};
use ufbx::{BlendChannel, Node, Scene};

use super::maths::{affine, vector};
use super::rig::Armature;

/// The most triangles that are kept, instances counted: ten times a detailed game character's.
const MOST_TRIANGLES: usize = 2_000_000;
/// A vertex in this many blend shapes takes as much memory as one more triangle.
const SHAPES_PER_TRIANGLE: usize = 16;
/// The most texture pixels that are kept, over all materials.
const MOST_PIXELS: usize = 1 << 26;

/// A vertex of the file's with its skin applied.
#[derive(Clone, Copy)]
struct VertexBinding {
    /// From the geometry's space to the world at rest.
    matrix: DAffine3,
    joints: [u16; 4],
    weights: [f32; 4],
}

/// One mesh for each material. A node that has no skin and hangs on no joint is scenery, and is left out.
pub(super) fn read(scene: &Scene, rig: &Armature, notes: &mut Vec<Note>) -> Vec<Mesh> {
    let (mut by_material, mut triangles) = (BTreeMap::new(), 0);
    for node in scene.nodes.iter().filter(|node| node.visible) {
        let Some(source) = node.mesh.as_deref() else { continue };
        let carried = carried(node, rig);
        if carried.is_none() && source.skin_deformers.is_empty() {
            continue;
        }
        triangles += source.num_triangles.max(source.num_vertices) * (1 + shapes(source).count() / SHAPES_PER_TRIANGLE);
        if triangles > MOST_TRIANGLES {
            notes.push(Note::warning(format!("meshes past the first {MOST_TRIANGLES} triangles are left out")));
            break;
        }
        let in_place = VertexBinding::rigid(0, rig.space * affine(&node.geometry_to_world));
        let bound = |vertex| skinned(source, vertex, rig).or(carried).unwrap_or(in_place);
        let vertices: Vec<VertexBinding> = (0..source.num_vertices).map(bound).collect();
        for part in &source.material_parts {
            let material = node.materials.get(part.index as usize).map(|material| material.element.typed_id as usize);
            add_faces(by_material.entry(material).or_default(), source, &part.face_indices, &vertices);
        }
    }
    let mut pixels_left = MOST_PIXELS;
    let dressed = |(material, mesh): (Option<usize>, Mesh)| match material {
        Some(index) => Mesh { material: read_material(&scene.materials[index], &mut pixels_left), ..mesh },
        None => mesh,
    };
    by_material.into_iter().filter(|(_, mesh): &(_, Mesh)| !mesh.triangles.is_empty()).map(dressed).collect()
}

fn shapes(source: &ufbx::Mesh) -> impl Iterator<Item = &BlendChannel> {
    source.blend_deformers.iter().flat_map(|deformer| deformer.channels.iter().map(|channel| &**channel))
}

/// Maya puts its deformer's name and a full stop before a blend shape's own.
pub(super) fn shape_name(channel: &BlendChannel) -> String {
    let name: &str = &channel.element.name;
    let own = channel.target_shape.as_ref().map(|shape| &*shape.element.name);
    own.filter(|own| name.strip_suffix(own).is_some_and(|prefix| prefix.ends_with('.'))).unwrap_or(name).to_owned()
}

/// Adds the blend shapes of `source`. `copies` has the vertices of `mesh` that were made of each of its own.
fn add_morphs(mesh: &mut Mesh, source: &ufbx::Mesh, copies: &HashMap<usize, Vec<u32>>, vertices: &[VertexBinding]) {
    for (channel, shape) in shapes(source).filter_map(|channel| Some((channel, channel.target_shape.as_ref()?))) {
        let mut offsets = Vec::new();
        for (&vertex, &offset) in shape.offset_vertices.iter().zip(shape.position_offsets.iter()) {
            let Some(copies) = copies.get(&(vertex as usize)) else { continue };
            let offset = vertices[vertex as usize].matrix.transform_vector3(vector(offset)).as_vec3();
            offsets.extend(copies.iter().map(|&copy| (copy, offset)).filter(|_| offset.is_finite()));
        }
        mesh.morphs.push(Morph { name: shape_name(channel), offsets });
    }
}

impl VertexBinding {
    fn rigid(joint: usize, matrix: DAffine3) -> Self {
        Self { matrix, joints: [joint as u16, 0, 0, 0], weights: [1.0, 0.0, 0.0, 0.0] }
    }
}

/// The tie of a node's geometry to the nearest joint at or above it.
fn carried(node: &Node, rig: &Armature) -> Option<VertexBinding> {
    let mut matrix = affine(&node.geometry_to_node);
    for above in std::iter::successors(Some(node), |node| node.parent.as_deref()) {
        if let Some(joint) = rig.joint(above) {
            return Some(VertexBinding::rigid(joint, rig.rest[joint] * matrix));
        }
        matrix = affine(&above.node_to_parent) * matrix;
    }
    None
}

/// The tie of a vertex to its four heaviest joints, if it has any. ufbx lists the heaviest first.
fn skinned(source: &ufbx::Mesh, vertex: usize, rig: &Armature) -> Option<VertexBinding> {
    let skin = source.skin_deformers.first()?;
    let range = skin.vertices.get(vertex)?;
    let listed = skin.weights.get(range.weight_begin as usize..)?.iter().take(range.num_weights as usize);
    let pulls = listed.filter(|pull| pull.weight > 0.0 && pull.weight.is_finite()).filter_map(|pull| {
        let cluster = skin.clusters.get(pull.cluster_index as usize)?;
        Some((rig.joint(cluster.bone_node.as_ref()?)?, pull.weight, &cluster.geometry_to_bone))
    });
    let pulls = pulls.take(4);
    let total = Some(pulls.clone().map(|(_, weight, _)| weight).sum::<f64>()).filter(|total| total.is_normal())?;
    let mut bound = VertexBinding { matrix: DAffine3::ZERO, joints: [0; 4], weights: [0.0; 4] };
    for (slot, (joint, weight, to_bone)) in pulls.enumerate() {
        let (matrix, share) = (rig.rest[joint] * affine(to_bone), weight / total);
        bound.matrix.matrix3 += matrix.matrix3 * share;
        bound.matrix.translation += matrix.translation * share;
        if share as f32 > 0.0 {
            (bound.joints[slot], bound.weights[slot]) = (joint as u16, share as f32);
        }
    }
    Some(bound)
}

/// Adds `faces` as triangles. Corners that agree in vertex, normal and texture coordinate become one vertex.
fn add_faces(mesh: &mut Mesh, source: &ufbx::Mesh, faces: &[u32], vertices: &[VertexBinding]) {
    let (mut corners, mut known) = (vec![0; 3 * source.max_face_triangles], HashMap::new());
    let mut copies: HashMap<usize, Vec<u32>> = HashMap::new();
    let (normals, uvs) = (&source.vertex_normal, &source.vertex_uv);
    for face in faces.iter().filter_map(|&face| source.faces.get(face as usize)) {
        let count = ufbx::triangulate_face(&mut corners, source, *face) as usize;
        for triangle in corners.chunks_exact(3).take(count) {
            let mut is_mirrored = false;
            let added = [0, 1, 2].map(|side| {
                let corner = triangle[side] as usize;
                let vertex = *source.vertex_indices.get(corner)? as usize;
                let bound = vertices.get(vertex)?;
                let position = bound.matrix.transform_point3(vector(*source.vertices.get(vertex)?)).as_vec3();
                let normal = normals.indices.get(corner).and_then(|&at| normals.values.get(at as usize));
                let normal = normal.map_or(DVec3::Y, |normal| vector(*normal));
                let uv = uvs.indices.get(corner).and_then(|&at| uvs.values.get(at as usize));
                // FBX counts from the image's bottom.
                let uv = uv.map(|uv| Vec2::new(uv.x as f32, 1.0 - uv.y as f32)).filter(|uv| uv.is_finite());
                let uv = uv.unwrap_or_default();
                is_mirrored = bound.matrix.matrix3.determinant() < 0.0;
                let key = (vertex, normal.as_vec3().to_array().map(f32::to_bits), uv.to_array().map(f32::to_bits));
                let add = || {
                    if !source.blend_deformers.is_empty() {
                        copies.entry(vertex).or_default().push(mesh.positions.len() as u32);
                    }
                    let to_world = bound.matrix.matrix3.try_inverse().unwrap_or_default().transpose();
                    mesh.positions.push(position);
                    mesh.normals.push((to_world * normal).normalize_or(DVec3::Y).as_vec3());
                    mesh.uvs.push(uv);
                    mesh.joints.push(bound.joints);
                    mesh.weights.push(bound.weights);
                    mesh.positions.len() as u32 - 1
                };
                position.is_finite().then(|| *known.entry(key).or_insert_with(add))
            });
            if let [Some(a), Some(b), Some(c)] = added {
                mesh.triangles.push(if is_mirrored { [a, c, b] } else { [a, b, c] });
            }
        }
    }
    add_morphs(mesh, source, &copies, vertices);
}

fn read_material(material: &ufbx::Material, pixels_left: &mut usize) -> Material {
    let base = &material.pbr.base_color;
    let files = base.texture.iter().flat_map(|texture| &texture.file_textures);
    let texture = files.take(1).filter(|_| *pixels_left > 0).find_map(|file| crate::gltf::decode_image(&file.content));
    // Programs keep other things than opacity in a colour map's fourth channel.
    let texture = texture.map(|texture| posewright_core::Texture { holes: Vec::new(), ..texture });
    *pixels_left = pixels_left.saturating_sub(texture.as_ref().map_or(0, |texture| texture.pixels.len()));
    // In FBX a texture stands in for the colour, and does not multiply it.
    let stated = [base.value_vec4.x, base.value_vec4.y, base.value_vec4.z].map(|part| part.clamp(0.0, 1.0) as f32);
    let is_used = base.has_value && texture.is_none() && stated.iter().all(|part| part.is_finite());
    Material { name: material.element.name.to_string(), colour: if is_used { stated } else { [1.0; 3] }, texture }
}
