//! What the verbs that make a clip from a clip share: reading one from any file, and writing one to any.

use std::path::{Path, PathBuf};

use posewright::{Character, Clip, Error, JointChoice, Motion, OutputKind, SaveOptions};

use crate::flags::InputFlags;
use crate::terminal::Terminal;

/// A clip, and the figure that it is on if its file had one.
pub struct Performance {
    pub clip: Clip,
    pub character: Option<Character>,
}

impl Performance {
    /// Reads any motion file. Points are solved to a skeleton, not repaired.
    pub fn load(path: &Path, read: &InputFlags, terminal: &Terminal) -> Result<Self, Error> {
        let loaded = read.load(path, terminal)?;
        let clip = match loaded.motion {
            Motion::Clip(clip) => clip,
            Motion::Take(take) => {
                let solved = posewright::solve(&take, &read.solve_options()).map_err(|error| error.in_file(path))?;
                terminal.notes(path, &solved.report.notes);
                solved.clip
            }
        };
        Ok(Self { clip, character: loaded.character })
    }
}

/// Where a clip goes.
#[derive(Debug, Clone, clap::Args)]
pub struct OutputFlags {
    /// The result: .glb, .gltf, .vrma, .bvh, .csv or .trc, or .vrm for a VRM avatar
    #[arg(short, long)]
    pub output: PathBuf,
    /// Keep the character's own clips beside the new one
    #[arg(long)]
    keep_clips: bool,
    /// What the new clip is called in a glTF [default: the output's name]
    #[arg(long, value_name = "NAME")]
    clip_name: Option<String>,
}

impl OutputFlags {
    /// Refuses an unusable name before any long work.
    pub fn check(&self) -> Result<(), Error> {
        posewright::check_output(&self.output, OutputKind::Motion)
    }

    pub fn options(&self, character: Option<&Character>) -> SaveOptions {
        let mut options = SaveOptions::on(character);
        (options.keep_clips, options.clip_name) = (self.keep_clips, self.clip_name.clone());
        options
    }

    pub fn save(&self, clip: &Clip, character: Option<&Character>) -> Result<(), Error> {
        posewright::save_clip_with(clip, &self.output, &self.options(character))
    }
}

/// The part of the skeleton that is worked on.
#[derive(Debug, Clone, clap::Args)]
pub struct JointFlags {
    /// Only these joints, by their own names or their humanoid ones [default: all]
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    joints: Vec<String>,
    /// Only these joints and all that they carry
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    branches: Vec<String>,
}

impl JointFlags {
    pub fn choice(&self) -> JointChoice {
        let mut choice = JointChoice::default();
        (choice.joints, choice.branches) = (self.joints.clone(), self.branches.clone());
        choice
    }
}
