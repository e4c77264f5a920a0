//! Cadence, stride and speed, from the moments at which each foot is furthest ahead (after Zeni et al. 2008).

use std::ops::RangeInclusive;

use glam::Vec3;
use posewright_core::Landmark::*;
use posewright_core::{Points, Side, stats};

/// In a step, one foot gets this many leg lengths ahead of the other, and the body goes as far.
const SHORTEST_STEP: f32 = 0.15;
/// The seconds that a step takes, from a sprint to a shuffle.
const STEP_TIMES: RangeInclusive<f32> = 0.18..=1.5;

/// The means over all the steps of a walk or a run.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Gait {
    /// How many were measured.
    pub steps: usize,
    /// Steps a minute.
    pub cadence: f32,
    /// Metres in two steps.
    pub stride: f32,
    /// Metres a second.
    pub speed: f32,
}

impl Gait {
    pub(super) fn of(frames: &[Points], frame_time: f32) -> Option<Self> {
        let first = frames.first()?;
        let leg = first[LeftUpperLeg].distance(first[LeftLowerLeg]) + first[LeftLowerLeg].distance(first[LeftFoot]);
        let lead = |at: &Points| {
            let forward = (at[LeftUpperLeg] - at[RightUpperLeg]).cross(Vec3::Y).normalize_or_zero();
            (at[LeftFoot] - at[RightFoot]).dot(forward) / leg
        };
        let (leads, mut strikes) = (frames.iter().map(lead).collect::<Vec<_>>(), Vec::new());
        for side in Side::BOTH {
            let ahead = |frame: usize| leads[frame] * side.sign();
            let runs = stats::runs(frames.len(), |frame| ahead(frame) > SHORTEST_STEP);
            let peaks = runs.into_iter().filter_map(|run| run.max_by(|&a, &b| ahead(a).total_cmp(&ahead(b))));
            strikes.extend(peaks.filter(|&peak| peak > 0 && peak + 1 < frames.len()).map(|peak| (peak, side)));
        }
        strikes.sort_unstable_by_key(|strike| strike.0);
        let steps = strikes.windows(2).filter(|pair| pair[0].1 != pair[1].1).map(|pair| {
            let way = frames[pair[1].0].middle(LeftUpperLeg) - frames[pair[0].0].middle(LeftUpperLeg);
            ((pair[1].0 - pair[0].0) as f32 * frame_time, way.with_y(0.0).length())
        });
        let steps: Vec<_> = steps.filter(|step| STEP_TIMES.contains(&step.0) && step.1 > SHORTEST_STEP * leg).collect();
        let (time, length) = (stats::mean(steps.iter().map(|it| it.0))?, stats::mean(steps.iter().map(|it| it.1))?);
        Some(Self { steps: steps.len(), cadence: 60.0 / time, stride: 2.0 * length, speed: length / time })
    }
}
