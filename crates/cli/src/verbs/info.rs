//! `posewright info`.

use std::path::{Path, PathBuf};

use posewright::project::Freshness;
use posewright::step::Read;
use posewright::{Character, Clip, Error, Library, Motion, Take};
use posewright_core::paths::has_extension;
use posewright_formats::Loaded;
use serde_json::{Map, Value, json};

use crate::batch::{FileWork, Input};
use crate::flags;
use crate::terminal::Terminal;

/// Say what a motion file or a library holds
#[derive(Debug, Clone, clap::Args)]
#[command(after_help = "Example:\n  posewright info take.csv")]
pub struct Args {
    #[command(flatten)]
    pub input: Input,
    /// Print JSON; for many files, a line each
    #[arg(long)]
    json: bool,
    /// Print the skeleton's humanoid map as TOML, to correct and give to --map or --to-map
    #[arg(long, conflicts_with = "json")]
    map_template: bool,
    /// Print a layout file with the names of its points, to fill in and give to --layout
    #[arg(long, conflicts_with_all = ["json", "map_template"])]
    layout_template: bool,
    #[command(flatten)]
    read: Read,
}

impl FileWork for Args {
    fn work(&self, file: &Path, _: &[PathBuf], _: Freshness, _: bool, terminal: &Terminal) -> Result<bool, Error> {
        if self.map_template {
            let character = posewright::load_character(file, &self.read.options()?)?;
            terminal.answer(posewright::humanoid_map_text(character.skeleton()).trim_end());
            return Ok(true);
        }
        if self.layout_template {
            let mut options = self.read.options()?;
            let guessed = posewright::load(file, &options).ok();
            options.layout = Some("none".into());
            let Motion::Take(plain) = posewright::load(file, &options)?.motion else {
                return Err(Error::usage("this has a skeleton and no points; give --map-template").in_file(file));
            };
            let guessed = guessed.as_ref().and_then(|loaded| match &loaded.motion {
                Motion::Take(take) => Some((loaded.layout.as_deref()?, take)),
                Motion::Clip(_) => None,
            });
            terminal.answer(posewright_formats::layout_template(&plain, guessed));
            return Ok(true);
        }
        let facts = if has_extension(file, &["pwl"]) {
            let library = posewright::open_library(file)?;
            library.verify()?;
            library_facts(&library)
        } else {
            motion_facts(&flags::load(file, &self.read, terminal)?)
        };
        let file = file.to_string_lossy();
        terminal.answer(match (self.json, terminal.is_held()) {
            (true, false) => format!("{facts:#}"),
            (false, false) => table(&facts),
            (true, true) => json!({ "file": file, "facts": facts }).to_string(),
            (false, true) => row(&file, &facts),
        });
        Ok(true)
    }
}

fn rounded(value: f64) -> f64 {
    (value * 1e6).round() / 1e6
}

fn motion_facts(loaded: &Loaded) -> Value {
    match &loaded.motion {
        Motion::Clip(clip) => clip_facts(clip, loaded),
        Motion::Take(take) => take_facts(take, loaded),
    }
}

fn clip_facts(clip: &Clip, loaded: &Loaded) -> Value {
    let (skeleton, joints) = (clip.skeleton(), clip.skeleton().joints());
    let mapped = skeleton.humanoid().iter().filter(|(landmark, _)| landmark.is_joint());
    let humanoid: Map<String, Value> =
        mapped.map(|(landmark, joint)| (landmark.to_string(), json!(joints[joint].name))).collect();
    json!({
        "kind": "clip",
        "format": loaded.format.name(),
        "clips": loaded.character.as_ref().map(Character::clip_names),
        "morphs": loaded.character.as_ref().map(Character::morph_names),
        "curves": clip.weights().map(|(name, _)| name).collect::<Vec<_>>(),
        "frames": clip.frame_count(),
        "fps": (1e3 / clip.frame_time()).round() / 1e3,
        "seconds": rounded(clip.duration()),
        "metres_per_unit": rounded(clip.file_space().metres_per_unit.into()),
        "up": clip.file_space().up.to_string(),
        "joints": joints.iter().filter(|joint| !joint.is_end).map(|joint| joint.name.as_str()).collect::<Vec<_>>(),
        "humanoid": humanoid,
        "humanoid_lacks": skeleton.humanoid().missing().iter().map(|landmark| landmark.name()).collect::<Vec<_>>(),
    })
}

fn take_facts(take: &Take, loaded: &Loaded) -> Value {
    let missing =
        (0..take.frame_count()).flat_map(|frame| take.positions(frame)).filter(|point| point.is_nan()).count();
    json!({
        "kind": "points",
        "format": loaded.format.name(),
        "layout": loaded.layout,
        "people": if loaded.people.len() > 1 { &loaded.people[..] } else { &[] },
        "frames": take.frame_count(),
        "fps": (1e3 / take.usual_frame_time()).round() / 1e3,
        "seconds": rounded(take.duration()),
        "evenly_timed": take.even_frame_time().is_some(),
        "has_confidence": take.confidence(0).is_some(),
        "missing_share": rounded(missing as f64 / (take.frame_count() * take.names().len()) as f64),
        "joints": take.names(),
    })
}

fn library_facts(library: &Library) -> Value {
    let mut sources: Vec<&str> = library.clips().map(|clip| clip.source).collect();
    sources.dedup();
    json!({ "kind": "library", "poses": library.pose_count(), "sources": sources })
}

/// The main facts of one file among many.
fn row(file: &str, facts: &Value) -> String {
    let [frames, fps, seconds] = ["frames", "fps", "seconds"].map(|name| facts[name].as_f64().unwrap_or_default());
    let (kind, joints) = (facts["kind"].as_str().unwrap_or_default(), facts["joints"].as_array().map_or(0, Vec::len));
    format!("{kind:7}{joints:4} joints{frames:8} frames{fps:8.2} fps{seconds:9.2} s  {file}")
}

/// The same facts for people: one to a line, and a map's entries under its name.
fn table(facts: &Value) -> String {
    let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let mut lines = Vec::new();
    for (name, value) in facts.as_object().into_iter().flatten() {
        let name = name.replace('_', " ");
        match value {
            Value::Null => {}
            Value::Array(items) if items.is_empty() => {}
            Value::Array(items) => {
                lines.push(format!(
                    "{name:16}{}: {}",
                    items.len(),
                    items.iter().map(plain).collect::<Vec<_>>().join(", ")
                ));
            }
            Value::Object(entries) => {
                lines.extend((!entries.is_empty()).then_some(name));
                lines.extend(entries.iter().map(|(key, value)| format!("  {key:25}{}", plain(value))));
            }
            _ => lines.push(format!("{name:16}{}", plain(value))),
        }
    }
    lines.join("\n")
}
