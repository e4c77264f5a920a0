//! Giving points a skeleton.

use std::sync::Arc;

use posewright_core::{Camera, Note, Remedy, Setting, Take};
use posewright_repair::{self as engine, RepairError, Repaired, SolveOptions};
use serde::{Deserialize, Serialize};

use super::assets::{Assets, Operation};
use super::check::within;
use super::outcome::{Made, Outcome};
use super::read::Read;
use super::values::{Aspect, Numbers, is_default};
use crate::Error;

/// Which way round a sensor's axes go.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum Handedness {
    /// As in glTF and Blender
    Right,
    /// As in Unity
    Left,
}

/// Where the body's way over the floor comes from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum Travel {
    /// From the feet if the hips never move
    #[default]
    Auto,
    /// From the feet, as for a treadmill
    Feet,
    /// As the sensor has it
    None,
}

/// Puts points in the world and gives them a rigid skeleton, believing all of them. A clip stays as it is.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(next_help_heading = "Points"))]
#[non_exhaustive]
pub struct Solve {
    /// Leave points in the sensor's axes and place, not level, on the floor and facing +Z
    #[cfg_attr(feature = "clap", arg(long))]
    pub keep_space: bool,
    /// The handedness of the sensor's axes [default: from the body]
    #[cfg_attr(feature = "clap", arg(long))]
    pub handedness: Option<Handedness>,
    /// The picture's shape, for normalised landmarks, such as 16:9; with commas, one for each view [default: from the bones' lengths]
    #[cfg_attr(feature = "clap", arg(long, value_name = "W:H"))]
    pub aspect: Option<Aspect>,
    /// The picture's size, for points in pixels, such as 1920x1080; likewise [default: the smallest usual one that holds them]
    #[cfg_attr(feature = "clap", arg(long, value_name = "WxH"))]
    pub size: Option<Numbers>,
    /// The camera's angle of view across the picture's longer side [default: from the performer's travel, or 64]
    #[cfg_attr(feature = "clap", arg(long, value_name = "DEGREES"))]
    pub fov: Option<f64>,
    /// The picture is a mirror image, as a webcam's often is
    #[cfg_attr(feature = "clap", arg(long))]
    pub mirrored: bool,
    /// Scale the performer to this height
    #[cfg_attr(feature = "clap", arg(long, value_name = "METRES"))]
    pub height: Option<f64>,
    /// Where the body's way over the floor comes from
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    #[serde(skip_serializing_if = "is_default")]
    pub travel: Travel,
    /// Whether the skeleton has fingers. With none, it has them if there are finger points.
    #[cfg_attr(feature = "clap", arg(help = "Leave the fingers out of the skeleton, even if there are finger points"))]
    #[cfg_attr(feature = "clap", arg(long = "no-fingers", num_args = 0, default_missing_value = "false"))]
    pub fingers: Option<bool>,
    /// Let points that are no known body stay points, which a table can hold.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub or_points: bool,
}

impl Solve {
    /// The solver's own options, for points that were read with `read`.
    pub fn options(&self, read: &Read) -> Result<SolveOptions, Error> {
        self.check()?;
        let mut options = SolveOptions::default();
        options.up = read.up;
        options.keep_space = self.keep_space;
        options.aspect = self.picture(0)?.0;
        options.height = self.height.map(|height| height as f32);
        options.camera = Camera { size: self.picture(0)?.1, fov: self.fov.map(|fov| fov.to_radians() as f32) };
        options.mirrored = self.mirrored;
        options.fingers = self.fingers;
        options.handedness = self.handedness.map(|handedness| match handedness {
            Handedness::Right => engine::Handedness::Right,
            Handedness::Left => engine::Handedness::Left,
        });
        options.travel = match self.travel {
            Travel::Auto => engine::Travel::Auto,
            Travel::Feet => engine::Travel::Feet,
            Travel::None => engine::Travel::None,
        };
        Ok(options)
    }

    /// The shape and the size of one view's picture. One value serves all views.
    pub(super) fn picture(&self, view: usize) -> Result<(Option<f32>, Option<[u32; 2]>), Error> {
        let (shapes, sides) =
            (self.aspect.as_ref().map_or(&[][..], |it| &it.0), self.size.as_ref().map_or(&[][..], |it| &it.0));
        let (sizes, []) = sides.as_chunks::<2>() else {
            return Err(Error::usage("a picture's size is as 1920x1080").with(Remedy::Check(Setting::Size)));
        };
        sides.iter().try_for_each(|&side| within(Setting::Size, Some(side), 16.0..=65536.0))?;
        let size = sizes.get(view).or(sizes.first()).map(|size| size.map(|side| side as u32));
        Ok((shapes.get(view).or(shapes.first()).map(|&shape| shape as f32), size))
    }

    /// Refuses shapes and sizes that are neither one, nor one for each of so many `views`.
    pub(super) fn check_pictures(&self, views: usize) -> Result<(), Error> {
        let counts = [
            (Setting::Aspect, self.aspect.as_ref().map(|it| it.0.len())),
            (Setting::Size, self.size.as_ref().map(|it| it.0.len() / 2)),
        ];
        let odd = counts.into_iter().find(|(_, count)| count.is_some_and(|count| count != 1 && count != views));
        odd.map_or(Ok(()), |(setting, _)| {
            Err(Error::usage("give one picture's shape or size, or one for each view").with(Remedy::Check(setting)))
        })
    }
}

impl Operation for Solve {
    fn check(&self) -> Result<(), Error> {
        self.picture(0)?;
        within(Setting::Fov, self.fov, 5.0..=150.0)?;
        within(Setting::Height, self.height, 0.3..=3.0)
    }

    fn needs_clip(&self) -> bool {
        false
    }

    fn apply(&self, input: &Arc<Outcome>, _: &Assets) -> Result<Arc<Outcome>, Error> {
        input.clip().map(|_| input.clone())
    }

    fn apply_together(&self, people: &[Arc<Outcome>], assets: &Assets) -> Result<Vec<Arc<Outcome>>, Error> {
        let Some(takes) = takes_of(people) else {
            return people.iter().map(|person| self.apply(person, assets)).collect();
        };
        match engine::solve_together(&takes, &self.options(&people[0].origin.read)?) {
            Err(RepairError::NoBody | RepairError::UnknownLayout(..)) if self.or_points => {
                let note = Note::warning("these points are no known body; written as they are");
                let kept = |person: &Arc<Outcome>| Arc::new(person.then(person.made.clone(), vec![note.clone()]));
                Ok(people.iter().map(kept).collect())
            }
            solved => {
                Ok(people.iter().zip(solved?).map(|(person, solved)| Arc::new(reported(person, solved))).collect())
            }
        }
    }
}

/// Everyone's points, if there is anyone and all are points.
pub(super) fn takes_of(people: &[Arc<Outcome>]) -> Option<Vec<Take>> {
    people.first().and(people.iter().map(|person| person.take().cloned()).collect())
}

/// What was made of `input`. Its report opens with the notes on reading the file.
pub(super) fn reported(input: &Outcome, mut repaired: Repaired) -> Outcome {
    let notes = repaired.report.notes.clone();
    repaired.report.notes.splice(..0, input.origin.notes.iter().cloned());
    input.then(Made::Repaired(Arc::new(repaired)), notes)
}
