//! Faults from one frame to the next: pops and jitter.

use glam::Vec3;
use posewright_core::Landmark::{self, *};
use posewright_core::{Clip, FaultKind, Points, Side, rotation};

use super::Inspection;
use crate::smooth::blur;

/// Limits are for frames this many seconds apart.
const FRAME: f64 = 1.0 / 30.0;
/// The hips' longest step in such a frame, in metres.
const LONGEST_STEP: f32 = 0.35;
/// A move of this share of its limit is a pop too, if it is this many times the moves on both sides of it.
const ABRUPT: (f32, f32) = (0.5, 5.0);
/// A point shakes if it strays this far from the cubic through its neighbours, in metres, as a root mean square over
/// about this many seconds.
const SHAKE: (f32, f32) = (0.007, 0.25);
/// A wave of 6 Hz strays by this share of its second difference over every other frame.
const SWING: f32 = 0.53;
const SHAKERS: [Landmark; 6] = [Hips, Head, LeftHand, RightHand, LeftFoot, RightFoot];

/// The turn in one frame that optical capture of people hardly ever reaches, in radians.
fn fastest(landmark: Option<Landmark>) -> f32 {
    let on_left = |it: Landmark| if it.side() == Some(Side::Right) { it.mirrored() } else { it };
    f32::to_radians(match landmark.map(on_left) {
        Some(Hips | Spine | Chest | UpperChest | Neck | Head | LeftShoulder) => 35.0,
        Some(LeftFoot) => 45.0,
        Some(LeftUpperArm | LeftLowerArm | LeftUpperLeg | LeftLowerLeg) => 80.0,
        _ => 120.0,
    })
}

/// Whether the first frame is a pose that an exporter put before the motion, such as a T-pose.
pub fn opens_with_a_rest_pose(clip: &Clip) -> bool {
    let turn = |frame: usize| {
        let joints = clip.pose(frame).iter().zip(clip.pose(frame + 1));
        joints.map(|(from, to)| rotation::distance(from.rotation, to.rotation)).fold(0.0, f32::max)
    };
    clip.frame_count() > 3
        && clip.frame_time() < 2.0 * FRAME
        && turn(0) > fastest(Some(LeftFoot)).max(ABRUPT.1 * turn(1).max(turn(2)))
}

impl Inspection<'_> {
    pub(super) fn find_pops(&mut self) {
        let (clip, stride) = (self.clip, self.frames(FRAME).max(1));
        let (skeleton, slack) = (clip.skeleton(), (stride as f64 * clip.frame_time() / FRAME).max(1.0) as f32);
        let pairs = || clip.poses().zip(clip.poses().skip(stride));
        for joint in (0..skeleton.joint_count()).filter(|&joint| !skeleton.joints()[joint].is_end) {
            let limit = fastest(skeleton.humanoid().landmark_of(joint)) * slack;
            let turns = pairs().map(|(from, to)| rotation::distance(from[joint].rotation, to[joint].rotation));
            self.add_pops(joint, turns.collect(), limit, stride, |turn| {
                format!("turns {:.0} degrees at once", turn.to_degrees())
            });
        }
        if let Some((hips, size)) = skeleton.humanoid().get(Hips).zip(self.size) {
            let place = |local| crate::ik::world_of(skeleton, local, hips).translation;
            let steps = pairs().map(|(from, to)| place(from).distance(place(to))).collect();
            let limit = LONGEST_STEP * size.sqrt() * slack;
            self.add_pops(hips, steps, limit, stride, |step| format!("jumps {:.0} cm at once", 100.0 * step));
        }
    }

    fn add_pops(&mut self, joint: usize, moves: Vec<f32>, limit: f32, stride: usize, words: impl Fn(f32) -> String) {
        let severity = |frame: usize| {
            let beside = [frame.wrapping_sub(stride), frame + stride].map(|at| moves.get(at).copied().unwrap_or(0.0));
            let is_abrupt = moves.len() > 2 * stride && moves[frame] > ABRUPT.1 * beside[0].max(beside[1]);
            moves[frame] / limit / if is_abrupt { ABRUPT.0 } else { 1.0 }
        };
        let severities: Vec<f32> = (0..moves.len()).map(severity).collect();
        for (frames, worst) in self.stretches(&severities) {
            self.add(FaultKind::Pop, self.name(joint), &frames, severities[worst], words(moves[worst]));
        }
    }

    pub(super) fn find_jitter(&mut self, size: f32) {
        let dt = self.clip.frame_time();
        // Between slower frames, real motion is further from a cubic.
        let limit = SHAKE.0 * size * (dt / FRAME).max(1.0).powi(3) as f32;
        for joint in SHAKERS {
            let stray = |frames: &[Points]| {
                let sum: Vec3 = frames.iter().zip([1.0, -4.0, 6.0, -4.0, 1.0]).map(|(at, by)| at[joint] * by).sum();
                let swing = (frames[0][joint] - 2.0 * frames[2][joint] + frames[4][joint]).length();
                // One pop or one footfall is no shake, and nor is a swing that slower frames show too.
                if sum.is_finite() {
                    ((sum.length() - SWING * swing) / 6.0 / limit).clamp(0.0, 1.5).powi(2)
                } else {
                    0.0
                }
            };
            let mut squares: Vec<f32> = [0.0; 2].into_iter().chain(self.points.windows(5).map(stray)).collect();
            blur(&mut squares, SHAKE.1 / dt as f32);
            self.add_all(FaultKind::Jitter, joint, &squares, |_| format!("shakes by over {:.0} mm", 1e3 * limit));
        }
    }
}
