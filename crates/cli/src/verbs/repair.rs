//! `posewright repair`.

use std::path::PathBuf;

use posewright::project::Content;
use posewright::step::{Read, Repair, Resample, Retarget, Step};

use crate::batch::Input;
use crate::job::{Job, OutputFlags, RESULT};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    output: OutputFlags,
    /// Also write what was replaced, and why: .html or .json
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Also draw before and after, side by side: .gif or .png
    #[arg(long, value_name = "FILE")]
    preview: Option<PathBuf>,
    /// Write the input again with its points repaired: its own joints, times, space and columns, plus each joint's state
    #[arg(long, conflicts_with = "to")]
    own_form: bool,
    #[command(flatten)]
    resample: Resample,
    #[command(flatten)]
    repair: Repair,
    #[command(flatten)]
    target: Retarget,
    #[command(flatten)]
    read: Read,
}

impl Args {
    pub fn job(self) -> (Input, Job) {
        let steps = [
            self.resample.fps.map(|_| Step::Resample(self.resample)),
            Some(Step::Repair(Box::new(self.repair))),
            self.target.to.is_some().then_some(Step::Retarget(self.target)),
        ];
        let mut job = Job::of_clip(self.read, steps.into_iter().flatten().collect(), self.output)
            .writing(RESULT, Content::Report, self.report, "html")
            .writing(RESULT, Content::Preview, self.preview, "gif");
        if self.own_form {
            job.project.outputs[0].what = Content::OwnForm;
        }
        (self.input, job)
    }
}
