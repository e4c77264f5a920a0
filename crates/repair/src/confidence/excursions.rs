//! Makes a limb's trusted stretches agree with each other.
//!
//! A tracker can settle on a wrong pose that looks sound in every frame. It gives itself away at the ends: no limb could
//! have got there from the trusted stretch before, or from there to the one after. So of all the stretches, the set is
//! kept that costs least in discarded motion and unlikely crossings, which dynamic programming finds exactly.

use std::ops::Range;

use glam::{Quat, Vec3};
use posewright_core::stats::bounds;
use posewright_core::stats::{runs, smoothstep};
use posewright_core::{Limb, Posture};

use super::cues::LimbCues;
use crate::body::Proportions;
use crate::table::Draft;

// Distances are in lengths of the limb down to the joint, and costs in seconds of trusted motion.
/// A step of this many times the usual divides a stretch in two.
const DIVIDING_STEP: f32 = 3.0;
/// Sensors misplace a sound joint by this much.
const SENSOR_SLACK: f32 = 0.3;
/// A limb's hardest sustained acceleration, a second squared.
const HARDEST_PUSH: f32 = 130.0;
/// The cost of each length that a joint could not have crossed.
const IMPOSSIBLE: f32 = 4.0;
/// The cost of each length squared that it could have crossed, but was not heading for.
const UNHERALDED: f32 = 1.1;
/// What a stretch gains for each length that it ranges over: a wrong pose seldom travels far, and smoothly.
const TRAVELLED: f32 = 2.0;
/// A wrist or ankle has jumped, not moved, between these speeds, in metres a second. A hinge is slower by a third.
const JUMP_SPEED: (f32, f32) = (5.5, 9.0);
/// An elbow's or knee's frames count for this share where the joint below it is doubted.
const ORPHANED: f32 = 0.25;
/// Discarding a take's start or end costs this many times more, as only one crossing speaks against it.
const ONE_SIDED: f32 = 3.0;
/// No more seconds than this are discarded in a row.
const LONGEST: f32 = 5.0;

/// Consecutive frames in which a joint is trusted and does not jump.
struct TrustedRun {
    frames: Range<usize>,
    /// The joint's place and velocity about the limb's root, in the first frame and the last.
    edges: [(Vec3, Vec3); 2],
    /// What it costs to discard it.
    worth: f32,
    /// How surely the sensor jumped on its way here from the stretch before, from 0 to 1.
    jumped: f32,
}

impl TrustedRun {
    fn new(frames: Range<usize>, places: &[Vec3], certainty: impl Fn(usize) -> f32, dt: f32) -> Self {
        let span = ((0.067 / dt).round() as usize).min(frames.len() - 1);
        let velocity = |from: usize| (places[from + span] - places[from]) / (span.max(1) as f32 * dt);
        let last = frames.end - 1;
        let edges = [(places[frames.start], velocity(frames.start)), (places[last], velocity(last - span))];
        let (low, high) = bounds(places[frames.clone()].iter().copied());
        let range = (low.distance(high) - SENSOR_SLACK).max(0.0);
        let seconds = frames.len() as f32 * dt;
        let worth = frames.clone().map(certainty).sum::<f32>() * dt * (1.0 + TRAVELLED * range / seconds.max(0.5));
        Self { frames, edges, worth, jumped: 0.0 }
    }

    fn crossing_cost(&self, to: &Self, dt: f32) -> f32 {
        let ((start, leaving), (end, arriving)) = (self.edges[1], to.edges[0]);
        let seconds = (to.frames.start + 1 - self.frames.end) as f32 * dt;
        let coasted = (leaving + arriving) / 2.0 * seconds.min(0.2);
        let unexplained = ((end - start - coasted).length().min(start.distance(end)) - SENSOR_SLACK).max(0.0);
        let impossible = (unexplained - HARDEST_PUSH * seconds * seconds / 6.0).max(0.0);
        IMPOSSIBLE * impossible + UNHERALDED * unexplained * unexplained / (1.0 + seconds)
    }
}

