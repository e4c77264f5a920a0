//! The outside of a body, as a few points on each joint, and how to keep it out of the floor.

use glam::Vec3;
use posewright_core::Landmark::*;
use posewright_core::{Clip, Limb, Mesh, Skeleton, Transform, rotation};

use crate::contact::Legs;
use crate::ik::{LimbChain, Softening, shift_joint, turn_joint};

/// A vertex counts as riding on a joint that has this share of it.
const RIGID: f32 = 0.6;
/// Flesh and cloth give by this share of their distance from the joint. Soles and palms do not.
const GIVE: f32 = 0.1;
/// The furthest that toes are bent up, in radians.
const TOE_BEND: f32 = 1.0;
/// Less than this, in metres, is on the floor.
const NEGLIGIBLE: f32 = 1e-4;

/// The ends of the limbs in the order of [`Limb::ALL`], the left toes and the right, and all else.
pub const REGIONS: usize = 7;
const TOES: usize = 4;
const REST: usize = 6;

#[derive(Debug, Clone)]
struct JointHull {
    joint: usize,
    region: usize,
    /// In the joint's own space, and the furthest one's distance.
    points: Vec<Vec3>,
    reach: f32,
}

/// A humanoid's outermost points. Hair, tails and props are left out.
#[derive(Debug, Clone, Default)]
pub struct Hull(Vec<JointHull>);

fn region_of(skeleton: &Skeleton, joint: usize) -> Option<usize> {
    let mut above = std::iter::once(joint).chain(skeleton.ancestors(joint));
    let (mapped, landmark) = above.find_map(|above| Some((above, skeleton.humanoid().landmark_of(above)?)))?;
    let ends = |limb: &Limb| landmark == limb.joints()[2] || landmark.ancestors().any(|it| it == limb.joints()[2]);
    match Limb::ALL.into_iter().find(ends) {
        Some(leg) if leg.is_leg() && landmark != leg.joints()[2] => Some(TOES + leg.side() as usize),
        Some(leg) if leg.is_leg() => Some(leg as usize),
        limb => (mapped == joint).then(|| limb.map_or(REST, |arm| arm as usize)),
    }
}

impl Hull {
    /// Of a clip's character, or else of its joints.
    pub fn of_clip(clip: &Clip) -> Self {
        Self::new(clip.skeleton(), clip.character().map_or(&[], |character| character.meshes()))
    }

    /// Of a `skin`, or of the bare joints if that is empty.
    pub fn new(skeleton: &Skeleton, skin: &[Mesh]) -> Self {
        let to_joint: Vec<Transform> = skeleton.rest_world().into_iter().map(Transform::inverse).collect();
        let mut clouds = vec![if skin.is_empty() { vec![Vec3::ZERO] } else { Vec::new() }; to_joint.len()];
        for (&place, (joints, weights)) in
            skin.iter().flat_map(|it| it.positions.iter().zip(it.joints.iter().zip(&it.weights)))
        {
            let riders = joints
                .iter()
                .zip(weights)
                .filter(|&(&joint, &weight)| weight > RIGID && usize::from(joint) < to_joint.len());
            riders.for_each(|(&joint, _)| clouds[usize::from(joint)].push(to_joint[usize::from(joint)].apply(place)));
        }
        let ways = (0..125).map(|way| Vec3::new((way % 5) as f32, (way / 5 % 5) as f32, (way / 25) as f32) - 2.0);
        let part = |(joint, cloud): (usize, Vec<Vec3>)| {
            let (region, mut points) = (region_of(skeleton, joint).filter(|_| !cloud.is_empty())?, Vec::new());
            for way in ways.clone().filter(|way| way.abs().max_element() == 2.0) {
                let outermost = cloud.iter().max_by(|a, b| a.dot(way).total_cmp(&b.dot(way)))?;
                let point = *outermost * if region == REST { 1.0 - GIVE } else { 1.0 };
                points.extend(Some(point).filter(|point| !points.contains(point)));
            }
            Some(JointHull { joint, region, reach: points.iter().fold(0.0, |most, at| at.length().max(most)), points })
        };
        Self(clouds.into_iter().enumerate().filter_map(part).collect())
    }

    /// The same on another skeleton. `counterpart` gives a joint's there, and the way from its own space to that one's.
    pub fn moved(&self, counterpart: impl Fn(usize) -> Option<(usize, Transform)>) -> Self {
        let part = |part: &JointHull| {
            let (joint, by) = counterpart(part.joint)?;
            let points = part.points.iter().map(|&point| by.apply(point)).collect();
            Some(JointHull { joint, region: part.region, points, reach: part.reach + by.translation.length() })
        };
        Self(self.0.iter().filter_map(part).collect())
    }

