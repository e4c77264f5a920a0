//! Coordinates in which a joint's rotation can be scaled, however many times it turns.

use std::f32::consts::TAU;

use glam::{Mat3, Quat, Vec3, Vec4};
use posewright_core::rotation;

/// A motion of less than this many radians from its centre says nothing about a factor.
const SLIGHT: f32 = 0.1;
/// The largest factor that a pose may ask for. Beyond it, noise grows more than the motion does.
const MOST_FACTOR: f32 = 3.0;
/// The furthest that the main axis may swing, in radians. The angle about it then changes twice as fast as the rotation.
const WIDEST_SWING: f32 = 2.1;
/// How many other axes are tried.
const AXES: usize = 100;

/// Rotations as an unwrapped angle about the axis that they mostly turn about, and the swing of that axis.
///
/// A plain logarithm jumps at a half turn, and an unwrapped one is singular at each whole turn. These coordinates are
/// singular only where the axis itself is turned upside down, so a motion that does that is given another axis.
pub(super) struct SwingTwist {
    reference: Quat,
    axis: Vec3,
    /// The swing's rotation vector, and the angle.
    coordinates: Vec<Vec4>,
    centre: Vec4,
}

impl SwingTwist {
    /// Takes one or more successive rotations. They are scaled about `rest`, or about their mean if there is none.
    pub fn new(rotations: &[Quat], rest: Option<Quat>) -> Self {
        let aligned = |rotation: &Quat| Vec4::from(*rotation) * rotation.dot(rotations[0]).signum();
        let reference = rest.unwrap_or_else(|| Quat::from_vec4(rotations.iter().map(aligned).sum()).normalize());
        let axis = upright_axis(rotations, reference);
        let mut swings = Self { reference, axis, coordinates: Vec::new(), centre: Vec4::ZERO };
        for &rotation in rotations {
            let near = swings.coordinates.last().map_or(0.0, |last| last.w);
            swings.coordinates.push(swings.coordinates_of(rotation, near));
        }
        let mean = swings.coordinates.iter().sum::<Vec4>() / rotations.len() as f32;
        swings.centre = if rest.is_some() { Vec4::W * (mean.w / TAU).round() * TAU } else { mean };
        swings
    }

    /// The rotation at `index`, `factor` times as far from the centre.
    pub fn scaled(&self, index: usize, factor: f32) -> Quat {
        let scaled = self.centre + (self.coordinates[index] - self.centre) * factor;
        (self.reference * rotation::exp(scaled.truncate()) * Quat::from_axis_angle(self.axis, scaled.w)).normalize()
    }

    /// The factor that brings the rotation at `index` nearest to `target`.
    pub fn factor_towards(&self, index: usize, target: Quat) -> f32 {
        let now = self.coordinates[index];
        let (out, wanted) = (now - self.centre, self.coordinates_of(target, now.w) - now);
        (1.0 + out.dot(wanted) / out.length_squared().max(SLIGHT * SLIGHT)).clamp(0.0, MOST_FACTOR)
    }

    fn coordinates_of(&self, rotation: Quat, near: f32) -> Vec4 {
        let turn = self.reference.conjugate() * rotation;
        let angle = near + rotation::wrap(rotation::twist_angle(turn, self.axis) - near);
        rotation::log(turn * Quat::from_axis_angle(self.axis, -angle)).extend(angle)
    }
}

/// The main axis of the turns from `reference`; or, if they turn that one over, the axis that they turn over least.
fn upright_axis(rotations: &[Quat], reference: Quat) -> Vec3 {
    /// The golden angle, in radians, which spreads the axes that are tried evenly over a hemisphere.
    const SPREAD: f32 = 2.399_963;
    let turns: Vec<Quat> = rotations.iter().map(|&rotation| reference.conjugate() * rotation).collect();
    // The squared cosine of half the furthest swing of an axis.
    let clearance =
        |axis: Vec3| turns.iter().map(|turn| turn.w.powi(2) + turn.xyz().dot(axis).powi(2)).fold(1.0, f32::min);
    let main = main_axis(rotations, reference);
    if clearance(main) > (0.5 * WIDEST_SWING).cos().powi(2) {
        return main;
    }
    let others = (0..AXES).map(|index| {
        let height = (index as f32 + 0.5) / AXES as f32;
        Quat::from_rotation_y(SPREAD * index as f32) * Vec3::new((1.0 - height * height).sqrt(), height, 0.0)
    });
    let rated = others.chain([main]).map(|axis| (clearance(axis), axis));
    rated.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(main, |(_, axis)| axis)
}

/// The principal axis of the turns from `reference`, in its space.
fn main_axis(rotations: &[Quat], reference: Quat) -> Vec3 {
    let turns = rotations.iter().map(|&rotation| (reference.conjugate() * rotation).xyz());
    let spread: Mat3 = turns.map(|turn| Mat3::from_cols(turn * turn.x, turn * turn.y, turn * turn.z)).sum();
    let longer = |a: Vec3, b: Vec3| if a.length_squared() >= b.length_squared() { a } else { b };
    let start = longer(longer(spread.x_axis, spread.y_axis), spread.z_axis);
    (0..16).fold(start, |axis, _| (spread * axis).normalize_or(Vec3::Y))
}

/// Of the rotation vectors that give the same rotation as `turn`, the nearest to `near`.
pub(super) fn nearest_equivalent(turn: Vec3, near: Vec3) -> Vec3 {
    let axis = turn.normalize_or_zero();
    turn + axis * ((near - turn).dot(axis) / TAU).round() * TAU
}
