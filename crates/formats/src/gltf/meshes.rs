//! A document's surfaces, in the world at rest and bound to its skeleton.

use std::sync::Arc;

use glam::{Mat3, Mat4, Vec3};
use posewright_core::{Mesh, Morph};
use serde_json::Value;

use super::accessor::Accessors;
use super::container::{item, list, whole};
use super::material::Materials;
use super::nodes::Nodes;
use super::source::GltfDocument;

/// The numbers that a [`Mesh`] holds for each vertex.
const VERTEX_NUMBERS: usize = 14;

/// A mesh, and the file of its texture.
pub(crate) type Surface = (Mesh, Option<Arc<[u8]>>);

/// One for each of a skin's joints.
pub(crate) fn inverse_binds(source: &GltfDocument, skin: &Value) -> Option<Vec<Mat4>> {
    binds_of(&Accessors::new(&source.json, &source.buffers), skin)
}

fn binds_of(accessors: &Accessors, skin: &Value) -> Option<Vec<Mat4>> {
    let count = list(&skin["joints"]).len();
    accessors.spend(count).ok()?;
    let Some(matrices) = skin.get("inverseBindMatrices") else { return Some(vec![Mat4::IDENTITY; count]) };
    Some(accessors.floats::<16>(matrices).ok()?.get(..count)?.iter().map(Mat4::from_cols_array).collect())
}

/// One for each primitive that the skeleton moves. Those that are compressed, damaged or unseen are left out.
///
/// Those that are `for_export` have their textures as files and not as pixels.
pub(crate) fn surfaces(source: &GltfDocument, for_export: bool) -> Vec<Surface> {
    let Ok(nodes) = Nodes::read(&source.json) else { return Vec::new() };
    let accessors = Accessors::new(&source.json, &source.buffers);
    let scene = RestScene { json: &source.json, accessors: &accessors, world: nodes.world(source.unit) };
    let (joint_of, mut materials) = (source.joints_by_node(), Materials::new(source, &accessors, for_export));
    let mut meshes = Vec::new();
    for &node in nodes.order.iter().filter(|&&node| nodes.shown[node]) {
        let Ok((_, mesh)) = item(&source.json, "meshes", &nodes.json[node]["mesh"]) else { continue };
        let carrier =
            std::iter::successors(Some(node), |&below| nodes.parents[below]).find_map(|above| joint_of[above]);
        let rigid = carrier.map(|joint| SkinJoint { joint: joint as u16, to_world: scene.world[node] });
        let skin = scene.skin(&nodes.json[node]["skin"], &joint_of);
        let morphs = list(nodes.json[node].get("weights").unwrap_or(&mesh["weights"]));
        let targets = super::morphs::targets_of(&source.json, node);
        for primitive in list(&mesh["primitives"]) {
            let skin = skin.as_deref().filter(|_| primitive["attributes"].get("JOINTS_0").is_some());
            meshes.extend(scene.primitive(primitive, (morphs, &targets), skin, rigid, &mut materials));
        }
    }
    meshes
}

/// A joint, and what takes a vertex that it alone moves to its place at rest.
#[derive(Debug, Clone, Copy)]
struct SkinJoint {
    joint: u16,
    to_world: Mat4,
}

/// For one vertex, four indices into a list of bones with their weights, which sum to 1.
type Influences = [(usize, f32); 4];
const FIRST_BONE: Influences = [(0, 1.0), (0, 0.0), (0, 0.0), (0, 0.0)];

struct RestScene<'a> {
    json: &'a Value,
    accessors: &'a Accessors<'a>,
    /// Each node's matrix at rest.
    world: Vec<Mat4>,
}

