//! Curls and spreads the fingers.

use glam::{Quat, Vec3};
use posewright_core::stats::smoothstep;
use posewright_core::{Points, Side, rotation};

use super::steady::Steady;
use crate::body::{Evidence, FINGERS, Palm, Proportions, finger_direction, on_side};
use crate::table::ByLandmark;

/// What one joint can do, in radians.
struct Range {
    /// The least and the most, towards the palm.
    curl: (f32, f32),
    /// To either side; none for a hinge.
    spread: f32,
    relaxed: f32,
}

/// From the knuckle outwards, after the usual clinical ranges of motion.
const FINGER: [Range; 3] = [
    Range { curl: (-0.5, 1.65), spread: 0.5, relaxed: 0.25 },
    Range { curl: (-0.1, 1.95), spread: 0.0, relaxed: 0.4 },
    Range { curl: (-0.15, 1.45), spread: 0.0, relaxed: 0.2 },
];
const THUMB: [Range; 3] = [
    Range { curl: (-0.6, 1.1), spread: 0.8, relaxed: 0.3 },
    Range { curl: (-0.3, 1.1), spread: 0.35, relaxed: 0.2 },
    Range { curl: (-0.5, 1.45), spread: 0.0, relaxed: 0.2 },
];
/// The left thumb curls this way: across the palm and away from it.
const THUMB_CURL: Vec3 = Vec3::new(0.566, -0.6, -0.566);
/// A relaxed finger curls by this share more than the one before it.
const CASCADE: f32 = 0.15;
/// The share of a knuckle's spread that a full curl takes away.
const CURL_LOCK: f32 = 0.6;
/// The fastest turn of a finger's joint, in radians a second.
const FASTEST: f32 = 16.0;
/// A bone that is seen at more than this many times its length is a tracking error.
const LONGEST_BONE: f32 = 3.0;

/// The curl and spread of each joint of one hand.
#[derive(Debug, Clone, Default)]
pub(super) struct Fingers([[Steady; 3]; 5]);

impl Fingers {
    /// Sets the local rotation of each of this hand's joints.
    ///
    /// The angles are read against the palm as it is seen, so they hold whatever the hand's place and scale.
    pub fn step(
        &mut self,
        (side, palm): (Side, Option<Palm>),
        points: &Points,
        body: &Proportions,
        dt: f32,
        local: &mut ByLandmark<Quat>,
    ) {
        let palm = palm.filter(|palm| palm.evidence == Evidence::Fingers).and_then(|palm| palm.rotation(side));
        for (index, (joints, finger)) in self.0.iter_mut().zip(FINGERS).enumerate() {
            let finger = finger.map(|left| side.of(left));
            let (ranges, inwards) = if index == 0 { (&THUMB, THUMB_CURL) } else { (&FINGER, Vec3::NEG_Y) };
            let (along, inwards) = (on_side(side, finger_direction(index)), on_side(side, inwards).normalize());
            let axis = along.cross(inwards);
            let turn = |angles: Vec3| Quat::from_axis_angle(axis, angles.x) * Quat::from_axis_angle(inwards, -angles.y);
            let mut parent = palm;
            for (bone, (steady, range)) in joints.iter_mut().zip(ranges).enumerate() {
                let (joint, child) = (finger[bone], finger[bone + 1]);
                let line = Some(points[child] - points[joint]);
                let seen = line.filter(|line| line.length() < LONGEST_BONE * body.length(child));
                let reading = parent.zip(seen.and_then(Vec3::try_normalize)).map(|(parent, seen)| {
                    let seen = parent.conjugate() * seen;
                    let middle = range.curl.0.midpoint(range.curl.1);
                    let curl = middle + rotation::wrap(seen.dot(inwards).atan2(seen.dot(along)) - middle);
                    let spread = range.spread * (1.0 - CURL_LOCK * smoothstep(0.5, 1.5, curl));
                    let aside = seen.dot(axis).clamp(-1.0, 1.0).asin();
                    Vec3::new(curl.clamp(range.curl.0, range.curl.1), aside.clamp(-spread, spread), 0.0)
                });
                let rest = Vec3::X * (range.relaxed * (1.0 + CASCADE * index.saturating_sub(1) as f32));
                let noise = body.spread[child] / body.length(child);
                local[joint] = turn(steady.step(reading, rest, noise, FASTEST, dt));
                parent = parent.map(|parent| parent * reading.map_or(local[joint], turn));
            }
        }
    }
}
