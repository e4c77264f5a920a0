//! Keeps planted feet planted while the body above them is edited.
//!
//! A foot does what it did in the source, on a footprint that may have moved as a whole. So it neither slides nor
//! sinks, and still rolls from heel to toe as it was captured.

use std::ops::Range;

use glam::{Quat, Vec3};
use posewright_core::stats::smoothstep;
use posewright_core::{Landmark, Skeleton, Transform, rotation};

use super::legs::Legs;
use crate::ik::{Softening, excess_height, relative, world_of};
use crate::smooth::cover;

/// A stance longer than this, in seconds, is standing and not a step.
const STANDING: f32 = 1.5;
/// A step's footprint goes with the hips at mid-stance, but at most this many times as far as they go at the least.
const FOLLOWING: f32 = 3.0;
/// The seconds after leaving the floor in which a foot stops being held exactly.
const LIFTING: f32 = 0.15;
/// The seconds in which it comes to obey the edit of its own leg. Any faster, and it is jerked off the floor.
const OBEYING: f32 = 0.3;
/// Between these seconds from any stance, and these heights over it in leg lengths, a foot goes with the body.
const ALOFT_TIME: (f32, f32) = (0.3, 0.8);
const ALOFT_HEIGHT: (f32, f32) = (0.2, 0.5);
/// It does so too between these seconds from any stance of either foot. A brief hop leaves the feet on their path.
const FLIGHT: (f32, f32) = (0.05, 0.3);
/// The seconds over which a foot's way back to a footprint that stays fades before and after a stance.
const RELEASE: f32 = 0.3;
/// The seconds over which the hips come down for a leg that cannot reach, and rise again.
const SINK: f32 = 0.2;
/// The share of its length that such a leg is left with, unless it was straighter.
const LONGEST_SPAN: f32 = 0.98;
/// Under hips that stay, a leg straightens ever more slowly past this share of its length: a bend of 32 degrees.
const EASY_SPAN: f32 = 0.96;
/// The furthest that a heel then rises, and that it rolls under hips that come down, in radians.
const HEEL_RISE: f32 = 0.6;
const HEEL_ROLL: f32 = 0.18;

/// What gives way when the hips and the feet disagree.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Footprints {
    /// Each moves as a whole with the hips, which stay as they were edited. For an edit that must be met.
    FollowHips,
    /// They stay, and the hips come down. Off the floor a foot keeps its edited path. For a filter.
    Stay,
}

/// The furthest that a planted foot had to leave its place.
#[derive(Debug, Clone, Copy, Default)]
pub struct Slip {
    /// How far.
    pub metres: f32,
    /// When.
    pub frame: usize,
}

/// A humanoid's legs, and when each is planted.
#[derive(Debug, Clone)]
pub struct Replanter {
    legs: Legs,
    /// The frames in which the left foot and the right one are planted.
    stances: [Vec<Range<usize>>; 2],
    frame_time: f32,
}

/// Local transforms, frame after frame, before an edit and after it.
#[derive(Clone, Copy)]
struct Edit<'a> {
    skeleton: &'a Skeleton,
    source: &'a [Transform],
    edited: &'a [Transform],
}

impl<'a> Edit<'a> {
    fn frame(self, frame: usize) -> [&'a [Transform]; 2] {
        let joints = self.skeleton.joint_count();
        [self.source, self.edited].map(|poses| &poses[frame * joints..][..joints])
    }

    /// A joint in the world, as it was and as it is.
    fn world(self, frame: usize, joint: usize) -> [Transform; 2] {
        self.frame(frame).map(|local| world_of(self.skeleton, local, joint))
    }
}

/// Where an ankle belongs in one frame.
#[derive(Clone, Copy)]
struct AnkleTarget {
    ankle: Transform,
    /// 0 on the floor, and 1 once it has left it.
    lifted: f32,
    is_held: bool,
}

impl Replanter {
    /// For poses that are `frame_time` seconds apart, with the left and the right foot planted during `stances`.
    pub fn new(legs: Legs, stances: [Vec<Range<usize>>; 2], frame_time: f32) -> Self {
        Self { legs, stances, frame_time }
    }

    /// The frames in which a foot is planted.
    pub fn stances(&self, side: usize) -> &[Range<usize>] {
        &self.stances[side]
    }

    /// Whether a stance is a step, and not standing.
    pub fn is_step(&self, stance: &Range<usize>) -> bool {
        stance.len() as f32 * self.frame_time < STANDING
    }

