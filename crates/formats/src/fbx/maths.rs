//! From ufbx's numbers to ours.

use glam::{DAffine3, DMat3, DQuat, DVec3};

/// Newton's iteration doubles its digits at each step; scales a million to one apart need about 25.
const POLAR_STEPS: usize = 32;
/// A matrix whose entries change by less than this in a step has settled.
const POLAR_SETTLED: f64 = 1e-10;

/// The node's place in the scene's list.
pub(super) fn id(node: &ufbx::Node) -> usize {
    node.element.typed_id as usize
}

pub(super) fn vector(v: ufbx::Vec3) -> DVec3 {
    DVec3::new(v.x, v.y, v.z)
}

pub(super) fn affine(m: &ufbx::Matrix) -> DAffine3 {
    DAffine3::from_cols_array(&[m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23])
}

/// The rotation nearest to a matrix that may scale, shear and mirror. A singular matrix has none.
///
/// A mirror is taken to negate all three axes. That commutes with every rotation, so a mirrored limb turns as drawn.
pub(super) fn rotation_of(matrix: DMat3) -> Option<DQuat> {
    let mut turn = matrix * matrix.determinant().cbrt().recip();
    for _ in 0..POLAR_STEPS {
        let next = (turn + turn.try_inverse()?.transpose()) * 0.5;
        if std::mem::replace(&mut turn, next).abs_diff_eq(next, POLAR_SETTLED) {
            return Some(DQuat::from_mat3(&turn).normalize());
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rotation_is_found_under_any_scale_but_zero() {
        let turn = DQuat::from_scaled_axis(DVec3::new(0.3, -1.5, 0.9));
        let found = |scale| rotation_of(DMat3::from_quat(turn) * DMat3::from_diagonal(scale));
        for scale in [DVec3::ONE, DVec3::splat(-0.01), DVec3::new(1e-3, 1.0, 1e3)] {
            assert!(found(scale).unwrap().dot(turn).abs() > 1.0 - 1e-12, "{scale}");
        }
        assert_eq!(found(DVec3::new(1.0, 0.0, 1.0)), None);
    }
}
