//! Reach keys: from what was typed to the tasks of the spacetime solve.

use glam::{Quat, Vec3};
use posewright_core::{Limb, Skeleton};
use posewright_motion::contact::Replanter;

use super::chain::IkChain;
use super::curve::{KeySpan, groups};
use super::feet::footstep;
use super::poses::Poses;
use super::spacetime::{self, IkTask};
use super::timeline::{KeyTiming, check_apart};
use super::{KeyEntry, KeyKind, ReachKey};
use crate::EditError;

/// A checked reach key.
pub(super) struct CheckedReach {
    pub entry: KeyEntry,
    pub joint: usize,
    pub span: KeySpan,
    pub chain: IkChain,
    /// In the world. A key that only holds its joint has none until it is solved.
    pub place: Option<Vec3>,
}

pub(super) fn check(poses: &Poses, keys: &[ReachKey], timeline: &KeyTiming) -> Result<Vec<CheckedReach>, EditError> {
    let mut reaches = Vec::new();
    for (index, key) in keys.iter().enumerate() {
        let entry = KeyEntry::new(KeyKind::Reach, index);
        let span = timeline.span(entry, key.time, key.until, key.falloff)?;
        let joint = entry.joint(poses.skeleton, &key.joint)?;
        let from = key.from.as_ref().map(|name| entry.joint(poses.skeleton, name)).transpose()?;
        let place = key.position.map(|position| entry.vector("position", position)).transpose()?;
        let chain = IkChain::new(entry, poses, joint, from)?;
        let place = place.map(|place| timeline.clip.file_space().import_point(place));
        reaches.push(CheckedReach { entry, joint, span, chain, place });
    }
    for (end, joint) in poses.skeleton.joints().iter().enumerate() {
        let own: Vec<_> = reaches.iter().filter(|key| key.chain.end == end).map(|key| (key.span, key.entry)).collect();
        check_apart(&joint.name, &own)?;
    }
    Ok(reaches)
}

impl CheckedReach {
    pub fn moves_a_foot(&self, skeleton: &Skeleton) -> bool {
        let mut ankles = Limb::LEGS.into_iter().filter_map(|leg| skeleton.humanoid().get(leg.joints()[2]));
        self.chain.leg.is_some() || ankles.any(|ankle| skeleton.carries(self.chain.links[0].joint, ankle))
    }

    /// How far its place lies beyond what the chain could get to in `frame`, in metres.
    pub fn shortfall(&self, poses: &Poses, frame: usize) -> f32 {
        let at = |joint: usize| poses.world(frame, joint).translation;
        let places: Vec<Vec3> =
            self.chain.links.iter().map(|link| link.joint).chain([self.chain.end]).map(at).collect();
        let goal = self.place.map_or(at(self.chain.end), |place| place + at(self.chain.end) - at(self.joint));
        self.chain.within_reach(&places, goal).distance(goal)
    }
}

/// Meets the keys. With `feet`, a key on a foot moves a whole footstep and leaves the steps about it planted.
pub(super) fn apply(poses: &mut Poses, mut keys: Vec<&mut CheckedReach>, feet: Option<&Replanter>) {
    let spans: Vec<(usize, KeySpan)> = keys.iter().map(|key| (key.chain.end, key.span)).collect();
    let mut tasks = Vec::new();
    for key in &mut keys {
        let (joint, end) = (key.joint, key.chain.end);
        let at = |frame: usize, joint: usize| poses.world(frame, joint).translation;
        let place = *key.place.get_or_insert(at(key.span.first, joint));
        let mut span = key.span;
        let is_ankle = |side: usize| poses.skeleton.humanoid().get(Limb::LEGS[side].joints()[2]) == Some(end);
        if let Some((feet, side)) = feet.zip(key.chain.leg).filter(|&(_, side)| is_ankle(side)) {
            let step = footstep(feet, poses.frame_time, side, span);
            let is_alone = spans.iter().filter(|other| other.0 == end && other.1.overlaps(step)).count() == 1;
            span = if is_alone { step } else { span };
        }
        let goal = |frame: usize| {
            let keyed = frame.clamp(key.span.first, key.span.last);
            at(frame, end) + place - at(keyed, joint)
        };
        tasks.push(IkTask { chain: key.chain.clone(), span, goals: (span.first..=span.last).map(goal).collect() });
    }

    for tasks in clusters(poses, &tasks) {
        // A foot keeps its angle to the floor, while a hand goes with its forearm.
        let mut soles: Vec<(usize, usize, Quat)> = Vec::new();
        for task in tasks.iter().filter(|task| task.chain.leg.is_some()) {
            let Some(ankle) = task.chain.limb.as_ref().map(|limb| limb.joints()[2]) else { continue };
            if ankle == task.chain.end && soles.iter().all(|sole| sole.1 != ankle) {
                let own = tasks.iter().filter(|other| other.chain.end == ankle).map(|other| (other.span, ()));
                let frames =
                    groups(&own.collect::<Vec<_>>()).into_iter().flat_map(|(support, _)| support.frames(poses.count()));
                soles.extend(frames.map(|frame| (frame, ankle, poses.world(frame, ankle).rotation)));
            }
        }
        spacetime::solve(poses, &tasks);
        soles.into_iter().for_each(|(frame, ankle, rotation)| poses.orient(frame, ankle, rotation));
    }
}

/// Parts the tasks into sets that do not disturb one another, so that an impossible one slows and spoils no others.
fn clusters<'a>(poses: &Poses, tasks: &'a [IkTask]) -> Vec<Vec<&'a IkTask>> {
    let moves = |a: &IkTask, b: &IkTask| poses.skeleton.carries(a.chain.links[0].joint, b.chain.end);
    let meet = |a: &IkTask, b: &IkTask| a.span.support.meets(b.span.support) && (moves(a, b) || moves(b, a));
    let mut clusters: Vec<Vec<&IkTask>> = Vec::new();
    for task in tasks {
        let met = clusters.extract_if(.., |cluster| cluster.iter().any(|other| meet(task, other)));
        let joined = met.flatten().chain([task]).collect();
        clusters.push(joined);
    }
    clusters
}
