//! Euler angles in degrees, to and from quaternions.
//!
//! The trigonometry is by series: good to a millionth of a degree, several times faster than the system's, and the
//! same on every platform.

use std::f64::consts::{PI, SQRT_2};

use glam::{DQuat, DVec2, Quat};
use posewright_core::RotationOrder;

/// The joints that a [`Tracker`] follows at once: two vectors of AVX2.
pub(super) const LANES: usize = 8;
/// Within about this many radians of gimbal lock, rounding in a quaternion shows in the outer angles.
const NEAR_LOCK: f64 = 1e-3;
/// The radians by which a rotation may be changed there to keep its curves steady: some ten roundings of an `f32`.
const LOCK_SLACK: f64 = 1e-6;

/// `angle` less the nearest multiple of `period`.
#[inline(always)]
fn wrap(angle: f64, period: f64) -> f64 {
    // Adding 1.5 * 2^52 rounds to a whole number, where `round` would call the C library.
    const ROUNDER: f64 = (3_u64 << 51) as f64;
    angle - ((angle * period.recip() + ROUNDER) - ROUNDER) * period
}

/// The sum of `(-square)^n / divisors[n]`.
#[inline(always)]
fn alternating_series<const N: usize>(square: f64, divisors: [f64; N]) -> f64 {
    // Terms are taken in pairs, which halves the chain of operations that wait on each other.
    let (pairs, odd_one) = divisors.as_chunks::<2>();
    let (fourth, last) = (square * square, odd_one.first().map_or(0.0, |divisor| divisor.recip()));
    pairs.iter().rev().fold(last, |sum, [plus, minus]| (plus.recip() - square * minus.recip()) + fourth * sum)
}

/// The sine and cosine of half an angle, or both negated, which makes the same rotation.
#[inline(always)]
pub(super) fn half_sin_cos(degrees: f64) -> [f64; 2] {
    let half = wrap(degrees, 360.0) * (PI / 360.0);
    let sin =
        half * alternating_series(half * half, [1.0, 6.0, 120.0, 5040.0, 362_880.0, 39_916_800.0, 6_227_020_800.0]);
    [sin, alternating_series(half * half, [1.0, 2.0, 24.0, 720.0, 40_320.0, 3_628_800.0, 479_001_600.0])]
}

/// The angle from +X to `direction`, in degrees; zero for no direction.
#[inline(always)]
fn angle_of(direction: DVec2) -> f64 {
    let (x, y) = (direction.x.abs(), direction.y.abs());
    let (small, large) = if y < x { (y, x) } else { (x, y) };
    // Measured from the nearer of the axis and the diagonal, the tangent is small enough for a short series.
    let diagonal = small > large * (SQRT_2 - 1.0);
    let (rise, run, base) = if diagonal { (small - large, small + large, 45.0) } else { (small, large, 0.0) };
    let tangent = rise / (run + f64::MIN_POSITIVE);
    let radians = tangent * alternating_series(tangent * tangent, [1.0, 3.0, 5.0, 7.0, 9.0, 11.0, 13.0, 15.0, 17.0]);
    let in_octant = base + radians.to_degrees();
    let in_quadrant = if y > x { 90.0 - in_octant } else { in_octant };
    (if direction.x < 0.0 { 180.0 - in_quadrant } else { in_quadrant }).copysign(direction.y)
}

/// 1 if the axes run in the cyclic order X, Y, Z, or else -1.
#[inline(always)]
const fn parity([first, second, _]: [usize; 3]) -> f64 {
    if second == first + 1 || first == second + 2 { 1.0 } else { -1.0 }
}

const PARITIES: [f64; RotationOrder::ALL.len()] = {
    let (mut parities, mut order) = ([0.0; RotationOrder::ALL.len()], 0);
    while order < parities.len() {
        parities[order] = parity(RotationOrder::ALL[order].axes());
        order += 1;
    }
    parities
};

/// The product of three turns, each given by [`half_sin_cos`].
#[inline(always)]
pub(super) fn compose(order: RotationOrder, [[sa, ca], [sb, cb], [sc, cc]]: [[f64; 2]; 3]) -> DQuat {
    let sign = parity(order.axes());
    let a = sa * cb * cc + sign * ca * sb * sc;
    let b = ca * sb * cc - sign * sa * cb * sc;
    let c = ca * cb * sc + sign * sa * sb * cc;
    let [x, y, z] = match order {
        RotationOrder::Xyz => [a, b, c],
        RotationOrder::Xzy => [a, c, b],
        RotationOrder::Yxz => [b, a, c],
        RotationOrder::Yzx => [c, a, b],
        RotationOrder::Zxy => [b, c, a],
        RotationOrder::Zyx => [c, b, a],
    };
    DQuat::from_xyzw(x, y, z, ca * cb * cc - sign * sa * sb * sc)
}

