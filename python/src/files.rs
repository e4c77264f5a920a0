//! Reading and writing motion, and drawing it.

use std::path::PathBuf;

use posewright::project::{Content, Write};
use posewright::step::Read;
use posewright::{Character, Figure, Loaded, Motion, OutputKind, PreviewOptions, Repaired, internal};
use pyo3::prelude::*;

use crate::failure::Outcome;
use crate::handle::Handle;
use crate::keywords::{Dict, Keywords, dict, fill, parse};
use crate::notes::{NoteParts, parts};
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
    let loaded = work::run(py, || match people {
        Some(people) => Ok(posewright::load_people(path, &options, &people)?),
        None => Ok(vec![posewright::load(path, &options)?]),
    })?;
    loaded.into_iter().map(|loaded| describe(py, loaded)).collect()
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
    let (outcome, write) = (step::given(&motion)?, parse::<Write>(&write)?);
    let (what, kind) =
        if own_form { (Content::OwnForm, OutputKind::OwnForm) } else { (Content::Result, OutputKind::Motion) };
    work::run(motion.py(), || {
        posewright::check_output(&path, kind)?;
        let written = what.write(&outcome, &path, &write, &|| with_side_files(&inputs), &|_| {})?;
        Ok((written.files, parts(&written.notes)))
    })
}

#[pyfunction]
pub fn save_bytes(py: Python<'_>, bytes: &[u8], path: PathBuf) -> Outcome<()> {
    Ok(py.detach(|| internal::write_whole(&path, |out| out.write_all(bytes)))?)
}

/// Each figure is a label, a motion, and the character that it is on.
#[pyfunction]
pub fn preview(
    figures: Vec<(String, Py<Handle>, Option<Py<Handle>>)>,
    path: PathBuf,
    keywords: Dict<'_>,
) -> Outcome<()> {
    let (mut options, repair) = (PreviewOptions::default(), posewright::RepairOptions::default());
    fill!(options, keywords, height, frames, start, end, fps);
    options.azimuth = keywords.radians("azimuth")?.unwrap_or(options.azimuth);
    options.elevation = keywords.radians("elevation")?.unwrap_or(options.elevation);
    let judges = keywords.given("faults")?.unwrap_or(false);
    work::watch(keywords.py(), keywords.given("progress")?, |progress| {
        let mut drawn = Vec::new();
        for (label, motion, character) in &figures {
            let motion = motion.get();
            match (motion.held::<Repaired>().filter(|_| judges), character, motion.clip()) {
                (Some(repaired), ..) => {
                    let prefix = if figures.len() > 1 { format!("{label}, ") } else { String::new() };
                    drawn.push(Figure::before(&format!("{prefix}before"), repaired)?);
                    drawn.push(Figure::after(&format!("{prefix}after"), repaired));
                }
                (_, Some(character), Ok(clip)) => {
                    drawn.push(Figure::of_character(label, clip, character.get().value::<Character>()?));
                }
                (_, None, Ok(clip)) if !judges => drawn.push(Figure::of_clip(label, clip)),
                _ => drawn.push(Figure::judged(label, &*motion.motion()?, &repair)?),
            }
        }
        Ok(posewright::save_preview(drawn, &options, path, &mut |share| progress(share))?)
    })
}
