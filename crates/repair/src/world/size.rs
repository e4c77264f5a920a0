//! Finds the unit of length from the size of the body.

use posewright_core::stats::median_of;
use posewright_core::{ADULT_LEG, Measure, Note, Points, Remedy, Segment, Setting};

use crate::SolveOptions;
use crate::body::{ADULT_SHOULDERS, ADULT_TRUNK};

/// The units that sensors use, in metres.
const UNITS: [(f32, &str); 4] = [(1.0, "metres"), (0.01, "centimetres"), (0.001, "millimetres"), (0.0254, "inches")];
/// The stature of the adult that sizes are measured against, in metres.
const ADULT_HEIGHT: f32 = 1.72;
/// People's sizes over that adult's, from a child of three up. The ratio is under 2.54, so inches are never centimetres.
const HUMAN_SIZES: std::ops::Range<f32> = 0.53..1.34;

/// How the length of the sensor's unit was settled.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum UnitGuess {
    /// By the file or the user, or it is the metre.
    Plain,
    Named(&'static str),
    /// No usual unit gives a human, so the body is made an adult.
    Arbitrary,
}

impl UnitGuess {
    pub fn note(self) -> Option<Note> {
        match self {
            Self::Plain => None,
            Self::Named(name) => {
                Some(Note::guess(format!("the body's size says that the points are in {name}"), Setting::Unit))
            }
            Self::Arbitrary => {
                let text = format!("no usual unit gives a body of human size, so it was made {ADULT_HEIGHT} m tall");
                Some(Note::guess(text, Setting::Unit).with(Remedy::Give(Setting::Height)))
            }
        }
    }
}

/// The body's size over an adult's, were the points in metres.
pub(super) fn body_size(samples: &[Points]) -> Option<f32> {
    let usual = |segments: &[Segment]| {
        let lengths = samples.iter().flat_map(|points| segments.iter().map(|segment| segment.vector(points).length()));
        median_of(lengths).filter(|&length| length > 0.0)
    };
    let thigh = usual(&[Segment::LeftThigh, Segment::RightThigh]);
    let leg = thigh.zip(usual(&[Segment::LeftShin, Segment::RightShin])).map(|(thigh, shin)| thigh + shin);
    match (usual(&[Segment::Trunk]), leg) {
        (Some(trunk), Some(leg)) => Some((trunk + leg) / (ADULT_TRUNK + ADULT_LEG)),
        (Some(trunk), None) => Some(trunk / ADULT_TRUNK),
        (None, Some(leg)) => Some(leg / ADULT_LEG),
        (None, None) => usual(&[Segment::Shoulders]).map(|width| width / ADULT_SHOULDERS),
    }
}

/// The metres in one unit, for a body of this `size` in the sensor's numbers.
pub(super) fn unit(size: Option<f32>, options: &SolveOptions) -> (f32, UnitGuess) {
    let Some(size) = size else { return (1.0, UnitGuess::Plain) };
    if let Some(height) = options.height {
        return (height / ADULT_HEIGHT / size, UnitGuess::Plain);
    }
    match UNITS.into_iter().find(|unit| HUMAN_SIZES.contains(&(size * unit.0))) {
        _ if options.measure == Measure::Metres => (1.0, UnitGuess::Plain),
        Some((1.0, _)) => (1.0, UnitGuess::Plain),
        Some((metres, name)) => (metres, UnitGuess::Named(name)),
        None => (1.0 / size, UnitGuess::Arbitrary),
    }
}
