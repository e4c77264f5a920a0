//! `posewright convert`.

use std::path::PathBuf;

use posewright::{Error, ErrorKind, Format, Loaded, Motion, Note, OutputKind};

use crate::flags::{self, InputFlags};
use crate::people::{self, PointFlags};
use crate::terminal::Terminal;

/// Write motion in another format. Points are solved to a skeleton, not repaired
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  posewright convert walk.bvh -o walk.glb")]
pub struct Args {
    /// Points or a clip
    input: PathBuf,
    /// The result: .glb, .bvh, .csv or .trc
    #[arg(short, long)]
    output: PathBuf,
    /// Resample to this many frames a second [default: the input's own]
    #[arg(long, value_name = "N", value_parser = flags::rate)]
    fps: Option<f64>,
    #[command(flatten)]
    points: PointFlags,
    #[command(flatten)]
    read: InputFlags,
}

impl Args {
    pub fn run(&self, terminal: &Terminal) -> Result<(), Error> {
        posewright::check_output(&self.output, OutputKind::Motion)?;
        let people = self.points.load(&self.input, &self.read, self.fps, terminal)?;
        let motions = self.converted(&people, terminal).map_err(|error| error.in_file(&self.input))?;
        for (person, motion) in people.iter().zip(motions) {
            posewright::save(&motion, people::path_for(&self.output, person, &people))?;
        }
        Ok(())
    }

    fn converted(&self, people: &[Loaded], terminal: &Terminal) -> Result<Vec<Motion>, Error> {
        let as_they_are = || Ok(people.iter().map(|loaded| loaded.motion.clone()).collect());
        let options = self.points.solve_options(&self.read);
        let solved = match (people::several_takes(people), people.first().map(|loaded| &loaded.motion)) {
            (Some(takes), _) => posewright::solve_together(&takes, &options),
            (None, Some(Motion::Take(take))) => posewright::solve(take, &options).map(|solved| vec![solved]),
            _ => return as_they_are(),
        };
        let holds_points = matches!(Format::of_path(&self.output), Some(Format::Csv | Format::Trc));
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
