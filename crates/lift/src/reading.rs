//! What the network makes of all that one camera saw.

use posewright_core::Frame;

use crate::estimate::Estimate;
use crate::lens::Lens;
use crate::sighting::Sighting;
use crate::survey::Survey;
use crate::{LiftOptions, recurrence};

/// This many frames show a picture's shape.
const MOST_SAMPLES: usize = 200;

pub(crate) struct Reading<'a> {
    pub frames: &'a [Frame],
    pub dt: f32,
    pub lens: Lens,
    pub sightings: Vec<Option<Sighting>>,
    /// In the camera's axes.
    pub estimates: Vec<Option<Estimate>>,
}

impl<'a> Reading<'a> {
    /// With no trust in the camera, and with what that shows of it.
    pub fn surveyed(frames: &'a [Frame], dt: f32, options: &LiftOptions) -> (Self, Survey) {
        let samples: Vec<&Frame> = frames.iter().step_by(frames.len().div_ceil(MOST_SAMPLES).max(1)).collect();
        let (reading, mut survey) = (Self::new(frames, dt, Lens::of(&samples, options), false), Survey::default());
        reading
            .estimates
            .iter()
            .for_each(|estimate| survey.step(estimate.as_ref(), reading.lens.focal, dt, f32::INFINITY));
        (reading, survey)
    }

    pub fn new(frames: &'a [Frame], dt: f32, lens: Lens, is_steady: bool) -> Self {
        let sightings: Vec<_> = frames.iter().map(|frame| Sighting::of(frame, &lens)).collect();
        Self { frames, dt, lens, estimates: recurrence::of_take(&sightings, dt, is_steady), sightings }
    }

    /// At these seconds from its first frame, if the frames on both sides show anyone.
    pub fn at(&self, time: f32) -> Option<Estimate> {
        let index = Some(time / self.dt + 1e-3).filter(|&index| index >= 0.0)?;
        let before = self.estimates.get(index as usize)?.as_ref()?;
        if index.fract() < 2e-3 {
            Some(*before)
        } else {
            Some(before.lerp(self.estimates.get(index as usize + 1)?.as_ref()?, index.fract()))
        }
    }
}
