//! Between nodes, which scale, and joints, which are rigid.
//!
//! A node's world matrix is its joint's rigid world transform times a leftover matrix that holds every scale above
//! it. The leftover goes into the children's translations, so a joint lies exactly where its node does.

use glam::{Mat3, Mat4, Quat, Vec3};
use posewright_core::Transform;

/// A node's own transform: it scales, then rotates, then translates.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Trs {
    pub translation: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
}

impl Trs {
    pub const IDENTITY: Self = Self { translation: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE };

    pub fn matrix(&self) -> Mat4 {
        Mat4::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }
}

impl From<Transform> for Trs {
    fn from(rigid: Transform) -> Self {
        Self { translation: rigid.translation, rotation: rigid.rotation, scale: Vec3::ONE }
    }
}

/// Scales that differ by less than this share are even. Exporters leave 1e-7 to 1e-5 on bones that nobody scaled.
const EVEN: f32 = 2e-5;

/// What a joint's rigid transform leaves out of its node's world matrix.
#[derive(Debug, Clone, Copy)]
struct Leftover {
    matrix: Mat3,
    /// -1 for each axis that the scales so far have mirrored, and 1 for the others.
    signs: Vec3,
    /// Whether the matrix is the signs times one number, and so the same in every pose.
    even: bool,
}

impl Leftover {
    /// A rotation as seen in the mirror. Doing this twice undoes it.
    fn reflect(&self, rotation: Quat) -> Quat {
        let axis = rotation.xyz() * self.signs * self.signs.element_product();
        Quat::from_xyzw(axis.x, axis.y, axis.z, rotation.w)
    }

    fn below(&self, rotation: Quat, scale: Vec3) -> Self {
        let (least, most) = (scale.abs().min_element(), scale.abs().max_element());
        let even = most - least <= EVEN * most;
        let turned = match self.even {
            true => self.matrix,
            false => Mat3::from_quat(self.reflect(rotation).conjugate()) * self.matrix * Mat3::from_quat(rotation),
        };
        let signs = Vec3::select(scale.cmplt(Vec3::ZERO), -self.signs, self.signs);
        Self { matrix: turned * Mat3::from_diagonal(scale), signs, even: self.even && even }
    }
}

/// Converts poses joint by joint, parents first.
pub(crate) struct Baking<'a> {
    parents: &'a [Option<usize>],
    world: Leftover,
    leftovers: Vec<Leftover>,
}

impl<'a> Baking<'a> {
    /// `unit` is in metres.
    pub fn new(parents: &'a [Option<usize>], unit: f32) -> Self {
        let world = Leftover { matrix: Mat3::IDENTITY * unit, signs: Vec3::ONE, even: true };
        Self { parents, world, leftovers: vec![world; parents.len()] }
    }

    /// The joint's local transform, given its node's.
    pub fn bake(&mut self, joint: usize, node: &Trs) -> Transform {
        let above = self.above(joint);
        self.leftovers[joint] = above.below(node.rotation, node.scale);
        Transform::new(above.reflect(node.rotation), above.matrix * node.translation)
    }

    /// The node's translation and rotation, given the joint's. Under a scale of zero it keeps its `rest` translation.
    pub fn unbake(&mut self, joint: usize, local: Transform, rest: &Trs) -> Transform {
        let above = self.above(joint);
        let rotation = above.reflect(local.rotation);
        self.leftovers[joint] = above.below(rotation, rest.scale);
        let translation = above.matrix.as_dmat3().try_inverse().map(|undo| undo * local.translation.as_dvec3());
        let translation = translation.map(|exact| exact.as_vec3()).filter(|translation| translation.is_finite());
        Transform::new(rotation, translation.unwrap_or(rest.translation))
    }

    fn above(&self, joint: usize) -> Leftover {
        self.parents[joint].map_or(self.world, |parent| self.leftovers[parent])
    }
}
