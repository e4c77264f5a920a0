//! Brings a skeleton's feet to their goals.

use glam::{Quat, Vec3};

use super::{Foot, Goal, Settings, Trust};
use crate::ik::{LimbChain, relative, soft_span, turn_in_world, turn_joint, world_of};
use crate::stats::smoothstep;
use crate::{Landmark, Limb, Skeleton, Transform, rotation};

/// A foot this near to its goal, in metres, is left as it is.
const NEGLIGIBLE: f32 = 1e-5;
/// The furthest that a foot is turned to suit its goal, in radians.
const FOOT_TURN: f32 = 0.6;
/// The furthest that a heel rises or sinks to spare the knee, in metres.
const HEEL_TRAVEL: f32 = 0.025;
/// The hips come down for a leg that is short by more than this, in metres.
const HIPS_SPARED: f32 = 0.015;
/// The furthest that they do, in metres.
const HIPS_TRAVEL: f32 = 0.03;
/// How far the tip of a toe may be under the lowest ball, in metres.
const TIP_DROP: f32 = 0.008;
/// The furthest that toes are bent up, in radians.
const TOE_BEND: f32 = 1.0;

#[derive(Debug, Clone)]
struct Leg {
    chain: LimbChain,
    ball: usize,
    tip: Option<usize>,
}

/// The legs of a humanoid skeleton. Bone lengths are read from each pose.
#[derive(Debug, Clone)]
pub struct Legs {
    skeleton: Skeleton,
    legs: [Leg; 2],
    /// The lowest joint that carries both legs and the hips.
    pelvis: Option<usize>,
}

impl Legs {
    /// None unless the skeleton has two legs.
    pub fn new(skeleton: &Skeleton) -> Option<Self> {
        let carries = |above: usize, joint: usize| skeleton.ancestors(joint).any(|ancestor| ancestor == above);
        let [left, right] = Limb::LEGS.map(|limb| {
            let chain = LimbChain::new(skeleton, limb)?;
            let ankle = chain.joints()[2];
            let toes = skeleton.humanoid().get(limb.joints()[3]).filter(|&toes| carries(ankle, toes));
            let tip = toes.and_then(|toes| skeleton.children(toes).next());
            Some(Leg { chain, ball: toes.or_else(|| skeleton.children(ankle).next()).unwrap_or(ankle), tip })
        });
        let legs = [left?, right?];
        let pelvis = skeleton.humanoid().get(Landmark::Hips).and_then(|hips| {
            let carries_legs = |&joint: &usize| legs.iter().all(|leg| carries(joint, leg.ball));
            std::iter::once(hips).chain(skeleton.ancestors(hips)).find(carries_legs)
        });
        Some(Self { skeleton: skeleton.clone(), legs, pelvis })
    }

    pub(super) fn joint_count(&self) -> usize {
        self.skeleton.joint_count()
    }

    /// The left and the right foot of a `local` pose.
    pub fn feet(&self, local: &[Transform], trust: [Trust; 2]) -> [Foot; 2] {
        [0, 1].map(|side| {
            let ([.., ankle], ball) = self.legs[side].world(&self.skeleton, local);
            Foot { points: [ankle.translation, ball.translation], trust: trust[side] }
        })
    }

    /// How far the hips should come down for the planted feet to reach their goals. Zero if either has no goal.
    pub fn hip_drop(&self, local: &[Transform], goals: &[Option<Goal>; 2], settings: &Settings) -> f32 {
        let [Some(left), Some(right)] = goals else { return 0.0 };
        let drops =
            self.legs.iter().zip([left, right]).filter(|(_, goal)| goal.contact != [0.0; 2]).map(|(leg, goal)| {
                let (joints, ball) = leg.world(&self.skeleton, local);
                let places = joints.map(|joint| joint.translation);
                let way = fit_foot([places[2], ball.translation], goal).0 - places[0];
                let short = way.length() - soft_span(places, way.length()) - HIPS_SPARED * settings.size;
                let standing = smoothstep(0.5, 0.8, -way.normalize_or_zero().y) * goal.contact[0].max(goal.contact[1]);
                short.clamp(0.0, HIPS_TRAVEL * settings.size) * standing
            });
        drops.fold(0.0, f32::max)
    }

