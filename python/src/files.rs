//! Reading and writing motion, and drawing it.

use std::path::PathBuf;

use posewright::{Character, Figure, Loaded, Motion, OutputKind, PreviewOptions, Recording, Repaired};
use pyo3::prelude::*;

use crate::failure::Outcome;
use crate::handle::Handle;
use crate::keywords::{Dict, Keywords, dict, fill, pairs};
use crate::{options, work};

pub fn describe(py: Python<'_>, loaded: Loaded) -> Outcome<Dict<'_>> {
    Ok(dict!(py,
        is_clip: matches!(loaded.motion, Motion::Clip(_)),
        motion: Handle::new(loaded.motion),
        notes: pairs(&loaded.notes),
        layout: loaded.layout,
        people: loaded.people,
        person: loaded.person,
        character: loaded.character.map(Handle::new),
    ))
}

#[pyfunction]
pub fn load(path: PathBuf, people: Option<Vec<String>>, keywords: Dict<'_>) -> Outcome<Vec<Dict<'_>>> {
    let (py, options) = (keywords.py(), options::read(&keywords)?);
    let loaded = work::run(py, || match people {
        Some(people) => Ok(posewright::load_people(path, &options, &people)?),
        None => Ok(vec![posewright::load(path, &options)?]),
    })?;
    loaded.into_iter().map(|loaded| describe(py, loaded)).collect()
}

#[pyfunction]
pub fn save(motion: &Handle, path: PathBuf, keywords: Dict<'_>) -> Outcome<()> {
    let options = options::save(&keywords)?;
    work::run(keywords.py(), || {
        posewright::check_output(&path, OutputKind::Motion)?;
        Ok(match (motion.held::<Repaired>(), motion.held::<Recording>(), motion.clip()) {
            (Some(repaired), ..) => posewright::save_repaired_with(repaired, path, &options),
            (_, Some(recording), _) => recording.save(path, &options),
            (.., Ok(clip)) => posewright::save_clip_with(clip, path, &options),
            _ => posewright::save(motion.value()?, path),
        }?)
    })
}

#[pyfunction]
pub fn save_bytes(py: Python<'_>, bytes: &[u8], path: PathBuf) -> Outcome<()> {
    Ok(py.detach(|| posewright::internal::write_whole(&path, |out| out.write_all(bytes)))?)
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
