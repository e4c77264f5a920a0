//! Steadies a face's expressions, and eases them to neutral where the face is lost.

use posewright_core::clock::Between;
use posewright_core::{Clip, Curves, ModelError, Property, Weights};
use posewright_motion::smooth::decay;

/// A weight follows its readings with this half-life in seconds, which a change of the second size halves.
/// So shake is smoothed, and a blink of a single frame passes all but whole.
const LAG: (f32, f32) = (0.06, 0.07);
/// A lost face is held for this many seconds, and then relaxes with this half-life.
const LOST: (f32, f32) = (0.15, 0.12);
/// Readings that come back after a long loss are followed in full after this many seconds.
const RETURNING: f32 = 0.15;
/// A face's frames that are farther apart than this many seconds have a pause between them.
const LONGEST_STEP: f64 = 0.5;

/// One expression of a stream.
#[derive(Debug, Clone, Copy, Default)]
pub struct LiveWeight {
    value: Option<f32>,
    /// Seconds, which readings take away again.
    unseen: f32,
}

impl LiveWeight {
    /// The weight for a `reading`, which is NaN if the face is lost, `dt` seconds after the last.
    pub fn step(&mut self, reading: f32, dt: f32) -> f32 {
        let last = self.value.unwrap_or(if reading.is_nan() { 0.0 } else { reading });
        self.unseen = (self.unseen + if reading.is_nan() { dt } else { -dt }).clamp(0.0, LOST.0 + RETURNING);
        let absence = ((self.unseen - LOST.0) / RETURNING).max(0.0);
        *self.value.insert(if reading.is_nan() {
            last * decay(dt * absence, LOST.1)
        } else {
            let lag = LAG.0 / (1.0 + ((reading - last) / LAG.1).powi(2));
            last + (reading - last) * (1.0 - decay(dt, lag)) * (1.0 - absence)
        })
    }
}

/// `clip` with a face whose frames are at these `times`, in seconds from its start. Unless it is `live`, the filter
/// runs both ways, and so has no delay.
pub fn with_face(clip: Clip, times: &[f64], face: &Weights, live: bool) -> Result<Clip, ModelError> {
    let (step, mut curves): (f64, Curves) = (clip.frame_time(), clip.curves().clone());
    for (name, weights) in face {
        let reading = |frame: usize| {
            let time = frame as f64 * step;
            let at = Between::at_time(times, time);
            let is_near = (times[at.nearest()] - time).abs() < LONGEST_STEP / 2.0;
            // Of a face that has more frames than the clip, the peak of a blink is kept.
            let within = times.partition_point(|&own| own < time - step / 2.0)
                ..times.partition_point(|&own| own < time + step / 2.0);
            let peak = weights[within].iter().copied().filter(|_| name.contains("Blink")).fold(f32::NAN, f32::max);
            let between = weights[at.before] + (weights[at.after] - weights[at.before]) * at.share;
            [peak, between, weights[at.nearest()]].into_iter().find(|it| is_near && it.is_finite()).unwrap_or(f32::NAN)
        };
        let readings: Vec<f32> = (0..clip.frame_count()).map(reading).collect();
        let (mut forwards, mut backwards) = (LiveWeight::default(), LiveWeight::default());
        let mut values: Vec<f32> = readings.iter().map(|&reading| forwards.step(reading, step as f32)).collect();
        for (value, &reading) in values.iter_mut().zip(&readings).rev().filter(|_| !live) {
            *value = value.midpoint(backwards.step(reading, step as f32));
        }
        curves.insert(Property::Weight(name.clone()), values.into());
    }
    clip.with_curves(curves)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filtered(readings: impl IntoIterator<Item = f32>) -> Vec<f32> {
        let mut weight = LiveWeight::default();
        readings.into_iter().map(|reading| weight.step(reading, 1.0 / 30.0)).collect()
    }

    #[test]
    fn shake_goes_and_a_blink_of_one_frame_stays() {
        let values = filtered((0..40).map(|frame| if frame == 30 { 1.0 } else { 0.04 * (frame % 2) as f32 }));
        assert!((values[20] - values[21]).abs() < 0.015);
        assert!(values[30] > 0.98 && values[31] < 0.06);
    }

    #[test]
    fn a_lost_face_eases_to_neutral_and_back() {
        let values = filtered((0..70).map(|frame| if (5..50).contains(&frame) { f32::NAN } else { 1.0 }));
        assert!(values[7] > 0.99 && values[49] < 0.01 && values[60] > 0.95);
        assert!(values.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 0.4));
    }
}
