//! A recipe as the commands that repeat it, one for each stage that does anything.

use posewright::{Character, Clip, FileSpace, Format};
use posewright_formats::glb;
use serde_json::{Value, json};

use crate::document::{Document, Place, Source};
use crate::keys::Placed;
use crate::recipe::{Recipe, Repair};
use crate::stages::{Prepared, prepare};
use crate::{API, Problem, Studio, export};

const KEYS_FILE: &str = "keys.toml";

/// A file, and the flags with which it is read.
#[derive(Clone)]
struct Input {
    path: String,
    flags: Vec<String>,
}

/// What a file between two commands is: GLB if there is a skin to carry, VRMA for a VRMA, and otherwise BVH.
#[derive(Clone, Copy)]
struct Carrier {
    format: Format,
    space: FileSpace,
}

/// The commands so far. The last one's output is named only when it is known whether another follows.
struct Chain {
    stem: String,
    commands: Vec<Vec<String>>,
    input: Input,
    pending: Option<(Vec<String>, Carrier)>,
}

impl Carrier {
    fn of(clip: &Clip, character: Option<&Character>, source: Format) -> Self {
        match character.filter(|character| !character.is_bare()) {
            Some(character) if glb::node_rig(character).is_none() => {
                Self { format: Format::Glb, space: FileSpace::METRES }
            }
            Some(character) => Self { format: Format::Glb, space: character.file_space() },
            None if source == Format::Vrma => Self { format: source, space: FileSpace::METRES },
            None => Self { format: Format::Bvh, space: clip.file_space() },
        }
    }

    /// A BVH states neither, and a guess could be wrong for a small body.
    fn flags(self, prefix: &str) -> Vec<String> {
        vec![format!("--{prefix}unit={}", self.space.metres_per_unit), format!("--{prefix}up={}", self.space.up)]
    }
}

impl Chain {
    fn new(document: &Document, stem: String) -> Self {
        let options = &document.source.options;
        let flags = [
            options.layout.as_ref().map(|layout| format!("--layout={layout}")),
            options.person.as_ref().map(|person| format!("--person={person}")),
            options.clip.as_ref().map(|clip| format!("--clip={clip}")),
            options.fps.map(|fps| format!("--input-fps={fps}")),
            options.unit.map(|unit| format!("--unit={unit}")),
            options.up.map(|up| format!("--up={up}")),
            options.skeleton.as_ref().map(|path| format!("--skeleton={}", path.display())),
            options.humanoid_map.as_ref().map(|path| format!("--map={}", path.display())),
            options.add_offsets.then(|| "--add-offsets".into()),
        ];
        let input = Input { path: path_of(&document.source), flags: flags.into_iter().flatten().collect() };
        Self { stem, commands: Vec::new(), input, pending: None }
    }

    fn then(&mut self, verb: &str, words: Vec<String>, output: Carrier) {
        self.settle();
        let Input { path, flags } = self.input.clone();
        self.pending = Some(([vec![verb.into(), path], words, flags].concat(), output));
    }

    /// Sends the last command's output to a numbered file, which is the next one's input.
    fn settle(&mut self) {
        let Some(carrier) = self.pending.as_ref().map(|pending| pending.1) else { return };
        let path = as_path(&format!("{}.{}.{}", self.stem, self.commands.len() + 1, carrier.format.extension()));
        self.finish(&path);
        self.input = Input { path, flags: carrier.flags("") };
    }

    fn finish(&mut self, path: &str) {
        self.commands.extend(self.pending.take().map(|(words, _)| [words, vec!["-o".into(), path.into()]].concat()));
    }
}

