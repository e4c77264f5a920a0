//! Whether points, read by some layout, have the shape of a person.

use glam::Vec3;
use posewright_core::Landmark::{self, *};
use posewright_core::{Measure, stats};

use super::Binding;

/// Frames enough for steady medians.
const SAMPLED_FRAMES: usize = 150;
/// Distances that hardly change as a body moves, with their range over adults and trackers, in metres.
const SPANS: [(Landmark, Landmark, f32, f32); 21] = [
    (LeftUpperArm, LeftLowerArm, 0.22, 0.34),
    (LeftLowerArm, LeftHand, 0.2, 0.3),
    (LeftUpperLeg, LeftLowerLeg, 0.33, 0.52),
    (LeftLowerLeg, LeftFoot, 0.32, 0.48),
    (LeftUpperArm, LeftUpperLeg, 0.4, 0.65),
    (LeftUpperArm, RightUpperArm, 0.26, 0.42),
    (LeftUpperLeg, RightUpperLeg, 0.11, 0.32),
    (Hips, LeftUpperLeg, 0.05, 0.2),
    (Hips, Spine, 0.04, 0.36),
    (Neck, Chest, 0.04, 0.36),
    (Neck, LeftUpperArm, 0.12, 0.27),
    (Neck, Head, 0.05, 0.24),
    (Neck, HeadTop, 0.15, 0.36),
    (Nose, LeftUpperArm, 0.17, 0.38),
    (Nose, LeftEye, 0.02, 0.08),
    (LeftEar, RightEar, 0.1, 0.24),
    (LeftHand, LeftMiddleProximal, 0.04, 0.14),
    (LeftHand, LeftMiddleTip, 0.08, 0.25),
    (LeftFoot, LeftToes, 0.06, 0.22),
    (LeftFoot, LeftHeel, 0.03, 0.13),
    (LeftFoot, LeftToeTip, 0.1, 0.25),
];
/// Fewer measured spans than this say nothing about a shape.
const FEWEST_SPANS: usize = 6;
/// Bones that change count double: on average, the points of a random cloud are nearly in a person's proportions.
const STRAYING_COST: f32 = 2.0;
/// What it costs when the hips and the shoulders disagree on which side is the left.
const CROSSED_COST: f32 = 0.5;
/// Two trackers' points for one joint lie within this many metres of each other.
const TWIN_GAP: f32 = 0.15;
/// The depth of MediaPipe's normalised landmarks is about this many times too large.
const IMAGE_DEPTH_EXCESS: f32 = 4.0;
/// Normalised hips lie within this of zero depth, and world hips within this of the origin.
const CENTRED: f32 = 0.05;
/// No tracker finds a body whose trunk has fewer pixels.
const SHORTEST_TRUNK: f32 = 10.0;

/// Whether a point is neither missing nor the 0, 0, 0 that a sensor writes for one that it has lost.
pub(crate) fn is_placed(point: &Vec3) -> bool {
    point.is_finite() && *point != Vec3::ZERO
}

/// Frames from all over a recording in which something was seen. Zeros are NaN.
pub(crate) struct PointSample {
    pub width: usize,
    pub positions: Vec<Vec3>,
}

impl PointSample {
    pub fn new(positions: &[Vec3], width: usize) -> Self {
        let seen: Vec<&[Vec3]> = positions.chunks_exact(width).filter(|frame| frame.iter().any(is_placed)).collect();
        let kept = seen.iter().step_by(seen.len().div_ceil(SAMPLED_FRAMES).max(1)).flat_map(|frame| frame.iter());
        Self { width, positions: kept.map(|point| if is_placed(point) { *point } else { Vec3::NAN }).collect() }
    }

    pub fn frames(&self) -> impl Iterator<Item = &[Vec3]> {
        self.positions.chunks_exact(self.width)
    }

    /// The median of `measure` over the frames in which it is finite.
    pub fn median(&self, measure: impl Fn(&[Vec3]) -> f32) -> Option<f32> {
        stats::median_of(self.frames().map(measure).filter(|value| value.is_finite()))
    }

    /// The usual distance between two points once the axes are scaled by `axes`, and the share by which it strays.
    pub fn span(&self, a: usize, b: usize, axes: Vec3) -> Option<(f32, f32)> {
        let distance = |frame: &[Vec3]| ((frame[a] - frame[b]) * axes).length();
        let usual = self.median(distance)?.max(f32::MIN_POSITIVE);
        Some((usual, self.median(|frame| (distance(frame) / usual - 1.0).abs())?))
    }

