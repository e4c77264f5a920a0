//! A performance's repetitions, and the chance by which one differs from the next.

use glam::FloatExt;
use posewright_core::Limb;
use posewright_core::stats::{median_of, smoothstep};
use rand::SeedableRng;
use rand_distr::{Distribution, StandardNormal};
use rand_pcg::Pcg32;

use super::analysis::Analysis;

/// Actions repeat between these frequencies, in hertz.
const ACTION_BAND: (f32, f32) = (0.4, 5.0);
/// A swing starts a repetition when it passes this share of the usual swing, from the other side.
const SWING: f32 = 0.3;
/// The shortest and the longest repetition, in seconds. A longer stretch is divided.
const PERIOD: (f32, f32) = (0.25, 1.5);
/// No draw lies further out than this many standard deviations.
const FURTHEST: f32 = 1.8;

pub(super) struct Rhythm {
    /// The first frame of each repetition, and then the clip's last frame.
    beats: Vec<usize>,
    /// The usual repetition, in seconds.
    pub period: f32,
    random: Pcg32,
}

impl Rhythm {
    /// Follows whichever hand or foot swings furthest, or the hips' height.
    pub fn of(analysis: &Analysis, seed: u64) -> Self {
        let (count, filters) = (analysis.count(), analysis.filters);
        let mut curves = vec![analysis.hips.iter().map(|hips| hips.y).collect::<Vec<_>>()];
        for limb in Limb::ALL {
            let end = |frame: usize| analysis.limb(frame, limb)[2] - analysis.hips[frame];
            curves.push((0..count).map(|frame| end(frame).y).collect());
            curves.push((0..count).map(|frame| end(frame).dot(analysis.left(frame))).collect());
            curves.push((0..count).map(|frame| end(frame).cross(analysis.left(frame)).y).collect());
        }
        let power = |curve: &[f32]| curve.iter().map(|value| value * value).sum::<f32>() / count as f32;
        let swings = curves.iter().map(|curve| filters.band(curve, ACTION_BAND));
        let swing = swings.max_by(|a, b| power(a).total_cmp(&power(b))).unwrap_or_default();

        let (threshold, shortest) = (SWING * power(&swing).sqrt(), filters.frames(PERIOD.0).max(1));
        let (mut starts, mut was_low) = (vec![0], false);
        for (frame, &value) in swing.iter().enumerate().take(count.saturating_sub(shortest)) {
            if was_low && value > threshold && frame - starts[starts.len() - 1] >= shortest {
                starts.push(frame);
            }
            was_low = value < -threshold || (was_low && value <= threshold);
        }
        starts.push(count - 1);
        let mut beats = vec![0];
        for pair in starts.windows(2) {
            let parts = (pair[1] - pair[0]).div_ceil(filters.frames(PERIOD.1).max(1));
            beats.extend((1..=parts).map(|part| pair[0] + (pair[1] - pair[0]) * part / parts));
        }
        let period =
            median_of(beats.windows(2).map(|pair| (pair[1] - pair[0]) as f32 * filters.frame_time)).unwrap_or(PERIOD.1);
        Self { beats, period, random: Pcg32::seed_from_u64(seed) }
    }

    /// A number about zero, with a standard deviation near 1.
    pub fn draw(&mut self) -> f32 {
        let normal: f32 = StandardNormal.sample(&mut self.random);
        normal.clamp(-FURTHEST, FURTHEST)
    }

    /// A value for each frame: one draw in the middle of each repetition, eased into the next. The draws add up to
    /// zero, so that a seed changes how the repetitions differ and not the performance as a whole.
    pub fn variation(&mut self) -> Vec<f32> {
        let middles: Vec<f32> = self.beats.windows(2).map(|pair| (pair[0] + pair[1]) as f32 / 2.0).collect();
        let draws: Vec<f32> = middles.iter().map(|_| self.draw()).collect();
        let mean = draws.iter().sum::<f32>() / draws.len() as f32;
        let at = |frame: usize| {
            let next = middles.partition_point(|&middle| middle < frame as f32);
            let (before, after) = (next.saturating_sub(1), next.min(middles.len() - 1));
            let share = if before == after { 0.0 } else { smoothstep(middles[before], middles[after], frame as f32) };
            (draws[before].lerp(draws[after], share) - mean).clamp(-FURTHEST, FURTHEST)
        };
        (0..=self.beats[self.beats.len() - 1]).map(at).collect()
    }
}
