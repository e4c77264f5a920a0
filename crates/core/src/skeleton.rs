//! A validated tree of joints.

use std::sync::Arc;

use crate::{HumanoidMap, Joint, Landmark, ModelError, Points, Transform};

/// An immutable tree of joints, parents first. It may have several roots.
#[derive(Debug, Clone)]
pub struct Skeleton {
    joints: Vec<Joint>,
    // A compact copy of the joints' parents, for forward kinematics.
    parents: Vec<Option<u32>>,
    humanoid: HumanoidMap,
    /// The map's entries as a list, which is quicker to walk for each frame.
    mapped: Vec<(Landmark, usize)>,
    known_t_pose: Option<Arc<[Transform]>>,
}

/// What is known of the T-pose does not make it another skeleton.
impl PartialEq for Skeleton {
    fn eq(&self, other: &Self) -> bool {
        self.joints == other.joints && self.humanoid == other.humanoid
    }
}

impl Skeleton {
    /// Checks the joints, and recognises those that are a humanoid's.
    pub fn new(joints: Vec<Joint>) -> Result<Self, ModelError> {
        if joints.is_empty() {
            return Err(ModelError::Empty("joints"));
        }
        for (index, joint) in joints.iter().enumerate() {
            if joint.parent.is_some_and(|parent| parent >= index) {
                return Err(ModelError::ParentAfterChild(joint.name.clone()));
            }
            if !joint.rest.is_usable() {
                return Err(ModelError::NotFinite(joint.name.clone()));
            }
        }
        let parents = joints.iter().map(|joint| joint.parent.map(|parent| parent as u32)).collect();
        let skeleton =
            Self { joints, parents, humanoid: HumanoidMap::default(), mapped: Vec::new(), known_t_pose: None };
        let map = crate::humanoid::recognise(&skeleton.joints, &skeleton.rest_world());
        Ok(skeleton.with_humanoid(&map))
    }

    /// The same joints under another humanoid map. Entries that point past the last joint are dropped.
    pub fn with_humanoid(mut self, map: &HumanoidMap) -> Self {
        self.mapped = map.iter().filter(|&(_, joint)| joint < self.joints.len()).collect();
        let old = std::mem::replace(&mut self.humanoid, self.mapped.iter().copied().collect());
        if let Some(known) = self.known_t_pose().filter(|_| old != self.humanoid) {
            self.known_t_pose = Some(crate::humanoid::t_pose_from(&self, known.to_vec()).into());
        }
        self
    }

    /// The same joints, known to stand in a T-pose that faces +Z when they are `local` to their parents.
    ///
    /// This is for a rig whose rest pose does not show how it stands. A pose of another length, or not finite, is dropped.
    pub fn with_t_pose(mut self, local: Vec<Transform>) -> Self {
        let fits = local.len() == self.joints.len() && local.iter().all(|joint| joint.is_usable());
        self.known_t_pose = fits.then(|| local.into());
        self
    }

    /// The T-pose that its motion or its skin has shown, if the rest pose does not.
    pub fn known_t_pose(&self) -> Option<&[Transform]> {
        self.known_t_pose.as_deref()
    }

    /// The joints, parents first.
    pub fn joints(&self) -> &[Joint] {
        &self.joints
    }

    /// The number of joints, bone ends included.
    pub fn joint_count(&self) -> usize {
        self.joints.len()
    }

    /// Whether `other` has the same names in the same tree, whatever its rest pose.
    pub fn has_same_joints(&self, other: &Self) -> bool {
        self.parents == other.parents && self.joints.iter().zip(&other.joints).all(|(a, b)| a.name == b.name)
    }

    /// Which joints are which parts of a human body.
    pub fn humanoid(&self) -> &HumanoidMap {
        &self.humanoid
    }

    /// Whether it has the hips and the limbs of a human body.
    pub fn is_humanoid(&self) -> bool {
        self.humanoid.missing().is_empty()
    }

    /// The first joint with this name, or else the one mapped to the landmark of this name.
    pub fn find(&self, name: &str) -> Option<usize> {
        let named = self.joints.iter().position(|joint| joint.name == name);
        named.or_else(|| self.humanoid.get(Landmark::from_name(name)?))
    }

    /// The joints that have no parent.
    pub fn roots(&self) -> impl Iterator<Item = usize> {
        (0..self.joints.len()).filter(|&joint| self.parents[joint].is_none())
    }

    /// The joints directly below `joint`.
    pub fn children(&self, joint: usize) -> impl Iterator<Item = usize> {
        (joint + 1..self.joints.len()).filter(move |&child| self.joints[child].parent == Some(joint))
    }

    /// The parent of `joint`, that one's parent, and so on up to its root.
    pub fn ancestors(&self, joint: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.joints.get(joint).and_then(|joint| joint.parent), |&above| self.joints[above].parent)
    }

    /// Whether `joint` is `above`, or hangs from it.
    pub fn carries(&self, above: usize, joint: usize) -> bool {
        above == joint || self.ancestors(joint).any(|ancestor| ancestor == above)
    }

    /// The rest pose, local to each parent.
    pub fn rest_local(&self) -> Vec<Transform> {
        self.joints.iter().map(|joint| joint.rest).collect()
    }

    /// The rest pose in the world.
    pub fn rest_world(&self) -> Vec<Transform> {
        self.world_pose(&self.rest_local())
    }

    /// A pose that is `local` to each parent, in the world.
    pub fn world_pose(&self, local: &[Transform]) -> Vec<Transform> {
        let mut world = local.to_vec();
        self.to_world(local, &mut world);
        world
    }

    /// Forward kinematics: fills `world` from a pose that is local to each parent.
    ///
    /// # Panics
    /// If either slice is shorter than the skeleton.
    pub fn to_world(&self, local: &[Transform], world: &mut [Transform]) {
        for (joint, parent) in self.parents.iter().enumerate() {
            world[joint] = match *parent {
                Some(parent) => world[parent as usize] * local[joint],
                None => local[joint],
            };
        }
    }

    /// The positions of the humanoid's landmarks in a `world` pose of this skeleton.
    #[inline]
    pub fn points(&self, world: &[Transform]) -> Points {
        let mut points = Points::MISSING;
        for &(landmark, joint) in &self.mapped {
            points[landmark] = world[joint].translation;
        }
        points
    }
}
