//! The source rig as it moves, and the floor that it moves on.

use glam::{Quat, Vec3};
use posewright_core::Landmark::*;
use posewright_core::{Clip, Limb, Side, Skeleton, Transform, rotation, stats};
use posewright_motion::smooth::decay;

use super::body::MeasuredRig;

/// The share of a clip's frames in which the lower sole is taken to be on the floor or under it.
const FLOOR_SHARE: f32 = 0.3;
/// A floor at such a height, in leg lengths, is at zero.
const LEVEL_FLOOR: f32 = 0.004;
/// Feet that stay higher than this, in leg lengths, are left up there unless the body is seen to stand on them.
const RAISED: f32 = 0.2;
/// Heights that differ by this much, in leg lengths, are two levels. The lowest stairs rise 12 cm.
const STAIR: f32 = 0.14;
/// The seconds that a body has to spend on a level for it to be a floor. The top of a jump is shorter.
const ENOUGH_SUPPORT: f32 = 0.2;
/// A leg that stands has its hip this far over its ankle, in leg lengths. One that sits or kneels has not.
const STANDING_HIP: f32 = 0.75;
/// The half-life, in seconds, with which a stream comes down to a floor that it has shown.
const SETTLING: f32 = 0.08;
/// An ankle under this speed, in leg lengths a second, is standing if it is low.
const STANDING_SPEED: f32 = 0.15;
/// The seconds of standing that show how a foot lies flat.
const ENOUGH_STANDING: f64 = 0.5;
/// Standing feet that are tilted by so much, in radians, show an error of the rest pose. More is the actor's doing.
const REST_TILT: std::ops::Range<f32> = 0.03..0.45;

/// What the frames so far show of a floor above zero.
#[derive(Debug, Clone, Copy)]
struct FloorEstimate {
    /// The lower sole in the last frame, and the lowest that it has been, in the rig's own world.
    last: f32,
    lowest: f32,
    /// The seconds for which the body has stood on that level.
    stood: f32,
}

/// The source rig in its latest pose, in a world where its forward is +Z and its floor is at zero.
#[derive(Debug, Clone)]
pub(super) struct Actor {
    pub body: MeasuredRig,
    /// The height of the floor in the rig's own world.
    pub floor: f32,
    /// None once the floor is known.
    support: Option<FloorEstimate>,
    world: Vec<Transform>,
}

impl Actor {
    /// For a stream, whose floor is at zero until the body is seen to stand well above that.
    pub fn new(skeleton: &Skeleton) -> Self {
        let (body, support) =
            (MeasuredRig::new(skeleton), FloorEstimate { last: f32::INFINITY, lowest: f32::INFINITY, stood: 0.0 });
        Self { world: body.t_pose.clone(), body, floor: 0.0, support: Some(support) }
    }

    /// With the lie of the feet and the floor that the whole clip shows.
    pub fn of_clip(clip: &Clip) -> Self {
        let (mut actor, dt) = (Self::new(clip.skeleton()), clip.frame_time() as f32);
        let (Some(left), Some(right), Some(leg)) =
            (actor.body.joint(LeftFoot), actor.body.joint(RightFoot), actor.body.length(Limb::LeftLeg))
        else {
            return actor;
        };
        let mut paths = [Vec::new(), Vec::new()];
        for pose in clip.poses() {
            actor.take(pose);
            actor.find_support(dt);
            paths[0].push(actor.world[left]);
            paths[1].push(actor.world[right]);
        }
        for (foot, path) in [left, right].into_iter().zip(&paths) {
            actor.flatten(foot, path, clip.frame_time(), leg);
        }
        actor.body.soles = actor.body.guess_soles().unwrap_or(actor.body.soles);
        let feet = paths[0].iter().zip(&paths[1]);
        let soles: Vec<[f32; 2]> = feet.filter_map(|(&left, &right)| actor.soles([left, right])).collect();
        let stands = actor.support.take().is_some_and(|support| support.stood >= ENOUGH_SUPPORT);
        let floor = lowest_level(&soles, leg, dt).filter(|&floor| stands || floor < RAISED * leg);
        actor.floor = floor.filter(|floor| floor.abs() > LEVEL_FLOOR * leg).unwrap_or(0.0);
        actor
    }

    /// Whether the floor is so far above zero that the body may have been meant to be up there.
    pub fn is_raised(&self) -> bool {
        self.body.length(Limb::LeftLeg).is_some_and(|leg| self.floor > RAISED * leg)
    }

    /// The heights of the left and the right sole, given those feet in a world.
    pub fn soles(&self, feet: [Transform; 2]) -> Option<[f32; 2]> {
        let [left, right] = Side::BOTH.map(|side| {
            let (foot, modelled) = (feet[side as usize], self.body.t_pose[self.body.joint(side.of(LeftFoot))?]);
            Some(foot.translation.y - self.body.sole(side)?.depth(foot.rotation * modelled.rotation.conjugate()))
        });
        Some([left?, right?])
    }

    /// Moves a stream's floor towards the level that the body stands on, given the seconds since the last pose.
    pub fn follow_floor(&mut self, dt: f32) {
        if let Some(level) = (dt > 0.0).then(|| self.find_support(dt)).flatten() {
            self.floor = level + (self.floor - level) * decay(dt, SETTLING);
        }
    }

    /// Takes note of the latest pose, and gives the floor that the poses so far show.
    fn find_support(&mut self, dt: f32) -> Option<f32> {
        let (mut support, leg) = (self.support?, self.body.length(Limb::LeftLeg)?);
        let joint = |landmark| Some(self.world[self.body.joint(landmark)?]);
        let soles = self.soles([joint(LeftFoot)?, joint(RightFoot)?])?;
        let side = if soles[0] < soles[1] { Side::Left } else { Side::Right };
        let low = soles[side as usize] + self.floor;
        let height = |landmark| joint(landmark).map(|joint| joint.translation.y);
        let is_upright = height(side.of(LeftUpperLeg))? - height(side.of(LeftFoot))? > STANDING_HIP * leg;
        let hangs = height(Head).is_some() && height(LeftHand) > height(Head) && height(RightHand) > height(Head);
        // Only the height has to be still, as the feet of a walk on the spot slide backwards.
        let is_still = (low - support.last).abs() < STANDING_SPEED * leg * dt;
        support.last = low;
        support.lowest = support.lowest.min(low);
        if is_upright && is_still && !hangs && low < support.lowest + STAIR * leg {
            support.stood += dt;
        }
        self.support = Some(support);
        Some(if support.stood >= ENOUGH_SUPPORT && support.lowest > RAISED * leg { support.lowest } else { 0.0 })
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
            if self.body.skeleton.carries(foot, joint) {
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
        let space = Transform::new(self.body.heading.conjugate(), Vec3::NEG_Y * self.floor);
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

/// The height of the floor under these `soles`. On stairs or a box it is the lowest level that both feet have been on.
fn lowest_level(soles: &[[f32; 2]], leg: f32, dt: f32) -> Option<f32> {
    let mut lower: Vec<f32> = soles.iter().map(|[left, right]| left.min(*right)).collect();
    let mut higher: Vec<f32> = soles.iter().map(|[left, right]| left.max(*right)).collect();
    let usual = stats::quantile(&mut lower, FLOOR_SHARE)?;
    let lowest = stats::quantile(&mut higher, ENOUGH_SUPPORT / dt / soles.len() as f32)?;
    if lowest > usual - STAIR * leg {
        return Some(usual);
    }
    lower.retain(|&height| height <= lowest);
    stats::median(&mut lower)
}