    /// What MediaPipe's landmarks are in, if they lie in a picture: their depth is then counted from the hips.
    pub fn pictured(&self, binding: &Binding) -> Option<Measure> {
        let pair = |left: Landmark| Some((self.own(binding, left)?, self.own(binding, left.mirrored())?));
        let middle = |left: Landmark| {
            let (left, right) = pair(left)?;
            stats::median_point(self.frames().map(|all| all[left].midpoint(all[right])).filter(|at| at.is_finite()))
        };
        let (shoulders, hips) = (middle(LeftUpperArm).filter(|_| binding.name == "mediapipe")?, middle(LeftUpperLeg));
        if (0.0..=1.0).contains(&shoulders.x) && (0.0..=1.2).contains(&shoulders.y) {
            return hips.is_none_or(|hips| hips.z.abs() < CENTRED && hips.length() > CENTRED).then_some(Measure::Image);
        }
        let (left, right) = pair(LeftUpperLeg)?;
        let (hips, depth) = (hips?, self.median(|all| all[left].midpoint(all[right]).z.abs())?);
        let trunk = shoulders.truncate().distance(hips.truncate());
        let is_centred = hips.z.abs() < CENTRED * trunk && depth < trunk / 4.0;
        (trunk > SHORTEST_TRUNK && hips.x > trunk / 4.0 && is_centred).then_some(Measure::Pixels)
    }

    /// Whether the points have no depth.
    pub fn is_flat(&self) -> bool {
        self.positions.iter().all(|point| point.z == 0.0 || point.z.is_nan())
    }

    fn own(&self, binding: &Binding, landmark: Landmark) -> Option<usize> {
        binding.find(landmark).filter(|&point| point < self.width)
    }
}

/// How a layout suits a sample.
#[derive(Debug, Clone, Copy)]
pub(super) struct BodyFit {
    /// Zero for a person. It sums wrong proportions, unequal sides and changing bones, each as a share of a length.
    pub misfit: f32,
    /// The metres by which points for the same joint lie too far apart. It tells the left hand's from the right's.
    pub apart: f32,
}

/// `None` if too little of the body was seen.
pub(super) fn measure(sample: &PointSample, binding: &Binding) -> Option<BodyFit> {
    let axes = Vec3::new(1.0, 1.0, if sample.pictured(binding).is_some() { IMAGE_DEPTH_EXCESS.recip() } else { 1.0 });
    let own = |landmark| sample.own(binding, landmark);
    let span = |a, b| sample.span(own(a)?, own(b)?, axes);
    let (mut spans, mut unequal) = (Vec::new(), Vec::new());
    for (a, b, low, high) in SPANS {
        let is_paired = a.mirrored() != b && b.side().is_some();
        let sides = [span(a, b), span(a.mirrored(), b.mirrored()).filter(|_| is_paired)];
        if let [Some((left, _)), Some((right, _))] = sides {
            unequal.push((left - right).abs() / left.max(right));
        }
        spans.extend(sides.into_iter().flatten().map(|(length, strays)| (length, strays, low, high)));
    }
    if spans.len() < FEWEST_SPANS {
        return None;
    }
    let scale = stats::median_of(spans.iter().map(|&(length, _, low, high)| length / (low * high).sqrt()))?;
    let excess = spans.iter().map(|&(length, _, low, high)| {
        let length = length / scale;
        // One joint that a tracker puts on top of another must not outweigh the rest.
        (length / length.clamp(low, high)).ln().powi(2).min(2.0)
    });
    let crossed = || {
        let [a, b, c, d] = [own(LeftUpperArm)?, own(RightUpperArm)?, own(LeftUpperLeg)?, own(RightUpperLeg)?];
        sample.median(|all| (all[a] - all[b]).dot(all[c] - all[d])).filter(|&agreement| agreement < 0.0)
    };
    let misfit = stats::mean(excess)?.sqrt()
        + stats::mean(unequal).unwrap_or(0.0)
        + STRAYING_COST * stats::mean(spans.iter().map(|span| span.1))?
        + crossed().map_or(0.0, |_| CROSSED_COST);
    // Each tracker counts depth from an origin of its own.
    let gaps = binding.twins.iter().filter_map(|&(a, b)| sample.span(a, b, Vec3::new(1.0, 1.0, 0.0)));
    Some(BodyFit { misfit, apart: gaps.map(|(gap, _)| (gap / scale - TWIN_GAP).max(0.0)).sum() })
}
