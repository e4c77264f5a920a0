//! Mixing clips of one action, by weights or to meet a goal.

use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use posewright_core::{FileSpace, Note, Setting};
use posewright_edit::{BlendError, BlendGoal, BlendOptions, EditError, RegisterOptions, Registration, Weights};
use serde::{Deserialize, Serialize};

use super::assets::{Assets, Need, Operation};
use super::check::{TIMES, require, within};
use super::outcome::{Blended, Made, Outcome};
use super::values::Numbers;
use crate::Error;

/// The weights at one moment. It is typed as `1.5:0,1` or `50%:0,1`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(deny_unknown_fields)]
pub struct WeightKey {
    /// Seconds of the result, or a share of the action from 0 to 1.
    pub time: f64,
    /// Whether the time is a share.
    #[serde(default)]
    pub is_share: bool,
    /// One for each clip.
    pub weights: Numbers,
}

impl FromStr for WeightKey {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (time, weights) = text.split_once(':').ok_or("give a time and its weights, such as 1.5:0,1 or 50%:0,1")?;
        let (number, is_share) = time.strip_suffix('%').map_or((time, false), |number| (number, true));
        let time: f64 = number.trim().parse().map_err(|_| format!("`{time}` is not a time, such as 1.5 or 50%"))?;
        Ok(Self { time: if is_share { time / 100.0 } else { time }, is_share, weights: weights.parse()? })
    }
}

/// A place for a joint. It is typed as `RightHand=-20,150,45`, with `@1.2` for a time.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(deny_unknown_fields)]
pub struct Reach {
    /// The joint, by its own name or its humanoid one.
    pub joint: String,
    /// In the unit and axes of the first clip's file.
    pub position: Numbers,
    /// Seconds in the first clip. With none, it is when the joint is furthest out.
    pub time: Option<f64>,
}

impl FromStr for Reach {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (joint, place) = text.rsplit_once('=').ok_or("give a joint and its place, such as RightHand=-20,150,45")?;
        let (place, time) = place.split_once('@').map_or((place, None), |(place, time)| (place, Some(time)));
        let time = time.map(|time| time.trim().parse().map_err(|_| format!("`{time}` is not a number of seconds")));
        Ok(Self { joint: joint.into(), position: place.parse()?, time: time.transpose()? })
    }
}

/// Matches its input and other clips in time and on the floor, and mixes them. By default each has an equal share.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[non_exhaustive]
pub struct Blend {
    /// The other clips. The result has the input's skeleton, rate and unit.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub with: Vec<PathBuf>,
    /// One weight for each clip; only their ratios matter
    #[cfg_attr(feature = "clap", arg(long, value_name = "W,W", allow_hyphen_values = true))]
    pub weights: Option<Numbers>,
    /// The weights at one time, in seconds of the result or as a percentage of the action; repeat it
    #[cfg_attr(feature = "clap", arg(long, value_name = "TIME:W,W", allow_hyphen_values = true))]
    pub key: Vec<WeightKey>,
    /// Bring a joint to a place, in the first file's unit and axes, when it is furthest out or at a time in that file
    #[cfg_attr(feature = "clap", arg(long, value_name = "JOINT=X,Y,Z[@SECONDS]"))]
    pub reach: Vec<Reach>,
    /// Travel at this mean speed, in metres a second
    #[cfg_attr(feature = "clap", arg(long, value_name = "M/S"))]
    pub speed: Option<f64>,
    /// Turn this far to the left; to the right if negative
    #[cfg_attr(feature = "clap", arg(long, value_name = "DEGREES", allow_negative_numbers = true))]
    pub turn: Option<f64>,
    /// Match the clips from end to end [default: where they show the same part of the action]
    #[cfg_attr(feature = "clap", arg(long))]
    pub whole: bool,
    /// How many times faster one clip may run than another [default: 3]
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub slope_limit: Option<u8>,
    /// Start at the first clip's place and heading [default: a blend of them, unless there is a goal]
    #[cfg_attr(feature = "clap", arg(long))]
    pub start_at_first: bool,
    /// Keep only the part of the action that all the clips show
    #[cfg_attr(feature = "clap", arg(long))]
    pub shared_only: bool,
    /// Leave the feet as blending puts them
    #[cfg_attr(feature = "clap", arg(long))]
    pub free_feet: bool,
}