/// The frames of the stretches that are better discarded.
fn discarded(stretches: &[TrustedRun], dt: f32) -> Vec<Range<usize>> {
    // For each stretch, and then for the take's end: the least cost of getting there, and the last stretch kept before.
    let mut best: Vec<(f32, Option<usize>)> = Vec::with_capacity(stretches.len() + 1);
    for next in 0..=stretches.len() {
        let (mut choice, mut lost, mut seconds) = ((f32::INFINITY, None), 0.0, 0.0);
        let mut jumped = stretches.get(next).map_or(0.0, |next| next.jumped);
        for last in (0..next).rev().map(Some).chain([None]) {
            let crossing = last
                .zip(stretches.get(next))
                .map_or(0.0, |(last, next)| jumped * stretches[last].crossing_cost(next, dt));
            let penalty = if last.is_none() || next == stretches.len() { ONE_SIDED } else { 1.0 };
            let cost = last.map_or(0.0, |last| best[last].0) + lost * penalty + crossing;
            choice = if cost < choice.0 { (cost, last) } else { choice };
            let Some(last) = last.map(|last| &stretches[last]) else { break };
            (lost, seconds) = (lost + last.worth, seconds + last.frames.len() as f32 * dt);
            jumped = jumped.max(last.jumped);
            if seconds > LONGEST {
                break;
            }
        }
        best.push(choice);
    }
    let (mut frames, mut next) = (Vec::new(), stretches.len());
    while next > 0 {
        let kept = best[next].1;
        frames.extend(stretches[kept.map_or(0, |kept| kept + 1)..next].iter().map(|stretch| stretch.frames.clone()));
        next = kept.unwrap_or(0);
    }
    frames
}

/// Raises the `doubts` of the stretches that cannot be reconciled with the rest: of the limb's end, then of its hinge.
pub(super) fn reject(
    drafts: &[Draft],
    limb: Limb,
    cues: &[LimbCues],
    doubts: &mut [[f32; 3]],
    threshold: f32,
    body: &Proportions,
    dt: f32,
) {
    let facing = |draft: &Draft| Quat::from_rotation_y(-Posture::of(&draft.points).heading().unwrap_or_default());
    let (joints, facing): (_, Vec<Quat>) = (limb.joints(), drafts.iter().map(facing).collect());
    for bone in [1, 0] {
        let reach: f32 = body.limb_lengths(limb)[..=bone].iter().sum();
        let place = |(draft, &facing): (&Draft, &Quat)| {
            facing * (draft.points[joints[bone + 1]] - draft.points[joints[0]]) / reach
        };
        let places: Vec<Vec3> = drafts.iter().zip(&facing).map(place).collect();
        let certainty = |frame: usize| {
            let orphaned = bone == 0 && cues[frame][1].seen && doubts[frame][1] > threshold;
            (-doubts[frame][bone].ln() / 4.0).clamp(0.1, 1.3) * if orphaned { ORPHANED } else { 1.0 }
        };
        let mut stretches = Vec::new();
        for run in runs(drafts.len(), |frame| cues[frame][bone].seen && doubts[frame][bone] <= threshold) {
            // A stretch also ends where the joint below is lost or found, so that each part is judged on its own.
            let lost_below = |frame: usize| bone == 0 && doubts[frame][1] > threshold;
            let ends = |&frame: &usize| {
                frame == run.end || cues[frame][bone].step > DIVIDING_STEP || lost_below(frame) != lost_below(frame - 1)
            };
            let mut start = run.start;
            for end in (run.start + 1..=run.end).filter(ends) {
                stretches.push(TrustedRun::new(std::mem::replace(&mut start, end)..end, &places, certainty, dt));
            }
        }
        let limit = body.size * if bone == 0 { 0.67 } else { 1.0 };
        let tick = ((1.0 / 30.0 / dt).round() as usize).max(1);
        for index in 1..stretches.len() {
            let speed =
                |frame: usize| places[frame].distance(places[frame.saturating_sub(tick)]) * reach / (tick as f32 * dt);
            // A tracker that has lost a limb may find it wrongly, with no jump to show.
            let jumped =
                |speed: f32| if speed.is_nan() { 0.5 } else { smoothstep(JUMP_SPEED.0, JUMP_SPEED.1, speed / limit) };
            let crossing = stretches[index - 1].frames.end..=stretches[index].frames.start;
            stretches[index].jumped = crossing.map(speed).map(jumped).fold(0.0, f32::max);
        }
        for frame in discarded(&stretches, dt).into_iter().flatten() {
            doubts[frame][bone..].iter_mut().for_each(|doubt| *doubt = doubt.max(threshold.sqrt()));
        }
    }
}
