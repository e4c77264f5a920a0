//! The verbs, each with its flags. Those that make a clip build a [`Job`](crate::job::Job) of steps.

mod angles;
mod check;
mod completions;
mod convert;
mod edit;
mod find;
mod info;
mod laws;
mod library;
mod mix;
mod prior;
mod puppet;
mod repair;
mod rig;
mod run;
mod stream;
pub mod studio;
mod study;
mod track;

use clap::{ArgGroup, Command};
use posewright::Error;
use posewright::step::{self, Step};

use self::edit::Edit;
use crate::batch;
use crate::terminal::Terminal;

#[derive(Debug, clap::Subcommand)]
pub enum Verb {
    /// Turn a video or faulty capture into a clean animation
    #[command(after_help = "Examples:
  posewright repair dance.mp4 --to avatar.vrm -o dance.glb
  posewright repair take.csv -o take.glb --report take.html")]
    Repair(Box<repair::Args>),
    /// Save what the tracker sees in a video, to repair it later without tracking again
    #[command(after_help = "Example:\n  posewright track dance.mp4 -o dance.json")]
    Track(track::Args),
    /// Put humanoid motion on your own character
    #[command(after_help = "Example:\n  posewright retarget take.bvh --to avatar.vrm -o take.glb")]
    #[command(mut_arg("to", |to| to.required(true)))]
    Retarget(Edit<step::Retarget>),
    /// Give a clip the face of another capture, or a character's own names for its expressions
    #[command(after_help = "Example:\n  posewright face take.glb --from livelink.csv --at 0.4 -o talking.glb")]
    Face(Edit<step::Face>),
    /// Retime a clip and bend it to meet keys, keeping its detail
    #[command(after_help = edit::WARP_EXAMPLE)]
    Warp(Edit<edit::WarpFlags>),
    /// Write motion in another format. Points are solved to a skeleton, not repaired
    #[command(after_help = "Example:\n  posewright convert walk.bvh -o walk.glb")]
    Convert(convert::Args),
    Info(info::Args),
    Check(check::Args),
    Angles(angles::Args),
    /// Draw motion: a character in its skin, or capture with its faults marked
    ///
    /// Joints are blue where trusted, red where repair would replace them and yellow where undetected.
    #[command(after_help = "Example:\n  posewright preview take.csv take.bvh -o both.gif")]
    Preview(mix::PreviewArgs),
    /// Smooth, calm or exaggerate motion, by its frequencies
    #[command(after_help = "Examples:
  posewright filter take.bvh --lowpass 6 -o smooth.bvh
  posewright filter walk.bvh --gains 1,1.6,1.6,1 --branches LeftShoulder,RightShoulder -o swagger.bvh")]
    Filter(Edit<step::Filter>),
    /// Show the waves in a motion: each curve's Fourier coefficients, power and dominant period
    #[command(after_help = "Example:\n  posewright spectrum walk.bvh -o walk.svg")]
    Spectrum(edit::SpectrumArgs),
    /// Make a performance a child's or a giant's, under the same gravity
    ///
    /// Lengths go by L and time by its square root. The frame rate stays.
    #[command(after_help = "Examples:
  posewright scale take.bvh --age 7 -o child.glb
  posewright scale take.bvh --age 7 --childlike 1 -o child.glb
  posewright scale take.bvh --height 12 -o giant.glb
  posewright scale take.bvh --to child.vrm -o child.glb")]
    #[command(allow_negative_numbers = true)]
    #[command(group(ArgGroup::new("goal").args(["factor", "height", "age", "to"]).required(true).multiple(true)))]
    Scale(Edit<step::Scale>),
    Laws(laws::Args),
    /// Mix clips of one action, by weights or to meet a goal
    ///
    /// The clips are matched in time and on the floor first. With no weights and no goal, each has an equal share.
    #[command(after_help = "Examples:
  posewright blend slow.bvh brisk.bvh --weights 0.3,0.7 -o walk.bvh
  posewright blend walk.bvh limp.bvh --key 20%:1,0 --key 80%:0,1 -o tiring.bvh
  posewright blend walks/*.bvh --speed 1.4 --turn -30 -o veer.bvh
  posewright blend reaches/*.bvh --reach RightHand=-20,150,45 -o reach.bvh")]
    Blend(mix::BlendArgs),
    /// Join two clips where they are most alike
    ///
    /// The result runs from the first clip's first frame to the second's last.
    #[command(after_help = "Example:\n  posewright transition walk.bvh jump.bvh -o both.bvh")]
    Transition(mix::TransitionArgs),
    /// Join any number of clips into a shot
    #[command(after_help = "Example:\n  posewright sequence walk.bvh wave.bvh jump.bvh --join 2:fade=0.8 -o shot.glb")]
    Sequence(mix::SequenceArgs),
    /// Put one clip's chosen joints over another
    #[command(after_help = "Example:\n  posewright layer walk.bvh wave.bvh --joints RightArm --at 1 -o greeting.glb")]
    Layer(mix::LayerArgs),
    /// Bend a clip's travel along a turn or a path, or set its speed
    #[command(after_help = "Example:\n  posewright steer walk.bvh --turn 90 --speed 1.2 -o corner.glb")]
    Steer(Edit<step::Steer>),
    /// Make one file of named clips on one character, for a game
    #[command(after_help = "Example:\n  posewright pack walk.bvh jump.bvh --to hero.glb -o hero-set.fbx")]
    Pack(mix::PackArgs),
    /// Make a seamless cycle of a clip
    ///
    /// The result's last frame is its first pose again.
    #[command(after_help = "Example:\n  posewright loop walk.bvh --length 1.1 --in-place -o cycle.glb")]
    Loop(Edit<step::Loop>),
    Find(find::Args),
    /// Drive a character with three coloured fingertips, or a bare hand
    #[command(after_help = puppet::EXAMPLES)]
    Puppet(puppet::Args),
    /// Write a project's outputs, redoing only what has changed
    #[command(after_help = "Example:\n  posewright run shot.toml\n\nSee docs/reference/projects.md.")]
    Run(run::Args),
    Studio(studio::Args),
    Stream(stream::Args),
    Rig(rig::Args),
    #[command(subcommand)]
    Library(library::Verb),
    #[command(subcommand)]
    Prior(prior::Verb),
    #[command(subcommand)]
    Study(study::Verb),
    Completions(completions::Args),
}

impl Verb {
    /// `overwrite` lets an output replace an input. `command` builds the whole command line's description.
    pub fn run(self, overwrite: bool, terminal: &Terminal, command: fn() -> Command) -> Result<(), Error> {
        let (input, job) = match self {
            Self::Repair(args) => args.job(),
            Self::Track(args) => args.job(),
            Self::Retarget(args) => args.job(Step::Retarget),
            Self::Face(args) => args.job(Step::Face),
            Self::Warp(args) => args.warp_job(),
            Self::Convert(args) => args.job()?,
            Self::Filter(args) => args.job(Step::Filter),
            Self::Spectrum(args) => args.job(),
            Self::Scale(args) => args.job(Step::Scale),
            Self::Loop(args) => args.job(Step::Loop),
            Self::Steer(args) => args.job(Step::Steer),
            Self::Puppet(args) => args.job()?,
            Self::Info(args) => return batch::run(&args.input, &args, overwrite, terminal),
            Self::Check(args) => return args.run(overwrite, terminal),
            Self::Angles(args) => return args.run(overwrite, terminal),
            Self::Blend(args) => return args.run(overwrite, terminal),
            Self::Transition(args) => return args.run(overwrite, terminal),
            Self::Sequence(args) => return args.run(overwrite, terminal),
            Self::Layer(args) => return args.run(overwrite, terminal),
            Self::Pack(args) => return args.run(overwrite, terminal),
            Self::Run(args) => return args.run(overwrite, terminal),
            Self::Preview(args) => return args.run(overwrite, terminal),
            Self::Rig(args) => return args.run(overwrite, terminal),
            Self::Laws(args) => return args.run(terminal),
            Self::Find(args) => return args.run(overwrite, terminal),
            Self::Studio(args) => return args.run(terminal),
            Self::Stream(args) => return args.run(terminal),
            Self::Library(verb) => return verb.run(terminal),
            Self::Prior(verb) => return verb.run(terminal),
            Self::Study(verb) => return verb.run(terminal),
            Self::Completions(args) => return args.run(command(), terminal),
        };
        batch::run(&input, &job, overwrite, terminal)
    }
}
