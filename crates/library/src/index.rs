//! The search index: a tree of bounding boxes over postures rounded to one byte a coordinate.
//!
//! The tree is full but for its last branch, so its shape follows from the number of poses. It holds no links that
//! damage could turn into a cycle.

use std::array;

use crate::cluster::{self, FAN};
use crate::file::Section;
use crate::record::{DIMENSIONS, PostureBytes, decode_posture};

/// Levels of nodes that 2^32 poses need.
pub(crate) const MAX_LEVELS: usize = 7;
/// Steps of the grid in a coordinate of 1.
pub(crate) const GRID: f32 = 127.5;

/// One coordinate of every pose in a leaf, or of one corner of every child's box.
pub(crate) type Row = [u8; FAN];
pub(crate) type Leaf = [Row; DIMENSIONS];
/// For each coordinate, the children's least values and then their greatest.
pub(crate) type Node = [Row; 2 * DIMENSIONS];

/// The nearest line of the grid, on which -1 is 0 and 1 is 255.
#[inline]
pub(crate) fn to_grid(coordinate: f32) -> u8 {
    ((coordinate + 1.0) * GRID + 0.5) as u8
}

/// How many items each level has. Level 0 is the poses, level 1 the leaves, and the last the root node alone.
#[derive(Debug)]
pub(crate) struct TreeShape {
    counts: Vec<usize>,
    /// Where each level of nodes starts among all the nodes, and last how many there are.
    starts: Vec<usize>,
}

impl TreeShape {
    /// `None` if a library cannot have this many poses.
    pub(crate) fn of(pose_count: usize) -> Option<Self> {
        if !(1..u32::MAX as usize).contains(&pose_count) {
            return None;
        }
        let (mut counts, mut starts) = (vec![pose_count, pose_count.div_ceil(FAN)], vec![0; 3]);
        loop {
            let count = counts[counts.len() - 1].div_ceil(FAN);
            starts.push(starts[counts.len()] + count);
            counts.push(count);
            if count == 1 {
                return Some(Self { counts, starts });
            }
        }
    }

    pub(crate) fn pose_count(&self) -> usize {
        self.counts[0]
    }

    pub(crate) fn root_level(&self) -> usize {
        self.counts.len() - 1
    }

    /// How many children a leaf or a node has.
    #[inline]
    pub(crate) fn child_count(&self, level: usize, item: usize) -> usize {
        (self.counts[level - 1] - item * FAN).min(FAN)
    }

    /// In bytes.
    pub(crate) fn section_sizes(&self) -> [(Section, usize); 3] {
        [
            (Section::Order, self.pose_count() * size_of::<u32>()),
            (Section::Leaves, self.counts[1] * size_of::<Leaf>()),
            (Section::Boxes, self.starts[self.counts.len()] * size_of::<Node>()),
        ]
    }
}

/// A view of a library's sections, whose sizes fit the shape.
pub(crate) struct BoxTree<'a> {
    pub shape: &'a TreeShape,
    pub postures: &'a [PostureBytes],
    pub leaves: &'a [Leaf],
    order: &'a [[u8; 4]],
    nodes: &'a [Node],
}

impl<'a> BoxTree<'a> {
    pub(crate) fn new(shape: &'a TreeShape, bytes: impl Fn(Section) -> &'a [u8]) -> Self {
        Self {
            shape,
            postures: bytes(Section::Postures).as_chunks().0,
            leaves: bytes(Section::Leaves).as_chunks().0.as_chunks().0,
            order: bytes(Section::Order).as_chunks().0,
            nodes: bytes(Section::Boxes).as_chunks().0.as_chunks().0,
        }
    }

    #[inline]
    pub(crate) fn node(&self, level: usize, item: usize) -> &'a Node {
        &self.nodes[self.shape.starts[level] + item]
    }

    /// The contents of a leaf or a node.
    #[inline]
    pub(crate) fn rows(&self, level: usize, item: usize) -> &'a [Row] {
        if level == 1 { &self.leaves[item] } else { self.node(level, item) }
    }

    /// The frame in one lane of a leaf. In a damaged file it may not exist.
    #[inline]
    pub(crate) fn frame(&self, leaf: usize, lane: usize) -> usize {
        u32::from_le_bytes(self.order[leaf * FAN + lane]) as usize
    }
}

/// The sections of a new index.
pub(crate) struct Sections {
    pub order: Vec<[u8; 4]>,
    pub leaves: Vec<Leaf>,
    pub boxes: Vec<Node>,
}

/// Indexes at least one posture.
pub(crate) fn build(postures: &[PostureBytes]) -> Sections {
    let on_grid = |bytes| {
        let posture = decode_posture(bytes);
        array::from_fn(|dimension| to_grid(posture.0[dimension / 3][dimension % 3]))
    };
    let mut points: Vec<_> =
        postures.iter().zip(0..).map(|(p, frame)| cluster::GridPose::new(on_grid(p), frame)).collect();
    cluster::arrange(&mut points);

    let leaves: Vec<Leaf> =
        points.chunks(FAN).map(|poses| array::from_fn(|at| row(poses, |pose| pose.coordinates[at]))).collect();
    let mut level = parents(&leaves, |leaf, at| &leaf[at / 2]);
    let mut boxes = level.clone();
    while level.len() > 1 {
        level = parents(&level, |node, at| &node[at]);
        boxes.extend(&level);
    }
    Sections { order: points.iter().map(|point| point.frame.to_le_bytes()).collect(), leaves, boxes }
}

/// Spare lanes repeat the last item, so that they widen no box.
fn row<T>(items: &[T], value: impl Fn(&T) -> u8) -> Row {
    array::from_fn(|lane| value(&items[lane.min(items.len() - 1)]))
}

/// The nodes above `children`. `bounded` gives the row of a child that a row of its parent must bound.
fn parents<T>(children: &[T], bounded: impl Fn(&T, usize) -> &Row) -> Vec<Node> {
    let bound = |child: &T, at: usize| {
        let values = bounded(child, at).iter().copied();
        if at.is_multiple_of(2) { values.fold(u8::MAX, u8::min) } else { values.fold(0, u8::max) }
    };
    children.chunks(FAN).map(|family| array::from_fn(|at| row(family, |child| bound(child, at)))).collect()
}
