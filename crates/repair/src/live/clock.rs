//! Turns frames that come at any times into even steps, without waiting for later ones.

use posewright_core::{Frame, Landmark};

/// A frame within this share of a step from a step's time stands for that step.
const ON_TIME: f64 = 0.2;
/// A longer pause, in seconds or in steps if that is more, is a gap in the recording and is not bridged.
const LONGEST_BRIDGE: (f64, f64) = (0.35, 2.5);

#[derive(Debug, Clone)]
pub(super) struct Clock {
    frame_time: f64,
    /// The time of the first step, and the steps given since.
    start: f64,
    steps: u64,
    /// The last two frames, with their times.
    latest: Option<[(f64, Frame); 2]>,
}

impl Clock {
    pub fn new(frame_time: f64) -> Self {
        Self { frame_time, start: 0.0, steps: 0, latest: None }
    }

    /// Takes a frame. After a time that falls, is not finite or is over `longest_pause` seconds on, steps start afresh.
    pub fn push(&mut self, time: f64, frame: &Frame, longest_pause: f64) {
        match &mut self.latest {
            Some([before, last]) if (0.0..=longest_pause).contains(&(time - last.0)) => {
                *before = std::mem::replace(last, (time, *frame));
            }
            _ => {
                let time = if time.is_finite() { time } else { f64::MIN };
                (self.start, self.steps, self.latest) = (time, 0, Some([(time, *frame); 2]));
            }
        }
    }

    /// The next step that the frames so far reach, if there is one.
    pub fn pop(&mut self) -> Option<Frame> {
        let [(from, before), (to, last)] = self.latest.as_ref()?;
        let early = (to - self.start) - self.steps as f64 * self.frame_time;
        if early < -ON_TIME * self.frame_time {
            return None;
        }
        self.steps += 1;
        if early <= ON_TIME * self.frame_time {
            return Some(*last);
        }
        if to - from > LONGEST_BRIDGE.0.max(LONGEST_BRIDGE.1 * self.frame_time) {
            return Some(Frame::default());
        }
        let share = (early / (to - from)).min(1.0) as f32;
        let mut frame = if share > 0.5 { *before } else { *last };
        for &landmark in Landmark::ALL {
            let between = last.points[landmark].lerp(before.points[landmark], share);
            if between.is_finite() {
                frame.points[landmark] = between;
            }
        }
        Some(frame)
    }
}
