//! What the studio holds: documents, characters, and the files that they came from.

use std::path::PathBuf;
use std::sync::Arc;

use axum::body::Bytes;
use posewright::{Character, Loaded, Motion, Note, ReadOptions};
use serde::Serialize;
use serde_json::{Value, json};

use crate::recipe::Recipe;

/// In characters. File systems allow 255 bytes, and a number may be added.
const LONGEST_NAME: usize = 200;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    Example,
    File,
    Recording,
}

pub enum Place {
    Disk(PathBuf),
    Memory(Bytes),
}

/// A file, and how it was read.
pub struct Source {
    pub name: String,
    pub origin: Origin,
    pub place: Place,
    pub options: ReadOptions,
    /// The bytes that it counts for against the studio's limit, with the files that it refers to.
    pub size: usize,
}

pub struct Document {
    pub id: String,
    pub source: Arc<Source>,
    pub loaded: Loaded,
}

/// A character that motion can be put on.
pub struct Avatar {
    pub id: String,
    pub source: Arc<Source>,
    pub character: Character,
}

impl Document {
    pub fn is_take(&self) -> bool {
        matches!(self.loaded.motion, Motion::Take(_))
    }

    /// Points are repaired, and a clip is left alone.
    pub fn first_recipe(&self) -> Recipe {
        let mut recipe = Recipe::default();
        recipe.repair.on = self.is_take();
        recipe
    }

    pub fn describe(&self, recipe: &Recipe) -> Value {
        let (kind, frames, seconds, humanoid) = match &self.loaded.motion {
            Motion::Take(take) => {
                ("take", take.frame_count(), take.duration(), take.landmarks().iter().any(Option::is_some))
            }
            Motion::Clip(clip) => {
                ("clip", clip.frame_count(), clip.duration(), clip.skeleton().humanoid().missing().is_empty())
            }
        };
        let path = match (&self.source.place, self.source.origin) {
            (Place::Disk(path), Origin::Recording) => Some(path.display().to_string()),
            _ => None,
        };
        json!({
            "id": self.id,
            "name": self.source.name,
            "origin": self.source.origin,
            "kind": kind,
            "frames": frames,
            "seconds": seconds,
            "humanoid": humanoid,
            "people": self.loaded.people,
            "clips": self.loaded.character.as_ref().map_or(&[][..], Character::clip_names),
            "path": path,
            "notes": describe_notes(&self.loaded.notes),
            "recipe": recipe,
        })
    }
}

impl Avatar {
    pub fn describe(&self) -> Value {
        let humanoid = self.character.skeleton().humanoid().missing().is_empty();
        json!({ "id": self.id, "name": self.source.name, "vrm": self.character.is_vrm(), "humanoid": humanoid })
    }
}

pub fn describe_notes<'a>(notes: impl IntoIterator<Item = &'a Note>) -> Value {
    notes.into_iter().map(|note| json!({ "text": note.text, "warning": !note.is_guess })).collect()
}

/// The last part of a name from outside, with no control characters. A long one loses its start.
pub fn plain_name(name: &str) -> String {
    let last = name.rsplit(['/', '\\']).next().unwrap_or_default();
    let letters = last.chars().skip(last.chars().count().saturating_sub(LONGEST_NAME));
    letters.map(|letter| if letter.is_control() { '_' } else { letter }).collect()
}
