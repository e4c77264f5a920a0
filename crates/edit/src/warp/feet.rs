//! Keeps planted feet planted while the body above them is warped.
//!
//! A foot does what it did in the source, on a footprint that may have moved as a whole. So it neither slides nor
//! sinks, and still rolls from heel to toe as it was captured.

use std::ops::Range;

use glam::{Quat, Vec3};
use posewright_core::contact::{self, Legs, Settings, Trust};
use posewright_core::ik::{self, LimbChain};
use posewright_core::stats::smoothstep;
use posewright_core::{Clip, Landmark, Limb, Transform, rotation};

use super::curve::{Span, Support};
use super::entry::Timeline;
use super::poses::{Poses, carries};
use super::{KeyEntry, KeyKind, ReleaseKey, TimeMap};
use crate::EditError;

/// An adult's thigh and shin together, in metres.
const ADULT_LEG: f32 = 0.85;
/// A contact longer than this, in seconds, is standing and not a step.
const STANDING: f64 = 1.5;
/// A step's footprint goes with the hips at mid-stance, but at most this many times as far as they go at the least.
const FOLLOWING: f32 = 3.0;
/// The seconds after leaving the floor in which a foot stops being held exactly.
const LIFTING: f32 = 0.15;
/// The seconds in which it comes to obey the keys on its own leg. Any faster, and it is jerked off the floor.
const OBEYING: f32 = 0.25;
/// Between these seconds from any contact, and these heights over it in leg lengths, a foot goes with the body.
const ALOFT_TIME: (f32, f32) = (0.3, 0.8);
const ALOFT_HEIGHT: (f32, f32) = (0.2, 0.5);
/// It does so too between these seconds from any contact of either foot. A brief hop leaves the feet on their path.
const FLIGHT: (f32, f32) = (0.05, 0.3);
/// The furthest that a heel rises for a leg that is too short, in radians.
const HEEL_RISE: f32 = 0.6;
/// Past this share of its length, a bend of 32 degrees, a leg straightens ever more slowly.
const EASY_SPAN: f32 = 0.96;
/// The share of the length that it then has to spare which it will use up.
const STRETCH: f32 = 0.75;
/// A foot this near to its goal, in metres and in radians, is left as it is.
const NEGLIGIBLE: f32 = 2e-5;

#[derive(Clone)]
struct Leg {
    chain: LimbChain,
    ball: Option<usize>,
    length: f32,
    /// The frames of the result in which the foot is planted.
    contacts: Vec<Range<usize>>,
}

/// A humanoid's legs, and when each is planted.
pub(super) struct Feet {
    legs: [Leg; 2],
    hips: usize,
    frame_time: f64,
}

/// The furthest that a planted foot had to leave its place.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Slip {
    pub metres: f32,
    pub frame: usize,
}

/// Checks the release keys, and gives the spans in which each foot is free.
pub(super) fn releases(keys: &[ReleaseKey], timeline: &Timeline) -> Result<[Vec<Span>; 2], EditError> {
    let (skeleton, mut spans) = (timeline.clip.skeleton(), [Vec::new(), Vec::new()]);
    for (index, key) in keys.iter().enumerate() {
        let entry = KeyEntry::new(KeyKind::Release, index);
        let span = timeline.span(entry, key.time, key.until, key.falloff)?;
        let joint = key.joint.as_ref().map(|name| entry.joint(skeleton, name)).transpose()?;
        let is_meant = Limb::LEGS.map(|leg| {
            let thigh = skeleton.humanoid().get(leg.joints()[0]);
            joint.is_none_or(|joint| thigh.is_some_and(|thigh| carries(skeleton, thigh, joint)))
        });
        if is_meant == [false; 2] {
            return Err(entry.error("its joint is not in a leg; name LeftFoot or RightFoot, or no joint for both"));
        }
        spans.iter_mut().zip(is_meant).filter(|(_, is_meant)| *is_meant).for_each(|(spans, _)| spans.push(span));
    }
    Ok(spans)
}

impl Feet {
    /// None unless the clip has hips and two legs. Contacts are found at the source's own speed.
    pub fn new(clip: &Clip, map: &TimeMap) -> Option<Self> {
        let (skeleton, frame_time) = (clip.skeleton(), clip.frame_time());
        let (both, hips) = (Legs::new(skeleton)?, skeleton.humanoid().get(Landmark::Hips)?);
        let [left, right] = Limb::LEGS.map(|limb| {
            let chain = LimbChain::new(skeleton, limb)?;
            let ([hip, knee, ankle], joint) = (chain.places(skeleton, clip.pose(0)), chain.joints()[2]);
            let ball = skeleton.humanoid().get(limb.joints()[3]).or_else(|| skeleton.children(joint).next());
            Some(Leg { chain, ball, length: hip.distance(knee) + knee.distance(ankle), contacts: Vec::new() })
        });
        let mut legs = [left?, right?];
        let tracks: Vec<_> = clip.poses().map(|local| both.feet(local, [Trust::Seen; 2])).collect();
        let found = contact::contacts(&tracks, &Settings::new(frame_time as f32, legs[0].length / ADULT_LEG, 1.0));
        for frame in 0..map.frame_count() {
            let source = (map.to_source(frame as f64 * frame_time) / frame_time).round() as usize;
            // A contact is with the step to the next frame, so it holds at both ends of that step.
            let steps = [source.saturating_sub(1), source].map(|step| found[step.min(found.len() - 1)]);
            for (side, leg) in legs.iter_mut().enumerate() {
                // A single frame has no speeds, and is taken to stand.
                if steps.iter().flat_map(|step| step[side]).any(|firmness| firmness > 0.5) || found.len() == 1 {
                    match leg.contacts.last_mut().filter(|run| run.end == frame) {
                        Some(run) => run.end += 1,
                        None => leg.contacts.push(frame..frame + 1),
                    }
                }
            }
        }
        Some(Self { legs, hips, frame_time })
    }

