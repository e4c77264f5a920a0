//! One clip over another.

use std::path::PathBuf;
use std::sync::Arc;

use posewright_core::Setting;
use posewright_edit::LayerOptions;
use serde::{Deserialize, Serialize};

use super::assets::{Assets, Need, Operation};
use super::blend::blame;
use super::check::{TIMES, require, within};
use super::outcome::Outcome;
use crate::Error;

/// Puts another clip's chosen joints over its input, which keeps its length and its travel.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[non_exhaustive]
pub struct Layer {
    /// The clip that is laid over it.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub over: PathBuf,
    /// Joints, each with all that it carries; or LeftArm, RightArm, LeftLeg, RightLeg or UpperBody
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME,...", value_delimiter = ',', required = true))]
    pub joints: Vec<String>,
    /// The time in the base at which the layer starts [default: 0]
    #[cfg_attr(feature = "clap", arg(long, value_name = "SECONDS"))]
    pub at: Option<f64>,
    /// How long it takes to come and to go [default: 0.3]
    #[cfg_attr(feature = "clap", arg(long, value_name = "SECONDS"))]
    pub fade: Option<f64>,
    /// How much of it there is, from 0 to 1 [default: 1]
    #[cfg_attr(feature = "clap", arg(long))]
    pub weight: Option<f64>,
    /// Add its change from its own first frame, instead of replacing
    #[cfg_attr(feature = "clap", arg(long))]
    pub additive: bool,
}

impl Operation for Layer {
    fn check(&self) -> Result<(), Error> {
        require(!self.over.as_os_str().is_empty(), "name the clip to lay over it")?;
        require(!self.joints.is_empty(), "name the joints that the layer moves, such as RightArm or UpperBody")?;
        require(self.at.is_none_or(|at| TIMES.contains(&at)), "a layer starts at a second from 0 up")?;
        require(self.weight.is_none_or(|weight| (0.0..=1.0).contains(&weight)), "a layer's weight is from 0 to 1")?;
        within(Setting::Fade, self.fade, TIMES)
    }

    fn needs(&self) -> Vec<Need<'_>> {
        vec![Need::Clip(&self.over)]
    }

    fn apply(&self, input: &Arc<Outcome>, assets: &Assets) -> Result<Arc<Outcome>, Error> {
        let (over, mut options) = (assets.get::<Outcome>(&self.over)?, LayerOptions::default());
        options.joints.clone_from(&self.joints);
        (options.at, options.fade, options.additive) = (self.at.unwrap_or(0.0), self.fade, self.additive);
        options.weight = self.weight.map(|weight| weight as f32);
        let clip = posewright_edit::layer(input.clip()?, over.clip()?, &options);
        Ok(input.then_clip(clip.map_err(|error| blame(error, &[input, over]))?))
    }
}
