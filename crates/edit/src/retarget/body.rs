//! A rig measured in its T-pose, and the source rig as it moves.

use glam::{Quat, Vec3};
use posewright_core::Landmark::{self, *};
use posewright_core::{Clip, Limb, Side, Skeleton, Transform, humanoid, rotation, stats};

// In leg lengths: how far an adult's sole is under the ball of the foot and under the ankle.
const BALL_HEIGHT: f32 = 0.024;
const ANKLE_HEIGHT: f32 = 0.095;
/// A rig whose lowest foot joint is at such a height at rest, in leg lengths, was modelled standing on zero.
const STANDS_ON_ZERO: std::ops::Range<f32> = -0.01..0.2;
/// The share of a clip's frames in which the lower sole is taken to be on the floor or under it.
const FLOOR_SHARE: f32 = 0.3;
/// A floor at such a height, in leg lengths, is at zero.
const LEVEL_FLOOR: f32 = 0.004;
/// Feet that stay higher than this, in leg lengths, are on something or in the air, and are left up there.
const RAISED: f32 = 0.2;
/// An ankle under this speed, in leg lengths a second, is standing if it is low.
const STANDING_SPEED: f32 = 0.15;
/// The seconds of standing that show how a foot lies flat.
const ENOUGH_STANDING: f64 = 0.5;
/// Standing feet that are tilted by so much, in radians, show an error of the rest pose. More is the actor's doing.
const REST_TILT: std::ops::Range<f32> = 0.03..0.45;

/// A rig in a T-pose that faces +Z.
#[derive(Debug, Clone)]
pub(super) struct Body {
    pub skeleton: Skeleton,
    /// Each joint in the world.
    pub t_pose: Vec<Transform>,
    /// The turn from +Z to the rig's own forward.
    pub heading: Quat,
    /// The height of the soles in the T-pose.
    pub soles: f32,
    /// The height of the floor in the rig's own world.
    pub floor: f32,
    /// For each limb with no hand or foot joint, where its skin ends.
    pub stumps: [Option<Vec3>; 4],
}

impl Body {
    pub fn new(skeleton: &Skeleton, local: Vec<Transform>) -> Self {
        let mut t_pose = local.clone();
        skeleton.to_world(&local, &mut t_pose);
        let heading =
            if humanoid::rests_in_a_pose(skeleton) { humanoid::rest_heading(skeleton) } else { Quat::IDENTITY };
        let mut body = Self { skeleton: skeleton.clone(), t_pose, heading, soles: 0.0, floor: 0.0, stumps: [None; 4] };
        body.soles = body.guess_soles().unwrap_or(0.0);
        body
    }

