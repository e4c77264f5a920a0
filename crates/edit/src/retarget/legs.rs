//! Carrying the hips through the world, and keeping planted feet planted.
//!
//! Travel is scaled by the hips' height over the ankles. A foot follows the source's scaled path, plus an offset that
//! makes up for other hips and feet. The offset changes only while the source's foot moves, so no slide is added.

use glam::{FloatExt, Vec3};
use posewright_core::stats::smoothstep;
use posewright_core::{Landmark, Limb, Side, Transform, rotation};
use posewright_motion::contact;
use posewright_motion::ik::{Softening, excess_height};

use super::actor::Actor;
use super::body::{MeasuredRig, Sole};
use super::control_rig::ControlRig;

/// Between these speeds, in leg lengths a second, a foot stops being planted.
const STEPPING: (f32, f32) = (0.25, 0.8);
/// Between these heights of the sole, in leg lengths, the floor stops mattering to a foot.
const AIRBORNE: (f32, f32) = (0.08, 0.4);
/// The travel, in leg lengths, over which a moving foot loses all but 1/e of the offset that it was held at.
const RELEASE_TRAVEL: f32 = 0.12;
/// The seconds in which a raised foot does.
const RELEASE_TIME: f32 = 0.1;
/// The farthest that a foot is held from where the copied turns put it, in leg lengths.
const MOST_OFFSET: f32 = 0.35;
/// The share of its spare length that a leg gives before the hips come down. The last of it snaps the knee.
const STRETCH: f32 = 0.6;
/// A foot this near to its goal, in leg lengths, is left as it is.
const NEAR_ENOUGH: f32 = 1e-4;

#[derive(Debug, Clone)]
struct RetargetLeg {
    hip: usize,
    foot: usize,
    length: f32,
    sole: Sole,
    source_foot: usize,
    source_sole: Sole,
    last: Option<FootState>,
}

/// What a foot did in one frame, at the target's scale.
#[derive(Debug, Clone, Copy)]
struct FootState {
    /// The source's ankle and ball.
    source: [Vec3; 2],
    /// From the source's ankle to the target's, along the floor.
    offset: Vec3,
    /// By how much the target's foot is the longer.
    excess: Vec3,
}

#[derive(Debug, Clone, Copy)]
struct AnkleGoal {
    ankle: Vec3,
    /// 1 on the floor and 0 well above it.
    grounded: f32,
}

#[derive(Debug, Clone)]
struct Pelvis {
    node: usize,
    source_hips: usize,
    /// Midway between the source's hip joints, in its T-pose.
    source_centre: Vec3,
    /// From the target's hips to its own such point.
    centre: Vec3,
    /// What the target's height has over the scaled source's, for its thicker feet.
    lift: f32,
}

#[derive(Debug, Clone)]
pub(super) struct Locomotion {
    scale: f32,
    pelvis: Option<Pelvis>,
    legs: Option<[RetargetLeg; 2]>,
    /// None for legs with no knees.
    planter: Option<contact::Legs>,
}

impl Locomotion {
    pub fn new(source: &MeasuredRig, target: &MeasuredRig, control: &ControlRig) -> Self {
        let ratio = |limbs: [Limb; 2]| {
            let length = |body: &MeasuredRig| Some(body.length(limbs[0])? + body.length(limbs[1])?);
            Some(length(target)? / length(source)?)
        };
        let scale = ratio(Limb::LEGS).or(ratio(Limb::ARMS)).unwrap_or(1.0);
        let pelvis = || {
            let centre = |body: &MeasuredRig| body.middle(Landmark::LeftUpperLeg).or(body.place(Landmark::Hips));
            let (from, to) = (centre(source)?, centre(target)?);
            Some(Pelvis {
                node: control.node(Landmark::Hips)?,
                source_hips: source.joint(Landmark::Hips)?,
                source_centre: from,
                centre: to - target.place(Landmark::Hips)?,
                lift: to.y - target.soles - scale * (from.y - source.soles),
            })
        };
        let leg = |side: Side| {
            let limb = Limb::LEGS[side as usize];
            let [hip, _, foot, _] = limb.joints();
            Some(RetargetLeg {
                hip: control.node(hip)?,
                foot: control.node(foot)?,
                length: target.length(limb)?,
                sole: target.sole(side)?,
                source_foot: source.joint(foot)?,
                source_sole: source.sole(side)?,
                last: None,
            })
        };
        let legs = leg(Side::Left).zip(leg(Side::Right)).map(Into::into);
        Self { scale, pelvis: pelvis(), legs, planter: contact::Legs::new(&control.skeleton) }
    }

