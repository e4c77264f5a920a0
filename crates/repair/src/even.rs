//! Takes and streams at even times, which is how every stage reads them.

use posewright_core::clock::{frame_count, usual_frame_time};
use posewright_core::{Frame, Landmark, Note, Setting, Take};
use posewright_motion::clock::{Clock, Step};

use crate::{RepairError, Repaired};

/// Live, the rate of an unevenly timed take is chosen from this many of its first frames.
const OPENING_FRAMES: usize = 12;
/// A frame within this share of a step from a step's time stands for that step.
const ON_TIME: f64 = 0.2;

/// One person's frames, evenly timed.
pub(crate) struct EvenFrames {
    pub frames: Vec<Frame>,
    pub frame_time: f64,
    was_uneven: bool,
}

impl EvenFrames {
    /// If `live`, the frames are those that a stream would step through.
    pub fn of(take: &Take, live: bool) -> Result<Self, RepairError> {
        // A camera's view is lifted, in the place of the tracker's own guess at its depth.
        let view = take.view();
        let take = view.as_deref().unwrap_or(take);
        if let Some(frame_time) = take.even_frame_time() {
            return Ok(Self { frames: take.frames().collect(), frame_time, was_uneven: false });
        }
        if !live {
            let frame_time = take.usual_frame_time();
            return Ok(Self { frames: take.resampled(frame_time)?.frames().collect(), frame_time, was_uneven: true });
        }
        take.check_pauses()?;
        let frame_time = usual_frame_time(&take.times()[..take.frame_count().min(OPENING_FRAMES)]);
        frame_count(take.duration(), frame_time, 1)?;
        let (mut resampler, mut frames) = (Resampler::new(frame_time), Vec::new());
        for (&time, frame) in take.times().iter().zip(take.frames()) {
            resampler.push(time, &frame, f64::INFINITY);
            frames.extend(std::iter::from_fn(|| resampler.pop()));
        }
        Ok(Self { frames, frame_time, was_uneven: true })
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

/// A stream's frames at the even steps of the live clock.
#[derive(Debug, Clone)]
pub(crate) struct Resampler {
    steps: Clock,
    before: Frame,
    latest: Frame,
}

impl Resampler {
    pub fn new(frame_time: f64) -> Self {
        Self { steps: Clock::new(frame_time, ON_TIME), before: Frame::default(), latest: Frame::default() }
    }

    /// Takes a frame. After a time that falls, is not finite or is over `longest_pause` seconds on, steps start afresh.
    pub fn push(&mut self, time: f64, frame: &Frame, longest_pause: f64) {
        self.steps.push(time, longest_pause);
        self.before = std::mem::replace(&mut self.latest, *frame);
    }

    /// The next step that the frames so far reach, if there is one. In a pause, nobody is seen.
    pub fn pop(&mut self) -> Option<Frame> {
        let share = match self.steps.pop()? {
            Step::Latest => return Some(self.latest),
            Step::Pause(_) => return Some(Frame::default()),
            Step::Between(share) => share,
        };
        let mut frame = if share < 0.5 { self.before } else { self.latest };
        for &landmark in Landmark::ALL {
            let between = self.before.points[landmark].lerp(self.latest.points[landmark], share);
            if between.is_finite() {
                frame.points[landmark] = between;
            }
        }
        Some(frame)
    }
}
