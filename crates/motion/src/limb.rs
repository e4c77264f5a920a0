//! One limb in one frame, and the smallest change that makes it possible.

use glam::{FloatExt, Quat, Vec3};
use posewright_core::{Cue, Limb, Points, rotation};

use crate::collision::{ORDINARY_GIRTH, Trunk};
use crate::ik;
use crate::range::{HingeReading, Limits, read_hinge, swing_middle};

/// Meeting one constraint can break another, so they are met in turn, this many times at most.
const ROUNDS: usize = 12;
/// A violation this small is let be, in metres or radians.
const NEGLIGIBLE: f32 = 5e-4;
/// How readily a trusted joint gives way, beside an invented one.
const TRUSTED_MOBILITY: f32 = 0.01;
/// The places tested against the trunk, as shares of a bone. The upper bone starts in the trunk, or beside it.
const UPPER_SAMPLES: [f32; 3] = [0.6, 0.8, 1.0];
const LOWER_SAMPLES: [f32; 8] = [0.125, 0.25, 0.375, 0.5, 0.625, 0.75, 0.875, 1.0];

/// How a joint may be treated.
#[derive(Debug, Clone, Copy)]
pub struct Hold {
    /// From 0 for a trusted joint to 1 for an invented one.
    pub strictness: f32,
    /// Whether it must not move.
    pub protected: bool,
}

impl Hold {
    /// For a joint that was captured, which is held only to the utmost that a body can do.
    pub const TRUSTED: Self = Self { strictness: 0.0, protected: false };

    fn mobility(self) -> f32 {
        if self.protected { 0.0 } else { TRUSTED_MOBILITY.lerp(1.0, self.strictness) }
    }
}

/// A limb's two bones, from a root that stays where it is.
#[derive(Debug, Clone, Copy)]
pub struct Chain {
    limb: Limb,
    root: Vec3,
    /// The hinge and the end.
    pub joints: [Vec3; 2],
    lengths: [f32; 2],
    holds: [Hold; 2],
}

/// The rotation that brings `bone` within `reach` radians of `middle`. None if it is there already.
pub fn into_cone(bone: Vec3, middle: Vec3, reach: f32) -> Option<Quat> {
    let excess = rotation::angle_between(bone, middle) - reach;
    // Nearly opposed vectors have a cross product that is mostly rounding.
    let axis = || {
        let along = bone.normalize();
        along.cross(middle).reject_from_normalized(along).try_normalize().unwrap_or(along.any_orthonormal_vector())
    };
    (excess > NEGLIGIBLE).then(|| Quat::from_axis_angle(axis(), excess))
}

impl Chain {
    /// None if a bone is missing or has no length, or if nothing may move.
    pub fn new(limb: Limb, root: Vec3, joints: [Vec3; 2], holds: [Hold; 2]) -> Option<Self> {
        let lengths = [root.distance(joints[0]), joints[0].distance(joints[1])];
        let usable = lengths.iter().all(|&length| length > 1e-3 && length.is_finite());
        (usable && !holds.iter().all(|hold| hold.protected)).then_some(Self { limb, root, joints, lengths, holds })
    }

    /// The limb among a body's `points`, with both its joints [trusted](Hold::TRUSTED).
    pub fn trusted(limb: Limb, points: &Points) -> Option<Self> {
        let [root, middle, end, _] = limb.joints().map(|joint| points[joint]);
        Self::new(limb, root, [middle, end], [Hold::TRUSTED; 2])
    }

    fn bones(&self) -> [Vec3; 2] {
        [self.joints[0] - self.root, self.joints[1] - self.joints[0]]
    }

    /// Moves the joints by as near to `moves` as the bones' lengths and the user's protection allow.
    pub fn shift(&mut self, moves: [Vec3; 2]) {
        let [middle, end] = [0, 1]
            .map(|joint| self.joints[joint] + if self.holds[joint].protected { Vec3::ZERO } else { moves[joint] });
        let [upper, lower] = self.bones();
        let [middle_gives, end_gives] = self.holds.map(Hold::mobility);
        // Either the end stays and the hinge goes where it must, or the other way round, or something between.
        let reaching = ik::two_bone(self.root, self.lengths, end, middle - self.root).middle;
        let wanted = middle.lerp(reaching, middle_gives / (middle_gives + end_gives));
        if !self.holds[0].protected {
            self.joints[0] = self.root + (wanted - self.root).normalize_or(upper.normalize()) * self.lengths[0];
        }
        if !self.holds[1].protected {
            self.joints[1] = self.joints[0] + (end - self.joints[0]).normalize_or(lower.normalize()) * self.lengths[1];
        }
    }

