//! What one camera saw of a frame, and how well a lifted body agrees with it.

use glam::{Vec3, Vec3Swizzles};
use posewright_core::{Cue, Frame, Measure, Transform};

use crate::body::{ANKLE, HEEL, KNEE, TOES, mirrored};
use crate::lens::Lens;
use crate::sighting::Sighting;

/// Under this visibility a point is the tracker's guess.
const SEEN: f32 = 0.5;
/// A joint that ends further than this from the line on which it was seen has been replaced, in metres.
const OVERRULED: f32 = 0.13;

#[derive(Clone, Copy)]
pub(crate) struct Observation<'a> {
    pub frame: &'a Frame,
    pub sighting: &'a Sighting,
    pub lens: &'a Lens,
    /// From its axes to the first camera's.
    pub pose: Transform,
}

impl<'a> Observation<'a> {
    pub fn first(frame: &'a Frame, sighting: &'a Sighting, lens: &'a Lens) -> Self {
        Self { frame, sighting, lens, pose: Transform::IDENTITY }
    }

    pub fn sees(&self, point: usize) -> bool {
        self.sighting.visibility[point] >= SEEN && self.lens.shows(self.sighting.tangents[point])
    }

    pub fn sees_feet(&self) -> bool {
        self.sees(ANKLE) || self.sees(ANKLE + 1)
    }

    /// How sure the tracker is of the knee or ankle that it sees best; zero if it sees none. Only MediaPipe's
    /// visibilities reach one, so any other tracker's word is taken in full.
    pub fn sight_of_legs(&self) -> f32 {
        let is_mediapipe = matches!(self.lens.measure, Measure::Image | Measure::Tracked);
        let sure = |point: usize| if is_mediapipe { self.sighting.visibility[point] } else { 1.0 };
        (KNEE..HEEL).filter(|&point| self.sees(point)).map(sure).fold(0.0, f32::max)
    }

    /// Of a `point` that is at `place` in the first camera's axes: the way to where it was seen, and why that was not kept.
    pub fn judge(&self, point: usize, place: Vec3) -> (Vec3, Option<Cue>) {
        let own = self.pose.inverse().apply(place);
        let miss = |of: usize| self.sighting.tangents[of] * own.z - own.xy();
        // A tracker's toes are their tips, and so say little of the ball.
        let allowed = if point & !1 == TOES { 2.0 * OVERRULED } else { OVERRULED };
        let cue = match miss(point).length() {
            _ if !self.lens.shows(self.sighting.tangents[point]) => return (Vec3::NAN, Some(Cue::Missing)),
            _ if !self.sees(point) => Some(Cue::SensorFlag),
            off if off < allowed => None,
            off if miss(mirrored(point)).length() < off / 2.0 => Some(Cue::Swapped),
            _ => Some(Cue::Continuity),
        };
        (self.pose.rotation * miss(point).extend(0.0), cue)
    }
}
