//! The target's moving joints as a plain skeleton, and the way back to the rig itself.
//!
//! The control rig rests in the T-pose with no rotations, so a node's rotation in the world is its turn since then. Its
//! limbs hang together as a body's do, whatever the rig's own hierarchy, and each has an end.

use glam::{Quat, Vec3};
use posewright_core::{HumanoidMap, Joint, Landmark, Limb, ModelError, Skeleton, Transform, humanoid};
use posewright_motion::ik;

use super::body::MeasuredRig;
use super::helpers::{self, TwistJoint, driver};
use super::skin::Skin;

/// A joint that would move by less than this, in metres, keeps its rest translation.
const UNMOVED: f32 = 1e-5;

/// How one joint of the rig follows the control rig.
#[derive(Debug, Clone, Copy)]
struct Binding {
    node: usize,
    /// The joint's rotation in the T-pose's world.
    t_rotation: Quat,
    /// Whether it takes the node's place too, because the rig's hierarchy would not bring it there.
    slides: bool,
}

#[derive(Debug, Clone)]
pub(super) struct ControlRig {
    pub skeleton: Skeleton,
    /// The pose being worked on.
    pub local: Vec<Transform>,
    pub twist_joints: Vec<TwistJoint>,
    world: Vec<Transform>,
    rig: Skeleton,
    /// One for each joint of the rig.
    bindings: Vec<Option<Binding>>,
    /// From the control rig's world to the rig's.
    space: Transform,
    rig_local: Vec<Transform>,
    rig_world: Vec<Transform>,
}

/// A joint of the rig that is to be a node.
struct NewNode {
    joint: usize,
    leader: Option<usize>,
    slides: bool,
}

impl ControlRig {
    pub fn new(body: &MeasuredRig, skin: &Skin, source: &MeasuredRig) -> Result<Self, ModelError> {
        let twist_joints: Vec<_> = Limb::ALL.into_iter().flat_map(|limb| helpers::twist_joints(body, limb)).collect();
        let mut waiting = new_nodes(body, skin, source, &twist_joints);
        let mut bindings: Vec<Option<Binding>> = vec![None; body.skeleton.joint_count()];
        let mut nodes = Vec::new();
        while !waiting.is_empty() {
            // A map that puts a parent under its child leaves none ready. The first is then cut loose.
            let ready =
                waiting.iter().position(|pending| pending.leader.is_none_or(|leader| bindings[leader].is_some()));
            let NewNode { joint, leader, slides } = waiting.remove(ready.unwrap_or(0));
            let leader = leader.and_then(|leader| Some((bindings[leader]?.node, body.at(leader))));
            let offset = body.at(joint) - leader.map_or(Vec3::Y * body.soles, |(_, place)| place);
            bindings[joint] = Some(Binding { node: nodes.len(), t_rotation: body.t_pose[joint].rotation, slides });
            nodes.push(Joint::new("", leader.map(|(node, _)| node), Transform::from_translation(offset)));
        }
        let node_of = |(landmark, joint): (Landmark, usize)| Some((landmark, bindings[joint]?.node));
        let mut map: HumanoidMap = body.skeleton.humanoid().iter().filter_map(node_of).collect();
        for limb in Limb::ALL {
            let [root, middle, end, _] = limb.joints();
            let last = if map.get(middle).is_some() { middle } else { root };
            if let (None, Some(from), Some(to)) = (map.get(end), body.place(last), body.end(limb)) {
                map.set(end, Some(nodes.len()));
                nodes.push(Joint::new("", map.get(last), Transform::from_translation(to - from)));
            }
        }
        let skeleton = Skeleton::new(nodes)?.with_humanoid(&map);
        // A joint between two of the body's may have been saved in a pose, or in none at all.
        let (t_pose, mut rig_local) = (humanoid::t_pose(&body.skeleton), body.skeleton.rest_local());
        let is_bound = |joint: usize| bindings[joint].is_some();
        for joint in
            (0..bindings.len()).filter(|&joint| is_bound(joint)).flat_map(|joint| body.skeleton.ancestors(joint))
        {
            if !is_bound(joint) && body.skeleton.ancestors(joint).any(is_bound) {
                rig_local[joint].rotation = t_pose[joint].rotation;
            }
        }
        Ok(Self {
            local: skeleton.rest_local(),
            world: skeleton.rest_world(),
            skeleton,
            twist_joints,
            bindings,
            space: Transform::new(body.heading, Vec3::ZERO),
            rig: body.skeleton.clone(),
            rig_local,
            rig_world: body.skeleton.rest_world(),
        })
    }

    pub fn node(&self, landmark: Landmark) -> Option<usize> {
        self.skeleton.humanoid().get(landmark)
    }