    /// Brings the limb within its range and out of the body. Gives the first thing that was wrong with it.
    pub fn correct(&mut self, trunk: &Trunk) -> Option<Cue> {
        let (base, mut first) = (trunk.base(self.limb), None);
        for _ in 0..ROUNDS {
            let turned = self.limit_swing(base) | self.limit_hinge(base);
            let pushed = self.leave(trunk);
            if !(turned || pushed) {
                break;
            }
            first = first.or(Some(if turned { Cue::RotationLimit } else { Cue::Collision }));
        }
        first
    }

    /// How far it must turn to be in range, in radians.
    pub fn excess(&self, trunk: &Trunk) -> f32 {
        let (mut turned, base) = (*self, trunk.base(self.limb));
        if !(turned.limit_swing(base) | turned.limit_hinge(base)) {
            return 0.0;
        }
        self.bones()
            .into_iter()
            .zip(turned.bones())
            .map(|(from, to)| rotation::angle_between(from, to))
            .fold(0.0, f32::max)
    }

    /// How deep its deepest place is in the body, in metres.
    pub fn depth(&self, trunk: &Trunk) -> f32 {
        (0..2).filter_map(|bone| self.deepest(bone, trunk)).map(|(_, way)| way.length()).fold(0.0, f32::max)
    }

    /// The share of a bone at which it is deepest in the body, and the way out from there.
    fn deepest(&self, bone: usize, trunk: &Trunk) -> Option<(f32, Vec3)> {
        let (from, samples) =
            if bone == 0 { (self.root, &UPPER_SAMPLES[..]) } else { (self.joints[0], &LOWER_SAMPLES[..]) };
        let ways = samples.iter().filter_map(|&share| {
            let girth = 1.0.lerp(ORDINARY_GIRTH, self.holds[0].strictness.lerp(self.holds[bone].strictness, share));
            Some((share, trunk.way_out(self.limb, from.lerp(self.joints[bone], share), girth)?))
        });
        ways.max_by(|a, b| a.1.length_squared().total_cmp(&b.1.length_squared()))
    }

    fn limit_swing(&mut self, base: Quat) -> bool {
        let (upper, reach) = (self.bones()[0], Limits::of(self.limb, self.holds[0].strictness).swing);
        let Some(turn) = into_cone(upper, base * swing_middle(self.limb), reach) else { return false };
        self.shift([turn * upper - upper, Vec3::ZERO]);
        true
    }

    fn limit_hinge(&mut self, base: Quat) -> bool {
        let [upper, lower] = self.bones();
        // Only moving the end unfolds a limb.
        if let Some(turn) = into_cone(lower, upper, Limits::of(self.limb, self.holds[1].strictness).bend) {
            self.shift([Vec3::ZERO, turn * lower - lower]);
            return true;
        }
        let limits = Limits::of(self.limb, self.holds[0].strictness.max(self.holds[1].strictness));
        let HingeReading { bend, twist } = read_hinge(self.limb, base, [upper, lower]);
        let centre = limits.twist.0.midpoint(limits.twist.1);
        let twist = centre + rotation::wrap(twist - centre);
        let excess = twist - twist.clamp(limits.twist.0, limits.twist.1);
        if excess == 0.0 {
            return false;
        }
        // The nearest direction that the lower bone may take lies on the edge of the twist's range.
        let (along, untwist) = (upper.normalize(), excess * self.limb.side().sign());
        let edge = (Quat::from_axis_angle(along, untwist) * lower).reject_from_normalized(along).normalize_or_zero();
        let allowed_bend = (bend.sin() * excess.cos().max(0.0)).atan2(bend.cos()).min(limits.bend);
        let allowed = along * allowed_bend.cos() + edge * allowed_bend.sin();
        let Some(turn) = into_cone(lower, allowed, limits.slack) else { return false };
        if self.holds[0].mobility() < 0.5 * self.holds[1].mobility() {
            self.shift([Vec3::ZERO, turn * lower - lower]);
        } else {
            // The hinge goes round the line from root to end, which leaves the hand or foot where it is.
            let share = 1.0 - limits.slack / rotation::angle_between(lower, allowed);
            let swivel = Quat::from_axis_angle((upper + lower).normalize_or(along), untwist * share);
            self.shift([swivel * upper - upper, Vec3::ZERO]);
        }
        true
    }

    /// Pushes the deepest place on each bone out of the body.
    fn leave(&mut self, trunk: &Trunk) -> bool {
        let mut pushed = false;
        for bone in 0..2 {
            let Some((share, way)) = self.deepest(bone, trunk).filter(|(_, way)| way.length() > NEGLIGIBLE) else {
                continue;
            };
            let levers = if bone == 0 { [share, 0.0] } else { [1.0 - share, share] };
            let parts = [0, 1].map(|joint| levers[joint] * self.holds[joint].mobility());
            let effect = parts[0] * levers[0] + parts[1] * levers[1];
            if effect > 0.0 {
                // A short lever would fling the far joint.
                self.shift(parts.map(|part| way * (part / effect).min(2.0)));
                pushed = true;
            }
        }
        pushed
    }
}
