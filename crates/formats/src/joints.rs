//! What every reader and writer needs to know about a set of joints.

use std::collections::{HashMap, HashSet};

use glam::Vec3A;
use posewright_core::{Clip, Landmark, Skeleton, limits};

use crate::{Result, check_limit};

/// A joint within this many metres of its rest place has not moved: ten times the rounding of a body's bones in `f32`.
const STILL_METRES: f32 = 1e-6;

/// A humanoid whose shin is outside these metres was probably exported in another unit.
const BELIEVABLE_SHINS: std::ops::Range<f32> = 0.02..5.0;

/// The length of a humanoid's shin in metres, if it suggests that the file's unit is not what the file says.
pub(crate) fn unbelievable_shin(skeleton: &Skeleton) -> Option<f32> {
    let body = skeleton.points(&skeleton.rest_world());
    let shin = body[Landmark::LeftLowerLeg].distance(body[Landmark::LeftFoot]);
    (shin > 0.0 && !BELIEVABLE_SHINS.contains(&shin)).then_some(shin)
}

/// Refuses a size that is over the limits, before memory is set aside for it.
pub(crate) fn check_size(joints: usize, frames: usize) -> Result<()> {
    check_limit("joints", joints, limits::JOINTS)?;
    check_limit("frames", frames, limits::FRAMES)?;
    check_limit("joints times frames", joints.saturating_mul(frames), limits::SAMPLES)
}

/// For each joint, whether it ever leaves its rest translation.
pub(crate) fn moving(clip: &Clip) -> Vec<bool> {
    let rest = clip.skeleton().rest_local();
    // The farthest that each joint goes along each axis.
    let mut spans = vec![Vec3A::ZERO; rest.len()];
    for pose in clip.poses() {
        for ((span, local), rest) in spans.iter_mut().zip(pose).zip(&rest) {
            *span = span.max((Vec3A::from(local.translation) - Vec3A::from(rest.translation)).abs());
        }
    }
    spans.iter().map(|span| span.length() > STILL_METRES).collect()
}

/// For each joint, those directly below it.
pub(crate) fn children(skeleton: &Skeleton) -> Vec<Vec<usize>> {
    let mut children = vec![Vec::new(); skeleton.joint_count()];
    for (index, joint) in skeleton.joints().iter().enumerate() {
        if let Some(parent) = joint.parent {
            children[parent].push(index);
        }
    }
    children
}

/// The joints that have no parent.
pub(crate) fn roots(skeleton: &Skeleton) -> Vec<usize> {
    (0..skeleton.joint_count()).filter(|&joint| skeleton.joints()[joint].parent.is_none()).collect()
}

/// Adds `_2`, `_3` and so on to repeated names. Among equals, the first for which `yields` is false keeps its name.
pub(crate) fn make_unique(names: &mut [String], yields: &dyn Fn(usize) -> bool) {
    names.iter_mut().filter(|name| name.is_empty()).for_each(|name| name.push_str("Joint"));
    let mut taken: HashSet<String> = names.iter().cloned().collect();
    let mut last_suffix: HashMap<String, usize> = HashMap::new();
    let (yielding, keeping): (Vec<usize>, Vec<usize>) = (0..names.len()).partition(|&index| yields(index));
    for index in keeping.into_iter().chain(yielding) {
        let suffix = last_suffix.entry(names[index].clone()).or_default();
        *suffix += 1;
        if *suffix > 1 {
            while !taken.insert(format!("{}_{suffix}", names[index])) {
                *suffix += 1;
            }
            names[index] = format!("{}_{suffix}", names[index]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_suffix_never_takes_another_joints_name() {
        let mut names = ["a", "a", "a_2", "", "b", "b", "a"].map(String::from);
        make_unique(&mut names, &|index| index == 4);
        assert_eq!(names, ["a", "a_3", "a_2", "Joint", "b_2", "b", "a_4"]);
    }
}
