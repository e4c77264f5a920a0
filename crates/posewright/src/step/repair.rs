//! Finding and replacing faulty joints.

use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use posewright_core::{Landmark, Segment, Setting};
use posewright_library::Library;
use posewright_prior::Prior;
use posewright_repair::{self as engine, RepairOptions, Repaired};
use serde::{Deserialize, Serialize};

use super::assets::{Assets, Need, Operation};
use super::check::{require, span, within};
use super::outcome::Outcome;
use super::read::Read;
use super::solve::{Solve, reported, takes_of};
use super::values::is_default;
use super::views::{MOST_VIEWS, views};
use crate::Error;

const WEIGHTS: std::ops::RangeInclusive<f64> = 0.0..=1e6;
/// Whole limbs, each with the joint that it hangs from.
const LIMBS: [(&str, Landmark); 4] = [
    ("LeftArm", Landmark::LeftUpperArm),
    ("RightArm", Landmark::RightUpperArm),
    ("LeftLeg", Landmark::LeftUpperLeg),
    ("RightLeg", Landmark::RightUpperLeg),
];

/// Some joints, over some time. It is typed as `LeftHand`, `RightArm,Head@1.5-3` or `@10-`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(default, deny_unknown_fields)]
pub struct Selection {
    /// Humanoid joints, or whole limbs such as `LeftArm`. With none, all of them.
    pub joints: Vec<String>,
    /// Seconds from the first frame.
    pub start: Option<f64>,
    /// With none, it lasts to the last frame.
    pub end: Option<f64>,
}

impl FromStr for Selection {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (names, times) = text.split_once('@').unwrap_or((text, "-"));
        let (start, end) = times.split_once('-').unwrap_or((times, times));
        let time = |text: &str| match text.trim() {
            "" => Ok(None),
            number => number.parse().map(Some).map_err(|_| format!("`{number}` is not a number of seconds")),
        };
        let joints = names.split(',').map(str::trim).filter(|name| !name.is_empty()).map(String::from).collect();
        Ok(Self { joints, start: time(start)?, end: time(end)? })
    }
}

impl Selection {
    fn resolved(&self) -> Result<engine::Selection, Error> {
        span(self.start, self.end)?;
        let joints = self.joints.iter().map(|name| joints_called(name)).collect::<Result<Vec<_>, _>>()?;
        Ok(engine::Selection::new(joints.concat(), self.start.unwrap_or(0.0)..=self.end.unwrap_or(f64::INFINITY)))
    }
}

fn joints_called(name: &str) -> Result<Vec<Landmark>, Error> {
    if let Some(&(_, root)) = LIMBS.iter().find(|limb| limb.0.eq_ignore_ascii_case(name)) {
        let hangs_from_root = |joint: &Landmark| joint.ancestors().any(|above| above == root);
        return Ok(Landmark::ALL.iter().copied().filter(hangs_from_root).collect());
    }
    Landmark::from_name(name).map(|joint| vec![joint]).ok_or_else(|| {
        let known = LIMBS.iter().map(|limb| limb.0).chain(Landmark::BODY.iter().map(|joint| joint.name()));
        Error::usage(format!("`{name}` is not one of {}", known.collect::<Vec<_>>().join(", ")))
    })
}

/// A body segment's name and its weight. It is typed as `Head=0`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct SegmentWeight(pub String, pub f64);

impl FromStr for SegmentWeight {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let entry = text.split_once('=').and_then(|(name, weight)| Some((name, weight.trim().parse().ok()?)));
        entry.map(|(name, weight)| Self(name.trim().into(), weight)).ok_or("write it as SEGMENT=WEIGHT")
    }
}

fn reweigh(table: &mut [f32; Segment::COUNT], entries: &[SegmentWeight]) -> Result<(), Error> {
    let names = Segment::ALL.map(|segment| format!("{segment:?}"));
    for SegmentWeight(name, weight) in entries {
        let unknown = || Error::usage(format!("`{name}` is no segment; the segments are {}", names.join(", ")));
        let index = names.iter().position(|known| known.eq_ignore_ascii_case(name)).ok_or_else(unknown)?;
        table[Segment::ALL[index] as usize] = *weight as f32;
    }
    Ok(())
}

/// How doubtful joints are found and replaced.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum Method {
    /// Learned detection, and filling from motion over a window of time
    #[default]
    Motion,
    /// Each frame borrows from the library's nearest pose (Tanaka et al.)
    Nearest,
}

