//! A set of named clips on one character, for a game.

use std::path::PathBuf;
use std::sync::Arc;

use posewright_core::{Character, Clip, Setting, clock};
use posewright_edit::{at_origin, with_root_motion};
use serde::{Deserialize, Serialize};

use super::assets::{Assets, Need, Operation};
use super::check::{RATES, require, within};
use super::outcome::{Made, Outcome};
use super::retarget::Retarget;
use crate::Error;
use crate::save::ClipSet;

const USUAL_RATE: f64 = 30.0;

/// Puts its input and other clips on one character, at one rate, each from the origin and facing forward.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[non_exhaustive]
pub struct Pack {
    /// The other clips.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub with: Vec<PathBuf>,
    /// One for each clip [default: each is called after its file]
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME,...", value_delimiter = ','))]
    pub names: Vec<String>,
    /// The character: .glb, .gltf, .vrm, .fbx or .bvh [default: the first clip's]
    #[cfg_attr(feature = "clap", arg(long, value_name = "CHARACTER"))]
    pub to: Option<PathBuf>,
    /// Corrects which of the character's joints is which bone; `info --map-template` starts one
    #[cfg_attr(feature = "clap", arg(long, value_name = "MAP.toml", requires = "to"))]
    pub to_map: Option<PathBuf>,
    /// Take out the travel and the turning, which otherwise go on the root bone
    #[cfg_attr(feature = "clap", arg(long))]
    pub in_place: bool,
    /// The frames a second of every clip [default: 30]
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub fps: Option<f64>,
    /// Drop keys, as long as no joint moves by more than this [default: keep them all]
    #[cfg_attr(feature = "clap", arg(long, value_name = "MILLIMETRES"))]
    pub tolerance: Option<f64>,
}

/// At this rate, with its first pose and its last, so that a loop stays closed.
fn at_rate(clip: &Clip, fps: f64) -> Result<Clip, Error> {
    let steps = clock::frame_count(clip.duration(), fps.recip(), clip.skeleton().joint_count())? - 1;
    let time = |frame: usize| clip.duration() * frame as f64 / steps.max(1) as f64;
    Ok(clip.sampled(fps.recip(), steps + 1, &time)?)
}

impl Pack {
    fn name(&self, place: usize, source: &Outcome) -> String {
        // In a project, a clip that is no file goes by the name that it has there.
        let named = place
            .checked_sub(1)
            .map(|other| &self.with[other])
            .filter(|name| name.extension().is_none() && !name.to_string_lossy().starts_with('<'));
        let stem = named.or(source.origin.file.as_ref()).and_then(|file| file.file_stem());
        self.names
            .get(place)
            .cloned()
            .or(stem.map(|stem| stem.to_string_lossy().into()))
            .unwrap_or_else(|| format!("Clip{}", place + 1))
    }
}

impl Operation for Pack {
    fn check(&self) -> Result<(), Error> {
        require([0, 1 + self.with.len()].contains(&self.names.len()), "give one name for each clip, or none")?;
        require(
            self.tolerance.is_none_or(|it| (0.0..=100.0).contains(&it)),
            "the tolerance is from 0 to 100 millimetres",
        )?;
        within(Setting::Fps, self.fps, RATES)
    }

    fn needs(&self) -> Vec<Need<'_>> {
        let character = self.to.iter().map(|name| Need::Character(name, self.to_map.as_deref()));
        self.with.iter().map(|name| Need::Clip(name)).chain(character).collect()
    }

    fn apply(&self, input: &Arc<Outcome>, assets: &Assets) -> Result<Arc<Outcome>, Error> {
        let (target, options) =
            Retarget { to: self.to.clone(), ..Retarget::default() }.target(&input.origin.read, assets)?;
        let own = input.character().cloned().map_or_else(|| input.clip().map(Character::of_clip), Ok)?;
        let rooted = posewright_formats::with_root_bone(target.map_or(&own, |target| &target.character));
        let (character, root) = rooted
            .ok_or_else(|| Error::input("no one joint bears the character's body, so it can have no root bone"))?;
        let (mut clips, mut notes) = (Vec::<(String, Clip)>::new(), Vec::new());
        let mut pack = |clip: &Clip| {
            let moved = crate::retarget(&at_rate(clip, self.fps.unwrap_or(USUAL_RATE))?, &character, &options)?;
            notes.extend(moved.notes.into_iter().filter(|note| !notes.contains(note)).collect::<Vec<_>>());
            Ok::<_, Error>(with_root_motion(&at_origin(&moved.clip)?, root, self.in_place)?)
        };
        for (place, source) in assets.sources(input, &self.with)?.into_iter().enumerate() {
            let name = self.name(place, source);
            if let Some(twin) = clips.iter().position(|other| other.0.to_lowercase() == name.to_lowercase()) {
                return Err(Error::usage(format!(
                    "clips {} and {} are both called `{name}`; give each a name",
                    twin + 1,
                    place + 1
                )));
            }
            clips.push((name, pack(source.clip()?).map_err(|error| source.blame(error))?));
            (assets.progress)("packing", (place + 1) as f32 / (self.with.len() + 1) as f32);
        }
        let tolerance = self.tolerance.map(|millimetres| millimetres as f32 / 1e3);
        Ok(Arc::new(input.then(Made::Set(ClipSet { character, clips, tolerance }), notes)))
    }
}
