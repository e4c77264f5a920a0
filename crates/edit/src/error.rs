//! What can go wrong while editing or retargeting motion.

use posewright_core::{Landmark, ModelError, Remedy, Setting};

use crate::BlendError;

/// An edit that cannot be made.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum EditError {
    /// The skeleton of the motion lacks these parts of a human body.
    #[error("the motion is not a humanoid's: it has no {}", Landmark::listed(.0))]
    SourceNotHumanoid(Vec<Landmark>),
    /// The character lacks these parts of a human body.
    #[error("the character is not a humanoid: it has no {}", Landmark::listed(.0))]
    TargetNotHumanoid(Vec<Landmark>),
    /// The skeleton has no joint of this name.
    #[error("the clip has no joint `{name}`{}", hint(.nearest.as_deref(), .first))]
    #[non_exhaustive]
    UnknownJoint {
        /// The name that was given.
        name: String,
        /// The most similar one that the skeleton has.
        nearest: Option<String>,
        /// The skeleton's first joints.
        first: Vec<String>,
    },
    /// A filter's frequencies or gains cannot be used, for this reason.
    #[error("{0}")]
    Bands(String),
    /// What was asked for cannot be done with this clip, for this reason.
    #[error("{0}")]
    Request(String),
    /// A warp key does not suit the clip.
    #[error("{entry}: {problem}")]
    #[non_exhaustive]
    Key {
        /// Which key.
        entry: crate::KeyEntry,
        /// The cause, and what to change in the key.
        problem: String,
        /// What else could be done.
        remedies: Vec<Remedy>,
    },
    /// Text does not hold warp keys.
    #[error("line {line}: {problem}")]
    #[non_exhaustive]
    KeysText {
        /// Where, counted from one.
        line: usize,
        /// The entry, if there is one, and the cause.
        problem: String,
    },
    /// Clips cannot be blended as asked.
    #[error(transparent)]
    Blend(#[from] BlendError),
    /// A size, or a ratio of sizes, cannot be used, for this reason.
    #[error("{0}")]
    Size(String),
    /// The height of a body that is no humanoid's was needed.
    #[error("only a humanoid's height can be measured")]
    NoHeight,
    /// The motion or the character has no legs by which to compare their sizes.
    #[error("sizes are compared by the legs, and one of the bodies has none")]
    NoLegs,
    /// The size that was asked for is this many times the body's own, which cannot be believed.
    #[error("that takes a factor of {0}")]
    UnlikelyFactor(f32),
    /// The result is not a valid clip.
    #[error("the edited motion is not usable: {0}; check the input's unit and values")]
    Model(#[from] ModelError),
}

impl EditError {
    /// The settings that could mend it, as alternatives.
    pub fn remedies(&self) -> Vec<Remedy> {
        use Remedy::*;
        match self {
            Self::SourceNotHumanoid(_) | Self::Blend(BlendError::OtherSkeleton { .. }) => vec![Give(Setting::Map)],
            Self::TargetNotHumanoid(_) => vec![Give(Setting::ToMap)],
            Self::UnknownJoint { name, .. } if Landmark::from_name(name).is_some() => vec![Give(Setting::Map)],
            Self::Key { remedies, .. } => remedies.clone(),
            Self::NoHeight => vec![Give(Setting::Factor), Give(Setting::PerformerHeight)],
            Self::NoLegs => vec![Give(Setting::Map), Give(Setting::ToMap)],
            Self::UnlikelyFactor(_) => vec![Check(Setting::Unit)],
            Self::Blend(BlendError::TooUnequal { .. }) => vec![Raise(Setting::SlopeLimit), LeaveOut(Setting::Whole)],
            Self::Blend(BlendError::NothingShared { .. }) => vec![Give(Setting::Whole)],
            _ => Vec::new(),
        }
    }
}

fn hint(nearest: Option<&str>, first: &[String]) -> String {
    match nearest {
        Some(nearest) => format!("; did you mean `{nearest}`?"),
        None => format!("; name one of its own, such as {}", first.join(", ")),
    }
}
