//! Makes a sender's times rise steadily from zero.

use posewright_core::clock::usual_frame_time;

/// A time that falls by more than this many seconds is a sender that has started again, not a late frame.
pub(crate) const LATEST: f64 = 1.0;
/// A longer leap forward, in seconds, is a clock that was set. A few such pauses would fill a clip.
const LONGEST_PAUSE: f64 = 3600.0;
/// A clock whose every step is longer than this counts something other than seconds, such as milliseconds.
const LONGEST_STEP: f64 = 10.0;
/// After this many late frames in a row, it is the time that they are compared with that was wrong.
pub(crate) const MOST_LATE: u32 = 10;
/// The frames that show a stream's rate.
const TIMED_FRAMES: usize = 16;

#[derive(Debug, Clone, Default)]
pub(crate) struct Timeline {
    /// The sender's time of the last frame that was taken.
    sent: Option<f64>,
    now: f64,
    late: u32,
    first_times: Vec<f64>,
    /// Whether the sender's clock is known to count seconds, so that a long step of it is a pause.
    pub counts_seconds: bool,
}

impl Timeline {
    /// Takes a frame's time, and gives the seconds since the last. A late or repeated frame has none.
    pub fn advance(&mut self, time: f64, frame_time: f64) -> Option<f64> {
        let step = match self.sent.map(|sent| time - sent) {
            None => 0.0,
            Some(step) if step > 0.0 && step <= if self.counts_seconds { LONGEST_PAUSE } else { LONGEST_STEP } => {
                self.counts_seconds = true;
                step
            }
            Some(step) if (-LATEST..=0.0).contains(&step) && self.late < MOST_LATE => {
                self.late += 1;
                return None;
            }
            // A clock that is stuck stays in doubt, so that every frame counts until it moves.
            Some(0.0) => {
                self.now += frame_time;
                return Some(frame_time);
            }
            Some(_) => frame_time,
        };
        (self.sent, self.late) = (Some(time), 0);
        self.now += step;
        Some(step)
    }

    /// Seconds since the first frame.
    pub fn now(&self) -> f64 {
        self.now
    }

    /// Call it for each frame. It answers once, when enough frames have come to show their rate.
    pub fn learn_frame_time(&mut self) -> Option<f64> {
        if self.first_times.len() == TIMED_FRAMES {
            return None;
        }
        self.first_times.push(self.now);
        (self.first_times.len() == TIMED_FRAMES).then(|| usual_frame_time(&self.first_times))
    }
}