    /// Lowers the hips by `drop`, and brings each foot that has a goal to it.
    pub fn reach(&mut self, local: &mut [Transform], goals: &[Option<Goal>; 2], drop: f32, settings: &Settings) {
        let lowers = settings.lower_hips && drop > 1e-6 && goals.iter().all(Option::is_some);
        if let Some(pelvis) = self.pelvis.filter(|_| lowers) {
            let parent = world_of(&self.skeleton, local, pelvis).rotation * local[pelvis].rotation.conjugate();
            local[pelvis].translation -= parent.conjugate() * Vec3::Y * drop;
        }
        for (leg, goal) in self.legs.iter_mut().zip(goals) {
            if let Some(goal) = goal {
                leg.reach(&self.skeleton, local, goal, settings);
                leg.bend_toes(&self.skeleton, local, goal, settings);
            }
        }
    }
}

/// The ankle's place and the foot's turn that best suit a goal. The ball has its way unless only the heel is planted.
fn fit_foot([ankle, ball]: [Vec3; 2], goal: &Goal) -> (Vec3, Quat) {
    let turn = rotation::log(rotation::between(ball - ankle, goal.points[1] - goal.points[0]));
    let turn = rotation::exp(turn.clamp_length_max(FOOT_TURN));
    let on_heel = goal.contact[0] * (1.0 - goal.contact[1]);
    ((goal.points[1] - turn * (ball - ankle)).lerp(goal.points[0], on_heel), turn)
}

impl Leg {
    /// The hip, knee and ankle in the world, and the ball.
    fn world(&self, skeleton: &Skeleton, local: &[Transform]) -> ([Transform; 3], Transform) {
        let joints = self.chain.world(skeleton, local);
        (joints, joints[2] * relative(skeleton, local, self.chain.joints()[2], self.ball))
    }

    fn reach(&mut self, skeleton: &Skeleton, local: &mut [Transform], goal: &Goal, settings: &Settings) {
        let (joints, ball) = self.world(skeleton, local);
        let (places @ [hip, _, seen_ankle], seen_ball) = (joints.map(|joint| joint.translation), ball.translation);
        if seen_ankle.abs_diff_eq(goal.points[0], NEGLIGIBLE) && seen_ball.abs_diff_eq(goal.points[1], NEGLIGIBLE) {
            return;
        }
        let (mut ankle, mut turn) = fit_foot([seen_ankle, seen_ball], goal);
        let span = soft_span(places, hip.distance(ankle));

        // What the knee will not give, the foot gives by rolling about its ball.
        let foot = turn * (seen_ankle - seen_ball);
        if let Some(along) = foot.try_normalize() {
            let (ball, lever) = (ankle - foot, (hip - ankle).normalize_or_zero().reject_from_normalized(along));
            // A pointed foot has no leverage, so the division is damped.
            let shift = lever * (hip.distance(ankle) - span) / lever.length_squared().max(0.3);
            let limit = (HEEL_TRAVEL * settings.size).min(0.3 * foot.length());
            let roll = rotation::between(foot, foot + shift.clamp_length_max(limit));
            (ankle, turn) = (ball + roll * foot, roll * turn);
        }
        self.chain.place(skeleton, local, ankle, span);
        turn_in_world(&mut local[self.chain.joints()[2]], joints[2].rotation, turn);
    }

    /// Toes that follow the foot would go through the floor as the heel rises.
    fn bend_toes(&self, skeleton: &Skeleton, local: &mut [Transform], goal: &Goal, settings: &Settings) {
        let (Some(tip), Some(floor)) = (self.tip, goal.floor) else { return };
        let (joints, toes) = self.world(skeleton, local);
        let (ball, tip) = (toes.translation, toes.apply(local[tip].translation));
        let (toe, lowest) = (tip - ball, floor.min(ball.y) - TIP_DROP * settings.size);
        if tip.y >= lowest {
            return;
        }
        let pitch = |height: f32| (height / toe.length()).clamp(-1.0, 1.0).asin();
        // Toes that point straight down, or back as in kneeling, have no way up.
        let [hip, knee, ankle] = joints.map(|joint| joint.translation);
        let level = toe.normalize_or_zero().with_y(0.0);
        let upright = smoothstep(0.0, 0.05 * settings.size, (hip.y.min(knee.y) - ankle.y).max(0.0));
        let share = smoothstep(0.1, 0.35, level.length()) * upright * settings.strength.min(1.0);
        let bend = (pitch(lowest - ball.y) - pitch(toe.y)).min(TOE_BEND) * share;
        turn_joint(skeleton, local, self.ball, rotation::exp(level.cross(Vec3::Y).normalize_or_zero() * bend));
    }
}
