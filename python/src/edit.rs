//! Operations that make a clip from one clip.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use posewright::{
    Bands, Character, CurveKind, FileSpace, FilterOptions, JointChoice, Quantity, ScaleOptions, ScalingLaws, Sex, Size,
    Spectrum, WarpKeys, Warped,
};
use pyo3::prelude::*;

use crate::failure::{Outcome, usage};
use crate::handle::Handle;
use crate::keywords::{Dict, Keywords, NotePair, dict, fill, pairs};
use crate::{arrays, options, work};

/// A quantity's name and factor.
type Law = (&'static str, f64);

#[pyfunction]
pub fn resample(motion: &Handle, keywords: Dict<'_>) -> Outcome<Handle> {
    let fps = options::rate(&keywords)?.ok_or_else(|| usage("fps: give the frames a second"))?;
    work::run(keywords.py(), || Ok(Handle::new(posewright::resample(&*motion.motion()?, fps)?)))
}

#[pyfunction]
pub fn trim(py: Python<'_>, motion: &Handle, start: f64, end: f64) -> Outcome<Handle> {
    work::run(py, || Ok(Handle::new(posewright::trim(&*motion.motion()?, start, end)?)))
}

#[pyfunction]
pub fn mirror(py: Python<'_>, clip: &Handle) -> Outcome<Handle> {
    work::run(py, || Ok(Handle::of_clip(posewright::mirror(clip.clip()?)?)))
}

#[pyfunction]
pub fn retarget(clip: &Handle, character: &Handle, keywords: Dict<'_>) -> Outcome<(Handle, Vec<NotePair>)> {
    let options = options::retarget(&keywords)?;
    let done = work::run(keywords.py(), || Ok(posewright::retarget(clip.clip()?, character.value()?, &options)?))?;
    Ok((Handle::of_clip(done.clip), pairs(&done.notes)))
}

#[pyfunction]
pub fn warp_by_file<'py>(py: Python<'py>, clip: &Handle, path: PathBuf) -> Outcome<Dict<'py>> {
    let warp = |clip| {
        let keys = posewright::load_warp_keys(&path)?;
        posewright::warp(clip, &keys, &posewright::load_pose_clips(&keys, path.parent().unwrap_or(Path::new("")))?)
    };
    describe_warp(py, work::run(py, || Ok(warp(clip.clip()?).map_err(|error| error.in_file(&path))?))?)
}

/// The keys are in metres with Y up, as all else is in Python, whatever the clip's file had.
#[pyfunction]
pub fn warp<'py>(py: Python<'py>, clip: &Handle, keys: &str, poses: Vec<(String, Py<Handle>)>) -> Outcome<Dict<'py>> {
    let warped = work::run(py, || {
        let (clip, keys, mut clips) = (clip.clip()?, WarpKeys::from_toml(keys).map_err(usage)?, BTreeMap::new());
        for (name, pose) in &poses {
            clips.insert(name.clone(), pose.get().clip()?.clone());
        }
        let mut warped = posewright::warp(&clip.clone().with_file_space(FileSpace::METRES), &keys, &clips)?;
        warped.clip = warped.clip.with_file_space(clip.file_space());
        Ok(warped)
    })?;
    describe_warp(py, warped)
}

