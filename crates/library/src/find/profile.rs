//! What a whole segment does. Frame by frame, a brisk walk is near a run and standing is near a small gesture.

use glam::{Vec3, Vec3Swizzles};

use super::features::limb_ends;
use crate::record::StoredRun;

/// A limb that moves this many times as far in one segment as in another is doing something else. Actors' arms differ
/// by up to three times in the walks of CMU and ACCAD.
const EXCURSION_RATIO: f32 = 4.0;
/// Leg lengths. A sensor's noise moves a still limb this much.
const NOISE: f32 = 0.02;
/// A gait takes the body at least this far, and varies the gap between the feet by this much, both in leg lengths.
const LEAST_TRAVEL: f32 = 1.0;
const LEAST_STRIDE: f32 = 0.08;
/// Gaits differ if the product of their `bounce` is below this. It is about -0.7 for a walk and 0.8 for a run.
const OPPOSITE_BOUNCE: f32 = -0.08;

#[derive(Debug, Clone, Copy)]
pub(super) struct MotionProfile {
    /// The root mean square distance of each hand and foot from its mean place on the body, in leg lengths.
    excursions: [f32; 4],
    /// The correlation of the hips' rise with the parting of the feet; zero if this is no gait. A walker vaults over a
    /// stiff leg and is lowest with the feet apart, where a runner is highest. That holds at any playback speed.
    bounce: f32,
}

impl MotionProfile {
    /// `run` is not empty.
    pub fn of(run: StoredRun) -> Self {
        let frames = (0..run.postures.len()).map(|frame| run.frame(frame));
        let (ends, hips): (Vec<[Vec3; 4]>, Vec<Vec3>) =
            frames.map(|(posture, root)| (limb_ends(&posture.0), root.position)).unzip();
        let excursions = std::array::from_fn(|limb| deviation(ends.iter().map(|ends| ends[limb])));
        let gaps: Vec<f32> = ends.iter().map(|[_, _, left, right]| left.xz().distance(right.xz())).collect();
        let is_gait = hips[0].xz().distance(hips[hips.len() - 1].xz()) > LEAST_TRAVEL
            && deviation(gaps.iter().map(|&gap| Vec3::X * gap)) > LEAST_STRIDE;
        let partings = gaps.windows(2).map(|pair| pair[1] - pair[0]);
        let rises = hips.windows(2).map(|pair| pair[1].y - pair[0].y);
        Self { excursions, bounce: if is_gait { correlation(partings, rises) } else { 0.0 } }
    }

    /// Whether the two move the same limbs, and are not a walk and a run.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let is_alike = |(a, b): (&f32, f32)| a.max(b) + NOISE < EXCURSION_RATIO * (a.min(b) + NOISE);
        self.excursions.iter().zip(other.excursions).all(is_alike) && self.bounce * other.bounce > OPPOSITE_BOUNCE
    }
}

fn deviation(points: impl ExactSizeIterator<Item = Vec3> + Clone) -> f32 {
    let count = points.len() as f32;
    let mean = points.clone().sum::<Vec3>() / count;
    (points.map(|point| point.distance_squared(mean)).sum::<f32>() / count).sqrt()
}

/// About zero, not about the means, which are near zero over a stride. It is zero if either is constant.
fn correlation(first: impl Iterator<Item = f32>, second: impl Iterator<Item = f32>) -> f32 {
    let sums: Vec3 = first.zip(second).map(|(a, b)| Vec3::new(a * b, a * a, b * b)).sum();
    Some(sums.x / (sums.y * sums.z).sqrt()).filter(|value| value.is_finite()).unwrap_or(0.0)
}
