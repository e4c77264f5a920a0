//! Brings a skeleton's feet to their goals.

use glam::{Quat, Vec3};
use posewright_core::stats::smoothstep;
use posewright_core::{ADULT_LEG, Clip, Limb, Skeleton, Transform, rotation};

use super::find::{FootContacts, contacts};
use super::foot::{Foot, Goal, Settings, Trust};
use crate::ik::{LimbChain, Softening, pelvis, relative, shift_joint, turn_joint};

/// A foot this near to its goal, in metres, is left as it is.
const NEGLIGIBLE: f32 = 1e-5;
/// The furthest that a foot is turned to suit its goal, as a sine.
const FOOT_TURN: f32 = 0.4;
/// The furthest that a heel rises or sinks to spare the knee, in metres and in radians.
const HEEL_TRAVEL: f32 = 0.025;
const HEEL_ROLL: f32 = 0.3;
/// A heel is rolled in up to this many steps, each of which takes the roll to be straight.
const HEEL_STEPS: usize = 4;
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
        let [left, right] = Limb::LEGS.map(|limb| {
            let chain = LimbChain::new(skeleton, limb)?;
            let ankle = chain.joints()[2];
            let toes = skeleton.humanoid().get(limb.joints()[3]).filter(|&toes| skeleton.carries(ankle, toes));
            let tip = toes.and_then(|toes| skeleton.children(toes).next());
            Some(Leg { chain, ball: toes.or_else(|| skeleton.children(ankle).next()).unwrap_or(ankle), tip })
        });
        let legs = [left?, right?];
        let pelvis = pelvis(skeleton, &[legs[0].ball, legs[1].ball]);
        Some(Self { skeleton: skeleton.clone(), legs, pelvis })
    }

    pub(super) fn skeleton(&self) -> &Skeleton {
        &self.skeleton
    }

    /// The left leg, at 0, or the right one.
    pub fn chain(&self, side: usize) -> &LimbChain {
        &self.legs[side].chain
    }

    /// The joint at the ball of a foot, which is the ankle if there is no other.
    pub(super) fn ball(&self, side: usize) -> usize {
        self.legs[side].ball
    }

    /// When the feet of `clip`, which is on this skeleton, are planted. They are found only if it does not carry them.
    pub fn contacts(&self, clip: &Clip) -> Vec<FootContacts> {
        if let Some(known) = clip.contacts() {
            return (0..clip.frame_count()).map(|frame| known.weights(frame)).collect();
        }

        let feet: Vec<_> = clip.poses().map(|local| self.feet(local, [Trust::Seen; 2])).collect();
        contacts(&feet, &Settings::new(clip.frame_time() as f32, self.size(clip.pose(0)), 1.0))
    }

    /// The body's size over an adult's, by its left leg in a `local` pose.
    pub fn size(&self, local: &[Transform]) -> f32 {
        self.chain(0).length(&self.skeleton, local) / ADULT_LEG
    }

    /// The ankle and the ball of the left foot and of the right, in the world.
    pub fn points(&self, local: &[Transform]) -> [[Vec3; 2]; 2] {
        self.legs.each_ref().map(|leg| {
            let ([.., ankle], ball) = leg.world(&self.skeleton, local);
            [ankle.translation, ball.translation]
        })
    }

    /// The left and the right foot of a `local` pose.
    pub fn feet(&self, local: &[Transform], trust: [Trust; 2]) -> [Foot; 2] {
        let points = self.points(local);
        [0, 1].map(|side| Foot { points: points[side], trust: trust[side] })
    }

    /// How far the hips should come down for the planted feet to reach their goals. Zero if either has no goal.
    pub fn hip_drop(&self, local: &[Transform], goals: &[Option<Goal>; 2], settings: &Settings) -> f32 {
        let [Some(left), Some(right)] = goals else { return 0.0 };
        let drops =
            self.legs.iter().zip([left, right]).filter(|(_, goal)| goal.contact != [0.0; 2]).map(|(leg, goal)| {
                let (joints, ball) = leg.world(&self.skeleton, local);
                let places = joints.map(|joint| joint.translation);
                let way = fit_foot([places[2], ball.translation], goal).0 - places[0];
                let short = way.length() - Softening::FULL.span(places, way.length()) - HIPS_SPARED * settings.size;
                let standing = smoothstep(0.5, 0.8, -way.normalize_or_zero().y) * goal.contact[0].max(goal.contact[1]);
                short.clamp(0.0, HIPS_TRAVEL * settings.size) * standing
            });
        drops.fold(0.0, f32::max)
    }

    /// Lowers the hips by `drop`, and brings each foot that has a goal to it.
    pub fn reach(&mut self, local: &mut [Transform], goals: &[Option<Goal>; 2], drop: f32, settings: &Settings) {
        if settings.lower_hips && goals.iter().all(Option::is_some) {
            self.lower_hips(local, drop);
        }
        for (leg, goal) in self.legs.iter_mut().zip(goals) {
            let Some(goal) = goal else { continue };
            let seen @ ([.., ankle], ball) = leg.world(&self.skeleton, local);
            let points = [ankle.translation, ball.translation];
            if !points.iter().zip(goal.points).all(|(point, goal)| point.abs_diff_eq(goal, NEGLIGIBLE)) {
                let (place, turn) = fit_foot(points, goal);
                let heel = (HEEL_TRAVEL * settings.size / points[0].distance(points[1])).min(HEEL_ROLL);
                leg.place(&self.skeleton, local, seen, (place, turn), Softening::FULL, heel);
            }
            leg.bend_toes(&self.skeleton, local, goal, settings);
        }
    }

    /// Lowers the whole body by `drop` metres.
    pub fn lower_hips(&self, local: &mut [Transform], drop: f32) {
        if let Some(pelvis) = self.pelvis.filter(|_| drop > 1e-6) {
            shift_joint(&self.skeleton, local, pelvis, Vec3::NEG_Y * drop);
        }
    }

    /// Gives one ankle this transform in the world, and tells by how many metres the ball of the foot misses.
    ///
    /// What the `knee` will not give, the foot gives by rolling about its ball, by up to about `heel` radians.
    pub fn place(&mut self, side: usize, local: &mut [Transform], ankle: Transform, knee: Softening, heel: f32) -> f32 {
        let seen @ ([.., now], _) = self.legs[side].world(&self.skeleton, local);
        let turn = ankle.rotation * now.rotation.conjugate();
        if now.translation.abs_diff_eq(ankle.translation, NEGLIGIBLE) && turn.xyz().length() < NEGLIGIBLE {
            return 0.0;
        }
        self.legs[side].place(&self.skeleton, local, seen, (ankle.translation, turn), knee, heel)
    }
}

