//! Inverse kinematics for a limb of two bones.

use glam::{Quat, Vec3};
use posewright_core::stats::smoothstep;
use posewright_core::{Landmark, Limb, Skeleton, Transform, rotation};

/// Between these bends, in radians, a limb's own plane takes over from its remembered hinge axis.
const CLEAR_BEND: (f32, f32) = (0.25, 0.6);
/// The share of its length by which a straight limb misses a nearer goal rather than bend. Shortening a straight leg
/// by 5 mm throws its knee 46 mm forward.
const SLACK: f32 = 0.025;
/// The bend, in radians, at which half of that slack is left.
const SLACK_BEND: f32 = 0.8;
/// The share of the length that it has to spare which a limb will use up. The last of it is what snaps the hinge.
const STRETCH: f32 = 0.75;

/// Where a limb's hinge and end lie after reaching for a goal.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TwoBone {
    /// The elbow or knee.
    pub middle: Vec3,
    /// The wrist or ankle: the goal, or the nearest place to it that the limb can get to.
    pub end: Vec3,
}

/// Places two bones of these `lengths` from `root` to `goal`, with the hinge on the side that `pole` points to.
///
/// A goal at the root leaves the limb folded, and a pole along the limb bends it to an arbitrary side.
#[inline]
pub fn two_bone(root: Vec3, lengths: [f32; 2], goal: Vec3, pole: Vec3) -> TwoBone {
    let [upper, lower] = lengths;
    let (axis, wanted) = ((goal - root).normalize_or(Vec3::NEG_Y), root.distance(goal));
    let span = wanted.min(upper + lower).max((upper - lower).abs()).max(1e-6);
    let along = (upper * upper - lower * lower + span * span) / (2.0 * span);
    let side = pole.reject_from_normalized(axis).try_normalize().unwrap_or_else(|| axis.any_orthonormal_vector());
    TwoBone {
        middle: root + axis * along + side * (upper * upper - along * along).max(0.0).sqrt(),
        end: root + axis * span,
    }
}

/// The world transform of one joint of a `local` pose.
#[inline]
pub fn world_of(skeleton: &Skeleton, local: &[Transform], joint: usize) -> Transform {
    skeleton.ancestors(joint).fold(local[joint], |below, above| local[above] * below)
}

/// The same of the joint's parent. A root's is the identity.
#[inline]
pub fn parent_world(skeleton: &Skeleton, local: &[Transform], joint: usize) -> Transform {
    skeleton.joints()[joint].parent.map_or(Transform::IDENTITY, |parent| world_of(skeleton, local, parent))
}

/// The lowest joint that carries the hips and all of `joints`.
pub fn pelvis(skeleton: &Skeleton, joints: &[usize]) -> Option<usize> {
    let hips = skeleton.humanoid().get(Landmark::Hips)?;
    let carries_all = |&above: &usize| joints.iter().all(|&joint| skeleton.carries(above, joint));
    std::iter::once(hips).chain(skeleton.ancestors(hips)).find(carries_all)
}

/// Turns `joint`, and all that it carries, by a rotation given in the world.
pub fn turn_joint(skeleton: &Skeleton, local: &mut [Transform], joint: usize, turn: Quat) {
    let world = world_of(skeleton, local, joint).rotation;
    local[joint].turn_in_world(world, turn);
}

/// Moves `joint`, and all that it carries, by a shift given in the world.
pub fn shift_joint(skeleton: &Skeleton, local: &mut [Transform], joint: usize, shift: Vec3) {
    let parent = world_of(skeleton, local, joint).rotation * local[joint].rotation.conjugate();
    local[joint].translation += parent.conjugate() * shift;
}

/// The transform of `joint` in the space of `above`, which is that joint or carries it.
#[inline]
pub fn relative(skeleton: &Skeleton, local: &[Transform], above: usize, joint: usize) -> Transform {
    if joint == above {
        return Transform::IDENTITY;
    }
    skeleton.ancestors(joint).take_while(|&at| at != above).fold(local[joint], |below, at| local[at] * below)
}

/// How a limb spares its hinge, which a small change of reach throws far when the limb is nearly straight.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Softening {
    /// The distance from root to end, in metres, past which it straightens ever more slowly. It is at least the present one.
    pub from: f32,
    /// From 0 to 1: how readily a straight limb misses its goal by a little rather than bend, and straightens
    /// slowly from wherever it is.
    pub slack: f32,
}

impl Softening {
    /// For corrections of a few millimetres, which matter less than a calm hinge.
    pub const FULL: Self = Self { from: 0.0, slack: 1.0 };

