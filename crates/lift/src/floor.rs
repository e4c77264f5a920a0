//! Finds the floor under a path.
//!
//! A body rests on its lowest part, so a slow change in that part's height is an error of the path. A quick change is a
//! jump if it comes back, and a step if it stays and the feet have gone somewhere.

use glam::Vec3;
use posewright_core::stats::runs;
use posewright_motion::smooth::{blur, decay, envelope};
use posewright_motion::support::lowest;

use crate::body::{FEET, as_points};
use crate::estimate::Estimate;

/// The lowest stairs rise 0.12 m.
const STEP: f32 = 0.11;
/// The seconds to either side within which a change of a step is quick.
const QUICK: f32 = 0.3;
/// A step takes the hips at least this far along the floor, in metres.
const TREAD: f32 = 0.15;
/// The seconds by which the floor is blurred, so that a foot's roll does not shake the body.
const BLUR: f32 = 0.12;
/// A foot within this of the body's lowest part bears it, in metres.
const BEARING: f32 = 0.06;
/// Live, how fast the floor may rise, in metres a second, and its half-life as it closes on the feet, in seconds.
const RISING: f32 = 0.25;
const CLOSING: f32 = 0.08;
/// Live, a step is forgotten with this half-life in seconds, so that a false one does not last.
const FORGETTING: f32 = 30.0;

/// What one frame says of the floor.
#[derive(Debug, Clone, Copy)]
pub(crate) struct LowestPoint {
    hips: Vec3,
    /// The height of the body's lowest part.
    low: f32,
    /// Whether that is a foot which the camera sees.
    is_on_feet: bool,
    is_still: bool,
    is_flying: bool,
}

impl LowestPoint {
    /// Of a level estimate whose hips are at `hips`.
    pub fn of(estimate: &Estimate, hips: Vec3, sees_feet: bool) -> Self {
        let low = lowest(&as_points(&estimate.points), 1.0).unwrap_or(0.0);
        let foot = FEET.map(|point| estimate.points[point].y);
        Self {
            hips,
            low: hips.y + low,
            is_on_feet: sees_feet && foot.iter().any(|height| height - low < BEARING),
            is_still: estimate.still.iter().any(|&still| still > 0.5),
            is_flying: estimate.flying > 0.5,
        }
    }
}

/// The floor's height in each frame of a take.
pub(crate) fn of_take(samples: &[LowestPoint], dt: f32) -> Vec<f32> {
    let (count, reach) = (samples.len(), (QUICK / dt).ceil() as usize);
    let lows: Vec<f32> = samples.iter().map(|sample| sample.low).collect();
    let (highest, least) = (envelope(&lows, reach, f32::max), envelope(&lows, reach, f32::min));
    let is_aloft =
        |frame: usize| samples[frame].is_flying || (samples[frame].is_on_feet && highest[frame] - least[frame] > STEP);
    let (mut floors, mut levels, mut level) = (lows.clone(), vec![0.0_f32; count], 0.0_f32);
    let mut done = 0;
    for run in runs(count, is_aloft) {
        levels[done..run.start].fill(level);
        let edge = |frame: Option<usize>| samples.get(frame?).copied();
        let bottom = lows[run.clone()].iter().copied().fold(f32::INFINITY, f32::min);
        let or_end = |edge: Option<LowestPoint>, end: usize| {
            edge.unwrap_or(LowestPoint { low: if samples[end].is_flying { bottom } else { lows[end] }, ..samples[end] })
        };
        let (from, to) = (or_end(edge(run.start.checked_sub(1)), run.start), or_end(edge(Some(run.end)), run.end - 1));
        let (rise, way) = (to.low - from.low, (to.hips - from.hips).with_y(0.0).length());
        let is_step = from.is_on_feet && to.is_on_feet && rise.abs() > STEP && way > TREAD;
        let next = Some(level + if is_step { rise } else { 0.0 }).filter(|next| next.abs() > STEP).unwrap_or(0.0);
        for frame in run.clone() {
            let share = (frame + 1 - run.start) as f32 / (run.len() + 1) as f32;
            let floor = from.low - level + share * (rise - next + level);
            levels[frame] = level.min(next);
            floors[frame] = floor.min(lows[frame] - levels[frame]) + levels[frame];
        }
        (done, level) = (run.end, next);
    }
    levels[done..].fill(level);
    let ground = levels.iter().copied().fold(level.min(0.0), f32::min);
    floors.iter_mut().zip(levels).for_each(|(floor, level)| *floor += ground - level);
    blur(&mut floors, BLUR / dt);
    floors
}

/// The floor of a stream, which is taken to start on the ground.
#[derive(Debug, Clone, Copy)]
pub(crate) struct LiveFloor {
    pub height: f32,
    /// Of the step that the body stands on, over the floor.
    level: f32,
    /// Where the hips were when the body last stood on that.
    stood: Vec3,
}

impl LiveFloor {
    pub fn under(sample: &LowestPoint) -> Self {
        Self { height: sample.low, level: 0.0, stood: sample.hips }
    }

    pub fn step(&mut self, sample: &LowestPoint, dt: f32) {
        let (gap, way) = (sample.low - self.height - self.level, (sample.hips - self.stood).with_y(0.0).length());
        if gap.abs() < STEP / 2.0 {
            self.stood = self.stood.lerp(sample.hips, 1.0 - decay(dt, QUICK));
        } else if sample.is_on_feet && sample.is_still && gap.abs() > STEP && way > TREAD {
            self.level = Some(self.level + gap).filter(|&level| level > STEP).unwrap_or(0.0);
        }
        self.level *= decay(dt, FORGETTING);
        let closed = (sample.low - self.height - self.level) * (1.0 - decay(dt, CLOSING));
        self.height += match (sample.is_flying, sample.is_on_feet) {
            (true, _) => closed.min(0.0),
            (false, true) => closed.min(RISING * dt),
            (false, false) => closed,
        };
    }
}
