//! Finds which way is up: roughly from how the body is carried, then finely from its balance and its footprints.
//!
//! All points here are those of a body brought to an adult's size, in metres.

use glam::{Mat2, Quat, Vec3, Vec3Swizzles};
use posewright_core::Landmark::{self, *};
use posewright_core::stats::{mean, quantile, smoothstep};
use posewright_core::{Axis, Limb, Points, Segment, rotation};

use super::ground::{SUPPORTS, lowest};
use super::slope;

/// How far a body's mean balance is from the vertical, in radians: when it stands or walks, and when it runs or
/// crouches. From 72 CMU clips.
const BALANCE_ERROR: (f32, f32) = (0.03, 0.15);
/// How far a trunk is from it, when there are no legs to see.
const TRUNK_ERROR: f32 = 0.05;
/// Ground that slopes against the body by more than this many of its errors is stairs.
const STAIRS: (f32, f32) = (3.5, 5.0);
/// Parts of the body within this many metres of its lowest may bear its weight.
const BEARING: f32 = 0.12;
/// Shares of the body's mass, lumped at the joints from Winter's table of segments.
const MASSES: [(Landmark, f32); 6] = [
    (LeftUpperLeg, 0.36),
    (LeftUpperArm, 0.35),
    (LeftLowerLeg, 0.14),
    (LeftFoot, 0.07),
    (LeftLowerArm, 0.05),
    (LeftHand, 0.03),
];

/// The turn that takes `up` to +Y, and of the other axes disturbs the least.
pub(super) fn level(up: Vec3) -> Quat {
    let coarse = Axis::nearest(up).to_y_up();
    rotation::between(coarse * up, Vec3::Y) * coarse
}

/// The direction of up. `axis` is the user's; `placed` says that the points keep their places in the room.
pub(super) fn find(samples: &[Points], axis: Option<Axis>, placed: bool) -> Vec3 {
    let lines: Vec<Vec3> = samples.iter().filter_map(balance_line).collect();
    let settle = |start: Vec3| {
        [0.6, 0.3, 0.15].into_iter().fold(start, |up, reach| {
            let near = |&line: &Vec3| line / (1.0 + (rotation::angle_between(line, up) / reach).powi(4));
            lines.iter().map(near).sum::<Vec3>().normalize_or(up)
        })
    };
    // A body that never comes near an axis, as one that only lies, says nothing of the tilt from it.
    let about =
        |axis: Axis| Some(settle(axis.vector())).filter(|up| up.dot(axis.vector()) > 0.5).unwrap_or(axis.vector());
    let usual = || settle(lines.iter().sum::<Vec3>().normalize_or(Vec3::Y));
    let balance = axis.map_or_else(|| likeliest(samples, usual(), about, placed), about);

    let standing = lines.iter().filter(|line| line.normalize().dot(balance) > 0.9).map(|line| line.length());
    // Standing now and then is enough, as between squats. A runner never quite does.
    let unsure = smoothstep(0.95, 0.5, quantile(&mut standing.collect::<Vec<_>>(), 0.85).unwrap_or(0.0));
    let has_legs = samples.iter().filter(|points| points.middle(LeftFoot).is_finite()).count() * 4 > samples.len();
    let error = if has_legs { BALANCE_ERROR.0 + (BALANCE_ERROR.1 - BALANCE_ERROR.0) * unsure } else { TRUNK_ERROR };
    let (mut up, mut covariance) = (balance, Mat2::IDENTITY * error * error);
    if let Some((normal, left)) = placed.then(|| slope::of_ground(samples, balance, error)).flatten() {
        let flat = smoothstep(STAIRS.1, STAIRS.0, rotation::angle_between(normal, balance) / error);
        (up, covariance) = (balance.lerp(normal, flat).normalize_or(balance), left * flat + covariance * (1.0 - flat));
    }

    // Most capture is level already, so a tilt that the evidence cannot tell from none is dropped.
    let exact = Axis::nearest(up).vector();
    let tilt = (level(up) * exact).xz();
    exact.lerp(up, smoothstep(1.0, 2.0, tilt.dot(covariance.inverse() * tilt).max(0.0).sqrt())).normalize_or(exact)
}

/// The `usual` direction of the body, unless an axis explains the take better, as when much of it is spent lying.
fn likeliest(samples: &[Points], usual: Vec3, about: impl Fn(Axis) -> Vec3, placed: bool) -> Vec3 {
    let whole: Vec<&Points> =
        samples.iter().filter(|p| p.middle(LeftFoot).is_finite() && mass_centre(p).is_finite()).collect();
    if whole.len() * 2 <= samples.len() {
        return usual;
    }
    let as_usual = Carriage::of(&whole, usual);
    let (mut best, may_lie) = ((usual, as_usual.score(placed) + 0.05), placed && as_usual.erect < 0.5);
    for up in [Axis::Y, Axis::Z, Axis::NegY, Axis::NegZ, Axis::X, Axis::NegX].map(about) {
        let carriage = (up.dot(usual).abs() < 0.7).then(|| Carriage::of(&whole, up));
        // Any flat pose balances on its side, so an axis must also show the body standing, or lying on a floor at zero.
        let shown = carriage.filter(|it| it.erect > 0.1 || (may_lie && it.lying > 0.9 && it.floor_at_origin));
        if let Some(score) = shown.map(|carriage| carriage.score(placed)).filter(|&score| score > best.1) {
            best = (up, score);
        }
    }
    best.0
}

