//! The verbs that make one result of several inputs.

use std::path::PathBuf;

use posewright::Error;
use posewright::project::Content;
use posewright::step::{Blend, Layer, Pack, Preview, Read, Sequence, Step, Transition};

use crate::job::{Job, OutputFlags, RESULT};
use crate::terminal::Terminal;

#[derive(Debug, clap::Args)]
pub struct BlendArgs {
    /// The clips. The result has the first one's skeleton, rate and unit
    #[arg(required = true, num_args = 2..)]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    output: OutputFlags,
    /// Print the weights, the matched spans and how near each goal came, as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    blend: Blend,
    #[command(flatten)]
    read: Read,
}

impl BlendArgs {
    pub fn run(mut self, overwrite: bool, terminal: &Terminal) -> Result<(), Error> {
        let mut job = Job::of_clip(self.read.clone(), Vec::new(), self.output);
        self.blend.with = self.inputs.drain(1..).map(|file| job.add_source(file, self.read.clone())).collect();
        job.push(Step::Blend(self.blend));
        job.json = self.json;
        job.run(&self.inputs[0], overwrite, terminal)
    }
}

#[derive(Debug, clap::Args)]
pub struct TransitionArgs {
    /// The clip that plays first. The result has its skeleton, rate, unit, place and heading
    first: PathBuf,
    /// The clip that follows
    second: PathBuf,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    transition: Transition,
    #[command(flatten)]
    read: Read,
}

impl TransitionArgs {
    pub fn run(mut self, overwrite: bool, terminal: &Terminal) -> Result<(), Error> {
        let mut job = Job::of_clip(self.read.clone(), Vec::new(), self.output);
        self.transition.to = job.add_source(self.second, self.read);
        job.push(Step::Transition(self.transition));
        job.run(&self.first, overwrite, terminal)
    }
}

#[derive(Debug, clap::Args)]
pub struct SequenceArgs {
    /// The clips, in order. The result has the first one's skeleton, rate, unit, place and heading
    #[arg(required = true, num_args = 2..)]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    sequence: Sequence,
    #[command(flatten)]
    read: Read,
}

impl SequenceArgs {
    pub fn run(mut self, overwrite: bool, terminal: &Terminal) -> Result<(), Error> {
        let mut job = Job::of_clip(self.read.clone(), Vec::new(), self.output);
        self.sequence.with = self.inputs.drain(1..).map(|file| job.add_source(file, self.read.clone())).collect();
        job.push(Step::Sequence(self.sequence));
        job.run(&self.inputs[0], overwrite, terminal)
    }
}

#[derive(Debug, clap::Args)]
pub struct LayerArgs {
    /// The clip that goes on underneath
    base: PathBuf,
    /// The clip that is laid over it
    over: PathBuf,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    layer: Layer,
    #[command(flatten)]
    read: Read,
}

impl LayerArgs {
    pub fn run(mut self, overwrite: bool, terminal: &Terminal) -> Result<(), Error> {
        let mut job = Job::of_clip(self.read.clone(), Vec::new(), self.output);
        self.layer.over = job.add_source(self.over, self.read);
        job.push(Step::Layer(self.layer));
        job.run(&self.base, overwrite, terminal)
    }
}

#[derive(Debug, clap::Args)]
pub struct PackArgs {
    /// The clips
    #[arg(required = true)]
    inputs: Vec<PathBuf>,
    /// The set: .glb, .gltf or .fbx, or .vrm for a VRM avatar
    #[arg(short, long)]
    output: PathBuf,
    #[command(flatten)]
    pack: Pack,
    #[command(flatten)]
    read: Read,
}

impl PackArgs {
    pub fn run(mut self, overwrite: bool, terminal: &Terminal) -> Result<(), Error> {
        let mut job =
            Job::new(self.read.clone(), Vec::new()).writing(RESULT, Content::Result, Some(self.output), "glb");
        self.pack.with = self.inputs.drain(1..).map(|file| job.add_source(file, self.read.clone())).collect();
        job.push(Step::Pack(self.pack));
        job.run(&self.inputs[0], overwrite, terminal)
    }
}

#[derive(Debug, clap::Args)]
pub struct PreviewArgs {
    /// Points or clips, which stand side by side
    #[arg(required = true)]
    inputs: Vec<PathBuf>,
    /// An .mp4, an animated .gif, or a .png contact sheet
    #[arg(short, long)]
    output: PathBuf,
    #[command(flatten)]
    preview: Preview,
    #[command(flatten)]
    read: Read,
}

impl PreviewArgs {
    pub fn run(mut self, overwrite: bool, terminal: &Terminal) -> Result<(), Error> {
        let mut job =
            Job::new(self.read.clone(), Vec::new()).writing(RESULT, Content::Result, Some(self.output), "png");
        self.preview.with = self.inputs.drain(1..).map(|file| job.add_source(file, self.read.clone())).collect();
        job.push(Step::Preview(self.preview));
        job.run(&self.inputs[0], overwrite, terminal)
    }
}
