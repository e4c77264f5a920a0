//! What the network makes of one frame. `decode` in `train/network.py` does the same.

use std::array::from_fn;

use glam::{FloatExt, Mat3, Quat, Vec3};
use posewright_prior::sigmoid;

use crate::body::{ANKLE, COUNT, HEEL, HIP, PerPoint, mirrored};
use crate::matrix::about;
use crate::sighting::Sighting;

const PER_POINT: usize = 5;
pub(crate) const OUTPUTS: usize = PER_POINT * COUNT + 14;
/// A standing adult's spread about their middle, in metres.
const USUAL_SPREAD: f32 = 0.45;
/// The hips' error across the picture, in metres, for each share by which their distance is in error.
const ACROSS: f32 = 0.5;
/// The seconds for which each of those two errors lasts.
const LASTS: (f32, f32) = (0.3, 1.5);

/// In the camera's axes, until it is [`Self::turned`].
#[derive(Debug, Clone, Copy)]
pub(crate) struct Estimate {
    /// From between the hips.
    pub points: PerPoint<Vec3>,
    /// The distance by which each is expected to be wrong.
    pub errors: PerPoint<f32>,
    /// From the camera.
    pub hips: Vec3,
    /// The share by which their distance is expected to be wrong.
    pub distance_error: f32,
    /// The inverse of the covariance of their place, for each second of such frames.
    pub weight: Mat3,
    /// The line of sight, along which points are least certain. It is shorter than one as far as other views make up for that.
    pub sight: Vec3,
    /// Of the hips, in metres a second, and its expected error.
    pub velocity: Vec3,
    pub velocity_error: f32,
    pub up: Vec3,
    /// The probability that each of `body::FEET` is still, and that the body is in flight.
    pub still: [f32; 4],
    pub flying: f32,
}

impl Estimate {
    pub fn decode(outputs: &[f32; OUTPUTS], sighting: &Sighting) -> Self {
        let (each, whole) = outputs.split_at(PER_POINT * COUNT);
        let (each, turn) = (each.as_chunks::<PER_POINT>().0, sighting.turn);
        let scale = USUAL_SPREAD * (0.2 * whole[0]).exp();
        let points: PerPoint<Vec3> = from_fn(|at| {
            let [x, y, z, trust, _] = each[at];
            let across = sighting.pictured(at) * sigmoid(trust + 2.0) * (scale + 0.2 * z * sighting.spread);
            turn * (across.extend(0.0) + Vec3::new(0.1 * x, 0.1 * y, 0.2 * z))
        });
        let hips = points[HIP].midpoint(points[HIP + 1]);
        let (place, distance_error) = (hips + turn.z_axis * (scale / sighting.spread), 0.04 * whole[12].exp());
        Self {
            points: points.map(|point| point - hips),
            errors: from_fn(|at| 0.06 * each[at][4].exp()),
            hips: place,
            distance_error,
            weight: place_weight(place, distance_error),
            sight: place.normalize_or(Vec3::Z),
            velocity: turn * Vec3::from_slice(&whole[4..]) * 0.5,
            velocity_error: 0.2 * whole[13].exp(),
            up: turn * (Vec3::from_slice(&whole[1..]) * 0.2 - Vec3::Y).normalize_or(Vec3::NEG_Y),
            still: from_fn(|at| sigmoid(2.0 * whole[7 + at])),
            flying: sigmoid(2.0 * whole[11] - 3.0),
        }
    }

    /// The mean of this and of what was made of its mirror image, which has less of the network's own error.
    pub fn with_mirror_image(&self, image: &Self) -> Self {
        self.lerp(&image.mirrored(), 0.5)
    }

    pub fn mirrored(&self) -> Self {
        let mirror = Mat3::from_diagonal(Vec3::new(-1.0, 1.0, 1.0));
        Self {
            points: from_fn(|at| self.points[mirrored(at)]),
            errors: from_fn(|at| self.errors[mirrored(at)]),
            still: from_fn(|at| self.still[at ^ 1]),
            ..*self
        }
        .times(mirror)
    }

    pub fn lerp(&self, other: &Self, share: f32) -> Self {
        Self {
            points: from_fn(|at| self.points[at].lerp(other.points[at], share)),
            errors: from_fn(|at| self.errors[at].lerp(other.errors[at], share)),
            hips: self.hips.lerp(other.hips, share),
            distance_error: self.distance_error.lerp(other.distance_error, share),
            weight: self.weight * (1.0 - share) + other.weight * share,
            sight: self.sight.lerp(other.sight, share),
            velocity: self.velocity.lerp(other.velocity, share),
            velocity_error: self.velocity_error.lerp(other.velocity_error, share),
            up: self.up.lerp(other.up, share).normalize_or(self.up),
            still: from_fn(|at| self.still[at].lerp(other.still[at], share)),
            flying: self.flying.lerp(other.flying, share),
        }
    }

    /// Moves one of `body::FEET`. A heel goes with its ankle.
    pub fn shift_foot(&mut self, point: usize, offset: Vec3) {
        self.points[point] += offset;
        if point < HEEL {
            self.points[point - ANKLE + HEEL] += offset;
        }
    }

    pub fn turned(&self, by: Quat) -> Self {
        self.times(Mat3::from_quat(by))
    }

    fn times(&self, by: Mat3) -> Self {
        let [hips, sight, velocity, up] = [self.hips, self.sight, self.velocity, self.up].map(|vector| by * vector);
        let (points, weight) = (self.points.map(|point| by * point), by * self.weight * by.transpose());
        Self { points, hips, weight, sight, velocity, up, ..*self }
    }
}

/// How firmly a second of pictures places these hips.
fn place_weight(hips: Vec3, distance_error: f32) -> Mat3 {
    let (across, along) = (ACROSS * distance_error, distance_error * hips.length());
    about(hips.normalize_or(Vec3::Z), (LASTS.0 * across * across).recip(), (LASTS.1 * along * along).recip())
}
