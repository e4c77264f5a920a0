//! Blends, transitions and cycles.

use posewright::{
    BlendGoal, BlendOptions, BlendOutcome, CycleOptions, RegisterOptions, Registration, TransitionOptions, Vec3,
    Weights,
};
use pyo3::prelude::*;

use crate::failure::Outcome;
use crate::handle::Handle;
use crate::keywords::{Dict, Keywords, dict, fill, pairs};
use crate::work;

/// A joint, a place and perhaps a moment.
type Reach = (String, [f32; 3], Option<f64>);

#[pyfunction]
pub fn register(clips: Vec<Py<Handle>>, keywords: Dict<'_>) -> Outcome<Dict<'_>> {
    let (py, mut options) = (keywords.py(), RegisterOptions::default());
    fill!(options, keywords, slope_limit, whole);
    let clips = clips.iter().map(|clip| clip.get().clip()).collect::<Outcome<Vec<_>>>()?;
    let registration = work::run(py, || Ok(posewright::register(clips, &options)?))?;
    Ok(dict!(py,
        spans: registration.spans().iter().map(|span| (span.start, span.end)).collect::<Vec<_>>(),
        distances: registration.distances(),
        notes: pairs(registration.notes()),
        registration: Handle::new(registration),
    ))
}

#[pyfunction]
pub fn matching_times(registration: &Handle, clip: usize, seconds: f64) -> Outcome<Option<Vec<f64>>> {
    Ok(registration.value::<Registration>()?.matching_times(clip, seconds))
}

fn blend_options(keywords: &Dict) -> Outcome<BlendOptions> {
    let mut options = BlendOptions::default();
    fill!(options, keywords, start_at_first, shared_only, free_feet);
    Ok(options)
}

#[pyfunction]
pub fn blend<'py>(registration: &Handle, keywords: Dict<'py>) -> Outcome<Dict<'py>> {
    let (py, options) = (keywords.py(), blend_options(&keywords)?);
    let weights = match (keywords.given("keys")?, keywords.given("shares")?) {
        (Some(keys), Some(true)) => Weights::Spread(keys),
        (Some(keys), _) => Weights::Timed(keys),
        (None, _) => Weights::Fixed(keywords.given("weights")?.unwrap_or_default()),
    };
    let blend = work::run(py, || Ok(registration.value::<Registration>()?.blend(&weights, &options)?))?;
    Ok(dict!(py, notes: pairs(&blend.notes), clip: Handle::of_clip(blend.clip)))
}

fn goals(keywords: &Dict) -> Outcome<Vec<BlendGoal>> {
    let reach = |(joint, at, time): Reach| BlendGoal::Reach { joint, position: Vec3::from_array(at), time };
    let reaches = keywords.given::<Vec<Reach>>("reach")?.unwrap_or_default().into_iter().map(reach);
    let (speed, turn) =
        (keywords.given("speed")?.map(BlendGoal::Speed), keywords.radians("turn")?.map(BlendGoal::Turn));
    Ok(reaches.chain(speed).chain(turn).collect())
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
pub fn solve_blend<'py>(registration: &Handle, keywords: Dict<'py>) -> Outcome<Dict<'py>> {
    let (py, goals, options) = (keywords.py(), goals(&keywords)?, blend_options(&keywords)?);
    let solved = work::run(py, || Ok(registration.value::<Registration>()?.solve(&goals, &options)?))?;
    Ok(dict!(py,
        weights: solved.weights,
        outcomes: outcomes(py, &solved.outcomes)?,
        notes: pairs(&solved.notes),
        clip: Handle::of_clip(solved.clip),
    ))
}

#[pyfunction]
pub fn measure_blend<'py>(registration: &Handle, weights: Vec<f32>, keywords: Dict<'py>) -> Outcome<Vec<Dict<'py>>> {
    let (py, goals, options) = (keywords.py(), goals(&keywords)?, blend_options(&keywords)?);
    outcomes(py, &work::run(py, || Ok(registration.value::<Registration>()?.measure(&weights, &goals, &options)?))?)
}

#[pyfunction]
pub fn transition<'py>(first: &Handle, second: &Handle, keywords: Dict<'py>) -> Outcome<Dict<'py>> {
    let (py, mut options) = (keywords.py(), TransitionOptions::default());
    fill!(options, keywords, leave, enter, fade, free_feet);
    let joined = work::run(py, || Ok(posewright::transition(first.clip()?, second.clip()?, &options)?))?;
    Ok(dict!(py,
        leave: joined.leave,
        enter: joined.enter,
        start: joined.start,
        fade: joined.fade,
        distance: joined.distance,
        notes: pairs(&joined.notes),
        clip: Handle::of_clip(joined.clip),
    ))
}

#[pyfunction]
pub fn cycle<'py>(clip: &Handle, keywords: Dict<'py>) -> Outcome<Dict<'py>> {
    let (py, mut options) = (keywords.py(), CycleOptions::default());
    fill!(options, keywords, length, fade, repeats, in_place, free_feet);
    let cycle = work::run(py, || Ok(posewright::cycle(clip.clip()?, &options)?))?;
    Ok(dict!(py,
        start: cycle.start,
        period: cycle.period,
        travel: (cycle.travel.x, cycle.travel.y, cycle.travel.z),
        turn: cycle.turn.to_degrees(),
        distance: cycle.distance,
        notes: pairs(&cycle.notes),
        clip: Handle::of_clip(cycle.clip),
    ))
}
