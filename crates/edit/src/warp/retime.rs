//! The map between the times of a clip and those of its warp.

use posewright_core::{Clip, Transform, limits, sort};

use super::curve::Spline;
use super::{KeyEntry, KeyKind, RetimeKey};
use crate::EditError;

/// The seconds after the last key in which the clip returns to its own speed.
const SETTLING: f64 = 0.5;
/// Times this close, in seconds, are the same.
const INSTANT: f64 = 1e-6;

/// A smooth, strictly rising map between seconds in the source and seconds in the result.
#[derive(Debug, Clone)]
pub struct TimeMap {
    /// From the result to the source. With none, time is unchanged.
    curve: Option<Spline<1>>,
    duration: f64,
    frame_time: f64,
}

impl TimeMap {
    pub(super) fn new(clip: &Clip, keys: &[RetimeKey]) -> Result<Self, EditError> {
        let most_frames = limits::frames_of(clip.skeleton().joint_count());
        let (mut knots, mut earlier) = (vec![(0.0, [0.0])], "the start of the clip".to_owned());
        for (index, RetimeKey { from, to }) in in_order(keys) {
            let entry = KeyEntry::new(KeyKind::Retime, index);
            let (from, to) = (entry.time_in(clip, "from", *from)?, *to);
            let (last_to, [last_from]) = knots[knots.len() - 1];
            if !to.is_finite() || (to + clip.duration() - from) / clip.frame_time() > most_frames as f64 {
                return Err(entry.error(format!("`to` = {to} does not give a clip of at most {most_frames} frames")));
            }
            if from - last_from < INSTANT {
                if (to - last_to).abs() < INSTANT {
                    continue;
                }
                let problem = format!("{from} s is already put at {last_to} s by {earlier}; give another `from`");
                return Err(entry.error(problem));
            }
            if to - last_to < INSTANT {
                return Err(entry.error(format!(
                    "time would stop or run backwards: {from} s goes to {to} s, but {earlier} puts {last_from} s at \
                     {last_to} s; make `to` later than that"
                )));
            }
            knots.push((to, [from]));
            earlier = entry.to_string();
        }
        Ok(Self::through(knots, clip.duration(), clip.frame_time()))
    }

    /// For a clip of this `duration`, which need not be at hand. A key that would stop or turn time is passed over.
    pub fn of_keys(keys: &[RetimeKey], duration: f64, frame_time: f64) -> Self {
        let mut knots = vec![(0.0, [0.0])];
        for (_, &RetimeKey { from, to }) in in_order(keys) {
            let (last_to, [last_from]) = knots[knots.len() - 1];
            knots.extend((from - last_from >= INSTANT && to - last_to >= INSTANT).then_some((to, [from])));
        }
        let duration = duration.max(knots[knots.len() - 1].1[0]);
        Self::through(knots, duration, frame_time)
    }

    /// Each knot is a time in the result, and the source's there.
    fn through(mut knots: Vec<(f64, [f64; 1])>, duration: f64, frame_time: f64) -> Self {
        let (to, [from]) = knots[knots.len() - 1];
        let (rest, moves) = (duration - from, knots.iter().any(|(to, [from])| to != from));
        // The knots may run past the end: the last key then has the same slope however near to the end it is.
        knots.extend([SETTLING, 2.0 * SETTLING + rest].map(|later| (to + later, [from + later])));
        Self { curve: moves.then(|| Spline::new(knots)), duration: to + rest, frame_time }
    }

    /// The time in the source that is shown at this `time` of the result.
    pub fn to_source(&self, time: f64) -> f64 {
        let time = time.clamp(0.0, self.duration);
        self.curve.as_ref().map_or(time, |curve| curve.at(time)[0])
    }

    /// The time in the result at which this `time` of the source is shown.
    pub fn to_result(&self, time: f64) -> f64 {
        let (mut low, mut high) = (0.0_f64, self.duration);
        for _ in 0..f64::MANTISSA_DIGITS {
            let middle = low.midpoint(high);
            *if self.to_source(middle) < time { &mut low } else { &mut high } = middle;
        }
        high
    }

    pub(super) fn frame_count(&self) -> usize {
        (self.duration / self.frame_time).round() as usize + 1
    }

    /// The frame of the result nearest to this `time` of the source.
    pub(super) fn frame_of(&self, time: f64) -> usize {
        (self.to_result(time) / self.frame_time).round() as usize
    }

    pub(super) fn poses(&self, clip: &Clip) -> Vec<Transform> {
        let joints = clip.skeleton().joint_count();
        let mut poses = Vec::with_capacity(self.frame_count() * joints);
        for frame in 0..self.frame_count() {
            let time = self.to_source(frame as f64 * self.frame_time);
            let nearest = ((time / self.frame_time).round() as usize).min(clip.frame_count() - 1);
            poses.extend_from_slice(clip.pose(nearest));
            if (time - nearest as f64 * self.frame_time).abs() > INSTANT {
                clip.sample(time, &mut poses[frame * joints..]);
            }
        }
        poses
    }
}

/// The keys in the order of the source's time, each with its place among those given.
fn in_order(keys: &[RetimeKey]) -> Vec<(usize, &RetimeKey)> {
    let mut keys: Vec<_> = keys.iter().enumerate().collect();
    sort::by(&mut keys, |a, b| a.1.from.total_cmp(&b.1.from));
    keys
}
