//! Recognising a humanoid. The limbs are found first; the trunk and the head are what joins and tops them.

use super::body_tree::{BodyTree, best};
use super::limbs;
use super::names::Part;
use super::{REQUIRED, fingers};
use crate::{HumanoidMap, Joint, Landmark, Limb, Side, Transform};

/// Joints nearer than this share of a limb's length are at one place. Exporters pad empty bones to about 0.002.
const SAME_PLACE: f32 = 0.015;
/// A joint that is not named a toe is the ball of the foot only this far from the ankle, in leg lengths.
const SHORTEST_FOOT: f32 = 0.06;

/// The most joints that a nameless neck is taken to have.
const LONGEST_NECK: usize = 3;

/// Up to three joints of each limb, from the trunk outwards, in the order of [`Limb::ALL`].
type Limbs = [Vec<usize>; 4];

pub(crate) fn recognise(all: &[Joint], rest_world: &[Transform]) -> HumanoidMap {
    let rig = BodyTree::new(all, rest_world);
    let mut limbs = limbs::by_name(&rig);
    if limbs.contains(&None) {
        limbs = limbs::by_shape(&rig).unwrap_or(limbs);
    }
    let mut joints = Limb::ALL.map(|limb| limbs[limb as usize].map_or_else(|| limbs::stump(&rig, limb), Vec::from));
    if limbs::on_all_fours(&rig, &limbs) {
        joints[..2].fill(Vec::new());
    }
    let found = map_body(&rig, &joints);

    let exact = |name: &str| Landmark::from_name(name).filter(|landmark| landmark.name() == name);
    let named = rig.source.iter().map(|&joint| &all[joint]).enumerate().rev();
    let ours: HumanoidMap = named.filter_map(|(index, joint)| Some((exact(&joint.name)?, index))).collect();
    let only_ours = all.iter().all(|joint| joint.is_end || exact(&joint.name).is_some());
    let map = if only_ours || REQUIRED.iter().all(|&landmark| ours.get(landmark).is_some()) {
        completed(&rig, ours, &found)
    } else {
        completed(&rig, found, &ours)
    };
    map.iter().map(|(landmark, joint)| (landmark, rig.source[joint])).collect()
}

/// `map` with those entries of `more` that it lacks and that have a place in its hierarchy.
fn completed(rig: &BodyTree, mut map: HumanoidMap, more: &HumanoidMap) -> HumanoidMap {
    for (landmark, joint) in more.iter() {
        let agrees = |(other, at): (Landmark, usize)| {
            let carries = |above: Landmark, below: Landmark| below.ancestors().any(|ancestor| ancestor == above);
            other != landmark
                && at != joint
                && (!carries(other, landmark) || rig.is_below(joint, at))
                && (!carries(landmark, other) || rig.is_below(at, joint))
        };
        if map.iter().all(agrees) {
            map.set(landmark, Some(joint));
        }
    }
    map
}

fn map_body(rig: &BodyTree, limbs: &Limbs) -> HumanoidMap {
    let mut map = HumanoidMap::default();
    let length = |limb: &Vec<usize>| limb.windows(2).map(|bone| rig.distance(bone[0], bone[1])).sum::<f32>();
    let size = limbs.iter().map(length).fold(0.0, f32::max);
    let fork = |[left, right]: [Limb; 2]| rig.fork(*limbs[left as usize].first()?, *limbs[right as usize].first()?);
    let (chest, pelvis) = (fork(Limb::ARMS), fork(Limb::LEGS));
    for (limb, joints) in Limb::ALL.into_iter().zip(limbs) {
        for (landmark, &joint) in limb.joints().into_iter().zip(joints) {
            map.set(landmark, Some(joint));
        }
        let &[root, hinge, end] = &joints[..] else { continue };
        if limb.is_leg() {
            map_toes(rig, limb.side(), end, size, &mut map);
        } else {
            let between = chest.map_or(Vec::new(), |chest| rig.path(Some(chest), root));
            let clavicle = between.into_iter().find(|&joint| joint != root && rig.part(joint) != Part::Helper);
            map.set(limb.side().of(Landmark::LeftShoulder), clavicle);
            fingers::map(rig, limb.side(), [root, hinge, end], &mut map);
        }
    }
    let base = pelvis.zip(chest).and_then(|(pelvis, chest)| rig.fork(pelvis, chest)).or(pelvis);
    let hips = find_hips(rig, base, chest);
    map.set(Landmark::Hips, hips);
    if let Some((hips, chest)) = hips.zip(chest).filter(|&(hips, chest)| hips == chest || rig.is_below(chest, hips)) {
        map_trunk(rig, hips, chest, limbs, SAME_PLACE * size, &mut map);
    }
    map
}

/// The `base` that carries legs and trunk alike, unless it or its parent is named the hips.
fn find_hips(rig: &BodyTree, base: Option<usize>, chest: Option<usize>) -> Option<usize> {
    let named = |&joint: &usize| rig.part(joint) == Part::Hip && rig.names[joint].side.is_none();
    match base {
        // 3ds Max hangs the thighs on the first joint of the spine.
        Some(base) => [Some(base), rig.parent(base)].into_iter().flatten().find(named).or(Some(base)),
        None => rig.path(None, chest?).into_iter().rfind(named),
    }
}

