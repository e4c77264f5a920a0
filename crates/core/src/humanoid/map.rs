//! Which joint is which landmark.

use crate::Landmark;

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
