//! What the network makes of all that one camera saw.

use posewright_core::Frame;
use posewright_core::stats::smoothstep;

use crate::body::HEEL;
use crate::estimate::Estimate;
use crate::lens::Lens;
use crate::self_calibration::SelfCalibration;
use crate::sighting::Sighting;
use crate::{LiftOptions, recurrence};

/// This many frames show a picture's shape.
const MOST_SAMPLES: usize = 200;
/// A line of sight comes to be believed between these visibilities, and ceases to between these metres from the joint.
const SEEN: (f32, f32) = (0.5, 0.9);
const STRAY: (f32, f32) = (0.08, 0.15);

pub(crate) struct SingleView<'a> {
    pub frames: &'a [Frame],
    pub dt: f32,
    pub lens: Lens,
    pub sightings: Vec<Option<Sighting>>,
    /// In the camera's axes.
    pub estimates: Vec<Option<Estimate>>,
}

impl<'a> SingleView<'a> {
    /// With no trust in the camera, and with what that shows of it.
    pub fn self_calibrated(frames: &'a [Frame], dt: f32, options: &LiftOptions) -> (Self, SelfCalibration) {
        let samples: Vec<&Frame> = frames.iter().step_by(frames.len().div_ceil(MOST_SAMPLES).max(1)).collect();
        let view = Self::new(frames, dt, Lens::of(&samples, options), false);
        let mut calibration = SelfCalibration::default();
        for estimate in &view.estimates {
            calibration.step(estimate.as_ref(), view.lens.focal, dt, f32::INFINITY);
        }
        (view, calibration)
    }

    pub fn new(frames: &'a [Frame], dt: f32, lens: Lens, is_steady: bool) -> Self {
        let sightings: Vec<_> = frames.iter().map(|frame| Sighting::of(frame, &lens)).collect();
        Self { frames, dt, lens, estimates: recurrence::of_take(&sightings, dt, is_steady), sightings }
    }

    /// At these seconds from its first frame, if the frames on both sides show anyone.
    pub fn at(&self, time: f32) -> Option<Estimate> {
        self.between(time, |frame| *self.estimates.get(frame)?)
    }

    /// The same, with each joint that was well seen on its line of sight, which another view can cross.
    pub fn sighted(&self, time: f32) -> Option<Estimate> {
        self.between(time, |frame| {
            let (mut estimate, sighting) = self.estimates.get(frame)?.zip(self.sightings[frame].as_ref())?;
            for point in (0..HEEL).filter(|&point| self.lens.shows(sighting.tangents[point])) {
                let place = estimate.hips + estimate.points[point];
                let way = sighting.tangents[point].extend(1.0) * place.z - place;
                let belief =
                    smoothstep(SEEN.0, SEEN.1, sighting.visibility[point]) * smoothstep(STRAY.1, STRAY.0, way.length());
                estimate.points[point] += way * belief;
            }
            Some(estimate)
        })
    }

    /// Makes it what would have been made of the picture's mirror image.
    pub fn mirror(&mut self) {
        self.lens = self.lens.mirrored();
        self.sightings.iter_mut().flatten().for_each(|sighting| *sighting = sighting.mirrored());
        self.estimates.iter_mut().flatten().for_each(|estimate| *estimate = estimate.mirrored());
    }

    fn between(&self, time: f32, of: impl Fn(usize) -> Option<Estimate>) -> Option<Estimate> {
        let index = Some(time / self.dt + 1e-3).filter(|&index| index >= 0.0)?;
        let before = of(index as usize)?;
        if index.fract() < 2e-3 { Some(before) } else { Some(before.lerp(&of(index as usize + 1)?, index.fract())) }
    }
}
