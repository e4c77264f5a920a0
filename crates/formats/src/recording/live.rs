//! A layout laid over the points of a stream.

use glam::Vec3;
use posewright_core::stats::bounds;
use posewright_core::{Frame, Landmark, Measure, Note};

use super::confidence::{HIGHEST_STATE, LOWEST_PERCENT_PEAK, TRACKED};
use super::depth::{self, NoDepth};
use crate::layout::{self, Binding, PointSample, is_placed, no_such};
use crate::{ReadOptions, Result};

/// Fewer landmarks than this are no body.
const FEWEST_LANDMARKS: usize = 4;
/// A coordinate beyond this is a damaged number in any unit.
const FARTHEST: f32 = 1e7;

/// Turns a sensor's list of points into a [`Frame`], one frame at a time. It allocates only when it is made.
#[derive(Debug, Clone)]
pub struct LiveLayout {
    binding: Binding,
    unit: f32,
    measure: Measure,
    notes: Vec<Note>,
    /// The sensor's number for full confidence, as far as it has shown.
    sure: f32,
    positions: Vec<Vec3>,
    confidence: Vec<f32>,
}

impl LiveLayout {
    /// Chooses the layout as for a file, from the `options` and from one frame in which the body is seen.
    ///
    /// `names` has one name for each point, or is empty if the points are in a layout's own order.
    pub fn new(names: &[String], first: &[Vec3], options: &ReadOptions) -> Result<Self> {
        options.check()?;
        if first.is_empty() || !(names.is_empty() || names.len() == first.len()) {
            return Err(no_such(format!("there are {} points and {} names", first.len(), names.len())));
        }
        let numbers: Vec<String> = (0..first.len()).map(|point| point.to_string()).collect();
        let first: Vec<Vec3> = first.iter().map(|&point| usable(point)).collect();
        let (sample, mut notes) = (PointSample::new(&first, first.len()), Vec::new());
        let names = if names.is_empty() { &numbers } else { names };
        let binding = layout::bind(names, &sample, options.layout.as_deref(), &mut notes)?;
        if binding.landmarks.iter().flatten().count() < FEWEST_LANDMARKS {
            return Err(no_such(format!("the {} points are not a body in any known layout", first.len())));
        }
        let measure = match options.unit {
            Some(_) => Measure::Metres,
            None if first.iter().all(|point| point.is_nan() || point.z == 0.0) => {
                depth::flat_measure(&sample, NoDepth::Absent, &mut notes)?
            }
            None => depth::pictured(&sample, &binding, &mut notes),
        };
        let (count, unit) = (binding.landmarks.len(), options.unit.unwrap_or(1.0));
        let (positions, confidence) = (vec![Vec3::NAN; count], vec![1.0; count]);
        Ok(Self { binding, unit, measure, notes, sure: 1.0, positions, confidence })
    }

    /// Says, before any point has come, whether the layout that `options` names exists.
    pub fn check(options: &ReadOptions) -> Result<()> {
        options.check()?;
        options.layout.as_deref().map_or(Ok(()), layout::check_exists)
    }

    /// How many points the sensor gives.
    pub fn point_count(&self) -> usize {
        self.binding.matches.len()
    }

    /// Whether the sensor gives `landmark`, or it can be derived.
    pub fn has(&self, landmark: Landmark) -> bool {
        self.binding.find(landmark).is_some()
    }

    /// What the numbers of its frames mean.
    pub fn measure(&self) -> Measure {
        self.measure
    }

    /// What was guessed.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// A point that is absent, not finite or a sensor's 0, 0, 0 is missing. `confidence` may be empty.
    pub fn frame(&mut self, positions: &[Vec3], confidence: &[f32]) -> Frame {
        let placed = positions.iter().map(|&point| usable(point)).filter(is_placed);
        let (low, high) = bounds(placed);
        let margin = (high - low).max_element() / 4.0;
        let is_centred = low.max_element() < margin && high.min_element() > -margin;
        self.sure = match confidence.iter().copied().fold(0.0, f32::max) {
            peak if peak == TRACKED || peak == HIGHEST_STATE => self.sure.max(TRACKED),
            LOWEST_PERCENT_PEAK..=100.0 => 100.0,
            _ => self.sure,
        };
        for point in 0..self.point_count() {
            let at = positions.get(point).map_or(Vec3::NAN, |&at| usable(at));
            let is_root = self.binding.landmarks[point]
                .map_or(point == 0, |landmark| matches!(landmark, Landmark::Hips | Landmark::Spine));
            let is_lost = at == Vec3::ZERO && !(is_root && is_centred);
            self.positions[point] = if is_lost { Vec3::NAN } else { at * self.unit };
            self.confidence[point] = confidence.get(point).map_or(1.0, |value| value / self.sure);
        }
        self.binding.derive_in_place(&mut self.positions, &mut self.confidence);
        let mut frame = Frame::default();
        for (point, landmark) in self.binding.landmarks.iter().enumerate() {
            if let Some(landmark) = *landmark {
                frame.set(landmark, self.positions[point], self.confidence[point]);
            }
        }
        frame
    }
}

fn usable(point: Vec3) -> Vec3 {
    if point.is_finite() && point.abs().max_element() < FARTHEST { point } else { Vec3::NAN }
}
