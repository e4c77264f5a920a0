//! Curls and spreads the fingers.

use glam::{Quat, Vec3};
use posewright_core::stats::{mean, smoothstep};
use posewright_core::{Cue, Landmark, Points, Side, Verdict, rotation};

use super::angle_filter::AngleFilter;
use crate::body::{FINGERS, Palm, PalmSource, Proportions, finger_direction, on_side};
use crate::table::{ByLandmark, Draft};

/// What one joint can do, in radians.
struct JointRange {
    /// The least and the most, towards the palm.
    curl: (f32, f32),
    /// To either side; none for a hinge.
    spread: f32,
    relaxed: f32,
}

/// From the knuckle outwards, after the usual clinical ranges of motion.
const FINGER: [JointRange; 3] = [
    JointRange { curl: (-0.5, 1.65), spread: 0.5, relaxed: 0.25 },
    JointRange { curl: (-0.1, 1.95), spread: 0.0, relaxed: 0.4 },
    JointRange { curl: (-0.15, 1.45), spread: 0.0, relaxed: 0.2 },
];
const THUMB: [JointRange; 3] = [
    JointRange { curl: (-0.6, 1.1), spread: 0.8, relaxed: 0.3 },
    JointRange { curl: (-0.3, 1.1), spread: 0.35, relaxed: 0.2 },
    JointRange { curl: (-0.5, 1.45), spread: 0.0, relaxed: 0.2 },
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

/// A finger that the tracker is less sure of than this is its guess.
const LEAST_CONFIDENCE: f32 = 0.5;
/// Fingers whose middle joints bend back by this much on average, in radians, are those of the other hand.
const OTHER_HAND: f32 = -0.45;
/// A joint that is read this far outside its range, in radians, is a tracking error, and not merely noise.
const IMPOSSIBLE: f32 = 0.8;

/// The curl and spread of each joint of one hand.
#[derive(Debug, Clone, Default)]
pub(super) struct Fingers([[AngleFilter; 3]; 5]);

impl Fingers {
    /// Sets the local rotation of each of this hand's joints, and gives each finger's last joint its verdict.
    ///
    /// The angles are read against the palm as it is seen, so they hold whatever the hand's place and scale.
    pub fn step(
        &mut self,
        side: Side,
        palm: Option<Palm>,
        draft: &mut Draft,
        body: &Proportions,
        dt: f32,
        local: &mut ByLandmark<Quat>,
    ) {
        let palm = palm.filter(|palm| palm.source == PalmSource::Fingers).and_then(|palm| palm.rotation(side));
        let fingers: [Finger; 5] = std::array::from_fn(|index| Finger::new(side, index));
        let readings = fingers.each_ref().map(|finger| finger.read(palm, &draft.points, body));
        let middles = mean(readings[1..].iter().filter_map(|finger| Some(finger[1]?.0.x + finger[1]?.1)));
        for (index, ((finger, joints), readings)) in fingers.iter().zip(&mut self.0).zip(readings).enumerate() {
            let confidence = finger.points.iter().map(|&point| draft.seen.confidence(point)).fold(1.0, f32::min);
            let excess = readings.iter().flatten().map(|reading| reading.1.abs()).fold(0.0, f32::max);
            let verdict = match () {
                () if readings.iter().all(Option::is_none) => Verdict::UNDETECTED,
                () if confidence < LEAST_CONFIDENCE => Verdict::replaced(confidence, Cue::SensorFlag),
                () if middles.is_some_and(|curl| curl < OTHER_HAND) => Verdict::replaced(0.0, Cue::Swapped),
                () if excess > IMPOSSIBLE && index > 0 => Verdict::replaced(0.0, Cue::RotationLimit),
                () => Verdict::trusted(confidence * (1.0 - 0.5 * (excess / IMPOSSIBLE).min(1.0))),
            };
            draft.verdicts[finger.points[2]] = verdict;
            for (bone, (filter, reading)) in joints.iter_mut().zip(readings).enumerate() {
                let rest = Vec3::X * (finger.ranges[bone].relaxed * (1.0 + CASCADE * index.saturating_sub(1) as f32));
                let (child, reading) = (finger.points[bone + 1], reading.filter(|_| verdict.is_trusted()));
                let noise = body.spread[child] / body.length(child);
                local[finger.points[bone]] = finger.turn(filter.step(reading.map(|it| it.0), rest, noise, FASTEST, dt));
            }
        }
    }
}

/// One finger's points, and its axes at rest.
struct Finger {
    points: [Landmark; 4],
    ranges: &'static [JointRange; 3],
    along: Vec3,
    inwards: Vec3,
}

impl Finger {
    fn new(side: Side, index: usize) -> Self {
        let (ranges, inwards) = if index == 0 { (&THUMB, THUMB_CURL) } else { (&FINGER, Vec3::NEG_Y) };
        let (along, inwards) = (on_side(side, finger_direction(index)), on_side(side, inwards).normalize());
        Self { points: FINGERS[index].map(|left| side.of(left)), ranges, along, inwards }
    }

    fn turn(&self, angles: Vec3) -> Quat {
        Quat::from_axis_angle(self.along.cross(self.inwards), angles.x) * Quat::from_axis_angle(self.inwards, -angles.y)
    }

    /// For each joint that is seen: its curl and spread within its range, and how much curl was cut off for that.
    fn read(&self, palm: Option<Quat>, points: &Points, body: &Proportions) -> [Option<(Vec3, f32)>; 3] {
        let mut parent = palm;
        std::array::from_fn(|bone| {
            let (range, child) = (&self.ranges[bone], self.points[bone + 1]);
            let line = Some(points[child] - points[self.points[bone]]);
            let line = line.filter(|line| line.length() < LONGEST_BONE * body.length(child));
            let (above, line) = parent.take().zip(line.and_then(Vec3::try_normalize))?;
            let (seen, middle) = (above.conjugate() * line, range.curl.0.midpoint(range.curl.1));
            let curl = middle + rotation::wrap(seen.dot(self.inwards).atan2(seen.dot(self.along)) - middle);
            let spread = range.spread * (1.0 - CURL_LOCK * smoothstep(0.5, 1.5, curl));
            let aside = seen.dot(self.along.cross(self.inwards)).clamp(-1.0, 1.0).asin();
            let angles = Vec3::new(curl.clamp(range.curl.0, range.curl.1), aside.clamp(-spread, spread), 0.0);
            parent = Some(above * self.turn(angles));
            Some((angles, curl - angles.x))
        })
    }
}
