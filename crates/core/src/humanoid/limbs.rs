//! Finding the arms and legs, by their names or else by their shape.

use glam::Vec3;

use super::body_tree::{BodyTree, best};
use super::names::Part;
use crate::{Axis, Limb};

/// How many joints from the trunk are searched for a limb's three. MakeHuman's wrist is the seventh.
const LONGEST_CHAIN: usize = 14;
/// Upper arm over forearm, and thigh over shin, in the usual rig.
const USUAL_RATIO: [f32; 2] = [1.15, 1.05];
/// Neither bone of a limb is more than this many times the other's length.
const WILDEST_RATIO: f32 = 4.0;
/// The cost of a bone that has a joint along it, on the scale of `name_fit`.
const SKIPPED_JOINT_COST: f32 = 0.5;
/// The same for a twist joint, and how near it lies to its even division of the bone, in bone lengths.
const TWIST_JOINT_COST: f32 = 0.05;
const TWIST_TOLERANCE: f32 = 0.02;
/// The cost of a limb that starts at the trunk's own joint, as only a clavicle or a pelvic bone does.
const MIDLINE_COST: f32 = 1.0;
/// The worth of a limb that is e times as long, which keeps fingers and toes from passing for one.
const SIZE_WORTH: f32 = 1.2;
/// The cost of a leg that leaves no joint for the toes, as most rigs have one.
const TOELESS_COST: f32 = 0.3;
/// The cost of a thigh that starts a leg's length from the trunk, which keeps a shin's two halves from passing for a leg.
const LOW_HIP_COST: f32 = 2.0;
/// The worth of a wrist that several fingers hang from.
const FINGERS_WORTH: f32 = 0.8;
/// Bones of opposite limbs differ in length by less than this share of the limb's.
const SYMMETRY_TOLERANCE: f32 = 0.08;
/// The cosine within which a nameless body's legs must continue its trunk at rest: 45 degrees.
const UPRIGHT: f32 = 0.7;
/// How many branches of one joint, and pairs of branches in all, are tried as limbs.
const BRANCHES_TRIED: usize = 8;

/// The shoulder, elbow and wrist, or the hip, knee and ankle.
pub(super) type LimbJoints = [usize; 3];
/// In the order of [`Limb::ALL`].
pub(super) type Limbs = [Option<LimbJoints>; 4];

/// How well a name suits each of a limb's joints, from -3 to 3.5. None if it speaks of no part of that limb.
fn name_fit(part: Part, leg: bool) -> Option<[f32; 3]> {
    const NO: f32 = -3.0;
    Some(match (part, leg) {
        (Part::Clavicle, false) | (Part::Toe, true) => [NO; 3],
        (Part::Shoulder, false) | (Part::Hip, true) => [1.5, NO, NO],
        (Part::UpperArm, false) | (Part::Thigh, true) => [3.0, NO, NO],
        (Part::Arm, false) | (Part::Leg, true) => [2.0, 2.0, 0.0],
        (Part::Forearm, false) | (Part::Shin, true) => [NO, 3.0, NO],
        (Part::Wrist, false) | (Part::Ankle, true) => [NO, NO, 3.5],
        (Part::Hand, false) | (Part::Foot, true) => [NO, NO, 2.5],
        _ => return None,
    })
}

/// The three joints of `chain` that make the best limb, by their names and the lengths between them.
fn pick(rig: &BodyTree, chain: &[usize], leg: bool) -> Option<LimbJoints> {
    let chain = &chain[..chain.len().min(LONGEST_CHAIN)];
    let named = |at: usize, slot: usize| {
        let part = rig.part(chain[at]);
        let fit = name_fit(part, leg).map_or(if part == Part::Unknown { 0.0 } else { -2.0 }, |fit| fit[slot]);
        // The second of `upperarm01` and `upperarm02` is a twist joint.
        let repeats = fit > 2.0 && at > 0 && rig.part(chain[at - 1]) == part;
        fit - if repeats { 1.5 } else { 0.0 }
    };
    let worth = |&[root, hinge, end]: &[usize; 3]| {
        let (upper, lower) = (rig.distance(chain[root], chain[hinge]), rig.distance(chain[hinge], chain[end]));
        let misfit = (upper / lower / USUAL_RATIO[usize::from(leg)]).ln().abs();
        if misfit > WILDEST_RATIO.ln() {
            return f32::NAN;
        }
        let skipped = skipping_cost(rig, &chain[root..=hinge]) + skipping_cost(rig, &chain[hinge..=end]);
        let from_trunk = rig.parent(chain[0]).map(|trunk| rig.distance(trunk, chain[root]));
        let on_midline = from_trunk.is_some_and(|distance| distance < 0.02 * upper);
        let shape = SIZE_WORTH * (upper + lower).ln() - misfit - skipped - if on_midline { MIDLINE_COST } else { 0.0 };
        let ends = if leg {
            let toeless = if end + 1 == chain.len() { TOELESS_COST } else { 0.0 };
            -toeless - LOW_HIP_COST * from_trunk.map_or(0.0, |distance| (distance / (upper + lower)).min(1.0))
        } else {
            let fingers = rig.children[chain[end]].iter().filter(|&&child| !rig.children[child].is_empty());
            if fingers.count() >= 4 { FINGERS_WORTH } else { 0.0 }
        };
        named(root, 0) + named(hinge, 1) + named(end, 2) + shape + ends
    };
    let count = chain.len();
    let triples = (0..count).flat_map(|a| (a + 1..count).flat_map(move |b| (b + 1..count).map(move |c| [a, b, c])));
    best(triples, worth).map(|picked| picked.map(|at| chain[at]))
}

