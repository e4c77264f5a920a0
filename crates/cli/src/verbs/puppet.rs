//! `posewright puppet`.

use std::path::PathBuf;

use posewright::Error;
use posewright::project::{Chain, Content, SaveOptions};
use posewright::step::{Perform, Read, ReadHand, Step};

use crate::batch::Input;
use crate::job::{INPUT, Job, RESULT};

const HAND: &str = "<hand>";
const INPUT_HELP: &str =
    "A video of the markers, their tracks as CSV, or hand landmarks as CSV or JSON; or several, or folders";
pub const EXAMPLES: &str = "Examples:
  posewright puppet hand.mp4 --rig squid -o squid.glb
  posewright puppet hand.mp4 --features features.csv
  posewright puppet hand.mp4 --colours pink,yellow,cyan --tracks tracks.csv

Put red tape on the thumb's tip, green on the index finger's and blue on the middle finger's, and begin with the hand
open. See docs/reference/puppet.md.";

#[derive(Debug, clap::Args)]
#[command(mut_arg("paths", |input| input.help(INPUT_HELP)))]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// The recording: .glb, .gltf, .bvh, .vrma, .csv or .trc, or .vrm for a VRM avatar
    #[arg(short, long)]
    output: Option<PathBuf>,
    #[command(flatten)]
    write: SaveOptions,
    /// Write the palm's place, the roll and the fingers' lengths
    #[arg(long, value_name = "F.csv")]
    features: Option<PathBuf>,
    /// Write the markers' places
    #[arg(long, value_name = "T.csv")]
    tracks: Option<PathBuf>,
    #[command(flatten)]
    perform: Perform,
    /// Which clip of the file that is performed over: a name, or a number from 1
    #[arg(long, value_name = "NAME", requires = "over")]
    clip: Option<String>,
    #[command(flatten)]
    hand: ReadHand,
}

impl Args {
    pub fn job(mut self) -> Result<(Input, Job), Error> {
        if self.output.is_none()
            && (self.perform != Perform::default() || self.features.is_none() && self.tracks.is_none())
        {
            return Err(Error::usage(
                "there is nothing to write; give --output for a recording, --features or --tracks",
            ));
        }
        let mut job = Job::new(Read::default(), Vec::new())
            .writing(RESULT, Content::Result, self.output, "glb")
            .writing(HAND, Content::Result, self.features, "features.csv")
            .writing(HAND, Content::Tracks, self.tracks, "tracks.csv");
        job.project.outputs[0].write = self.write;
        let mut read = Read::default();
        read.clip = self.clip;
        self.perform.over = self.perform.over.map(|file| job.add_source(file, read));
        job.push(Step::Perform(self.perform));
        job.project.clips[0].from = HAND.into();
        job.project.clips.push(Chain { name: HAND.into(), from: INPUT.into(), steps: vec![Step::Hand(self.hand)] });
        Ok((self.input, job))
    }
}
