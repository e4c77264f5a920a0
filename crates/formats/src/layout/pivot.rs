//! Finds a joint between two clusters of markers, as the point that both carry (Ehrig et al.'s SCoRE).

use glam::{Mat3, Vec3};
use posewright_core::{Transform, rotation};

/// How much the first estimate counts beside the clusters' agreement. It settles what the motion leaves open: the place
/// along a hinge, and all of it in a still take. A walk's knee shows the rest ten times as strongly.
const PRIOR: f32 = 0.005;

fn frame_of([a, b, c]: [Vec3; 3]) -> Option<Transform> {
    Some(Transform::new(rotation::from_up_left(b - a, c - a)?, (a + b + c) / 3.0))
}

/// Improves the estimate of point `joint` in `all`, which has `width` points to a frame.
pub(super) fn refine(all: &mut [Vec3], width: usize, joint: usize, [a, b, c, d, e, f]: [usize; 6]) {
    let bones = |at: &[Vec3]| {
        let frames = (frame_of([at[a], at[b], at[c]])?, frame_of([at[d], at[e], at[f]])?);
        at[joint].is_finite().then_some(frames)
    };
    // The normal equations for the joint's place in each bone's own frame.
    let (mut turns, mut pulls, mut count) = (Mat3::ZERO, [Vec3::ZERO; 2], 0.0);
    for (at, (upper, lower)) in all.chunks_exact(width).filter_map(|at| Some((at, bones(at)?))) {
        turns += Mat3::from_quat(upper.rotation.conjugate() * lower.rotation);
        for (pull, (own, other)) in pulls.iter_mut().zip([(upper, lower), (lower, upper)]) {
            *pull += own.inverse().apply(other.translation) + PRIOR * own.inverse().apply(at[joint]);
        }
        count += 1.0;
    }
    let (turns, pulls, own) = (turns / count, pulls.map(|pull| pull / count), 1.0 + PRIOR);
    let reduced = Mat3::IDENTITY * (own * own) - turns * turns.transpose();
    let in_upper = reduced.inverse() * (pulls[0] * own + turns * pulls[1]);
    let in_lower = (pulls[1] + turns.transpose() * in_upper) / own;
    for at in all.chunks_exact_mut(width).filter(|_| in_lower.is_finite()) {
        if let Some((upper, lower)) = bones(at) {
            at[joint] = upper.apply(in_upper).midpoint(lower.apply(in_lower));
        }
    }
}