    pub fn ankle(&self, side: usize) -> usize {
        self.legs[side].chain.joints()[2]
    }

    fn is_step(&self, run: &Range<usize>) -> bool {
        run.len() as f64 * self.frame_time < STANDING
    }

    /// Widens a foot's key to the whole of the steps that it touches, and ends its falloff at the next contacts.
    pub fn footstep(&self, side: usize, key: Span) -> Span {
        let (contacts, margin) = (&self.legs[side].contacts, (0.5 * f64::from(LIFTING) / self.frame_time) as usize);
        let touches = |run: &&Range<usize>| run.start <= key.last + margin && key.first < run.end + margin;
        let (mut first, mut last) = (key.first, key.last);
        for run in contacts.iter().filter(touches).filter(|run| self.is_step(run)) {
            (first, last) = (first.min(run.start), last.max(run.end - 1));
        }
        let (mut start, mut end) =
            (key.support.start - (key.first - first) as f64, key.support.end + (last - key.last) as f64);
        for run in contacts.iter().filter(|run| !touches(run)) {
            if run.end <= first {
                start = start.max((run.end - 1) as f64);
            } else {
                end = end.min(run.start as f64);
            }
        }
        Span { first, last, support: Support { start, end } }
    }

    /// Brings the feet of `poses` back to the floor on which they stood in `source`.
    pub fn plant(&self, source: &Poses, poses: &mut Poses, releases: &[Vec<Span>; 2]) -> Slip {
        let mut slip = Slip::default();
        for (side, leg) in self.legs.iter().enumerate() {
            let [thigh, _, ankle] = leg.chain.joints();
            let carriers: Vec<usize> = poses.skeleton.ancestors(ankle).chain([ankle]).collect();
            let prints: Vec<Transform> = leg.contacts.iter().map(|run| self.footprint(source, poses, run)).collect();
            let mut chain = leg.chain.clone();
            for frame in 0..poses.count() {
                let Some(about) = leg.about(frame) else { break };
                let is_kept = |&joint: &usize| source.frame(frame)[joint] == poses.frame(frame)[joint];
                if carriers.iter().all(is_kept) && about.iter().all(|&run| prints[run] == Transform::IDENTITY) {
                    continue;
                }
                let (was, now) = (source.world(frame, ankle), poses.world(frame, ankle));
                let [left, landing] = [leg.contacts[about[0]].end - 1, leg.contacts[about[1]].start];
                let share =
                    if about[0] == about[1] { 0.0 } else { smoothstep(left as f32, landing as f32, frame as f32) };
                let height = |frame: usize| source.world(frame, ankle).translation.y;
                let away = self.seconds_from_contact(side, frame);
                let floor = if away == 0.0 { was.translation.y } else { height(left).min(height(landing)) };

                // The foot as the keys on its own leg would have it, under the hips of the source.
                let own = source.parent(frame, thigh) * poses.parent(frame, thigh).inverse() * now;
                let lifted = smoothstep(0.0, LIFTING, away);
                let foot = was.lerp(own, smoothstep(0.0, OBEYING, away));
                let grounded = (prints[about[0]] * foot).lerp(prints[about[1]] * foot, share);
                let aloft = smoothstep(ALOFT_HEIGHT.0, ALOFT_HEIGHT.1, (was.translation.y - floor) / leg.length)
                    .max(smoothstep(ALOFT_TIME.0, ALOFT_TIME.1, away))
                    .max(smoothstep(FLIGHT.0, FLIGHT.1, away.min(self.seconds_from_contact(1 - side, frame))));
                let mut goal = grounded.lerp(now, aloft * lifted);
                // Neither the ankle nor the ball goes lower than it did here, or in the contacts on either side.
                let sunk = |joint: usize| {
                    let lowest = [frame, left, landing].map(|frame| source.world(frame, joint).translation.y);
                    let place = goal.apply(now.inverse().apply(poses.world(frame, joint).translation));
                    lowest.into_iter().fold(f32::INFINITY, f32::min) - place.y
                };
                let rise = leg.ball.into_iter().chain([ankle]).map(sunk).fold(0.0, f32::max);
                goal.translation.y += rise * lifted;
                let freed = releases[side].iter().map(|span| weight(*span, frame)).fold(0.0, f32::max);
                let goal = goal.lerp(now, freed);

                let miss = leg.reach(&mut chain, poses, frame, goal, lifted);
                if away == 0.0 && freed == 0.0 && miss > slip.metres {
                    slip = Slip { metres: miss, frame };
                }
            }
        }
        slip
    }

