//! How much of each clip a blend takes, and when.

use posewright_core::stats::smoothstep;

use super::BlendError;

/// A weight for each clip, fixed or changing. Weights are relative: 3 and 1 mean 0.75 and 0.25.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Weights {
    /// The same throughout.
    Fixed(Vec<f32>),
    /// Keys at seconds of the result. Weights ease from key to key, and hold before the first and after the last.
    Timed(Vec<(f64, Vec<f32>)>),
    /// The same with keys at shares of the action, from 0 to 1, for the result's length depends on its weights.
    Spread(Vec<(f64, Vec<f32>)>),
}

/// Weights that fit the clips, and add up to 1 at each key.
pub(super) struct Schedule {
    keys: Vec<(f64, Vec<f32>)>,
    in_seconds: bool,
}

impl Weights {
    /// Whether these weights suit this many clips. It is quick, so it can come before the clips are registered.
    pub fn check(&self, clips: usize) -> Result<(), BlendError> {
        self.schedule(clips).map(drop)
    }

    pub(super) fn schedule(&self, clips: usize) -> Result<Schedule, BlendError> {
        let (keys, in_seconds) = match self {
            Self::Fixed(weights) => {
                return Ok(Schedule { keys: vec![(0.0, shares(weights, clips, None)?)], in_seconds: false });
            }
            Self::Timed(keys) => (keys, true),
            Self::Spread(keys) => (keys, false),
        };
        if keys.is_empty() {
            return Err(BlendError::WeightCount { key: None, weights: 0, clips });
        }
        let checked = keys.iter().enumerate().map(|(key, (time, weights))| {
            let problem = match *time {
                time if !time.is_finite() => "has a time that is not a number",
                ..0.0 => "is before the start; times count from 0",
                time if !in_seconds && time > 1.0 => "is past the end; the action ends at 100%",
                time if key > 0 && time <= keys[key - 1].0 => {
                    "is not later than the key before it; give keys in order of time"
                }
                time => return Ok((time, shares(weights, clips, Some(key))?)),
            };
            Err(BlendError::KeyTime { key, problem })
        });
        Ok(Schedule { keys: checked.collect::<Result<_, _>>()?, in_seconds })
    }
}

fn shares(weights: &[f32], clips: usize, key: Option<usize>) -> Result<Vec<f32>, BlendError> {
    if weights.len() != clips {
        return Err(BlendError::WeightCount { key, weights: weights.len(), clips });
    }
    if let Some(clip) = weights.iter().position(|weight| !(weight.is_finite() && *weight >= 0.0)) {
        return Err(BlendError::Weight { key, clip, value: weights[clip] });
    }
    let total: f64 = weights.iter().copied().map(f64::from).sum();
    if total == 0.0 {
        return Err(BlendError::NoWeight { key });
    }
    Ok(weights.iter().map(|&weight| (f64::from(weight) / total) as f32).collect())
}

impl Schedule {
    /// Fills `weights` for the moment that is `seconds` into the result and a `share` of the way through the action.
    pub fn at(&self, seconds: f64, share: f64, weights: &mut [f32]) {
        let time = if self.in_seconds { seconds } else { share };
        let next = self.keys.partition_point(|key| key.0 <= time);
        let (from, to) = (&self.keys[next.saturating_sub(1)], &self.keys[next.min(self.keys.len() - 1)]);
        let eased = if to.0 > from.0 { smoothstep(0.0, 1.0, ((time - from.0) / (to.0 - from.0)) as f32) } else { 0.0 };
        for (weight, (from, to)) in weights.iter_mut().zip(from.1.iter().zip(&to.1)) {
            *weight = from + (to - from) * eased;
        }
    }

    /// The clips that have weight at some time.
    pub fn used(&self) -> Vec<usize> {
        (0..self.keys[0].1.len()).filter(|&clip| self.keys.iter().any(|key| key.1[clip] > 0.0)).collect()
    }

    /// The first key that comes after a result of this many seconds, with its time.
    pub fn unreached(&self, seconds: f64) -> Option<(usize, f64)> {
        self.keys.iter().map(|key| key.0).enumerate().find(|&(_, time)| self.in_seconds && time > seconds)
    }
}
