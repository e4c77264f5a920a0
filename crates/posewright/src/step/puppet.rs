//! Following a hand, and letting it drive a character.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use posewright_core::Setting;
use posewright_puppet::{Calibration, Control, Feature, Guide, HandOptions, Layer, MarkerColours, Vec2};
use serde::{Deserialize, Serialize};

use super::assets::{Assets, Need, Operation};
use super::check::{RATES, require, within};
use super::outcome::{Hand, Made, Outcome};
use super::values::{Colours, Numbers, Unit};
use crate::hand::HandReadOptions;
use crate::puppet::RecordOptions;
use crate::{Error, Motion, Puppet};

/// Follows a hand in a video of its markers, their tracks or its landmarks. It reads the file, so it comes first.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(next_help_heading = "The hand"))]
#[non_exhaustive]
pub struct ReadHand {
    /// The base of the palm when all three tips are first seen, in pixels [default: a guess]
    #[cfg_attr(feature = "clap", arg(long, value_name = "X,Y", allow_hyphen_values = true))]
    pub palm: Option<Numbers>,
    /// Start once the tips rest on three lines from the palm, at these degrees from +x toward +y
    #[cfg_attr(feature = "clap", arg(long, value_name = "A,B,C", allow_hyphen_values = true))]
    pub lines: Option<Numbers>,
    /// 0 is the exact solution; more is calmer [default: 1]
    #[cfg_attr(feature = "clap", arg(long, value_name = "S"))]
    pub smoothing: Option<f64>,
    /// Slide and roll the puppet the other way, as in a mirror
    #[cfg_attr(feature = "clap", arg(long))]
    pub mirror: bool,
    /// Let no frame depend on a later one, as with a camera
    #[cfg_attr(feature = "clap", arg(long))]
    pub live: bool,
    /// The thumb's, index and middle markers, as names or RRGGBB [default: red,green,blue]
    #[cfg_attr(feature = "clap", arg(long, alias = "colors", value_name = "C,C,C"))]
    pub colours: Option<Colours>,
    /// Take the three colours from these pixels of the first frame
    #[cfg_attr(feature = "clap", arg(long, value_name = "X,Y,X,Y,X,Y"))]
    pub pick: Option<Numbers>,
    /// The picture's size, for landmarks that are shares of it [default: 640x480]
    #[cfg_attr(feature = "clap", arg(long, value_name = "WxH"))]
    pub size: Option<Numbers>,
    /// Frames a second of tracks or landmarks that have no times [default: 30]
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub input_fps: Option<f64>,
}

impl ReadHand {
    /// How features are taken from the tracks.
    pub fn options(&self) -> Result<HandOptions, Error> {
        let palm = self.palm.as_ref().map(|palm| palm.exactly("the palm's place")).transpose()?;
        let lines = self.lines.as_ref().map(|lines| lines.exactly("the lines' angles")).transpose()?;
        let mut options = HandOptions::default();
        options.smoothing = self.smoothing.map_or(options.smoothing, |smoothing| smoothing as f32);
        options.mirror = self.mirror;
        options.live = self.live;
        options.calibration = match (palm.map(Vec2::from), lines) {
            (Some(palm), Some(degrees)) => Calibration::Lines(Guide::new(palm, degrees.map(f32::to_radians))),
            (Some(palm), None) => Calibration::Palm(palm),
            (None, Some(_)) => return Err(Error::usage("the lines start from the palm; give its place too")),
            (None, None) => Calibration::Guess,
        };
        options.check()?;
        Ok(options)
    }

    /// How the file is read.
    pub fn read_options(&self) -> Result<HandReadOptions, Error> {
        require(self.pick.is_none() || self.colours.is_none(), "name the colours or pick them, but not both")?;
        let pixels = self.pick.as_ref().map(|pick| pick.exactly::<6>("the pixels to pick")).transpose()?;
        let picked = pixels.map(|at| MarkerColours::Picked([0, 2, 4].map(|x| Vec2::new(at[x], at[x + 1]))));
        let size = self.size.as_ref().map(|size| size.exactly("the picture's width and height")).transpose()?;
        Ok(HandReadOptions {
            colours: picked.or(self.colours.map(|named| MarkerColours::Rgb(named.0))).unwrap_or_default(),
            fps: self.input_fps,
            size: size.map(|[width, height]| (width as u32, height as u32)),
        })
    }
}