/// The cost of taking these joints for one bone. Twist joints are placed to divide a bone evenly.
fn skipping_cost(rig: &BodyTree, bone: &[usize]) -> f32 {
    let parts = bone.len() - 1;
    let (from, to) = (rig.places[bone[0]], rig.places[bone[parts]]);
    let stray = |at: usize| rig.places[bone[at]].distance(from.lerp(to, at as f32 / parts as f32));
    let is_twists = (1..parts).all(|at| stray(at) < TWIST_TOLERANCE * from.distance(to));
    (parts - 1) as f32 * if is_twists { TWIST_JOINT_COST } else { SKIPPED_JOINT_COST }
}

/// Each limb lies on the way down the tree that names the most of its parts.
pub(super) fn by_name(rig: &BodyTree) -> Limbs {
    Limb::ALL.map(|limb| {
        let on_side = |joint: usize| rig.names[joint].side == Some(limb.side());
        let mut parts_so_far: Vec<Vec<Part>> = Vec::with_capacity(rig.names.len());
        for joint in 0..rig.names.len() {
            let mut parts = rig.parent(joint).map_or(Vec::new(), |parent| parts_so_far[parent].clone());
            let part = rig.part(joint);
            let vague = matches!(part, Part::Arm | Part::Leg) && parts.len() < 3;
            if on_side(joint) && name_fit(part, limb.is_leg()).is_some() && (vague || !parts.contains(&part)) {
                parts.push(part);
            }
            parts_so_far.push(parts);
        }
        let most = parts_so_far.iter().map(Vec::len).max().filter(|&most| most >= 2)?;
        let last_named = best((0..rig.names.len()).filter(|&joint| parts_so_far[joint].len() == most), |&joint| {
            let adds = rig.parent(joint).is_none_or(|parent| parts_so_far[parent].len() < most);
            if adds { rig.reach[joint] } else { f32::NAN }
        })?;
        let above = rig.path(None, last_named).into_iter().skip_while(|&joint| !on_side(joint));
        let chain: Vec<usize> = above.chain(rig.longest_way(last_named).skip(1)).collect();
        pick(rig, &chain, limb.is_leg())
    })
}

/// The one or two joints of a limb that has no more, as a toy figure's.
pub(super) fn stump(rig: &BodyTree, limb: Limb) -> Vec<usize> {
    let suits = |joint: usize, slot: usize| {
        let fit = name_fit(rig.part(joint), limb.is_leg());
        rig.names[joint].side == Some(limb.side()) && fit.is_some_and(|fit| fit[slot] >= 2.0)
    };
    let Some(root) = (0..rig.names.len()).find(|&joint| suits(joint, 0)) else { return Vec::new() };
    std::iter::once(root).chain(rig.below(root).into_iter().find(|&joint| suits(joint, 1))).collect()
}

/// Two branches of one joint that are alike.
struct Pair {
    fork: usize,
    chains: [Vec<usize>; 2],
}

