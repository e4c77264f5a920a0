//! Libraries, searches of them, and priors.

use std::path::PathBuf;

use posewright::Library;
use posewright::step::{Find, Fit};
use posewright_library::{Entry, Hit, LibraryBuilder};
use posewright_prior::Prior;
use pyo3::prelude::*;

use crate::failure::Outcome;
use crate::handle::Handle;
use crate::keywords::{Dict, Keywords, parse, read_options};
use crate::notes::{NoteParts, parts};
use crate::work;

/// A hit's source, start, end and side.
type Place = (String, f64, f64, bool);

#[pyfunction]
pub fn open_library(py: Python<'_>, path: PathBuf) -> Outcome<Handle> {
    Ok(Handle::new(py.detach(|| posewright::open_library(path))?))
}

#[pyfunction]
pub fn build_library(inputs: Vec<PathBuf>, keywords: Dict<'_>) -> Outcome<(Handle, Vec<NoteParts>)> {
    let options = read_options(&keywords)?;
    work::watch(keywords.py(), keywords.given("progress")?, |progress| {
        let built = posewright::internal::build_library(&inputs, &options, progress)?;
        Ok((Handle::new(built.library), parts(&built.notes)))
    })
}

#[pyfunction]
pub fn library_of(clips: Vec<(String, Py<Handle>)>, keywords: Dict<'_>) -> Outcome<Handle> {
    work::watch(keywords.py(), keywords.given("progress")?, |progress| {
        let mut builder = LibraryBuilder::new();
        for (done, (name, clip)) in clips.iter().enumerate() {
            progress(done as f32 / clips.len() as f32);
            builder.push(Entry::from_clip(name, clip.get().clip()?)?);
        }
        Ok(Handle::new(builder.build()?))
    })
}

#[pyfunction]
pub fn library_facts(library: &Handle) -> Outcome<(usize, Vec<String>)> {
    let library: &Library = library.value()?;
    Ok((library.pose_count(), library.clips().map(|clip| clip.source.to_owned()).collect()))
}

#[pyfunction]
pub fn save_library(py: Python<'_>, library: &Handle, path: PathBuf) -> Outcome<()> {
    work::run(py, || Ok(posewright::internal::save_library(library.value()?, path)?))
}

#[pyfunction]
pub fn find(library: &Handle, query: &Handle, keywords: Dict<'_>) -> Outcome<Vec<(Place, f32, usize)>> {
    let options = parse::<Find>(&keywords)?.options();
    let hits = work::run(keywords.py(), || Ok(posewright::find(library.value()?, query.clip()?, &options)?))?;
    let row = |hit: Hit| ((hit.source, hit.start, hit.end, hit.mirrored), hit.distance, hit.via);
    Ok(hits.into_iter().map(row).collect())
}

#[pyfunction]
pub fn cut_hit(library: &Handle, place: Place, folders: Vec<PathBuf>, keywords: Dict<'_>) -> Outcome<Handle> {
    let options = read_options(&keywords)?;
    let hit = posewright_library::hit_at(library.value()?, place.0, place.1, place.2, place.3);
    work::run(keywords.py(), || {
        let source = posewright::locate_hit(&hit, &folders)?;
        Ok(Handle::of_clip(posewright::cut_hit(library.value()?, &hit, source, &options)?))
    })
}

/// With no path, the built-in one.
#[pyfunction]
pub fn open_prior(py: Python<'_>, path: Option<PathBuf>) -> Outcome<Handle> {
    Ok(Handle::new(py.detach(|| path.map_or_else(|| Ok(Prior::built_in()), posewright::internal::open_prior))?))
}

#[pyfunction]
pub fn fit_prior(inputs: Vec<PathBuf>, fit: Dict<'_>, keywords: Dict<'_>) -> Outcome<(Handle, Vec<NoteParts>)> {
    let (read, options) = (read_options(&keywords)?, parse::<Fit>(&fit)?.options(keywords.cloned("start")?)?);
    work::watch(keywords.py(), keywords.given("progress")?, |progress| {
        let fitted = posewright::internal::fit_prior(&inputs, &read, &options, progress)?;
        Ok((Handle::new(fitted.prior), parts(&fitted.notes)))
    })
}

#[pyfunction]
pub fn save_prior(py: Python<'_>, prior: &Handle, path: PathBuf) -> Outcome<()> {
    work::run(py, || Ok(posewright::internal::save_prior(prior.value()?, path)?))
}