    fn guess_soles(&self) -> Option<f32> {
        let (ankle, leg) = (self.place(LeftFoot)?.y, self.length(Limb::LeftLeg)?);
        let ball = self.place(LeftToes).map(|ball| ball.y).filter(|&ball| ball < ankle - BALL_HEIGHT * leg);
        if STANDS_ON_ZERO.contains(&(ball.unwrap_or(ankle) / leg)) {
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

/// The source rig in its latest pose, in a world where its forward is +Z and its floor is at zero.
#[derive(Debug, Clone)]
pub(super) struct Actor {
    pub body: Body,
    world: Vec<Transform>,
}

impl Actor {
    pub fn new(skeleton: &Skeleton, t_pose: Vec<Transform>) -> Self {
        let body = Body::new(skeleton, t_pose);
        Self { world: body.t_pose.clone(), body }
    }

    /// With the T-pose, the lie of the feet and the floor that the whole clip shows.
    pub fn of_clip(clip: &Clip) -> Self {
        let mut actor = Self::new(clip.skeleton(), humanoid::t_pose_of(clip));
        let (Some(left), Some(right), Some(leg)) =
            (actor.body.joint(LeftFoot), actor.body.joint(RightFoot), actor.body.length(Limb::LeftLeg))
        else {
            return actor;
        };
        let mut tracks = [Vec::new(), Vec::new()];
        for pose in clip.poses() {
            actor.take(pose);
            tracks[0].push(actor.world[left]);
            tracks[1].push(actor.world[right]);
        }
        for (foot, track) in [left, right].into_iter().zip(&tracks) {
            actor.flatten(foot, track, clip.frame_time(), leg);
        }
        actor.body.soles = actor.body.guess_soles().unwrap_or(actor.body.soles);
        let [Some(left_sole), Some(right_sole)] = Side::BOTH.map(|side| actor.body.sole(side)) else { return actor };
        let height = |sole: Sole, joint: usize, foot: &Transform| {
            foot.translation.y - sole.depth(foot.rotation * actor.body.t_pose[joint].rotation.conjugate())
        };
        let both = tracks[0].iter().zip(&tracks[1]);
        let mut lows: Vec<f32> =
            both.map(|(l, r)| height(left_sole, left, l).min(height(right_sole, right, r))).collect();
        let floor = stats::quantile(&mut lows, FLOOR_SHARE);
        actor.body.floor =
            floor.filter(|floor| floor.abs() > LEVEL_FLOOR * leg && *floor < RAISED * leg).unwrap_or(0.0);
        actor
    }

    /// Tilts a foot of the T-pose to lie as it does when stood on. Many rest poses have the toes in the air.
    fn flatten(&mut self, foot: usize, track: &[Transform], frame_time: f64, leg: f32) {
        let mut heights: Vec<f32> = track.iter().map(|foot| foot.translation.y).collect();
        let Some(low) = stats::quantile(&mut heights, FLOOR_SHARE) else { return };
        let stands = |pair: &&[Transform]| {
            let [from, to] = [pair[0].translation, pair[1].translation];
            to.y <= low && from.distance(to) < STANDING_SPEED * leg * frame_time as f32
        };
        let ups: Vec<Vec3> =
            track.windows(2).filter(stands).map(|pair| pair[1].rotation.conjugate() * Vec3::Y).collect();
        let is_enough = ups.len() as f64 * frame_time >= ENOUGH_STANDING;
        let Some(up) = stats::median_point(ups).filter(|_| is_enough) else { return };
        let ankle = self.body.t_pose[foot];
        let up = ankle.rotation * up;
        if !REST_TILT.contains(&rotation::angle_between(up, Vec3::Y)) {
            return;
        }
        let tilt = rotation::between(up, Vec3::Y);
        let about_ankle = Transform::new(tilt, ankle.translation - tilt * ankle.translation);
        for joint in foot..self.world.len() {
            if joint == foot || self.body.carries(foot, joint) {
                self.body.t_pose[joint] = about_ankle * self.body.t_pose[joint];
            }
        }
    }

    /// Takes up a `local` pose, and says whether it was usable.
    pub fn take(&mut self, local: &[Transform]) -> bool {
        const FARTHEST: f32 = 1e9;
        let is_sound = |joint: &Transform| joint.translation.length() < FARTHEST && joint.rotation.length() < 2.0;
        if local.len() != self.world.len()
            || !local.iter().all(|joint| is_sound(joint) && joint.rotation.length() > 0.5)
        {
            return false;
        }
        let space = Transform::new(self.body.heading.conjugate(), Vec3::NEG_Y * self.body.floor);
        for (index, (joint, local)) in self.body.skeleton.joints().iter().zip(local).enumerate() {
            let parent = joint.parent.map_or(space, |parent| self.world[parent]);
            self.world[index] = parent * Transform::new(local.rotation.normalize(), local.translation);
        }
        true
    }

    pub fn at(&self, joint: usize) -> Vec3 {
        self.world[joint].translation
    }

    /// How far a joint has turned in the world since the T-pose.
    pub fn turn(&self, joint: usize) -> Quat {
        self.world[joint].rotation * self.body.t_pose[joint].rotation.conjugate()
    }

    /// Where a point of the T-pose is now, if `joint` carries it.
    pub fn carry(&self, joint: usize, point: Vec3) -> Vec3 {
        self.at(joint) + self.turn(joint) * (point - self.body.at(joint))
    }
}
