//! Joints by the names that users type, and by those of another skeleton.

use posewright_core::{Landmark, Skeleton, rotation, suggest};

use crate::EditError;

/// How many joints are listed for a name that is like none of them.
const LISTED: usize = 8;
/// Bones that differ by less than this, in metres or in radians, are the same bone.
const SAME_BONE: f32 = 5e-4;

/// The joint with this name of its own, or else this humanoid name.
pub(crate) fn find_joint(skeleton: &Skeleton, name: &str) -> Result<usize, EditError> {
    skeleton.find(name).ok_or_else(|| {
        let own = skeleton.joints().iter().map(|joint| joint.name.as_str());
        let nearest =
            suggest::nearest(name, own.clone().chain(skeleton.humanoid().iter().map(|(bone, _)| bone.name())));
        // A humanoid name is no slip of the keys, however near it is to another.
        let nearest = nearest.filter(|_| Landmark::from_name(name).is_none()).map(Into::into);
        EditError::UnknownJoint { name: name.into(), nearest, first: own.take(LISTED).map(Into::into).collect() }
    })
}

/// Whether poses of one skeleton are poses of the other.
pub(crate) fn same_bones(a: &Skeleton, b: &Skeleton) -> bool {
    a.has_same_joints(b)
        && a.joints().iter().zip(b.joints()).all(|(a, b)| {
            // Exporters put a root's offset wherever the take began.
            let placed_alike = a.parent.is_none() || a.rest.translation.abs_diff_eq(b.rest.translation, SAME_BONE);
            let turned_alike = rotation::distance(a.rest.rotation, b.rest.rotation) < SAME_BONE;
            placed_alike && turned_alike
        })
}
