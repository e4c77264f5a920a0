//! The verbs that apply one step to each of their inputs.

use std::path::PathBuf;

use posewright::project::Content;
use posewright::step::{self, Keys, Read, Step};

use crate::batch::Input;
use crate::job::{Job, OutputFlags, RESULT};

/// The flags that come with any step's own.
#[derive(Debug, clap::Args)]
pub struct Edit<S: clap::Args> {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    step: S,
    #[command(flatten)]
    read: Read,
}

impl<S: clap::Args> Edit<S> {
    pub fn job(self, step: impl FnOnce(S) -> Step) -> (Input, Job) {
        (self.input, Job::of_clip(self.read, vec![step(self.step)], self.output))
    }
}

pub const WARP_EXAMPLE: &str = "Example:
  posewright warp take.bvh --keys keys.toml -o warped.bvh

with keys.toml (times are the input's; positions are in its unit and axes):
  [[retime]]
  from = 2.0
  to = 2.5

  [[reach]]
  time = 4.0
  joint = \"RightHand\"
  position = [12.0, 140.0, 35.0]

The other keys are [[offset]], [[scale]], [[pose]] and [[release]]: see docs/reference/editing.md.";

#[derive(Debug, clap::Args)]
pub struct WarpFlags {
    /// The keys
    #[arg(long, value_name = "KEYS.toml")]
    keys: PathBuf,
    /// Print each key's residual as JSON, in metres and radians
    #[arg(long)]
    json: bool,
}

impl Edit<WarpFlags> {
    pub fn warp_job(self) -> (Input, Job) {
        let json = self.step.json;
        let (input, mut job) = self.job(|flags| Step::Warp(Keys::File(flags.keys).into()));
        job.json = json;
        (input, job)
    }
}

#[derive(Debug, clap::Args)]
pub struct SpectrumArgs {
    #[command(flatten)]
    input: Input,
    /// An .svg chart or a .csv table
    #[arg(short, long)]
    output: PathBuf,
    #[command(flatten)]
    spectrum: step::Spectrum,
    #[command(flatten)]
    read: Read,
}

impl SpectrumArgs {
    pub fn job(self) -> (Input, Job) {
        let job = Job::new(self.read, vec![Step::Spectrum(self.spectrum)]);
        (self.input, job.writing(RESULT, Content::Result, Some(self.output), "svg"))
    }
}
