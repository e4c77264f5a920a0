//! When a body is in the air, and the arc that it follows there.

use std::ops::Range;

use glam::{DVec3, Vec3};
use posewright_core::stats::runs;

/// In metres a second squared.
pub const GRAVITY: f32 = 9.81;
/// No person's jump lasts longer, in seconds: it would lift the body by a metre. For when a fall cannot be measured.
pub const LONGEST_FLIGHT: f32 = 0.9;
/// The seconds to either side over which a moment's acceleration is measured.
const MOMENT: f32 = 0.033;

/// A time in the air.
#[derive(Debug, Clone, PartialEq)]
pub struct Flight {
    /// At least three.
    pub frames: Range<usize>,
    /// The acceleration of the parabola that best fits it, in metres a second squared, downward.
    pub gravity: f32,
}

/// Where a flight is taken to start and to end.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ends {
    /// At the last frame on the floor and the first one back on it. This suits a path that a sensor has smoothed.
    OnTheFloor,
    /// At the first and the last frame in which the body falls. On a slope a foot can seem clear while it pushes.
    Falling,
}

/// The flights of a body whose hips or centre of mass follow `path`, and which touches nothing in frames that are clear.
///
/// A flight falls at a share of gravity in `falls`. Any other body that is off the floor hangs, climbs or is carried.
pub fn find(
    path: &[Vec3],
    frame_time: f32,
    is_clear: &dyn Fn(usize) -> bool,
    ends: Ends,
    falls: Range<f32>,
) -> Vec<Flight> {
    let step = ((MOMENT / frame_time).round() as usize).max(1);
    let falls_by = |frame: usize, share: f32| {
        frame.checked_sub(step).zip(path.get(frame + step)).is_none_or(|(before, after)| {
            2.0 * path[frame].y - path[before].y - after.y > share * GRAVITY * (step as f32 * frame_time).powi(2)
        })
    };
    let flight = |run: Range<usize>| {
        let frames = match ends {
            Ends::OnTheFloor => run.start.saturating_sub(1)..path.len().min(run.end + 1),
            Ends::Falling => {
                let mut falling = run.filter(|&frame| falls_by(frame, falls.start));
                falling.next()?..falling.next_back()? + 1
            }
        };
        let gravity = (frames.len() > 2).then(|| fall(&path[frames.clone()], frame_time))?;
        falls.contains(&(gravity / GRAVITY)).then_some(Flight { frames, gravity })
    };
    let is_aloft = |frame: usize| (ends == Ends::OnTheFloor || falls_by(frame, 0.0)) && is_clear(frame);
    runs(path.len(), is_aloft).into_iter().filter_map(flight).collect()
}

/// How far a body is above the straight line from its take-off to its landing, `time` into a flight of `seconds`.
#[inline]
pub fn rise(time: f32, seconds: f32, gravity: f32) -> f32 {
    0.5 * gravity * time * (seconds - time)
}

impl Flight {
    /// For each of its frames, the way from `path` to the free fall that has the same two ends.
    pub fn misses(&self, path: &[Vec3], frame_time: f32) -> impl Iterator<Item = Vec3> {
        let (path, last) = (&path[self.frames.clone()], (self.frames.len() - 1) as f32);
        path.iter().enumerate().map(move |(frame, &place)| {
            let rise = rise(frame as f32 * frame_time, last * frame_time, self.gravity);
            path[0].lerp(path[path.len() - 1], frame as f32 / last) + Vec3::Y * rise - place
        })
    }
}

/// The downward acceleration of the parabola that best fits `path`.
fn fall(path: &[Vec3], frame_time: f32) -> f32 {
    let count = path.len() as f64;
    // This square is orthogonal to a constant and to a straight line, so it can be fitted alone.
    let square = |frame: usize| (frame as f64 - (count - 1.0) / 2.0).powi(2) - (count * count - 1.0) / 12.0;
    let along: DVec3 = path.iter().enumerate().map(|(frame, place)| place.as_dvec3() * square(frame)).sum();
    let size: f64 = (0..path.len()).map(|frame| square(frame).powi(2)).sum();
    (-2.0 * along.y / size) as f32 / (frame_time * frame_time)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_jump_is_a_flight_and_a_lift_is_not() {
        let height = |frame: usize| match frame {
            10..=25 => rise((frame - 10) as f32 / 30.0, 0.5, GRAVITY),
            40..=80 => 0.3 * (std::f32::consts::PI * (frame - 40) as f32 / 40.0).sin(),
            _ => 0.0,
        };
        let path: Vec<Vec3> = (0..100).map(|frame| Vec3::new(0.1 * frame as f32, height(frame), 0.0)).collect();
        for (ends, frames) in [(Ends::OnTheFloor, 10..26), (Ends::Falling, 11..25)] {
            let [flight] = &find(&path, 1.0 / 30.0, &|frame| path[frame].y > 0.01, ends, 0.5..1.6)[..] else {
                panic!()
            };
            assert_eq!(flight.frames, frames);
            assert!((flight.gravity - GRAVITY).abs() < 0.01);
            assert!(flight.misses(&path, 1.0 / 30.0).all(|miss| miss.length() < 1e-4));
        }
    }
}
