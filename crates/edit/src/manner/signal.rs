//! Curves with one value for each frame: their bands, their local size, and smooth bounds on them.

use std::ops::Range;

use glam::Vec3;
use posewright_motion::fourier::Fft;
use posewright_motion::smooth::{self, Linear};

use crate::frequency::{Bands, filtered};

/// The seconds to either side over which a curve's local size is taken: about one repetition.
const SIZE_TIME: f32 = 0.6;

/// Works on curves whose values are `frame_time` seconds apart.
#[derive(Debug, Clone, Copy)]
pub(super) struct Filters {
    pub frame_time: f32,
}

impl Filters {
    /// The nearest whole number of frames.
    pub fn frames(self, seconds: f32) -> usize {
        (seconds / self.frame_time).round() as usize
    }

    /// The waves of `values` between two frequencies, in hertz, about zero.
    pub fn band(self, values: &[f32], (low, high): (f32, f32)) -> Vec<f32> {
        let Ok(bands) = Bands::band_pass(low.into(), high.into()) else { return vec![0.0; values.len()] };
        let mean = values.iter().map(|&value| f64::from(value)).sum::<f64>() / values.len() as f64;
        let centred: Vec<f64> = values.iter().map(|&value| f64::from(value) - mean).collect();
        let gain = |cycles: f64| bands.gain_at(cycles / f64::from(self.frame_time));
        let waves = filtered(&mut Fft::default(), &centred, self.frames(2.0 / low), &gain);
        waves.into_iter().map(|value| value as f32).collect()
    }

    /// The same, axis by axis.
    pub fn band_of_path(self, path: &[Vec3], hertz: (f32, f32)) -> Vec<Vec3> {
        let [x, y, z] =
            [0, 1, 2].map(|axis| self.band(&path.iter().map(|place| place[axis]).collect::<Vec<_>>(), hertz));
        (0..path.len()).map(|frame| Vec3::new(x[frame], y[frame], z[frame])).collect()
    }

    /// A weighted mean over `seconds` to either side.
    pub fn blur<T: Linear>(self, mut values: Vec<T>, seconds: f32) -> Vec<T> {
        // Weights that fall evenly to nothing over that time have this deviation.
        smooth::blur(&mut values, seconds / self.frame_time / 6.0_f32.sqrt());
        values
    }

    /// The local root mean square.
    pub fn size(self, values: impl IntoIterator<Item = f32>) -> Vec<f32> {
        let squares: Vec<f32> = values.into_iter().map(|value| value * value).collect();
        self.blur(squares, SIZE_TIME).into_iter().map(|square| square.max(0.0).sqrt()).collect()
    }

    /// A smooth curve that is under neither `values` nor zero, and takes about `seconds` to rise or fall.
    pub fn cover(self, values: &[f32], seconds: f32) -> Vec<f32> {
        // Once would leave corners, which show as jerks.
        let radius = self.frames(seconds / 4.0).min(values.len());
        smooth::cover(&smooth::cover(values, radius), radius)
    }
}

/// The share of a gain that a motion of this `size` gets: half at the size `half`.
///
/// Children enlarge what adults keep small. A motion that is large already, as the highest jump is, they do not.
pub(super) fn headroom(size: f32, half: f32) -> f32 {
    1.0 / (1.0 + (size / half).powi(2))
}

/// `change` while it is small, and never as much as `room` either way.
pub(super) fn within(change: f32, room: f32) -> f32 {
    if room > 1e-6 { room * (change / room).tanh() } else { 0.0 }
}

/// Replaces the values in each of `spans` with the straight line from its first to its last.
pub(super) fn straighten<T: Linear>(values: &mut [T], spans: &[Range<usize>]) {
    for span in spans {
        let (first, last) = (values[span.start], values[span.end - 1]);
        for frame in span.clone() {
            let share = (frame - span.start) as f32 / (span.len() - 1).max(1) as f32;
            values[frame] = first * (1.0 - share) + last * share;
        }
    }
}
