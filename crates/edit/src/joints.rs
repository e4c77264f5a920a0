//! Joints by the names that users type.

use posewright_core::{Landmark, Skeleton, suggest};

use crate::EditError;

/// How many joints are listed for a name that is like none of them.
const LISTED: usize = 8;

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
