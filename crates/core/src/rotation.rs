//! Rotation maths that stays exact at small angles and sound at half turns.

use glam::{DVec2, Mat3, Mat3A, Quat, Vec3, Vec3A};

use crate::trigonometry;

#[inline]
fn atan2(y: f32, x: f32) -> f32 {
    trigonometry::angle_of(DVec2::new(x.into(), y.into())) as f32
}

/// The angle between two vectors, in radians; zero if either has no length.
#[inline]
pub fn angle_between(a: Vec3, b: Vec3) -> f32 {
    atan2(a.cross(b).length(), a.dot(b))
}

/// The angle of the turn from `a` to `b`, from 0 to π.
#[inline]
pub fn distance(a: Quat, b: Quat) -> f32 {
    let turn = a.conjugate() * b;
    2.0 * atan2(turn.xyz().length(), turn.w.abs())
}

/// The smallest rotation that turns `from` to point along `to`. Neither need be of unit length.
///
/// Gives no rotation if either has no direction, and some half turn if they are opposed.
#[inline]
pub fn between(from: Vec3, to: Vec3) -> Quat {
    let (lengths, dot) = ((from.length_squared() * to.length_squared()).sqrt(), from.dot(to));
    // The direct formula cancels towards a half turn, and its squares need room.
    if dot > -0.5 * lengths && (1e-9..1e9).contains(&lengths) {
        let real = lengths + dot;
        return Quat::from_vec4(from.cross(to).extend(real) / (2.0 * lengths * real).sqrt());
    }
    between_any(from, to)
}

fn between_any(from: Vec3, to: Vec3) -> Quat {
    let (Some(from), Some(to)) = (from.try_normalize(), to.try_normalize()) else {
        return Quat::IDENTITY;
    };
    let half = from + to;
    if half.length_squared() < 1e-10 {
        return Quat::from_vec4(from.any_orthonormal_vector().extend(0.0));
    }
    Quat::from_vec4(from.cross(half).extend(from.dot(half))).normalize()
}

/// Axis times angle, the short way round.
#[inline]
pub fn log(rotation: Quat) -> Vec3 {
    let rotation = if rotation.w < 0.0 { -rotation } else { rotation };
    let sine = rotation.xyz().length();
    rotation.xyz() * if sine < 1e-6 { 2.0 } else { 2.0 * atan2(sine, rotation.w) / sine }
}

/// The rotation about `turn` by its length.
#[inline]
pub fn exp(turn: Vec3) -> Quat {
    Quat::from_scaled_axis(turn)
}

/// The angle, from -π to π, by which `rotation` twists about the unit `axis`; what is left of it is a pure swing.
#[inline]
pub fn twist_angle(rotation: Quat, axis: Vec3) -> f32 {
    wrap(2.0 * atan2(rotation.xyz().dot(axis), rotation.w))
}

/// The angle about the unit `axis` from `from` to `to`, as seen along it.
#[inline]
pub fn signed_angle(from: Vec3, to: Vec3, axis: Vec3) -> f32 {
    atan2(from.cross(to).dot(axis), from.dot(to) - from.dot(axis) * to.dot(axis))
}

/// The same angle, from -π to π.
#[inline]
pub fn wrap(angle: f32) -> f32 {
    angle - (angle / std::f32::consts::TAU).round() * std::f32::consts::TAU
}

/// The rotation that takes Y along `up`, and X as near to `left` as it then can. None if they are parallel.
#[inline]
pub fn from_up_left(up: Vec3, left: Vec3) -> Option<Quat> {
    let y = up.try_normalize()?;
    let z = Some(left.normalize_or_zero().cross(y)).filter(|z| z.length_squared() > 1e-8)?.normalize();
    Some(Quat::from_mat3(&Mat3::from_cols(y.cross(z), y, z)).normalize())
}