    /// The lowest point of each region in a `world` pose, and its joint.
    pub fn lowest(&self, world: &[Transform]) -> [(Vec3, usize); REGIONS] {
        let mut lowest = [(Vec3::INFINITY, 0); REGIONS];
        for JointHull { joint, region, points, reach } in &self.0 {
            let (place, low) = (world[*joint], &mut lowest[*region]);
            if place.translation.y - reach < low.0.y {
                let up = place.rotation.conjugate() * Vec3::Y;
                let heights = points.iter().map(|&at| (at.dot(up), at));
                let own = heights.reduce(|a, b| if b.0 < a.0 { b } else { a }).map(|(_, at)| place.apply(at));
                *low = own.filter(|own| own.y < low.0.y).map_or(*low, |own| (own, *joint));
            }
        }
        lowest
    }
}

/// Lifts what is under the floor, one pose at a time. A lift grows from nothing with the depth, so it adds no pop.
#[derive(Debug, Clone)]
pub struct Clearance {
    skeleton: Skeleton,
    hull: Hull,
    legs: Legs,
    arms: [Option<LimbChain>; 2],
    world: Vec<Transform>,
}

impl Clearance {
    /// None unless the skeleton has two legs.
    pub fn new(skeleton: &Skeleton, hull: Hull) -> Option<Self> {
        let (legs, arms) = (Legs::new(skeleton)?, Limb::ARMS.map(|arm| LimbChain::new(skeleton, arm)));
        Some(Self { skeleton: skeleton.clone(), hull, legs, arms, world: skeleton.rest_local() })
    }

    /// The lowest point of each region in a `local` pose.
    pub fn lowest(&mut self, local: &[Transform]) -> [Vec3; REGIONS] {
        self.skeleton.to_world(local, &mut self.world);
        self.hull.lowest(&self.world).map(|(point, _)| point)
    }

    /// Brings each region up to its floor: the body rises over its hands and feet, those rise, and the toes bend up.
    pub fn lift(&mut self, local: &mut [Transform], floors: [f32; REGIONS]) {
        let lowest = self.lowest(local);
        let depth = |lowest: &[Vec3; REGIONS], region: usize| (floors[region] - lowest[region].y).max(0.0);
        if (0..REGIONS).all(|region| depth(&lowest, region) < NEGLIGIBLE) {
            return;
        }
        if let Some(hips) = self.skeleton.humanoid().get(Hips) {
            shift_joint(&self.skeleton, local, hips, Vec3::Y * depth(&lowest, REST));
        }
        for limb in Limb::ALL {
            let side = limb.side() as usize;
            if limb.is_leg() {
                self.bend_toes(local, side, floors[TOES + side]);
            }
            let now = self.lowest(local);
            let rise = depth(&now, limb as usize).max(if limb.is_leg() { depth(&now, TOES + side) } else { 0.0 });
            let chain = if limb.is_leg() { Some(self.legs.chain(side)) } else { self.arms[side].as_ref() };
            let Some(mut chain) = chain.filter(|_| rise > NEGLIGIBLE).cloned() else { continue };
            let places @ [root, _, end] = chain.joints().map(|joint| self.world[joint].translation);
            let goal = end + Vec3::Y * rise;
            let span = Softening::beyond(root.distance(end)).span(places, root.distance(goal));
            chain.place(&self.skeleton, local, goal, span);
        }
    }

    fn bend_toes(&mut self, local: &mut [Transform], side: usize, floor: f32) {
        let Some(toes) = self.skeleton.humanoid().get([LeftToes, RightToes][side]) else { return };
        let lowest = self.lowest(local);
        let (ball, ankle) = (self.world[toes].translation, self.world[self.legs.chain(side).joints()[2]].translation);
        let parts = self.hull.0.iter().filter(|part| part.region == TOES + side);
        let lengths = parts.map(|part| self.world[part.joint].translation.distance(ball) + part.reach);
        let Some(tips) = lengths.reduce(f32::max) else { return };
        // Toes lie on the floor, or on the level of the foot if that is to be lifted anyway.
        let floor = floor.min(lowest[Limb::LEGS[side] as usize].y);
        let forward = (ball - ankle).normalize_or_zero().with_y(0.0);
        let bend = ((floor - lowest[TOES + side].y).max(0.0) / tips.max(1e-6)).min(TOE_BEND);
        // Toes that point straight down have no way up.
        let axis = (3.0 * forward).clamp_length_max(1.0).cross(Vec3::Y);
        turn_joint(&self.skeleton, local, toes, rotation::exp(axis * bend));
    }
}
