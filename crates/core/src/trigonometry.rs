//! Trigonometry by series: good to a millionth of a degree, several times faster than the system's, and the same on
//! every platform. It has no branch, so a loop over it is compiled to vector instructions.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI, SQRT_2};

use glam::DVec2;

/// The sum of `(-square)^n / divisors[n]`.
#[inline(always)]
fn alternating_series<const N: usize>(square: f64, divisors: [f64; N]) -> f64 {
    // Terms are taken in pairs, which halves the chain of operations that wait on each other.
    let (pairs, odd_one) = divisors.as_chunks::<2>();
    let (fourth, last) = (square * square, odd_one.first().map_or(0.0, |divisor| divisor.recip()));
    pairs.iter().rev().fold(last, |sum, [plus, minus]| (plus.recip() - square * minus.recip()) + fourth * sum)
}

/// The sine and cosine of an angle within a quarter turn of zero.
#[inline(always)]
pub fn sin_cos(radians: f64) -> [f64; 2] {
    let square = radians * radians;
    [
        radians * alternating_series(square, [1.0, 6.0, 120.0, 5040.0, 362_880.0, 39_916_800.0, 6_227_020_800.0]),
        alternating_series(square, [1.0, 2.0, 24.0, 720.0, 40_320.0, 3_628_800.0, 479_001_600.0]),
    ]
}

/// The angle from +X to `direction`, from -π to π; zero for no direction.
#[inline(always)]
pub fn angle_of(direction: DVec2) -> f64 {
    let (x, y) = (direction.x.abs(), direction.y.abs());
    let (small, large) = if y < x { (y, x) } else { (x, y) };
    // Measured from the nearer of the axis and the diagonal, the tangent is small enough for a short series.
    let diagonal = small > large * (SQRT_2 - 1.0);
    let (rise, run, base) = if diagonal { (small - large, small + large, FRAC_PI_4) } else { (small, large, 0.0) };
    let tangent = rise / (run + f64::MIN_POSITIVE);
    let series = alternating_series(tangent * tangent, [1.0, 3.0, 5.0, 7.0, 9.0, 11.0, 13.0, 15.0, 17.0]);
    let in_octant = base + tangent * series;
    let in_quadrant = if y > x { FRAC_PI_2 - in_octant } else { in_octant };
    (if direction.x < 0.0 { PI - in_quadrant } else { in_quadrant }).copysign(direction.y)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_series_agree_with_the_system() {
        for step in -3141..=3141 {
            let angle = f64::from(step) / 1000.0;
            assert!((angle_of(DVec2::from_angle(angle) * 3.0) - angle).abs() < 1e-8, "{angle}");
            let [sin, cos] = sin_cos(angle / 2.0);
            assert!(DVec2::new(cos, sin).abs_diff_eq(DVec2::from_angle(angle / 2.0), 1e-8), "{angle}");
        }
        assert_eq!(angle_of(DVec2::ZERO), 0.0);
        assert!(angle_of(DVec2::new(f64::NAN, 1.0)).is_nan() && angle_of(DVec2::new(1.0, f64::NAN)).is_nan());
    }
}