impl Operation for ReadHand {
    fn check(&self) -> Result<(), Error> {
        self.options().and(self.read_options()).map(drop)
    }

    fn needs_clip(&self) -> bool {
        false
    }

    fn apply(&self, input: &Arc<Outcome>, assets: &Assets) -> Result<Arc<Outcome>, Error> {
        let (Made::Unread, Some(file)) = (&input.made, &input.origin.file) else {
            return Err(Error::usage("a hand is read from a file, so this step comes first"));
        };
        let loaded = crate::load_hand(file, &self.read_options()?, |share| (assets.progress)("tracking", share))?;
        let extracted = crate::extract_features(&loaded.tracks, &self.options()?)?;
        let hand = Hand { tracks: loaded.tracks, features: extracted.features };
        Ok(Arc::new(input.then(Made::Hand(hand), [loaded.notes, extracted.notes].concat())))
    }
}

/// Lets a hand drive a character, and records it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(next_help_heading = "The character"))]
#[non_exhaustive]
pub struct Perform {
    /// robot, squid, a .toml rig, or a character's file, for which one is proposed [default: robot]
    #[cfg_attr(feature = "clap", arg(long, value_name = "RIG"))]
    pub rig: Option<PathBuf>,
    /// The unit of the character's file: m, cm, mm, in, ft or its length in metres
    #[cfg_attr(feature = "clap", arg(long, requires = "rig"))]
    pub unit: Option<Unit>,
    /// Perform over this clip or earlier recording, in place of the rig's own clips
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    pub over: Option<PathBuf>,
    /// Start that clip again at its end
    #[cfg_attr(feature = "clap", arg(long = "loop", requires = "over"))]
    #[serde(rename = "loop")]
    pub looped: bool,
    /// Only these features act, as in index,roll
    #[cfg_attr(feature = "clap", arg(long, value_name = "FEATURE,...", value_delimiter = ','))]
    pub only: Vec<String>,
    /// Replace the motion of the joints that are driven, and do not add to it
    #[cfg_attr(feature = "clap", arg(long))]
    pub replace: bool,
    /// The recording's frames a second [default: the input's]
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub fps: Option<f64>,
}

impl Perform {
    fn rig(&self) -> &Path {
        self.rig.as_deref().unwrap_or(Path::new("robot"))
    }

    fn controls(&self) -> Result<Vec<Control>, Error> {
        let control = |name: &String| {
            Control::named(name).ok_or_else(|| {
                let known = Feature::ALL.iter().map(|feature| feature.name()).collect::<Vec<_>>().join(", ");
                Error::usage(format!("`{name}` is no feature; give one of {known}, or second.index and the like"))
            })
        };
        self.only.iter().map(control).collect()
    }

    /// What the performance lies over, and which features act.
    pub fn layer(&self, assets: &Assets) -> Result<Layer, Error> {
        let mut layer = Layer::default();
        layer.over = self.over.as_ref().map(|name| assets.get::<Outcome>(name)?.clip().cloned()).transpose()?;
        layer.looped = self.looped;
        layer.only = self.controls()?;
        layer.replace = self.replace;
        Ok(layer)
    }
}

impl Operation for Perform {
    fn check(&self) -> Result<(), Error> {
        within(Setting::Fps, self.fps, RATES)?;
        self.controls().map(drop)
    }

    fn needs(&self) -> Vec<Need<'_>> {
        std::iter::once(Need::Puppet(self.rig(), self.unit)).chain(self.over.as_deref().map(Need::Clip)).collect()
    }

    fn needs_clip(&self) -> bool {
        false
    }

    fn apply(&self, input: &Arc<Outcome>, assets: &Assets) -> Result<Arc<Outcome>, Error> {
        let Made::Hand(hand) = &input.made else { return Err(Error::usage("only a hand can perform; read one first")) };
        let puppet = assets.get::<Puppet>(self.rig())?;
        let recording = puppet.record(&hand.features, &RecordOptions { layer: self.layer(assets)?, fps: self.fps })?;
        let notes = [puppet.notes(), recording.notes()].concat();
        Ok(Arc::new(input.then(Made::Motion(Motion::Clip(recording.clip().clone())), notes)))
    }
}
