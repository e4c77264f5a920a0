//! Keeping arms out of a wider body, and bringing together hands that met.

use glam::Vec3;
use posewright_core::stats::smoothstep;
use posewright_core::{Limb, Side, rotation};
use posewright_motion::ik::LimbChain;

use super::actor::Actor;
use super::body::MeasuredRig;
use super::colliders::Colliders;
use super::control_rig::ControlRig;
use super::skin::Skin;

/// The share of its thickness by which an arm's line stays clear of the body. Flesh and cloth give the rest.
const FIRMNESS: f32 = 0.6;
/// The most that the clearance may be, in arm lengths. More is a sleeve or a shield.
const WIDEST_MARGIN: f32 = 0.15;
/// How often an arm is pushed out. Each push swings a bone, which leaves a little to do.
const PUSHES: usize = 3;
/// How fast a push may change, in radians a second, beyond the bone's own turning. The nearest way out flips as a bone
/// passes the middle of the body, and to follow it at once is a pop.
const FASTEST_PUSH: f32 = 6.0;
/// Between these bends, in radians, a forearm stops swinging out with its upper arm.
const BENT: (f32, f32) = (0.3, 1.2);
/// The palm's distance from the wrist on a hand with no knuckles, in arm lengths.
const PALM: f32 = 0.16;
/// Between these distances of the source's palms, in arm lengths, the hands stop being together.
const TOGETHER: (f32, f32) = (0.2, 0.6);
/// Between these depths inside the body, in arm lengths, a meeting place is given up.
const BURIED: (f32, f32) = (0.05, 0.3);
/// The share of its length that an arm stretches to for the other hand.
const FULL_REACH: f32 = 0.98;

#[derive(Debug, Clone)]
struct Arm {
    side: Side,
    shoulder: usize,
    wrist: usize,
    /// None for an arm with no elbow.
    chain: Option<LimbChain>,
    length: f32,
    /// From the wrist, in the T-pose.
    palm: Vec3,
    margin: f32,
    /// The upper arm's and the forearm's, in the last frame.
    pushes: [Option<Push>; 2],
}

/// How a bone was swung out of the body, in the world.
#[derive(Debug, Clone, Copy)]
struct Push {
    /// The bone before the swing.
    bone: Vec3,
    /// As a rotation vector.
    swing: Vec3,
}

/// The source's hands.
#[derive(Debug, Clone)]
struct SourceHands {
    /// Each wrist, and its palm in the T-pose.
    palms: [(usize, Vec3); 2],
    arm_length: f32,
}

#[derive(Debug, Clone)]
pub(super) struct Arms {
    arms: [Option<Arm>; 2],
    source: Option<SourceHands>,
    colliders: Colliders,
}

/// From the wrist to the middle of the hand's reach, in the T-pose.
fn palm(body: &MeasuredRig, arm: Limb) -> Option<Vec3> {
    let [_, _, wrist, knuckle] = arm.joints().map(|landmark| body.place(landmark));
    let usual = Vec3::X * arm.side().sign() * PALM * body.length(arm)?;
    Some(wrist.map_or(Vec3::ZERO, |wrist| knuckle.map_or(usual, |knuckle| knuckle - wrist)))
}

impl Arms {
    pub fn new(source: &MeasuredRig, target: &MeasuredRig, skin: &Skin, control: &ControlRig) -> Self {
        let arm = |limb: Limb| {
            let length = target.length(limb)?;
            Some(Arm {
                side: limb.side(),
                shoulder: control.node(limb.joints()[0])?,
                wrist: control.node(limb.joints()[2])?,
                chain: LimbChain::new(&control.skeleton, limb),
                length,
                palm: palm(target, limb)?,
                margin: (skin.thickness(target, limb).unwrap_or(0.0) * FIRMNESS).min(WIDEST_MARGIN * length),
                pushes: [None; 2],
            })
        };
        let hands = || {
            let [left, right] = Limb::ARMS.map(|limb| {
                let wrist = source.joint(limb.joints()[2])?;
                Some((wrist, source.at(wrist) + palm(source, limb)?))
            });
            Some(SourceHands { palms: [left?, right?], arm_length: source.length(Limb::LeftArm)? })
        };
        Self { arms: Limb::ARMS.map(arm), source: hands(), colliders: Colliders::new(target, skin, control) }
    }

