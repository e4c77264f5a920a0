//! Frames from a camera, through the tracker.

use posewright::Error;
use posewright_core::Measure;
use posewright_vision::{Camera, Frame, Tracker};
use serde_json::Map;

use super::job::Job;
use super::queue::POLL;
use crate::PipelineOptions;

/// A camera and the tracker of its performer.
pub struct Filming {
    camera: Camera,
    tracker: Tracker,
    frame: Frame,
}

impl Filming {
    /// Starts the camera with this number or name. `options` choose the model and the person.
    pub fn new(camera: &str, options: &PipelineOptions) -> Result<Self, Error> {
        let tracker = Tracker::new(posewright::internal::tracking_of(&options.read)?, options.read.person.as_deref())?;
        Ok(Self { camera: Camera::open(camera)?, tracker, frame: Frame::default() })
    }

    /// Waits for the next frame. False if the camera has no more, or if `is_over` first.
    fn next(&mut self, is_over: &dyn Fn() -> bool) -> Result<bool, Error> {
        while !is_over() {
            match self.camera.read(&mut self.frame, POLL) {
                Ok(Some(false)) => {}
                Ok(read) => return Ok(read.is_some()),
                // Ctrl-C ends ffmpeg too.
                Err(_) if is_over() => {}
                Err(error) => return Err(error.into()),
            }
        }
        Ok(false)
    }

    /// Tells `options` what the points will mean, which takes a first picture.
    pub(super) fn describe(&mut self, options: &mut PipelineOptions, is_over: &dyn Fn() -> bool) -> Result<(), Error> {
        let solve = &mut options.repair.solve;
        if self.next(is_over)? {
            solve.camera.size = Some([self.frame.size().0 as u32, self.frame.size().1 as u32]);
        }
        solve.measure = Measure::Tracked;
        Ok(())
    }

    pub(super) fn film(&mut self, job: &mut Job) -> Result<(), Error> {
        while !job.is_over() {
            let sighting = self.tracker.track(&self.frame);
            let is_taken = job.pipeline.step_sighting(self.frame.time, sighting.as_ref(), self.frame.size())?.is_some();
            job.deliver(is_taken, &Map::new());
            if !self.next(&|| job.is_over())? {
                break;
            }
        }
        Ok(())
    }
}
