//! A recipe's result as a file.

use std::path::Path;

use posewright::{Character, Format, Landmark, SaveOptions};
use serde_json::{Value, json};

use crate::document::Document;
use crate::keys::Placed;
use crate::recipe::Recipe;
use crate::stages::{Body, prepare};
use crate::{Problem, Studio};

const FORMATS: [(Format, &str); 7] = [
    (Format::Glb, "The character and its motion, for Blender, Unity, Godot and the web"),
    (Format::Gltf, "The same as GLB, in one text file"),
    (Format::Bvh, "The skeleton and its motion, for any animation program"),
    (Format::Vrma, "Humanoid motion that plays on any VRM avatar"),
    (Format::Vrm, "Your VRM avatar, with the motion in it"),
    (Format::Csv, "The position of each joint in each frame, in metres"),
    (Format::Trc, "The joints as markers, for OpenSim"),
];

pub fn describe_formats() -> Value {
    FORMATS.iter().map(|(format, text)| json!({ "extension": format.extension(), "description": text })).collect()
}

pub fn extensions_for(body: &Body) -> Vec<&'static str> {
    let suits = |format: &Format| match format {
        Format::Vrm => body.character.as_ref().is_some_and(Character::is_vrm),
        Format::Vrma => body.clip.skeleton().humanoid().get(Landmark::Hips).is_some(),
        _ => true,
    };
    FORMATS.iter().map(|entry| entry.0).filter(suits).map(Format::extension).collect()
}

pub fn format_named(extension: &str) -> Result<Format, Problem> {
    FORMATS.iter().map(|entry| entry.0).find(|format| format.extension() == extension).ok_or_else(|| {
        let known = FORMATS.map(|entry| entry.0.extension()).join(", ");
        Problem::missing(format!("`{extension}` is not written; choose one of {known}"))
    })
}

/// The result's name without an extension. It differs from the document's, so that it cannot replace it.
pub fn stem(document: &Document) -> String {
    format!("{}-edited", Path::new(&document.source.name).file_stem().unwrap_or_default().to_string_lossy())
}

pub fn write(studio: &Studio, id: &str, recipe: &Recipe, format: Format) -> Result<Vec<u8>, Problem> {
    let prepared = prepare(studio, id, recipe)?;
    let warped = Placed::new(&prepared, &recipe.warp)?.warp(&prepared.body.clip)?;
    let (mut options, mut bytes) = (SaveOptions::on(prepared.body.character.as_ref()), Vec::new());
    options.clip_name = Some(stem(&prepared.document));
    posewright::write_clip(&warped.clip, format, &options, &mut bytes)?;
    Ok(bytes)
}
