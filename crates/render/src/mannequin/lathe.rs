//! Closed wooden shapes, each a stack of rings.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};
use posewright_core::Mesh;

use super::wood;

/// The width of one tile of grain on a part, in widths of that part.
const GRAIN_TILE: f32 = 1.5;

/// Two joints, and the second's share of a vertex.
pub type SkinWeight = (usize, usize, f32);

/// Binds a whole part to one joint.
pub fn rigid(joint: usize) -> impl Fn(Vec3) -> SkinWeight {
    move |_| (joint, joint, 0.0)
}

/// Where a part lies: an origin and three right-handed unit axes. Its rings are stacked along `along`.
#[derive(Clone, Copy)]
pub struct PartAxes {
    /// In the world.
    pub origin: Vec3,
    /// The way of a ring's width.
    pub wide: Vec3,
    /// The way from ring to ring.
    pub along: Vec3,
    /// The way of a ring's depth.
    pub deep: Vec3,
}

impl PartAxes {
    /// With `wide` as near to the one given as it can be. Any directions will do, even none.
    pub fn new(origin: Vec3, along: Vec3, wide: Vec3) -> Self {
        let along = along.normalize_or(Vec3::Y);
        let across = wide.normalize_or_zero().reject_from_normalized(along);
        let wide = if across.length() > 0.01 { across.normalize() } else { along.any_orthonormal_vector() };
        Self { origin, wide, along, deep: wide.cross(along) }
    }

    /// The point with these coordinates, in the world.
    pub fn at(&self, wide: f32, along: f32, deep: f32) -> Vec3 {
        self.origin + self.wide * wide + self.along * along + self.deep * deep
    }
}

/// A cross-section: its place along the part, half its width, half its depth, and its shift in depth.
pub type Ring = [f32; 4];

/// A part's shape. The first and last rings close it to a point.
pub struct Loft<'a> {
    /// In order along the part.
    pub rings: &'a [Ring],
    /// The metres in one unit of a ring's place, its width, and its depth and shift.
    pub scale: [f32; 3],
    /// The vertices in a ring.
    pub sides: usize,
    /// 1 for an ellipse; less is squarer.
    pub roundness: f32,
}

/// The parts made so far.
#[derive(Default)]
pub struct WoodenParts {
    grained: Mesh,
    stained: Mesh,
}

impl WoodenParts {
    /// A part in pale wood.
    pub fn part(&mut self, axes: PartAxes, shape: &Loft, bind: impl Fn(Vec3) -> SkinWeight) {
        add_loft(&mut self.grained, axes, shape, &bind);
    }

    /// A part in the joints' darker wood.
    pub fn dark_part(&mut self, axes: PartAxes, shape: &Loft, bind: impl Fn(Vec3) -> SkinWeight) {
        add_loft(&mut self.stained, axes, shape, &bind);
    }

    pub fn ball(&mut self, centre: Vec3, radius: f32, sides: usize, joint: usize) {
        let shape = Loft { rings: &sphere(sides / 2 + 1), scale: [radius; 3], sides, roundness: 1.0 };
        self.dark_part(PartAxes::new(centre, Vec3::Y, Vec3::X), &shape, rigid(joint));
    }

    /// A swelling, tapered limb that stops short of the balls at its ends.
    pub fn limb(&mut self, [from, to]: [Vec3; 2], [thick, thin]: [f32; 2], sides: usize, joint: usize) {
        let length = from.distance(to);
        let (start, end) = ((0.5 * thick).min(0.2 * length), length - (0.55 * thin).min(0.2 * length));
        let outline = [
            (0.0, 0.0),
            (0.0, 0.68 * thick),
            (0.07, 0.92 * thick),
            (0.28, thick),
            (0.62, 0.5 * (thick + thin)),
            (0.95, thin),
            (1.0, 0.8 * thin),
            (1.0, 0.0),
        ];
        let outline = outline.map(|(share, radius)| (start + share * (end - start), radius));
        add_rod(&mut self.grained, [from, to], &outline, sides, joint);
    }

    /// A small rod with blunt ends.
    pub fn peg(&mut self, [from, to]: [Vec3; 2], [thick, thin]: [f32; 2], sides: usize, joint: usize) {
        let length = from.distance(to);
        let outline = [(-0.5 * thick, 0.0), (0.08 * length, thick), (0.92 * length, thin), (length + 0.5 * thin, 0.0)];
        add_rod(&mut self.grained, [from, to], &outline, sides, joint);
    }

