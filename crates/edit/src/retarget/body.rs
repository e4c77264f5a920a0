//! A rig measured in its T-pose.

use glam::{Quat, Vec3};
use posewright_core::Landmark::{self, *};
use posewright_core::{Limb, Side, Skeleton, Transform, humanoid};

// In leg lengths: how far an adult's sole is under the ball of the foot and under the ankle.
const BALL_HEIGHT: f32 = 0.024;
const ANKLE_HEIGHT: f32 = 0.095;
/// A rig whose ball is at such a height at rest, in leg lengths, was modelled standing on zero.
const BALL_ON_ZERO: std::ops::Range<f32> = -0.01..0.08;
/// The same for the ankle of a foot that has no ball.
const ANKLE_ON_ZERO: std::ops::Range<f32> = -0.01..0.2;

/// A rig in a T-pose that faces +Z.
#[derive(Debug, Clone)]
pub(super) struct MeasuredRig {
    pub skeleton: Skeleton,
    /// Each joint in the world.
    pub t_pose: Vec<Transform>,
    /// The turn from +Z to the rig's own forward.
    pub heading: Quat,
    /// The height of the soles in the T-pose.
    pub soles: f32,
    /// For each limb with no hand or foot joint, where its skin ends.
    pub stumps: [Option<Vec3>; 4],
}

impl MeasuredRig {
    pub fn new(skeleton: &Skeleton) -> Self {
        let t_pose = skeleton.world_pose(&humanoid::t_pose(skeleton));
        let heading = humanoid::rest_heading(skeleton);
        let mut body = Self { skeleton: skeleton.clone(), t_pose, heading, soles: 0.0, stumps: [None; 4] };
        body.soles = body.guess_soles().unwrap_or(0.0);
        body
    }

    pub fn guess_soles(&self) -> Option<f32> {
        let (ankle, leg) = (self.place(LeftFoot)?.y, self.length(Limb::LeftLeg)?);
        let ball = self.place(LeftToes).map(|ball| ball.y).filter(|&ball| ball < ankle - BALL_HEIGHT * leg);
        if ball.map_or(ANKLE_ON_ZERO.contains(&(ankle / leg)), |ball| BALL_ON_ZERO.contains(&(ball / leg))) {
            return Some(0.0);
        }
        Some(ball.map_or(ankle - ANKLE_HEIGHT * leg, |ball| ball - BALL_HEIGHT * leg))
    }

    pub fn joint(&self, landmark: Landmark) -> Option<usize> {
        self.skeleton.humanoid().get(landmark)
    }

    pub fn at(&self, joint: usize) -> Vec3 {
        self.t_pose[joint].translation
    }

    pub fn place(&self, landmark: Landmark) -> Option<Vec3> {
        self.joint(landmark).map(|joint| self.at(joint))
    }

    /// Halfway between a landmark and its mirror image.
    pub fn middle(&self, landmark: Landmark) -> Option<Vec3> {
        Some(self.place(landmark)?.midpoint(self.place(landmark.mirrored())?))
    }

    /// The wrist or the ankle. A leg with no foot ends on the floor.
    pub fn end(&self, limb: Limb) -> Option<Vec3> {
        let [root, middle, end, _] = limb.joints().map(|landmark| self.place(landmark));
        let on_floor = || middle.or(root).filter(|last| limb.is_leg() && last.y > self.soles);
        end.or(self.stumps[limb as usize]).or_else(|| Some(on_floor()?.with_y(self.soles)))
    }

    /// From the shoulder to the wrist, or from the hip to the ankle.
    pub fn length(&self, limb: Limb) -> Option<f32> {
        const SHORTEST: f32 = 1e-5;
        Some(self.place(limb.joints()[0])?.distance(self.end(limb)?)).filter(|&length| length > SHORTEST)
    }

    /// Whether `above` is an ancestor of `joint`.
    pub fn carries(&self, above: usize, joint: usize) -> bool {
        self.skeleton.ancestors(joint).any(|ancestor| ancestor == above)
    }

    /// The lowest joint that carries all of `joints`.
    pub fn fork(&self, joints: &[usize]) -> Option<usize> {
        self.skeleton.ancestors(*joints.first()?).find(|&above| joints.iter().all(|&joint| self.carries(above, joint)))
    }

    /// The joints from the hips to the one that bears the arms, mapped or not; and those from there on to the head.
    pub fn spine_and_neck(&self) -> [Vec<usize>; 2] {
        let mut spine = Vec::new();
        for joint in [Hips, Spine, Chest, UpperChest].into_iter().filter_map(|landmark| self.joint(landmark)) {
            self.extend(&mut spine, joint);
        }
        let upper: Vec<usize> = [LeftUpperArm, RightUpperArm].into_iter().filter_map(|arm| self.joint(arm)).collect();
        let neck_joints = [Neck, Head].map(|landmark| self.joint(landmark));
        let is_below_neck = |&fork: &usize| neck_joints.iter().flatten().all(|&n| n != fork && !self.carries(n, fork));
        let fork = self.fork(&upper).filter(|_| upper.len() == 2).filter(is_below_neck);
        if let Some(fork) = fork.filter(|&fork| spine.last().is_some_and(|&top| self.carries(top, fork))) {
            self.extend(&mut spine, fork);
        }
        let spine_length = spine.len();
        for joint in neck_joints.into_iter().flatten() {
            self.extend(&mut spine, joint);
        }
        let neck = spine.split_off(spine_length);
        [spine, neck]
    }

    /// Adds `joint` to a chain, after whatever lies between the two.
    fn extend(&self, chain: &mut Vec<usize>, joint: usize) {
        if let Some(&last) = chain.last().filter(|&&last| self.carries(last, joint)) {
            let start = chain.len();
            chain.extend(self.skeleton.ancestors(joint).take_while(|&above| above != last));
            chain[start..].reverse();
        }
        if !chain.contains(&joint) {
            chain.push(joint);
        }
    }

    /// The shape of a foot.
    pub fn sole(&self, side: Side) -> Option<Sole> {
        let ankle = self.end(Limb::LEGS[side as usize])?;
        let ball = self.place(side.of(LeftToes)).unwrap_or(ankle.with_y(self.soles));
        Some(Sole { ankle_height: ankle.y - self.soles, ball: ball - ankle })
    }
}

/// A foot as it stands flat.
#[derive(Debug, Clone, Copy)]
pub(super) struct Sole {
    pub ankle_height: f32,
    /// From the ankle to the ball.
    pub ball: Vec3,
}

impl Sole {
    /// How far the lower of the heel and the ball is under the ankle, once the foot has made this `turn`.
    pub fn depth(&self, turn: Quat) -> f32 {
        let heel = (turn * Vec3::Y).y * self.ankle_height;
        heel.max(self.ankle_height + self.ball.y - (turn * self.ball).y)
    }
}
