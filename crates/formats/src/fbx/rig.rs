//! Which nodes are joints, and where they are in the world.
//!
//! FBX has three ways for a node to inherit scale, so poses are worked out as world matrices and only then made rigid.

use glam::{DAffine3, DMat3, DQuat, DVec3, Vec3};
use posewright_core::{Joint, Skeleton, Transform};
use ufbx::{Anim, InheritMode, Node, Scene};

use super::maths::{affine, id, rotation_of, vector};
use crate::{Result, joints};

/// A bind pose whose scale differs from the scene's by more than this share is from before the rig was resized.
const STALE_BIND_SHARE: f64 = 0.01;

/// The nodes that make the skeleton, parents first. A joint's parent is its node's parent.
pub(super) struct Armature<'a> {
    nodes: Vec<&'a Node>,
    parents: Vec<Option<usize>>,
    /// For each of the scene's nodes, its joint.
    joint_of_node: Vec<Option<usize>>,
    /// From the file's world to ours.
    pub space: DAffine3,
    /// For each joint, from its node's own space to our world, at rest.
    pub rest: Vec<DAffine3>,
}

/// A node in the file's world, with what its children may inherit.
#[derive(Clone, Copy)]
struct Placed {
    world: DAffine3,
    /// The same without the node's own scale.
    unscaled: DAffine3,
    /// The scale that `world` adds to `unscaled`.
    scale: DVec3,
}

impl Placed {
    const ROOT: Self = Self { world: DAffine3::IDENTITY, unscaled: DAffine3::IDENTITY, scale: DVec3::ONE };
}

impl<'a> Armature<'a> {
    /// Takes the bones and all above them. A scene without bones gives every node but its cameras and lights.
    pub fn new(scene: &'a Scene, space: DAffine3) -> Result<Self> {
        let wanted = wanted_nodes(scene);
        let (mut nodes, mut parents, mut joint_of_node) = (Vec::new(), Vec::new(), vec![None; scene.nodes.len()]);
        let below = |node: &'a Node, joint| node.children.iter().rev().map(move |child| (&**child, joint));
        let mut waiting: Vec<(&Node, Option<usize>)> = below(&scene.root_node, None).collect();
        while let Some((node, parent)) = waiting.pop() {
            if wanted[id(node)] {
                joint_of_node[id(node)] = Some(nodes.len());
                waiting.extend(below(node, Some(nodes.len())));
                nodes.push(node);
                parents.push(parent);
            }
        }
        joints::check_size(nodes.len(), 1)?;
        let mut rig = Self { nodes, parents, joint_of_node, space, rest: Vec::new() };
        rig.rest = rig.rest_matrices(scene);
        Ok(rig)
    }

    pub fn joint_count(&self) -> usize {
        self.nodes.len()
    }

    /// The joint that is this very node.
    pub fn joint(&self, node: &Node) -> Option<usize> {
        self.joint_of_node[id(node)]
    }

    pub fn skeleton(&self) -> Result<Skeleton> {
        let mut names: Vec<String> = self.nodes.iter().map(|node| node.element.name.to_string()).collect();
        joints::make_unique(&mut names, &|joint| self.nodes[joint].bone.is_none());
        let parts = names.into_iter().zip(&self.parents).zip(self.rigid(&self.rest));
        let joints = parts.map(|((name, &parent), rest)| Joint::new(name, parent, rest));
        Ok(Skeleton::new(joints.collect())?)
    }

    /// Each joint's matrix in our world at `time` seconds. Only those that are `animated` have their curves evaluated.
    pub fn matrices(&self, anim: &Anim, animated: &[bool], time: f64) -> Vec<DAffine3> {
        let mut placed: Vec<Placed> = Vec::with_capacity(self.nodes.len());
        for ((node, parent), &animated) in self.nodes.iter().zip(&self.parents).zip(animated) {
            // This has the pivots, their offsets, and the pre- and post-rotations in it.
            let local = if animated { ufbx::evaluate_transform(anim, node, time) } else { node.local_transform };
            let turn = DQuat::from_xyzw(local.rotation.x, local.rotation.y, local.rotation.z, local.rotation.w);
            let (shift, own_scale) = (vector(local.translation), vector(local.scale));
            let above = parent.map_or(Placed::ROOT, |parent| placed[parent]);
            let (unscaled, scale) = if node.inherit_mode == InheritMode::Normal {
                (above.world * DAffine3::from_rotation_translation(turn, shift), own_scale)
            } else {
                let giver = node.inherit_scale_node.as_ref().and_then(|giver| placed.get(self.joint(giver)?));
                let unscaled = above.unscaled * DAffine3::from_rotation_translation(turn, shift * above.scale);
                (unscaled, own_scale * giver.map_or(DVec3::ONE, |giver| giver.scale))
            };
            placed.push(Placed { world: unscaled * DAffine3::from_scale(scale), unscaled, scale });
        }
        placed.iter().map(|placed| self.space * placed.world).collect()
    }

