//! Files from the page. They are read in memory, and can refer only to each other.

use std::path::Path;

use axum::body::Bytes;
use posewright::{Format, ReadOptions};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::document::{Origin, Place, Source, plain_name};
use crate::{Problem, Studio, packet};

/// The most bytes in one upload.
pub const LIMIT: usize = 256 << 20;
const MOST_FILES: usize = 256;
/// Other extensions of formats that are read.
const ALIASES: [&str; 4] = ["tsv", "txt", "jsonl", "ndjson"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Header {
    files: Vec<Entry>,
    #[serde(default)]
    options: Options,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    name: String,
    size: usize,
}

/// Those of [`ReadOptions`] that name no file.
#[derive(Deserialize, Default)]
#[serde(deny_unknown_fields)]
struct Options {
    layout: Option<String>,
    person: Option<String>,
    clip: Option<String>,
    fps: Option<f64>,
    unit: Option<f32>,
}

impl Options {
    fn resolve(self) -> Result<ReadOptions, Problem> {
        // Any other text could be the path of a layout's file.
        let layouts = posewright_formats::layout_names();
        if self.layout.as_ref().is_some_and(|layout| !layouts.iter().any(|known| known.eq_ignore_ascii_case(layout))) {
            return Err(Problem::unusable(format!("the layout must be one of {}", layouts.join(", "))));
        }
        let mut options = ReadOptions::default();
        (options.layout, options.person, options.clip) = (self.layout, self.person, self.clip);
        (options.fps, options.unit) = (self.fps, self.unit);
        Ok(options)
    }
}

pub fn extensions() -> Vec<&'static str> {
    Format::ALL.iter().filter(|format| format.can_read()).map(|format| format.extension()).chain(ALIASES).collect()
}

pub fn receive(studio: &Studio, body: &[u8]) -> Result<Value, Problem> {
    let (header, mut rest) = packet::split(body)?;
    let header: Header = serde_json::from_slice(header)
        .map_err(|error| Problem::malformed(format!("the upload's list of files cannot be read: {error}")))?;
    if !(1..=MOST_FILES).contains(&header.files.len()) {
        return Err(Problem::malformed(format!("send from 1 to {MOST_FILES} files at a time")));
    }
    let listed = header.files.iter().try_fold(0_usize, |sum, file| sum.checked_add(file.size));
    if listed != Some(rest.len()) {
        return Err(Problem::malformed("the upload is not as long as its list says; send it again"));
    }
    let options = header.options.resolve()?;
    let names: Vec<String> = header.files.iter().map(|file| plain_name(&file.name)).collect();
    let contents = header.files.iter().map(|file| rest.split_off(..file.size).unwrap_or_default());
    let files: Vec<(&str, &[u8])> = names.iter().map(String::as_str).zip(contents).collect();
    let (companions, mains): (Vec<_>, Vec<_>) = files.iter().copied().partition(|file| is_companion(file.0, &names));
    let companion_bytes: usize = companions.iter().map(|file| file.1.len()).sum();

    let (mut documents, mut characters, mut problems) = (Vec::new(), Vec::new(), Vec::new());
    for (name, bytes) in mains {
        let size = bytes.len() + companion_bytes;
        let read = || Ok(posewright::load_bytes(name, bytes, &companions, &options)?);
        match studio.check_room(size).and_then(|()| read()) {
            Ok(loaded) => {
                let (name, place) = (name.to_owned(), Place::Memory(Bytes::copy_from_slice(bytes)));
                let added =
                    studio.add(Source { name, origin: Origin::File, place, options: options.clone(), size }, loaded);
                documents.extend(added.document);
                characters.extend(added.character);
            }
            Err(problem) => problems.push(problem),
        }
    }
    let messages: Vec<&str> = problems.iter().map(|problem| problem.message.as_str()).collect();
    match problems.first() {
        Some(first) if documents.is_empty() && characters.is_empty() => {
            Err(Problem::new(first.status, messages.join("\n")))
        }
        _ => Ok(json!({ "documents": documents, "characters": characters, "problems": messages })),
    }
}

/// Whether the file is there for another's sake: an AMC's skeleton, or a glTF's buffer or texture.
fn is_companion(name: &str, names: &[String]) -> bool {
    let has = |wanted: &[Format]| {
        names.iter().any(|name| Format::of_path(Path::new(name)).is_some_and(|format| wanted.contains(&format)))
    };
    match Format::of_path(Path::new(name)) {
        Some(Format::Asf) => has(&[Format::Amc]),
        Some(_) => false,
        None => has(&[Format::Gltf, Format::Glb]),
    }
}
