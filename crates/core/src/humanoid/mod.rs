//! Which joints of a skeleton are which parts of a human body.

mod figure;
mod fingers;
mod from_motion;
mod guess_space;
mod limbs;
mod names;
mod recognise;
mod rig;
mod sides;
mod t_pose;
#[cfg(test)]
mod tests;
mod tree;

pub(crate) use from_motion::learn_t_pose;
pub use from_motion::{rest_heading, rests_in_a_pose};
pub use guess_space::{guess_space, shows_its_unit};
pub(crate) use recognise::recognise;
pub use sides::sides_by_knees;
pub use t_pose::{t_pose, t_pose_from};

use crate::{Landmark, Skeleton};

/// The joints without which a skeleton is not a humanoid.
pub const REQUIRED: &[Landmark] = {
    use Landmark::*;
    &[
        Hips,
        LeftUpperArm,
        LeftLowerArm,
        LeftHand,
        RightUpperArm,
        RightLowerArm,
        RightHand,
        LeftUpperLeg,
        LeftLowerLeg,
        LeftFoot,
        RightUpperLeg,
        RightLowerLeg,
        RightFoot,
    ]
};

/// Each mapped joint that does not hang below the bone that carries it in a body, with that bone's joint.
///
/// An IK rig's feet and Rigify's limbs are such. Whoever poses the rig has to move them, in the order given.
pub fn loose_joints(skeleton: &Skeleton) -> Vec<(usize, usize)> {
    let map = skeleton.humanoid();
    let mut mapped: Vec<(Landmark, usize)> = map.iter().collect();
    mapped.sort_by_key(|(landmark, _)| landmark.ancestors().count());
    let loose = |(landmark, joint): (Landmark, usize)| {
        let carrier = landmark.ancestors().find_map(|above| map.get(above))?;
        let is_below = |low: usize, high: usize| skeleton.ancestors(low).any(|above| above == high);
        (joint != carrier && !is_below(joint, carrier) && !is_below(carrier, joint)).then_some((joint, carrier))
    };
    mapped.into_iter().filter_map(loose).collect()
}

/// For each landmark, the index of the skeleton's joint that lies there, if any does.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct HumanoidMap([Option<u32>; Landmark::ALL.len()]);

impl HumanoidMap {
    /// The joint at `landmark`.
    #[inline]
    pub fn get(&self, landmark: Landmark) -> Option<usize> {
        self.0[landmark.index()].map(|joint| joint as usize)
    }

    /// Names the joint at `landmark`, or says that there is none.
    pub fn set(&mut self, landmark: Landmark, joint: Option<usize>) {
        self.0[landmark.index()] = joint.and_then(|joint| joint.try_into().ok());
    }

    /// The landmark at `joint`.
    pub fn landmark_of(&self, joint: usize) -> Option<Landmark> {
        self.iter().find(|&(_, mapped)| mapped == joint).map(|(landmark, _)| landmark)
    }

    /// Every mapped landmark with its joint.
    pub fn iter(&self) -> impl Iterator<Item = (Landmark, usize)> {
        Landmark::ALL.iter().filter_map(|&landmark| Some((landmark, self.get(landmark)?)))
    }

    /// The hips and limb joints that have no match. A humanoid has none.
    pub fn missing(&self) -> Vec<Landmark> {
        REQUIRED.iter().copied().filter(|&landmark| self.get(landmark).is_none()).collect()
    }
}

impl Default for HumanoidMap {
    fn default() -> Self {
        Self([None; Landmark::ALL.len()])
    }
}

impl FromIterator<(Landmark, usize)> for HumanoidMap {
    fn from_iter<I: IntoIterator<Item = (Landmark, usize)>>(entries: I) -> Self {
        let mut map = Self::default();
        for (landmark, joint) in entries {
            map.set(landmark, Some(joint));
        }
        map
    }
}
