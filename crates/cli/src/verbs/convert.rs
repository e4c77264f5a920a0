//! `posewright convert`.

use posewright::Error;
use posewright::step::{Mirror, Notation, Read, Resample, Solve, Step, Trim};
use posewright_formats::Format;

use crate::batch::Input;
use crate::job::{Job, OutputFlags};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    resample: Resample,
    #[command(flatten)]
    trim: Trim,
    /// Exchange left and right
    #[arg(long)]
    mirror: bool,
    #[command(flatten)]
    notation: Notation,
    #[command(flatten)]
    solve: Solve,
    #[command(flatten)]
    read: Read,
}

impl Args {
    pub fn job(mut self) -> Result<(Input, Job), Error> {
        let format = self.input.format_of(&self.output.output, Format::Bvh);
        let has_notation = self.notation != Notation::default();
        if has_notation && format != Some(Format::Bvh) {
            let message = "only a BVH lets its unit, up axis and rotation order be chosen; write .bvh";
            return Err(Error::usage(message).in_file(&self.output.output));
        }
        // It changes the notation alone, so the result shows what other programs show of the input.
        self.read.replace_offsets = true;
        self.solve.or_points = matches!(format, Some(Format::Csv | Format::Trc));
        let steps = [
            self.resample.fps.map(|_| Step::Resample(self.resample)),
            Some(Step::Solve(self.solve)),
            (self.trim != Trim::default()).then_some(Step::Trim(self.trim)),
            self.mirror.then_some(Step::Mirror(Mirror::default())),
            has_notation.then_some(Step::Notation(self.notation)),
        ];
        Ok((self.input, Job::of_clip(self.read, steps.into_iter().flatten().collect(), self.output)))
    }
}