/// The ankle's place and the foot's turn that best suit a goal. The ball has its way unless only the heel is planted.
fn fit_foot([ankle, ball]: [Vec3; 2], goal: &Goal) -> (Vec3, Quat) {
    // Two goals that have passed each other would turn a short foot one way and then, at once, the other.
    let (foot, wanted) = (ball - ankle, goal.points[1] - goal.points[0]);
    let turn = rotation::between(foot, foot + (wanted - foot).clamp_length_max(FOOT_TURN * foot.length()));
    let on_heel = goal.contact[0] * (1.0 - goal.contact[1]);
    ((goal.points[1] - turn * (ball - ankle)).lerp(goal.points[0], on_heel), turn)
}

impl Leg {
    /// The hip, knee and ankle in the world, and the ball.
    fn world(&self, skeleton: &Skeleton, local: &[Transform]) -> ([Transform; 3], Transform) {
        let joints = self.chain.world(skeleton, local);
        (joints, joints[2] * relative(skeleton, local, self.chain.joints()[2], self.ball))
    }

    /// Moves the ankle from where it is `seen` to a place, turns the foot in the world, and tells how far it misses.
    fn place(
        &mut self,
        skeleton: &Skeleton,
        local: &mut [Transform],
        (joints, ball): ([Transform; 3], Transform),
        (ankle, turn): (Vec3, Quat),
        knee: Softening,
        heel: f32,
    ) -> f32 {
        let places @ [hip, _, seen] = joints.map(|joint| joint.translation);
        let (span, foot) = (knee.span(places, hip.distance(ankle)), turn * (seen - ball.translation));
        let (ball, mut rolled) = (ankle - foot, foot);
        for _ in 0..HEEL_STEPS {
            let to_hip = hip - (ball + rolled);
            let short = to_hip.length() - span;
            let Some(along) = rolled.try_normalize().filter(|_| heel > 0.0 && short.abs() > NEGLIGIBLE) else { break };
            let lever = to_hip.normalize_or_zero().reject_from_normalized(along);
            // A pointed foot has no leverage, so the division is damped.
            let shifted = (rolled + lever * short / lever.length_squared().max(0.3)).normalize() * foot.length();
            rolled = (foot + (shifted - foot).clamp_length_max(heel * foot.length())).normalize() * foot.length();
        }
        self.chain.place(skeleton, local, ball + rolled, span);
        local[self.chain.joints()[2]].turn_in_world(joints[2].rotation, rotation::between(foot, rolled) * turn);
        (hip.distance(ball + rolled) - span).abs()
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