/// The rotation that best takes each pair's first vector onto its second, in the least-squares sense.
///
/// Starts from `guess`, and keeps of it whatever the pairs leave open, such as the twist about a single pair.
/// Pairs that are not finite are skipped. To weigh a pair, scale one of its vectors.
pub fn best_fit(pairs: impl IntoIterator<Item = (Vec3, Vec3)>, guess: Quat) -> Quat {
    let mut covariance = Mat3A::ZERO;
    for (from, to) in pairs {
        let (from, to) = (Vec3A::from(from), Vec3A::from(to));
        if from.is_finite() && to.is_finite() {
            covariance += Mat3A::from_cols(to * from.x, to * from.y, to * from.z);
        }
    }
    let size = covariance.x_axis.length() + covariance.y_axis.length() + covariance.z_axis.length();
    if size > 1e-12 && size.is_finite() { climb(covariance * size.recip(), guess) } else { guess }
}

/// Newton's method on the rotation group, for a covariance of about unit size.
fn climb(covariance: Mat3A, mut rotation: Quat) -> Quat {
    for _ in 0..24 {
        let m = covariance * Mat3A::from_quat(rotation.conjugate());
        let torque = Vec3A::new(m.y_axis.z - m.z_axis.y, m.z_axis.x - m.x_axis.z, m.x_axis.y - m.y_axis.x);
        let trace = m.x_axis.x + m.y_axis.y + m.z_axis.z;
        let curvature = Mat3A::from_diagonal(Vec3::splat(trace + 1e-4)) - (m + m.transpose()) * 0.5;
        let (x, y, z) = (curvature.x_axis, curvature.y_axis, curvature.z_axis);
        let adjugate = Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y));
        let determinant = z.dot(adjugate.z_axis);
        // Far from the answer the curvature is no guide, so go straight uphill instead.
        let convex = x.x > 0.0 && adjugate.z_axis.z > 0.0 && determinant > 1e-9;
        let step = if convex { adjugate * torque / determinant } else { torque * 2.0 }.clamp_length_max(0.8);
        // This is `exp` to second order, which is all that the method needs.
        rotation = (Quat::from_vec4((step * 0.5).extend(1.0)) * rotation).normalize();
        // What a step of Newton's leaves is about its square.
        if step.length_squared() < if convex { 1e-6 } else { 1e-9 } {
            break;
        }
    }
    rotation
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tiny_and_half_turns_are_exact() {
        for angle in [1e-4, 3e-4, 1.0, 3.1, std::f32::consts::PI] {
            let to = Quat::from_rotation_z(angle) * Vec3::X;
            assert!((between(Vec3::X * 3.0, to) * Vec3::X).abs_diff_eq(to, 2e-6), "{angle}");
            assert!((angle_between(Vec3::X, to) / angle - 1.0).abs() < 1e-3);
        }
        assert_eq!(between(Vec3::ZERO, Vec3::X), Quat::IDENTITY);
    }

    #[test]
    fn a_negated_quaternion_takes_the_short_way() {
        let turn = Vec3::new(0.1, -0.2, 0.3);
        assert!(log(-exp(turn)).abs_diff_eq(turn, 1e-6));
        assert!((twist_angle(-Quat::from_rotation_y(0.4), Vec3::Y) - 0.4).abs() < 1e-5);
    }

    #[test]
    fn best_fit_finds_a_distant_rotation_and_keeps_an_open_twist() {
        let truth = exp(Vec3::new(1.5, -2.0, 0.7));
        let pairs = [Vec3::X * 0.1, Vec3::new(-0.1, 0.02, 0.0), Vec3::Y * 0.2].map(|from| (from, truth * from));
        assert!(distance(best_fit(pairs, Quat::IDENTITY), truth) < 1e-3);
        let twisted = Quat::from_rotation_y(1.0);
        assert!(distance(best_fit([(Vec3::Y, Vec3::Y)], twisted), twisted) < 1e-3);
    }
}