fn map_toes(rig: &BodyTree, side: Side, ankle: usize, size: f32, map: &mut HumanoidMap) {
    let named = |&joint: &usize| rig.part(joint) == Part::Toe && rig.distance(ankle, joint) > SAME_PLACE * size;
    let far = |&joint: &usize| rig.part(joint) != Part::Helper && rig.distance(ankle, joint) > SHORTEST_FOOT * size;
    let Some(toes) = rig.below(ankle).into_iter().find(named).or_else(|| rig.longest_way(ankle).find(far)) else {
        return;
    };
    let tip = |&joint: &usize| rig.names[joint].is_end && rig.distance(toes, joint) > SAME_PLACE * size;
    map.set(side.of(Landmark::LeftToes), Some(toes));
    map.set(side.of(Landmark::LeftToeTip), rig.longest_way(toes).find(tip));
}

/// Maps the spine, neck and head. `fork` carries both arms, and joints within `near` of each other are at one place.
fn map_trunk(rig: &BodyTree, hips: usize, fork: usize, limbs: &Limbs, near: f32, map: &mut HumanoidMap) {
    let apart = |joint: usize| rig.parent(joint).is_none_or(|parent| rig.distance(parent, joint) > near);
    let usable = |&joint: &usize| rig.part(joint) != Part::Helper && !rig.names[joint].is_end;
    let head = find_head(rig, hips, fork, limbs, apart);

    let mut back = rig.path(Some(hips), fork);
    // 3ds Max and Kinect rigs hang the arms on the neck.
    let neck_start = back.iter().position(|&joint| matches!(rig.part(joint), Part::Neck | Part::Head));
    let mut neck = back.split_off(neck_start.unwrap_or(back.len()));
    if let Some(head) = head {
        neck.extend(rig.path(rig.fork(head, fork), head));
    }
    neck.retain(|&joint| Some(joint) != head);
    // Character Creator's only neck joints are named as twists.
    if neck.iter().any(usable) {
        neck.retain(usable);
    }
    if neck.iter().any(|&joint| rig.part(joint) == Part::Neck) {
        neck.retain(|&joint| rig.part(joint) == Part::Neck);
    }
    map.set(Landmark::Neck, neck.iter().copied().find(|&joint| apart(joint)).or(neck.first().copied()));

    back.retain(|joint| usable(joint) && rig.part(*joint) != Part::Hip);
    if back.iter().any(|&joint| apart(joint)) {
        back.retain(|&joint| apart(joint));
    }
    if back.len() > 3 {
        back = vec![back[0], back[back.len() / 2], back[back.len() - 1]];
    }
    for (landmark, joint) in [Landmark::Spine, Landmark::Chest, Landmark::UpperChest].into_iter().zip(back) {
        map.set(landmark, Some(joint));
    }
    if let Some(head) = head {
        map_head(rig, head, near, map);
    }
}

/// The joint named so, or else one on the branch that leads farthest from the hips and is no limb.
fn find_head(rig: &BodyTree, hips: usize, fork: usize, limbs: &Limbs, apart: impl Fn(usize) -> bool) -> Option<usize> {
    let named = |&joint: &usize| rig.part(joint) == Part::Head && rig.names[joint].side.is_none();
    rig.below(fork).into_iter().find(named).or_else(|| rig.below(hips).into_iter().find(named)).or_else(|| {
        let no_limb = |&top: &usize| limbs.iter().flatten().all(|&joint| joint != top && !rig.is_below(joint, top));
        let up = rig.places[fork] - rig.places[hips];
        let height =
            |&top: &usize| rig.longest_way(top).map(|joint| rig.places[joint].dot(up)).fold(f32::MIN, f32::max);
        let top = best(rig.children[fork].iter().copied().filter(no_limb), height)?;
        // Rigify numbers its spine on through the neck, and the last is the head.
        let in_spine = |&joint: &usize| rig.part(joint) == Part::Spine;
        let last_of_spine = rig.below(top).into_iter().rfind(in_spine).filter(|_| in_spine(&top));
        let way: Vec<usize> = rig.longest_way(top).filter(|&joint| apart(joint) && !rig.names[joint].is_end).collect();
        let heads = || way.iter().copied().skip(1).take(LONGEST_NECK);
        let bears_a_face = heads().find(|&joint| rig.children[joint].len() > 1);
        let length = |&joint: &usize| rig.children[joint].first().map_or(0.0, |&child| rig.distance(joint, child));
        last_of_spine.or(bears_a_face).or(best(heads(), length)).or(way.first().copied())
    })
}

fn map_head(rig: &BodyTree, head: usize, near: f32, map: &mut HumanoidMap) {
    map.set(Landmark::Head, Some(head));
    let is_top =
        |&end: &usize| rig.names[end].is_end && rig.names[end].side.is_none() && rig.distance(head, end) > near;
    map.set(Landmark::HeadTop, rig.children[head].iter().copied().find(is_top));
    let face = rig.below(head);
    for (landmark, part) in
        [(Landmark::Jaw, Part::Jaw), (Landmark::LeftEye, Part::Eye), (Landmark::RightEye, Part::Eye)]
    {
        let named = |&joint: &usize| rig.part(joint) == part && rig.names[joint].side == landmark.side();
        map.set(landmark, face.iter().copied().find(named));
    }
}
