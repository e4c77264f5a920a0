//! Fits rigid bones to points by least squares.

use std::ops::AddAssign;

use glam::{Quat, Vec3, Vec3A};
use posewright_core::Landmark::{self, *};
use posewright_core::{Points, Segment, rotation};

use crate::body::{Proportions, carrier};
use crate::table::ByLandmark;

/// The most rounds of block coordinate descent. More change the result by under a tenth of a millimetre.
const SWEEPS: usize = 6;
/// A round that moves no joint by this many metres is the last.
const CONVERGED: f32 = 1e-4;
/// An ankle counts as this many points: a sensor's legs change length as they bend, and a foot must not pay for that.
const ANKLE_WEIGHT: f32 = 2.0;
/// A bone this long, in metres, holds its seen direction as firmly as one point holds its place; shorter bones hold
/// theirs more firmly, or they would swing widely to absorb small errors of the heavy parts that they carry.
const DIRECTION_REACH: f32 = 0.08;
/// How firmly, in points, the hips and chest keep to the line of the trunk, where their own points leave pitch open.
const TRUNK_PULL: f32 = 0.1;
/// Bones whose lengths vary by this many metres add one point to that, as the short lines of the hips then show little.
const TRUNK_NOISE: f32 = 0.012;

/// The short bones of the trunk, by their ends, and how far each usually turns from the first fit, in radians. A bone holds
/// that rest as firmly as a point's error is large beside such a turn, up to this many points. A point's error is this
/// many times the variation of a bone's length.
const USUAL_TURNS: [(Landmark, f32); 7] = [
    (Spine, 0.2),
    (LeftUpperLeg, 0.15),
    (RightUpperLeg, 0.15),
    (Chest, 0.15),
    (Head, 0.3),
    (LeftUpperArm, 0.2),
    (RightUpperArm, 0.2),
];
const MOST_DOUBT: f32 = 8.0;
const POINT_NOISE: f32 = 4.0;

const JOINTS: usize = Landmark::BODY.len();
/// The joint that carries each of the body's. The hips, which come first, carry themselves.
const CARRIERS: [Landmark; JOINTS] = {
    let (mut carriers, mut joint) = ([Hips; JOINTS], 0);
    while joint < JOINTS {
        if let Some(parent) = carrier(Landmark::BODY[joint]) {
            carriers[joint] = parent;
        }
        joint += 1;
    }
    carriers
};

/// The joints below the hips, level by level. Neighbours here do not wait on each other, so the processor overlaps them.
#[rustfmt::skip]
const BY_LEVEL: [Landmark; JOINTS - 1] = [
    Spine, LeftUpperLeg, RightUpperLeg, Chest, LeftLowerLeg, RightLowerLeg, Neck, LeftShoulder, RightShoulder, LeftFoot,
    RightFoot, LeftUpperArm, RightUpperArm, Head, LeftLowerArm, RightLowerArm, LeftToes, RightToes, LeftHand, RightHand,
];

/// A rigid pose, in the world.
pub(super) struct Fitted {
    pub root: Vec3,
    pub pelvis: Quat,
    pub chest: Quat,
    /// From each joint's parent to the joint.
    pub bones: ByLandmark<Vec3>,
}

pub(super) fn fit(points: &Points, body: &Proportions) -> Fitted {
    let offsets = &body.offsets;
    let trunk = Segment::Trunk.vector(points);
    let upright = |across: Segment| rotation::from_up_left(trunk, across.vector(points)).unwrap_or_default();
    let firmness = TRUNK_PULL + (body.noise / TRUNK_NOISE).powi(2).min(MOST_DOUBT);
    let pull = (Vec3::Y * (0.25 * body.size * firmness), trunk.normalize_or_zero() * (0.25 * body.size));
    let arm_root = |root: Landmark| offsets[root] + carrier(root).map_or(Vec3::ZERO, |clavicle| offsets[clavicle]);

    let hip_pairs = [Spine, LeftUpperLeg, RightUpperLeg].map(|joint| (offsets[joint], points[joint] - points[Hips]));
    let pelvis = rotation::best_fit(hip_pairs.into_iter().chain([pull]), upright(Segment::Pelvis));
    let arm_pairs = [LeftUpperArm, RightUpperArm].map(|joint| (arm_root(joint), points[joint] - points[Chest]));
    let neck_pair = (offsets[Neck], points[Neck] - points[Chest]);
    let chest = rotation::best_fit(arm_pairs.into_iter().chain([neck_pair, pull]), upright(Segment::Shoulders));

    let mut fit = BoneFit::new(points, body, pelvis, chest);
    for _ in 0..SWEEPS {
        if fit.sweep(body) < CONVERGED {
            break;
        }
    }
    let mut bones = ByLandmark::all(Vec3::ZERO);
    for (&joint, bone) in Landmark::BODY.iter().zip(fit.bones) {
        bones[joint] = bone.into();
    }
    Fitted { root: fit.root.into(), pelvis: fit.pelvis, chest, bones }
}

