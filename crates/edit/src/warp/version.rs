//! The version of stored keys.

use serde::{Deserialize, Serialize};

const VERSION: i64 = 1;

/// The format's version, which refuses to be read as any other.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
#[serde(try_from = "i64", into = "i64")]
pub(super) struct Version;

impl TryFrom<i64> for Version {
    type Error = String;

    fn try_from(version: i64) -> Result<Self, String> {
        match version {
            VERSION => Ok(Self),
            ..VERSION => Err(format!("there is no version {version} of the keys; write `version = {VERSION}`")),
            _ => Err(format!("these keys are version {version}, and this release reads {VERSION}; update Posewright")),
        }
    }
}

impl From<Version> for i64 {
    fn from(_: Version) -> Self {
        VERSION
    }
}
