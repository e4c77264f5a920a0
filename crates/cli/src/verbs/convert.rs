//! `posewright convert`.

use std::path::PathBuf;

use posewright::{Error, ErrorKind, Format, Motion, Note, OutputKind};

use crate::flags::{self, InputFlags};
use crate::terminal::Terminal;

/// Write motion in another format. Points are solved to a skeleton, not repaired
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  posewright convert walk.bvh -o walk.glb")]
pub struct Args {
    /// Points or a clip
    input: PathBuf,
    /// The result: .glb, .bvh or .csv
    #[arg(short, long)]
    output: PathBuf,
    /// Leave points in the sensor's axes and place, not level, on the floor and facing +Z
    #[arg(long)]
    keep_space: bool,
    /// Resample to this many frames a second [default: the input's own]
    #[arg(long, value_name = "N", value_parser = flags::rate)]
    fps: Option<f64>,
    #[command(flatten)]
    read: InputFlags,
}

impl Args {
    pub fn run(&self, terminal: &Terminal) -> Result<(), Error> {
        posewright::check_output(&self.output, OutputKind::Motion)?;
        let motion = self.converted(terminal).map_err(|error| error.in_file(&self.input))?;
        posewright::save(&motion, &self.output)
    }

    fn converted(&self, terminal: &Terminal) -> Result<Motion, Error> {
        let motion = self.read.load(&self.input, terminal)?.motion;
        let motion = self.fps.map(|fps| posewright::resample(&motion, fps)).unwrap_or(Ok(motion))?;
        let Motion::Take(take) = &motion else { return Ok(motion) };
        match posewright::solve(take, &self.read.solve_options(self.keep_space)) {
            Ok(solved) => {
                terminal.notes(&self.input, &solved.report.notes);
                Ok(Motion::Clip(solved.clip))
            }
            Err(error) if error.kind() == ErrorKind::NoBody && Format::of_path(&self.output) == Some(Format::Csv) => {
                terminal.notes(&self.input, &[Note::warning("these points are no known body; written as they are")]);
                Ok(motion)
            }
            Err(error) => Err(error),
        }
    }
}
