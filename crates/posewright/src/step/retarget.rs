//! Putting motion on a character.

use std::path::PathBuf;
use std::sync::Arc;

use posewright_core::Clip;
use posewright_edit::RetargetOptions;
use posewright_formats::Motion;
use serde::{Deserialize, Serialize};

use super::assets::{Assets, Need, Operation, Target};
use super::check::require;
use super::outcome::{Made, Outcome};
use super::read::Read;
use crate::Error;

/// Puts a humanoid's motion on another humanoid, of any rest pose, bone axes and proportions.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(next_help_heading = "Character"))]
#[non_exhaustive]
pub struct Retarget {
    /// The character to put the motion on: .glb, .gltf, .vrm, .fbx or .bvh
    #[cfg_attr(feature = "clap", arg(long, value_name = "CHARACTER"))]
    pub to: Option<PathBuf>,
    /// Corrects which of the character's joints is which bone; `info --map-template` starts one
    #[cfg_attr(feature = "clap", arg(long, value_name = "MAP.toml", requires = "to"))]
    pub to_map: Option<PathBuf>,
    /// Take out the travel over the floor, for a game that moves the character itself
    #[cfg_attr(feature = "clap", arg(long, requires = "to"))]
    pub in_place: bool,
}

impl Retarget {
    /// The character, if one is named, and the engine's own options for motion that was read with `read`.
    pub fn target<'a>(&self, read: &Read, assets: &'a Assets) -> Result<(Option<&'a Target>, RetargetOptions), Error> {
        let target = self.to.as_ref().map(|name| assets.get::<Target>(name)).transpose()?;
        let mut options = RetargetOptions::default();
        options.in_place = self.in_place;
        options.partial_maps = read.map.is_some() || target.is_some_and(|target| target.is_mapped);
        Ok((target, options))
    }
}

/// Names the character's file in an error, unless the fault may be the clip's.
pub(super) fn blame(error: Error, clip: &Clip, target: &Target) -> Error {
    let file = target.file.as_ref().filter(|_| clip.skeleton().is_humanoid());
    file.iter().fold(error, Error::in_file)
}

impl Operation for Retarget {
    fn check(&self) -> Result<(), Error> {
        require(self.to.is_some(), "name the character to put the motion on")
    }

    fn needs(&self) -> Vec<Need<'_>> {
        self.to.iter().map(|name| Need::Character(name, self.to_map.as_deref())).collect()
    }

    fn apply(&self, input: &Arc<Outcome>, assets: &Assets) -> Result<Arc<Outcome>, Error> {
        let (clip, (Some(target), options)) = (input.clip()?, self.target(&input.origin.read, assets)?) else {
            return Ok(input.clone());
        };
        let moved = crate::retarget(clip, &target.character, &options).map_err(|error| blame(error, clip, target))?;
        Ok(Arc::new(input.then(Made::Motion(Motion::Clip(moved.clip)), moved.notes)))
    }
}
