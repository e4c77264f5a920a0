//! The colours by which a person is known again.

use glam::{Vec2, Vec3A, Vec3Swizzles};

use super::landmarks::Sighting;
use crate::Frame;

/// The chest, the belly, the thighs and the shins: two pairs of landmarks, and a stretch from one to the other.
const PARTS: [([usize; 2], [usize; 2], f32, f32); 4] = [
    ([11, 12], [23, 24], 0.1, 0.4),
    ([11, 12], [23, 24], 0.5, 0.8),
    ([23, 24], [25, 26], 0.2, 0.7),
    ([25, 26], [27, 28], 0.2, 0.7),
];
/// Samples along each side of a part.
const SAMPLES: usize = 8;
/// Keeps the logarithm of a dark colour from being mostly noise.
const DARK: f32 = 0.08;
/// Light changes brightness more than hue, so a difference of brightness counts this much.
const BRIGHTNESS_WEIGHT: f32 = 0.4;

/// The difference above which clothes are someone else's. One person's differ by up to 0.15 as they turn.
const OTHER_CLOTHES: f32 = 0.25;
/// Clothes are remembered as their mean over about this many frames.
const MEMORY: f32 = 300.0;

/// The logarithm of each part's mean colour, and the number of frames that showed the part.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Clothes([Option<(Vec3A, f32)>; PARTS.len()]);

impl Clothes {
    pub fn of(sighting: &Sighting, frame: &Frame) -> Self {
        let sampler = frame.sampler();
        Self(PARTS.map(|(upper, lower, from, to)| {
            // The trunk's landmarks are at its edges, and a leg's along its middle.
            let inward = if upper[0] == 11 { 0.25 } else { 0.0 };
            let at = |pair: [usize; 2], side: usize| {
                sighting.image[pair[side]].lerp(sighting.image[pair[1 - side]], inward).xy()
            };
            let mut sum = Vec3A::ZERO;
            for side in 0..2 {
                let [start, end] = [from, to].map(|share| at(upper, side).lerp(at(lower, side), share));
                (start.min(end).min_element() >= 0.0 && start.max(end).max_element() <= 1.0).then_some(())?;
                let step: Vec2 = (end - start) * frame.extent() / SAMPLES as f32;
                sampler.along((start * frame.extent(), step), 0..SAMPLES, |_, rgb| sum += rgb);
            }
            Some(((sum / (2 * SAMPLES) as f32 + DARK).map(f32::ln), 1.0))
        }))
    }

    /// Below 1 if they may be the same. With no part to compare, they just may.
    pub fn mismatch(&self, other: &Self) -> f32 {
        let differences = self.0.iter().zip(other.0).filter_map(|(own, other)| {
            let apart = (*own)?.0 - other?.0;
            let brightness = apart.element_sum() / 3.0;
            Some((apart - brightness).length().hypot(BRIGHTNESS_WEIGHT * brightness))
        });
        posewright_core::stats::mean(differences).map_or(0.99, |difference| difference / OTHER_CLOTHES)
    }

    pub fn learn(&mut self, seen: &Self) {
        for (own, seen) in self.0.iter_mut().zip(seen.0) {
            let both = own.zip(seen).map(|((own, frames), (seen, more))| {
                (own.lerp(seen, more / (frames + more)), (frames + more).min(MEMORY))
            });
            *own = both.or(*own).or(seen);
        }
    }
}
