//! Joints and painted parts, placed in the world.

use glam::Vec3;
use posewright_core::{Character, Joint, Material, Mesh, ModelError, Morph, Skeleton, Transform};
use posewright_render::{Loft, PartAxes, Ring, SkinWeight, add_loft, add_rod, rigid, sphere};

/// A name and a linear RGB colour.
pub type Paint = (&'static str, [f32; 3]);

/// The markers' colours. Each marks the part that its finger moves.
pub const RED: Paint = ("Red", [0.8, 0.04, 0.04]);
pub const GREEN: Paint = ("Green", [0.04, 0.52, 0.12]);
pub const BLUE: Paint = ("Blue", [0.04, 0.16, 0.8]);
pub const WHITE: Paint = ("White", [0.9, 0.9, 0.88]);
pub const BLACK: Paint = ("Black", [0.012, 0.015, 0.025]);

/// How square a rounded box is, from 1 for an ellipsoid down.
const BOXINESS: f32 = 0.4;

#[derive(Default)]
pub struct Kit {
    joints: Vec<Joint>,
    places: Vec<Vec3>,
    meshes: Vec<Mesh>,
}

impl Kit {
    pub fn joint(&mut self, name: impl Into<String>, parent: Option<usize>, place: Vec3) -> usize {
        let offset = place - parent.map_or(Vec3::ZERO, |parent| self.places[parent]);
        self.joints.push(Joint::new(name, parent, Transform::from_translation(offset)));
        self.places.push(place);
        self.joints.len() - 1
    }

    pub fn end(&mut self, parent: usize, place: Vec3) {
        self.joints.push(Joint::end(&self.joints[parent].name, parent, place - self.places[parent]));
        self.places.push(place);
    }

    fn mesh(&mut self, (name, colour): Paint) -> &mut Mesh {
        let known = self.meshes.iter().position(|mesh| mesh.material.name == name);
        let index = known.unwrap_or_else(|| {
            let material = Material { name: name.into(), colour, texture: None };
            self.meshes.push(Mesh { material, ..Mesh::default() });
            self.meshes.len() - 1
        });
        &mut self.meshes[index]
    }

    pub fn part(&mut self, paint: Paint, axes: PartAxes, shape: &Loft, bind: impl Fn(Vec3) -> SkinWeight) {
        add_loft(self.mesh(paint), axes, shape, &bind);
    }

    /// An ellipsoid with these half sizes in X, Y and Z.
    pub fn ball(&mut self, paint: Paint, centre: Vec3, [x, y, z]: [f32; 3], joint: usize) {
        let sides = if x.max(y) > 0.03 { 20 } else { 10 };
        let shape = Loft { rings: &sphere(sides / 2 + 1), scale: [y, x, z], sides, roundness: 1.0 };
        self.part(paint, PartAxes::new(centre, Vec3::Y, Vec3::X), &shape, rigid(joint));
    }

    /// A rounded box with these half sizes in X, Y and Z.
    pub fn block(&mut self, paint: Paint, centre: Vec3, [x, y, z]: [f32; 3], joint: usize) {
        let square = |value: f32| if value.abs() < 1e-5 { 0.0 } else { value.abs().powf(BOXINESS).copysign(value) };
        let rings: Vec<Ring> = sphere(14).into_iter().map(|ring| ring.map(square)).collect();
        let shape = Loft { rings: &rings, scale: [y, x, z], sides: 28, roundness: BOXINESS };
        self.part(paint, PartAxes::new(centre, Vec3::Y, Vec3::X), &shape, rigid(joint));
    }

    /// A rod with bevelled ends, whose radius runs from one of `radii` to the other.
    pub fn rod(&mut self, paint: Paint, [from, to]: [Vec3; 2], [a, b]: [f32; 2], joint: usize) {
        let (length, bevel) = (from.distance(to), (0.3 * a.min(b)).min(0.2 * from.distance(to)));
        let near = [(0.0, 0.0), (0.0, a - bevel), (0.3 * bevel, a - 0.3 * bevel), (bevel, a)];
        let far = [(bevel, b), (0.3 * bevel, b - 0.3 * bevel), (0.0, b - bevel), (0.0, 0.0)];
        let outline = [near, far.map(|(back, radius)| (length - back, radius))];
        add_rod(self.mesh(paint), [from, to], outline.as_flattened(), 16, joint);
    }

    /// A morph target over the parts made so far. `shift` moves a vertex, given its paint's name and its place.
    pub fn morph(&mut self, name: &str, shift: impl Fn(&str, Vec3) -> Vec3) {
        for mesh in &mut self.meshes {
            let shifts = (0..).zip(&mesh.positions).map(|(vertex, &place)| (vertex, shift(&mesh.material.name, place)));
            let offsets = shifts.filter(|&(_, offset)| offset != Vec3::ZERO).collect();
            mesh.morphs.push(Morph { name: name.into(), offsets });
        }
    }

    pub fn finish(self) -> Result<Character, ModelError> {
        Ok(Character::new(Skeleton::new(self.joints)?, self.meshes))
    }
}
