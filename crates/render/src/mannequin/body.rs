//! A humanoid's torso, head and limbs. Bare lengths are an adult's, in metres, and are scaled by `Proportions::size`.

use glam::Vec3;
use posewright_core::{Landmark, Limb, Side, Skeleton, stats};

use super::lathe::{Loft, PartAxes, Ring, SkinWeight, WoodenParts, rigid, sphere};

/// Ankle to hip joint plus hip joint to shoulder on an adult 1.75 m tall, in metres.
const ADULT_SPAN: f32 = 1.33;
/// Chin to crown on that adult, in metres.
const ADULT_HEAD: f32 = 0.24;

/// No standing back bends or twists this far, in radians.
const FOLD: f32 = 0.9;

/// Places run from 0 at the hip joints to 1 at the shoulders.
const PELVIS: [Ring; 8] = [
    [-0.11, 0.0, 0.0, -0.05],
    [-0.09, 0.3, 0.5, -0.05],
    [0.0, 0.72, 0.9, -0.1],
    [0.09, 1.0, 1.0, -0.08],
    [0.2, 0.93, 0.93, -0.02],
    [0.29, 0.8, 0.8, 0.0],
    [0.31, 0.68, 0.68, 0.0],
    [0.31, 0.0, 0.0, 0.0],
];
const CHEST: [Ring; 9] = [
    [0.45, 0.0, 0.0, 0.0],
    [0.45, 0.6, 0.62, 0.03],
    [0.48, 0.72, 0.76, 0.04],
    [0.62, 0.84, 0.92, 0.08],
    [0.8, 0.97, 1.0, 0.1],
    [0.95, 1.0, 0.86, 0.05],
    [1.05, 0.86, 0.62, 0.0],
    [1.1, 0.45, 0.4, 0.0],
    [1.11, 0.0, 0.0, 0.0],
];
/// An egg from chin to crown, about its centre, with the chin set forward.
const HEAD: [Ring; 11] = [
    [-0.5, 0.0, 0.0, 0.42],
    [-0.47, 0.28, 0.24, 0.39],
    [-0.38, 0.56, 0.5, 0.29],
    [-0.24, 0.79, 0.75, 0.16],
    [-0.07, 0.94, 0.93, 0.05],
    [0.1, 1.0, 1.0, 0.0],
    [0.25, 0.93, 0.94, -0.01],
    [0.38, 0.72, 0.74, -0.02],
    [0.46, 0.43, 0.45, -0.03],
    [0.493, 0.18, 0.19, -0.03],
    [0.5, 0.0, 0.0, -0.03],
];
const NOSE: [Ring; 4] =
    [[-0.2, 0.0, 0.0, 0.92], [-0.16, 0.18, 0.22, 0.93], [-0.04, 0.12, 0.14, 0.93], [0.12, 0.0, 0.0, 0.97]];

/// A humanoid's measurements at rest.
pub struct Proportions<'a> {
    pub skeleton: &'a Skeleton,
    pub rest: &'a [Vec3],
    /// 1 for an adult.
    pub size: f32,
    /// From between the hip joints: left, up and forward.
    pub trunk: PartAxes,
    /// The same for the upper body, as if the spine were straight below it. It differs only if `is_folded`.
    pub upper: PartAxes,
    /// Whether the spine has a kink or a twist at rest, as when each joint has axes of its own.
    is_folded: bool,
    /// From the hip joints up to the shoulders, in metres.
    torso: f32,
    /// Half the distance between the shoulder joints, in metres.
    shoulders: f32,
    pelvis: usize,
    /// The joints from the pelvis up to the head, or as far as they go.
    spine: Vec<usize>,
    /// The joint that carries both arms.
    chest: usize,
}

