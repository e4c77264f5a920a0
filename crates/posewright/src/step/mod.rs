//! Each operation and its options, as plain data.
//!
//! An option is named, given its default and checked here, and nowhere else. The command line parses its flags into
//! these types, Python its keywords, and a [`Project`](crate::project::Project) holds them as text. Times are in seconds
//! and angles in degrees.

mod adjust;
mod assets;
mod blend;
mod check;
mod clock;
mod collection;
mod face;
mod filter;
mod join;
mod layer;
mod memo;
mod outcome;
mod pack;
mod preview;
mod puppet;
mod read;
mod repair;
mod reshape;
mod retarget;
mod scale;
mod sequence;
mod solve;
mod steer;
mod values;
mod views;
mod warp;

use std::sync::Arc;

pub use adjust::{Adjust, Nudge, Placed, Shift};
pub use assets::{Assets, Need, Target};
pub use blend::{Blend, Reach, WeightKey};
pub use clock::SourceClock;
pub use collection::{Find, Fit};
pub use face::{Face, FaceFile};
pub use filter::{Filter, Joints, Spectrum};
pub use join::{Loop, Transition};
pub use layer::Layer;
pub use memo::Memo;
pub use outcome::{Blended, Hand, Made, Origin, Outcome};
pub use pack::Pack;
pub use preview::Preview;
pub use puppet::{Perform, ReadHand};
pub use read::{Model, Read};
pub use repair::{Method, Repair, SegmentWeight, Selection};
pub use reshape::{Mirror, Notation, Resample, Trim};
pub use retarget::Retarget;
pub use scale::{Scale, Sex};
pub use sequence::{Cut, JoinAt, Sequence};
use serde::{Deserialize, Serialize};
pub use solve::{Handedness, Solve, Travel};
pub use steer::{FloorPath, Steer};
pub use values::{Aspect, Colours, Numbers, Unit};
pub use views::Calibration;
pub use warp::{Keys, KeysFile, Warp};

use self::assets::Operation;
use crate::Error;
pub use crate::save::ClipSet;

/// One operation on motion, with its options.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(tag = "do", rename_all = "snake_case")]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum Step {
    Solve(Solve),
    Repair(Box<Repair>),
    Resample(Resample),
    Trim(Trim),
    Mirror(Mirror),
    Notation(Notation),
    Retarget(Retarget),
    Face(Face),
    Scale(Scale),
    Filter(Filter),
    Spectrum(Spectrum),
    Warp(Warp),
    Adjust(Adjust),
    Blend(Blend),
    Transition(Transition),
    Loop(Loop),
    Sequence(Sequence),
    Layer(Layer),
    Steer(Steer),
    Pack(Pack),
    Hand(ReadHand),
    Perform(Perform),
    Preview(Preview),
}

impl Step {
    fn operation(&self) -> &dyn Operation {
        match self {
            Self::Solve(step) => step,
            Self::Repair(step) => step.as_ref(),
            Self::Resample(step) => step,
            Self::Trim(step) => step,
            Self::Mirror(step) => step,
            Self::Notation(step) => step,
            Self::Retarget(step) => step,
            Self::Face(step) => step,
            Self::Scale(step) => step,
            Self::Filter(step) => step,
            Self::Spectrum(step) => step,
            Self::Warp(step) => step,
            Self::Adjust(step) => step,
            Self::Blend(step) => step,
            Self::Transition(step) => step,
            Self::Loop(step) => step,
            Self::Sequence(step) => step,
            Self::Layer(step) => step,
            Self::Steer(step) => step,
            Self::Pack(step) => step,
            Self::Hand(step) => step,
            Self::Perform(step) => step,
            Self::Preview(step) => step,
        }
    }

    /// Refuses options that would fail for any input.
    pub fn check(&self) -> Result<(), Error> {
        self.operation().check()
    }

    /// What it names besides its input. Each must be among the assets that it is applied with.
    pub fn needs(&self) -> Vec<Need<'_>> {
        self.operation().needs()
    }

    /// Whether its input must be a clip, so that points are to be solved first.
    pub fn needs_clip(&self) -> bool {
        self.operation().needs_clip()
    }

    /// What it makes of each of `inputs`, who are the people of one recording. Most often there is one.
    pub fn apply(&self, inputs: &[Arc<Outcome>], assets: &Assets) -> Result<Vec<Arc<Outcome>>, Error> {
        self.check()?;
        let made = self.operation().apply_together(inputs, assets);
        made.map_err(|error| inputs.iter().fold(error, |error, input| input.blame(error)))
    }
}
