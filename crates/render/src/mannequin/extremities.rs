//! A humanoid's hands and feet. Bare lengths are an adult's, in metres, and are scaled by `Proportions::size`.

use glam::{Quat, Vec3};
use posewright_core::{Landmark, Side, stats};

use super::body::Proportions;
use super::lathe::{Loft, PartAxes, Ring, WoodenParts, rigid};

/// From the wrist to the fingertips.
const PADDLE: [Ring; 7] = [
    [0.07, 0.0, 0.0, 0.0],
    [0.09, 0.55, 0.85, 0.0],
    [0.28, 0.9, 1.0, 0.0],
    [0.55, 1.0, 0.85, 0.0],
    [0.82, 0.85, 0.6, 0.0],
    [0.97, 0.5, 0.4, 0.0],
    [1.0, 0.0, 0.0, 0.0],
];
/// From the wrist to the knuckles.
const PALM: [Ring; 6] = [
    [0.12, 0.0, 0.0, 0.0],
    [0.15, 0.6, 0.9, 0.0],
    [0.5, 0.95, 1.0, 0.0],
    [0.92, 1.0, 0.8, 0.0],
    [1.02, 0.85, 0.5, 0.0],
    [1.03, 0.0, 0.0, 0.0],
];
/// From heel to toe: the place, with the ankle at 0 and the ball at 1; the width; and the height, with the ankle at 1.
const FOOT: [[f32; 3]; 9] = [
    [-0.46, 0.0, 0.4],
    [-0.42, 0.52, 0.58],
    [-0.22, 0.74, 0.84],
    [0.2, 0.82, 0.88],
    [0.62, 0.96, 0.62],
    [1.0, 1.0, 0.43],
    [1.28, 0.86, 0.35],
    [1.43, 0.5, 0.28],
    [1.47, 0.0, 0.22],
];
/// How steeply the line from the ankle to the ball falls on a standing foot, in radians.
const USUAL_SLOPE: f32 = 0.42;
/// A rest pose whose foot falls more steeply than this, in radians, is not standing.
const STEEPEST_SLOPE: f32 = 0.95;
/// The most finger bones drawn on one hand.
const MOST_FINGER_BONES: usize = 20;

impl Proportions<'_> {
    pub fn hand(&self, side: Side, [elbow, wrist]: [usize; 2], parts: &mut WoodenParts) {
        use Landmark::*;
        let (size, origin) = (self.size, self.rest[wrist]);
        let knuckles = [LeftIndexProximal, LeftMiddleProximal, LeftRingProximal, LeftLittleProximal];
        let knuckles: Vec<Vec3> = knuckles.iter().filter_map(|&left| self.place(side.of(left))).collect();
        if let [index, .., little] = knuckles[..]
            && index.distance(little) > 0.025 * size
        {
            let along = index.midpoint(little) - origin;
            let scale = [along.length(), index.distance(little) / 2.0 + 0.011 * size, 0.017 * size];
            let palm = Loft { rings: &PALM, scale, sides: 8, roundness: 0.7 };
            parts.part(PartAxes::new(origin, along, index - little), &palm, rigid(wrist));
            return self.fingers(side, wrist, parts);
        }
        let (forearm, reach) = (origin - self.rest[elbow], self.reach(wrist));
        // The farthest joint may be a thumb, so follow the forearm unless the rest pose is plainly bent at the wrist.
        let is_bent = reach.length() > 0.03 * size && reach.angle_between(forearm) > 0.9;
        // Palms down in a T-pose and palms in at the sides both have the thumbs forward.
        let axes = PartAxes::new(origin, if is_bent { reach } else { forearm }, self.upper.deep);
        let scale = [0.18 * size, 0.043 * size, 0.018 * size];
        parts.part(axes, &Loft { rings: &PADDLE, scale, sides: 10, roundness: 0.8 }, rigid(wrist));
        let thumb = [axes.at(0.022 * size, 0.04 * size, 0.0), axes.at(0.066 * size, 0.098 * size, 0.0)];
        parts.peg(thumb, [0.016 * size, 0.011 * size], 6, wrist);
    }

    fn fingers(&self, side: Side, wrist: usize, parts: &mut WoodenParts) {
        let is_finger = |landmark: &Landmark| {
            landmark.is_joint() && landmark.ancestors().any(|above| above == side.of(Landmark::LeftHand))
        };
        let bones = Landmark::ALL.iter().copied().filter(is_finger).filter_map(|landmark| self.joint(landmark));
        for joint in bones.take(MOST_FINGER_BONES) {
            let from = self.rest[joint];
            let parent = self.rest[self.skeleton.joints()[joint].parent.unwrap_or(wrist)];
            let child = self.skeleton.children(joint).map(|child| self.rest[child]).find(|&to| to != from);
            let to = child.unwrap_or(from + (from - parent).normalize_or_zero() * 0.022 * self.size);
            parts.peg([from, to], [0.0105 * self.size, 0.009 * self.size], 5, joint);
        }
    }

    pub fn foot(&self, side: Side, [knee, ankle]: [usize; 2], parts: &mut WoodenParts) {
        let (size, origin) = (self.size, self.rest[ankle]);
        let toes =
            self.joint(side.of(Landmark::LeftToes)).filter(|&toes| self.rest[toes].distance(origin) > 0.04 * size);
        // Legs that are splayed at rest carry their soles with them.
        let shin = (self.rest[knee] - origin).normalize_or(self.trunk.along);
        let mut up = if shin.y > 0.97 { Vec3::Y } else { shin };
        let mut to_ball = toes.map_or(self.reach(ankle), |toes| self.rest[toes] - origin);
        if to_ball.length() < 0.04 * size {
            to_ball = (self.trunk.deep * 0.13 - up * 0.055) * size;
        }
        let slope = (-to_ball.normalize().dot(up)).clamp(-1.0, 1.0).asin();
        if !(-0.2..STEEPEST_SLOPE).contains(&slope) {
            let level = Quat::from_axis_angle(self.trunk.wide, -USUAL_SLOPE) * to_ball;
            up = level.cross(self.trunk.wide).normalize_or(up);
        }
        let (drop, forward) = (-to_ball.dot(up), to_ball.reject_from_normalized(up));
        let stands = up == Vec3::Y && origin.y > 0.035 * size && (-0.005..0.05).contains(&((origin.y - drop) / size));
        let sole = if stands { origin.y } else { (drop + 0.02 * size).max(0.06 * size) };
        let (ball, high) = (forward.length().clamp(0.115 * size, 0.145 * size), sole.max(0.07 * size));
        let rings = FOOT.map(|[along, wide, top]| [along, wide, top * high / 2.0, top * high / 2.0 - sole]);
        let axes = PartAxes::new(origin, forward, forward.cross(up));
        let shape = Loft { rings: &rings, scale: [ball, 0.047 * size, 1.0], sides: 12, roundness: 0.6 };
        parts.part(axes, &shape, |point| {
            let past = (point - origin).dot(axes.along) - forward.length();
            (ankle, toes.unwrap_or(ankle), stats::smoothstep(-0.025 * size, 0.025 * size, past))
        });
    }
}
