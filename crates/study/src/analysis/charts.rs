//! Bar charts as SVG. The bars lie flat, so names stay readable however many there are.

use std::collections::BTreeMap;

use posewright_render::escaped;

/// In the drawing's units, which are about a pixel.
const WIDTH: f64 = 500.0;
const LEFT: f64 = 120.0;
const PLOT: f64 = 325.0;
const TOP: f64 = 22.0;
const ROW_GAP: f64 = 10.0;
/// A chart of this many bars or fewer has thick ones.
const FEW_BARS: usize = 8;
/// In letters. The whole name is in the tooltip.
const LONGEST_LABEL: usize = 18;

#[derive(Debug, Clone, Copy)]
pub enum Scale {
    Share,
    Confidence,
}

impl Scale {
    /// The two ends, and the number of steps between them.
    fn extent(self) -> (f64, f64, u32) {
        match self {
            Self::Share => (0.0, 1.0, 4),
            Self::Confidence => (1.0, 7.0, 6),
        }
    }

    fn x(self, value: f64) -> f64 {
        let (low, high, _) = self.extent();
        LEFT + PLOT * ((value - low) / (high - low)).clamp(0.0, 1.0)
    }

    fn label(self, value: f64, decimals: usize) -> String {
        match self {
            Self::Share => format!("{:.decimals$}%", 100.0 * value),
            Self::Confidence => format!("{value:.decimals$}"),
        }
    }
}

pub struct Bar<'a> {
    /// Neighbours with the same label are drawn as one group.
    pub label: String,
    /// For the tooltip.
    pub name: String,
    /// The CSS class that colours it.
    pub class: String,
    pub value: f64,
    pub interval: Option<(f64, f64)>,
    /// Single participants' values.
    pub dots: &'a [f64],
}

/// `mark` is a value to draw a dashed line at.
pub fn bars(title: &str, bars: &[Bar], scale: Scale, mark: Option<f64>) -> String {
    let thickness = if bars.len() <= FEW_BARS { 28.0 } else { 13.0 };
    let (mut body, mut y) = (String::new(), TOP + ROW_GAP / 2.0);
    let is_grouped = bars.windows(2).any(|pair| pair[0].label == pair[1].label);
    for group in bars.chunk_by(|first, second| first.label == second.label) {
        let (label, middle) = (shortened(&group[0].label), y + thickness * group.len() as f64 / 2.0);
        body += &format!(r#"<text class="name" x="{}" y="{middle}">{}</text>"#, LEFT - 8.0, escaped(&label));
        for one in group {
            body += &bar(one, scale, y, thickness);
            y += thickness;
        }
        y += if is_grouped || bars.len() <= FEW_BARS { ROW_GAP } else { 1.0 };
    }
    let title = escaped(title);
    let mut svg = format!(r#"<svg viewBox="0 0 {WIDTH} {y}" role="img" aria-label="{title}">"#);
    let (low, high, steps) = scale.extent();
    for value in (0..=steps).map(|step| low + (high - low) * f64::from(step) / f64::from(steps)) {
        let (x, label) = (scale.x(value), scale.label(value, 0));
        svg += &format!(
            r#"<path class="grid" d="M{x:.1} {TOP}V{y}"/><text class="tick" x="{x:.1}" y="10">{label}</text>"#
        );
    }
    svg += &body;
    svg.extend(mark.map(|value| format!(r#"<path class="mark" d="M{:.1} {TOP}V{y}"/>"#, scale.x(value))));
    svg + "</svg>\n"
}

fn bar(bar: &Bar, scale: Scale, top: f64, thickness: f64) -> String {
    let (middle, value) = (top + thickness / 2.0, scale.label(bar.value, 1));
    let mut svg = format!(
        r#"<g class="{}"><title>{}: {value}</title><rect x="{LEFT}" y="{top}" width="{:.1}" height="{}"/>"#,
        bar.class,
        escaped(&bar.name),
        (scale.x(bar.value) - LEFT).max(1.0),
        thickness - 1.5,
    );
    // Equal values are spread across the bar, so that each shows.
    let mut stacks: BTreeMap<i32, u32> = BTreeMap::new();
    bar.dots.iter().for_each(|&dot| *stacks.entry(scale.x(dot).round() as i32).or_default() += 1);
    for (x, count) in stacks {
        for index in 1..=count {
            let y = top + (thickness - 1.5) * f64::from(index) / f64::from(count + 1);
            svg += &format!(r#"<circle cx="{x}" cy="{y:.1}" r="1.8"/>"#);
        }
    }
    if let Some((low, high)) = bar.interval {
        let (low, high, y) = (scale.x(low), scale.x(high), middle - 3.75);
        svg += &format!(r#"<path class="interval" d="M{low:.1} {y}v6m0 -3H{high:.1}m0 -3v6"/>"#);
    }
    svg + &format!(r#"<text x="{WIDTH}" y="{middle}">{value}</text></g>"#) + "\n"
}

fn shortened(label: &str) -> String {
    if label.chars().count() <= LONGEST_LABEL {
        return label.to_owned();
    }
    label.chars().take(LONGEST_LABEL - 1).chain(['…']).collect()
}