    /// For a goal that is met exactly as long as it is no further from the root than `span` metres.
    pub fn beyond(span: f32) -> Self {
        Self { from: span, slack: 0.0 }
    }

    /// The distance from root to end that a limb with these `joints` settles for when asked for `wanted`.
    ///
    /// It is the present distance if that is what is asked.
    pub fn span(self, joints: [Vec3; 3], wanted: f32) -> f32 {
        let (upper, lower) = (joints[1] - joints[0], joints[2] - joints[1]);
        let (span, length) = ((upper + lower).length(), upper.length() + lower.length());
        let up_to = |limit: f32, value: f32| if limit > 1e-7 { limit * (value / limit).tanh() } else { 0.0 };
        let (mut wanted, from) = (wanted, span + (self.from - span).max(0.0) * (1.0 - self.slack));
        if self.slack > 0.0 {
            let straightness = 1.0 / (1.0 + (rotation::angle_between(upper, lower) / SLACK_BEND).powi(4));
            wanted -= self.slack * straightness * up_to(SLACK * length, wanted - span);
        }
        if wanted > from { from + up_to(STRETCH * (length - from), wanted - from) } else { wanted }
    }
}

/// How far `hip` is too high for a leg of this `span` to reach `ankle`. It is negative if there is height to spare.
///
/// A leg that lies nearly level gains little from lower hips, so it never asks for them under half its span.
pub fn excess_height(hip: Vec3, ankle: Vec3, span: f32) -> f32 {
    let leg = hip - ankle;
    leg.y - (span * span - leg.with_y(0.0).length_squared()).max(0.25 * span * span).sqrt()
}

/// An arm or a leg of a skeleton, which may have any rest pose and helper joints between its bones.
#[derive(Debug, Clone)]
pub struct LimbChain {
    joints: [usize; 3],
    /// The axis about which the hinge last clearly bent, in the upper bone's space.
    hinge: Vec3,
}

impl LimbChain {
    /// None unless the skeleton has the limb's three joints, each carried by the one before.
    pub fn new(skeleton: &Skeleton, limb: Limb) -> Option<Self> {
        let [root, middle, end, _] = limb.joints().map(|landmark| skeleton.humanoid().get(landmark));
        let joints = [root?, middle?, end?];
        if !joints.windows(2).all(|pair| skeleton.ancestors(pair[1]).any(|above| above == pair[0])) {
            return None;
        }
        let rest = skeleton.rest_world();
        let at = skeleton.points(&rest);
        let left = at[Landmark::LeftUpperLeg] - at[Landmark::RightUpperLeg];
        let forward = left.cross(at[Landmark::LeftUpperArm] - at[Landmark::LeftUpperLeg]).normalize_or(Vec3::Z);
        let bone = rest[joints[1]].translation - rest[joints[0]].translation;
        let axis = bone.cross(if limb.is_leg() { -forward } else { forward }).normalize_or(Vec3::X);
        Some(Self { joints, hinge: rest[joints[0]].rotation.conjugate() * axis })
    }

    /// The shoulder, elbow and wrist; or the hip, knee and ankle.
    pub fn joints(&self) -> [usize; 3] {
        self.joints
    }

    /// Where those joints are in the world.
    pub fn places(&self, skeleton: &Skeleton, local: &[Transform]) -> [Vec3; 3] {
        self.world(skeleton, local).map(|joint| joint.translation)
    }

    /// Both bones together, in metres.
    pub fn length(&self, skeleton: &Skeleton, local: &[Transform]) -> f32 {
        let [root, middle, end] = self.places(skeleton, local);
        root.distance(middle) + middle.distance(end)
    }

    /// The world transforms of those joints.
    pub fn world(&self, skeleton: &Skeleton, local: &[Transform]) -> [Transform; 3] {
        let root = world_of(skeleton, local, self.joints[0]);
        let middle = root * relative(skeleton, local, self.joints[0], self.joints[1]);
        [root, middle, middle * relative(skeleton, local, self.joints[1], self.joints[2])]
    }

    /// Brings the limb's end towards `goal`, as far as [`Softening::FULL`] allows. The hand or foot keeps its rotation in
    /// the world, and a goal at the present end changes nothing.
    pub fn reach(&mut self, skeleton: &Skeleton, local: &mut [Transform], goal: Vec3) {
        let places = self.places(skeleton, local);
        self.place(skeleton, local, goal, Softening::FULL.span(places, places[0].distance(goal)));
    }