impl<'a> Proportions<'a> {
    /// None unless the skeleton is a humanoid with a torso and legs of some length.
    pub fn measure(skeleton: &'a Skeleton, rest: &'a [Vec3]) -> Option<Self> {
        let map = skeleton.humanoid();
        if !map.missing().is_empty() || rest.len() > usize::from(u16::MAX) {
            return None;
        }
        let pair = |left: Landmark| Some([map.get(left)?, map.get(left.mirrored())?]);
        let fork =
            |[a, b]: [usize; 2]| skeleton.ancestors(a).find(|&up| skeleton.ancestors(b).any(|other| other == up));
        let (legs, arms) = (pair(Landmark::LeftUpperLeg)?, pair(Landmark::LeftUpperArm)?);
        let (pelvis, chest) = (fork(legs)?, fork(arms)?);
        let (knee, ankle) = (rest[map.get(Landmark::LeftLowerLeg)?], rest[map.get(Landmark::LeftFoot)?]);
        let leg = rest[legs[0]].distance(knee) + knee.distance(ankle);
        let (base, mut top) = (rest[legs[0]].midpoint(rest[legs[1]]), rest[arms[0]].midpoint(rest[arms[1]]));
        let across = rest[arms[0]] - rest[arms[1]];
        let mut shoulders = across.length() / 2.0;
        // Some rest poses lay every bone along one axis, so the collar bones do not point to the sides.
        if let Some(collars) = pair(Landmark::LeftShoulder) {
            let (collar, roots) = (rest[arms[0]] - rest[collars[0]], rest[collars[0]].distance(rest[collars[1]]));
            if shoulders - roots / 2.0 < 0.3 * collar.length() {
                shoulders = roots / 2.0 + 0.95 * collar.length();
                top = rest[collars[0]].midpoint(rest[collars[1]]);
            }
        }
        let mut torso = base.distance(top);
        if !(leg > 1e-4 && (0.15 * leg..4.0 * leg).contains(&torso)) {
            return None;
        }
        let hips = rest[legs[0]] - rest[legs[1]];
        let mut trunk = PartAxes::new(base, top - base, if hips.length() > 0.02 * leg { hips } else { across });
        let last = map.get(Landmark::Head).or(map.get(Landmark::Neck)).unwrap_or(chest);
        let mut spine: Vec<usize> = skeleton.ancestors(last).take_while(|&joint| joint >= pelvis).collect();
        spine.reverse();
        spine.push(last);
        let towards = |from: Vec3, to: Vec3| Some(to - from).filter(|line| line.length() > 0.2 * torso);
        let low_back = spine.iter().find_map(|&joint| towards(base, rest[joint])).unwrap_or(trunk.along);
        let high_back =
            spine.iter().rev().filter(|&&joint| joint <= chest).find_map(|&joint| towards(rest[joint], top));
        let mut upper = PartAxes::new(base, high_back.unwrap_or(trunk.along), across);
        let is_folded = upper.along.angle_between(low_back).max(upper.wide.angle_between(trunk.wide)) > FOLD;
        if is_folded {
            let path = spine.iter().filter(|&&joint| joint <= chest).map(|&joint| rest[joint]).skip(1).chain([top]);
            torso = path.fold((base, 0.0), |(from, length), to| (to, length + from.distance(to))).1;
            trunk = PartAxes::new(base, low_back, trunk.wide);
            upper.origin = top - upper.along * torso;
        } else {
            upper = trunk;
        }
        let size = (leg + torso) / ADULT_SPAN;
        Some(Self { skeleton, rest, size, trunk, upper, is_folded, torso, shoulders, pelvis, spine, chest })
    }

    pub fn joint(&self, landmark: Landmark) -> Option<usize> {
        self.skeleton.humanoid().get(landmark)
    }

    pub fn place(&self, landmark: Landmark) -> Option<Vec3> {
        self.joint(landmark).map(|joint| self.rest[joint])
    }

    /// From `joint` to the farthest joint that it carries.
    pub fn reach(&self, joint: usize) -> Vec3 {
        let carried = (joint + 1..self.rest.len()).filter(|&other| self.skeleton.carries(joint, other));
        let offsets = carried.map(|other| self.rest[other] - self.rest[joint]);
        offsets.max_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or(Vec3::ZERO)
    }

    pub fn build(&self, parts: &mut WoodenParts) {
        self.torso(parts);
        self.head(parts);
        for limb in Limb::ALL {
            self.limb(limb, parts);
        }
    }

    fn height(&self, point: Vec3) -> f32 {
        (point - self.trunk.origin).dot(self.trunk.along)
    }

    /// Binds a point to the spine's bones at its height, up to joint `last`, so that any spacing of joints will do.
    fn on_spine(&self, point: Vec3, last: usize) -> SkinWeight {
        let (height, blend) = (self.height(point), 0.07 * self.size);
        let chain = &self.spine[..self.spine.partition_point(|&joint| joint <= last).max(1)];
        let start = |joint: usize| self.height(self.rest[joint]);
        let distance = |link: &&[usize]| (start(link[1]) - height).abs();
        // Of joints in one place, the last counts above them and the first below.
        let tie = |link: &&[usize]| if height > start(link[1]) { -(link[1] as i64) } else { link[1] as i64 };
        match chain.windows(2).min_by(|a, b| distance(a).total_cmp(&distance(b)).then(tie(a).cmp(&tie(b)))) {
            Some(link) => (link[0], link[1], stats::smoothstep(-blend, blend, height - start(link[1]))),
            None => (chain[0], chain[0], 0.0),
        }
    }

    fn torso(&self, parts: &mut WoodenParts) {
        let size = self.size;
        let hip = self.place(Landmark::LeftUpperLeg).map_or(0.0, |hip| hip.distance(self.trunk.origin));
        let hips = (hip + 0.055 * size).clamp(0.125 * size, 0.18 * size);
        let chest = (self.shoulders - 0.025 * size).clamp(0.115 * size, 0.19 * size);
        let block = |rings, width, depth| Loft { rings, scale: [self.torso, width, depth], sides: 16, roundness: 0.85 };
        parts.part(self.trunk, &block(&PELVIS, hips, 0.1 * size), rigid(self.pelvis));
        if self.is_folded {
            parts.part(self.upper, &block(&CHEST, chest, 0.108 * size), rigid(self.chest));
            return self.folded_waist(parts);
        }
        parts.part(self.trunk, &block(&CHEST, chest, 0.108 * size), |point| self.on_spine(point, self.chest));

        let waist = PartAxes { origin: self.trunk.at(0.0, 0.38 * self.torso, 0.0), ..self.trunk };
        let scale = [0.22 * self.torso, 0.33 * (hips + chest), 0.076 * size];
        parts.dark_part(waist, &Loft { rings: &sphere(7), scale, sides: 14, roundness: 1.0 }, |point| {
            let (lower, upper, share) = self.on_spine(self.trunk.at(0.0, 0.47 * self.torso, 0.0), self.chest);
            let rise = stats::smoothstep(0.25, 0.51, self.height(point) / self.torso);
            (self.pelvis, if share > 0.5 { upper } else { lower }, rise)
        });
    }

