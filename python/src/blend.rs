//! A blend step in two halves, so that clips which were matched once can be mixed often.

use std::sync::Arc;

use posewright::step::Blend;
use posewright::{BlendGoal, Registration};
use posewright_core::FileSpace;
use posewright_edit::BlendOutcome;
use pyo3::prelude::*;

use crate::failure::{Outcome, usage};
use crate::handle::Handle;
use crate::keywords::{Dict, dict, parse};
use crate::notes::parts;
use crate::work;

#[pyfunction]
pub fn register(clips: Vec<Py<Handle>>, keywords: Dict<'_>) -> Outcome<Dict<'_>> {
    let (py, options) = (keywords.py(), parse::<Blend>(&keywords)?.matching()?);
    let clips = clips.iter().map(|clip| clip.get().clip()).collect::<Outcome<Vec<_>>>()?;
    let registration = work::run(py, || Ok(posewright::register(clips, &options)?))?;
    Ok(dict!(py,
        spans: registration.spans().iter().map(|span| (span.start, span.end)).collect::<Vec<_>>(),
        distances: registration.distances(),
        notes: parts(registration.notes()),
        registration: Handle::new(registration),
    ))
}

#[pyfunction]
pub fn matching_times(registration: &Handle, clip: usize, seconds: f64) -> Outcome<Option<Vec<f64>>> {
    Ok(registration.value::<Registration>()?.matching_times(clip, seconds))
}

#[pyfunction]
pub fn blend<'py>(registration: &Handle, keywords: Dict<'py>) -> Outcome<Dict<'py>> {
    let (py, step) = (keywords.py(), parse::<Blend>(&keywords)?);
    let registration: Arc<Registration> = registration.shared().ok_or_else(|| usage("there is no registration"))?;
    let (blended, notes) = work::run(py, || Ok(step.mix(registration, FileSpace::METRES)?))?;
    Ok(dict!(py,
        weights: blended.weights,
        outcomes: outcomes(py, &blended.goals)?,
        notes: parts(&notes),
        clip: Handle::of_clip(blended.clip),
    ))
}

fn outcomes<'py>(py: Python<'py>, outcomes: &[BlendOutcome]) -> Outcome<Vec<Dict<'py>>> {
    let mut rows = Vec::new();
    for &BlendOutcome { ref achieved, miss, met, .. } in outcomes {
        rows.push(match *achieved {
            BlendGoal::Reach { position: at, time, .. } => {
                dict!(py, goal: "reach", achieved: (at.x, at.y, at.z), miss: miss, met: met, time: time)
            }
            BlendGoal::Speed(speed) => dict!(py, goal: "speed", achieved: speed, miss: miss, met: met),
            BlendGoal::Turn(turn) => {
                dict!(py, goal: "turn", achieved: turn.to_degrees(), miss: miss.to_degrees(), met: met)
            }
            _ => continue,
        });
    }
    Ok(rows)
}

#[pyfunction]
pub fn measure_blend<'py>(registration: &Handle, weights: Vec<f32>, keywords: Dict<'py>) -> Outcome<Vec<Dict<'py>>> {
    let (py, step) = (keywords.py(), parse::<Blend>(&keywords)?);
    let (goals, options) = (step.goals(FileSpace::METRES)?, step.options());
    outcomes(py, &work::run(py, || Ok(registration.value::<Registration>()?.measure(&weights, &goals, &options)?))?)
}
