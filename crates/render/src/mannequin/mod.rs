//! An artist's wooden mannequin, turned to fit a skeleton.

mod body;
mod extremities;
pub(crate) mod lathe;
mod unfold;
mod wood;

use glam::Vec3;
use posewright_core::{Mesh, Skeleton, stats};

use lathe::WoodenParts;
pub use unfold::mannequin_for;

/// The most bones that get a part of their own, longest first, which bounds the size of a file.
const MOST_BONES: usize = 180;
/// The size, in metres, taken for a skeleton whose joints all lie in one place.
const POINT_SIZE: f32 = 1.5;

/// A skin for any skeleton, bound to its rest pose.
///
/// A humanoid gets a head, a torso, limbs, hands and feet in its own proportions. Any other skeleton gets a spindle
/// for each bone and a ball for each joint.
pub fn mannequin(skeleton: &Skeleton) -> Vec<Mesh> {
    let rest: Vec<Vec3> = skeleton.rest_world().iter().map(|joint| joint.translation).collect();
    let mut parts = WoodenParts::default();
    match body::Proportions::measure(skeleton, &rest) {
        Some(body) => body.build(&mut parts),
        None => spindles(skeleton, &rest, &mut parts),
    }
    parts.finish()
}

fn spindles(skeleton: &Skeleton, rest: &[Vec3], parts: &mut WoodenParts) {
    let (low, high) = rest.iter().fold((rest[0], rest[0]), |(low, high), &at| (low.min(at), high.max(at)));
    let size = Some(low.distance(high)).filter(|&size| size > 1e-5).unwrap_or(POINT_SIZE);
    let joints = skeleton.joints().iter().enumerate().take(usize::from(u16::MAX));
    let mut bones: Vec<(usize, usize, f32)> = joints
        .filter_map(|(child, joint)| joint.parent.map(|parent| (parent, child, rest[parent].distance(rest[child]))))
        .filter(|&(.., length)| length > size * 1e-3)
        .collect();
    bones.sort_by(|a, b| b.2.total_cmp(&a.2));
    bones.truncate(MOST_BONES);
    let Some(usual) = stats::median_of(bones.iter().map(|bone| bone.2)) else {
        return parts.ball(rest[0], size * 0.04, 16, 0);
    };
    let sides = match bones.len() {
        0..=24 => 10,
        25..=34 => 8,
        35..=80 => 6,
        _ => 4,
    };
    for &(parent, child, length) in &bones {
        let radius = (0.2 * (length * usual).sqrt()).min(0.3 * length).min(size * 0.035);
        if sides > 6 {
            parts.limb([rest[parent], rest[child]], [radius, radius * 0.7], sides, parent);
        } else {
            parts.peg([rest[parent], rest[child]], [radius, radius * 0.6], sides, parent);
        }
        if sides > 4 {
            parts.ball(rest[child], radius * 0.8, sides, child);
        }
    }
    parts.ball(rest[0], (0.22 * usual).min(size * 0.04), 10, 0);
}