    /// A true ball on the spine, which is right whichever way its bone's axes lie.
    fn folded_waist(&self, parts: &mut WoodenParts) {
        let (mut from, mut left) = (self.trunk.origin, 0.38 * self.torso);
        for link in self.spine.windows(2) {
            let to = self.rest[link[1]];
            if from.distance(to) >= left {
                return parts.ball(from.move_towards(to, left), 0.088 * self.size, 14, link[0]);
            }
            (from, left) = (to, left - from.distance(to));
        }
    }

    fn head(&self, parts: &mut WoodenParts) {
        // A child's head is larger for its body: about 0.2 m at two thirds of an adult's size.
        let tall = ADULT_HEAD * self.size * self.size.powf(-0.45).clamp(1.0, 1.3);
        let joint = self.spine[self.spine.len() - 1];
        let (pivot, nape) = (self.rest[joint], self.upper.at(0.0, self.torso, 0.0));
        let upright = self.upper.along.y > 0.95;
        let skull = self.reach(joint).try_normalize().filter(|_| self.is_folded);
        let up = skull.unwrap_or(if upright { Vec3::Y } else { self.upper.along });
        // The joint may be the skull's base or its centre, so rise from it until there is room for a neck.
        let room = 0.11 * self.torso + 0.02 * self.size + 0.5 * tall - (pivot - nape).dot(up);
        let crown = if self.joint(Landmark::Head).is_some() { self.reach(joint).dot(up) } else { 0.0 };
        let centre = pivot + up * room.max((crown - 0.5 * tall).clamp(0.0, 0.35 * tall));
        let axes = PartAxes::new(centre, up, self.upper.wide);
        let scale = [tall, 0.345 * tall, 0.41 * tall];
        parts.part(axes, &Loft { rings: &HEAD, scale, sides: 16, roundness: 1.0 }, rigid(joint));
        parts.part(axes, &Loft { rings: &NOSE, scale, sides: 4, roundness: 1.0 }, rigid(joint));

        let (neck, length) = (PartAxes::new(nape, centre - nape, self.upper.wide), nape.distance(centre));
        let rings = [(0.0, 0.0), (0.05, 1.2), (0.35, 1.0), (0.65, 0.92), (0.95, 0.92), (1.0, 0.0)];
        let rings = rings.map(|(along, radius)| [along, radius, radius, 0.0]);
        let shape =
            Loft { rings: &rings, scale: [length, 0.04 * self.size, 0.04 * self.size], sides: 10, roundness: 1.0 };
        let rise = |point: Vec3| stats::smoothstep(0.1, 0.8, (point - nape).dot(neck.along) / length);
        parts.dark_part(neck, &shape, |point| (self.chest, joint, rise(point)));
    }

    fn limb(&self, limb: Limb, parts: &mut WoodenParts) {
        let [Some(root), Some(middle), Some(end), _] = limb.joints().map(|landmark| self.joint(landmark)) else {
            return;
        };
        let (balls, upper, lower) = match limb.is_leg() {
            true => ([0.062, 0.048, 0.034], [0.074, 0.049], [0.055, 0.032]),
            false => ([0.05, 0.035, 0.025], [0.046, 0.035], [0.04, 0.025]),
        };
        for (joint, radius) in [root, middle, end].into_iter().zip(balls) {
            parts.ball(self.rest[joint], radius * self.size, if joint == end { 8 } else { 12 }, joint);
        }
        for (from, to, radii) in [(root, middle, upper), (middle, end, lower)] {
            parts.limb([self.rest[from], self.rest[to]], radii.map(|radius| radius * self.size), 12, from);
        }
        if limb.is_leg() {
            self.foot(limb.side(), [middle, end], parts);
        } else {
            self.collar(limb.side(), root, parts);
            self.hand(limb.side(), [middle, end], parts);
        }
    }

    /// A dowel that keeps the shoulder's ball joined to the chest in a shrug.
    fn collar(&self, side: Side, shoulder: usize, parts: &mut WoodenParts) {
        let carrier = self.skeleton.joints()[shoulder].parent.unwrap_or(self.chest);
        let inner = self.place(side.of(Landmark::LeftShoulder)).unwrap_or(self.upper.at(0.0, self.torso, 0.0));
        let outer = self.rest[shoulder];
        parts.peg([inner.lerp(outer, 0.3), outer], [0.03 * self.size; 2], 6, carrier);
    }
}
