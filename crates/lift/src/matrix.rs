//! Covariances that differ along a line of sight and across it.

use glam::{Mat3, Vec3};

/// The matrix that multiplies what lies along a unit `ray` by `along`, and what lies across it by `across`.
pub(crate) fn about(ray: Vec3, across: f32, along: f32) -> Mat3 {
    Mat3::from_diagonal(Vec3::splat(across)) + Mat3::from_cols(ray * ray.x, ray * ray.y, ray * ray.z) * (along - across)
}

pub(crate) fn inverse(matrix: Mat3) -> Mat3 {
    matrix.as_dmat3().inverse().as_mat3()
}
