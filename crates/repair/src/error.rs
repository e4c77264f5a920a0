//! Why a take or a clip could not be solved or repaired.

use posewright_core::{Landmark, ModelError, Skeleton};

/// Why a take or a clip could not be solved or repaired.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum RepairError {
    /// No frame shows enough of a torso to place a body.
    #[error(
        "no frame shows both shoulders or both hips, so there is no body to solve; check the joints' names, or name the layout with --layout"
    )]
    NoBody,
    /// The clip's skeleton lacks these joints of a humanoid.
    #[error("the skeleton is not a humanoid: nothing matches {}; give those joints these names", list(.0))]
    NotHumanoid(Vec<Landmark>),
    /// An option's value cannot be used, for the reason given.
    #[error("{0}")]
    Option(String),
    /// The input or the result is not a valid take or clip.
    #[error(transparent)]
    Model(#[from] ModelError),
}

fn list(landmarks: &[Landmark]) -> String {
    landmarks.iter().map(|landmark| landmark.name()).collect::<Vec<_>>().join(", ")
}

pub(crate) fn require_humanoid(skeleton: &Skeleton) -> Result<(), RepairError> {
    let missing = skeleton.humanoid().missing();
    if missing.is_empty() { Ok(()) } else { Err(RepairError::NotHumanoid(missing)) }
}