fn pairs(rig: &BodyTree) -> Vec<Pair> {
    let mut pairs = Vec::new();
    for (fork, children) in rig.children.iter().enumerate().filter(|(_, children)| children.len() > 1) {
        let mut branches = children.clone();
        branches.sort_by(|&a, &b| rig.reach[b].total_cmp(&rig.reach[a]));
        let chains = branches.iter().map(|&branch| rig.longest_way(branch).take(LONGEST_CHAIN).collect::<Vec<_>>());
        let chains: Vec<_> = chains.filter(|chain| chain.len() >= 3).take(BRANCHES_TRIED).collect();
        for (at, a) in chains.iter().enumerate() {
            let alike = |b: &&Vec<usize>| {
                let differ = |(&x, &y): (&usize, &usize)| (rig.distance(fork, x) - rig.distance(fork, y)).abs();
                let same_branching =
                    a.iter().zip(*b).take(2).all(|(&x, &y)| rig.children[x].len() == rig.children[y].len());
                let tolerance = SYMMETRY_TOLERANCE * rig.reach[a[0]];
                same_branching && a.iter().zip(*b).take(5).map(differ).all(|difference| difference < tolerance)
            };
            pairs.extend(chains[at + 1..].iter().filter(alike).map(|b| Pair { fork, chains: [a.clone(), b.clone()] }));
        }
    }
    pairs.sort_by(|a, b| rig.reach[b.chains[0][0]].total_cmp(&rig.reach[a.chains[0][0]]));
    pairs.truncate(BRANCHES_TRIED);
    pairs
}

/// The longest two pairs of like branches that stand as a person's arms and legs do.
pub(super) fn by_shape(rig: &BodyTree) -> Option<Limbs> {
    let pairs = pairs(rig);
    pairs.iter().flat_map(|legs| pairs.iter().map(move |arms| (arms, legs))).find_map(|(arms, legs)| {
        let carries = |pair: &Pair, other: &Pair| {
            let holds =
                |start: usize| pair.chains.iter().any(|chain| chain[0] == start || rig.is_below(start, chain[0]));
            other.chains.iter().any(|chain| holds(chain[0]))
        };
        if carries(legs, arms) || carries(arms, legs) || rig.is_below(legs.fork, arms.fork) {
            return None;
        }
        let both = |pair: &Pair, leg| Some([pick(rig, &pair.chains[0], leg)?, pick(rig, &pair.chains[1], leg)?]);
        let (mut arms, mut legs) = (both(arms, false)?, both(legs, true)?);
        let [trunk, leg, _] = directions(rig, arms, legs);
        let side_by_side = |[a, b]: [LimbJoints; 2]| rig.distance(a[1], b[1]) > 0.05 * rig.distance(a[0], a[2]);
        if trunk.dot(leg) > -UPRIGHT || !side_by_side(arms) || !side_by_side(legs) {
            return None;
        }
        let left = trunk.cross(forward(rig, legs, trunk));
        for pair in [&mut arms, &mut legs] {
            if (rig.places[pair[0][1]] - rig.places[pair[1][1]]).dot(left) < 0.0 {
                pair.swap(0, 1);
            }
        }
        Some([arms[0], arms[1], legs[0], legs[1]].map(Some))
    })
}

/// The way the feet point; without feet, the usual front of a body with this `up`.
fn forward(rig: &BodyTree, legs: [LimbJoints; 2], up: Vec3) -> Vec3 {
    let foot =
        |[_, _, ankle]: LimbJoints| rig.places[rig.longest_way(ankle).last().unwrap_or(ankle)] - rig.places[ankle];
    let ahead = (foot(legs[0]) + foot(legs[1])).reject_from_normalized(up);
    let has_feet = ahead.length() > 0.05 * rig.distance(legs[0][0], legs[0][2]);
    if has_feet { ahead } else { Axis::nearest(up).to_y_up().inverse() * Vec3::Z }
}

/// At rest, the unit direction of the trunk, and the mean directions of the legs and of the arms.
fn directions(rig: &BodyTree, arms: [LimbJoints; 2], legs: [LimbJoints; 2]) -> [Vec3; 3] {
    let middle = |pair: [LimbJoints; 2], slot: usize| rig.places[pair[0][slot]].midpoint(rig.places[pair[1][slot]]);
    let along = |[root, _, end]: LimbJoints| (rig.places[end] - rig.places[root]).normalize_or_zero();
    let mean = |pair: [LimbJoints; 2]| along(pair[0]).midpoint(along(pair[1]));
    [(middle(arms, 0) - middle(legs, 0)).normalize_or_zero(), mean(legs), mean(arms)]
}

/// Whether all four limbs hang the same way from a level trunk, as a four-legged animal's do.
pub(super) fn on_all_fours(rig: &BodyTree, limbs: &Limbs) -> bool {
    let [Some(a), Some(b), Some(c), Some(d)] = *limbs else { return false };
    let [trunk, legs, arms] = directions(rig, [a, b], [c, d]);
    trunk.dot(legs).abs() < 0.6 && arms.dot(legs) > 0.6
}
