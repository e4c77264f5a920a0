//! Euler angles in degrees, to and from quaternions.

use std::f64::consts::PI;

use glam::{DQuat, DVec2, Quat};
use posewright_core::{RotationOrder, trigonometry};

/// The joints that a [`EulerTracker`] follows at once: two vectors of AVX2.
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

/// The sine and cosine of half an angle, or both negated, which makes the same rotation.
#[inline(always)]
pub(super) fn half_sin_cos(degrees: f64) -> [f64; 2] {
    trigonometry::sin_cos(wrap(degrees, 360.0) * (PI / 360.0))
}

/// The angle from +X to `direction`, in degrees; zero for no direction.
#[inline(always)]
fn angle_of(direction: DVec2) -> f64 {
    trigonometry::angle_of(direction).to_degrees()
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
pub(super) struct EulerTracker {
    /// Each rotation's parts along its three axes in turn, and then its real part.
    parts: [[f64; LANES]; 4],
    /// Zero in a lane that has no joint.
    parities: [f64; LANES],
    angles: [[f64; LANES]; 3],
}

impl EulerTracker {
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
        // Short loops, one for each stage, let the processor overlap their long chains of operations.
        let ([mut xs, mut ys, mut found], mut clearances) = ([[[0.0; LANES]; 3]; 3], [0.0; LANES]);
        for lane in 0..LANES {
            let (sum, difference) = self.outer_halves(lane);
            let (sum_square, difference_square) = (sum.length_squared(), difference.length_squared());
            let middle = DVec2::new((sum_square * difference_square).sqrt(), (sum_square - difference_square) / 2.0);
            let directions = [sum.rotate(difference), middle, sum.rotate(DVec2::new(difference.x, -difference.y))];
            for (axis, direction) in directions.into_iter().enumerate() {
                (xs[axis][lane], ys[axis][lane]) = (direction.x, direction.y);
            }
            // About the square of the distance from gimbal lock, in radians.
            clearances[lane] = sum_square.min(difference_square);
        }
        for ((angle, &x), &y) in found.as_flattened_mut().iter_mut().zip(xs.as_flattened()).zip(ys.as_flattened()) {
            *angle = angle_of(DVec2::new(x, y));
        }
        for (lane, &clearance) in clearances.iter().enumerate() {
            if clearance <= NEAR_LOCK * NEAR_LOCK && self.parities[lane] != 0.0 {
                (found[0][lane], found[2][lane]) = self.outer_angles_near_lock(lane);
            }
        }
        #[expect(clippy::needless_range_loop, reason = "the lane indexes three rows")]
        for lane in 0..LANES {
            let angles = [found[0][lane], found[1][lane], self.parities[lane] * found[2][lane]];
            [self.angles[0][lane], self.angles[1][lane], self.angles[2][lane]] = nearest(self.angles(lane), angles);
        }
    }

    /// A joint's three angles, in degrees.
    #[inline(always)]
    pub fn angles(&self, lane: usize) -> [f64; 3] {
        [self.angles[0][lane], self.angles[1][lane], self.angles[2][lane]]
    }

    /// Complex numbers whose arguments are half the sum and half the difference of the outer angles.
    /// At gimbal lock one of them vanishes and the other stays exact.
    #[inline(always)]
    fn outer_halves(&self, lane: usize) -> (DVec2, DVec2) {
        let [i, j, k, w] = [self.parts[0][lane], self.parts[1][lane], self.parts[2][lane], self.parts[3][lane]];
        (DVec2::new(w + j, i + self.parities[lane] * k), DVec2::new(w - j, i - self.parities[lane] * k))
    }

    #[cold]
    fn outer_angles_near_lock(&self, lane: usize) -> (f64, f64) {
        let ((sum, difference), sign, [a, _, c]) = (self.outer_halves(lane), self.parities[lane], self.angles(lane));
        let half_sum = steadied(sum, (a + sign * c) / 2.0);
        let half_difference = steadied(difference, (a - sign * c) / 2.0);
        (half_sum + half_difference, half_sum - half_difference)
    }
}

/// Of all the triples that make the same rotation as the second, the one that is nearest the first.
#[inline(always)]
fn nearest([a, b, c]: [f64; 3], [first, middle, last]: [f64; 3]) -> [f64; 3] {
    let plain = [wrap(first - a, 360.0), wrap(middle - b, 360.0), wrap(last - c, 360.0)];
    let flipped = [wrap(first + 180.0 - a, 360.0), wrap(180.0 - middle - b, 360.0), wrap(last + 180.0 - c, 360.0)];
    let size = |[a, b, c]: [f64; 3]| a * a + b * b + c * c;
    // A product, where a choice would be compiled to a branch for each lane.
    let flips = f64::from(u8::from(size(flipped) < size(plain)));
    let step = |axis: usize| flipped[axis] * flips + plain[axis] * (1.0 - flips);
    [a + step(0), b + step(1), c + step(2)]
}

/// The angle of `direction`, drawn toward `previous` as far as its shortness leaves it open.
fn steadied(direction: DVec2, previous: f64) -> f64 {
    let (angle, slack) = (angle_of(direction), (LOCK_SLACK / direction.length()).to_degrees());
    angle + wrap(previous - angle, 180.0).clamp(-slack, slack)
}
