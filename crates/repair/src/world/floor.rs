//! Follows the floor under a body. Drift is slow and small; jumps are quick, and steps are large.
//!
//! Lengths are an adult's, in metres.

use posewright_core::stats::quantile;
use posewright_motion::flight::LONGEST_FLIGHT;
use posewright_motion::smooth::{blur_weighted, decay, envelope};

/// A body whose lowest part is this far over the floor is in the air or on a step: for exact points, and for noisy ones.
/// The lowest stairs rise 0.12.
const STEP: (f32, f32) = (0.035, 0.1);
/// Between those, a step is larger by this many times the noise of the bones.
const STEP_OVER_NOISE: f32 = 12.0;
/// How fast the floor may rise and fall, in metres a second: under a steady sensor, and under a loose one.
const FIRM_SPEEDS: (f32, f32) = (0.05, 0.2);
const LOOSE_SPEEDS: (f32, f32) = (0.25, 1.0);
/// The half-lives, in seconds, with which it closes on a foot above it and on one below it.
const CLOSING: (f32, f32) = (0.2, 0.07);
/// How fast an earlier, higher floor is forgotten, in metres a second. A foot that was only lost returns to it.
const FORGETTING: f32 = 0.01;
/// The seconds by which a whole take's floor is blurred: under a steady sensor, and under a loose one.
const REACH: (f32, f32) = (1.41, 0.42);
/// A planted foot rolls and hovers by this much.
const HOVER: f32 = 0.012;

/// What one frame says of the floor.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum FloorSample {
    /// Nothing: the feet are briefly unseen.
    None,
    /// The height of the body's lowest part, from a sensor that can tell a step from drift.
    Firm(f32),
    /// The same from invented legs, where the floor is wherever the feet stay.
    Loose(f32),
}

impl FloorSample {
    fn height(self) -> Option<f32> {
        match self {
            Self::None => None,
            Self::Firm(height) | Self::Loose(height) => Some(height),
        }
    }
}

/// The floor as the frames so far have it.
#[derive(Debug, Clone, Copy)]
pub(super) struct FloorTracker {
    pub height: f32,
    highest: f32,
}

impl FloorTracker {
    pub fn at(height: f32) -> Self {
        Self { height, highest: height }
    }

    /// Takes the next frame of a body whose bones vary by `noise`. True if the body is on the floor in it.
    pub fn step(&mut self, sample: FloorSample, noise: f32, dt: f32) -> bool {
        let step = (STEP.0 + STEP_OVER_NOISE * noise).min(STEP.1);
        let (low, (rise, fall)) = match sample {
            FloorSample::Firm(low) if low < self.highest + step => (low, FIRM_SPEEDS),
            FloorSample::Loose(low) => (low, LOOSE_SPEEDS),
            _ => return false,
        };
        let gap = low - self.height;
        let closed = gap * (1.0 - decay(dt, if gap > 0.0 { CLOSING.0 } else { CLOSING.1 }));
        self.height += closed.clamp(-fall * dt, rise * dt);
        self.highest = self.height.max(self.highest - FORGETTING * dt);
        gap > -STEP.1 || matches!(sample, FloorSample::Loose(_))
    }
}

/// The floor's height in each frame of a take whose bones vary by `noise`. None if no frame shows it.
pub(super) fn of_take(samples: &[FloorSample], noise: f32, dt: f32) -> Option<Vec<f32>> {
    // The floor is the lowest level that lasts, and a noisy sensor's feet sink for longer than an exact one's.
    let mut lows: Vec<f32> = samples.iter().filter_map(|sample| sample.height()).collect();
    let level = quantile(&mut lows, (0.03 + 20.0 * noise).min(0.3))?;
    let anchor = samples.iter().position(|sample| sample.height() == Some(level))?;
    let (mut heights, mut grounded) = (vec![level; samples.len()], vec![false; samples.len()]);
    for order in [&mut (anchor..samples.len()) as &mut dyn Iterator<Item = usize>, &mut (0..anchor).rev()] {
        let mut floor = FloorTracker::at(level);
        for frame in order {
            grounded[frame] = floor.step(samples[frame], noise, dt);
            heights[frame] = floor.height;
        }
    }
    let low = |frame: usize| samples[frame].height().filter(|_| grounded[frame]).unwrap_or(heights[frame]);
    let lows: Vec<f32> = (0..samples.len()).map(low).collect();
    let loose = samples.iter().filter(|sample| matches!(sample, FloorSample::Loose(_))).count();
    let is_loose = loose * 2 > samples.len();
    let reach = if is_loose { REACH.1 } else { REACH.0 } / dt;
    for _ in 0..4 {
        let weight = |frame: usize| {
            let above = (lows[frame] - heights[frame]).max(0.0) / (HOVER + noise);
            if grounded[frame] { 1.0 / (1.0 + above * above).powi(2) } else { 0.0 }.max(1e-4)
        };
        let weights: Vec<f32> = (0..lows.len()).map(weight).collect();
        // A second pass over what the first has left follows a steady drift to the ends of the take.
        let first = blur_weighted(&lows, &weights, reach);
        let left: Vec<f32> = lows.iter().zip(&first).map(|(low, first)| low - first).collect();
        heights =
            first.iter().zip(blur_weighted(&left, &weights, reach)).map(|(first, second)| first + second).collect();
    }
    if is_loose {
        heights.iter_mut().zip(without_jumps(&lows, dt)).for_each(|(height, low)| *height = height.max(low));
    }
    Some(heights)
}

/// The body's `lows`, with each peak cut off that is short enough to be a jump. A rise that lasts stays.
fn without_jumps(lows: &[f32], dt: f32) -> Vec<f32> {
    let reach = (LONGEST_FLIGHT / 2.0 / dt) as usize;
    envelope(&envelope(lows, reach, f32::min), reach, f32::max)
}
