//! Turns frames that come at any times into even steps, without waiting for later ones.

use posewright_core::clock::longest_bridge;

/// What one step is made of.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Step {
    /// The latest frame, as it is.
    Latest,
    /// A blend, this share of the way from the frame before to the latest.
    Between(f32),
    /// As [`Self::Between`], but the two are too far apart to say what happened.
    Pause(f32),
}

/// The live counterpart of [`posewright_core::clock::Between`]. The caller keeps the last two frames.
#[derive(Debug, Clone)]
pub struct Clock {
    frame_time: f64,
    tolerance: f64,
    /// The time of the first step, and the steps given since.
    start: f64,
    steps: u64,
    /// The times of the last two frames.
    latest: Option<(f64, f64)>,
    /// Whether the latest frame has been a step already.
    is_spent: bool,
}

impl Clock {
    /// A frame within `tolerance` steps of a step's time stands for that step. A small one gives true times, and one over
    /// a half lets frames that jitter make one step each.
    pub fn new(frame_time: f64, tolerance: f64) -> Self {
        Self { frame_time, tolerance, start: 0.0, steps: 0, latest: None, is_spent: false }
    }

    /// Takes a frame's time. After one that falls, is not finite or is over `longest_pause` seconds on, steps start afresh.
    pub fn push(&mut self, time: f64, longest_pause: f64) {
        self.is_spent = false;
        match self.latest {
            Some((_, last)) if (0.0..=longest_pause).contains(&(time - last)) => self.latest = Some((last, time)),
            _ => {
                self.start = if time.is_finite() { time } else { f64::MIN };
                self.steps = 0;
                self.latest = Some((self.start, self.start));
            }
        }
    }

    /// The next step that the frames so far reach, if there is one.
    pub fn pop(&mut self) -> Option<Step> {
        let (from, to) = self.latest.filter(|_| !self.is_spent)?;
        let early = (to - self.start) - self.steps as f64 * self.frame_time;
        if early < -self.tolerance * self.frame_time {
            return None;
        }
        self.steps += 1;
        self.is_spent = early <= self.tolerance * self.frame_time;
        if self.is_spent {
            return Some(Step::Latest);
        }
        let share = 1.0 - (early / (to - from)).min(1.0) as f32;
        Some(if to - from > longest_bridge(self.frame_time) { Step::Pause(share) } else { Step::Between(share) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn steps(tolerance: f64, times: &[f64]) -> Vec<Vec<Step>> {
        let mut clock = Clock::new(1.0, tolerance);
        let of_frame = |&time: &f64| {
            clock.push(time, 10.0);
            std::iter::from_fn(|| clock.pop()).collect()
        };
        times.iter().map(of_frame).collect()
    }

    #[test]
    fn lost_frames_are_blended_pauses_are_named_and_a_leap_starts_afresh() {
        use Step::*;
        let made = steps(0.2, &[5.0, 5.5, 6.0, 8.0, 12.0, 99.0, f64::NAN]);
        assert_eq!(made[..4], [vec![Latest], vec![], vec![Latest], vec![Between(0.5), Latest]]);
        assert_eq!(made[4..], [vec![Pause(0.25), Pause(0.5), Pause(0.75), Latest], vec![Latest], vec![Latest]]);
    }

    #[test]
    fn with_a_wide_tolerance_each_jittering_frame_is_one_step() {
        assert!(steps(0.7, &[0.0, 1.6, 1.7, 2.5, 4.4, 5.0]).iter().all(|made| made == &[Step::Latest]));
    }
}
