//! A motion's spectrum.

use std::path::PathBuf;

use posewright_edit::{CurveKind, Spectrum};
use pyo3::prelude::*;

use crate::failure::Outcome;
use crate::handle::Handle;
use crate::keywords::{Dict, dict};
use crate::{arrays, work};

pub fn describe<'py>(py: Python<'py>, spectrum: &Spectrum) -> Outcome<Dict<'py>> {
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
    ))
}

#[pyfunction]
pub fn save_spectrum(py: Python<'_>, spectrum: &Handle, title: &str, path: PathBuf) -> Outcome<()> {
    work::run(py, || Ok(posewright::internal::save_spectrum(spectrum.value::<Spectrum>()?, title, path)?))
}