    /// The node that moves a joint of the rig.
    pub fn node_of(&self, joint: usize) -> Option<usize> {
        self.bindings[joint].map(|binding| binding.node)
    }

    /// A node's present transform in the world.
    pub fn world(&self, node: usize) -> Transform {
        ik::world_of(&self.skeleton, &self.local, node)
    }

    pub fn at(&self, node: usize) -> Vec3 {
        self.world(node).translation
    }

    /// Turns a node, and all that it carries, by a rotation given in the world.
    pub fn turn(&mut self, node: usize, turn: Quat) {
        ik::turn_joint(&self.skeleton, &mut self.local, node, turn);
    }

    /// Gives a node this rotation in the world.
    pub fn orient(&mut self, node: usize, rotation: Quat) {
        self.turn(node, rotation * self.world(node).rotation.conjugate());
    }

    /// Poses the rig as the control rig stands. Joints that are not bound to it keep their rest transforms.
    pub fn pose_target(&mut self) {
        self.skeleton.to_world(&self.local, &mut self.world);
        for (index, joint) in self.rig.joints().iter().enumerate() {
            let parent = joint.parent.map_or(Transform::IDENTITY, |parent| self.rig_world[parent]);
            if let Some(binding) = self.bindings[index] {
                let wanted = parent.inverse() * self.space * self.world[binding.node];
                let rotation = (wanted.rotation * binding.t_rotation).normalize();
                let moves = binding.slides && wanted.translation.distance(joint.rest.translation) > UNMOVED;
                let local = &mut self.rig_local[index];
                local.rotation = if rotation.dot(local.rotation) < 0.0 { -rotation } else { rotation };
                local.translation = if moves { wanted.translation } else { joint.rest.translation };
            }
            self.rig_world[index] = parent * self.rig_local[index];
        }
    }

    /// The rig's latest pose, local to each parent.
    pub fn target_pose(&self) -> &[Transform] {
        &self.rig_local
    }
}

/// The joints that move, each with the one that it hangs from in a body.
fn new_nodes(body: &MeasuredRig, skin: &Skin, source: &MeasuredRig, twist_joints: &[TwistJoint]) -> Vec<NewNode> {
    let (map, hips) = (body.skeleton.humanoid(), body.joint(Landmark::Hips));
    // Fingers that the source does not have keep the curl that they were modelled with.
    let moves = |landmark: Landmark| Landmark::BODY.contains(&landmark) || driver(source, landmark).is_some();
    let pelvis = helpers::pelvis_joints(body);
    let mut joints: Vec<usize> =
        map.iter().filter(|&(at, _)| at.is_joint() && moves(at)).map(|(_, joint)| joint).collect();
    joints.extend(body.spine_and_neck().into_iter().flatten().chain(pelvis.iter().copied()));
    let palms = helpers::palm_joints(body);
    joints.extend(palms.iter().map(|&(palm, _)| palm));
    joints.sort_unstable();
    joints.dedup();

    let pending = |&joint: &usize| {
        if Some(joint) == hips || pelvis.contains(&joint) {
            return NewNode { joint, leader: hips.filter(|&hips| hips != joint), slides: true };
        }
        if let Some(&(_, hand)) = palms.iter().find(|&&(palm, _)| palm == joint) {
            return NewNode { joint, leader: Some(hand), slides: true };
        }
        let in_rig = body.skeleton.ancestors(joint).find(|above| joints.contains(above));
        let landmark = map.landmark_of(joint);
        let mut above = landmark.into_iter().flat_map(Landmark::ancestors).filter_map(|above| map.get(above));
        let in_body = above.find(|above| joints.contains(above));
        let is_in_limb = Limb::ALL.iter().any(|limb| landmark.is_some_and(|at| limb.joints()[1..3].contains(&at)));
        let hangs_low = in_rig.is_none_or(|above| Some(above) == hips || pelvis.contains(&above));
        let slides = in_body.is_some_and(|above| !body.carries(above, joint)) && (is_in_limb || hangs_low);
        NewNode { joint, leader: if slides { in_body } else { in_rig }, slides }
    };
    let mut new_nodes: Vec<NewNode> = joints.iter().map(pending).collect();
    let detached_joints = helpers::detached_joints(body, skin, &joints).into_iter();
    new_nodes.extend(detached_joints.map(|(joint, leader)| NewNode { joint, leader: Some(leader), slides: true }));
    let twisting = twist_joints.iter().filter(|twist| !joints.contains(&twist.joint));
    new_nodes.extend(twisting.map(|twist| NewNode { joint: twist.joint, leader: map.get(twist.bone), slides: false }));
    new_nodes
}
