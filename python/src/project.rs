//! Projects.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use posewright::project::{Cache, Freshness, Output, Project, Run, Watcher, Written};
use posewright::{Note, step};
use pyo3::prelude::*;

use crate::failure::Outcome;
use crate::keywords::{Dict, dict};
use crate::notes::{self, NoteParts};
use crate::work;

struct Log<'a> {
    progress: work::Progress<'a>,
    notes: RefCell<Vec<Note>>,
    files: RefCell<Vec<PathBuf>>,
}

impl Watcher for Log<'_> {
    fn progress(&self, _: &'static str, share: f32) {
        (self.progress)(share);
    }

    fn made(&self, outcome: &step::Outcome) {
        self.notes.borrow_mut().extend_from_slice(&outcome.notes);
    }

    fn wrote(&self, _: &Output, _: &step::Outcome, written: &Written) {
        self.notes.borrow_mut().extend_from_slice(&written.notes);
        self.files.borrow_mut().extend_from_slice(&written.files);
    }
}

/// What `work` makes of the project at `path`, the files that it wrote, and its notes.
fn logged<T: Send>(
    py: Python<'_>,
    path: &Path,
    progress: Option<Py<PyAny>>,
    work: impl FnOnce(&Run) -> Result<T, posewright::Error> + Send,
) -> Outcome<(T, Vec<PathBuf>, Vec<NoteParts>)> {
    work::watch(py, progress, |progress| {
        let (project, cache) = (Project::open(path)?, Cache::default().storing_tracks());
        let log = Log { progress, notes: RefCell::default(), files: RefCell::default() };
        let made = work(&Run::new(&project, path.parent().unwrap_or(Path::new("")), &cache, &log))?;
        Ok((made, log.files.take(), notes::parts(&log.notes.take())))
    })
}

#[pyfunction]
pub fn project_facts(py: Python<'_>, path: PathBuf) -> Outcome<Dict<'_>> {
    let project = Project::open(path)?;
    Ok(dict!(py,
        sources: project.sources.iter().map(|source| &source.name).collect::<Vec<_>>(),
        clips: project.clips.iter().map(|chain| &chain.name).collect::<Vec<_>>(),
        outputs: project.outputs.iter().map(|output| &output.file).collect::<Vec<_>>(),
    ))
}

#[pyfunction]
pub fn run_project(
    py: Python<'_>,
    path: PathBuf,
    all: bool,
    progress: Option<Py<PyAny>>,
) -> Outcome<(Vec<PathBuf>, Vec<NoteParts>)> {
    let freshness = if all { Freshness::Remake } else { Freshness::KeepFresh };
    logged(py, &path, progress, |run| run.build(freshness)).map(|(_, files, notes)| (files, notes))
}

/// The first person of the entry `name`, with the notes of every step and each file that the project reads.
#[pyfunction]
pub fn project_motion(py: Python<'_>, path: PathBuf, name: PathBuf, progress: Option<Py<PyAny>>) -> Outcome<Dict<'_>> {
    let ((first, inputs), _, notes) = logged(py, &path, progress, |run| Ok((run.person(&name)?, run.inputs())))?;
    first.motion()?;
    let made = crate::step::describe(py, &first)?;
    made.set_item("notes", notes)?;
    made.set_item("inputs", inputs)?;
    made.set_item("source", &first.origin.file)?;
    Ok(made)
}
