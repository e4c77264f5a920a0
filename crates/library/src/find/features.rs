//! What is compared of a frame: its posture and the way in which it is moving, free of size, place, heading and speed.

use std::array;
use std::ops::Range;

use glam::{Quat, Vec3};
use posewright_core::{Posture, Segment, rotation};

use crate::record::StoredRun;
use crate::{FRAME_TIME, Root};

/// Hips, trunk, hands and feet.
const VELOCITIES: usize = 6;
/// The segments' directions, the velocities and the rate of turn.
pub(super) const WIDTH: usize = 3 * (Segment::COUNT + VELOCITIES) + 1;
/// In the order of [`Segment::ALL`]. Heads and feet count little, as rigs disagree on where they point.
const SEGMENT_WEIGHTS: [f32; Segment::COUNT] =
    [0.5, 2.0, 0.5, 0.25, 1.0, 1.0, 1.0, 1.0, 2.0, 1.5, 0.25, 2.0, 1.5, 0.25];
/// The length of the movement's part of a frame, which makes it count about as much as the posture's.
const MOVEMENT: f32 = 0.5;
/// Velocities are taken over this many frames to either side, which evens out a sensor's jitter.
const REACH: usize = 2;
/// Leg lengths a second. Well above this only the direction of a movement counts; below it, the body is at rest.
const STILL: f32 = 0.5;
/// The hips rise and fall much less than they travel, yet that is what tells a jump or a squat from a step.
const RISE: f32 = 2.0;
/// In leg lengths: each bone of a leg, each bone of an arm, the trunk, and the radius at which a turn is measured.
const LEG_BONE: f32 = 0.5;
const ARM_BONE: f32 = 0.33;
const TRUNK: f32 = 0.6;
const TURN_RADIUS: f32 = 0.3;
/// Leg lengths a second. A faster frame is no more important, so that a glitch cannot outweigh the action.
const BRISK: f32 = 4.0;

#[derive(Debug, Clone)]
pub(super) struct FrameFeatures {
    /// Scaled so that the cost of a pair of frames is the squared distance between these.
    pub values: [f32; WIDTH],
    /// How much it counts in a query. An action is told by where it moves, not by the standing about on either side.
    pub importance: f32,
}

/// Every `stride`-th of `frames` of `run`.
pub(super) fn describe(run: StoredRun, frames: Range<usize>, stride: usize) -> Vec<FrameFeatures> {
    let total: f32 = SEGMENT_WEIGHTS.iter().sum();
    let scales = SEGMENT_WEIGHTS.map(|weight| (weight / total).sqrt());
    let describe_one = |frame: usize| {
        let (before, after) = (frame.saturating_sub(REACH), (frame + REACH).min(run.postures.len() - 1));
        let (posture, root) = run.frame(frame);
        let seconds = (after - before).max(1) as f32 * FRAME_TIME as f32;
        let (moves, turn) = movement(&run.frame(before), &run.frame(after), root.heading);
        let speed = (moves.iter().map(|step| step.length_squared()).sum::<f32>() + turn * turn).sqrt() / seconds;
        let mut values = [0.0; WIDTH];
        let (directions, velocities) = values.as_chunks_mut().0.split_at_mut(Segment::COUNT);
        for (segment, direction) in directions.iter_mut().enumerate() {
            *direction = (posture.0[segment] * scales[segment]).to_array();
        }
        // Only a damaged file has places so far apart that the speed overflows.
        if speed.is_finite() {
            let scale = MOVEMENT / (seconds * speed.hypot(STILL));
            velocities.copy_from_slice(&moves.map(|step| (step * scale).to_array()));
            values[WIDTH - 1] = turn * scale;
        }
        FrameFeatures { values, importance: STILL + speed.min(BRISK) }
    };
    frames.step_by(stride).map(describe_one).collect()
}

/// How far the hips move, as seen facing `heading`; how far the trunk, hands and feet move about the body; and how far
/// it turns. All are in leg lengths.
fn movement(from: &(Posture, Root), to: &(Posture, Root), heading: f32) -> ([Vec3; VELOCITIES], f32) {
    let change: [Vec3; Segment::COUNT] = array::from_fn(|segment| to.0.0[segment] - from.0.0[segment]);
    let [left_hand, right_hand, left_foot, right_foot] = limb_ends(&change);
    let travel = Quat::from_rotation_y(-heading) * (to.1.position - from.1.position);
    let (hips, trunk) = (travel.with_y(travel.y * RISE), change[Segment::Trunk as usize] * TRUNK);
    let moves = [hips, trunk, left_hand, right_hand, left_foot, right_foot];
    (moves, rotation::wrap(to.1.heading - from.1.heading) * TURN_RADIUS)
}

/// The hands from the shoulders and the feet from the hips, left before right, in leg lengths.
pub(super) fn limb_ends(directions: &[Vec3; Segment::COUNT]) -> [Vec3; 4] {
    use Segment::*;
    let limbs = [
        (LeftUpperArm, LeftForearm, ARM_BONE),
        (RightUpperArm, RightForearm, ARM_BONE),
        (LeftThigh, LeftShin, LEG_BONE),
        (RightThigh, RightShin, LEG_BONE),
    ];
    limbs.map(|(upper, lower, bone)| (directions[upper as usize] + directions[lower as usize]) * bone)
}
