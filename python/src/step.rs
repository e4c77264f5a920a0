//! Keywords become the engine's steps, and what those make becomes dictionaries.

use std::any::Any;
use std::path::PathBuf;
use std::sync::Arc;

use posewright::step::{self, Assets, ClipSet, FloorPath, KeysFile, Made, Memo, Origin, Step, Target};
use posewright::{Character, Motion, Quantity, Repaired};
use posewright_edit::{Scaled, ScalingLaws, Warped};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::failure::{Outcome, usage};
use crate::handle::Handle;
use crate::keywords::{Dict, Keywords, dict, parse};
use crate::notes::{self, NoteParts};
use crate::{arrays, frequency, hand, work};

/// A motion or a hand, as `Motion._given` describes it.
pub fn given(motion: &Dict) -> Outcome<step::Outcome> {
    let made = match (motion.given("features")?, motion.given::<Py<Handle>>("handle")?) {
        (Some(features), _) => hand::of_features(&features),
        (None, Some(handle)) => on_character(handle.get(), motion.cloned("character")?)?,
        (None, None) => Made::Set(set_of(motion)?),
    };
    let mut origin = Origin::default();
    origin.file = motion.given("source")?;
    origin.read = motion.given::<Dict>("read")?.map(|read| parse(&read)).transpose()?.unwrap_or_default();
    origin.notes = motion.given::<Vec<NoteParts>>("notes")?.into_iter().flatten().filter_map(notes::assemble).collect();
    Ok(step::Outcome::new(made, origin))
}

fn set_of(set: &Dict) -> Outcome<ClipSet> {
    let given = set.cloned::<Character>("character")?.zip(set.given::<Vec<(String, Py<Handle>)>>("clips")?);
    let (character, clips) = given.ok_or_else(|| usage("there is no motion"))?;
    let clips = clips.into_iter().map(|(name, clip)| Ok((name, clip.get().clip()?.clone()))).collect::<Outcome<_>>()?;
    Ok(ClipSet { character, clips, tolerance: set.given("tolerance")? })
}

/// A pickle holds a clip's character once, in the Python object, so an unpickled clip is put back on it here.
fn on_character(handle: &Handle, character: Option<Character>) -> Outcome<Made> {
    Ok(match (handle.shared::<Repaired>(), character) {
        (Some(mut repaired), character) => {
            if repaired.clip.character().is_none() && character.is_some() {
                Arc::make_mut(&mut repaired).clip = repaired.clip.clone().with_character(character)?;
            }
            Made::Repaired(repaired)
        }
        (None, None) => Made::Motion(handle.value::<Motion>()?.clone()),
        (None, character) => Made::Motion(Motion::Clip(handle.clip()?.clone().with_character(character)?)),
    })
}

/// What a step names: a motion, a character with whether it was mapped, a file, or any other handle.
pub struct Named(Vec<(String, Arc<dyn Any + Send + Sync>)>);

impl Named {
    pub fn of(named: &Dict) -> Outcome<Self> {
        let mut values = Self(Vec::new());
        for (name, value) in named {
            let name: String = name.extract()?;
            let value: Arc<dyn Any + Send + Sync> = if let Ok(motion) = value.cast::<PyDict>() {
                Arc::new(given(motion)?)
            } else if let Ok((character, is_mapped)) = value.extract::<(Py<Handle>, bool)>() {
                Arc::new(Target { character: character.get().value::<Character>()?.clone(), is_mapped, file: None })
            } else if let Ok(handle) = value.extract::<Py<Handle>>() {
                handle.get().any()
            } else {
                match (&*name, value.extract::<PathBuf>()?) {
                    ("keys", file) => Arc::new(KeysFile::open(&file)?),
                    ("calibration", file) => Arc::new(step::Calibration::open(&file)?),
                    ("face", file) => Arc::new(step::FaceFile::open(&file)?),
                    ("path", file) => Arc::new(FloorPath::open(&file)?),
                    (_, file) => Arc::new(file),
                }
            };
            values.0.push((name, value));
        }
        Ok(values)
    }

    /// Calls `work` with them as a step's assets.
    pub fn with<T>(&self, progress: work::Progress, work: impl FnOnce(&Assets) -> Outcome<T>) -> Outcome<T> {
        let (memo, progress) = (Memo::new(0), |_, share| progress(share));
        let mut assets = Assets::new(&memo, &progress);
        self.0.iter().for_each(|(name, value)| assets.insert(name, value.clone()));
        work(&assets)
    }
}

/// Applies `step` to `people`, who stay in one space.
#[pyfunction]
pub fn apply<'py>(
    step: Dict<'py>,
    people: Vec<Dict<'py>>,
    named: Dict<'py>,
    progress: Option<Py<PyAny>>,
) -> Outcome<Vec<Dict<'py>>> {
    let (py, step, named) = (step.py(), parse::<Step>(&step)?, Named::of(&named)?);
    let people = people.iter().map(|person| given(person).map(Arc::new)).collect::<Outcome<Vec<_>>>()?;
    let made = work::watch(py, progress, |progress| named.with(progress, |assets| Ok(step.apply(&people, assets)?)))?;
    made.iter().map(|outcome| describe(py, outcome)).collect()
}

