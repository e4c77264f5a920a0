//! Changes of length, rate, side and notation, which leave the movement itself alone.

use std::sync::Arc;

use posewright_core::{Axis, FileSpace, RotationOrder, Setting};

use serde::{Deserialize, Serialize};

use super::assets::{Assets, Operation};
use super::check::{RATES, span, within};
use super::clock::SourceClock;
use super::outcome::{Made, Outcome};
use super::values::{Unit, as_text};
use crate::{Error, reshape};

/// Gives points or a clip another rate.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[non_exhaustive]
pub struct Resample {
    /// Resample to this many frames a second [default: the input's own]
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub fps: Option<f64>,
}

impl Resample {
    /// To this many frames a second.
    pub fn to(fps: f64) -> Self {
        Self { fps: Some(fps) }
    }
}

impl Operation for Resample {
    fn check(&self) -> Result<(), Error> {
        within(Setting::Fps, self.fps, RATES)
    }

    fn needs_clip(&self) -> bool {
        false
    }

    fn apply(&self, input: &Arc<Outcome>, _: &Assets) -> Result<Arc<Outcome>, Error> {
        let motion = input.motion()?;
        let motion = if let Some(fps) = self.fps { reshape::resample(&motion, fps)? } else { motion };
        Ok(Arc::new(input.then(Made::Motion(motion), Vec::new())))
    }
}

/// Keeps a stretch of points or of a clip, with the frames at both ends.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[non_exhaustive]
pub struct Trim {
    /// Leave out what comes before this time
    #[cfg_attr(feature = "clap", arg(long, value_name = "SECONDS"))]
    pub start: Option<f64>,
    /// Leave out what comes after this time
    #[cfg_attr(feature = "clap", arg(long, value_name = "SECONDS"))]
    pub end: Option<f64>,
}

impl Operation for Trim {
    fn check(&self) -> Result<(), Error> {
        span(self.start, self.end)
    }

    fn needs_clip(&self) -> bool {
        false
    }

    fn apply(&self, input: &Arc<Outcome>, _: &Assets) -> Result<Arc<Outcome>, Error> {
        let (whole, start) = (input.motion()?, self.start.unwrap_or(0.0));
        let part = reshape::trim(&whole, start, self.end.unwrap_or(f64::INFINITY))?;
        let skipped = whole.duration() - reshape::trim(&whole, start, f64::INFINITY)?.duration();
        let mut outcome = input.then(Made::Motion(part), Vec::new());
        outcome.clock = SourceClock { start: input.clock.to_source(skipped), ..input.clock };
        Ok(Arc::new(outcome))
    }
}

/// Exchanges left and right, on any skeleton.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Mirror {}

impl Operation for Mirror {
    fn apply(&self, input: &Arc<Outcome>, _: &Assets) -> Result<Arc<Outcome>, Error> {
        Ok(input.then_clip(posewright_edit::mirror(input.clip()?)?))
    }
}

/// Chooses how a BVH's numbers are written. The other formats fix their own.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(next_help_heading = "BVH output"))]
#[non_exhaustive]
pub struct Notation {
    /// Its unit: m, cm, mm, in, ft or a length in metres [default: the input's own]
    #[cfg_attr(feature = "clap", arg(long, value_name = "UNIT"))]
    pub out_unit: Option<Unit>,
    /// Its up axis: x, y, z, -x, -y or -z [default: the input's own]
    #[cfg_attr(feature = "clap", arg(long, value_name = "AXIS", allow_hyphen_values = true))]
    #[serde(with = "as_text")]
    #[cfg_attr(feature = "ts", ts(as = "Option<String>"))]
    pub out_up: Option<Axis>,
    /// The order of every joint's rotations, such as ZXY [default: each joint's own]
    #[cfg_attr(feature = "clap", arg(long, value_name = "ORDER"))]
    #[serde(with = "as_text")]
    #[cfg_attr(feature = "ts", ts(as = "Option<String>"))]
    pub rotation_order: Option<RotationOrder>,
}

impl Operation for Notation {
    fn apply(&self, input: &Arc<Outcome>, _: &Assets) -> Result<Arc<Outcome>, Error> {
        let own = input.clip()?.file_space();
        let unit = self.out_unit.map_or(own.metres_per_unit, Unit::metres);
        let clip = input.clip()?.clone().with_file_space(FileSpace::new(unit, self.out_up.unwrap_or(own.up)));
        let reordered = self.rotation_order.map(|order| reshape::with_rotation_order(&clip, order));
        Ok(input.then_clip(reordered.unwrap_or(Ok(clip))?))
    }
}
