//! A chart of the waves in each joint's motion.

use std::io::{self, Write};

use crate::text::escaped;

const COLUMNS: usize = 3;
/// A panel and the plot in it, in the drawing's units.
const PANEL: (f64, f64) = (330.0, 150.0);
const PLOT: (f64, f64) = (296.0, 84.0);
const HEAD: f64 = 74.0;
const AXES: [(&str, &str); 3] = [("X, to the left", "#d9480f"), ("Y, up", "#2b8a3e"), ("Z, forward", "#1c64d9")];

/// The heights of the waves along one joint's three axes.
#[derive(Debug, Clone, PartialEq)]
pub struct SpectrumPanel {
    /// What it shows.
    pub title: String,
    /// The unit of the heights.
    pub unit: &'static str,
    /// For X, Y and Z, at even steps of frequency from zero.
    pub amplitudes: [Vec<f32>; 3],
    /// The strongest wave's period, in seconds.
    pub period: Option<f64>,
}

/// Writes an SVG with one small plot for each panel, on a logarithmic axis of frequency.
pub fn spectrum_svg(title: &str, step: f64, panels: &[SpectrumPanel], out: &mut dyn Write) -> io::Result<()> {
    let (width, height) = (COLUMNS as f64 * PANEL.0 + 20.0, HEAD + panels.len().div_ceil(COLUMNS) as f64 * PANEL.1);
    writeln!(
        out,
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" height="{height}" font-family="system-ui, sans-serif" font-size="11" fill="#606878">
<rect width="100%" height="100%" fill="#fff"/><text x="20" y="30" font-size="18" fill="#242a38">{}</text>
<text x="20" y="52">The height of each wave against its frequency in hertz</text>"##,
        escaped(title)
    )?;
    for (index, (name, colour)) in AXES.iter().enumerate() {
        writeln!(out, r#"<text x="{}" y="52" fill="{colour}">— {name}</text>"#, 370 + 100 * index)?;
    }
    for (index, panel) in panels.iter().enumerate() {
        let (x, y) = (20.0 + (index % COLUMNS) as f64 * PANEL.0, HEAD + 34.0 + (index / COLUMNS) as f64 * PANEL.1);
        writeln!(out, r#"<g transform="translate({x} {y})">"#)?;
        plot(panel, step, out)?;
        writeln!(out, "</g>")?;
    }
    writeln!(out, "</svg>")
}

fn plot(panel: &SpectrumPanel, step: f64, out: &mut dyn Write) -> io::Result<()> {
    let (width, height) = PLOT;
    let fastest = step * (panel.amplitudes[0].len().max(3) - 1) as f64;
    let x_of = |hertz: f64| width * (hertz / step).ln() / (fastest / step).ln();
    let tallest = panel.amplitudes.iter().flatten().copied().fold(f32::MIN_POSITIVE, f32::max);
    writeln!(out, r##"<text y="-20" font-size="13" fill="#242a38">{}</text>"##, escaped(&panel.title))?;
    let period = panel.period.map(|seconds| format!("; strongest every {seconds:.2} s")).unwrap_or_default();
    writeln!(out, r#"<text y="-6">up to {tallest:.2}{}{period}</text>"#, panel.unit)?;
    writeln!(out, r##"<rect width="{width}" height="{height}" fill="#f4f5f8"/>"##)?;
    let ticks = (-4..4).flat_map(|decade| [1.0, 2.0, 5.0].map(|digit| (digit * 10_f64.powi(decade + 4)).round() / 1e4));
    for hertz in ticks.filter(|hertz| (step..=fastest).contains(hertz)) {
        let x = x_of(hertz);
        write!(out, r##"<path d="M{x:.1} 0v{height}" stroke="#e1e4eb"/>"##)?;
        writeln!(out, r#"<text x="{x:.1}" y="{}" text-anchor="middle" font-size="9">{hertz}</text>"#, height + 12.0)?;
    }
    for (amplitudes, (_, colour)) in panel.amplitudes.iter().zip(AXES) {
        // The tallest wave in each unit of width stands for them all, so a long clip makes no larger a file.
        let mut columns: Vec<(f64, f32)> = Vec::new();
        for (index, &amplitude) in amplitudes.iter().enumerate().skip(1) {
            let x = x_of(index as f64 * step).round();
            match columns.last_mut() {
                Some(last) if last.0 == x => last.1 = last.1.max(amplitude),
                _ => columns.push((x, amplitude)),
            }
        }
        write!(out, r#"<polyline fill="none" stroke="{colour}" stroke-width="1.4" stroke-linejoin="round" points=""#)?;
        for (x, amplitude) in columns {
            write!(out, "{x},{:.1} ", height - (height - 4.0) * f64::from(amplitude / tallest))?;
        }
        writeln!(out, r#""/>"#)?;
    }
    Ok(())
}
