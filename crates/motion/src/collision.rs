//! Whether a point is inside the body, and its way out.

use glam::{Quat, Vec3};
use posewright_core::Landmark::{Head, LeftUpperLeg, Neck};
use posewright_core::{Limb, Points, Segment, Transform, rotation};

/// An ordinary trunk's girth over that of [`Trunk`]. In the same clips about 1 wrist in 1,000 comes nearer.
pub const ORDINARY_GIRTH: f32 = 1.4;

/// In trunk lengths: the radius of a ball inside any head, and how far past the head's joint its middle lies.
const HEAD: (f32, f32) = (0.13, 0.05);
/// The least distance between two forearms, and between two shins, in trunk lengths.
const APART: [f32; 2] = [0.04, 0.1];

/// A part of the body, as a solid.
#[derive(Debug, Clone, Copy)]
pub struct Ellipsoid {
    /// From its own axes to the world.
    pub place: Transform,
    /// Half its size along each of those axes, in metres.
    pub radii: Vec3,
}

impl Ellipsoid {
    /// Where `point` is in the space in which the ellipsoid is the unit ball.
    #[inline]
    pub fn locate(&self, point: Vec3) -> Vec3 {
        self.place.rotation.conjugate() * (point - self.place.translation) / self.radii
    }

    /// The move that takes `point` to the surface, or None if it is outside. `way` is told where the point is in the unit
    /// ball and gives the direction to leave in there. One shorter than 1 goes only that share of the way.
    #[inline]
    pub fn way_out(&self, point: Vec3, way: impl FnOnce(Vec3) -> Vec3) -> Option<Vec3> {
        let inside = Some(self.locate(point)).filter(|inside| inside.length_squared() < 1.0)?;
        let way = way(inside).clamp_length_max(1.0);
        let along = inside.dot(way.normalize_or_zero());
        let distance = (along * along + 1.0 - inside.length_squared()).sqrt() - along;
        Some(self.place.rotation * (way * self.radii * distance))
    }
}

/// The trunk as a solid: an elliptic column from the hips to the shoulders, slimmer than any real one. The head, the
/// forearms and the shins go with it.
#[derive(Debug, Clone, Copy)]
pub struct Trunk {
    bottom: Vec3,
    axis: Vec3,
    pelvis: Quat,
    chest: Quat,
    /// Half its width and half its depth, in metres.
    radii: (f32, f32),
    /// NaN where unknown: the head's middle, and the hinge and the end of each limb.
    head: Vec3,
    limbs: [[Vec3; 2]; 4],
}

impl Trunk {
    /// From points whose torso is complete.
    pub fn of(points: &Points) -> Self {
        let axis = Segment::Trunk.vector(points);
        let turned = |across: Segment| rotation::from_up_left(axis, across.vector(points)).unwrap_or_default();
        let half_width = 0.33 * Segment::Shoulders.vector(points).length().min(0.8 * axis.length());
        Self {
            bottom: points.middle(LeftUpperLeg),
            axis,
            pelvis: turned(Segment::Pelvis),
            chest: turned(Segment::Shoulders),
            radii: (half_width, 0.6 * half_width),
            head: points[Head] + (points[Head] - points[Neck]).normalize_or_zero() * (HEAD.1 * axis.length()),
            limbs: Limb::ALL.map(|limb| [1, 2].map(|joint| points[limb.joints()[joint]])),
        }
    }

    /// The rotation of the part that carries `limb`.
    #[inline]
    pub fn base(&self, limb: Limb) -> Quat {
        if limb.is_leg() { self.pelvis } else { self.chest }
    }

    /// The column beside `point`, made `girth` times as large.
    fn beside(&self, point: Vec3, girth: f32) -> Ellipsoid {
        let height = ((point - self.bottom).dot(self.axis) / self.axis.length_squared()).clamp(0.15, 0.85);
        Ellipsoid {
            place: Transform::new(self.pelvis.lerp(self.chest, height), self.bottom + self.axis * height),
            radii: Vec3::new(self.radii.0, 0.15 * self.axis.length(), self.radii.1) * girth,
        }
    }

    /// How deep `point` lies inside: 0 on the surface or outside, 1 on the centre line.
    pub fn depth(&self, point: Vec3) -> f32 {
        (1.0 - self.beside(point, 1.0).locate(point).length()).max(0.0)
    }

    /// The move that takes a `point` of `limb` out of a trunk `girth` times as large, or out of the head, or half-way out of
    /// the opposite limb, which goes the other half. None if it is outside.
    #[inline]
    pub fn way_out(&self, limb: Limb, point: Vec3, girth: f32) -> Option<Vec3> {
        let from = |centre: Vec3, radius: f32| {
            let (way, radius) = (point - centre, radius * self.axis.length());
            (way.length_squared() < radius * radius).then(|| way.normalize_or(self.chest * Vec3::Z) * radius - way)
        };
        let from_other = || {
            let [hinge, end] = self.limbs[limb.mirrored() as usize];
            let share = ((point - hinge).dot(end - hinge) / hinge.distance_squared(end)).clamp(0.0, 1.0);
            Some(from(hinge.lerp(end, share), APART[usize::from(limb.is_leg())])? / 2.0)
        };
        self.way_out_of_column(point, girth).or_else(|| from(self.head, HEAD.0)).or_else(from_other)
    }

    #[inline]
    fn way_out_of_column(&self, point: Vec3, girth: f32) -> Option<Vec3> {
        if (point - self.bottom).reject_from(self.axis).length_squared() >= (girth * self.radii.0).powi(2) {
            return None;
        }
        let solid = self.beside(point, girth);
        // Along the normal of the surface through the point.
        solid.way_out(point, |inside| (inside / (solid.radii * solid.radii)).normalize_or(Vec3::Z))
    }
}
