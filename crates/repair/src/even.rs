//! A take at even times, which is how every stage reads it.

use posewright_core::{Frame, Note, Setting, Take};

use crate::{RepairError, Repaired};

/// One person's frames, evenly timed.
pub(crate) struct Even {
    pub frames: Vec<Frame>,
    pub frame_time: f64,
    pub was_uneven: bool,
}

impl Even {
    pub fn resampled(take: &Take) -> Result<Self, RepairError> {
        let (frame_time, was_uneven) = (take.usual_frame_time(), take.even_frame_time().is_none());
        let frames = if was_uneven { take.resampled(frame_time)?.frames().collect() } else { take.frames().collect() };
        Ok(Self { frames, frame_time, was_uneven })
    }

    /// Gives `result` the face of the `take` that it was made from, and says if that was resampled.
    pub fn finished(&self, mut result: Repaired, take: &Take, live: bool) -> Result<Repaired, RepairError> {
        let times: Vec<f64> = take.times().iter().map(|time| time - take.times()[0]).collect();
        result.clip = crate::with_face(result.clip, &times, take.face(), live)?;
        if self.was_uneven {
            let text = format!("the frames are unevenly timed; resampled at {:.0} a second", 1.0 / self.frame_time);
            result.report.notes.insert(0, Note::guess(text, Setting::Fps));
        }
        Ok(result)
    }
}
