//! Finds which way is up: the direction under which a take is least surprising.
//!
//! Each way of setting up a sensor has a cost in nats, which is added to that of the [signs of gravity](GravityCues)
//! in the take. So a usual, level space is left as it is unless the signs against it are strong. The costs were set on
//! the CMU and ACCAD clips, level and turned.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};
use posewright_core::stats::smoothstep;
use posewright_core::{Axis, Points, rotation};

use super::gravity::GravityCues;

// The cost of each axis being up, in the order of `Axis::ALL`: X, Y, Z, -X, -Y, -Z.
/// In a calibrated space, which has its origin on the floor.
const CALIBRATED: [f32; 6] = [6.0, 0.0, 1.8, 6.0, 3.0, 5.0];
/// In a sensor's own space.
const UNCALIBRATED: [f32; 6] = [9.0, 2.5, 6.0, 9.0, 5.6, 8.5];
/// With the hips subtracted.
const CENTRED: [f32; 6] = [6.0, 0.0, 2.0, 6.0, 1.5, 5.0];
/// What an axis costs when the sensor is known to have another one up as a rule.
const UNUSUAL: [f32; 6] = [9.0, 2.5, 5.0, 9.0, 2.5, 8.0];
/// What a stream pays for turning to another axis, which its viewers see.
const SECOND_THOUGHTS: f32 = 1.0;

/// The cost of any tilt, for exact points. A noisy sensor is a camera, and is as likely to be tilted as not.
const TILTED: f32 = 1.3;
/// Exact points that seem tilted by less than this, in radians, are level: the body shows up no better.
const SLIGHT: f32 = 0.05;
/// The cost of each radian of tilt, which doubles by one radian, and the cosine of the steepest.
const STEEPNESS: f32 = 3.0;
const STEEPEST: f32 = 0.55;
/// The cost of a camera's upright body that makes no sense, as when its tracker has lost the legs.
const JUNK: f32 = 6.5;
/// A search gains no more than this on the best of its starts.
const MOST_GAINED: f32 = 6.0;
/// In radians: how far from an axis the search may start, its first step and its least.
const SEARCH: (f32, f32, f32) = (0.35, 0.15, 0.005);

/// What is known of a sensor before its points are looked at.
#[derive(Debug, Clone, Copy)]
pub(super) struct SensorSetup {
    /// Whether the points keep their places in the room.
    pub placed: bool,
    /// The axis that such a sensor has nearest to up, as a rule.
    pub usual: Option<Axis>,
    /// The axis that a stream has had up so far.
    pub last: Option<Axis>,
}

impl SensorSetup {
    /// The cost of `axis` being up, in a space that is `calibrated` to this degree.
    fn cost(self, axis: Axis, calibrated: f32) -> f32 {
        let at = axis as usize;
        let setting = match self.usual {
            Some(usual) => {
                let origin = if self.placed { UNCALIBRATED[Axis::Y as usize] * (1.0 - calibrated) } else { 0.0 };
                origin + if axis == usual { 0.0 } else { UNUSUAL[at] }
            }
            None if self.placed => UNCALIBRATED[at] + (CALIBRATED[at] - UNCALIBRATED[at]) * calibrated,
            None => CENTRED[at],
        };
        setting + if self.last.is_some_and(|last| last != axis) { SECOND_THOUGHTS } else { 0.0 }
    }
}

/// The turn that takes `up` to +Y, and of the other axes disturbs the least.
pub(super) fn level(up: Vec3) -> Quat {
    let coarse = Axis::nearest(up).to_y_up();
    rotation::between(coarse * up, Vec3::Y) * coarse
}

/// The direction of up, at or near one of `axes`, for a body of an adult's size in metres. It is exactly an axis unless
/// a tilt explains the take better.
pub(super) fn find(samples: &[Points], sensor: SensorSetup) -> Vec3 {
    let mut cues = GravityCues::new(samples, sensor.placed);
    let exactness = cues.exactness();
    let mut axes = Axis::ALL;
    axes.sort_unstable_by(|&a, &b| sensor.cost(a, 0.0).total_cmp(&sensor.cost(b, 0.0)).then((a as u8).cmp(&(b as u8))));
    let mut best = (Vec3::Y, f32::INFINITY);
    for &axis in &axes {
        if sensor.cost(axis, 1.0) < best.1 {
            let up = axis.vector();
            best = cheaper(best, (up, sensor.cost(axis, smoothstep(0.15, 0.5, cues.at_origin(up))) + cues.cost(up)));
        }
    }
    for &axis in &axes {
        let (about, setting) = (axis.vector(), sensor.cost(axis, 0.0) + TILTED * exactness);
        if setting >= best.1 {
            continue;
        }
        let body = cues.body_line(about);
        // A slight pull to the axis settles what the take leaves open. The full price would bias the tilt.
        let pull = |up: Vec3| if up.dot(about) < STEEPEST { f32::INFINITY } else { STEEPNESS * (1.0 - up.dot(about)) };
        let mut cost = |up: Vec3| setting + cues.cost(up) + pull(up);
        let plain =
            around(about, SEARCH.0, 8, 0.0).fold((about, cost(about)), |start, up| cheaper(start, (up, cost(up))));
        // A body that is far from all of those starts may be standing before a steep sensor, or lying before a level one.
        let along = body.map(|up| (up, cost(up))).filter(|along| along.1 < plain.1);
        let near = along.is_some_and(|along| along.0.distance(plain.0) < SEARCH.0);
        for start in along.into_iter().chain((!near).then_some(plain)) {
            if start.1 - MOST_GAINED >= best.1 {
                continue;
            }
            let (up, cost) = descend(start, &mut cost);
            let tilt = rotation::angle_between(up, about);
            let up_or_axis = if tilt < SLIGHT * smoothstep(0.2, 0.5, exactness) { about } else { up };
            best = cheaper(best, (up_or_axis, cost - pull(up) + STEEPNESS * tilt * (1.0 + tilt * tilt)));
        }
    }
    let usual = axes[0].vector();
    let is_junk = cues.trunk_along(usual) && sensor.cost(axes[0], 0.0) + JUNK / (1.0 - exactness) < best.1;
    if is_junk && best.0.dot(usual) < STEEPEST { usual } else { best.0 }
}

fn cheaper(old: (Vec3, f32), new: (Vec3, f32)) -> (Vec3, f32) {
    if new.1 < old.1 - 1e-3 { new } else { old }
}

/// `count` directions in a ring, `radius` radians from `middle`, of which the first is `phase` radians round.
fn around(middle: Vec3, radius: f32, count: u8, phase: f32) -> impl Iterator<Item = Vec3> {
    let (across, along) = middle.any_orthonormal_pair();
    (0..count).map(move |step| {
        let (sin, cos) = (phase + TAU * f32::from(step) / f32::from(count)).sin_cos();
        (middle + (across * cos + along * sin) * radius).normalize()
    })
}

/// A compass search for the direction of least `cost`. The compass turns, so that no slanting valley stops it.
fn descend(mut best: (Vec3, f32), mut cost: impl FnMut(Vec3) -> f32) -> (Vec3, f32) {
    let (mut step, mut phase) = (SEARCH.1, 0.0);
    while step > SEARCH.2 {
        let from = best.0;
        best = around(from, step, 4, phase).fold(best, |best, up| cheaper(best, (up, cost(up))));
        if best.0 == from {
            step *= 0.7;
        }
        phase += 0.6;
    }
    best
}