fn describe_warp(py: Python<'_>, warped: Warped) -> Outcome<Dict<'_>> {
    let residuals = warped.residuals.iter().map(|left| {
        let kind = format!("{:?}", left.entry.kind).to_lowercase();
        (kind, left.entry.index, left.time, left.distance, left.angle.to_degrees(), left.met, left.out_of_reach)
    });
    let times = (0..warped.clip.frame_count()).map(|frame| frame as f64 * warped.clip.frame_time());
    Ok(dict!(py,
        residuals: residuals.collect::<Vec<_>>(),
        source_times: arrays::of_doubles(times.map(|time| warped.time_map.to_source(time))),
        foot_slip: warped.foot_slip,
        notes: pairs(&warped.notes),
        clip: Handle::of_clip(warped.clip),
    ))
}

fn joint_choice(keywords: &Dict) -> Outcome<JointChoice> {
    let mut choice = JointChoice::default();
    fill!(choice, keywords, joints, branches);
    Ok(choice)
}

#[pyfunction]
pub fn filter(clip: &Handle, keywords: Dict<'_>) -> Outcome<Handle> {
    let (gains, edges) = (keywords.given("gains")?, keywords.given("edges")?);
    let bands = match (keywords.given("highpass")?, keywords.given("lowpass")?, gains, edges) {
        (Some(low), Some(high), None, None) => Bands::band_pass(low, high),
        (Some(low), None, None, None) => Bands::high_pass(low),
        (None, Some(high), None, None) => Bands::low_pass(high),
        (None, None, Some(gains), None) => Bands::octaves(gains),
        (None, None, Some(gains), Some(edges)) => Bands::new(edges, gains),
        _ => return Err(usage("give lowpass, highpass or both; or else gains, with or without edges")),
    };
    let (bands, mut options) = (bands.map_err(usage)?, FilterOptions::default());
    fill!(options, keywords, travel, free_feet);
    options.only = joint_choice(&keywords)?;
    work::run(keywords.py(), || Ok(Handle::of_clip(posewright::filter(clip.clip()?, &bands, &options)?)))
}

#[pyfunction]
pub fn spectrum<'py>(clip: &Handle, keywords: Dict<'py>) -> Outcome<Dict<'py>> {
    let (py, choice) = (keywords.py(), joint_choice(&keywords)?);
    let spectrum = work::run(py, || Ok(posewright::spectrum(clip.clip()?, &choice)?))?;
    let mut curves = Vec::new();
    for curve in &spectrum.curves {
        let (kind, factor) =
            if curve.kind == CurveKind::Position { ("position", 1.0) } else { ("rotation", 1_f32.to_degrees()) };
        let scaled = |values: &[f32], factor: f32| arrays::of_floats(values.iter().map(|value| value * factor));
        curves.push(dict!(py,
            joint: &curve.joint,
            kind: kind,
            axis: curve.axis.to_string().to_lowercase(),
            slope: curve.slope * f64::from(factor),
            cosines: scaled(&curve.cosines, factor),
            sines: scaled(&curve.sines, factor),
            amplitudes: arrays::of_floats(curve.amplitudes().map(|height| height * factor)),
            power: scaled(&curve.power, factor * factor),
            dominant_period: curve.dominant_period,
        ));
    }
    Ok(dict!(py,
        curves: curves,
        frequency_step: spectrum.frequency_step,
        dominant_period: spectrum.dominant_period,
        spectrum: Handle::new(spectrum),
    ))
}

#[pyfunction]
pub fn save_spectrum(py: Python<'_>, spectrum: &Handle, title: &str, path: PathBuf) -> Outcome<()> {
    work::run(py, || Ok(posewright::save_spectrum(spectrum.value::<Spectrum>()?, title, path)?))
}

#[pyfunction]
pub fn scale<'py>(clip: &Handle, keywords: Dict<'py>) -> Outcome<Dict<'py>> {
    let (py, mut options) = (keywords.py(), ScaleOptions::default());
    fill!(options, keywords, length_only, performer_height, performer_age, childlike, seed);
    options.sex = keywords.choice("sex", &[("male", Sex::Male), ("female", Sex::Female)])?;
    options.retarget = options::retarget(&keywords)?;
    let size = match (keywords.given("factor")?, keywords.given("height")?, keywords.given("age")?) {
        (factor, None, None) => factor.map(Size::Factor),
        (None, height, None) => height.map(Size::Height),
        (None, None, age) => age.map(Size::Age),
        _ => return Err(usage("give only one of factor, height and age")),
    };
    size.map_or(Ok(()), Size::check).and(options.check()).map_err(usage)?;
    let (target, own) = (keywords.cloned::<Character>("to")?, keywords.cloned::<Character>("character")?);
    let (scaled, character) = work::run(py, || {
        let scaled = match &target {
            Some(target) => posewright::scale_to(clip.clip()?, target, size, &options)?,
            None => {
                let skinned = own.as_ref().filter(|skin| !matches!(size, Some(Size::Factor(_))) && !skin.is_bare());
                options.performer_height = options.performer_height.or_else(|| posewright::standing_height(skinned?));
                posewright::scale(clip.clip()?, size.unwrap_or(Size::Factor(1.0)), &options)?
            }
        };
        let character = target.or(own).map(|character| posewright::scaled_character(&character, &scaled));
        Ok((scaled, character.transpose()?))
    })?;
    Ok(dict!(py,
        laws: table(&scaled.laws),
        height: scaled.height,
        bone_factors: arrays::of_floats(scaled.bone_factors),
        flights: scaled.flights.iter().map(|frames| (frames.start, frames.end)).collect::<Vec<_>>(),
        notes: pairs(&scaled.notes),
        character: character.map(Handle::new),
        clip: Handle::of_clip(scaled.clip),
    ))
}

fn table(laws: &ScalingLaws) -> Vec<Law> {
    Quantity::ALL.iter().map(|&quantity| (quantity.name(), laws.factor(quantity))).collect()
}

#[pyfunction]
pub fn scaling_laws(length: f64, mass: Option<f64>, inertia: Option<f64>) -> Outcome<Vec<Law>> {
    let laws = match (mass, inertia) {
        (Some(mass), _) => ScalingLaws::by_mass(length, mass, inertia),
        (None, None) => ScalingLaws::geometric(length),
        (None, Some(_)) => return Err(usage("a ratio of inertia needs one of mass too")),
    };
    Ok(table(&laws.map_err(usage)?))
}
