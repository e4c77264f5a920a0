//! Recognising a humanoid.

use crate::{HumanoidMap, Landmark, Skeleton};

pub(crate) fn recognise(skeleton: &Skeleton) -> HumanoidMap {
    let named = skeleton.joints().iter().enumerate();
    named.filter_map(|(index, joint)| Some((Landmark::from_name(&joint.name)?, index))).collect()
}