impl RestScene<'_> {
    fn skin(&self, reference: &Value, joint_of: &[Option<usize>]) -> Option<Vec<SkinJoint>> {
        let skin = item(self.json, "skins", reference).ok()?.1;
        let joints = list(&skin["joints"]);
        let inverse_binds = binds_of(self.accessors, skin)?;
        let bone = |(index, node): (usize, &Value)| {
            let (node, inverse_bind) = (whole(node)?, inverse_binds[index]);
            Some(SkinJoint { joint: (*joint_of.get(node)?)? as u16, to_world: self.world[node] * inverse_bind })
        };
        joints.iter().enumerate().map(bone).collect::<Option<Vec<SkinJoint>>>().filter(|bones| !bones.is_empty())
    }

    fn primitive(
        &self,
        primitive: &Value,
        (morphs, targets): (&[Value], &[(String, f32)]),
        skin: Option<&[SkinJoint]>,
        rigid: Option<SkinJoint>,
        materials: &mut Materials,
    ) -> Option<Surface> {
        let bones = skin.or(rigid.as_ref().map(std::slice::from_ref))?;
        let attributes = &primitive["attributes"];
        // Draco leaves its accessors without data.
        let stored = item(self.json, "accessors", &attributes["POSITION"]).ok()?.1;
        stored.get("bufferView").or(stored.get("sparse"))?;
        let positions = self.morphed(primitive, "POSITION", morphs)?;
        let normals = self.morphed(primitive, "NORMAL", morphs).unwrap_or_default();
        let influences =
            if skin.is_some() { self.influences(attributes, positions.len(), bones.len())? } else { vec![] };
        let triangles = self.triangles(primitive, positions.len())?;
        self.accessors.spend(VERTEX_NUMBERS * positions.len().min(3 * triangles.len())).ok()?;
        let (material, uvs, file) = materials.of(primitive)?;
        let offsets = |target: &Value| self.accessors.floats::<3>(&target["POSITION"]).unwrap_or_default();
        let offsets: Vec<_> = list(&primitive["targets"]).iter().take(targets.len()).map(offsets).collect();

        // Primitives often share one list of vertices, so each keeps only those that it uses.
        let mut mesh = Mesh { material, ..Mesh::default() };
        mesh.morphs.extend(targets.iter().map(|target| Morph { name: target.0.clone(), offsets: Vec::new() }));
        let (mut kept, mut mirrored) = (vec![None; positions.len()], Vec::new());
        for triangle in triangles {
            let [a, b, c] = triangle.map(|vertex| {
                *kept[vertex].get_or_insert_with(|| {
                    let shares = influences.get(vertex).unwrap_or(&FIRST_BONE);
                    let matrix: Mat4 = shares.iter().map(|&(bone, weight)| bones[bone].to_world * weight).sum();
                    let (linear, normal) = (Mat3::from_mat4(matrix), normals.get(vertex).copied().unwrap_or_default());
                    mirrored.push(linear.determinant() < 0.0);
                    for (morph, offsets) in mesh.morphs.iter_mut().zip(&offsets) {
                        let offset = offsets.get(vertex).filter(|&&offset| offset != [0.0; 3]);
                        morph
                            .offsets
                            .extend(offset.map(|&offset| (mesh.positions.len() as u32, linear * Vec3::from(offset))));
                    }
                    mesh.positions.push(linear * positions[vertex] + matrix.w_axis.truncate());
                    mesh.normals.push(linear.try_inverse().map_or(Vec3::ZERO, |undo| undo.transpose() * normal));
                    mesh.uvs.push(uvs.get(vertex).copied().unwrap_or_default());
                    mesh.joints.push(shares.map(|(bone, weight)| if weight > 0.0 { bones[bone].joint } else { 0 }));
                    mesh.weights.push(shares.map(|(_, weight)| weight));
                    mesh.positions.len() as u32 - 1
                })
            });
            mesh.triangles.push(if mirrored[a as usize] { [a, c, b] } else { [a, b, c] });
        }
        complete_normals(&mut mesh);
        mesh.morphs.retain(|morph| !morph.offsets.is_empty());
        (!mesh.triangles.is_empty() && mesh.positions.iter().all(|position| position.is_finite()))
            .then_some((mesh, file))
    }

    /// An attribute with the morph targets at their default `weights`.
    fn morphed(&self, primitive: &Value, attribute: &str, weights: &[Value]) -> Option<Vec<Vec3>> {
        let base = self.accessors.floats(primitive["attributes"].get(attribute)?).ok()?;
        let mut values: Vec<Vec3> = base.into_iter().map(Vec3::from_array).collect();
        for (target, weight) in list(&primitive["targets"]).iter().zip(weights) {
            let Some(weight) = weight.as_f64().filter(|&weight| weight != 0.0) else { continue };
            for (value, change) in values.iter_mut().zip(self.accessors.floats(&target[attribute]).unwrap_or_default())
            {
                *value += Vec3::from_array(change) * weight as f32;
            }
        }
        Some(values)
    }

    /// Each vertex's four strongest bones, from all the sets that it has.
    fn influences(&self, attributes: &Value, vertices: usize, bones: usize) -> Option<Vec<Influences>> {
        let mut all = vec![[(0, 0.0_f32); 4]; vertices];
        for set in 0.. {
            let Some(joints) = attributes.get(format!("JOINTS_{set}")) else { break };
            let joints = self.accessors.indices::<4>(joints).ok()?;
            let weights = self.accessors.floats::<4>(&attributes[format!("WEIGHTS_{set}")]).ok()?;
            for ((strongest, joints), weights) in all.iter_mut().zip(joints).zip(weights) {
                for (bone, weight) in joints.into_iter().zip(weights) {
                    if weight > strongest[3].1 && (bone as usize) < bones {
                        let rank = strongest.partition_point(|share| share.1 >= weight);
                        strongest.copy_within(rank..3, rank + 1);
                        strongest[rank] = (bone as usize, weight);
                    }
                }
            }
        }
        for shares in &mut all {
            let sum: f32 = shares.iter().map(|&(_, weight)| weight).sum();
            *shares = if sum.is_normal() { shares.map(|(bone, weight)| (bone, weight / sum)) } else { FIRST_BONE };
        }
        Some(all)
    }

    /// Points and lines give none.
    fn triangles(&self, primitive: &Value, vertices: usize) -> Option<Vec<[usize; 3]>> {
        const TRIANGLES: usize = 4;
        const STRIP: usize = 5;
        const FAN: usize = 6;
        let corners: Vec<usize> = match primitive.get("indices") {
            Some(indices) => self.accessors.indices(indices).ok()?.into_iter().map(|[index]| index as usize).collect(),
            None => (0..vertices).collect(),
        };
        if corners.iter().any(|&corner| corner >= vertices) {
            return None;
        }
        let runs = corners.windows(3);
        match whole(&primitive["mode"]).unwrap_or(TRIANGLES) {
            TRIANGLES => Some(corners.as_chunks().0.to_vec()),
            STRIP => Some(runs.enumerate().map(|(at, run)| [run[0], run[1 + at % 2], run[2 - at % 2]]).collect()),
            FAN => Some(runs.map(|run| [run[1], run[2], corners[0]]).collect()),
            _ => None,
        }
    }
}

/// Makes every normal of unit length, and gives a vertex that has none the mean of its triangles'.
fn complete_normals(mesh: &mut Mesh) {
    let mut from_faces = vec![Vec3::ZERO; mesh.positions.len()];
    for triangle in &mesh.triangles {
        let [a, b, c] = triangle.map(|vertex| mesh.positions[vertex as usize]);
        triangle.iter().for_each(|&vertex| from_faces[vertex as usize] += (b - a).cross(c - a));
    }
    for (normal, from_faces) in mesh.normals.iter_mut().zip(from_faces) {
        *normal = normal.try_normalize().unwrap_or_else(|| from_faces.normalize_or(Vec3::Y));
    }
}
