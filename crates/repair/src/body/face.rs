//! The lines between points of the face, and how each lies when the gaze is level.

use glam::{Quat, Vec3};
use posewright_core::Landmark::*;
use posewright_core::{Points, Segment, rotation};

use super::measurements::RobustSamples;

/// How many lines in the head's middle plane are used.
const LINES: usize = 5;
/// For each line of [`midlines`], its usual rise above the horizon at a level gaze, and how far from that a sensor's
/// idea of the points may put it, in radians. Within that range the performer's median counts as level.
const USUAL_RISE: [(f32, f32); LINES] = [(-0.2, 0.4), (0.15, 0.4), (1.57, 0.3), (0.0, 0.9), (1.57, 0.45)];
/// No line of an adult's face is longer than this, in metres.
const LONGEST_LINE: f32 = 0.4;
/// The height of the trunk's direction above which a frame counts as upright.
const UPRIGHT: f32 = 0.85;
/// The most that a head nods to make up for a leaning trunk, in radians.
const MOST_LEVELLING: f32 = 0.25;

/// From right to left across the face; NaN if neither both ears nor both eyes are seen.
fn across(points: &Points) -> Vec3 {
    let [ears, eyes] = [LeftEar, LeftEye].map(|left| points[left] - points[left.mirrored()]);
    [ears + eyes, ears, eyes].into_iter().find(|line| line.is_finite()).unwrap_or(Vec3::NAN)
}

/// From the ears to the nose, eyes and crown; or, with no ears, from the head's joint to the nose and crown.
fn midlines(points: &Points) -> [Vec3; LINES] {
    let ears = points.middle(LeftEar);
    let pivot = if ears.is_finite() { Vec3::NAN } else { points[Head] };
    let (nose, crown) = (points[Nose], points[HeadTop]);
    [nose - ears, points.middle(LeftEye) - ears, crown - ears, nose - pivot, crown - pivot]
}

/// A performer's face, as one sensor sees it.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(crate) struct FaceModel {
    /// Each of the midlines at rest; zero for one that was never seen.
    rest: [Vec3; LINES],
    /// The angular noise of its steadiest line, in radians.
    pub noise: f32,
    /// The nod, in radians, that levels the gaze of a head with no face points, given how the performer stands.
    pub levelling: f32,
}

impl FaceModel {
    /// The head's world rotation, if any of the face is seen. What the points leave open is kept from `guess`.
    pub fn rotation(&self, points: &Points, size: f32, guess: Quat) -> Option<Quat> {
        let across = across(points);
        let is_sound = |&(rest, seen): &(Vec3, Vec3)| {
            let length = seen.length();
            length < LONGEST_LINE * size && length > 0.4 * rest.length() && length < 2.0 * rest.length()
        };
        let lines = self.rest.into_iter().zip(midlines(points));
        let pairs = lines.chain([(Vec3::X * across.length(), across)]).filter(is_sound);
        // The fit must start near its answer, and a head may be turned a quarter round on its neck.
        let (rest, seen) = pairs.clone().next()?;
        Some(rotation::best_fit(pairs, rotation::between(guess * rest, seen) * guess))
    }
}

/// Measures a [`FaceModel`].
#[derive(Debug, Clone)]
pub(super) struct FaceEstimator {
    lengths: [RobustSamples; LINES],
    rises: [RobustSamples; LINES],
    /// Of the trunk, forwards.
    leans: RobustSamples,
}

impl FaceEstimator {
    pub fn new(capacity: usize) -> Self {
        let measurements = || std::array::from_fn(|_| RobustSamples::new(capacity));
        Self { lengths: measurements(), rises: measurements(), leans: RobustSamples::new(capacity) }
    }

    pub fn add(&mut self, points: &Points) -> bool {
        let trunk = Segment::Trunk.vector(points).normalize_or_zero();
        let upright = trunk.y > UPRIGHT;
        let left = Some(across(points)).filter(|line| line.is_finite()).unwrap_or(Segment::Shoulders.vector(points));
        let forward = left.cross(Vec3::Y).normalize_or_zero();
        let mut added = upright && self.leans.add(trunk.dot(forward).atan2(trunk.y));
        for (index, line) in midlines(points).into_iter().enumerate() {
            added |= self.lengths[index].add(line.length());
            // A line that looks ahead keeps its rise as the head turns; one that stands up leans along the gaze.
            let ahead = if USUAL_RISE[index].0 < 1.0 { line.with_y(0.0).length() } else { line.dot(forward) };
            added |= upright && self.rises[index].add(line.y.atan2(ahead));
        }
        added
    }

    pub fn estimate(&mut self, scratch: &mut Vec<f32>) -> FaceModel {
        let mut face = FaceModel::default();
        let mut noise = None::<f32>;
        for (index, (usual, leeway)) in USUAL_RISE.into_iter().enumerate() {
            let Some(length) = self.lengths[index].measured(scratch).filter(|length| length.value > 1e-3) else {
                continue;
            };
            let rise = self.rises[index].measured(scratch).map_or(usual, |rise| rise.value);
            let (up, ahead) = rise.clamp(usual - leeway, usual + leeway).sin_cos();
            face.rest[index] = Vec3::new(0.0, up, ahead) * length.value;
            noise = Some(noise.unwrap_or(f32::MAX).min(length.spread / length.value));
        }
        let levelling = -self.leans.quantile(0.5).unwrap_or(0.0).clamp(-MOST_LEVELLING, MOST_LEVELLING);
        FaceModel { noise: noise.unwrap_or(0.0), levelling, ..face }
    }
}
