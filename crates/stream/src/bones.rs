//! Poses as humanoid bones by name, which is how VMC and JSON lines carry them.

use posewright::{Character, Landmark, Quat, Skeleton, Transform};
use posewright_core::humanoid;

use crate::Output;

/// What the rotations of named bones are measured from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum BoneSpace {
    /// A T-pose that faces +Z, in which no bone is rotated. This suits any VRM 0 avatar, and a VRM 1 control rig.
    Normalised,
    /// Each bone's parent in the avatar's own file. VMC prefers this for VRM 1; the receiver must have the same avatar.
    Raw,
}

impl BoneSpace {
    /// Raw for a VRM avatar, and normalised for anything else.
    pub fn usual_for(character: Option<&Character>) -> Self {
        if character.is_some_and(Character::is_vrm) { Self::Raw } else { Self::Normalised }
    }
}

/// The half turn that makes a VRM 0 avatar face +Z in every bone's own axes, as Unity imports it. None for others.
pub(crate) fn about_face(skeleton: &Skeleton) -> Quat {
    let is_backward = (humanoid::rest_heading(skeleton) * posewright::Vec3::Z).z < 0.0;
    if is_backward { Quat::from_xyzw(0.0, 1.0, 0.0, 0.0) } else { Quat::IDENTITY }
}

/// `local` as seen from axes that are turned by `turn`.
pub(crate) fn in_axes(turn: Quat, local: Transform) -> Transform {
    Transform::new(turn.conjugate() * local.rotation * turn, turn.conjugate() * local.translation)
}

#[derive(Debug, Clone)]
struct Bone {
    landmark: Landmark,
    joint: usize,
    /// The joint of the nearest bone above it.
    carrier: Option<usize>,
}

/// Reads a skeleton's poses as named bones.
#[derive(Debug, Clone)]
pub(crate) struct BoneReader {
    /// The id of the output's skeleton that it was made for.
    id: Option<u64>,
    skeleton: Skeleton,
    space: BoneSpace,
    bones: Vec<Bone>,
    heading: Quat,
    /// For each joint, the metres to one unit of its raw position.
    units: Vec<f32>,
    t_pose: Vec<Transform>,
    world: Vec<Transform>,
    read: Vec<(Landmark, Transform)>,
}

impl BoneReader {
    pub fn new(skeleton: &Skeleton, space: BoneSpace) -> Self {
        let map = skeleton.humanoid();
        let bone = |(landmark, joint): (Landmark, usize)| {
            let carrier = landmark.ancestors().find_map(|above| map.get(above));
            landmark.is_joint().then_some(Bone { landmark, joint, carrier })
        };
        let mut bones: Vec<Bone> = map.iter().filter_map(bone).collect();
        bones.sort_by_key(|bone| bone.landmark.ancestors().count());
        let t_pose = skeleton.world_pose(&humanoid::t_pose(skeleton));
        let heading = match space {
            BoneSpace::Normalised => humanoid::rest_heading(skeleton),
            BoneSpace::Raw => about_face(skeleton),
        };
        let (world, read) = (t_pose.clone(), Vec::with_capacity(bones.len()));
        Self {
            id: None,
            skeleton: skeleton.clone(),
            space,
            bones,
            heading,
            units: vec![1.0; t_pose.len()],
            t_pose,
            world,
            read,
        }
    }

    /// The reader in `slot`, made anew if the output's skeleton has changed.
    pub fn of<'a>(slot: &'a mut Option<Self>, output: &Output, space: BoneSpace) -> &'a mut Self {
        let id = Some(output.skeleton_id);
        slot.take_if(|reader| reader.id != id);
        slot.get_or_insert_with(|| {
            let reader = Self::new(output.skeleton, space);
            Self { id, units: output.character.map_or(reader.units, posewright_formats::node_scales), ..reader }
        })
    }

    /// Each bone local to its parent, parents first, for a body that faces +Z at rest. None for a pose of another length.
    pub fn read(&mut self, local: &[Transform]) -> &[(Landmark, Transform)] {
        self.read.clear();
        if local.len() != self.world.len() {
            return &self.read;
        }
        self.skeleton.to_world(local, &mut self.world);
        let normalised = |joint: usize| {
            let (world, back) = (self.world[joint], self.heading.conjugate());
            Transform::new(back * world.rotation * self.t_pose[joint].rotation.conjugate(), back * world.translation)
        };
        self.read.extend(self.bones.iter().map(|bone| {
            let local = match (self.space, bone.carrier) {
                (BoneSpace::Raw, _) => {
                    let Transform { rotation, translation } = local[bone.joint];
                    in_axes(self.heading, Transform::new(rotation, translation / self.units[bone.joint]))
                }
                (BoneSpace::Normalised, Some(carrier)) => normalised(carrier).inverse() * normalised(bone.joint),
                (BoneSpace::Normalised, None) => normalised(bone.joint),
            };
            (bone.landmark, Transform::new(local.rotation.normalize(), local.translation))
        }));
        &self.read
    }
}