    pub fn finish(self) -> Vec<Mesh> {
        let meshes =
            [Mesh { material: wood::grained(), ..self.grained }, Mesh { material: wood::stained(), ..self.stained }];
        meshes.into_iter().filter(|mesh| !mesh.triangles.is_empty()).collect()
    }
}

/// The rings of a unit sphere.
pub fn sphere(bands: usize) -> Vec<Ring> {
    let ring = |(sin, cos): (f32, f32)| [-cos, sin, sin, 0.0];
    (0..=bands).map(|band| ring((PI * band as f32 / bands as f32).sin_cos())).collect()
}

/// Adds a round part on one joint. `outline` has each ring's distance from `from` towards `to`, and its radius.
pub fn add_rod(mesh: &mut Mesh, [from, to]: [Vec3; 2], outline: &[(f32, f32)], sides: usize, joint: usize) {
    let rings: Vec<Ring> = outline.iter().map(|&(along, radius)| [along, radius, radius, 0.0]).collect();
    let shape = Loft { rings: &rings, scale: [1.0; 3], sides, roundness: 1.0 };
    add_loft(mesh, PartAxes::new(from, to - from, Vec3::X), &shape, &rigid(joint));
}

/// Adds a closed part to `mesh`. `bind` gives the joints of a vertex from its place in the world.
pub fn add_loft(mesh: &mut Mesh, axes: PartAxes, shape: &Loft, bind: &dyn Fn(Vec3) -> SkinWeight) {
    let Loft { rings, scale: [length, width, depth], sides, roundness } = *shape;
    let (first, first_triangle) = (mesh.positions.len(), mesh.triangles.len());
    let tile = (rings.iter().map(|ring| ring[1] * width).fold(1e-6, f32::max)) * 2.0 * GRAIN_TILE;
    let square = |value: f32| value.abs().powf(roundness).copysign(value);
    for (index, &[along, wide, deep, shift]) in rings.iter().enumerate() {
        let is_tip = index == 0 || index == rings.len() - 1;
        for side in 0..if is_tip { 1 } else { sides } {
            let (sin, cos) = if is_tip { (0.0, 0.0) } else { (TAU * side as f32 / sides as f32).sin_cos() };
            let local = Vec3::new(square(sin) * wide * width, along * length, (square(cos) * deep + shift) * depth);
            let position = axes.at(local.x, local.y, local.z);
            // The grain is projected through the part, as in a solid block, so there is no seam.
            let offset = first as f32 * 0.137 % 1.0;
            mesh.uvs.push(Vec2::new(0.8 * local.x + 0.6 * local.z, 0.3 * local.y) / tile + offset);
            mesh.positions.push(position);
            let (joints, weights) = match bind(position) {
                (a, b, share) if a == b || share < 0.01 => ([a, 0], [1.0, 0.0]),
                (_, b, share) if share > 0.99 => ([b, 0], [1.0, 0.0]),
                (a, b, share) => ([a, b], [1.0 - share, share]),
            };
            mesh.joints.push([joints[0] as u16, joints[1] as u16, 0, 0]);
            mesh.weights.push([weights[0], weights[1], 0.0, 0.0]);
        }
    }
    let last = mesh.positions.len() - 1;
    let vertex = |ring: usize, side: usize| match ring {
        0 => first as u32,
        _ => (first + 1 + (ring - 1) * sides + side % sides).min(last) as u32,
    };
    for ring in 0..rings.len() - 1 {
        for side in 0..sides {
            let [a, b] = [side, side + 1].map(|side| vertex(ring, side));
            let [d, c] = [side, side + 1].map(|side| vertex(ring + 1, side));
            mesh.triangles.extend([(a != b).then_some([a, b, c]), (c != d).then_some([a, c, d])].into_iter().flatten());
        }
    }
    mesh.normals.resize(last + 1, Vec3::ZERO);
    for triangle in &mesh.triangles[first_triangle..] {
        let [a, b, c] = triangle.map(|vertex| mesh.positions[vertex as usize]);
        for &vertex in triangle {
            mesh.normals[vertex as usize] += (b - a).cross(c - a);
        }
    }
    mesh.normals[first..].iter_mut().for_each(|normal| *normal = normal.normalize_or(axes.along));
}