    fn seconds_from_contact(&self, side: usize, frame: usize) -> f32 {
        let leg = &self.legs[side];
        let frames = |run: &Range<usize>| run.start.saturating_sub(frame).max((frame + 1).saturating_sub(run.end));
        let nearest = leg.about(frame).map(|[a, b]| frames(&leg.contacts[a]).min(frames(&leg.contacts[b])));
        nearest.map_or(f32::INFINITY, |frames| (frames as f64 * self.frame_time) as f32)
    }

    /// The turn and shift along the floor of one contact. It is none if the hips are unmoved in any of its frames.
    fn footprint(&self, source: &Poses, poses: &Poses, run: &Range<usize>) -> Transform {
        let mut moves = Vec::with_capacity(run.len());
        for frame in run.clone() {
            let (was, now) = (source.world(frame, self.hips), poses.world(frame, self.hips));
            if was == now {
                return Transform::IDENTITY;
            }
            let angle = rotation::twist_angle(now.rotation * was.rotation.conjugate(), Vec3::Y);
            let size = (now.translation - was.translation).with_y(0.0).length() + angle.abs() * self.legs[0].length;
            let turn = Quat::from_rotation_y(angle);
            moves.push((size, Transform::new(turn, (now.translation - turn * was.translation).with_y(0.0))));
        }
        let least = moves.iter().map(|(size, _)| *size).fold(f32::INFINITY, f32::min);
        let most = if self.is_step(run) { least * FOLLOWING } else { least };
        let allowed = moves.iter().enumerate().filter(|(_, (size, _))| *size <= most);
        allowed.min_by_key(|(at, _)| at.abs_diff(run.len() / 2)).map_or(Transform::IDENTITY, |(_, (_, moved))| *moved)
    }
}

impl Leg {
    /// The contacts before and after `frame`. They are the same within a contact, and beyond the first or the last.
    fn about(&self, frame: usize) -> Option<[usize; 2]> {
        let last = self.contacts.len().checked_sub(1)?;
        let before = self.contacts.partition_point(|run| run.start <= frame).saturating_sub(1);
        Some([before, self.contacts.partition_point(|run| run.end <= frame).min(last)])
    }

    /// Brings the ankle to `goal`, and tells by how many metres the foot misses. A `lifted` foot spares the knee.
    fn reach(&self, chain: &mut LimbChain, poses: &mut Poses, frame: usize, mut goal: Transform, lifted: f32) -> f32 {
        let (skeleton, ankle) = (poses.skeleton, chain.joints()[2]);
        let joints = chain.world(skeleton, poses.frame(frame));
        let places @ [hip, knee, now] = joints.map(|joint| joint.translation);
        if now.distance(goal.translation).max(rotation::distance(joints[2].rotation, goal.rotation)) < NEGLIGIBLE {
            return 0.0;
        }
        // A knee that ran into its stop would snap, so it slows as it straightens and leaves the rest to the heel.
        let (length, far) = (hip.distance(knee) + knee.distance(now), hip.distance(goal.translation));
        let easy = hip.distance(now).max(EASY_SPAN * length);
        let spare = (STRETCH * (length - easy)).max(f32::EPSILON);
        let longest = easy + spare * ((far - easy).max(0.0) / spare).tanh();
        if let Some(ball) = self.ball.filter(|_| hip.distance(goal.translation) > longest) {
            // A leg that is too short rises on the ball of its foot.
            let ball = goal.apply(joints[2].inverse().apply(poses.world(frame, ball).translation));
            let foot = goal.translation - ball;
            let raised = ik::two_bone(ball, [foot.length(), longest], hip, foot).middle - ball;
            let rise = rotation::log(rotation::between(foot, raised)).clamp_length_max(HEEL_RISE);
            let rise = rotation::exp(rise * (1.0 - lifted));
            goal = Transform::new(rise * goal.rotation, ball + rise * foot);
        }
        let wanted = hip.distance(goal.translation);
        let span = wanted.min(longest) * (1.0 - lifted) + ik::soft_span(places, wanted) * lifted;
        chain.place(skeleton, poses.frame_mut(frame), goal.translation, span);
        poses.orient(frame, ankle, goal.rotation);
        poses.world(frame, ankle).translation.distance(goal.translation)
    }
}

/// 1 while a key holds, falling to 0 at the ends of its falloff.
fn weight(span: Span, frame: usize) -> f32 {
    let side = |end: f64, key: usize| smoothstep(0.0, 1.0, ((frame as f64 - end) / (key as f64 - end)) as f32);
    side(span.support.start, span.first).min(side(span.support.end, span.last))
}