impl Blend {
    /// Its goals, whose places are in `space`.
    pub fn goals(&self, space: FileSpace) -> Result<Vec<BlendGoal>, Error> {
        within(Setting::Speed, self.speed, 0.0..=1000.0)?;
        within(Setting::Turn, self.turn, -36000.0..=36000.0)?;
        let mut goals = Vec::new();
        for Reach { joint, position, time } in &self.reach {
            within(Setting::Reach, *time, TIMES)?;
            let position = space.import_point(position.exactly("a place")?.into());
            goals.push(BlendGoal::Reach { joint: joint.clone(), position, time: *time });
        }
        goals.extend(self.speed.map(|speed| BlendGoal::Speed(speed as f32)));
        goals.extend(self.turn.map(|turn| BlendGoal::Turn(turn.to_radians() as f32)));
        Ok(goals)
    }

    fn shares(&self, clips: usize) -> Result<Weights, EditError> {
        let keys = self.key.iter().map(|key| (key.time, key.weights.floats())).collect();
        let weights = match (self.key.first(), &self.weights) {
            (Some(first), _) => {
                if let Some(key) = self.key.iter().position(|key| key.is_share != first.is_share) {
                    let problem = "mixes seconds with percentages; give every key in the same way";
                    return Err(BlendError::KeyTime { key, problem }.into());
                }
                if first.is_share { Weights::Spread(keys) } else { Weights::Timed(keys) }
            }
            (None, Some(weights)) => Weights::Fixed(weights.floats()),
            (None, None) => Weights::Fixed(vec![1.0; clips]),
        };
        weights.check(clips)?;
        Ok(weights)
    }

    /// How the clips are matched.
    pub fn matching(&self) -> Result<RegisterOptions, Error> {
        within(Setting::SlopeLimit, self.slope_limit.map(f64::from), 1.0..=8.0)?;
        let mut options = RegisterOptions::default();
        options.whole = self.whole;
        options.slope_limit = self.slope_limit.map_or(options.slope_limit, usize::from);
        Ok(options)
    }

    /// How they are mixed.
    pub fn options(&self) -> BlendOptions {
        let mut options = BlendOptions::default();
        options.start_at_first = self.start_at_first;
        options.shared_only = self.shared_only;
        options.free_feet = self.free_feet;
        options
    }

    /// Mixes clips that are matched already. The places of its goals are in `space`.
    pub fn mix(&self, registration: Arc<Registration>, space: FileSpace) -> Result<(Blended, Vec<Note>), Error> {
        let (goals, options) = (self.goals(space)?, self.options());
        let (clip, notes, weights, goals) = if goals.is_empty() {
            let weights = self.shares(registration.spans().len())?;
            let blend = registration.blend(&weights, &options)?;
            (blend.clip, blend.notes, if let Weights::Fixed(fixed) = weights { Some(fixed) } else { None }, Vec::new())
        } else {
            let solved = registration.solve(&goals, &options)?;
            (solved.clip, solved.notes, Some(solved.weights), solved.outcomes)
        };
        Ok((Blended { clip, registration, weights, goals, files: Vec::new() }, notes))
    }
}

impl Operation for Blend {
    fn check(&self) -> Result<(), Error> {
        require(!self.with.is_empty(), "a blend needs another clip")?;
        let ways = [self.weights.is_some(), !self.key.is_empty(), !self.goals(FileSpace::METRES)?.is_empty()];
        require(ways.into_iter().filter(|&given| given).count() < 2, "give only one of weights, keys and goals")?;
        self.shares(1 + self.with.len())?;
        self.matching().map(drop)
    }

    fn needs(&self) -> Vec<Need<'_>> {
        self.with.iter().map(|name| Need::Clip(name)).collect()
    }

    fn apply(&self, input: &Arc<Outcome>, assets: &Assets) -> Result<Arc<Outcome>, Error> {
        let sources = assets.sources(input, &self.with)?;
        let (ids, matching): (Vec<u64>, _) = (sources.iter().map(|source| source.id()).collect(), self.matching()?);
        let registration = assets.memo.get_or_make(format!("{ids:?} {matching:?}"), || {
            let clips = sources.iter().map(|source| source.clip()).collect::<Result<Vec<_>, _>>()?;
            Registration::new(clips, &matching).map_err(|error| blame(error, &sources))
        })?;
        let (mut blended, notes) = self.mix(registration, input.clip()?.file_space())?;
        blended.files = sources.iter().map(|source| source.origin.file.clone()).collect();
        let notes = [blended.registration.notes(), &notes].concat();
        Ok(Arc::new(input.then(Made::Blended(blended), notes)))
    }
}

/// Names the file, among those of `sources`, that an error is about.
pub(super) fn blame(error: EditError, sources: &[&Outcome]) -> Error {
    let clip = if let EditError::Blend(error) = &error { error.clip() } else { None };
    clip.and_then(|clip| sources.get(clip)).iter().fold(error.into(), |error, source| source.blame(error))
}
