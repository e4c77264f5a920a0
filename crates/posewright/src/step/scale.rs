//! The same performance by a child, a giant or the user's own character.

use std::sync::Arc;

use posewright_edit::{self as engine, ScaleOptions, Size};
use serde::{Deserialize, Serialize};

use super::assets::{Assets, Need, Operation};
use super::check::require;
use super::outcome::{Made, Outcome};
use super::retarget::{Retarget, blame};
use crate::{Error, scale};

/// Whose growth chart gives an age's height.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[allow(missing_docs)]
pub enum Sex {
    #[cfg_attr(feature = "clap", value(alias = "boy"))]
    Male,
    #[cfg_attr(feature = "clap", value(alias = "girl"))]
    Female,
}

/// Scales lengths by L and time by its square root, which keeps gravity. The frame rate stays.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[non_exhaustive]
pub struct Scale {
    /// Multiply every length, of any skeleton
    #[cfg_attr(feature = "clap", arg(long, value_name = "L"))]
    pub factor: Option<f64>,
    /// Make the body this tall
    #[cfg_attr(feature = "clap", arg(long, value_name = "METRES"))]
    pub height: Option<f64>,
    /// Give the body the median height, the proportions and the masses of this age, from 2 to 20
    #[cfg_attr(feature = "clap", arg(long, value_name = "YEARS"))]
    pub age: Option<f64>,
    /// Whose growth chart gives the age's height [default: midway between them]
    #[cfg_attr(feature = "clap", arg(long))]
    pub sex: Option<Sex>,
    /// Add a child's manner: quicker, looser and less even, with more sway, bounce and wander
    #[cfg_attr(feature = "clap", arg(long, value_name = "0..1"))]
    pub childlike: Option<f64>,
    /// Choose another childlike performance; the same seed gives the same one [default: 0]
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", requires = "childlike"))]
    pub seed: Option<u64>,
    /// Leave time alone, to compare: a small body floats and a large one drops
    #[cfg_attr(feature = "clap", arg(long, conflicts_with = "childlike"))]
    pub length_only: bool,
    /// How tall the performer is in the clip [default: from the skin, or else the skeleton]
    #[cfg_attr(feature = "clap", arg(long, value_name = "METRES", conflicts_with = "to"))]
    pub performer_height: Option<f64>,
    /// How old the performer is [default: an adult]
    #[cfg_attr(feature = "clap", arg(long, value_name = "YEARS"))]
    pub performer_age: Option<f64>,
    /// A character to scale to. It keeps its proportions, and its size too unless another is given.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub target: Retarget,
}

impl Scale {
    fn sizes(&self) -> impl Iterator<Item = Size> {
        let size = |given: Option<f64>, kind: fn(f32) -> Size| given.map(|number| kind(number as f32));
        [size(self.factor, Size::Factor), size(self.height, Size::Height), size(self.age, Size::Age)]
            .into_iter()
            .flatten()
    }

    fn options(&self) -> ScaleOptions {
        let mut options = ScaleOptions::default();
        options.length_only = self.length_only;
        options.childlike = self.childlike.map_or(options.childlike, |amount| amount as f32);
        options.seed = self.seed.unwrap_or(options.seed);
        options.performer_height = self.performer_height.map(|metres| metres as f32);
        options.performer_age = self.performer_age.map(|years| years as f32);
        options.sex = self.sex.map(|sex| match sex {
            Sex::Male => engine::Sex::Male,
            Sex::Female => engine::Sex::Female,
        });
        options
    }
}

impl Operation for Scale {
    fn check(&self) -> Result<(), Error> {
        require(self.sizes().count() < 2, "give only one of a factor, a height and an age")?;
        require(self.sex.is_none() || self.age.is_some(), "a sex only chooses the growth chart for an age; give one")?;
        self.sizes().try_for_each(Size::check).and(self.options().check()).map_err(Error::usage)
    }

    fn needs(&self) -> Vec<Need<'_>> {
        self.target.needs()
    }

    fn apply(&self, input: &Arc<Outcome>, assets: &Assets) -> Result<Arc<Outcome>, Error> {
        let (clip, size, mut options) = (input.clip()?, self.sizes().next(), self.options());
        let (target, retarget) = self.target.target(&input.origin.read, assets)?;
        options.retarget = retarget;
        let scaled = match target {
            Some(target) => {
                scale::scale_to(clip, &target.character, size, &options).map_err(|error| blame(error, clip, target))?
            }
            None => scale::scale(clip, size.unwrap_or(Size::Factor(1.0)), &options)?,
        };
        let notes = scaled.notes.clone();
        Ok(Arc::new(input.then(Made::Scaled(scaled), notes)))
    }
}