    pub fn place(&mut self, actor: &Actor, control: &mut ControlRig, dt: f32, in_place: bool) {
        let Some(pelvis) = &self.pelvis else { return };
        let centre = actor.carry(pelvis.source_hips, pelvis.source_centre) * self.scale + Vec3::Y * pelvis.lift;
        let hips = &mut control.local[pelvis.node];
        hips.translation = centre - hips.rotation * pelvis.centre;

        if let Some(legs) = &mut self.legs {
            let heights = legs.each_ref().map(|leg| leg.source_height(actor) * self.scale);
            let sunk = heights[0].min(heights[1]).min(0.0);
            let goals = [0, 1].map(|side| legs[side].goal(actor, control, self.scale, heights[side] - sunk, dt));
            control.local[pelvis.node].translation.y += hip_rise(legs, &goals, control);
            for (side, (leg, goal)) in legs.iter().zip(goals).enumerate() {
                let (hip, foot) = (control.at(leg.hip), control.world(leg.foot));
                let ankle = goal.ankle.with_y(foot.translation.y.lerp(goal.ankle.y, goal.grounded));
                if ankle.distance(foot.translation) < NEAR_ENOUGH * leg.length {
                    continue;
                }
                if let Some(planter) = &mut self.planter {
                    let knee = Softening::beyond(leg.longest(hip, foot.translation));
                    planter.place(side, &mut control.local, Transform::new(foot.rotation, ankle), knee, 0.0);
                } else {
                    control.turn(leg.hip, rotation::between(foot.translation - hip, ankle - hip));
                    control.orient(leg.foot, foot.rotation);
                }
            }
            if self.planter.is_none() {
                // Stiff legs cannot crouch: the body stands on whichever reaches lower.
                let lowest = control.at(legs[0].foot).y.min(control.at(legs[1].foot).y);
                let rise = goals[0].ankle.y.min(goals[1].ankle.y) - lowest;
                control.local[pelvis.node].translation.y += rise * goals[0].grounded.max(goals[1].grounded);
            }
        }
        if in_place {
            control.local[pelvis.node].translation -= centre.with_y(0.0);
        }
    }
}

/// How far the hips go up so that the knees keep their bend, less what it takes for both feet to get to their goals.
fn hip_rise(legs: &[RetargetLeg; 2], goals: &[AnkleGoal; 2], control: &ControlRig) -> f32 {
    let needs = [0, 1].map(|side| {
        let (leg, goal) = (&legs[side], goals[side]);
        let (hip, ankle) = (control.at(leg.hip), control.at(leg.foot));
        (goal.ankle.y - ankle.y, -excess_height(hip, goal.ankle, leg.longest(hip, ankle)), goal.grounded)
    });
    let weight = (needs[0].2 + needs[1].2).max(1.0);
    let rise = needs.iter().map(|(rise, _, grounded)| rise * grounded).sum::<f32>() / weight;
    rise - needs.iter().map(|(_, highest, grounded)| (rise - highest) * grounded).fold(0.0, f32::max)
}

impl RetargetLeg {
    /// The height of the source's sole.
    fn source_height(&self, actor: &Actor) -> f32 {
        actor.at(self.source_foot).y - self.source_sole.depth(actor.turn(self.source_foot))
    }

    /// Where the ankle should be for the sole to be at this `height`.
    fn goal(&mut self, actor: &Actor, control: &ControlRig, scale: f32, height: f32, dt: f32) -> AnkleGoal {
        let foot = control.world(self.foot);
        let ankle = actor.at(self.source_foot) * scale;
        let to_ball = actor.turn(self.source_foot) * self.source_sole.ball * scale;
        let free = (foot.translation - ankle).with_y(0.0);
        let mut now = FootState {
            source: [ankle, ankle + to_ball],
            offset: free,
            excess: (foot.rotation * self.sole.ball - to_ball).with_y(0.0),
        };
        let grounded = smoothstep(AIRBORNE.1, AIRBORNE.0, height / self.length);
        if let Some(last) = self.last.filter(|_| dt > 0.0 && dt.is_finite()) {
            let [heel, ball] = [0, 1].map(|at| now.source[at].distance(last.source[at]) / self.length);
            // The foot pivots on whichever end the source's does.
            let on_ball =
                if heel > 0.0 { heel * heel / (heel * heel + ball * ball).max(f32::MIN_POSITIVE) } else { 0.0 };
            let held = last.offset - (now.excess - last.excess) * on_ball;
            let travel = heel.min(ball);
            let release = smoothstep(STEPPING.0, STEPPING.1, travel / dt) * travel / RELEASE_TRAVEL
                + (1.0 - grounded) * dt / RELEASE_TIME;
            now.offset = free + ((held - free) * (-release).exp()).clamp_length_max(MOST_OFFSET * self.length);
        }
        self.last = Some(now);
        AnkleGoal { ankle: (ankle + now.offset).with_y(height + self.sole.depth(foot.rotation)), grounded }
    }

    /// The furthest that it stretches for its goal, from where the copied turns put its joints.
    fn longest(&self, hip: Vec3, ankle: Vec3) -> f32 {
        hip.distance(ankle) + STRETCH * (self.length - hip.distance(ankle)).max(0.0)
    }
}