/// Finds and replaces the faulty joints. Points get a rigid humanoid skeleton, and a clip keeps its own.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[non_exhaustive]
pub struct Repair {
    /// Motion to fill from, made by `library build`
    #[cfg_attr(feature = "clap", arg(long, value_name = "L.pwl"))]
    pub library: Option<PathBuf>,
    /// A prior made by `prior fit`, instead of the built-in one
    #[cfg_attr(feature = "clap", arg(long, value_name = "P.pwp"))]
    pub prior: Option<PathBuf>,
    /// How readily joints are doubted, smoothed and planted: 0 only fills what is missing, 2 is heavy [default: 1]
    #[cfg_attr(feature = "clap", arg(long, value_name = "0..2"))]
    pub strength: Option<f64>,
    /// Leave these as the sensor gave them: LeftHand, RightArm,Head@1.5-3 or @10- (seconds). May be repeated
    #[cfg_attr(feature = "clap", arg(long, value_name = "JOINTS@FROM-TO"))]
    pub protect: Vec<Selection>,
    /// Replace these, however sound they look. May be repeated
    #[cfg_attr(feature = "clap", arg(long, value_name = "JOINTS@FROM-TO"))]
    pub force: Vec<Selection>,
    /// Repair as if the file were a stream: no frame depends on a later one
    #[cfg_attr(feature = "clap", arg(long))]
    pub live: bool,
    /// How doubtful joints are found and replaced
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    #[serde(skip_serializing_if = "is_default")]
    pub method: Method,
    /// For the nearest pose: how much it must resemble the trusted joints [default: 1]
    #[cfg_attr(feature = "clap", arg(long))]
    pub alpha: Option<f64>,
    /// For the nearest pose: how much the replaced joints must resemble their last frame [default: 1]
    #[cfg_attr(feature = "clap", arg(long))]
    pub beta: Option<f64>,
    /// Segments' shares of the first of those terms, such as Head=0,LeftForearm=2
    #[cfg_attr(feature = "clap", arg(long, value_name = "SEGMENT=W", value_delimiter = ','))]
    pub distance_weights: Vec<SegmentWeight>,
    /// Segments' shares of the second
    #[cfg_attr(feature = "clap", arg(long, value_name = "SEGMENT=W", value_delimiter = ','))]
    pub continuity_weights: Vec<SegmentWeight>,
    /// Other cameras' views of the same performance, as videos or landmarks.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub view: Vec<PathBuf>,
    /// Where the cameras stood, and their lenses. With none, the performer shows that.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub calibration: Option<PathBuf>,
    /// Keep these settings for later, and only solve.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub off: bool,
    /// How points are put in the world.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub solve: Solve,
}

impl Repair {
    /// The engine's own options, for motion that was read with `read`.
    pub fn options(&self, read: &Read, assets: &Assets) -> Result<RepairOptions, Error> {
        self.check()?;
        let mut options = self.without_assets(read)?;
        options.library = self.library.as_ref().map(|name| assets.get::<Library>(name).cloned()).transpose()?;
        if let Some(name) = &self.prior {
            options.prior = assets.get::<Prior>(name)?.clone();
        }
        Ok(options)
    }

    fn without_assets(&self, read: &Read) -> Result<RepairOptions, Error> {
        let (mut options, or) =
            (RepairOptions::default(), |given: Option<f64>, usual| given.map_or(usual, |n| n as f32));
        options.solve = self.solve.options(read)?;
        options.live = self.live;
        options.strength = or(self.strength, options.strength);
        options.protect = self.protect.iter().map(Selection::resolved).collect::<Result<_, _>>()?;
        options.force = self.force.iter().map(Selection::resolved).collect::<Result<_, _>>()?;
        options.method = match self.method {
            Method::Motion => engine::Method::Motion,
            Method::Nearest => engine::Method::Nearest,
        };
        options.nearest.alpha = or(self.alpha, options.nearest.alpha);
        options.nearest.beta = or(self.beta, options.nearest.beta);
        reweigh(&mut options.nearest.distance, &self.distance_weights)?;
        reweigh(&mut options.nearest.continuity, &self.continuity_weights)?;
        Ok(options)
    }
}

fn repair_of(input: &Outcome, repaired: Repaired) -> Arc<Outcome> {
    let mut outcome = reported(input, repaired);
    outcome.is_repaired = true;
    Arc::new(outcome)
}

impl Operation for Repair {
    fn check(&self) -> Result<(), Error> {
        require(!self.solve.or_points, "only a body can be repaired, so its points cannot stay as they are")?;
        require(self.view.len() < MOST_VIEWS, &format!("a take has at most {MOST_VIEWS} views"))?;
        require(
            self.view.is_empty() || !self.live,
            "several views are lined up as a whole, so they cannot be repaired live",
        )?;
        require(self.calibration.is_none() || !self.view.is_empty(), "a calibration is for two views or more")?;
        self.solve.check_pictures(1 + self.view.len())?;
        within(Setting::Strength, self.strength, 0.0..=2.0)?;
        within(Setting::Alpha, self.alpha, WEIGHTS)?;
        within(Setting::Beta, self.beta, WEIGHTS)?;
        self.without_assets(&Read::default()).map(drop)
    }

    fn needs(&self) -> Vec<Need<'_>> {
        let files = [
            self.library.as_deref().map(Need::Library),
            self.prior.as_deref().map(Need::Prior),
            self.calibration.as_deref().map(Need::Calibration),
        ];
        files.into_iter().flatten().chain(self.view.iter().map(|name| Need::Motion(name))).collect()
    }

    fn needs_clip(&self) -> bool {
        false
    }

    fn apply(&self, input: &Arc<Outcome>, assets: &Assets) -> Result<Arc<Outcome>, Error> {
        require(self.view.is_empty(), "a view is a video or its landmarks, and this is a clip")?;
        let options = self.options(&input.origin.read, assets)?;
        let progress = &mut |share| (assets.progress)("repairing", share);
        Ok(repair_of(input, engine::repair_clip(input.clip()?, &options, progress)?))
    }

    fn apply_together(&self, people: &[Arc<Outcome>], assets: &Assets) -> Result<Vec<Arc<Outcome>>, Error> {
        if self.off {
            return self.solve.apply_together(people, assets);
        }
        let Some(takes) = takes_of(people) else {
            return people.iter().map(|person| self.apply(person, assets)).collect();
        };
        let mut options = self.options(&people[0].origin.read, assets)?;
        options.solve.views = views(&people[0], &self.view, self.calibration.as_deref(), &self.solve, assets)?;
        let results = engine::repair_together(&takes, &options, &mut |share| (assets.progress)("repairing", share))?;
        Ok(people.iter().zip(results).map(|(person, repaired)| repair_of(person, repaired)).collect())
    }
}
