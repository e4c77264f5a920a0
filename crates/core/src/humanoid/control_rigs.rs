//! The tree that a body would have, for rigs whose own tree serves an animator's controls instead.

use glam::Vec3;

use super::names::{Name, Part};
use crate::Joint;

/// Each joint that may be part of the body, with its parent's place in the list. Parents come first.
pub(super) fn of_body(joints: &[Joint], names: &[Name], places: &[Vec3]) -> Vec<(usize, Option<usize>)> {
    let parents = joints.iter().map(|joint| joint.parent).collect();
    let mut tree = Tree { names, parents, kept: vec![true; names.len()] };
    tree.keep_deforming(places);
    tree.attach_loose_ends();
    tree.in_order()
}

struct Tree<'a> {
    names: &'a [Name],
    parents: Vec<Option<usize>>,
    kept: Vec<bool>,
}

impl Tree<'_> {
    fn joints(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.names.len()).filter(|&joint| self.kept[joint])
    }

    fn ancestors(&self, joint: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.parents[joint], |&above| self.parents[above])
    }

    fn is(&self, joint: usize, parts: &[Part]) -> bool {
        !self.names[joint].is_end && parts.contains(&self.names[joint].part)
    }

    /// The joints on the side of `joint` that are named for one of `parts`.
    fn beside(&self, joint: usize, parts: &[Part]) -> impl DoubleEndedIterator<Item = usize> {
        self.joints().filter(move |&other| self.names[other].side == self.names[joint].side && self.is(other, parts))
    }

    fn attach(&mut self, joint: usize, carrier: Option<usize>) {
        if carrier.is_some_and(|carrier| carrier != joint && self.ancestors(carrier).all(|above| above != joint)) {
            self.parents[joint] = carrier;
        }
    }

    /// Rigify has several joints at each place. The skin follows its `DEF-` ones, which hang from the others in pieces.
    fn keep_deforming(&mut self, places: &[Vec3]) {
        let deforming =
            |parts: &[Part]| self.joints().find(|&joint| self.names[joint].deforms && self.is(joint, parts));
        let has_limbs = deforming(&[Part::Shin]).and(deforming(&[Part::Forearm])).is_some();
        let in_trunk = |joint: usize| self.names[joint].side.is_none() && self.is(joint, TRUNK);
        let trunk: Vec<usize> = self.joints().filter(|&joint| self.names[joint].deforms && in_trunk(joint)).collect();
        let (true, [base, .., top]) = (has_limbs, &trunk[..]) else { return };

        self.kept = self.names.iter().map(|name| name.deforms).collect();
        for joint in 0..self.names.len() {
            let kept_above = |parent: usize| if self.kept[parent] { Some(parent) } else { self.parents[parent] };
            self.parents[joint] = self.parents[joint].and_then(kept_above);
        }
        let height = |joint: usize| places[joint].dot(places[*top] - places[*base]);
        let pieces: Vec<usize> =
            self.joints().filter(|&joint| self.parents[joint].is_none() && joint != *base).collect();
        for piece in pieces {
            let in_limb = self.beside(piece, carriers(self.names[piece].part)).next_back();
            let lower = trunk.iter().copied().rfind(|&joint| height(joint) < height(piece));
            let on_trunk = lower.filter(|_| !self.is(piece, &[Part::Thigh, Part::Hip])).unwrap_or(*base);
            self.attach(piece, in_limb.or(Some(on_trunk)));
        }
    }

    /// A foot or hand that is its limb's IK target hangs from the root, and the limb ends at the shin or forearm.
    fn attach_loose_ends(&mut self) {
        for parts in [&[Part::Foot, Part::Ankle], &[Part::Hand, Part::Wrist]] {
            for side in crate::Side::BOTH.map(Some) {
                let ends = || self.joints().filter(|&joint| self.names[joint].side == side && self.is(joint, parts));
                let is_limb = |joint: usize| self.names[joint].side == side && self.is(joint, LIMB);
                let in_limb = |end: usize| self.ancestors(end).any(is_limb);
                let loose = ends().next().filter(|_| !ends().any(in_limb));
                if let Some(end) = loose {
                    let carrier = self.beside(end, carriers(parts[0])).next();
                    self.attach(end, carrier);
                }
            }
        }
    }

    /// The file's order, but for joints that now have to wait for their parent.
    fn in_order(&self) -> Vec<(usize, Option<usize>)> {
        let (mut order, mut place_of) = (Vec::new(), vec![None; self.names.len()]);
        for joint in self.joints() {
            let upward = std::iter::once(joint).chain(self.ancestors(joint));
            let waiting: Vec<usize> = upward.take_while(|&step| place_of[step].is_none()).collect();
            for &step in waiting.iter().rev() {
                place_of[step] = Some(order.len());
                order.push((step, self.parents[step].and_then(|parent| place_of[parent])));
            }
        }
        order
    }
}

const TRUNK: &[Part] = &[Part::Hip, Part::Spine, Part::Neck, Part::Head];
const LIMB: &[Part] = &[Part::UpperArm, Part::Arm, Part::Forearm, Part::Thigh, Part::Leg, Part::Shin];

/// What carries a part within its limb.
fn carriers(part: Part) -> &'static [Part] {
    match part {
        Part::UpperArm => &[Part::Shoulder, Part::Clavicle],
        Part::Forearm => &[Part::UpperArm],
        Part::Hand | Part::Wrist => &[Part::Forearm],
        Part::Finger(_) => &[Part::Hand],
        Part::Shin => &[Part::Thigh],
        Part::Foot | Part::Ankle => &[Part::Shin],
        Part::Toe => &[Part::Foot],
        _ => &[],
    }
}