    /// How much larger `joint` is against its parent in these `matrices` than at rest, along its own axes.
    pub fn scale(&self, joint: usize, matrices: &[DAffine3]) -> Vec3 {
        let size = |matrices: &[DAffine3]| {
            let above = self.parents[joint].map_or(DMat3::IDENTITY, |parent| matrices[parent].matrix3);
            let own = above.try_inverse().unwrap_or(DMat3::NAN) * matrices[joint].matrix3;
            DVec3::new(own.x_axis.length(), own.y_axis.length(), own.z_axis.length())
        };
        Some((size(matrices) / size(&self.rest)).as_vec3()).filter(|factor| factor.is_finite()).unwrap_or(Vec3::ONE)
    }

    /// Local rigid transforms that put each joint where its world matrix does.
    pub fn rigid(&self, matrices: &[DAffine3]) -> Vec<Transform> {
        let mut turns: Vec<DQuat> = Vec::with_capacity(matrices.len());
        let local = |(matrix, parent): (&DAffine3, &Option<usize>)| {
            let (above, origin) =
                parent.map_or((DQuat::IDENTITY, DVec3::ZERO), |at| (turns[at], matrices[at].translation));
            // A joint that is scaled to nothing has no direction, so it takes its parent's.
            let turn = rotation_of(matrix.matrix3).unwrap_or(above);
            turns.push(turn);
            let rotation = (above.conjugate() * turn).as_quat().normalize();
            Transform::new(rotation, (above.conjugate() * (matrix.translation - origin)).as_vec3())
        };
        matrices.iter().zip(&self.parents).map(local).collect()
    }

    /// The bind pose where there is one, as the nodes themselves hold whichever frame was on show at export.
    fn rest_matrices(&self, scene: &Scene) -> Vec<DAffine3> {
        let shown: Vec<DAffine3> = self.nodes.iter().map(|node| affine(&node.node_to_world)).collect();
        let bound = self.bind_matrices(scene);
        let is_stale = is_resized(&bound, &shown);
        let mut rest: Vec<DAffine3> = Vec::with_capacity(shown.len());
        for (joint, parent) in self.parents.iter().enumerate() {
            let carried = parent.map(|parent| rest[parent] * shown[parent].inverse() * shown[joint]);
            let carried = carried.filter(DAffine3::is_finite).unwrap_or(shown[joint]);
            rest.push(bound[joint].filter(|_| !is_stale).unwrap_or(carried));
        }
        rest.into_iter().map(|matrix| self.space * matrix).collect()
    }

    /// For each joint, where a skin says that it was bound, or else where a bind pose does.
    fn bind_matrices(&self, scene: &Scene) -> Vec<Option<DAffine3>> {
        let skins =
            scene.skin_clusters.iter().filter_map(|skin| Some((&**skin.bone_node.as_ref()?, &skin.bind_to_world)));
        let poses = scene.poses.iter().filter(|pose| pose.is_bind_pose).flat_map(|pose| &pose.bone_poses);
        let mut bound = vec![None; self.nodes.len()];
        for (node, matrix) in skins.chain(poses.map(|pose| (&*pose.bone_node, &pose.bone_to_world))) {
            let matrix = affine(matrix);
            if let Some(joint) = self.joint(node).filter(|_| matrix.inverse().is_finite()) {
                bound[joint].get_or_insert(matrix);
            }
        }
        bound
    }
}

/// For each of the scene's nodes, whether it is to be a joint.
fn wanted_nodes(scene: &Scene) -> Vec<bool> {
    let all = || scene.nodes.iter().map(|node| &**node).filter(|node| !node.is_root);
    let skinned = scene.skin_clusters.iter().filter_map(|cluster| cluster.bone_node.as_deref());
    let mut seeds: Vec<&Node> = all().filter(|node| node.bone.is_some()).chain(skinned).collect();
    if seeds.is_empty() {
        seeds.extend(all().filter(|node| node.camera.is_none() && node.light.is_none()));
    }
    let mut wanted = vec![false; scene.nodes.len()];
    for seed in seeds {
        for node in std::iter::successors(Some(seed), |node| node.parent.as_deref()) {
            if std::mem::replace(&mut wanted[id(node)], true) {
                break;
            }
        }
    }
    wanted
}

/// Whether most joints have changed size since they were bound.
fn is_resized(bound: &[Option<DAffine3>], shown: &[DAffine3]) -> bool {
    let size = |matrix: DMat3| matrix.determinant().abs().cbrt();
    let ratios = || {
        bound.iter().zip(shown).filter_map(|(bound, shown)| Some(size(shown.matrix3) / size(bound.as_ref()?.matrix3)))
    };
    2 * ratios().filter(|ratio| (ratio - 1.0).abs() > STALE_BIND_SHARE).count() > ratios().count()
}
