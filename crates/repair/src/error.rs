//! Why a take or a clip could not be solved or repaired.

use std::ops::RangeInclusive;

use posewright_core::{Landmark, ModelError, Remedy, Setting, Skeleton, Take};

/// Why a take or a clip could not be solved or repaired.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum RepairError {
    /// No frame shows enough of a torso to place a body.
    #[error("no frame shows both shoulders or both hips, so there is no body to solve; record again with them in view")]
    NoBody,
    /// So many points, of which these are the first, are not known as those of a torso.
    #[error("the {0} points ({1}) are not a body in any known layout")]
    UnknownLayout(usize, String),
    /// The clip's skeleton lacks these joints of a humanoid.
    #[error("the skeleton is not a humanoid: nothing matches {}; give those joints these names", Landmark::listed(.0))]
    NotHumanoid(Vec<Landmark>),
    /// An option's value cannot be used.
    #[error("{what} must lie from {} to {}, and is {value}", .range.start(), .range.end())]
    OutOfRange {
        /// The option, in words.
        what: &'static str,
        /// What it may be.
        range: RangeInclusive<f32>,
        /// What it was.
        value: f32,
    },
    /// One of several views cannot be used.
    #[error("{cause}")]
    View {
        /// Its file.
        file: std::path::PathBuf,
        /// Why.
        cause: String,
    },
    /// The input or the result is not a valid take or clip.
    #[error(transparent)]
    Model(#[from] ModelError),
}

impl RepairError {
    /// What else can be done about it.
    pub fn remedies(&self) -> Vec<Remedy> {
        match self {
            Self::NoBody | Self::UnknownLayout(..) => vec![Remedy::Give(Setting::Layout)],
            Self::NotHumanoid(_) => vec![Remedy::Give(Setting::Map)],
            Self::OutOfRange { .. } | Self::View { .. } | Self::Model(_) => Vec::new(),
        }
    }
}

pub(crate) fn require_within(what: &'static str, value: f32, range: RangeInclusive<f32>) -> Result<(), RepairError> {
    if range.contains(&value) { Ok(()) } else { Err(RepairError::OutOfRange { what, range, value }) }
}

pub(crate) fn require_humanoid(skeleton: &Skeleton) -> Result<(), RepairError> {
    let missing = skeleton.humanoid().missing();
    if missing.is_empty() { Ok(()) } else { Err(RepairError::NotHumanoid(missing)) }
}

pub(crate) fn require_torso(take: &Take) -> Result<(), RepairError> {
    let has_pair =
        |left: Landmark| [left, left.mirrored()].iter().all(|&joint| take.landmarks().contains(&Some(joint)));
    if has_pair(Landmark::LeftUpperArm) || has_pair(Landmark::LeftUpperLeg) {
        return Ok(());
    }
    let first: Vec<String> = take.names().iter().take(4).map(|name| format!("`{}`", name.escape_debug())).collect();
    let more = if take.names().len() > 4 { ", ..." } else { "" };
    Err(RepairError::UnknownLayout(take.names().len(), first.join(", ") + more))
}
