//! The evidence of continuity: which way round a pair of points follows on from the frames before.

use glam::Vec3;
use posewright_core::Frame;
use posewright_core::Landmark::*;
use posewright_motion::smooth::decay;

use super::exchange::PAIRS;

/// The least that a point is expected to miss its course by, in metres on an adult.
const LEAST_MISS: f32 = 0.02;
/// How fast a point strays from its course, in metres a second on an adult, and as a share of its own speed.
const STRAYING: (f32, f32) = (0.35, 0.25);
/// The likelihood of a point that lands anywhere at all, over that of one on its course. It bounds what a single wrong
/// limb can say.
const WILD: f32 = 0.004;
/// A velocity is followed for this many seconds at most.
const LONGEST_COAST: f32 = 0.1;
/// Half-lives, in seconds: of a velocity, and of the measure of the sensor's noise.
const VELOCITY_MEMORY: f32 = 0.015;
const NOISE_MEMORY: f32 = 0.4;
/// How much each of [`PAIRS`] counts. Toes and ears mostly repeat what their neighbours say.
const WEIGHTS: [f32; PAIRS.len()] = [1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 0.4, 0.4];

/// The two points of a pair as the sensor named them, with the body's travel taken out.
#[derive(Debug, Clone, Copy)]
pub(super) struct PairObservation {
    places: [Vec3; 2],
    confidences: [f32; 2],
    /// The miss that noise alone explains, in metres.
    blur: f32,
    /// The body's size over an adult's.
    size: f32,
    weight: f32,
}

#[derive(Debug, Clone, Copy)]
struct Predictor {
    place: Vec3,
    velocity: Vec3,
    /// Seconds from `place` to the last frame.
    age: f32,
}

impl Predictor {
    /// Where the point should be after `dt`, and by how much it may miss, in metres.
    fn forecast(&self, seen: &PairObservation, dt: f32) -> (Vec3, f32) {
        let elapsed = self.age + dt;
        let straying = STRAYING.0 * seen.size + STRAYING.1 * self.velocity.length();
        (self.place + self.velocity * elapsed.min(LONGEST_COAST), seen.blur + straying * elapsed)
    }

    fn follow(&mut self, place: Vec3, seen: &PairObservation, dt: f32, kept: f32) {
        if !place.is_finite() {
            self.age += dt;
            return;
        }
        let (expected, leeway) = self.forecast(seen, dt);
        // A jump is no velocity.
        let on_course = expected.distance_squared(place) < (4.0 * leeway).powi(2);
        let moved = (place - self.place) / (self.age + dt);
        let velocity = if on_course { moved.lerp(self.velocity, kept) } else { self.velocity * 0.5 };
        *self = Self { place, velocity, age: 0.0 };
    }
}

/// The recent motion of every pair, under one history of exchanges.
#[derive(Debug, Clone, Copy)]
pub(super) struct PairPredictors([[Predictor; 2]; PAIRS.len()]);

impl Default for PairPredictors {
    fn default() -> Self {
        Self([[Predictor { place: Vec3::NAN, velocity: Vec3::ZERO, age: 0.0 }; 2]; PAIRS.len()])
    }
}

impl PairPredictors {
    /// For each pair, the surprise in nats of taking it as named, and of taking it exchanged.
    pub fn surprise(&self, sightings: &[PairObservation; PAIRS.len()], dt: f32) -> [[f32; 2]; PAIRS.len()] {
        std::array::from_fn(|pair| {
            let (seen, mut likelihoods) = (&sightings[pair], [1.0; 2]);
            for (side, track) in self.0[pair].iter().enumerate() {
                let (expected, leeway) = track.forecast(seen, dt);
                for point in (0..2).filter(|&point| seen.places[point].is_finite()) {
                    // Student's t in three dimensions. A point never seen before gives NaN, which `max` drops.
                    let miss = expected.distance_squared(seen.places[point]) / (3.0 * leeway * leeway);
                    let density = ((seen.blur + STRAYING.0 * seen.size * dt) / leeway / (1.0 + miss)).powi(3);
                    likelihoods[side ^ point] *= (density * seen.confidences[point].powi(2)).max(0.0) + WILD;
                }
            }
            likelihoods.map(|likelihood: f32| -seen.weight * likelihood.ln())
        })
    }

    /// Takes in the next frame, with the pairs exchanged for which `flips` holds.
    pub fn follow(&mut self, sightings: &[PairObservation; PAIRS.len()], flips: impl Fn(usize) -> bool, dt: f32) {
        let kept = decay(dt, VELOCITY_MEMORY);
        for (pair, (tracks, seen)) in self.0.iter_mut().zip(sightings).enumerate() {
            for (side, track) in tracks.iter_mut().enumerate() {
                track.follow(seen.places[side ^ usize::from(flips(pair))], seen, dt, kept);
            }
        }
    }
}

/// Follows what no exchange alters: the body's travel, and the noise of each pair's midpoint.
#[derive(Debug, Clone)]
pub(super) struct PairObserver {
    origin: Vec3,
    anchors: [Vec3; 5],
    /// Each pair's midpoint in the last two frames, the later first.
    middles: [[Vec3; 2]; PAIRS.len()],
    noise: [f32; PAIRS.len()],
}

impl Default for PairObserver {
    fn default() -> Self {
        let middles = [[Vec3::NAN; 2]; PAIRS.len()];
        Self { origin: Vec3::ZERO, anchors: [Vec3::NAN; 5], middles, noise: [0.5 * LEAST_MISS; PAIRS.len()] }
    }
}

impl PairObserver {
    pub fn step(&mut self, frame: &Frame, size: f32, dt: f32) -> [PairObservation; PAIRS.len()] {
        let points = &frame.points;
        let anchors =
            [points[Hips], points[Chest], points[Neck], points.middle(LeftUpperLeg), points.middle(LeftUpperArm)];
        let moves = anchors.iter().zip(&self.anchors).map(|(now, last)| *now - *last).filter(|step| step.is_finite());
        // The shortest move is the one least likely to be a fault.
        self.origin += moves.min_by(|a, b| a.length_squared().total_cmp(&b.length_squared())).unwrap_or_default();
        if anchors.iter().any(|anchor| anchor.is_finite()) {
            self.anchors = anchors;
        }
        let rate = 1.0 - decay(dt, NOISE_MEMORY);
        std::array::from_fn(|pair| {
            let joints = [PAIRS[pair], PAIRS[pair].mirrored()];
            let places = joints.map(|joint| points[joint] - self.origin);
            let (middle, [last, earlier]) = (places[0].midpoint(places[1]), self.middles[pair]);
            let (jolt, noise) = ((middle - 2.0 * last + earlier).length(), &mut self.noise[pair]);
            let blur = (LEAST_MISS * size).max(0.7 * *noise);
            if jolt.is_finite() {
                *noise += (jolt.min(3.0 * blur) - *noise) * rate;
            }
            self.middles[pair] = [middle, last];
            let confidences = joints.map(|joint| frame.confidence(joint).max(0.2));
            PairObservation { places, confidences, blur, size, weight: WEIGHTS[pair] }
        })
    }
}