pub fn write(studio: &Studio, id: &str, recipe: &Recipe, format: Format) -> Result<Value, Problem> {
    let prepared = prepare(studio, id, recipe)?;
    let placed = Placed::new(&prepared, &recipe.warp)?;
    let Prepared { document, body, .. } = &prepared;
    let own = Carrier::of(&prepared.base.clip, document.loaded.character.as_ref(), document.loaded.format);
    let last = Carrier::of(&body.clip, body.character.as_ref(), document.loaded.format);
    let mut chain = Chain::new(document, export::stem(document));

    if recipe.repair.on {
        chain.then("repair", repair_flags(&recipe.repair), own);
    }
    // Only `repair` and `convert` take every flag that a first file may need.
    if recipe.trim.is_some() || !recipe.repair.on {
        let flags = recipe.trim.map(|trim| vec![format!("--start={}", trim.start), format!("--end={}", trim.end)]);
        chain.then("convert", flags.unwrap_or_default(), own);
    }
    if let Some((blend, other)) = recipe.active_blend().zip(prepared.other.as_ref()) {
        // `blend` reads all its files with one unit and one up axis.
        let mut side = Chain::new(other, format!("{}.other", chain.stem));
        if other.is_take() {
            side.then("repair", Vec::new(), Carrier { format: Format::Bvh, space: FileSpace::CENTIMETRES });
        }
        side.then("convert", own.flags("out-"), Carrier { format: Format::Bvh, ..own });
        side.settle();
        chain.settle();
        chain.commands.append(&mut side.commands);
        chain.then("blend", vec![side.input.path, format!("--weights={},{}", 1.0 - blend.weight, blend.weight)], own);
    }
    if recipe.filters() {
        let gains: Vec<String> = recipe.gains.iter().map(f64::to_string).collect();
        chain.then("filter", vec![format!("--gains={}", gains.join(","))], own);
    }
    let target = prepared.avatar.as_ref().map(|avatar| format!("--to={}", path_of(&avatar.source)));
    if recipe.scales() {
        let size = recipe.age.map(|age| format!("--age={age}")).or(target.is_none().then(|| "--factor=1".into()));
        let manner = (recipe.childlike > 0.0).then(|| format!("--childlike={}", recipe.childlike));
        chain.then("scale", [size, manner, target].into_iter().flatten().collect(), last);
    } else if let Some(target) = target {
        chain.then("retarget", vec![target], last);
    }
    let keys = (!placed.is_empty()).then(|| placed.typed(last.space).to_toml());
    if keys.is_some() {
        chain.then("warp", vec![format!("--keys={KEYS_FILE}")], last);
    }
    chain.finish(&as_path(&format!("{}.{}", chain.stem, format.extension())));

    let line =
        |words: &Vec<String>| words.iter().fold("posewright".to_owned(), |line, word| line + " " + &quoted(word));
    let commands: Vec<String> = chain.commands.iter().map(line).collect();
    let keys_line = keys.as_ref().map(|keys| format!("printf %s {} > {KEYS_FILE}\n", quoted(keys)));
    let shell = format!("#!/bin/sh\nset -e\n{}{}\n", keys_line.unwrap_or_default(), commands.join("\n"));
    Ok(json!({ "commands": commands, "keys": keys, "shell": shell, "inputs": inputs(&prepared) }))
}

fn repair_flags(repair: &Repair) -> Vec<String> {
    let marks = repair.marks.iter().map(|mark| {
        let (flag, joints) = (if mark.good { "protect" } else { "force" }, mark.joints.join(","));
        format!("--{flag}={joints}@{}-{}", mark.start.abs(), mark.end.abs())
    });
    (repair.strength != 1.0).then(|| format!("--strength={}", repair.strength)).into_iter().chain(marks).collect()
}

/// The files that the commands read from the present folder.
fn inputs(prepared: &Prepared) -> Value {
    let documents = [&prepared.document].into_iter().chain(&prepared.other);
    let documents = documents.map(|document| ("documents", &document.id, &document.source));
    let avatar = prepared.avatar.iter().map(|avatar| ("characters", &avatar.id, &avatar.source));
    let held = documents.chain(avatar).filter(|(.., source)| matches!(source.place, Place::Memory(_)));
    held.map(|(kind, id, source)| json!({ "name": source.name, "url": format!("{API}/{kind}/{id}/source") })).collect()
}

fn path_of(source: &Source) -> String {
    match &source.place {
        Place::Disk(path) => path.display().to_string(),
        Place::Memory(_) => as_path(&source.name),
    }
}

/// A name that cannot be taken for a flag.
fn as_path(name: &str) -> String {
    if name.starts_with('-') { format!("./{name}") } else { name.to_owned() }
}

/// One word for a POSIX shell.
fn quoted(word: &str) -> String {
    let is_plain = word.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_./=,@".contains(letter));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
