//! Making and analysing a viewer study.

use std::path::PathBuf;

use posewright_study::{AnalysisOptions, Look, NewOptions};
use pyo3::prelude::*;

use crate::failure::Outcome;
use crate::keywords::{Dict, Keywords, dict, fill, read_options};
use crate::notes::parts;
use crate::work;

#[pyfunction]
pub fn new_study(input: PathBuf, output: PathBuf, keywords: Dict<'_>) -> Outcome<Dict<'_>> {
    let (py, mut options) = (keywords.py(), NewOptions::default());
    fill!(
        options,
        keywords,
        actors,
        actions,
        allow_unbalanced,
        child_type,
        adult_type,
        lists_actions,
        introduction,
        seconds
    );
    let looks = [("points", Look::PointLights), ("mannequin", Look::Mannequin)];
    options.look = keywords.choice("look", &looks)?.unwrap_or_default();
    (options.azimuth, options.read) =
        (keywords.radians("azimuth")?.unwrap_or(options.azimuth), read_options(&keywords)?);
    let made = work::watch(py, keywords.given("progress")?, |progress| {
        Ok(posewright_study::new_study(&input, &output, &options, progress)?)
    })?;
    let stimuli = made.design.cells.iter().map(|cell| (&cell.actor_type, &cell.actor, &cell.action));
    Ok(dict!(py, stimuli: stimuli.collect::<Vec<_>>(), notes: parts(&made.notes)))
}

#[pyfunction]
pub fn analyze_study(path: PathBuf, keywords: Dict<'_>) -> Outcome<Dict<'_>> {
    let (py, mut options) = (keywords.py(), AnalysisOptions::default());
    fill!(options, keywords, alpha, keep_at_chance, keep_unfinished, exclude);
    let synonyms: Option<PathBuf> = keywords.given("synonyms")?;
    let (findings, notes, simulated, tables, page) = work::run(py, || {
        options.synonyms = synonyms.map(posewright_study::read_synonyms).transpose()?.unwrap_or_default();
        let results = posewright_study::read_results(&path)?;
        let analysis = posewright_study::analyze(&results, &options)?;
        let page = analysis.page(&path.file_name().unwrap_or_default().to_string_lossy());
        Ok((analysis.findings(), parts(analysis.notes()), analysis.is_simulated(), analysis.csv_files(), page))
    })?;
    Ok(dict!(py, findings: findings, notes: notes, is_simulated: simulated, tables: tables, page: page))
}
