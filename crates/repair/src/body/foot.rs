//! Measures how the points of a foot lie when it stands flat.

use glam::{Quat, Vec3};
use posewright_core::Landmark::*;
use posewright_core::stats::smoothstep;
use posewright_core::{Limb, Points, Segment, rotation};

use super::Proportions;
use super::measurements::RobustSamples;

/// The pitch from ankle to toes of a flat foot, in radians, until one has been seen.
const USUAL_PITCH: f32 = 0.36;

/// Between these pitches of a flat foot, and these yaws of one standing foot in ten, in radians, toes stop being real.
const STEEP: (f32, f32) = (0.45, 0.6);
const ASTRAY: (f32, f32) = (0.7, 1.0);

/// How far a line runs below the horizon, in radians.
fn pitch_of(line: Vec3) -> f32 {
    (-line.y).atan2(line.with_y(0.0).length())
}

#[derive(Debug, Clone)]
pub(super) struct FootEstimator {
    pitches: RobustSamples,
    /// How far a standing foot points from where the hips face.
    yaws: RobustSamples,
    toe_pitches: RobustSamples,
    /// From each ankle to its heel, axis by axis, with Z towards the toes and X level.
    heels: [[RobustSamples; 3]; 2],
}

impl FootEstimator {
    pub fn new(capacity: usize) -> Self {
        let taken = || RobustSamples::new(capacity);
        let heels = std::array::from_fn(|_| [taken(), taken(), taken()]);
        Self { pitches: taken(), yaws: taken(), toe_pitches: taken(), heels }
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
        let mut added = self.pitches.add(pitch_of(foot));
        added |= self.yaws.add(rotation::angle_between(left, Segment::Pelvis.vector(points).with_y(0.0)));
        added |= self.toe_pitches.add(pitch_of(points[side.of(LeftToeTip)] - points[toes]));
        for (taken, value) in self.heels[side as usize].iter_mut().zip(heel.to_array()) {
            added |= taken.add(value);
        }
        added
    }

    /// From 0 for toes that stand as toes do, to 1 for those that a depth camera draws to the floor under the ankle.
    pub fn oddness(&mut self) -> f32 {
        let (pitch, yaw) = (self.pitches.quantile(0.4).unwrap_or(0.0), self.yaws.quantile(0.9).unwrap_or(0.0));
        smoothstep(STEEP.0, STEEP.1, pitch).max(smoothstep(ASTRAY.0, ASTRAY.1, yaw))
    }

    /// Sets the rest pose of both feet, given their lengths from ankle to toes.
    pub fn estimate(&mut self, lengths: [f32; 2], body: &mut Proportions, scratch: &mut Vec<f32>) {
        // Lifting the heel only steepens the foot, so the flat foot lies below the median.
        let pitch = self.pitches.quantile(0.4).unwrap_or(USUAL_PITCH).clamp(0.0, 1.1);
        let flat = Quat::from_rotation_x(USUAL_PITCH + (pitch - USUAL_PITCH) * body.toe_belief);
        body.toe_pitch = self.toe_pitches.quantile(0.5).unwrap_or(0.0).clamp(-0.6, 0.6);
        for ((side, length), measurements) in Limb::LEGS.map(Limb::side).into_iter().zip(lengths).zip(&mut self.heels) {
            body.offsets[side.of(LeftToes)] = flat * Vec3::Z * length;
            if let [Some(x), Some(y), Some(z)] = measurements.each_mut().map(|taken| taken.measured(scratch)) {
                body.offsets[side.of(LeftHeel)] = flat * Vec3::new(x.value, y.value, z.value);
                // Sideways it also moves with the foot's true roll.
                body.spread[side.of(LeftHeel)] = y.spread.max(z.spread);
            }
        }
    }
}
