//! Joining a clip to another, or to its own start.

use std::path::PathBuf;
use std::sync::Arc;

use posewright_core::Setting;
use posewright_edit::{CycleOptions, TransitionOptions};
use serde::{Deserialize, Serialize};

use super::assets::{Assets, Need, Operation};
use super::blend::blame;
use super::check::{TIMES, require, within};
use super::outcome::{Made, Outcome};
use crate::Error;

/// Plays its input, fades into another clip where the two are most alike, and plays that from where the body stands.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[non_exhaustive]
pub struct Transition {
    /// The clip that follows.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub to: PathBuf,
    /// The time in the first clip at which it has faded out [default: the best in its last 1.5 s]
    #[cfg_attr(feature = "clap", arg(long, value_name = "SECONDS"))]
    pub leave: Option<f64>,
    /// The time in the second clip at which it starts to fade in [default: the best in its first 1.5 s]
    #[cfg_attr(feature = "clap", arg(long, value_name = "SECONDS"))]
    pub enter: Option<f64>,
    /// How long the fade lasts [default: 0.5 to 1 s, longer for poses that differ more]
    #[cfg_attr(feature = "clap", arg(long, value_name = "SECONDS"))]
    pub fade: Option<f64>,
    /// Leave the feet as blending puts them
    #[cfg_attr(feature = "clap", arg(long))]
    pub free_feet: bool,
}

impl Operation for Transition {
    fn check(&self) -> Result<(), Error> {
        require(!self.to.as_os_str().is_empty(), "name the clip that follows")?;
        within(Setting::Leave, self.leave, TIMES)?;
        within(Setting::Enter, self.enter, TIMES)?;
        within(Setting::Fade, self.fade, TIMES)
    }

    fn needs(&self) -> Vec<Need<'_>> {
        vec![Need::Clip(&self.to)]
    }

    fn apply(&self, input: &Arc<Outcome>, assets: &Assets) -> Result<Arc<Outcome>, Error> {
        let (next, mut options) = (assets.get::<Outcome>(&self.to)?, TransitionOptions::default());
        options.leave = self.leave;
        options.enter = self.enter;
        options.fade = self.fade;
        options.free_feet = self.free_feet;
        let joined = posewright_edit::transition(input.clip()?, next.clip()?, &options);
        let joined = joined.map_err(|error| blame(error, &[input, next]))?;
        let notes = joined.notes.clone();
        Ok(Arc::new(input.then(Made::Joined(joined), notes)))
    }
}

/// Makes a seamless cycle, between the two moments that are most alike. It starts at the origin, facing forward,
/// and its last frame is its first pose again.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[non_exhaustive]
pub struct Loop {
    /// How long the cycle lasts, give or take a fifth [default: as much of the clip as loops well]
    #[cfg_attr(feature = "clap", arg(long, value_name = "SECONDS"))]
    pub length: Option<f64>,
    /// The longest that the end takes to fade into the start [default: 0.4]
    #[cfg_attr(feature = "clap", arg(long, value_name = "SECONDS"))]
    pub fade: Option<f64>,
    /// Play the cycle this many times [default: 1]
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub repeat: Option<usize>,
    /// Take out any turn that it makes, so that it goes straight on
    #[cfg_attr(feature = "clap", arg(long))]
    pub straight: bool,
    /// Take out its travel and its turn, for an engine that moves the character itself
    #[cfg_attr(feature = "clap", arg(long))]
    pub in_place: bool,
    /// Leave the feet as blending puts them
    #[cfg_attr(feature = "clap", arg(long))]
    pub free_feet: bool,
}

impl Operation for Loop {
    fn check(&self) -> Result<(), Error> {
        within(Setting::Length, self.length, TIMES)?;
        within(Setting::Fade, self.fade, TIMES)
    }

    fn apply(&self, input: &Arc<Outcome>, _: &Assets) -> Result<Arc<Outcome>, Error> {
        let mut options = CycleOptions::default();
        options.length = self.length;
        options.fade = self.fade;
        options.repeats = self.repeat.unwrap_or(options.repeats);
        options.straight = self.straight;
        options.in_place = self.in_place;
        options.free_feet = self.free_feet;
        let cycle = posewright_edit::cycle(input.clip()?, &options)?;
        let (notes, start) = (cycle.notes.clone(), input.clock.to_source(cycle.start));
        let mut outcome = input.then(Made::Looped(cycle), notes);
        outcome.clock = super::SourceClock { start, ..input.clock };
        Ok(Arc::new(outcome))
    }
}
