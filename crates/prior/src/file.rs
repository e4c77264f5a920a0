//! The `.pwp` file: a magic, a version, a checksum, and the weights as little-endian half floats.
//!
//! The version fixes the networks' shapes and the meaning of their inputs.

use std::sync::{Arc, LazyLock};

use half::f16;

use crate::weights::{Prior, PriorWeights};
use crate::{detector, filler};

const MAGIC: &[u8; 8] = b"PWPRIOR\n";
const VERSION: u32 = 1;

/// Why a prior could not be read or fitted.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PriorError {
    /// The file is something else.
    #[error("not a prior; a prior is made by fitting one on clips")]
    Foreign,
    /// The file has this version, which is from a later release.
    #[error("the prior is of version {0}, newer than the version {VERSION} that this release reads; update Posewright")]
    Newer(u32),
    /// The file is cut short or changed.
    #[error("the prior is cut short or damaged; copy it or fit it again")]
    Damaged,
    /// There is too little motion to learn from.
    #[error("there is no humanoid clip of a second or more to learn from; give longer clips")]
    NoMotion,
}

impl Default for Prior {
    fn default() -> Self {
        Self::built_in()
    }
}

impl Prior {
    /// The one inside the program, fitted on the CMU and ACCAD motion capture collections.
    pub fn built_in() -> Self {
        static BUILT_IN: LazyLock<Prior> = LazyLock::new(|| {
            Prior::from_bytes(include_bytes!("../built-in.pwp")).expect("the built-in prior is checked by a test")
        });
        BUILT_IN.clone()
    }

    /// Reads the contents of a `.pwp` file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, PriorError> {
        let rest = bytes.strip_prefix(MAGIC).ok_or(PriorError::Foreign)?;
        let (version, rest) = rest.split_first_chunk().ok_or(PriorError::Damaged)?;
        if u32::from_le_bytes(*version) > VERSION {
            return Err(PriorError::Newer(u32::from_le_bytes(*version)));
        }
        let (checksum, rest) = rest.split_first_chunk().ok_or(PriorError::Damaged)?;
        let (detector, filler) = (detector::NET.size, filler::SIZE);
        if rest.len() != 2 * (detector + 2 * filler) || crc32fast::hash(rest) != u32::from_le_bytes(*checksum) {
            return Err(PriorError::Damaged);
        }
        let mut values = rest.as_chunks().0.iter().map(|&pair| f16::from_le_bytes(pair).to_f32());
        if !values.clone().all(f32::is_finite) {
            return Err(PriorError::Damaged);
        }
        let mut next = |count: usize| values.by_ref().take(count).collect();
        Ok(Self(Arc::new(PriorWeights { detector: next(detector), fillers: [next(filler), next(filler)] })))
    }

    /// The contents of its `.pwp` file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let values = self.0.detector.iter().chain(self.0.fillers.iter().flatten());
        let body: Vec<u8> = values.flat_map(|&value| f16::from_f32(value).to_le_bytes()).collect();
        [MAGIC.as_slice(), &VERSION.to_le_bytes(), &crc32fast::hash(&body).to_le_bytes(), &body].concat()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_built_in_prior_is_small_and_survives_a_round_trip() {
        let bytes = Prior::built_in().to_bytes();
        assert!(bytes.len() < 3_000_000);
        assert_eq!(bytes, include_bytes!("../built-in.pwp"));
    }

    #[test]
    fn foreign_newer_cut_and_changed_files_are_told_apart() {
        let bytes = Prior::built_in().to_bytes();
        let changed = |at: usize| {
            let mut bytes = bytes.clone();
            bytes[at] += 1;
            Prior::from_bytes(&bytes).unwrap_err()
        };
        assert_eq!(
            [changed(0), changed(8), changed(999)],
            [PriorError::Foreign, PriorError::Newer(2), PriorError::Damaged]
        );
        for length in [9, 14, 16, bytes.len() - 1] {
            assert_eq!(Prior::from_bytes(&bytes[..length]), Err(PriorError::Damaged));
        }
    }
}
