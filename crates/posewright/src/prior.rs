//! Fitting, opening and saving priors.

use std::io::Read;
use std::path::{Path, PathBuf};

use posewright_core::Note;
use posewright_formats::ReadOptions;
use posewright_prior::{Corpus, FitOptions, Prior};

use crate::gather::gather;
use crate::output::{OutputKind, write_whole};
use crate::{Error, ErrorKind};

/// No prior is near this many bytes, so no more of a file is read.
const LARGEST: u64 = 64 << 20;

/// A new prior, and what it was made from.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct FittedPrior {
    /// The prior.
    pub prior: Prior,
    /// How much motion it learned from.
    pub seconds: f64,
    /// One for each file in a folder that was skipped, with the reason.
    pub notes: Vec<Note>,
}

/// Reads a `.pwp` file.
pub fn open_prior(path: impl AsRef<Path>) -> Result<Prior, Error> {
    let failed = |cause: String| Error::new(ErrorKind::Input, cause).in_file(&path);
    let mut bytes = Vec::new();
    let read = std::fs::File::open(&path).and_then(|file| file.take(LARGEST).read_to_end(&mut bytes));
    read.map_err(|error| failed(format!("{error}; check the prior's path")))?;
    Prior::from_bytes(&bytes).map_err(|error| failed(error.to_string()))
}

/// Writes a prior as `.pwp`.
pub fn save_prior(prior: &Prior, path: impl AsRef<Path>) -> Result<(), Error> {
    OutputKind::Prior.extension_of(path.as_ref())?;
    write_whole(path.as_ref(), |out| out.write_all(&prior.to_bytes()))
}

/// Fits a prior to clean humanoid clips, found as `build_library` finds them. It takes minutes.
pub fn fit_prior(
    inputs: &[PathBuf],
    read: &ReadOptions,
    options: &FitOptions,
    progress: &(dyn Fn(f32) + Sync),
) -> Result<FittedPrior, Error> {
    let (clips, notes) = gather(inputs, read, &|_| {}, |_, clip| Ok(clip))?;
    let mut corpus = Corpus::default();
    let frames: usize = clips.into_iter().map(|clip| corpus.add(&clip)).sum();
    let prior =
        posewright_prior::fit(&corpus, options, progress).map_err(|error| Error::new(ErrorKind::Motion, error))?;
    Ok(FittedPrior { prior, seconds: frames as f64 / 30.0, notes })
}