    /// Brings the feet of `poses`, an edited copy of `source`, back to the floor on which they stood there.
    ///
    /// `freed` tells how far a side's foot is to follow the edit regardless in a frame, from 0 to 1.
    pub fn plant(
        &self,
        source: &[Transform],
        poses: &mut [Transform],
        footprints: Footprints,
        freed: &dyn Fn(usize, usize) -> f32,
    ) -> Slip {
        let (skeleton, mut legs) = (self.legs.skeleton(), self.legs.clone());
        let (edit, joints) = (Edit { skeleton, source, edited: poses }, skeleton.joint_count());
        let lengths = [0, 1].map(|side| legs.chain(side).length(skeleton, source));
        let targets = [0, 1].map(|side| self.targets(edit, side, footprints, |frame| freed(side, frame)));
        if footprints == Footprints::Stay {
            let drops = self.hip_drops(edit, &targets, lengths);
            poses.chunks_exact_mut(joints).zip(drops).for_each(|(pose, drop)| legs.lower_hips(pose, drop));
        }
        let mut slip = Slip::default();
        for (frame, pose) in poses.chunks_exact_mut(joints).enumerate() {
            for side in 0..2 {
                let Some(AnkleTarget { ankle, lifted, is_held }) = targets[side][frame] else { continue };
                let (knee, heel) = match footprints {
                    Footprints::Stay => (Softening::FULL, HEEL_ROLL),
                    Footprints::FollowHips => {
                        let from = EASY_SPAN * lengths[side];
                        (Softening { from, slack: lifted }, HEEL_RISE * (1.0 - lifted))
                    }
                };
                let metres = legs.place(side, pose, ankle, knee, heel);
                if is_held && metres > slip.metres {
                    slip = Slip { metres, frame };
                }
            }
        }
        slip
    }

    /// One foot's target in each frame. It has none where the edit left it alone.
    fn targets(
        &self,
        edit: Edit,
        side: usize,
        footprints: Footprints,
        freed: impl Fn(usize) -> f32,
    ) -> Vec<Option<AnkleTarget>> {
        let (skeleton, stances) = (edit.skeleton, &self.stances[side]);
        let ([thigh, _, ankle], ball) = (self.legs.chain(side).joints(), self.legs.ball(side));
        let (length, carriers) = (self.legs.chain(side).length(skeleton, edit.source), skeleton.ancestors(ankle));
        let carriers: Vec<usize> = carriers.chain([ankle]).collect();
        let print = |stance| match footprints {
            Footprints::FollowHips => self.footprint(edit, stance, length),
            Footprints::Stay => Transform::IDENTITY,
        };
        let prints: Vec<Transform> = stances.iter().map(print).collect();
        let target = |frame: usize| {
            let ([before, after], [source, edited]) = (self.stances_about(side, frame)?, edit.frame(frame));
            let is_unmoved = prints[before] == Transform::IDENTITY && prints[after] == Transform::IDENTITY;
            if is_unmoved && carriers.iter().all(|&joint| source[joint] == edited[joint]) {
                return None;
            }
            let ([was, now], away) = (edit.world(frame, ankle), self.seconds_from_stance(side, frame));
            let (mut goal, lifted, freed) = (prints[before] * was, smoothstep(0.0, LIFTING, away), freed(frame));
            if away > 0.0 {
                // Beyond the first or the last stance, both ends of the swing are that one's nearer end.
                let ends = [before, after].map(|index| frame.clamp(stances[index].start, stances[index].end - 1));
                let height = |frame: usize, joint: usize| world_of(skeleton, edit.frame(frame)[0], joint).translation.y;
                let floor = |joint: usize| height(ends[0], joint).min(height(ends[1], joint));
                goal = match footprints {
                    Footprints::Stay => self.released(edit, ankle, frame, ends),
                    Footprints::FollowHips => {
                        // The foot as the edit of its own leg would have it, under the hips of the source.
                        let [old_thigh, new_thigh] = edit.world(frame, thigh);
                        let own = old_thigh * source[thigh].inverse() * edited[thigh] * new_thigh.inverse() * now;
                        let foot = was.lerp(own, smoothstep(0.0, OBEYING, away));
                        let share = if before == after {
                            0.0
                        } else {
                            smoothstep(ends[0] as f32, ends[1] as f32, frame as f32)
                        };
                        let clearance = (was.translation.y - floor(ankle)) / length;
                        let airborne = away.min(self.seconds_from_stance(1 - side, frame));
                        let aloft = smoothstep(ALOFT_HEIGHT.0, ALOFT_HEIGHT.1, clearance)
                            .max(smoothstep(ALOFT_TIME.0, ALOFT_TIME.1, away))
                            .max(smoothstep(FLIGHT.0, FLIGHT.1, airborne));
                        (prints[before] * foot).lerp(prints[after] * foot, share).lerp(now, aloft * lifted)
                    }
                };
                // Neither the ankle nor the ball goes lower than it did here, or in the stances on either side.
                let sunk = |joint: usize| {
                    floor(joint).min(height(frame, joint))
                        - (goal * relative(skeleton, edited, ankle, joint)).translation.y
                };
                let rise = sunk(ankle).max(sunk(ball)).max(0.0);
                goal.translation.y += if footprints == Footprints::Stay { rise } else { rise * lifted };
            }
            let ankle = if freed > 0.0 { goal.lerp(now, freed) } else { goal };
            Some(AnkleTarget { ankle, lifted, is_held: away == 0.0 && freed == 0.0 })
        };
        (0..edit.source.len() / skeleton.joint_count()).map(target).collect()
    }

