//! Euler angles in degrees, to and from quaternions.
//!
//! The trigonometry is by series: good to a millionth of a degree, several times faster than the system's, and the
//! same on every platform.

use std::f64::consts::{PI, SQRT_2};

use glam::{DQuat, DVec2, Quat};
use posewright_core::RotationOrder;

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
    divisors.iter().rev().fold(0.0, |sum, divisor| divisor.recip() - square * sum)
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
fn parity([first, second, _]: [usize; 3]) -> f64 {
    if second == first + 1 || first == second + 2 { 1.0 } else { -1.0 }
}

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

/// Of all the triples that make `rotation`, the one nearest `previous`.
#[inline]
pub(super) fn nearest(order: RotationOrder, rotation: Quat, previous: [f64; 3]) -> [f64; 3] {
    let (parts, sign) = (rotation.as_dquat().to_array(), parity(order.axes()));
    let ([i, j, k], w) = (order.axes().map(|axis| parts[axis]), parts[3]);
    // As complex numbers, these have half the sum and half the difference of the outer angles as their arguments.
    // At gimbal lock one of them vanishes and the other stays exact.
    let (sum, difference) = (DVec2::new(w + j, i + sign * k), DVec2::new(w - j, i - sign * k));
    let (sum_square, difference_square) = (sum.length_squared(), difference.length_squared());
    let middle = angle_of(DVec2::new((sum_square * difference_square).sqrt(), (sum_square - difference_square) / 2.0));
    let (first, last) = if sum_square.min(difference_square) > NEAR_LOCK * NEAR_LOCK {
        (angle_of(sum.rotate(difference)), angle_of(sum.rotate(DVec2::new(difference.x, -difference.y))))
    } else {
        let half_sum = steadied(sum, (previous[0] + sign * previous[2]) / 2.0);
        let half_difference = steadied(difference, (previous[0] - sign * previous[2]) / 2.0);
        (half_sum + half_difference, half_sum - half_difference)
    };
    let steps_to = |angles: [f64; 3]| [0, 1, 2].map(|axis| wrap(angles[axis] - previous[axis], 360.0));
    let size = |[a, b, c]: [f64; 3]| a * a + b * b + c * c;
    let plain = steps_to([first, middle, sign * last]);
    let flipped = steps_to([first + 180.0, 180.0 - middle, sign * last + 180.0]);
    let steps = if size(flipped) < size(plain) { flipped } else { plain };
    [0, 1, 2].map(|axis| previous[axis] + steps[axis])
}

/// The angle of `direction`, drawn toward `previous` as far as its shortness leaves it open.
#[cold]
fn steadied(direction: DVec2, previous: f64) -> f64 {
    let (angle, slack) = (angle_of(direction), (LOCK_SLACK / direction.length()).to_degrees());
    angle + wrap(previous - angle, 180.0).clamp(-slack, slack)
}