    /// Points the limb at `goal` and bends it until its end is `span` from its root, or as near as it gets.
    pub fn place(&mut self, skeleton: &Skeleton, local: &mut [Transform], goal: Vec3, span: f32) {
        let [root, middle, end] = self.world(skeleton, local);
        let (upper, lower) = (middle.translation - root.translation, end.translation - middle.translation);
        let (bend, plane) = (rotation::angle_between(upper, lower), upper.cross(lower).normalize_or_zero());
        if bend > CLEAR_BEND.1 && plane != Vec3::ZERO {
            self.hinge = root.rotation.conjugate() * plane;
        }
        let remembered = root.rotation * self.hinge;
        let axis = remembered.lerp(plane, smoothstep(CLEAR_BEND.0, CLEAR_BEND.1, bend)).normalize_or(remembered);

        // Only the bones' parts across the axis take part in the bend.
        let across = upper.reject_from_normalized(axis).length() * lower.reject_from_normalized(axis).length();
        if !(across > 1e-8 && goal.is_finite() && span.is_finite()) {
            return;
        }
        let now = rotation::signed_angle(upper, lower, axis);
        let growth = (span * span - (upper + lower).length_squared()) / (2.0 * across);
        let more = (now.cos() + growth).clamp(-1.0, 1.0).acos() - now.cos().acos();
        // A hinge locked past straight comes forward through straight; it never bends further back.
        let turn = match (now < 0.0, more < 0.0) {
            (false, _) => more,
            (true, true) => -more,
            (true, false) => more - 2.0 * now * smoothstep(0.0, CLEAR_BEND.1, more),
        };
        let bent = Quat::from_axis_angle(axis, turn);
        let aim = rotation::between(upper + bent * lower, goal - root.translation);
        local[self.joints[1]].turn_in_world(middle.rotation, bent);
        local[self.joints[0]].turn_in_world(root.rotation, aim);
        local[self.joints[2]].turn_in_world(end.rotation, (aim * bent).conjugate());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bones_keep_their_lengths_at_every_singularity() {
        for (goal, pole, reached) in [
            (Vec3::new(0.1, -0.5, 0.0), Vec3::Z, true),
            (Vec3::NEG_Y * 2.0, Vec3::Z, false),
            (Vec3::ZERO, Vec3::Z, false),
            (Vec3::NEG_Y * 0.5, Vec3::Y, true),
        ] {
            let reach = two_bone(Vec3::ZERO, [0.4, 0.3], goal, pole);
            assert!(
                (reach.middle.length() - 0.4).abs() < 1e-5 && (reach.middle.distance(reach.end) - 0.3).abs() < 1e-5
            );
            assert_eq!(reach.end.abs_diff_eq(goal, 1e-5), reached);
        }
        assert!(two_bone(Vec3::ZERO, [0.4, 0.3], Vec3::NEG_Y * 0.5, Vec3::Z).middle.z > 0.1);
    }

    /// A straight limb of two 40 cm bones along `direction`, with a helper joint halfway down the first.
    fn limb_along(limb: Limb, direction: Vec3) -> (Skeleton, LimbChain) {
        let joint = |(index, length): (usize, f32)| {
            posewright_core::Joint::new(
                format!("j{index}"),
                index.checked_sub(1),
                Transform::from_translation(direction * length),
            )
        };
        let skeleton = Skeleton::new([0.0, 0.2, 0.2, 0.4].into_iter().enumerate().map(joint).collect()).unwrap();
        let skeleton = skeleton.with_humanoid(&limb.joints().into_iter().zip([0, 2, 3]).collect());
        let chain = LimbChain::new(&skeleton, limb).unwrap();
        (skeleton, chain)
    }

    #[test]
    fn straight_knees_bend_forward_and_elbows_back_without_a_snap() {
        for (limb, direction, side) in [(Limb::LeftLeg, Vec3::NEG_Y, 1.0), (Limb::RightArm, Vec3::NEG_X, -1.0)] {
            let (skeleton, mut chain) = limb_along(limb, direction);
            let mut last = chain.places(&skeleton, &skeleton.rest_local());
            for millimetres in (500..900).rev() {
                let mut local = skeleton.rest_local();
                chain.reach(&skeleton, &mut local, direction * millimetres as f32 * 1e-3);
                let places = chain.places(&skeleton, &local);
                assert!(places[1].distance(last[1]) < 0.007, "{limb:?} at {millimetres} mm");
                assert!(rotation::distance(world_of(&skeleton, &local, 3).rotation, Quat::IDENTITY) < 1e-4);
                last = places;
            }
            assert!(last[1].z * side > 0.25 && last[2].distance(direction * 0.5) < 0.021, "{last:?}");
        }
    }
}
