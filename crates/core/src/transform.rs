//! Rigid transforms.

use std::ops::Mul;

use glam::{Quat, Vec3};

/// A rotation followed by a translation.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Transform {
    /// A unit quaternion.
    pub rotation: Quat,
    /// In metres.
    pub translation: Vec3,
}

impl Transform {
    /// The transform that changes nothing.
    pub const IDENTITY: Self = Self::new(Quat::IDENTITY, Vec3::ZERO);

    /// Rotates, then translates.
    pub const fn new(rotation: Quat, translation: Vec3) -> Self {
        Self { rotation, translation }
    }

    /// Translates only.
    pub const fn from_translation(translation: Vec3) -> Self {
        Self::new(Quat::IDENTITY, translation)
    }

    /// Whether it is a rotation and a translation that arithmetic can go on with.
    #[inline]
    pub(crate) fn is_usable(self) -> bool {
        self.translation.abs().cmple(Vec3::splat(crate::limits::METRES)).all() && self.rotation.is_normalized()
    }

    /// Where `point` lands.
    #[inline]
    pub fn apply(self, point: Vec3) -> Vec3 {
        self.rotation * point + self.translation
    }

    /// The transform that undoes this one.
    #[inline]
    pub fn inverse(self) -> Self {
        let rotation = self.rotation.conjugate();
        Self::new(rotation, -(rotation * self.translation))
    }

    /// Turns a joint whose rotation in the world is `world` by a rotation given in the world.
    #[inline]
    pub fn turn_in_world(&mut self, world: Quat, turn: Quat) {
        self.rotation = (self.rotation * (world.conjugate() * turn * world)).normalize();
    }

    /// `self` at 0 and `other` at 1, turning the short way.
    pub fn lerp(self, other: Self, share: f32) -> Self {
        Self::new(self.rotation.slerp(other.rotation, share), self.translation.lerp(other.translation, share))
    }
}

impl Mul for Transform {
    type Output = Self;

    /// `parent * child` applies the child first.
    #[inline]
    fn mul(self, child: Self) -> Self {
        Self::new(self.rotation * child.rotation, self.apply(child.translation))
    }
}
