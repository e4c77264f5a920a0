//! Frames and times: the rate of a run of frames, and where a moment falls among them. All resampling goes through this.

use crate::{ModelError, limits, stats};

/// The frame rates of cameras and editors, in hertz.
const USUAL_RATES: [f64; 12] = [5.0, 10.0, 15.0, 20.0, 24.0, 25.0, 30.0, 50.0, 60.0, 90.0, 100.0, 120.0];
/// Times count as even while each lies within this share of a frame of its place. Whole milliseconds at 120 Hz do.
const EVEN_TOLERANCE: f64 = 0.15;
/// A longer step between frames, in seconds or in frames if that is more, is a pause and not a few dropped frames.
const LONGEST_BRIDGE: (f64, f64) = (0.35, 2.5);

/// A moment between two frames. Outside a run of frames, both are its first or its last.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Between {
    /// The frame at or before it.
    pub before: usize,
    /// The next frame.
    pub after: usize,
    /// How far it is from the one to the other, from 0 to 1.
    pub share: f32,
}

impl Between {
    /// At a fractional frame of `count` even ones, of which there is at least one.
    #[inline]
    pub fn at_index(index: f64, count: usize) -> Self {
        let at = index.clamp(0.0, (count - 1) as f64);
        Self { before: at as usize, after: (at as usize + 1).min(count - 1), share: (at - (at as usize) as f64) as f32 }
    }

    /// At `time` among `times`, which do not fall, and of which there is at least one.
    #[inline]
    pub fn at_time(times: &[f64], time: f64) -> Self {
        let next = times.partition_point(|&earlier| earlier <= time);
        let (before, after) = (next.saturating_sub(1), next.min(times.len() - 1));
        let span = times[after] - times[before];
        Self { before, after, share: if span > 0.0 { ((time - times[before]) / span) as f32 } else { 0.0 } }
    }

    /// The nearer of the two frames.
    #[inline]
    pub fn nearest(self) -> usize {
        if self.share < 0.5 { self.before } else { self.after }
    }
}

/// The number of frames, `frame_time` apart, that span `duration` seconds to within half a frame.
pub fn frame_count(duration: f64, frame_time: f64, joints: usize) -> Result<usize, ModelError> {
    if !(frame_time.is_finite() && frame_time > 0.0) {
        return Err(ModelError::FrameTime(frame_time));
    }
    let frames = (duration / frame_time).round() + 1.0;
    if !(1.0..=limits::frames_of(joints) as f64).contains(&frames) {
        return Err(ModelError::TooLong { seconds: duration, frames: frames as u64 });
    }
    Ok(frames as usize)
}

/// The longest step, in seconds, that is blended across in motion with this frame time.
pub fn longest_bridge(frame_time: f64) -> f64 {
    LONGEST_BRIDGE.0.max(LONGEST_BRIDGE.1 * frame_time)
}

/// The seconds between `times`, if they are even. A single frame counts as 30 to the second.
pub fn even_frame_time(times: &[f64]) -> Option<f64> {
    let &[first, .., last] = times else { return Some(1.0 / 30.0) };
    let fits = |step: f64, tolerance: f64| {
        let off = |(frame, time): (usize, &f64)| (time - first - frame as f64 * step).abs();
        step > 0.0 && times.iter().enumerate().map(off).all(|off| off <= tolerance)
    };
    let step = (last - first) / (times.len() - 1) as f64;
    // Times are rounded in text, so prefer the whole rate that explains them: it does not depend on the length.
    let whole = 1.0 / (1.0 / step).round().max(1.0);
    [(whole, 1e-3_f64.min(whole * EVEN_TOLERANCE)), (step, step * EVEN_TOLERANCE)]
        .into_iter()
        .find_map(|(step, tolerance)| fits(step, tolerance).then_some(step))
}

/// The frame time of `times` if they are even, or else that of the usual rate nearest their own.
pub fn usual_frame_time(times: &[f64]) -> f64 {
    even_frame_time(times).unwrap_or_else(|| {
        let steps = || times.windows(2).map(|pair| (pair[1] - pair[0]) as f32).filter(|&step| step > 0.0);
        // Clocks that tick coarsely alternate short and long steps, so average those that are no dropped frame.
        let typical = stats::median(&mut steps().collect::<Vec<_>>()).unwrap_or(1.0 / 30.0);
        let step = stats::mean(steps().filter(|&step| step < 1.75 * typical)).unwrap_or(typical);
        let distance = |rate: &f64| (rate * f64::from(step)).ln().abs();
        1.0 / USUAL_RATES.into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(30.0)
    })
}
