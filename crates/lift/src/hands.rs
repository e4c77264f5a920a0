//! Puts the fingers that a hand tracker gave on a lifted wrist.

use glam::{Quat, Vec3};
use posewright_core::Landmark::{self, LeftHand, LeftRingProximal};
use posewright_core::{Measure, Side};

use crate::body::WRIST;
use crate::estimate::Estimate;
use crate::lifted::Witness;

/// Calls `place` with each finger's landmark, its way from the wrist, and the tracker's confidence. `level` turns the
/// first camera's axes to those of the `estimate`.
///
/// A body tracker's own few points of the hand have no ring finger among them, and are lifted with the body.
pub(crate) fn fingers(
    &Witness { frame, lens, pose, .. }: &Witness,
    estimate: &Estimate,
    level: Quat,
    mut place: impl FnMut(Landmark, Vec3, f32),
) {
    for side in Side::BOTH.into_iter().filter(|side| frame.points.has(side.of(LeftRingProximal))) {
        let wrist = frame.points[side.of(LeftHand)];
        let own = WRIST + usize::from((side == Side::Right) != lens.is_mirrored);
        let distance = pose.inverse().apply(level.conjugate() * (estimate.hips + estimate.points[own])).z;
        let metres_deep = match lens.measure {
            Measure::Tracked => 1.0,
            Measure::Image => lens.span().x.abs() * distance,
            // A flat hand would look broken.
            _ => return,
        };
        for &finger in Landmark::ALL.iter().filter(|it| it.ancestors().any(|above| above == side.of(LeftHand))) {
            let point = frame.points[finger];
            let way =
                ((lens.tangent(point) - lens.tangent(wrist)) * distance).extend((point.z - wrist.z) * metres_deep);
            if way.is_finite() {
                place(
                    if lens.is_mirrored { finger.mirrored() } else { finger },
                    level * pose.rotation * way,
                    frame.confidence(finger),
                );
            }
        }
    }
}