/// How a take is carried, were some direction up. The numbers are shares of its frames.
#[derive(Debug, Clone, Copy, Default)]
struct Carriage {
    /// With the trunk over feet of which one is flat.
    erect: f32,
    /// Otherwise upright, or with the mass over the lowest parts.
    balanced: f32,
    lying: f32,
    on_floor: f32,
    /// Optical systems put their origin on the floor.
    floor_at_origin: bool,
}

impl Carriage {
    fn of(frames: &[&Points], up: Vec3) -> Self {
        let (turn, share) = (level(up), 1.0 / frames.len() as f32);
        let (mut carriage, mut lows) = (Self::default(), Vec::new());
        for points in frames.iter().map(|points| points.map(|point| turn * point)) {
            let Some(low) = lowest(&points, 1.0) else { continue };
            lows.push(low);
            let bearing = SUPPORTS.iter().map(|&(joint, _)| points[joint]).filter(|at| at.y < low + 2.0 * BEARING);
            let (least, most) = bearing.fold((Vec3::INFINITY, Vec3::NEG_INFINITY), |(a, b), at| (a.min(at), b.max(at)));
            let (mass, rise) = (mass_centre(&points), |segment: Segment| segment.vector(&points).normalize().y);
            let on_feet = points[LeftFoot].y.min(points[RightFoot].y) < low + 1.5 * BEARING;
            let upright = on_feet && rise(Segment::Trunk) > 0.6 && mass.y > low + 4.0 * BEARING;
            let pointed = rise(Segment::LeftFoot).max(rise(Segment::RightFoot)) < -0.75;
            if upright && !pointed {
                carriage.erect += share;
            } else if upright || (least - mass).max(mass - most).xz().max_element() < BEARING {
                carriage.balanced += share;
            }
            carriage.lying += share * f32::from(mass.y < low + 1.5 * BEARING);
        }
        let floor = quantile(&mut lows, 0.3).unwrap_or(0.0);
        let on_floor = mean(lows.iter().map(|low| f32::from((low - floor).abs() < BEARING))).unwrap_or(0.0);
        Self { on_floor, floor_at_origin: floor.abs() < BEARING, ..carriage }
    }

    fn score(self, placed: bool) -> f32 {
        let floor = (0.5 + 0.2 * f32::from(self.floor_at_origin)) * self.on_floor;
        self.erect + 0.7 * self.balanced + if placed { floor } else { 0.0 }
    }
}

fn mass_centre(points: &Points) -> Vec3 {
    let known = MASSES.into_iter().map(|(joint, mass)| (points.middle(joint), mass)).filter(|(at, _)| at.is_finite());
    let (sum, total) = known.fold((Vec3::ZERO, 0.0), |(sum, total), (at, mass)| (sum + at * mass, total + mass));
    sum / total
}

/// The frame's own sign of up, as long as it is to be believed. On average a body's mass is over its feet.
fn balance_line(points: &Points) -> Option<Vec3> {
    let (hips, shoulders) = (points.middle(LeftUpperLeg), points.middle(LeftUpperArm));
    let (trunk, mass) = (shoulders - hips, mass_centre(points));
    let (mut support, mut stretch) = (Vec3::ZERO, 0.0);
    for leg in Limb::LEGS {
        let [hip, knee, ankle, toes] = leg.joints().map(|joint| points[joint]);
        stretch += (ankle - hip - trunk).length() / (trunk.length() + hip.distance(knee) + knee.distance(ankle)) / 2.0;
        // The weight falls near the middle of the foot.
        let ahead = Segment::Pelvis.vector(points).cross(trunk).normalize() * 0.055;
        support += if toes.is_finite() { ankle.lerp(toes, 0.42) } else { ankle + ahead } / 2.0;
    }
    let stands = smoothstep(0.88, 0.98, stretch);
    // The line is taken from a little above the mass: the longer it is, the less a misplaced foot tilts it.
    let standing =
        (mass.midpoint(shoulders) - support).normalize() * stands + trunk.normalize() * 0.02 * (1.0 - stands);
    let parts = [trunk, hips - points.middle(LeftFoot), points[Head] - shoulders, points.middle(LeftEar) - shoulders];
    std::iter::once(standing).chain(parts.map(|part| part.normalize() * 0.02)).find(|line| line.is_finite())
}
