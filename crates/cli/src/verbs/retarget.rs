//! `posewright retarget`.

use std::path::PathBuf;

use posewright::Error;

use crate::batch::{FileVerb, Input};
use crate::clips::{OutputFlags, Performance};
use crate::flags::InputFlags;
use crate::target::TargetFlags;
use crate::terminal::Terminal;

/// Put humanoid motion on your own character
#[derive(Debug, Clone, clap::Args)]
#[command(after_help = "Example:\n  posewright retarget take.bvh --to avatar.vrm -o take.glb")]
#[command(mut_arg("to", |to| to.required(true)))]
pub struct Args {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    target: TargetFlags,
    #[command(flatten)]
    read: InputFlags,
}

impl FileVerb for Args {
    fn files(&mut self) -> (&mut Input, Vec<(&mut PathBuf, &'static str)>) {
        (&mut self.input, vec![(&mut self.output.output, "bvh")])
    }

    fn prepare(&self) -> Result<(), Error> {
        self.target.load(self.read.has_map()).map(drop)
    }

    fn run(&self, terminal: &Terminal) -> Result<(), Error> {
        self.output.check()?;
        let Some(target) = self.target.load(self.read.has_map())? else { return Ok(()) };
        let source = Performance::load(&self.input, &self.read, terminal)?;
        let clip = target.retarget(&source.clip, terminal).map_err(|error| error.in_file(&self.input))?;
        self.output.save(&clip, Some(&target.character))
    }
}
