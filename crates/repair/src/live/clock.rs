//! A sensor's frames at the even steps of the live clock.

use posewright_core::{Frame, Landmark};
use posewright_motion::clock::{Clock as StepClock, Step};

/// A frame within this share of a step from a step's time stands for that step.
const ON_TIME: f64 = 0.2;

#[derive(Debug, Clone)]
pub(super) struct Clock {
    steps: StepClock,
    before: Frame,
    latest: Frame,
}

impl Clock {
    pub fn new(frame_time: f64) -> Self {
        Self { steps: StepClock::new(frame_time, ON_TIME), before: Frame::default(), latest: Frame::default() }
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
