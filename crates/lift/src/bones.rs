//! Gives the limbs constant lengths, by moving each point where it is least certain: mostly in depth.

use glam::Vec3;

use crate::body::{ANKLE, ELBOW, FEET, HEEL, HIP, INDEX, KNEE, LITTLE, SHOULDER, TOES, WRIST};
use crate::estimate::Estimate;
use crate::matrix::about;

/// The left ends of each bone. The first joins the two sides.
const BONES: [(usize, usize); 11] = [
    (HIP, HIP + 1),
    (HIP, KNEE),
    (KNEE, ANKLE),
    (ANKLE, TOES),
    (ANKLE, HEEL),
    (HEEL, TOES),
    (SHOULDER, ELBOW),
    (ELBOW, WRIST),
    (WRIST, INDEX),
    (WRIST, LITTLE),
    (INDEX, LITTLE),
];
const ROUNDS: usize = 6;
/// A point's error across the picture, over its error in depth.
const ACROSS: f32 = 0.45;
/// What is left of the error of a foot that is held.
const HELD: f32 = 0.1;

fn ends(bone: usize, side: usize) -> (usize, usize) {
    (BONES[bone].0 ^ side, BONES[bone].1 ^ side)
}

/// The mean length of each bone so far, on both sides, in which frames count as far as they are sure.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct BoneLengths {
    sums: [(f64, f64); BONES.len()],
}

impl BoneLengths {
    pub fn measure(&mut self, Estimate { points, errors, .. }: &Estimate) {
        for (bone, (sum, weights)) in self.sums.iter_mut().enumerate() {
            for (from, to) in [0, 1].map(|side| ends(bone, side)) {
                let weight = f64::from(errors[to].powi(-2));
                *sum += weight * f64::from(points[from].distance(points[to]));
                *weights += weight;
            }
        }
    }

    /// Position-based dynamics, in which a point's inverse mass is its covariance.
    pub fn keep(&self, estimate: &mut Estimate) {
        let mut errors = estimate.errors;
        for (point, still) in FEET.into_iter().zip(estimate.still) {
            errors[point] *= 1.0 - (1.0 - HELD) * still;
        }
        let (freedom, points) = (about(estimate.sight, ACROSS * ACROSS, 1.0), &mut estimate.points);
        for _ in 0..ROUNDS {
            for (bone, &(sum, weights)) in self.sums.iter().enumerate() {
                for (from, to) in [0, 1].map(|side| ends(bone, side)) {
                    let (along, length) = (points[to] - points[from]).normalize_and_length();
                    let (way, shares) = (freedom * along, [errors[from].powi(2), errors[to].powi(2)]);
                    let mend: Vec3 = way * (length - (sum / weights) as f32) / way.dot(along) / (shares[0] + shares[1]);
                    points[from] += mend * shares[0];
                    points[to] -= mend * shares[1];
                }
            }
        }
    }
}