    pub fn fit(&mut self, actor: &Actor, control: &mut ControlRig, dt: f32) {
        if !self.colliders.is_empty() {
            self.colliders.follow(control);
            for arm in self.arms.iter_mut().flatten() {
                arm.clear(&self.colliders, control, dt);
            }
        }
        self.meet(actor, control);
    }

    /// Sets the palms as far apart as the source's are, to scale, the more so the nearer those are.
    fn meet(&mut self, actor: &Actor, control: &mut ControlRig) {
        let (Some(source), [Some(left), Some(right)]) = (&self.source, &mut self.arms) else { return };
        let [from, to] = source.palms.map(|(wrist, palm)| actor.carry(wrist, palm));
        let together = smoothstep(TOGETHER.1, TOGETHER.0, from.distance(to) / source.arm_length);
        if together == 0.0 || left.chain.is_none() || right.chain.is_none() {
            return;
        }
        let half_gap = (to - from) * (left.length / source.arm_length / 2.0);
        let mut arms = [left, right];
        let hands = arms.each_ref().map(|arm| control.world(arm.wrist));
        let palms = [0, 1].map(|side| hands[side].apply(arms[side].palm));
        // From the meeting place to each wrist.
        let wrists = [(0, -half_gap), (1, half_gap)].map(|(side, gap)| gap + hands[side].translation - palms[side]);
        let shoulders = arms.each_ref().map(|arm| control.at(arm.shoulder));
        let mut place = palms[0].midpoint(palms[1]);
        for _ in 0..PUSHES {
            place = self.colliders.outside(place, arms[0].margin, None);
            let overreach = |side: usize| {
                let span = place + wrists[side] - shoulders[side];
                let longest = (FULL_REACH * arms[side].length).max(hands[side].translation.distance(shoulders[side]));
                span - span.clamp_length_max(longest)
            };
            place -= (overreach(0) + overreach(1)) / 2.0;
        }
        let depth = self.colliders.outside(place, 0.0, None).distance(place) / arms[0].length;
        let together = together * smoothstep(BURIED.1, BURIED.0, depth);
        for (side, arm) in arms.iter_mut().enumerate() {
            let goal = hands[side].translation.lerp(place + wrists[side], together);
            if let Some(chain) = &mut arm.chain {
                chain.place(&control.skeleton, &mut control.local, goal, goal.distance(shoulders[side]));
            }
        }
    }
}

impl Arm {
    /// Swings the upper arm until the elbow is out of the body, and then the forearm until it is too.
    fn clear(&mut self, colliders: &Colliders, control: &mut ControlRig, dt: f32) {
        let Some([shoulder, elbow, wrist]) = self.chain.as_ref().map(LimbChain::joints) else {
            return self.swing_out(colliders, control, [self.shoulder, self.wrist], &[0.35, 0.65, 1.0], dt);
        };
        let forearm = control.world(elbow).rotation;
        self.swing_out(colliders, control, [shoulder, elbow], &[1.0], dt);
        // The forearm keeps its direction, unless that would bend a nearly straight elbow sideways.
        let [a, b, c] = [shoulder, elbow, wrist].map(|node| control.at(node));
        let bent = smoothstep(BENT.0, BENT.1, rotation::angle_between(b - a, c - b));
        control.orient(elbow, control.world(elbow).rotation.slerp(forearm, bent));
        self.swing_out(colliders, control, [elbow, wrist], &[0.5, 1.0], dt);
    }

    /// Swings a bone about its start until the points at these `shares` of its length are outside.
    fn swing_out(
        &mut self,
        colliders: &Colliders,
        control: &mut ControlRig,
        [start, end]: [usize; 2],
        shares: &[f32],
        dt: f32,
    ) {
        let pivot = control.at(start);
        let mut bone = control.at(end) - pivot;
        let before = bone;
        for &share in shares.iter().cycle().take(PUSHES * shares.len()) {
            let pushed = colliders.outside(pivot + bone * share, self.margin, Some(self.side)) - pivot;
            bone = pushed.try_normalize().map_or(bone, |direction| direction * before.length());
        }
        let mut swing = rotation::log(rotation::between(before, bone));
        let push = &mut self.pushes[usize::from(start != self.shoulder)];
        if let Some(last) = push {
            swing =
                last.swing.move_towards(swing, rotation::angle_between(last.bone, before) + FASTEST_PUSH * dt.max(0.0));
        }
        *push = Some(Push { bone: before, swing });
        control.turn(start, rotation::exp(swing));
    }
}
