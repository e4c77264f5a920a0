//! What can go wrong while blending.

/// A blend that cannot be made. Clips, keys and weights are counted from zero here, and from one in the messages.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum BlendError {
    /// No clip was given.
    #[error("there are no clips to blend")]
    NoClips,
    /// A clip has too few frames to have a motion.
    #[error("clip {} has {frames} of the {least} frames that a blend needs; give a longer clip", clip + 1)]
    TooShort { clip: usize, frames: usize, least: usize },
    /// A clip cannot be put on the first one's skeleton.
    #[error(
        "clip {} has no joint `{joint}` where the first has, and they are not both humanoids; \
         give clips of one skeleton",
        clip + 1
    )]
    OtherSkeleton { clip: usize, joint: String },
    /// A clip's rate is so far below the first one's that one of them is damaged.
    #[error("clip {} has {fps} frames a second, and the first has {first}; check their frame times", clip + 1)]
    OtherRate { clip: usize, fps: f64, first: f64 },
    /// Two clips cannot be matched from end to end within the slope limit.
    #[error(
        "clips {} and {} differ in length by more than the slope limit, {limit}; \
         trim one",
        clips[0] + 1, clips[1] + 1
    )]
    TooUnequal { clips: [usize; 2], limit: usize },
    /// No stretch of the action is in every clip.
    #[error(
        "clips {} and {} match different parts of the action; trim them to the same part",
        clips[0] + 1, clips[1] + 1
    )]
    NothingShared { clips: [usize; 2] },
    /// There is not one weight for each clip.
    #[error("{}{}; give one weight for each clip", of_key(*key), miscount(*weights, *clips))]
    WeightCount { key: Option<usize>, weights: usize, clips: usize },
    /// A weight is negative or not a number.
    #[error("{}weight {} is {value}; a weight is a number from 0 up", of_key(*key), clip + 1)]
    Weight { key: Option<usize>, clip: usize, value: f32 },
    /// Every weight is zero.
    #[error("{}every weight is 0; give at least one clip some weight", of_key(*key))]
    NoWeight { key: Option<usize> },
    /// A key's time cannot be used.
    #[error("key {} {problem}", key + 1)]
    KeyTime { key: usize, problem: &'static str },
    /// A setting is outside its range.
    #[error("{name} is {value}, and must be {range}")]
    Setting { name: &'static str, value: f64, range: String },
}

impl BlendError {
    /// Whether the fault is in what was asked for, rather than in the clips.
    pub fn is_usage(&self) -> bool {
        use BlendError::*;
        !matches!(
            self,
            TooShort { .. } | OtherSkeleton { .. } | OtherRate { .. } | TooUnequal { .. } | NothingShared { .. }
        )
    }

    /// The clip that is at fault, if just one is.
    pub fn clip(&self) -> Option<usize> {
        match *self {
            Self::TooShort { clip, .. } | Self::OtherSkeleton { clip, .. } => Some(clip),
            _ => None,
        }
    }
}

/// Passes a time from `least` to `most` seconds. Files round their frame times, so a millisecond over is forgiven.
pub(super) fn seconds_within(name: &'static str, value: f64, least: f64, most: f64) -> Result<f64, BlendError> {
    if value.is_finite() && (least - 1e-3..=most + 1e-3).contains(&value) {
        return Ok(value.min(most).max(least));
    }
    let end = if most.is_finite() { format!("to {most:.3} s") } else { "s up".to_owned() };
    Err(BlendError::Setting { name, value, range: format!("from {least:.3} {end}") })
}

fn of_key(key: Option<usize>) -> String {
    key.map(|key| format!("key {}: ", key + 1)).unwrap_or_default()
}

fn miscount(weights: usize, clips: usize) -> String {
    if weights < clips {
        format!("clip {} of {clips} has no weight", weights + 1)
    } else {
        format!("weight {} has no clip", clips + 1)
    }
}
