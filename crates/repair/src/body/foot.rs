//! Measures how the points of a foot lie when it stands flat.

use glam::{Quat, Vec3};
use posewright_core::Landmark::*;
use posewright_core::{Limb, Points, rotation};

use super::Proportions;
use super::tape::Tape;

/// The slope from ankle to toes of a flat foot, in radians, until one has been seen.
const USUAL_SLOPE: f32 = 0.36;

/// How far a line runs below the horizon, in radians.
fn slope_of(line: Vec3) -> f32 {
    (-line.y).atan2(line.with_y(0.0).length())
}

#[derive(Debug, Clone)]
pub(super) struct FootGauge {
    slopes: Tape,
    toe_pitchs: Tape,
    /// From each ankle to its heel, axis by axis, with Z towards the toes and X level.
    heels: [[Tape; 3]; 2],
}

impl FootGauge {
    pub fn new(capacity: usize) -> Self {
        let tape = || Tape::new(capacity);
        Self { slopes: tape(), toe_pitchs: tape(), heels: std::array::from_fn(|_| [tape(), tape(), tape()]) }
    }

    /// Measures this leg's foot, if the leg looks like one that bears weight.
    pub fn add(&mut self, points: &Points, leg: Limb) -> bool {
        let ([_, knee, ankle, toes], side) = (leg.joints(), leg.side());
        let (shin, foot) = (points[knee] - points[ankle], points[toes] - points[ankle]);
        let lifted = points[ankle].y - points[ankle.mirrored()].y > 0.05 * shin.length();
        if lifted || shin.normalize_or_zero().y <= 0.9 {
            return false;
        }
        let left = Vec3::Y.cross(foot);
        let Some(to_foot) = rotation::from_up_left(foot.cross(left), left).map(Quat::conjugate) else { return false };
        let heel = to_foot * (points[side.of(LeftHeel)] - points[ankle]);
        let mut added = self.slopes.add(slope_of(foot));
        added |= self.toe_pitchs.add(slope_of(points[side.of(LeftToeTip)] - points[toes]));
        for (tape, value) in self.heels[side as usize].iter_mut().zip(heel.to_array()) {
            added |= tape.add(value);
        }
        added
    }

    /// Sets the rest pose of both feet, given their lengths from ankle to toes.
    pub fn estimate(&mut self, lengths: [f32; 2], body: &mut Proportions, scratch: &mut Vec<f32>) {
        // Lifting the heel only steepens the foot, so the flat foot lies below the median.
        let flat = Quat::from_rotation_x(self.slopes.quantile(0.4).unwrap_or(USUAL_SLOPE).clamp(0.0, 1.1));
        body.toe_pitch = self.toe_pitchs.quantile(0.5).unwrap_or(0.0).clamp(-0.6, 0.6);
        for ((side, length), tapes) in Limb::LEGS.map(Limb::side).into_iter().zip(lengths).zip(&mut self.heels) {
            body.offsets[side.of(LeftToes)] = flat * Vec3::Z * length;
            if let [Some(x), Some(y), Some(z)] = tapes.each_mut().map(|tape| tape.measured(scratch)) {
                body.offsets[side.of(LeftHeel)] = flat * Vec3::new(x.value, y.value, z.value);
                // Sideways it also moves with the foot's true roll.
                body.spread[side.of(LeftHeel)] = y.spread.max(z.spread);
            }
        }
    }
}
