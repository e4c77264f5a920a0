//! The character that `--to` names.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use posewright::{Character, Clip, Error, ReadOptions, RetargetOptions};

use crate::terminal::Terminal;

/// Which character the motion goes on, and how.
#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "Character")]
pub struct TargetFlags {
    /// The character to put the motion on: .glb, .gltf, .vrm, .fbx or .bvh
    #[arg(long, value_name = "CHARACTER")]
    to: Option<PathBuf>,
    /// Corrects which of the character's joints is which bone; `info --map-template` starts one
    #[arg(long, value_name = "MAP.toml", requires = "to")]
    to_map: Option<PathBuf>,
    /// Take out the travel over the floor, for a game that moves the character itself
    #[arg(long, requires = "to")]
    in_place: bool,
    /// Many files share one reading of the character.
    #[arg(skip)]
    read: Arc<OnceLock<Character>>,
}

/// A character that has been read.
pub struct Target {
    pub character: Character,
    pub options: RetargetOptions,
    path: PathBuf,
}

impl TargetFlags {
    /// `source_is_mapped` says that the user gave a map for the motion's own skeleton.
    pub fn load(&self, source_is_mapped: bool) -> Result<Option<Target>, Error> {
        let Some(path) = self.to.clone() else { return Ok(None) };
        let (mut read, mut options) = (ReadOptions::default(), RetargetOptions::default());
        read.humanoid_map.clone_from(&self.to_map);
        (options.in_place, options.partial_maps) = (self.in_place, source_is_mapped || self.to_map.is_some());
        let character = self.read.get().cloned().map_or_else(|| posewright::load_character(&path, &read), Ok)?;
        Ok(Some(Target { character: self.read.get_or_init(|| character).clone(), options, path }))
    }
}

impl Target {
    /// Names the character's file in an error, unless the fault may be the clip's.
    pub fn blame(&self, clip: &Clip, error: Error) -> Error {
        if clip.skeleton().humanoid().missing().is_empty() { error.in_file(&self.path) } else { error }
    }

    pub fn retarget(&self, clip: &Clip, terminal: &Terminal) -> Result<Clip, Error> {
        let retargeted = posewright::retarget(clip, &self.character, &self.options);
        let retargeted = retargeted.map_err(|error| self.blame(clip, error))?;
        terminal.notes(&self.path, &retargeted.notes);
        Ok(retargeted.clip)
    }
}
