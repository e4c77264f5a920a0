//! Copying how far each part of the body has turned since the T-pose.

use glam::{Quat, Vec3};
use posewright_core::Landmark::LeftUpperArm;
use posewright_core::{Limb, Transform, rotation};

use super::actor::Actor;
use super::body::MeasuredRig;
use super::control_rig::ControlRig;
use super::helpers::driver;

/// A turn `share` of the way from that of one source joint to that of another.
#[derive(Debug, Clone, Copy)]
struct SourceTurn {
    joints: [usize; 2],
    share: f32,
}

impl SourceTurn {
    fn of(joint: usize) -> Self {
        Self { joints: [joint; 2], share: 0.0 }
    }
}

/// A bone of a limb, which points exactly as the line between two of the source's joints does.
#[derive(Debug, Clone, Copy)]
struct Aim {
    /// In the T-pose.
    bone: Vec3,
    along: [usize; 2],
}

#[derive(Debug, Clone)]
pub(super) struct Turns {
    /// For each node. One with no blend turns with its parent.
    blends: Vec<Option<SourceTurn>>,
    aims: Vec<Option<Aim>>,
    world: Vec<Quat>,
}

impl Turns {
    pub fn new(source: &MeasuredRig, target: &MeasuredRig, control: &ControlRig) -> Self {
        let count = control.local.len();
        let mut turns = Self { blends: vec![None; count], aims: vec![None; count], world: vec![Quat::IDENTITY; count] };
        for (landmark, node) in control.skeleton.humanoid().iter() {
            turns.blends[node] = driver(source, landmark).map(SourceTurn::of);
        }
        for (joint, blend) in trunk(source, target) {
            if let Some(node) = control.node_of(joint) {
                turns.blends[node] = Some(blend);
            }
        }
        let rest = control.skeleton.rest_world();
        for limb in Limb::ALL {
            let [root, middle, end, _] = limb.joints();
            let bends = source.joint(middle).is_some() && control.node(middle).is_some();
            for bone in if bends { vec![[root, middle], [middle, end]] } else { vec![[root, end]] } {
                if let ([Some(from), Some(to)], [Some(start), Some(finish)]) =
                    (bone.map(|at| control.node(at)), bone.map(|at| source.joint(at)))
                {
                    let bone = rest[to].translation - rest[from].translation;
                    turns.aims[from] = Some(Aim { bone, along: [start, finish] });
                }
            }
            // The stump of a leg has no foot to turn.
            if let (None, Some(node)) = (target.joint(end), control.node(end)) {
                turns.blends[node] = None;
            }
        }
        turns
    }

    /// Poses the whole control rig afresh, with its hips where they rest.
    pub fn copy(&mut self, actor: &Actor, control: &mut ControlRig) {
        for (node, joint) in control.skeleton.joints().iter().enumerate() {
            let parent = joint.parent.map_or(Quat::IDENTITY, |parent| self.world[parent]);
            let mut turn = self.blends[node].map_or(parent, |SourceTurn { joints: [a, b], share }| {
                if a == b { actor.turn(a) } else { actor.turn(a).slerp(actor.turn(b), share) }
            });
            if let Some(Aim { bone, along: [start, finish] }) = self.aims[node] {
                turn = rotation::between(turn * bone, actor.at(finish) - actor.at(start)) * turn;
            }
            self.world[node] = turn.normalize();
            control.local[node] = Transform::new(parent.conjugate() * self.world[node], joint.rest.translation);
        }
    }
}

/// What turns each of the target's joints from the hips to the head. Chains of equal length match joint for joint.
/// Otherwise a bone takes the turn that the source has as far along its own back or neck.
fn trunk(source: &MeasuredRig, target: &MeasuredRig) -> Vec<(usize, SourceTurn)> {
    let ([from_spine, from_neck], [to_spine, to_neck]) = (source.spine_and_neck(), target.spine_and_neck());
    let Some(&chest) = from_spine.last() else { return Vec::new() };
    let pair_up =
        |from: &[usize], to: &[usize]| to.iter().zip(from).map(|(&to, &from)| (to, SourceTurn::of(from))).collect();

    let mut blends: Vec<(usize, SourceTurn)> = if from_spine.len() == to_spine.len() {
        pair_up(&from_spine, &to_spine)
    } else {
        let along = |body: &MeasuredRig, spine: &[usize]| arc_shares(body, spine, body.middle(LeftUpperArm));
        let (from, mut to) = (along(source, &from_spine), along(target, &to_spine));
        // The hips stay the hips, and the chest the chest unless it is the whole back.
        if let [first, between @ .., last] = &mut to[..] {
            (first.1, last.1) = (-1.0, if between.is_empty() { last.1 } else { 2.0 });
        } else if let [only] = &mut to[..] {
            only.1 = 0.5;
        }
        to.iter().map(|&(joint, share)| (joint, blend_at(&from, share))).collect()
    };
    if from_neck.len() == to_neck.len() {
        blends.extend::<Vec<_>>(pair_up(&from_neck, &to_neck));
    } else {
        let from: Vec<_> = [(chest, 0.0)].into_iter().chain(arc_shares(source, &from_neck, None)).collect();
        blends.extend(arc_shares(target, &to_neck, None).into_iter().map(|(joint, at)| (joint, blend_at(&from, at))));
    }
    blends
}

/// Each joint of a chain, and how far along it the middle of its bone is, from 0 to 1. The last bone runs to `end`.
fn arc_shares(body: &MeasuredRig, chain: &[usize], end: Option<Vec3>) -> Vec<(usize, f32)> {
    let length = |at: usize| {
        let next = chain.get(at + 1).map(|&next| body.at(next)).or(end);
        next.map_or(0.0, |next| next.distance(body.at(chain[at])))
    };
    let (total, mut start) = ((0..chain.len()).map(length).sum::<f32>(), 0.0);
    let arc_share = |(at, &joint): (usize, &usize)| {
        start += length(at);
        (joint, if total > 0.0 { (start - length(at) / 2.0) / total } else { 1.0 })
    };
    chain.iter().enumerate().map(arc_share).collect()
}

/// `arc_shares` is not empty.
fn blend_at(arc_shares: &[(usize, f32)], along: f32) -> SourceTurn {
    match arc_shares.iter().position(|&(_, arc_share)| arc_share > along) {
        None => SourceTurn::of(arc_shares[arc_shares.len() - 1].0),
        Some(0) => SourceTurn::of(arc_shares[0].0),
        Some(next) => {
            let ((before, from), (after, to)) = (arc_shares[next - 1], arc_shares[next]);
            SourceTurn { joints: [before, after], share: (along - from) / (to - from) }
        }
    }
}
