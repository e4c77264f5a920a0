//! A chart of the waves in each joint's motion.

use std::io::{self, Write};

use askama::Template;

const COLUMNS: usize = 3;
/// The size of a plot, in the drawing's units.
const WIDTH: f64 = 296.0;
const HEIGHT: f64 = 84.0;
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

#[derive(Template)]
#[template(path = "spectrum.svg")]
struct SpectrumChart<'a> {
    title: &'a str,
    plots: Vec<Plot<'a>>,
}

struct Plot<'a> {
    panel: &'a SpectrumPanel,
    tallest: f32,
    /// Each one's place and frequency.
    ticks: Vec<(f64, f64)>,
    lines: [Vec<(f64, f64)>; 3],
}

/// Writes an SVG with one small plot for each panel, on a logarithmic axis of frequency.
pub fn spectrum_svg(title: &str, step: f64, panels: &[SpectrumPanel], out: &mut dyn Write) -> io::Result<()> {
    SpectrumChart { title, plots: panels.iter().map(|panel| plot(panel, step)).collect() }.write_into(out)
}

fn plot(panel: &SpectrumPanel, step: f64) -> Plot<'_> {
    let fastest = step * (panel.amplitudes[0].len().max(3) - 1) as f64;
    let x_of = |hertz: f64| WIDTH * (hertz / step).ln() / (fastest / step).ln();
    let tallest = panel.amplitudes.iter().flatten().copied().fold(f32::MIN_POSITIVE, f32::max);
    let ticks = (0..8).flat_map(|decade| [1.0, 2.0, 5.0].map(|digit| digit * 10_f64.powi(decade) / 1e4));
    let ticks = ticks.filter(|hertz| (step..=fastest).contains(hertz)).map(|hertz| (x_of(hertz), hertz)).collect();
    let lines = panel.amplitudes.each_ref().map(|amplitudes| {
        // The tallest wave in each unit of width stands for them all, so a long clip makes no larger a file.
        let mut line: Vec<(f64, f64)> = Vec::new();
        for (index, &amplitude) in amplitudes.iter().enumerate().skip(1) {
            let (x, y) = (x_of(index as f64 * step).round(), HEIGHT - (HEIGHT - 4.0) * f64::from(amplitude / tallest));
            match line.last_mut() {
                Some(last) if last.0 == x => last.1 = last.1.min(y),
                _ => line.push((x, y)),
            }
        }
        line
    });
    Plot { panel, tallest, ticks, lines }
}

/// XML forbids control characters, even as entities.
fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}