    /// An `ankle` on its edited path, with what it was corrected by at the `ends` of its swing fading.
    fn released(&self, edit: Edit, ankle: usize, frame: usize, ends: [usize; 2]) -> Transform {
        let ends = if ends[0] == ends[1] { &ends[..1] } else { &ends };
        let swing = if let [from, to] = ends { (to - from) as f32 } else { f32::INFINITY };
        let mut goal = edit.world(frame, ankle)[1];
        for &end in ends {
            let share = smoothstep(swing.min(RELEASE / self.frame_time), 0.0, end.abs_diff(frame) as f32);
            let [was, now] = edit.world(end, ankle);
            goal.translation += (was.translation - now.translation) * share;
            goal.rotation = Quat::IDENTITY.slerp(was.rotation * now.rotation.conjugate(), share) * goal.rotation;
        }
        goal
    }

    /// How far the hips come down in each frame. A leg may be as straight as it is, or as it was.
    fn hip_drops(&self, edit: Edit, targets: &[Vec<Option<AnkleTarget>>; 2], lengths: [f32; 2]) -> Vec<f32> {
        let excess = |frame: usize, side: usize| {
            let target = targets[side][frame].filter(|target| target.is_held)?;
            let [was, now] = edit.frame(frame).map(|local| self.legs.chain(side).places(edit.skeleton, local));
            let span = was[0].distance(was[2]).max(now[0].distance(now[2])).max(LONGEST_SPAN * lengths[side]);
            Some(excess_height(now[0], target.ankle.translation, span))
        };
        let most = |frame: usize| (0..2).filter_map(|side| excess(frame, side)).fold(0.0, f32::max);
        let needed: Vec<f32> = (0..targets[0].len()).map(most).collect();
        cover(&needed, (0.5 * SINK / self.frame_time).ceil() as usize)
    }

    /// The stances before and after `frame`. They are the same within a stance, and beyond the first or the last.
    fn stances_about(&self, side: usize, frame: usize) -> Option<[usize; 2]> {
        let stances = &self.stances[side];
        let before = stances.partition_point(|stance| stance.start <= frame).saturating_sub(1);
        Some([before, stances.partition_point(|stance| stance.end <= frame).min(stances.len().checked_sub(1)?)])
    }

    fn seconds_from_stance(&self, side: usize, frame: usize) -> f32 {
        let frames = |index: usize| {
            let stance = &self.stances[side][index];
            frame.abs_diff(frame.clamp(stance.start, stance.end - 1))
        };
        self.stances_about(side, frame)
            .map_or(f32::INFINITY, |[a, b]| frames(a).min(frames(b)) as f32 * self.frame_time)
    }

    /// The turn and shift along the floor of one stance. It is none if the hips are unmoved in any of its frames.
    fn footprint(&self, edit: Edit, stance: &Range<usize>, leg: f32) -> Transform {
        let Some(hips) = edit.skeleton.humanoid().get(Landmark::Hips) else { return Transform::IDENTITY };
        let mut moves = Vec::with_capacity(stance.len());
        for frame in stance.clone() {
            let [was, now] = edit.world(frame, hips);
            if was == now {
                return Transform::IDENTITY;
            }
            let angle = rotation::twist_angle(now.rotation * was.rotation.conjugate(), Vec3::Y);
            let size = (now.translation - was.translation).with_y(0.0).length() + angle.abs() * leg;
            let turn = Quat::from_rotation_y(angle);
            moves.push((size, Transform::new(turn, (now.translation - turn * was.translation).with_y(0.0))));
        }
        let least = moves.iter().map(|(size, _)| *size).fold(f32::INFINITY, f32::min);
        let most = if self.is_step(stance) { least * FOLLOWING } else { least };
        let allowed = moves.iter().enumerate().filter(|(_, (size, _))| *size <= most);
        allowed
            .min_by_key(|(at, _)| at.abs_diff(stance.len() / 2))
            .map_or(Transform::IDENTITY, |(_, (_, moved))| *moved)
    }
}
