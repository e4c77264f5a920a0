//! Joints by the names that users type.

use posewright_core::{Skeleton, suggest};

use crate::EditError;

/// The joint with this name of its own, or else this humanoid name.
pub(crate) fn find_joint(skeleton: &Skeleton, name: &str) -> Result<usize, EditError> {
    skeleton.find(name).ok_or_else(|| {
        let own = skeleton.joints().iter().map(|joint| joint.name.as_str());
        let nearest = suggest::nearest(name, own.chain(skeleton.humanoid().iter().map(|(bone, _)| bone.name())));
        EditError::UnknownJoint { name: name.into(), nearest: nearest.map(Into::into) }
    })
}
