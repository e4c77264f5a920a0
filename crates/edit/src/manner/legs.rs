//! Moves the hips, and bends the legs to join them to the feet.

use glam::{FloatExt, Vec3};
use posewright_core::stats::smoothstep;
use posewright_core::{Limb, Transform, rotation};
use posewright_motion::ik::{self, Softening};

use super::analysis::Analysis;
use super::bounce::Bounce;
use super::signal::{straighten, within};
use super::steps::Steps;

/// A leg is not stretched past this share of its length, unless it was. The last of it snaps the knee.
const LONGEST_SPAN: f32 = 0.98;
/// Between these shares of its length a leg goes from bent, by 30 degrees, to straight, by 16. Children stand on straight
/// legs, which neither dip nor give: the hips ride on them.
const STRAIGHT: (f32, f32) = (0.966, 0.99);
/// A leg is not folded under this share of its length, unless it was: a knee bent by 127 degrees.
const SHORTEST_SPAN: f32 = 0.45;
/// At this share of its length a leg's knee is clearly bent.
const BENT_SPAN: f32 = 0.9;
/// A foot this far up, in leg lengths, no longer holds the hips down.
const FREE_FOOT: f32 = 0.05;
/// The seconds over which the hips come down for a leg that cannot reach.
const SINK_TIME: f32 = 0.2;

pub(super) fn carry(analysis: &Analysis, steps: &Steps, bounce: &Bounce, poses: &mut [Transform]) {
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

    let (mut dips, mut shortfalls, mut bent) = (Vec::new(), Vec::new(), Vec::new());
    // The drop and the roll of the pelvis that leave both legs at their old spans.
    let (mut rigid_drops, mut rolls) = (Vec::new(), Vec::new());
    for (frame, pose) in poses.chunks_exact(joints).enumerate() {
        let room = |side: usize| old_span(frame, side).lerp(leg, freedom(frame, side)) - SHORTEST_SPAN * leg;
        let dip = within(bounce.dip[frame], 0.5 * room(0).min(room(1)));
        let moved = steps.body[frame] + Vec3::Y * (bounce.rise[frame] - dip);
        let moved_hips = [0, 1].map(|side| legs.chain(side).places(skeleton, pose)[0] + moved);
        let shortfall = |side: usize| {
            let span = old_span(frame, side).max(LONGEST_SPAN * lengths[side]);
            ik::excess_height(moved_hips[side], goal(frame, side), span) * (1.0 - freedom(frame, side))
        };
        let hips = moved_hips.map(|hip| hip + Vec3::Y * dip);
        let excess = [0, 1].map(|side| ik::excess_height(hips[side], goal(frame, side), old_span(frame, side)));
        let across = hips[0] - hips[1];
        rigid_drops.push(excess[0].midpoint(excess[1]));
        rolls.push(Vec3::Y.cross(across) * (excess[0] - excess[1]) / across.length_squared().max(1e-6));
        let straight = |side: usize| {
            smoothstep(STRAIGHT.0, STRAIGHT.1, old_span(frame, side) / lengths[side]) * (1.0 - freedom(frame, side))
        };
        bent.push(1.0 - straight(0).min(straight(1)));
        dips.push(dip);
        shortfalls.push(shortfall(0).max(shortfall(1)));
    }
    let mut drops: Vec<f32> =
        analysis.filters.cover(&shortfalls, SINK_TIME).iter().zip(dips).map(|(a, b)| a + b).collect();
    let bent = analysis.filters.cover(&bent, SINK_TIME);
    drops.iter_mut().enumerate().for_each(|(frame, drop)| *drop = rigid_drops[frame].lerp(*drop, bent[frame]));
    straighten(&mut drops, &analysis.flights);

    for (frame, pose) in poses.chunks_exact_mut(joints).enumerate() {
        let roll = rolls[frame].clamp_length_max(0.1) * (1.0 - bent[frame]);
        let shift = steps.body[frame] + Vec3::Y * (bounce.rise[frame] - drops[frame]);
        ik::turn_joint(skeleton, pose, analysis.pelvis, rotation::exp(roll));
        ik::shift_joint(skeleton, pose, analysis.pelvis, shift);
        for (side, length) in lengths.into_iter().enumerate() {
            let (goal, was, hip) =
                (goal(frame, side), old_span(frame, side), legs.chain(side).places(skeleton, pose)[0]);
            let wanted = hip.distance(goal).min(was.max(LONGEST_SPAN * length));
            // The roll of the pelvis leaves a little over, which a straight knee would make much of.
            let wanted = wanted + (was - wanted).clamp(0.0, 0.002 * leg) * (1.0 - bent[frame]);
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
