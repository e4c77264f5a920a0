//! The options of the operations on many clips at once, which make no clip and so are no part of a project.

use posewright_core::Setting;
use posewright_library::FindOptions;
use posewright_prior::FitOptions;
use serde::{Deserialize, Serialize};

use super::check::within;
use crate::Error;

/// Finds an action in a library.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[non_exhaustive]
pub struct Find {
    /// The most hits to give [default: 10]
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub top: Option<std::num::NonZeroUsize>,
    /// The greatest distance at which two segments are the same action [default: 0.55]
    #[cfg_attr(feature = "clap", arg(long, value_name = "DISTANCE"))]
    pub within: Option<f32>,
    /// How many matches are searched for in their turn, to reach more distant ones [default: 6]
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub follow: Option<usize>,
    /// Leave out mirror images
    #[cfg_attr(feature = "clap", arg(long))]
    pub no_mirror: bool,
}

impl Find {
    /// The search's own options.
    pub fn options(&self) -> FindOptions {
        let mut options = FindOptions::default();
        options.top = self.top.map_or(options.top, usize::from);
        options.within = self.within.unwrap_or(options.within);
        options.follow = self.follow.unwrap_or(options.follow);
        options.mirrored = !self.no_mirror;
        options
    }
}

/// Fits a prior.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[non_exhaustive]
pub struct Fit {
    /// How long to train, as a multiple of what the built-in prior had [default: 1]
    #[cfg_attr(feature = "clap", arg(long))]
    pub effort: Option<f64>,
    /// Chooses the training samples [default: 0]
    #[cfg_attr(feature = "clap", arg(long))]
    pub seed: Option<u64>,
}

impl Fit {
    /// The training's own options, to go on from the prior `start` if there is one.
    pub fn options(&self, start: Option<posewright_prior::Prior>) -> Result<FitOptions, Error> {
        within(Setting::Effort, self.effort, 1e-4..=100.0)?;
        let mut options = FitOptions::default();
        options.effort = self.effort.map_or(options.effort, |effort| effort as f32);
        options.seed = self.seed.unwrap_or(options.seed);
        options.start = start;
        Ok(options)
    }
}
