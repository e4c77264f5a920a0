//! Retiming a clip and bending it to meet keys.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use posewright_core::{Clip, FileSpace, Note};
use posewright_edit::WarpKeys;
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::assets::{Assets, Need, Operation};
use super::outcome::{Made, Outcome};
use crate::Error;

/// A warp's keys.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Keys {
    /// The name of a file of keys, whose lengths are in the unit and axes of the clip's file.
    File(PathBuf),
    /// The keys themselves, in metres with Y up. A pose key names its clip as other steps do.
    Given(WarpKeys),
}

impl Default for Keys {
    fn default() -> Self {
        Self::Given(WarpKeys::default())
    }
}

// Deriving this would answer a slip in a key with "no variant matches".
impl<'de> Deserialize<'de> for Keys {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        struct Either;
        impl<'de> Visitor<'de> for Either {
            type Value = Keys;

            fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str("the name of a file of keys, or a table of them")
            }

            fn visit_str<E>(self, name: &str) -> Result<Keys, E> {
                Ok(Keys::File(name.into()))
            }

            fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Keys, A::Error> {
                WarpKeys::deserialize(de::value::MapAccessDeserializer::new(table)).map(Keys::Given)
            }
        }
        input.deserialize_any(Either)
    }
}

/// A file of keys, with the clips that its pose keys name.
#[derive(Debug, Clone)]
pub struct KeysFile {
    path: PathBuf,
    keys: WarpKeys,
    clips: BTreeMap<String, Clip>,
}

impl KeysFile {
    /// Reads the file, and those clips from beside it.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let keys = crate::load_warp_keys(path)?;
        let clips = crate::load_pose_clips(&keys, path.parent().unwrap_or(Path::new("")));
        Ok(Self { path: path.into(), clips: clips.map_err(|error| error.in_file(path))?, keys })
    }
}

/// Changes a clip smoothly to meet keys, keeping its detail and its planted feet.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Warp {
    /// The keys.
    #[cfg_attr(feature = "ts", ts(type = "unknown"))]
    pub keys: Keys,
}

impl From<Keys> for Warp {
    fn from(keys: Keys) -> Self {
        Self { keys }
    }
}

fn pose_clips(keys: &WarpKeys) -> impl Iterator<Item = &String> {
    keys.pose.iter().filter_map(|key| key.clip.as_ref())
}

impl Operation for Warp {
    fn needs(&self) -> Vec<Need<'_>> {
        match &self.keys {
            Keys::File(name) => vec![Need::Keys(name)],
            Keys::Given(keys) => pose_clips(keys).map(|name| Need::Clip(Path::new(name))).collect(),
        }
    }

    fn apply(&self, input: &Arc<Outcome>, assets: &Assets) -> Result<Arc<Outcome>, Error> {
        let clip = input.clip()?;
        let warped = match &self.keys {
            Keys::File(name) => {
                let KeysFile { path, keys, clips } = assets.get(name)?;
                let mut warped = crate::warp(clip, keys, clips).map_err(|error| error.in_file(path))?;
                if warped.residuals.is_empty() && keys.scale.is_empty() && keys.release.is_empty() {
                    warped.notes.push(Note::warning("the file has no key, so the clip is written unchanged"));
                }
                warped
            }
            Keys::Given(keys) => {
                let named = |name: &String| Ok((name.clone(), assets.get::<Outcome>(Path::new(name))?.clip()?.clone()));
                let clips = pose_clips(keys).map(named).collect::<Result<_, Error>>()?;
                let mut warped = crate::warp(&clip.clone().with_file_space(FileSpace::METRES), keys, &clips)?;
                warped.clip = warped.clip.with_file_space(clip.file_space());
                warped
            }
        };
        let notes = warped.notes.clone();
        Ok(Arc::new(input.then(Made::Warped(warped), notes)))
    }
}
