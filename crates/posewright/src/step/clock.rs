//! How the seconds and metres of a result stand to those of its source.

use posewright_core::{Clip, Landmark, Skeleton};
use serde::{Deserialize, Serialize};

/// Second `t` of the source is at `(t - start) * rate`, and the body is `size` times the performer's.
///
/// A step that changes time unevenly, as a blend does, counts by its change in length.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[allow(missing_docs)]
pub struct SourceClock {
    pub start: f64,
    pub rate: f64,
    pub size: f32,
}

impl Default for SourceClock {
    fn default() -> Self {
        Self { start: 0.0, rate: 1.0, size: 1.0 }
    }
}

impl SourceClock {
    /// From seconds of the source.
    pub fn to_result(self, seconds: f64) -> f64 {
        (seconds - self.start) * self.rate
    }

    /// From seconds of the result.
    pub fn to_source(self, seconds: f64) -> f64 {
        self.start + seconds / self.rate
    }

    /// That of `after`, which a step has made of the whole of `before`.
    pub(super) fn through(self, before: &Clip, after: &Clip) -> Self {
        let rate = Some(after.duration() / before.duration()).filter(|rate| rate.is_normal());
        let legs = leg_length(after.skeleton()).zip(leg_length(before.skeleton()));
        let size = legs.map(|(after, before)| after / before).filter(|size| size.is_normal());
        Self { rate: self.rate * rate.unwrap_or(1.0), size: self.size * size.unwrap_or(1.0), ..self }
    }
}

fn leg_length(skeleton: &Skeleton) -> Option<f32> {
    let rest = skeleton.points(&skeleton.rest_world());
    let [hip, knee, ankle] =
        [Landmark::LeftUpperLeg, Landmark::LeftLowerLeg, Landmark::LeftFoot].map(|at| rest.get(at));
    Some(hip?.distance(knee?) + knee?.distance(ankle?))
}