/// The pose that is being fitted, and what stays the same through the sweeps. Arrays are in the order of the body.
struct BoneFit {
    root: Vec3A,
    pelvis: Quat,
    bones: [Vec3A; JOINTS],
    targets: [Vec3A; JOINTS],
    weights: [f32; JOINTS],
    /// The weight of each joint with all that it carries.
    masses: [f32; JOINTS],
    lengths: [f32; JOINTS],
    /// Each bone as it was seen, times how firmly it holds that direction.
    holds: [Vec3A; JOINTS],
}

impl BoneFit {
    fn new(points: &Points, body: &Proportions, pelvis: Quat, chest: Quat) -> Self {
        let [mut bones, mut targets, mut holds] = [[Vec3A::ZERO; JOINTS]; 3];
        let [mut weights, mut lengths] = [[0.0; JOINTS]; 2];
        for (index, &joint) in Landmark::BODY.iter().enumerate() {
            let (parent, offset) = (CARRIERS[index], Vec3A::from(body.offsets[joint]));
            targets[index] = points[joint].into();
            // The clavicles ride on the chest and are no evidence of their own; nor is a toe that was not seen.
            if matches!(joint, LeftShoulder | RightShoulder) || !points.has(joint) {
                targets[index] = targets[parent.index()] + chest * offset;
            } else {
                weights[index] = match joint {
                    LeftFoot | RightFoot => ANKLE_WEIGHT,
                    LeftToes | RightToes => body.toe_belief,
                    _ => 1.0,
                };
            }
            lengths[index] = body.length(joint);
            bones[index] = match parent {
                Hips => pelvis * offset,
                Chest => chest * offset,
                _ => (targets[index] - targets[parent.index()]).normalize_or(Vec3A::Y) * lengths[index],
            };
            holds[index] = bones[index] * (DIRECTION_REACH * body.size / lengths[index].max(0.02)).powi(2);
            if let Some(&(_, usual)) = USUAL_TURNS.iter().find(|(bone, _)| *bone == joint) {
                let rest = match joint {
                    Spine | LeftUpperLeg | RightUpperLeg => pelvis,
                    Chest => pelvis.slerp(chest, 0.5),
                    _ => chest,
                } * offset;
                let doubt = (POINT_NOISE * body.noise / (usual * lengths[index]).max(1e-3)).powi(2).min(MOST_DOUBT);
                holds[index] += rest * doubt;
            }
        }
        Self { root: points[Hips].into(), pelvis, bones, targets, weights, masses: carried(weights), lengths, holds }
    }

    /// Turns each bone, root to leaf, to take up the mean miss of all that it carries. Gives the largest move along an axis.
    fn sweep(&mut self, body: &Proportions) -> f32 {
        let mut places = [self.root; JOINTS];
        for joint in 1..JOINTS {
            places[joint] = places[CARRIERS[joint].index()] + self.bones[joint];
        }
        let misses = carried(std::array::from_fn(|joint| (self.targets[joint] - places[joint]) * self.weights[joint]));
        let mut moved = [misses[0] / self.masses[0]; JOINTS];
        self.root += moved[0];
        // Where the bone that ends at `joint` would best point, scaled by how much that matters.
        let wish = |joint: usize, bone: Vec3A, moved_above: Vec3A| {
            (bone - moved_above) * self.masses[joint] + misses[joint] + self.holds[joint]
        };
        let pair =
            |child: Landmark| (body.offsets[child], wish(child.index(), self.bones[child.index()], moved[0]).into());
        self.pelvis = rotation::best_fit([pair(Spine), pair(LeftUpperLeg), pair(RightUpperLeg)], self.pelvis);
        for joint in BY_LEVEL.iter().map(|joint| joint.index()) {
            let (parent, before) = (CARRIERS[joint], self.bones[joint]);
            self.bones[joint] = match parent {
                Hips => self.pelvis * Vec3A::from(body.offsets[Landmark::BODY[joint]]),
                // The clavicles' roots are too close together to steer the chest, so it keeps its first fit.
                Chest => before,
                _ => {
                    let wish = wish(joint, before, moved[parent.index()]);
                    let length = wish.length();
                    if length > 0.0 { wish * (self.lengths[joint] / length) } else { before }
                }
            };
            moved[joint] = moved[parent.index()] + self.bones[joint] - before;
        }
        moved.iter().fold(Vec3A::ZERO, |most, moved| most.max(moved.abs())).max_element()
    }
}

/// Each joint's value plus those of all the joints below it.
fn carried<T: Copy + AddAssign>(mut values: [T; JOINTS]) -> [T; JOINTS] {
    for joint in (1..JOINTS).rev() {
        let own = values[joint];
        values[CARRIERS[joint].index()] += own;
    }
    values
}
