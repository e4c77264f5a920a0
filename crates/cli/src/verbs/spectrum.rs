//! `posewright spectrum`.

use std::path::PathBuf;

use posewright::{Error, OutputKind};

use crate::clips::{JointFlags, Performance};
use crate::flags::{self, InputFlags};
use crate::terminal::Terminal;

/// Show the waves in a motion: each curve's Fourier coefficients, power and dominant period
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  posewright spectrum walk.bvh -o walk.svg")]
pub struct Args {
    /// A clip, or points, which are solved first
    input: PathBuf,
    /// An .svg chart or a .csv table
    #[arg(short, long)]
    output: PathBuf,
    #[command(flatten)]
    only: JointFlags,
    #[command(flatten)]
    read: InputFlags,
}

impl Args {
    pub fn run(&self, terminal: &Terminal) -> Result<(), Error> {
        posewright::check_output(&self.output, OutputKind::Spectrum)?;
        let clip = Performance::load(&self.input, &self.read, terminal)?.clip;
        let spectrum = posewright::spectrum(&clip, &self.only.choice()).map_err(|error| error.in_file(&self.input))?;
        posewright::save_spectrum(&spectrum, &flags::label(&self.input), &self.output)?;
        let period = spectrum.dominant_period.map(|seconds| format!("; dominant period {seconds:.3} s"));
        let (path, count) = (self.output.display(), spectrum.curves.len());
        terminal.remark(format_args!("{path}: {count} curves move{}", period.unwrap_or_default()));
        Ok(())
    }
}
