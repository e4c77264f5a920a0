//! Anatomical joint angles.

use std::path::PathBuf;

use posewright::internal;
use posewright_motion::angles::Angles;
use pyo3::prelude::*;

use crate::failure::Outcome;
use crate::handle::Handle;
use crate::keywords::{Dict, dict};
use crate::{arrays, work};

fn measure(clip: &Handle, take: Option<&Handle>) -> Outcome<Angles> {
    Ok(internal::angles(clip.clip()?, take.map(Handle::take).transpose()?)?)
}

#[pyfunction]
pub fn angles<'py>(py: Python<'py>, clip: &Handle, take: Option<&Handle>) -> Outcome<Dict<'py>> {
    let all = work::run(py, || measure(clip, take))?;
    Ok(dict!(py,
        names: all.angles.iter().map(|angle| angle.name()).collect::<Vec<_>>(),
        degrees: arrays::of_floats(all.angles.iter().flat_map(|angle| angle.degrees.iter().copied())),
        invented: all.angles.iter().flat_map(|angle| &angle.invented).map(|&it| u8::from(it)).collect::<Vec<_>>(),
        gait: all.gait.map(|gait| (gait.steps, gait.cadence, gait.stride, gait.speed)),
    ))
}

#[pyfunction]
pub fn save_angles(py: Python<'_>, clip: &Handle, take: Option<&Handle>, path: PathBuf) -> Outcome<()> {
    work::run(py, || Ok(internal::save_angles(&measure(clip, take)?, &path)?))
}
