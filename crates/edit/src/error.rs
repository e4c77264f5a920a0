//! What can go wrong while editing or retargeting motion.

use posewright_core::{Landmark, ModelError};

/// An edit that cannot be made.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum EditError {
    /// The skeleton of the motion lacks these parts of a human body.
    #[error("the motion is not a humanoid's: it has no {}; name its bones in a humanoid map (--map)", list(.0))]
    SourceNotHumanoid(Vec<Landmark>),
    /// The character lacks these parts of a human body.
    #[error("the character is not a humanoid: it has no {}; name its bones in a humanoid map (--to-map)", list(.0))]
    TargetNotHumanoid(Vec<Landmark>),
    /// The skeleton has no joint of this name.
    #[error("there is no joint `{name}`; {}", .nearest.as_ref().map_or("`info` lists the joints".into(), |near| format!("did you mean `{near}`?")))]
    #[non_exhaustive]
    UnknownJoint {
        /// The name that was given.
        name: String,
        /// The most similar one that the skeleton has.
        nearest: Option<String>,
    },
    /// A filter's frequencies or gains cannot be used, for this reason.
    #[error("{0}")]
    Bands(String),
    /// A warp key does not suit the clip.
    #[error("{entry}: {problem}")]
    #[non_exhaustive]
    Key {
        /// Which key.
        entry: crate::KeyEntry,
        /// The cause and the remedy.
        problem: String,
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
    Blend(#[from] crate::BlendError),
    /// A size, or a ratio of sizes, cannot be used, for this reason.
    #[error("{0}")]
    Size(String),
    /// A body's own size cannot be found or believed, for this reason.
    #[error("{0}")]
    Unmeasured(String),
    /// The result is not a valid clip.
    #[error("the edited motion is not usable: {0}; check the input's unit and values")]
    Model(#[from] ModelError),
}

pub(crate) fn list(landmarks: &[Landmark]) -> String {
    landmarks.iter().map(|landmark| landmark.name()).collect::<Vec<_>>().join(", ")
}
