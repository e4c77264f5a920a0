//! Which files a run reads, and what each one's results are called.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use posewright::Error;
use posewright::internal::would_overwrite;
use posewright::project::is_result;
use posewright_core::paths::folder_of;
use posewright_core::paths::resolved;
use posewright_formats::Format;

use super::is_collection;

/// Stands for an input's name in the name of an output.
const MARK: &str = "{}";

/// The name of an output, with a place for each input's own.
#[derive(Debug)]
pub struct Pattern {
    before: OsString,
    after: OsString,
}

impl Pattern {
    pub fn is_in(path: &Path) -> bool {
        path.to_str().is_some_and(|text| text.contains(MARK))
    }

    /// `path` is a pattern, or a folder for files that end in `extension`, or with none in their inputs' own.
    pub fn new(path: &Path, extension: &str) -> Result<Self, Error> {
        if let Some((before, after)) = path.to_str().and_then(|text| text.split_once(MARK)) {
            return Ok(Self { before: before.into(), after: after.into() });
        }
        let is_file_name = Format::of_path(path).is_some() || path.extension().is_some_and(|given| given == extension);
        if path.is_file() || (is_file_name && !path.is_dir()) {
            let message = "several inputs cannot share one output; name a folder, or a pattern such as out/{}.glb";
            return Err(Error::usage(message).in_file(path));
        }
        Ok(Self { before: path.join("").into(), after: format!(".{}", extension.trim_start_matches('.')).into() })
    }

    fn for_name(&self, name: &Path, input: &Path) -> PathBuf {
        let own = input.extension().filter(|_| self.after == ".").unwrap_or_default();
        [self.before.as_os_str(), name.as_os_str(), &self.after, own].into_iter().collect::<OsString>().into()
    }

    /// The folder that holds every output.
    fn folder(&self) -> PathBuf {
        let mut folder = resolved(&self.for_name(Path::new("x"), Path::new("")));
        Path::new(&self.after).components().for_each(|_| _ = folder.pop());
        folder
    }
}

/// One file to work on.
#[derive(Debug)]
pub struct Item {
    pub path: PathBuf,
    /// Its path below the folder that all inputs share, without its extension unless another input needs that.
    pub name: PathBuf,
    /// Whether the user named it. One that was only found may turn out to be no motion.
    pub is_named: bool,
    /// Whether it is worth opening.
    pub may_be_motion: bool,
}

impl Item {
    pub fn outputs(&self, patterns: &[Pattern]) -> Vec<PathBuf> {
        patterns.iter().map(|pattern| pattern.for_name(&self.name, &self.path)).collect()
    }
}

/// The files in and among `inputs`, each once and in order, with names that give no two the same output.
pub fn items(
    inputs: &[PathBuf],
    outputs: &[Pattern],
    overwrite: bool,
    can_read: &dyn Fn(&Path) -> bool,
) -> Result<Vec<Item>, Error> {
    let folder = |input: &PathBuf| resolved(if is_collection(input) { input } else { folder_of(input) });
    let folders: Vec<PathBuf> = inputs.iter().map(folder).collect();
    let holds_all = |above: &&Path| folders.iter().all(|folder| folder.starts_with(above));
    let shared = folders.first().and_then(|first| first.ancestors().find(holds_all));
    let shared = shared
        .ok_or_else(|| Error::usage("the inputs lie on different drives; give each drive's in a run of its own"))?;

    let (mut items, mut seen) = (Vec::new(), HashSet::new());
    for (input, folder) in inputs.iter().zip(&folders) {
        let is_named = !is_collection(input);
        // The results of an earlier run are not inputs.
        let results: Vec<PathBuf> =
            outputs.iter().map(Pattern::folder).filter(|out| !folder.starts_with(out)).collect();
        for path in if is_named { vec![input.clone()] } else { posewright::internal::files_under(input)? } {
            let below = if is_named { path.file_name().map(Path::new) } else { path.strip_prefix(input).ok() };
            let place = folder.join(below.unwrap_or(&path));
            let name = place.strip_prefix(shared).unwrap_or(&place).to_owned();
            if (is_named || !results.iter().any(|out| place.starts_with(out))) && seen.insert(name.clone()) {
                items.push(Item { may_be_motion: is_named || can_read(&path), path, name, is_named });
            }
        }
    }

    let own_outputs = |item: &Item, name: &Path| -> Vec<PathBuf> {
        outputs
            .iter()
            .filter(|_| item.may_be_motion)
            .map(|pattern| resolved(&pattern.for_name(name, &item.path)))
            .collect()
    };
    let by_others = |item: &Item| {
        let own = resolved(&item.path);
        own_outputs(item, &item.name.with_extension("")).into_iter().filter(move |output| *output != own)
    };
    let written: HashSet<PathBuf> = items.iter().flat_map(by_others).filter(|output| output.exists()).collect();
    items.retain(|item| item.is_named || !(written.contains(&resolved(&item.path)) && is_result(&item.path)));
    drop_extensions(&mut items);

    // All that lies in an input folder is the user's own, unless an earlier run wrote it.
    let read: HashSet<PathBuf> = items.iter().map(|item| resolved(&item.path)).collect();
    let is_inside = |output: &Path| {
        inputs
            .iter()
            .zip(&folders)
            .any(|(input, at)| input.is_dir() && resolved(input) == *at && output.starts_with(at))
    };
    let is_lost =
        |output: &PathBuf| output.is_file() && (read.contains(output) || is_inside(output)) && !is_result(output);
    for item in items.iter().filter(|_| !overwrite) {
        let own = resolved(&item.path);
        if let Some(output) = own_outputs(item, &item.name).into_iter().find(|output| *output == own || is_lost(output))
        {
            return Err(would_overwrite(&output));
        }
    }
    Ok(items)
}

/// Letter case is ignored, as some disks ignore it.
fn drop_extensions(items: &mut [Item]) {
    let folded = |name: &Path| name.to_string_lossy().to_lowercase();
    let mut uses = HashMap::<String, usize>::new();
    for item in items.iter().filter(|item| item.may_be_motion) {
        *uses.entry(folded(&item.name.with_extension(""))).or_default() += 1;
        *uses.entry(folded(&item.name)).or_default() += 1;
    }
    for item in items.iter_mut().filter(|item| item.may_be_motion) {
        if uses.get(&folded(&item.name.with_extension(""))) == Some(&1) {
            item.name.set_extension("");
        }
    }
}
