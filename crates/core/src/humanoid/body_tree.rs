//! A skeleton as recognition sees it: a tree of places with hints for names.

use glam::Vec3;

use super::control_rigs;
use super::names::{self, Name, Part};
use crate::{Joint, Transform};

/// Its joints are numbered on their own, parents first.
pub(super) struct BodyTree {
    /// Each joint's index in the skeleton.
    pub source: Vec<usize>,
    parents: Vec<Option<usize>>,
    pub names: Vec<Name>,
    /// Each joint at rest, in the world.
    pub places: Vec<Vec3>,
    pub children: Vec<Vec<usize>>,
    /// The length of the longest way from each joint's parent, through it, to a leaf.
    pub reach: Vec<f32>,
}

impl BodyTree {
    pub fn new(joints: &[Joint], rest_world: &[Transform]) -> Self {
        let names = names::read(joints);
        let places: Vec<Vec3> = rest_world.iter().map(|joint| joint.translation).collect();
        let (source, parents): (Vec<_>, Vec<_>) = control_rigs::of_body(joints, &names, &places).into_iter().unzip();
        let (names, places): (Vec<_>, Vec<_>) = source.iter().map(|&joint| (names[joint], places[joint])).unzip();
        let mut children = vec![Vec::new(); source.len()];
        let mut reach = vec![0.0_f32; source.len()];
        for (joint, parent) in parents.iter().enumerate().rev() {
            if let Some(parent) = *parent {
                reach[joint] += places[joint].distance(places[parent]);
                children[parent].push(joint);
                reach[parent] = reach[parent].max(reach[joint]);
            }
        }
        children.iter_mut().for_each(|list| list.reverse());
        Self { source, parents, names, places, children, reach }
    }

    pub fn parent(&self, joint: usize) -> Option<usize> {
        self.parents[joint]
    }

    fn ancestors(&self, joint: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.parent(joint), |&above| self.parent(above))
    }

    /// The part that a joint is named after. A bone's end only borrows its parent's name.
    pub fn part(&self, joint: usize) -> Part {
        if self.names[joint].is_end { Part::Unknown } else { self.names[joint].part }
    }

    pub fn distance(&self, a: usize, b: usize) -> f32 {
        self.places[a].distance(self.places[b])
    }

    pub fn is_below(&self, joint: usize, above: usize) -> bool {
        self.ancestors(joint).any(|ancestor| ancestor == above)
    }

    /// The lowest joint that is, or carries, each of `a` and `b`.
    pub fn fork(&self, mut a: usize, mut b: usize) -> Option<usize> {
        while a != b {
            (a, b) = (a.min(b), self.parent(a.max(b))?);
        }
        Some(a)
    }

    /// The joints after `above` down to `joint`, which is included.
    pub fn path(&self, above: Option<usize>, joint: usize) -> Vec<usize> {
        let upward = std::iter::once(joint).chain(self.ancestors(joint));
        let mut path: Vec<usize> = upward.take_while(|&step| Some(step) != above).collect();
        path.reverse();
        path
    }

    /// Every joint below `joint`, the nearest in the tree first.
    pub fn below(&self, joint: usize) -> Vec<usize> {
        let mut found = self.children[joint].clone();
        let mut next = 0;
        while let Some(&joint) = found.get(next) {
            found.extend(&self.children[joint]);
            next += 1;
        }
        found
    }

    /// `joint` and those on the longest way from it to a leaf, by a helper only where there is no other.
    pub fn longest_way(&self, joint: usize) -> impl Iterator<Item = usize> {
        let worth = |&child: &usize| match self.names[child].part {
            Part::Helper => -1.0 / (1.0 + self.reach[child]),
            _ => self.reach[child],
        };
        std::iter::successors(Some(joint), move |&above| best(self.children[above].iter().copied(), worth))
    }
}

/// The first of `items` with the highest finite `worth`.
pub(super) fn best<T>(items: impl IntoIterator<Item = T>, mut worth: impl FnMut(&T) -> f32) -> Option<T> {
    let rated = items.into_iter().map(|item| (worth(&item), item)).filter(|(worth, _)| worth.is_finite());
    rated.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, item)| item)
}
