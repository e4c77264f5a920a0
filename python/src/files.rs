//! Reading and writing motion, and drawing it.

use std::path::PathBuf;
use std::sync::Arc;

use posewright::internal::OutputKind;
use posewright::project::{Content, SaveOptions};
use posewright::step::{Read, Step};
use posewright::{Motion, internal};
use posewright_formats::Loaded;
use pyo3::prelude::*;

use crate::failure::Outcome;
use crate::handle::Handle;
use crate::keywords::{Dict, dict, parse};
use crate::notes::{NoteParts, parts};
use crate::step::Named;
use crate::{step, work};

pub fn describe(py: Python<'_>, loaded: Loaded) -> Outcome<Dict<'_>> {
    Ok(dict!(py,
        is_clip: matches!(loaded.motion, Motion::Clip(_)),
        motion: Handle::new(loaded.motion),
        notes: parts(&loaded.notes),
        layout: loaded.layout,
        people: loaded.people,
        person: loaded.person,
        character: loaded.character.map(Handle::new),
    ))
}

/// Each of `people`, or everyone if that is empty, or else the one whom `read` names.
#[pyfunction]
pub fn load(path: PathBuf, people: Option<Vec<String>>, read: Dict<'_>) -> Outcome<Vec<Dict<'_>>> {
    let (py, options) = (read.py(), parse::<Read>(&read)?.options()?);
    let loaded = match internal::is_video(&path) {
        true => work::watch(py, None, |done| Ok(internal::load_people(&path, &options, people.as_deref(), done)?)),
        false => work::run(py, || Ok(internal::load_people(&path, &options, people.as_deref(), &|_| {})?)),
    }?;
    loaded.into_iter().map(|loaded| describe(py, loaded)).collect()
}

/// Tracks a video, and saves what was seen of the person whom `read` names if there is an `output`.
#[pyfunction]
pub fn track(
    video: PathBuf,
    output: Option<PathBuf>,
    read: Dict<'_>,
    progress: Option<Py<PyAny>>,
) -> Outcome<Dict<'_>> {
    let (py, options) = (read.py(), parse::<Read>(&read)?.options()?);
    output.iter().try_for_each(|output| internal::check_output(output, OutputKind::Landmarks))?;
    let loaded = work::watch(py, progress, |done| {
        let tracks = internal::track(&video, &options, &mut |share| {
            done(share);
            true
        })?;
        let loaded = internal::takes_of(&tracks, &options, None).map_err(|error| error.in_file(&video))?.swap_remove(0);
        let person = loaded.people.iter().position(|id| Some(id) == loaded.person.as_ref()).unwrap_or(0);
        output.iter().try_for_each(|output| internal::save_landmarks(&tracks, person, output))?;
        Ok(loaded)
    })?;
    describe(py, loaded)
}

/// Refuses a `path` that is one of `inputs`, or a file that one of them refers to.
#[pyfunction]
pub fn spare(path: PathBuf, inputs: Vec<PathBuf>, overwrite: bool) -> Outcome<()> {
    Ok(internal::spare(&path, overwrite, || with_side_files(&inputs))?)
}

fn with_side_files(inputs: &[PathBuf]) -> Vec<PathBuf> {
    inputs.iter().flat_map(|input| internal::side_files(input)).chain(inputs.iter().cloned()).collect()
}

/// Writes a motion, or if `own_form` its repaired file. Gives the files that were written, and notes on them.
#[pyfunction]
pub fn save(
    motion: Dict<'_>,
    path: PathBuf,
    own_form: bool,
    inputs: Vec<PathBuf>,
    write: Dict<'_>,
) -> Outcome<(Vec<PathBuf>, Vec<NoteParts>)> {
    let (outcome, write) = (step::given(&motion)?, parse::<SaveOptions>(&write)?);
    let (what, kind) =
        if own_form { (Content::OwnForm, OutputKind::OwnForm) } else { (Content::Result, OutputKind::Motion) };
    work::run(motion.py(), || {
        posewright::internal::check_output(&path, kind)?;
        let written = what.write(&outcome, &path, &write, &|| with_side_files(&inputs), &|_| {})?;
        Ok((written.files, parts(&written.notes)))
    })
}

#[pyfunction]
pub fn save_bytes(py: Python<'_>, bytes: &[u8], path: PathBuf) -> Outcome<()> {
    Ok(py.detach(|| internal::write_whole(&path, |out| out.write_all(bytes)))?)
}

/// Draws what the `step` makes of `motion`.
#[pyfunction]
pub fn preview(
    step: Dict<'_>,
    motion: Dict<'_>,
    named: Dict<'_>,
    path: PathBuf,
    progress: Option<Py<PyAny>>,
) -> Outcome<()> {
    let (py, step, named) = (step.py(), parse::<Step>(&step)?, Named::of(&named)?);
    let people = [Arc::new(step::given(&motion)?)];
    work::watch(py, progress, |progress| {
        for picture in named.with(progress, |assets| Ok(step.apply(&people, assets)?))? {
            Content::Result.write(&picture, &path, &SaveOptions::default(), &Vec::new, progress)?;
        }
        Ok(())
    })
}
