//! Writing a project's outputs.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;

use posewright_core::paths::numbered;
use posewright_core::paths::resolved;

use super::inputs::{Named, version_of};
use super::output::{Content, Output};
use super::run::Run;
use super::stamp;
use crate::Error;
use crate::output::{OutputKind, check_output};
use crate::overwrite::spare;
use crate::step::Step;

/// What a run makes of the results of an earlier one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Freshness {
    /// Every output is written, and no record of it kept.
    Untracked,
    /// Every output is written, and stamped with what it was made from. Missing folders are made.
    Remake,
    /// As `Remake`, but an output is kept if neither it nor anything that it was made from has changed.
    KeepFresh,
}

impl Run<'_> {
    /// Writes the outputs, and gives the number that were not kept. None replaces an input unless it says so.
    pub fn build(&self, freshness: Freshness) -> Result<usize, Error> {
        self.check_outputs(freshness)?;
        self.prepare()?;
        let mut due = Vec::new();
        for output in &self.project.outputs {
            let recipe = (freshness != Freshness::Untracked).then(|| self.recipe(output));
            let is_fresh = |recipe: &String| stamp::is_fresh(&self.folder.join(&output.file), recipe);
            if !(freshness == Freshness::KeepFresh && recipe.as_ref().is_some_and(is_fresh)) {
                due.push((output, recipe));
            }
        }
        // What only describes a result is written before it, so that no failure comes after a result was replaced.
        due.sort_by_key(|(output, _)| matches!(output.what, Content::Result | Content::OwnForm));
        let count = due.len();
        due.into_iter().try_for_each(|(output, recipe)| self.write(output, recipe)).map(|()| count)
    }

    /// Writes one output, which need not be the project's own, whatever is amiss in clips that it is not made from.
    pub fn export(&self, output: &Output) -> Result<(), Error> {
        check_output(self.folder.join(&output.file), self.kind_of(output))?;
        self.write(output, None)
    }

    fn check_outputs(&self, freshness: Freshness) -> Result<(), Error> {
        let mut seen = HashSet::new();
        for output in &self.project.outputs {
            let (path, kind) = (self.folder.join(&output.file), self.kind_of(output));
            if let Some(folder) = path.parent().filter(|_| freshness != Freshness::Untracked) {
                // A folder that cannot be made is reported as a missing one.
                _ = fs::create_dir_all(folder);
            }
            check_output(&path, kind)?;
            // Whether a glTF is the clip's own character, and so can take it in, is known only once that is made.
            if !(kind == OutputKind::Motion && crate::save::holds_many_clips(&path)) {
                spare(&path, output.write.overwrite, || self.inputs())?;
            }
            if !seen.insert(resolved(&path)) {
                return Err(Error::usage("two outputs have this name; give each its own").in_file(path));
            }
        }
        Ok(())
    }

    fn kind_of(&self, output: &Output) -> OutputKind {
        match (output.what, self.project.chain(&output.from).and_then(|chain| chain.steps.last())) {
            (Content::Result, Some(Step::Spectrum(_))) => OutputKind::Spectrum,
            (Content::Result, Some(Step::Preview(_))) => OutputKind::Preview,
            (Content::Result | Content::Tracks, Some(Step::Hand(_))) => OutputKind::Table,
            (Content::Tracks, _) => OutputKind::Landmarks,
            (Content::Result, _) if super::output::is_film(&output.file) => OutputKind::Preview,
            (Content::Result, _) => OutputKind::Motion,
            (Content::Calibration, _) => OutputKind::Calibration,
            (Content::OwnForm, _) => OutputKind::OwnForm,
            (Content::Report, _) => OutputKind::Report,
            (Content::Preview, _) => OutputKind::Preview,
        }
    }

    /// Every file that the project reads.
    pub fn inputs(&self) -> Vec<PathBuf> {
        self.project.all_files(self.folder).iter().flat_map(|file| self.with_side_files(file)).collect()
    }

    fn with_side_files(&self, file: &Named) -> Vec<PathBuf> {
        let key = format!("beside {file:?} {}", version_of(file.path()));
        self.cache.assets.get_or_make(key, || Ok(file.with_side_files())).map_or(Vec::new(), |files| files.to_vec())
    }

    /// A digest of all that `output` depends on.
    fn recipe(&self, output: &Output) -> String {
        let mut output = output.clone();
        output.write.overwrite = false;
        let mut text = format!("{} {output:?}", env!("CARGO_PKG_VERSION"));
        for name in self.project.behind(&output.from) {
            text += &format!("\n{:?} {:?}", self.project.chain(name), self.project.source(name));
            for file in self.project.files_of(name, self.folder).iter().flat_map(|file| self.with_side_files(file)) {
                let key = format!("digest {}", version_of(&file));
                text += &format!(" {:?}", self.cache.assets.get_or_make(key, || Ok(stamp::digest_of(&file))));
            }
        }
        stamp::digest(text.as_bytes()).unwrap_or_default()
    }

    fn write(&self, output: &Output, recipe: Option<String>) -> Result<(), Error> {
        let (path, mut people) = (self.folder.join(&output.file), self.people(&output.from)?);
        if output.needs_clip() {
            people = self.solved(people)?;
        }
        let (mut files, mut changed_input) = (Vec::new(), false);
        for person in &people {
            let number = person.origin.person.as_ref().map_or(0, |person| person.1);
            let file = if people.len() > 1 { numbered(&path, number) } else { path.clone() };
            changed_input |= recipe.is_some() && spare(&file, false, || self.inputs()).is_err();
            let is_stamped = recipe.is_some() && !changed_input;
            is_stamped.then(|| stamp::begin(&file)).transpose()?;
            let progress = |share| self.watcher.progress("drawing", share);
            let written = output.what.write(person, &file, &output.write, &|| self.inputs(), &progress);
            let written = written.inspect_err(|_| stamp::abandon(&file))?;
            self.watcher.wrote(output, person, &written);
            files.extend(written.files);
        }
        // An output that is also an input is fresh as it now stands, or each run would work on it again.
        let recipe = recipe.map(|before| if changed_input { self.recipe(output) } else { before });
        recipe.map_or(Ok(()), |recipe| stamp::finish(&path, recipe, &files))
    }
}
