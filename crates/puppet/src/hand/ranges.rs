//! How far each feature goes, which turns its raw value into the one that a rig binds.

use posewright_core::stats::quantile;

use crate::{Control, Feature, Features, Hand};

/// A live range follows a value outside it in about this many seconds, so one wild frame hardly stretches it.
const LEARNING_SECONDS: f32 = 0.15;
/// The share of a recording that may lie beyond each end of a range.
const OUTLIERS: f32 = 0.01;
/// The roll that counts as a full one until a larger is seen, in radians.
const FIRST_ROLL: f32 = std::f32::consts::FRAC_PI_4;

/// The raw values that a feature's two ends stand for.
#[derive(Debug, Clone, Copy, Default)]
struct RawRange {
    low: f32,
    high: f32,
}

/// One hand's ranges, in the order of [`Feature::ALL`]. They start from the calibration, and only grow.
#[derive(Debug, Clone, Default)]
pub(crate) struct Ranges([RawRange; Feature::ALL.len()]);

impl Ranges {
    pub fn start(&mut self, feature: Feature, low: f32, high: f32) {
        self.0[feature as usize] = RawRange { low, high };
    }

    /// A slide of `reach` pixels counts as a full one until a longer is seen.
    pub fn start_palm(&mut self, x: f32, y: f32, reach: f32) {
        self.start(Feature::X, x - reach, x + reach);
        self.start(Feature::Y, y - reach, y + reach);
        self.start(Feature::Roll, -FIRST_ROLL, FIRST_ROLL);
    }

    /// Moves the nearer end by `share` of the way out to `raw`. A signed feature keeps its centre.
    fn stretch(&mut self, feature: Feature, raw: f32, share: f32) {
        let range = &mut self.0[feature as usize];
        let (below, above) = (share * (range.low - raw).max(0.0), share * (raw - range.high).max(0.0));
        let (below, above) = if feature.is_signed() { (below + above, below + above) } else { (below, above) };
        (range.low, range.high) = (range.low - below, range.high + above);
    }

    /// Learns from one frame, which came `seconds` after the last.
    pub fn learn(&mut self, raw: &[f64], seconds: f64) {
        let share = 1.0 - (-seconds as f32 / LEARNING_SECONDS).exp();
        Feature::ALL.iter().zip(raw).for_each(|(&feature, &raw)| self.stretch(feature, raw as f32, share));
    }

    /// Learns from a whole recording.
    pub fn learn_all<const N: usize>(&mut self, frames: &[Option<[f64; N]>]) {
        for (column, &feature) in Feature::ALL.iter().enumerate().take(N) {
            let mut values: Vec<f32> = frames.iter().flatten().map(|raw| raw[column] as f32).collect();
            for share in [OUTLIERS, 1.0 - OUTLIERS] {
                if let Some(end) = quantile(&mut values, share) {
                    self.stretch(feature, end, 1.0);
                }
            }
        }
    }

    pub fn write(&self, raw: &[f64], hand: Hand, mirror: bool, features: &mut Features) {
        for ((&feature, &raw), range) in Feature::ALL.iter().zip(raw).zip(&self.0) {
            let share = (raw as f32 - range.low) / (range.high - range.low).max(f32::EPSILON);
            let normalised = match feature {
                Feature::Y => 1.0 - 2.0 * share,
                Feature::X | Feature::Roll if mirror => 1.0 - 2.0 * share,
                _ if feature.is_signed() => 2.0 * share - 1.0,
                _ => share,
            };
            features.set(Control { hand, feature }, raw as f32, normalised);
        }
    }
}
