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
    /// Another camera's view of the same performance, as a video or landmarks. May be repeated
    #[arg(long, value_name = "FILE", num_args = 1..)]
    view: Vec<PathBuf>,
    /// Where the cameras stood, as Pose2Sim, Anipose and FreeMoCap save it [default: from the performer]
    #[arg(long, value_name = "FILE.toml", requires = "view")]
    calibration: Option<PathBuf>,
    /// Also write where they stood, in that form
    #[arg(long, value_name = "FILE.toml", requires = "view")]
    save_calibration: Option<PathBuf>,
    /// Also write what was replaced, and why: .html or .json
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Also draw before and after, side by side: .mp4, .gif or .png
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
        let (mut repair, mut other) = (self.repair, self.read.clone());
        let mut job = Job::of_clip(self.read, Vec::new(), self.output)
            .writing(RESULT, Content::Report, self.report, "html")
            .writing(RESULT, Content::Preview, self.preview, "gif")
            .writing(RESULT, Content::Calibration, self.save_calibration, "toml");
        // Who the performer is in another view is found from the first.
        other.person.clear();
        repair.view = self.view.into_iter().map(|file| job.add_source(file, other.clone())).collect();
        repair.calibration = self.calibration;
        let steps = [
            self.resample.fps.map(|_| Step::Resample(self.resample)),
            Some(Step::Repair(Box::new(repair))),
            self.target.to.is_some().then_some(Step::Retarget(self.target)),
        ];
        steps.into_iter().flatten().for_each(|step| job.push(step));
        if self.own_form {
            job.give_own_form();
        }
        (self.input, job)
    }
}
