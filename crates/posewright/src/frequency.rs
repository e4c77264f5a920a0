//! A spectrum as a chart or a table.

use std::io::{self, Write};
use std::path::Path;

use posewright_edit::{CurveKind, CurveSpectrum, Spectrum};
use posewright_formats::points::text_cell;
use posewright_render::SpectrumPanel;

use crate::Error;
use crate::output::{OutputKind, write_whole};

/// Writes a spectrum as an `.svg` chart or a `.csv` table, in degrees and centimetres.
pub fn save_spectrum(spectrum: &Spectrum, title: &str, path: impl AsRef<Path>) -> Result<(), Error> {
    let path = path.as_ref();
    match OutputKind::Spectrum.extension_of(path)? {
        "svg" => write_whole(path, |out| chart(spectrum, title, out)),
        _ => write_whole(path, |out| table(spectrum, out)),
    }
}

/// What a curve is called, its unit, and how many of those make one of ours.
fn measure(curve: &CurveSpectrum) -> (&'static str, &'static str, f32) {
    if curve.kind == CurveKind::Position { ("position", "cm", 100.0) } else { ("rotation", "deg", 1_f32.to_degrees()) }
}

fn chart(spectrum: &Spectrum, title: &str, out: &mut dyn Write) -> io::Result<()> {
    let panel = |axes: &[CurveSpectrum; 3]| {
        let (kind, unit, factor) = measure(&axes[0]);
        let strongest = axes.iter().max_by(|a, b| a.spread().total_cmp(&b.spread()));
        SpectrumPanel {
            title: format!("{} {kind}", axes[0].joint),
            unit: if unit == "cm" { " cm" } else { "°" },
            amplitudes: axes.each_ref().map(|curve| curve.amplitudes().map(|height| height * factor).collect()),
            period: strongest.and_then(|curve| curve.dominant_period),
        }
    };
    let panels: Vec<SpectrumPanel> = spectrum.curves.as_chunks().0.iter().map(panel).collect();
    let period =
        spectrum.dominant_period.map(|seconds| format!(": dominant period {seconds:.2} s")).unwrap_or_default();
    posewright_render::spectrum_svg(&format!("{title}{period}"), spectrum.frequency_step, &panels, out)
}

fn table(spectrum: &Spectrum, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "joint,curve,axis,unit,frequency,cosine,sine,amplitude,power,slope,dominant_period")?;
    for curve in &spectrum.curves {
        let (kind, unit, factor) = measure(curve);
        let start = format!("{},{kind},{},{unit}", text_cell(&curve.joint), curve.axis);
        let period = curve.dominant_period.map(|seconds| format!("{seconds:.4}")).unwrap_or_default();
        let end = format!("{:.6},{period}", curve.slope * f64::from(factor));
        for (index, amplitude) in curve.amplitudes().enumerate() {
            let [cosine, sine, amplitude] =
                [curve.cosines[index], curve.sines[index], amplitude].map(|value| value * factor);
            let (hertz, power) = (index as f64 * spectrum.frequency_step, curve.power[index] * factor * factor);
            writeln!(out, "{start},{hertz:.6},{cosine:.6},{sine:.6},{amplitude:.6},{power:.5e},{end}")?;
        }
    }
    Ok(())
}
