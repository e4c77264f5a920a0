//! Bar charts as SVG. The bars lie flat, so names stay readable however many there are.

use askama::Template;

/// In the drawing's units, which are about a pixel.
const WIDTH: f64 = 500.0;
const LEFT: f64 = 120.0;
const PLOT: f64 = 325.0;
const TOP: f64 = 22.0;
const ROW_GAP: f64 = 10.0;
/// Between the bars of a group.
const GAP: f64 = 1.5;
/// A chart of this many bars or fewer has thick ones.
const FEW_BARS: usize = 8;
/// In letters. The whole name is in the tooltip.
const LONGEST_LABEL: usize = 16;

#[derive(Debug, Clone, Copy)]
pub enum ValueAxis {
    Share,
    Confidence,
}

impl ValueAxis {
    /// The two ends, and the number of steps between them.
    fn extent(self) -> (f64, f64, u32) {
        match self {
            Self::Share => (0.0, 1.0, 4),
            Self::Confidence => (1.0, 7.0, 6),
        }
    }

    fn ticks(self) -> Vec<f64> {
        let (low, high, steps) = self.extent();
        (0..=steps).map(|step| low + (high - low) * f64::from(step) / f64::from(steps)).collect()
    }

    fn x(self, value: f64) -> f64 {
        let (low, high, _) = self.extent();
        LEFT + (10.0 * PLOT * ((value - low) / (high - low)).clamp(0.0, 1.0)).round() / 10.0
    }

    fn label(self, value: f64, decimals: usize) -> String {
        match self {
            Self::Share => format!("{:.decimals$}%", 100.0 * value),
            Self::Confidence => format!("{value:.decimals$}"),
        }
    }
}

#[derive(Clone, Default)]
pub struct Bar {
    /// Neighbours with the same label are drawn as one group.
    pub label: String,
    /// For the tooltip.
    pub name: String,
    /// The CSS class that colours it.
    pub class: String,
    pub value: f64,
    pub interval: Option<(f64, f64)>,
    /// Single participants' values.
    pub dots: Vec<f64>,
}

#[derive(Template)]
#[template(path = "chart.svg")]
pub struct Chart {
    pub title: String,
    scale: ValueAxis,
    /// A value to draw a dashed line at.
    mark: Option<f64>,
    thickness: f64,
    height: f64,
    /// Each group's label and middle, and each bar and its top.
    labels: Vec<(String, f64)>,
    bars: Vec<(Bar, f64)>,
}

impl Chart {
    pub fn new(title: String, bars: &[Bar], scale: ValueAxis, mark: Option<f64>) -> Self {
        let thickness = if bars.len() <= FEW_BARS { 28.0 } else { 13.0 };
        let is_grouped = bars.windows(2).any(|pair| pair[0].label == pair[1].label);
        let (mut labels, mut placed, mut y) = (Vec::new(), Vec::new(), TOP + ROW_GAP / 2.0);
        for group in bars.chunk_by(|first, second| first.label == second.label) {
            labels.push((group[0].label.clone(), y + thickness * group.len() as f64 / 2.0));
            for bar in group {
                placed.push((bar.clone(), y));
                y += thickness;
            }
            y += if is_grouped || bars.len() <= FEW_BARS { ROW_GAP } else { 1.0 };
        }
        Self { title, scale, mark, thickness, height: y, labels, bars: placed }
    }

    /// Equal values are spread across the bar, so that each shows.
    fn dots(&self, bar: &Bar) -> Vec<(i32, f64)> {
        let mut places = Vec::from_iter(bar.dots.iter().map(|&dot| self.scale.x(dot).round() as i32));
        places.sort_unstable();
        let y = |index: usize, count: usize| (self.thickness - GAP) * index as f64 / (count + 1) as f64;
        let stacks = places.chunk_by(|a, b| a == b);
        stacks.flat_map(|same| (1..=same.len()).map(|index| (same[0], y(index, same.len())))).collect()
    }
}
