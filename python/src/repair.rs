//! A repair's report.

use std::path::PathBuf;

use posewright::{Motion, Repaired};
use posewright_core::{Cue, JointState, Verdict};
use pyo3::prelude::*;

use crate::failure::Outcome;
use crate::handle::Handle;
use crate::keywords::{Dict, dict};
use crate::{arrays, work};

/// The places of its state and its cue among all states and all cues. No cue comes after the last.
pub fn places(verdict: &Verdict) -> (u8, u8) {
    let state = JointState::ALL.iter().take_while(|&&state| state != verdict.state).count();
    (state as u8, Cue::ALL.iter().take_while(|&&cue| Some(cue) != verdict.cue).count() as u8)
}

/// The states' and the cues' names, then a byte into each list for each verdict, then the confidences. No cue is "".
pub fn verdicts<'py>(py: Python<'py>, verdicts: &[Verdict]) -> Outcome<Dict<'py>> {
    let (states, cues): (Vec<u8>, Vec<u8>) = verdicts.iter().map(places).unzip();
    Ok(dict!(py,
        state_names: JointState::ALL.iter().map(|state| state.name()).collect::<Vec<_>>(),
        cue_names: Cue::ALL.iter().map(|cue| cue.name()).chain([""]).collect::<Vec<_>>(),
        states: states,
        cues: cues,
        confidence: arrays::of_floats(verdicts.iter().map(|verdict| verdict.confidence)),
    ))
}

#[pyfunction]
pub fn report_facts<'py>(py: Python<'py>, repaired: &Handle) -> Outcome<Dict<'py>> {
    let report = &repaired.value::<Repaired>()?.report;
    let runs = report.runs().into_iter();
    let runs =
        runs.map(|run| (run.joint.name(), run.frames.start, run.frames.end, run.state.name(), run.cue.map(Cue::name)));
    Ok(dict!(py,
        joints: report.joints.iter().map(|joint| joint.name()).collect::<Vec<_>>(),
        verdicts: verdicts(py, &report.verdicts)?,
        before: arrays::of_vectors(report.before.iter().copied()),
        after: arrays::of_vectors(report.after.iter().copied()),
        shares: JointState::ALL.iter().map(|&state| (state.name(), report.share(state))).collect::<Vec<_>>(),
        runs: runs.collect::<Vec<_>>(),
    ))
}

/// What is wrong with a clip, as JSON.
#[pyfunction]
pub fn check(py: Python<'_>, clip: &Handle) -> Outcome<String> {
    work::run(py, || Ok(posewright::internal::findings_json(&posewright::check(clip.clip()?)).to_string()))
}

#[pyfunction]
pub fn save_report(py: Python<'_>, repaired: &Handle, title: &str, path: PathBuf) -> Outcome<()> {
    work::run(py, || Ok(posewright::save_report(repaired.value::<Repaired>()?.checked_report(), title, path)?))
}

#[pyfunction]
pub fn in_form_of(py: Python<'_>, repaired: &Handle, take: &Handle) -> Outcome<Handle> {
    work::run(py, || Ok(Handle::new(Motion::Take(repaired.value::<Repaired>()?.in_form_of(take.take()?)?.0))))
}
