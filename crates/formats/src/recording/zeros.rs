//! Sensors write a lost point as 0, 0, 0. This tells those from points that really lie at the origin.

use glam::Vec3;
use posewright_core::{Landmark, stats};

use crate::layout::is_placed;

/// A root at the origin is real while its first bone is within this share of its usual length. Sensors' bones vary by
/// up to 14%, and a lost root is metres from the body.
const BONE_TOLERANCE: f32 = 0.25;
/// A rig has up to this many joints at its root. More that are always zero are an unseen hand or face.
const MOST_AT_THE_ROOT: usize = 6;

/// Makes the lost points NaN, and returns how many there were. `positions` holds one for each name, frame after frame.
pub(super) fn mark_lost(names: &[String], positions: &mut [Vec3]) -> usize {
    if !positions.contains(&Vec3::ZERO) || names.len() == 1 {
        return 0;
    }

    let frames = || positions.chunks_exact(names.len());
    let landmarks: Vec<Option<Landmark>> = names.iter().map(|name| Landmark::from_name(name)).collect();
    let never_placed: Vec<bool> = (0..names.len()).map(|point| !frames().any(|all| is_placed(&all[point]))).collect();
    let at_origin = (0..names.len()).filter(|&point| never_placed[point] && frames().any(|all| all[point].is_finite()));
    let at_origin = at_origin.count();

    // Data is centred on the trunk, so a limb that is always zero was never seen.
    let is_centre = |point: usize| match landmarks[point] {
        Some(Landmark::Hips | Landmark::Spine) => never_placed[point],
        None => never_placed[point] && at_origin <= MOST_AT_THE_ROOT,
        Some(landmark) => never_placed[point] && at_origin == 1 && landmark.side().is_none(),
    };
    // A clip's root comes first, and shares its place with any joints at a zero offset.
    let with_root: Vec<bool> = (0..names.len())
        .map(|point| !never_placed[0] && frames().all(|all| all[point] == all[0] || point == 0))
        .collect();
    let root_bone = (1..names.len()).find(|&point| !with_root[point] && !never_placed[point]).and_then(|child| {
        let seen = frames().filter(|all| is_placed(&all[0]) && is_placed(&all[child]));
        let lengths = seen.map(|all| all[child].distance(all[0]));
        Some((child, stats::median_of(lengths)?))
    });

    let mut lost = 0;
    for all in positions.chunks_exact_mut(names.len()) {
        let has_body = all.iter().any(is_placed);
        let root_is_real =
            root_bone.is_some_and(|(child, length)| (all[child].length() - length).abs() <= BONE_TOLERANCE * length);
        for (point, position) in all.iter_mut().enumerate().filter(|(_, position)| **position == Vec3::ZERO) {
            if !(has_body && (is_centre(point) || (with_root[point] && root_is_real))) {
                *position = Vec3::NAN;
                lost += 1;
            }
        }
    }
    lost
}