/// The Euler curves of [`LANES`] joints, side by side, so that one instruction works on several.
#[derive(Clone, Default)]
pub(super) struct Tracker {
    /// Each rotation's parts along its three axes in turn, and then its real part.
    parts: [[f64; LANES]; 4],
    /// Zero in a lane that has no joint.
    parities: [f64; LANES],
    angles: [[f64; LANES]; 3],
}

impl Tracker {
    /// Gives a joint its rotation in the next frame.
    #[inline(always)]
    pub fn set(&mut self, lane: usize, order: RotationOrder, rotation: &Quat) {
        let (parts, [i, j, k]): (&[f32; 4], _) = (rotation.as_ref(), order.axes());
        for (lanes, part) in self.parts.iter_mut().zip([parts[i], parts[j], parts[k], parts[3]]) {
            lanes[lane] = f64::from(part);
        }
        self.parities[lane] = PARITIES[order as usize];
    }

    /// Moves each joint on to that triple, of all that make its rotation, which is nearest its last.
    #[inline(always)]
    pub fn advance(&mut self) {
        let (before, mut clearances) = (self.clone(), [0.0; LANES]);
        for (lane, clearance) in clearances.iter_mut().enumerate() {
            *clearance = self.step::<false>(&before, lane);
        }
        for (lane, &clearance) in clearances.iter().enumerate() {
            if clearance <= NEAR_LOCK * NEAR_LOCK && self.parities[lane] != 0.0 {
                self.step::<true>(&before, lane);
            }
        }
    }

    /// A joint's three angles, in degrees.
    #[inline(always)]
    pub fn angles(&self, lane: usize) -> [f64; 3] {
        [self.angles[0][lane], self.angles[1][lane], self.angles[2][lane]]
    }

    /// Sets one joint's angles, and returns about the square of its distance from gimbal lock, in radians.
    #[inline(always)]
    fn step<const LOCKED: bool>(&mut self, before: &Self, lane: usize) -> f64 {
        let [i, j, k, w] = [before.parts[0][lane], before.parts[1][lane], before.parts[2][lane], before.parts[3][lane]];
        let (sign, [a, b, c]) = (before.parities[lane], before.angles(lane));
        // As complex numbers, these have half the sum and half the difference of the outer angles as their arguments.
        // At gimbal lock one of them vanishes and the other stays exact.
        let (sum, difference) = (DVec2::new(w + j, i + sign * k), DVec2::new(w - j, i - sign * k));
        let (sum_square, difference_square) = (sum.length_squared(), difference.length_squared());
        let middle =
            angle_of(DVec2::new((sum_square * difference_square).sqrt(), (sum_square - difference_square) / 2.0));
        let (first, last) = if LOCKED {
            let half_sum = steadied(sum, (a + sign * c) / 2.0);
            let half_difference = steadied(difference, (a - sign * c) / 2.0);
            (half_sum + half_difference, half_sum - half_difference)
        } else {
            (angle_of(sum.rotate(difference)), angle_of(sum.rotate(DVec2::new(difference.x, -difference.y))))
        };
        let plain = [wrap(first - a, 360.0), wrap(middle - b, 360.0), wrap(sign * last - c, 360.0)];
        let flipped =
            [wrap(first + 180.0 - a, 360.0), wrap(180.0 - middle - b, 360.0), wrap(sign * last + 180.0 - c, 360.0)];
        let size = |[a, b, c]: [f64; 3]| a * a + b * b + c * c;
        let flips = size(flipped) < size(plain);
        for (axis, lanes) in self.angles.iter_mut().enumerate() {
            lanes[lane] = before.angles[axis][lane] + if flips { flipped[axis] } else { plain[axis] };
        }
        sum_square.min(difference_square)
    }
}

/// The angle of `direction`, drawn toward `previous` as far as its shortness leaves it open.
#[cold]
fn steadied(direction: DVec2, previous: f64) -> f64 {
    let (angle, slack) = (angle_of(direction), (LOCK_SLACK / direction.length()).to_degrees());
    angle + wrap(previous - angle, 180.0).clamp(-slack, slack)
}
