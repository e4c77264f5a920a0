//! Moves the hips, and bends the legs to join them to the feet.

use glam::{FloatExt, Vec3};
use posewright_core::stats::smoothstep;
use posewright_core::{Limb, Transform};
use posewright_motion::ik::{self, Softening};

use super::analysis::Analysis;
use super::bounce::Bounce;
use super::signal::{straighten, within};
use super::steps::Steps;

/// A leg is not stretched past this share of its length, unless it was. The last of it snaps the knee.
const LONGEST_SPAN: f32 = 0.98;
/// A leg that was straighter gives by this share of its length, which keeps its knee from the snap.
const SOFT_KNEE: f32 = 0.006;
/// A leg is not folded under this share of its length, unless it was: a knee bent by 127 degrees.
const SHORTEST_SPAN: f32 = 0.45;
/// At this share of its length a leg's knee is clearly bent.
const BENT_SPAN: f32 = 0.9;
/// A foot this far up, in leg lengths, no longer holds the hips down.
const FREE_FOOT: f32 = 0.05;
/// The seconds over which the hips come down for a leg that cannot reach.
const SINK_TIME: f32 = 0.2;

pub(super) fn carry(analysis: &Analysis, steps: &Steps, bounce: &Bounce, amount: f32, poses: &mut [Transform]) {
    let (skeleton, leg) = (analysis.clip.skeleton(), analysis.leg);
    let joints = skeleton.joint_count();
    let goal = |frame: usize, side: usize| {
        analysis.limb(frame, Limb::LEGS[side])[2] + steps.feet[side][frame] + Vec3::Y * bounce.rise[frame]
    };
    let old_span = |frame: usize, side: usize| {
        let [hip, _, ankle] = analysis.limb(frame, Limb::LEGS[side]);
        hip.distance(ankle)
    };
    let freedom = |frame: usize, side: usize| smoothstep(0.0, FREE_FOOT * leg, analysis.feet[side].clearance[frame]);
    let mut legs = analysis.legs.clone();
    let lengths = [0, 1].map(|side| legs.chain(side).length(skeleton, analysis.clip.pose(0)));

    let (mut dips, mut shortfalls) = (Vec::new(), Vec::new());
    for (frame, pose) in poses.chunks_exact(joints).enumerate() {
        let room = |side: usize| old_span(frame, side).lerp(leg, freedom(frame, side)) - SHORTEST_SPAN * leg;
        let dip = within(bounce.dip[frame], 0.5 * room(0).min(room(1)));
        let moved = steps.body[frame] + Vec3::Y * (bounce.rise[frame] - dip);
        let shortfall = |side: usize| {
            let softening = SOFT_KNEE * amount * analysis.upright[frame] * leg;
            let span = (old_span(frame, side) - softening).max(LONGEST_SPAN * lengths[side]);
            let hip = legs.chain(side).places(skeleton, pose)[0] + moved;
            ik::excess_height(hip, goal(frame, side), span) * (1.0 - freedom(frame, side))
        };
        dips.push(dip);
        shortfalls.push(shortfall(0).max(shortfall(1)));
    }
    let mut drops: Vec<f32> =
        analysis.filters.cover(&shortfalls, SINK_TIME).iter().zip(dips).map(|(a, b)| a + b).collect();
    straighten(&mut drops, &analysis.flights);

    for (frame, pose) in poses.chunks_exact_mut(joints).enumerate() {
        ik::shift_joint(
            skeleton,
            pose,
            analysis.pelvis,
            steps.body[frame] + Vec3::Y * (bounce.rise[frame] - drops[frame]),
        );
        for (side, length) in lengths.into_iter().enumerate() {
            let (goal, was, hip) =
                (goal(frame, side), old_span(frame, side), legs.chain(side).places(skeleton, pose)[0]);
            let wanted = hip.distance(goal).min(was.max(LONGEST_SPAN * length));
            // A free leg nears its tightest fold gradually.
            let eased = if wanted < was { was - within(was - wanted, was - SHORTEST_SPAN * leg) } else { wanted };
            let span = wanted.lerp(eased, freedom(frame, side)).max(was.min(SHORTEST_SPAN * leg));
            let foot = legs.chain(side).world(skeleton, analysis.clip.pose(frame))[2].rotation;
            // A knee that is locked backwards cannot be given an exact span, so it is first bent forwards.
            for span in [span.min(BENT_SPAN * length), span] {
                let ankle = Transform::new(foot, hip + (goal - hip).normalize_or_zero() * span);
                legs.place(side, pose, ankle, Softening::beyond(span), 0.0);
            }
        }
    }
}
