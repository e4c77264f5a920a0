//! A repaired take in the numbers of the file that it came from.

use glam::Vec3;
use posewright_core::{JointState, Take};

use super::Recording;
use crate::{FormatError, FormatErrorKind, ReadOptions};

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
}

impl<'a> Replacement<'a> {
    /// Chooses the person as [`super::interpret`] does, and checks that `restored` has the recording's shape.
    pub fn new(recording: &Recording, options: &ReadOptions, restored: &'a Restored) -> Result<Self, FormatError> {
        let (frames, width) = (restored.take.frame_count(), restored.take.names().len());
        if frames != recording.times.len() || width < recording.names.len() || restored.states.len() != frames * width {
            let cause = "the repaired take does not have the file's frames and points";
            return Err(FormatError::new(FormatErrorKind::Options, cause, "give the file that it was read from"));
        }
        let metres_per_unit = recording.stated_unit(options).unwrap_or(1.0);
        Ok(Self { restored, people: recording.choose(options)?.by_frame, metres_per_unit })
    }

    /// Which of the recording's people was read in this frame. It changes where a tracker gave one person a new id.
    pub fn person(&self, frame: usize) -> usize {
        self.people[frame]
    }

    /// The new position in the file's own numbers, or `None` where the old one is to stay.
    pub fn position(&self, frame: usize, point: usize) -> Option<Vec3> {
        Some(self.restored.take.positions(frame)[point] / self.metres_per_unit).filter(|point| point.is_finite())
    }

    /// What repair did to the sample.
    pub fn state(&self, frame: usize, point: usize) -> JointState {
        self.restored.states[frame * self.restored.take.names().len() + point]
    }
}
