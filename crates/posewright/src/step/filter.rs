//! A motion's frequencies: seeing them and shaping them.

use std::sync::Arc;

use posewright_core::{Note, Setting};
use posewright_edit::{Bands, FilterOptions, JointChoice};
use posewright_formats::Motion;
use serde::{Deserialize, Serialize};

use super::assets::{Assets, Operation};
use super::outcome::{Made, Outcome};
use crate::Error;

/// The part of a skeleton that is worked on.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(default)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[non_exhaustive]
pub struct Joints {
    /// Only these joints, by their own names or their humanoid ones [default: all]
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME,...", value_delimiter = ','))]
    pub joints: Vec<String>,
    /// Only these joints and all that they carry
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME,...", value_delimiter = ','))]
    pub branches: Vec<String>,
}

impl Joints {
    fn choice(&self) -> JointChoice {
        let mut choice = JointChoice::default();
        choice.joints.clone_from(&self.joints);
        choice.branches.clone_from(&self.branches);
        choice
    }
}

/// Multiplies each band of a motion's frequencies by its gain, with no delay. The mean pose stays.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[non_exhaustive]
pub struct Filter {
    /// Keep what is slower than this
    #[cfg_attr(feature = "clap", arg(long, value_name = "HZ"))]
    pub lowpass: Option<f64>,
    /// Keep what is faster than this. With a low-pass too, the band between them is kept
    #[cfg_attr(feature = "clap", arg(long, value_name = "HZ"))]
    pub highpass: Option<f64>,
    /// Multiply each band, slowest first: 1 keeps it, more exaggerates it and 0 takes it out
    #[cfg_attr(feature = "clap", arg(long, value_name = "G,G,...", value_delimiter = ',', allow_hyphen_values = true))]
    pub gains: Vec<f64>,
    /// Where the gains' bands meet [default: an octave apart, about 2 Hz]
    #[cfg_attr(feature = "clap", arg(long, value_name = "HZ,HZ,...", value_delimiter = ','))]
    pub edges: Vec<f64>,
    /// Let the slowest band's gain change the body's path and heading too, which frees the feet
    #[cfg_attr(feature = "clap", arg(long))]
    pub travel: bool,
    /// Let planted feet go wherever the filtered joints put them
    #[cfg_attr(feature = "clap", arg(long))]
    pub free_feet: bool,
    /// The joints that are filtered.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub only: Joints,
}

impl Filter {
    fn bands(&self) -> Result<Bands, Error> {
        let bands = match (self.highpass, self.lowpass, self.gains.as_slice(), self.edges.as_slice()) {
            (Some(low), Some(high), [], []) => Bands::band_pass(low, high),
            (Some(low), None, [], []) => Bands::high_pass(low),
            (None, Some(high), [], []) => Bands::low_pass(high),
            (None, None, [_, ..], []) => Bands::octaves(self.gains.clone()),
            (None, None, [_, ..], _) => Bands::new(self.edges.clone(), self.gains.clone()),
            _ => return Err(Error::usage("give lowpass, highpass or both; or else gains, with or without edges")),
        };
        bands.map_err(Error::usage)
    }
}

impl Operation for Filter {
    fn check(&self) -> Result<(), Error> {
        self.bands().map(drop)
    }

    fn apply(&self, input: &Arc<Outcome>, _: &Assets) -> Result<Arc<Outcome>, Error> {
        let (bands, mut options, mut notes) = (self.bands()?, FilterOptions::default(), Vec::new());
        options.only = self.only.choice();
        options.travel = self.travel;
        options.free_feet = self.free_feet;
        if self.gains.len() > 1 && self.edges.is_empty() {
            let edges: Vec<String> = bands.edges().iter().map(|edge| format!("{edge:.2}")).collect();
            notes.push(Note::guess(format!("the bands meet at {} Hz", edges.join(", ")), Setting::Edges));
        }
        let clip = posewright_edit::filter(input.clip()?, &bands, &options)?;
        Ok(Arc::new(input.then(Made::Motion(Motion::Clip(clip)), notes)))
    }
}

/// Finds the Fourier coefficients, power and dominant period of each moving curve.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[non_exhaustive]
pub struct Spectrum {
    /// The joints that are looked at.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub only: Joints,
}

impl Operation for Spectrum {
    fn apply(&self, input: &Arc<Outcome>, _: &Assets) -> Result<Arc<Outcome>, Error> {
        let spectrum = posewright_edit::spectrum(input.clip()?, &self.only.choice())?;
        Ok(Arc::new(input.then(Made::Spectrum(spectrum), Vec::new())))
    }
}
