//! Which file is which stimulus, from a folder's names or from a manifest.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use posewright::{Error, Note};
use posewright_formats::Format;

use crate::Cell;
use crate::sheet::Sheet;

const LAYOUT: &str = "name clips TYPE/ACTOR_ACTION.bvh or TYPE/ACTOR/ACTION.bvh, or give a manifest";
const COLUMNS: [&str; 4] = ["actor_type", "actor", "action", "file"];

pub type ClipFiles = BTreeMap<Cell, PathBuf>;

pub fn find(input: &Path, notes: &mut Vec<Note>) -> Result<ClipFiles, Error> {
    let sources = if input.is_dir() { in_folder(input, notes)? } else { in_manifest(input)? };
    if sources.is_empty() {
        return Err(Error::input(format!("no clips were found; {LAYOUT}")).in_file(input));
    }
    Ok(sources)
}

fn add(sources: &mut ClipFiles, [actor_type, actor, action]: [&str; 3], file: PathBuf) -> Result<(), String> {
    let cell = Cell { actor_type: actor_type.into(), actor: actor.into(), action: action.into() };
    match sources.insert(cell, file) {
        Some(other) => Err(format!("{actor_type} {actor} already does {action} in {}; keep one", other.display())),
        None => Ok(()),
    }
}

fn in_folder(folder: &Path, notes: &mut Vec<Note>) -> Result<ClipFiles, Error> {
    let (mut files, mut sources) = (Vec::new(), ClipFiles::new());
    list(folder, 3, &mut files)?;
    for file in files {
        let bare = file.strip_prefix(folder).unwrap_or(&file).with_extension("");
        let parts: Vec<_> = bare.iter().map(|part| part.to_string_lossy()).collect();
        let names = match &parts[..] {
            [actor_type, name] => name.split_once('_').map(|(actor, action)| [&**actor_type, actor, action]),
            [actor_type, actor, action] => Some([&**actor_type, &**actor, &**action]),
            _ => None,
        };
        let mut skip = |reason| notes.push(Note::warning(format!("skipped {}: {reason}", file.display())));
        match names.filter(|names| !names.contains(&"")) {
            _ if !holds_motion(&file) => skip("not a motion file"),
            None => skip(LAYOUT),
            Some(names) => {
                add(&mut sources, names, file.clone()).map_err(|problem| Error::input(problem).in_file(&file))?
            }
        }
    }
    Ok(sources)
}

/// An `.asf` is only the skeleton of the `.amc` files beside it.
fn holds_motion(file: &Path) -> bool {
    file.is_file() && Format::of_path(file).is_some_and(|format| format != Format::Asf)
}

/// Adds what lies up to `depth` levels below `folder`, in order of name. Hidden entries are passed over.
fn list(folder: &Path, depth: usize, files: &mut Vec<PathBuf>) -> Result<(), Error> {
    let unlisted = |error| Error::input(format!("cannot be listed: {error}")).in_file(folder);
    let mut names = Vec::new();
    for entry in fs::read_dir(folder).map_err(unlisted)? {
        names.push(entry.map_err(unlisted)?.file_name());
    }
    names.sort_unstable();
    for name in names.iter().filter(|name| !name.as_encoded_bytes().starts_with(b".")) {
        let path = folder.join(name);
        if path.is_dir() && depth > 1 { list(&path, depth - 1, files)? } else { files.push(path) }
    }
    Ok(())
}

fn in_manifest(path: &Path) -> Result<ClipFiles, Error> {
    let refuse = |problem: String| Error::input(problem).in_file(path);
    let (sheet, mut sources) = (Sheet::read(path, &COLUMNS)?, ClipFiles::new());
    for row in sheet.rows() {
        let refuse = |problem: String| refuse(format!("line {}: {problem}", sheet.line_of(row)));
        let cell = |name: &str| sheet.cell(row, name);
        if !["", "1"].contains(&cell("version")) {
            return Err(refuse(format!("the version is {}, and this release reads 1; upgrade", cell("version"))));
        }
        if let Some(name) = COLUMNS.iter().find(|name| cell(name).is_empty()) {
            return Err(refuse(format!("the {name} is empty; fill it in")));
        }
        let [actor_type, actor, action, file] = COLUMNS.map(cell);
        let file = path.parent().unwrap_or(Path::new("")).join(file);
        if !file.is_file() {
            return Err(refuse(format!("there is no {}; paths start from the manifest's folder", file.display())));
        }
        add(&mut sources, [actor_type, actor, action], file).map_err(refuse)?;
    }
    Ok(sources)
}
