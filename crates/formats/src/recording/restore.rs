//! A repaired take in the numbers of the file that it came from.

use glam::Vec3;
use posewright_core::{JointState, Measure, Take};

use super::Recording;
use crate::{FormatError, FormatErrorKind, ReadOptions, Result};

/// A repaired take, ready to be written into the file that it came from.
#[derive(Debug, Clone, PartialEq)]
pub struct Restored {
    /// It has the points, frames, space and unit of the take that was read.
    pub take: Take,
    /// One for each point, frame after frame.
    pub states: Vec<JointState>,
}

/// What a container's `rewrite` puts in place of the old positions. Indices are those of the recording.
pub(crate) struct Replacement<'a> {
    restored: &'a Restored,
    people: Vec<usize>,
    metres_per_unit: f32,
    /// For points with no depth, the third number that the file has for each: a score, or nothing.
    thirds: Option<Vec<Vec<f32>>>,
}

impl<'a> Replacement<'a> {
    /// Chooses the person as [`super::interpret`] does, and checks that `restored` has the recording's shape.
    pub fn new(recording: &Recording, options: &ReadOptions, restored: &'a Restored) -> Result<Self> {
        let (frames, width) = (restored.take.frame_count(), restored.take.names().len());
        if frames != recording.times.len() || width < recording.names.len() || restored.states.len() != frames * width {
            let cause = "the repaired take does not have the file's frames and points";
            return Err(FormatError::new(FormatErrorKind::Options, cause, "give the file that it was read from"));
        }
        let is_flat = matches!(restored.take.measure(), Measure::Flat | Measure::Pixels);
        let metres_per_unit = recording.stated_unit(options).filter(|_| !is_flat).unwrap_or(1.0);
        let (people, points) = (recording.choose(options)?.by_frame, recording.names.len());
        let thirds = |(frame, &person): (usize, &usize)| {
            let own = &recording.people[person].positions[frame * points..][..points];
            own.iter().map(|point| if point.z.is_finite() { point.z } else { 0.0 }).collect()
        };
        let thirds = is_flat.then(|| people.iter().enumerate().map(thirds).collect());
        Ok(Self { restored, people, metres_per_unit, thirds })
    }

    /// Which of the recording's people was read in this frame. It changes where a tracker gave one person a new id.
    pub fn person(&self, frame: usize) -> usize {
        self.people[frame]
    }

    /// The new position in the file's own numbers, or `None` where the old one is to stay.
    pub fn position(&self, frame: usize, point: usize) -> Option<Vec3> {
        let position = self.restored.take.positions(frame)[point] / self.metres_per_unit;
        let third = self.thirds.as_ref().and_then(|thirds| thirds[frame].get(point).copied());
        Some(position.with_z(third.unwrap_or(position.z))).filter(|point| point.is_finite())
    }

    /// Whether the points have no depth.
    pub fn is_flat(&self) -> bool {
        self.thirds.is_some()
    }

    /// What repair did to the sample.
    pub fn state(&self, frame: usize, point: usize) -> JointState {
        self.restored.states[frame * self.restored.take.names().len() + point]
    }
}
