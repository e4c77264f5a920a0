//! `posewright convert`.

use std::path::PathBuf;

use posewright::{Axis, Clip, Error, ErrorKind, FileSpace, Format, Loaded, Motion, Note, RotationOrder};

use crate::batch::{FileVerb, Input};
use crate::clips::OutputFlags;
use crate::flags::{self, InputFlags};
use crate::people::{self, PointFlags};
use crate::terminal::Terminal;

/// Write motion in another format. Points are solved to a skeleton, not repaired
#[derive(Debug, Clone, clap::Args)]
#[command(after_help = "Example:\n  posewright convert walk.bvh -o walk.glb")]
pub struct Args {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    output: OutputFlags,
    /// Resample to this many frames a second [default: the input's own]
    #[arg(long, value_name = "N", value_parser = flags::rate)]
    fps: Option<f64>,
    /// Leave out what comes before this time
    #[arg(long, value_name = "SECONDS", value_parser = flags::seconds)]
    start: Option<f64>,
    /// Leave out what comes after this time
    #[arg(long, value_name = "SECONDS", value_parser = flags::seconds)]
    end: Option<f64>,
    /// Exchange left and right
    #[arg(long)]
    mirror: bool,
    #[command(flatten)]
    notation: NotationFlags,
    #[command(flatten)]
    points: PointFlags,
    #[command(flatten)]
    read: InputFlags,
}

/// How a BVH's numbers are written. The other formats fix their own.
#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "BVH output")]
struct NotationFlags {
    /// Its unit: m, cm, mm, in, ft or a length in metres [default: the input's own]
    #[arg(long, value_name = "UNIT", value_parser = flags::unit)]
    out_unit: Option<f32>,
    /// Its up axis: x, y, z, -x, -y or -z [default: the input's own]
    #[arg(long, value_name = "AXIS", allow_hyphen_values = true)]
    out_up: Option<Axis>,
    /// The order of every joint's rotations, such as ZXY [default: each joint's own]
    #[arg(long, value_name = "ORDER")]
    rotation_order: Option<RotationOrder>,
}

impl NotationFlags {
    fn is_given(&self) -> bool {
        self.out_unit.is_some() || self.out_up.is_some() || self.rotation_order.is_some()
    }

    fn apply(&self, clip: Clip) -> Result<Clip, Error> {
        let own = clip.file_space();
        let space = FileSpace::new(self.out_unit.unwrap_or(own.metres_per_unit), self.out_up.unwrap_or(own.up));
        let clip = clip.with_file_space(space);
        match self.rotation_order {
            Some(order) => posewright::with_rotation_order(&clip, order),
            None => Ok(clip),
        }
    }
}

impl FileVerb for Args {
    fn files(&mut self) -> (&mut Input, Vec<(&mut PathBuf, &'static str)>) {
        (&mut self.input, vec![(&mut self.output.output, "bvh")])
    }

    fn run(&self, terminal: &Terminal) -> Result<(), Error> {
        self.output.check()?;
        if self.notation.is_given() && Format::of_path(&self.output.output) != Some(Format::Bvh) {
            let message = "only a BVH lets its unit, up axis and rotation order be chosen; write .bvh";
            return Err(Error::usage(message).in_file(&self.output.output));
        }
        let mut read = self.read.clone();
        read.replace_offsets = true;
        let people = self.points.load(&self.input, &read, self.fps, terminal)?;
        let motions = self.converted(&people, terminal).map_err(|error| error.in_file(&self.input))?;
        for (person, motion) in people.iter().zip(motions) {
            let path = people::path_for(&self.output.output, person, &people);
            match self.reshaped(motion).map_err(|error| error.in_file(&self.input))? {
                Motion::Clip(clip) => {
                    posewright::save_clip_with(&clip, path, &self.output.options(person.character.as_ref()))?;
                }
                points => posewright::save(&points, path)?,
            }
        }
        Ok(())
    }
}

impl Args {
    fn reshaped(&self, motion: Motion) -> Result<Motion, Error> {
        let motion = match (self.start, self.end) {
            (None, None) => motion,
            (start, end) => posewright::trim(&motion, start.unwrap_or(0.0), end.unwrap_or(f64::INFINITY))?,
        };
        match motion {
            Motion::Clip(clip) if self.mirror => self.notation.apply(posewright::mirror(&clip)?).map(Motion::Clip),
            Motion::Clip(clip) => self.notation.apply(clip).map(Motion::Clip),
            Motion::Take(_) if self.mirror => Err(Error::usage("these points have no known sides; leave out --mirror")),
            points => Ok(points),
        }
    }

    fn converted(&self, people: &[Loaded], terminal: &Terminal) -> Result<Vec<Motion>, Error> {
        let as_they_are = || Ok(people.iter().map(|loaded| loaded.motion.clone()).collect());
        let options = self.points.solve_options(&self.read);
        let solved = match (people::several_takes(people), people.first().map(|loaded| &loaded.motion)) {
            (Some(takes), _) => posewright::solve_together(&takes, &options),
            (None, Some(Motion::Take(take))) => posewright::solve(take, &options).map(|solved| vec![solved]),
            _ => return as_they_are(),
        };
        let holds_points = matches!(Format::of_path(&self.output.output), Some(Format::Csv | Format::Trc));
        match solved {
            Ok(solved) => {
                solved.iter().take(1).for_each(|solved| terminal.notes(&self.input, &solved.report.notes));
                Ok(solved.into_iter().map(|solved| Motion::Clip(solved.clip)).collect())
            }
            Err(error) if error.kind() == ErrorKind::NoBody && holds_points => {
                terminal.notes(&self.input, &[Note::warning("these points are no known body; written as they are")]);
                as_they_are()
            }
            Err(error) => Err(error),
        }
    }
}