/// Its handle, character and notes, and under `facts` the fields of the Python class that stands for it.
pub fn describe<'py>(py: Python<'py>, outcome: &step::Outcome) -> Outcome<Dict<'py>> {
    let handle = match &outcome.made {
        Made::Repaired(repaired) => Handle::sharing(repaired.clone()),
        Made::Spectrum(spectrum) => Handle::new(spectrum.clone()),
        Made::Set(set) => Handle::new(set.character.clone()),
        _ => Handle::new::<Motion>(outcome.motion()?),
    };
    let facts = match &outcome.made {
        Made::Scaled(scaled) => scaling(py, scaled)?,
        Made::Warped(warped) => warping(py, warped)?,
        Made::Spectrum(spectrum) => frequency::describe(py, spectrum)?,
        Made::Joined(joined) => dict!(py,
            leave: joined.leave,
            enter: joined.enter,
            start: joined.start,
            fade: joined.fade,
            distance: joined.distance,
        ),
        Made::Looped(cycle) => dict!(py,
            start: cycle.start,
            period: cycle.period,
            travel: (cycle.travel.x, cycle.travel.y, cycle.travel.z),
            turn: cycle.turn.to_degrees(),
            distance: cycle.distance,
            _candidates: cycle.candidates.iter().map(|it| (it.length, it.start, it.period, it.distance)).collect::<Vec<_>>(),
        ),
        Made::Repaired(repaired) if !repaired.report.views.is_empty() => {
            let (views, mut text) = (&repaired.report.views, Vec::new());
            posewright_formats::write_calibration(views, &mut text).map_err(usage)?;
            let row = |it: &posewright_core::ViewFit| {
                let camera = it.viewpoint.camera;
                let (place, turn) =
                    (<(f32, f32, f32)>::from(camera.translation), <(f32, f32, f32, f32)>::from(camera.rotation));
                (it.name(), it.offset, place, turn, it.fov(), it.is_mirrored(), it.error, it.share)
            };
            dict!(py, _views: views.iter().map(row).collect::<Vec<_>>(), _calibration: text)
        }
        Made::Shot(shot) => dict!(py,
            _joins: shot.joins.iter().map(|it| (it.leave, it.enter, it.start, it.fade, it.is_bridge)).collect::<Vec<_>>(),
        ),
        Made::Set(set) => dict!(py,
            clips: set.clips.iter().map(|(name, clip)| (name, Handle::of_clip(clip.clone()))).collect::<Vec<_>>(),
            tolerance: set.tolerance,
        ),
        _ => PyDict::new(py),
    };
    Ok(dict!(py,
        handle: handle,
        is_take: outcome.take().is_some(),
        is_repaired: matches!(outcome.made, Made::Repaired(_)),
        character: outcome.character().cloned().map(Handle::new),
        notes: notes::parts(&outcome.notes),
        facts: facts,
    ))
}

fn warping<'py>(py: Python<'py>, warped: &Warped) -> Outcome<Dict<'py>> {
    let residuals = warped.residuals.iter().map(|left| {
        let kind = format!("{:?}", left.entry.kind).to_lowercase();
        (kind, left.entry.index, left.time, left.distance, left.angle.to_degrees(), left.met, left.out_of_reach)
    });
    let times = (0..warped.clip.frame_count()).map(|frame| frame as f64 * warped.clip.frame_time());
    Ok(dict!(py,
        residuals: residuals.collect::<Vec<_>>(),
        _source_times: arrays::of_doubles(times.map(|time| warped.time_map.to_source(time))),
        foot_slip: warped.foot_slip,
    ))
}

fn scaling<'py>(py: Python<'py>, scaled: &Scaled) -> Outcome<Dict<'py>> {
    Ok(dict!(py,
        laws: factors(&scaled.laws),
        height: scaled.height,
        _bone_factors: arrays::of_floats(scaled.bone_factors.iter().copied()),
        flights: scaled.flights.iter().map(|frames| (frames.start, frames.end)).collect::<Vec<_>>(),
    ))
}

fn factors(laws: &ScalingLaws) -> Vec<(&'static str, f64)> {
    Quantity::ALL.iter().map(|&quantity| (quantity.name(), laws.factor(quantity))).collect()
}

#[pyfunction]
pub fn scaling_laws(length: f64, mass: Option<f64>, inertia: Option<f64>) -> Outcome<Vec<(&'static str, f64)>> {
    let laws = match (mass, inertia) {
        (Some(mass), _) => ScalingLaws::by_mass(length, mass, inertia),
        (None, None) => ScalingLaws::geometric(length),
        (None, Some(_)) => return Err(usage("a ratio of inertia needs one of mass too")),
    };
    Ok(factors(&laws.map_err(usage)?))
}
