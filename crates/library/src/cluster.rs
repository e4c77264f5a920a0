//! Ordering poses so that those under one node of the index are alike.

use std::array;

use crate::record::DIMENSIONS;

/// Poses in a leaf, and children of a node: one 256-bit vector of 16-bit lanes.
pub(crate) const FAN: usize = 16;
/// Poses that choose the direction of a cut.
const SAMPLE: usize = 128;
/// Rounds of two-means on that sample.
const ROUNDS: usize = 3;

type Direction = [i16; DIMENSIONS];

/// A pose on the index's grid.
#[derive(Clone, Copy)]
pub(crate) struct GridPose {
    pub coordinates: [u8; DIMENSIONS],
    pub frame: u32,
    /// How far along the direction of the current cut it lies.
    along: i32,
}

impl GridPose {
    pub(crate) fn new(coordinates: [u8; DIMENSIONS], frame: u32) -> Self {
        Self { coordinates, frame, along: 0 }
    }

    fn dot(&self, direction: &Direction) -> i32 {
        self.coordinates.iter().zip(direction).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum()
    }

    fn distance_squared(&self, other: &Self) -> i32 {
        self.coordinates.iter().zip(other.coordinates).map(|(&a, b)| (i32::from(a) - i32::from(b)).pow(2)).sum()
    }
}

/// Cuts the points in two again and again, always between whole subtrees.
pub(crate) fn arrange(points: &mut [GridPose]) {
    if points.len() <= FAN {
        return;
    }
    let subtree = FAN.pow((points.len() - 1).ilog(FAN));
    let (direction, share) = two_means(points);
    for point in points.iter_mut() {
        point.along = point.dot(&direction);
    }
    let subtrees = points.len().div_ceil(subtree);
    let cut = ((share * points.len() as f64 / subtree as f64).round() as usize).clamp(1, subtrees - 1) * subtree;
    points.select_nth_unstable_by_key(cut, |point| (point.along, point.frame));
    let (low, high) = points.split_at_mut(cut);
    arrange(low);
    arrange(high);
}

/// The direction from one cluster of the points to the other, and the share of the points in the first.
fn two_means(points: &[GridPose]) -> (Direction, f64) {
    let sample = || points.iter().step_by(points.len().div_ceil(SAMPLE));
    let furthest = |from: &GridPose| *sample().max_by_key(|point| point.distance_squared(from)).unwrap_or(from);
    let first = furthest(&points[0]);
    let mut centres = [first, furthest(&first)];
    let direction = |[low, high]: &[GridPose; 2]| -> Direction {
        array::from_fn(|at| i16::from(high.coordinates[at]) - i16::from(low.coordinates[at]))
    };
    let mut share = 0.5;
    for _ in 0..ROUNDS {
        let direction = direction(&centres);
        let middle = (centres[0].dot(&direction) + centres[1].dot(&direction)) / 2;
        let (mut sums, mut counts) = ([[0_u16; DIMENSIONS]; 2], [0_u16; 2]);
        for point in sample() {
            let side = usize::from(point.dot(&direction) > middle);
            counts[side] += 1;
            sums[side].iter_mut().zip(point.coordinates).for_each(|(sum, value)| *sum += u16::from(value));
        }
        if counts.contains(&0) {
            break;
        }
        for side in 0..2 {
            centres[side].coordinates = sums[side].map(|sum| (f32::from(sum) / f32::from(counts[side]) + 0.5) as u8);
        }
        share = f64::from(counts[0]) / f64::from(counts[0] + counts[1]);
    }
    (direction(&centres), share)
}
