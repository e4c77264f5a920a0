//! Bending a clip's travel.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use posewright_edit::Course;
use posewright_formats::Motion;
use serde::{Deserialize, Serialize};

use super::assets::{Assets, Need, Operation};
use super::check::require;
use super::outcome::{Made, Outcome};
use crate::Error;

/// The points of a file that holds a path, as X and Z in metres.
#[derive(Debug, Clone, PartialEq)]
pub struct FloorPath(pub Vec<[f64; 2]>);

impl FloorPath {
    /// Reads a table with a point in each row.
    pub fn open(file: &Path) -> Result<Self, Error> {
        let points = posewright_formats::points::read_floor_path(&crate::input::read_settings(file)?);
        points.map(Self).map_err(|error| Error::from(error).in_file(file))
    }
}

/// Bends its input's travel along a turn or a path, and sets its speed. The feet step, and do not slide.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[non_exhaustive]
pub struct Steer {
    /// Degrees to the left, spread along the way
    #[cfg_attr(feature = "clap", arg(long, value_name = "DEGREES", allow_negative_numbers = true))]
    pub turn: Option<f64>,
    /// Points on the floor to walk through: x,z in metres, a row each
    #[cfg_attr(feature = "clap", arg(long, value_name = "PATH.csv"))]
    pub path: Option<PathBuf>,
    /// The same points, with no file.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub through: Vec<[f64; 2]>,
    /// Its mean speed, in metres a second
    #[cfg_attr(feature = "clap", arg(long, value_name = "M/S"))]
    pub speed: Option<f64>,
}

impl Operation for Steer {
    fn check(&self) -> Result<(), Error> {
        let ways = [self.turn.is_some(), self.path.is_some(), !self.through.is_empty()]
            .into_iter()
            .filter(|&given| given)
            .count();
        require(ways == 1 || (ways == 0 && self.speed.is_some()), "give a turn or a path, but not both; or a speed")?;
        let mut numbers = self.turn.iter().chain(&self.speed).chain(self.through.as_flattened());
        require(
            numbers.all(|number| number.abs() < 1e6),
            "a turn, a speed and a path's points are numbers under a million",
        )
    }

    fn needs(&self) -> Vec<Need<'_>> {
        self.path.iter().map(|file| Need::Path(file)).collect()
    }

    fn apply(&self, input: &Arc<Outcome>, assets: &Assets) -> Result<Arc<Outcome>, Error> {
        let (file, mut course) =
            (self.path.as_ref().map(|name| assets.get::<FloorPath>(name)).transpose()?, Course::default());
        course.path =
            file.map_or(&self.through, |file| &file.0).iter().map(|at| at.map(|part| part as f32).into()).collect();
        (course.turn, course.speed) =
            (self.turn.map(|turn| turn.to_radians() as f32), self.speed.map(|speed| speed as f32));
        let (clip, notes) = posewright_edit::steer(input.clip()?, &course)?;
        Ok(Arc::new(input.then(Made::Motion(Motion::Clip(clip)), notes)))
    }
}
