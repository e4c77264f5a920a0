//! `posewright spectrum`.

use std::path::PathBuf;

use posewright::{Error, OutputKind};

use crate::batch::{FileVerb, Input};
use crate::clips::{JointFlags, Performance};
use crate::flags::{self, InputFlags};
use crate::terminal::Terminal;

/// Show the waves in a motion: each curve's Fourier coefficients, power and dominant period
#[derive(Debug, Clone, clap::Args)]
#[command(after_help = "Example:\n  posewright spectrum walk.bvh -o walk.svg")]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// An .svg chart or a .csv table
    #[arg(short, long)]
    output: PathBuf,
    #[command(flatten)]
    only: JointFlags,
    #[command(flatten)]
    read: InputFlags,
}

impl FileVerb for Args {
    fn files(&mut self) -> (&mut Input, Vec<(&mut PathBuf, &'static str)>) {
        (&mut self.input, vec![(&mut self.output, "svg")])
    }

    fn run(&self, terminal: &Terminal) -> Result<(), Error> {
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
