//! Measures what a viewer would see is wrong with a clip. Lengths are an adult's, and scale with the body.

mod body;
mod floor;
mod time;

use std::ops::Range;

use glam::Vec3;
use posewright_core::Landmark::{Hips, LeftUpperArm, RightUpperArm};
use posewright_core::stats::runs;
use posewright_core::{Clip, Fault, FaultKind, Findings, Landmark, Points};

use crate::contact::Legs;
use crate::hull::{Hull, REGIONS};

pub use time::opens_with_a_rest_pose;

/// Faults of one kind and joint that are nearer than this, in seconds, are one.
const JOINING: f64 = 0.2;
/// A torso that is invented for longer than this, in seconds, is no performance.
const UNUSABLE: f64 = 0.5;
/// Nor is one that pops this many times, with at most this many seconds between.
const JUNK: (usize, f64) = (4, 1.0);

/// A clip in the world, and what has been found in it.
struct Inspection<'a> {
    clip: &'a Clip,
    /// The body's size over an adult's; None for what has no legs.
    size: Option<f32>,
    /// For each frame of a humanoid: its landmarks, and the lowest point of each region with its joint.
    points: Vec<Points>,
    lowest: Vec<[(Vec3, usize); REGIONS]>,
    faults: Vec<Fault>,
}

/// The faults of a clip. One that is no humanoid can only pop.
pub fn check(clip: &Clip) -> Findings {
    let skeleton = clip.skeleton();
    let size = Legs::new(skeleton).map(|legs| legs.size(clip.pose(0))).filter(|size| size.is_normal());
    let mut it = Inspection { clip, size, points: Vec::new(), lowest: Vec::new(), faults: Vec::new() };
    it.find_pops();
    if let Some(size) = size {
        let (hull, mut world) = (Hull::of_clip(clip), skeleton.rest_local());
        for local in clip.poses() {
            skeleton.to_world(local, &mut world);
            it.points.push(skeleton.points(&world));
            it.lowest.push(hull.lowest(&world));
        }
        it.find_jitter(size);
        it.find_impossible_limbs(size);
        it.find_sinking(size);
        it.find_slides(size);
    }
    it.find_unusable();
    it.faults.sort_by(|a, b| a.seconds[0].total_cmp(&b.seconds[0]).then(a.kind.cmp(&b.kind)));
    Findings { faults: it.faults, seconds: clip.duration() }
}

impl Inspection<'_> {
    fn name(&self, joint: usize) -> String {
        let skeleton = self.clip.skeleton();
        skeleton
            .humanoid()
            .landmark_of(joint)
            .map_or_else(|| skeleton.joints()[joint].name.clone(), |it| it.name().into())
    }

    fn frames(&self, seconds: f64) -> usize {
        (seconds / self.clip.frame_time()).round() as usize
    }

    /// The stretches in which `severities` pass 1, joined where they are near, each with its worst frame.
    fn stretches(&self, severities: &[f32]) -> Vec<(Range<usize>, usize)> {
        let mut joined: Vec<Range<usize>> = Vec::new();
        for run in runs(severities.len(), |frame| severities[frame] > 1.0) {
            match joined.last_mut().filter(|last| run.start - last.end < self.frames(JOINING)) {
                Some(last) => last.end = run.end,
                None => joined.push(run),
            }
        }
        let worst = |run: &Range<usize>| run.clone().max_by(|&a, &b| severities[a].total_cmp(&severities[b]));
        joined.into_iter().filter_map(|run| Some((run.clone(), worst(&run)?))).collect()
    }

    fn add(&mut self, kind: FaultKind, joint: String, frames: &Range<usize>, severity: f32, text: String) {
        let time = |frame: usize| frame.min(self.clip.frame_count() - 1) as f64 * self.clip.frame_time();
        self.faults.push(Fault::new(kind, joint, [time(frames.start), time(frames.end)], severity, text));
    }

    /// Adds a fault for each stretch of `severities`. `words` is told the worst of them.
    fn add_all(&mut self, kind: FaultKind, joint: Landmark, severities: &[f32], words: impl Fn(f32) -> String) {
        for (frames, worst) in self.stretches(severities) {
            self.add(kind, joint.name().into(), &frames, severities[worst], words(severities[worst]));
        }
    }

    /// What else is wrong in such a stretch is beside the point, and is left out.
    fn find_unusable(&mut self) {
        let (clip, dt) = (self.clip, self.clip.frame_time());
        let spans =
            [Hips, LeftUpperArm, RightUpperArm].map(|it| clip.invented().get(&clip.skeleton().humanoid().get(it)?));
        let is_invented = |frame: usize| spans.iter().all(|spans| spans.is_some_and(|spans| spans.contains(frame)));
        let mut is_unusable = vec![false; clip.frame_count()];
        for run in runs(clip.frame_count(), is_invented).into_iter().filter(|run| run.len() as f64 * dt > UNUSABLE) {
            is_unusable[run].fill(true);
        }
        let is_torsos =
            |fault: &&Fault| fault.kind == FaultKind::Pop && ["Hips", "Spine", "Chest"].contains(&&*fault.joint);
        let mut pops: Vec<[f64; 2]> = self.faults.iter().filter(is_torsos).map(|fault| fault.seconds).collect();
        pops.sort_by(|a, b| a[0].total_cmp(&b[0]));
        pops.dedup_by(|later, earlier| later[0] <= earlier[1]);
        for burst in pops.chunk_by(|a, b| b[0] - a[1] < JUNK.1).filter(|burst| burst.len() >= JUNK.0) {
            is_unusable[self.frames(burst[0][0])..self.frames(burst[burst.len() - 1][1])].fill(true);
        }
        for run in runs(clip.frame_count(), |frame| is_unusable[frame]) {
            let [start, end] = [run.start, run.end].map(|frame| frame as f64 * dt);
            self.faults.retain(|fault| fault.seconds[0] < start || fault.seconds[1] > end);
            let text = "and all that they carry show no performance".into();
            self.add(FaultKind::Unusable, Hips.name().into(), &run, 5.0, text);
        }
    }
}
