//! Exact nearest neighbours, by branch and bound.
//!
//! SIMD code estimates costs on the index's grid, sixteen boxes or poses at a time. A pose is passed over only when
//! its estimate is too high for rounding to explain. The rest are ranked by [`cost`] itself, so the answer does not
//! depend on the instruction set.

use fearless_simd::{Level, dispatch, f32x8, f32x16, prelude::*, u8x16, u16x16};
use glam::Vec3;
use posewright_core::Segment;

use crate::cluster::FAN;
use crate::index::{BoxTree, GRID, Leaf, MAX_LEVELS, Node, Row, to_grid};
use crate::record::decode_posture;
use crate::{Match, Query, cost};

/// The furthest that rounding moves a direction, in steps of the grid: half the diagonal of a cell, rounded up.
const CELL_RADIUS: f64 = 0.867;
/// A share that covers the rounding of a cost or an estimate, which takes under 20 operations of 6e-8 each.
const FLOAT_ERROR: f64 = 1e-5;

/// Fills `best` with the nearest frames in order, and returns how many there are.
pub(crate) fn run(level: Level, index: &BoxTree, query: &Query, hint: Option<usize>, best: &mut [Match]) -> usize {
    let probe = GridQuery::new(query);
    if probe.count == 0 || best.is_empty() {
        return 0;
    }
    best.fill(Match::NONE);
    let mut search = Search { index, query, probe: &probe, best, limit: f32::INFINITY };
    if let Some(hint) = hint {
        // Motion goes on, so the frames just after the last answer are as likely as that one.
        let k = search.best.len();
        (hint.saturating_sub(k / 2)..hint.saturating_add(k / 2 + 2)).for_each(|frame| search.offer(frame));
    }
    dispatch!(level, simd => search.descend(simd));
    best.partition_point(|found| *found != Match::NONE)
}

/// One segment of a query, on the grid.
#[derive(Clone, Copy, Default)]
struct SegmentTerm {
    /// Each coordinate in every lane.
    target: [[u8; FAN]; 3],
    /// The same, widened once instead of at every leaf.
    wide: [[u16; FAN]; 3],
    segment: usize,
    /// As a share of the query's greatest.
    weight: f32,
}

/// A query on the grid, and what it takes to compare an estimate with a cost.
#[derive(Default)]
struct GridQuery {
    terms: [SegmentTerm; Segment::COUNT],
    count: usize,
    /// The estimate that stands for a cost of 1.
    scale: f64,
    /// The cost that every pose has at least, from targets beyond the grid.
    floor: f64,
    /// The most by which the grid changes the root of an estimate.
    slack: f64,
}

impl GridQuery {
    fn new(query: &Query) -> Self {
        let greatest = query.terms().map(|(_, weight, _)| weight).fold(0.0, f32::max);
        let mut probe = Self { scale: f64::from(GRID * GRID) / f64::from(greatest), ..Self::default() };
        for (segment, weight, target) in query.terms() {
            let inside = target.clamp(Vec3::NEG_ONE, Vec3::ONE);
            let rounded = inside.to_array().map(to_grid);
            let moved = ((inside + 1.0) * GRID).distance(Vec3::from_array(rounded.map(f32::from)));
            let term = SegmentTerm {
                target: rounded.map(|value| [value; FAN]),
                wide: rounded.map(|value| [value.into(); FAN]),
                segment,
                weight: weight / greatest,
            };
            probe.floor += f64::from(weight) * target.as_dvec3().distance_squared(inside.as_dvec3());
            probe.slack += f64::from(term.weight) * (f64::from(moved) + CELL_RADIUS).powi(2);
            probe.terms[probe.count] = term;
            probe.count += 1;
        }
        probe.slack = probe.slack.sqrt();
        probe
    }

    /// The highest estimate that a pose of this cost can have, by the triangle inequality.
    fn limit(&self, cost: f32) -> f32 {
        let cost = f64::from(cost) * (1.0 + FLOAT_ERROR) + f64::from(f32::MIN_POSITIVE);
        let radius = ((cost - self.floor).max(0.0) * self.scale).sqrt() + self.slack;
        (radius * radius * (1.0 + FLOAT_ERROR)) as f32
    }

    /// Estimates for the poses of a leaf.
    #[inline(always)]
    fn poses<S: Simd>(&self, simd: S, leaf: &Leaf) -> f32x16<S> {
        let mut sum = f32x16::splat(simd, 0.0);
        for term in &self.terms[..self.count] {
            let [x, y, z] = &leaf.as_chunks().0[term.segment];
            let points = [u8x16::from_slice(simd, x), u8x16::from_slice(simd, y), u8x16::from_slice(simd, z)];
            sum = term.add_to(simd, sum, points);
        }
        sum
    }

    /// Estimates for the nearest point in the box of each child of a node.
    #[inline(always)]
    fn boxes<S: Simd>(&self, simd: S, node: &Node) -> f32x16<S> {
        let mut sum = f32x16::splat(simd, 0.0);
        for term in &self.terms[..self.count] {
            let rows = &node.as_chunks().0[term.segment];
            let points = [term.clamped(simd, rows, 0), term.clamped(simd, rows, 1), term.clamped(simd, rows, 2)];
            sum = term.add_to(simd, sum, points);
        }
        sum
    }
}

impl SegmentTerm {
    #[inline(always)]
    fn clamped<S: Simd>(&self, simd: S, rows: &[[u8; FAN]; 6], axis: usize) -> u8x16<S> {
        let (low, high) = (u8x16::from_slice(simd, &rows[2 * axis]), u8x16::from_slice(simd, &rows[2 * axis + 1]));
        u8x16::from_slice(simd, &self.target[axis]).max(low).min(high)
    }

    /// The difference wraps, but its square is below 2^16 and so comes out right.
    #[inline(always)]
    fn square<S: Simd>(&self, simd: S, values: u8x16<S>, axis: usize) -> u16x16<S> {
        let gap = widened(values) - u16x16::from_slice(simd, &self.wide[axis]);
        gap * gap
    }

    /// Adds this segment's share to sixteen estimates. Saturation can only lower one, which is safe.
    #[inline(always)]
    fn add_to<S: Simd>(&self, simd: S, sum: f32x16<S>, [x, y, z]: [u8x16<S>; 3]) -> f32x16<S> {
        let squares = self.square(simd, x, 0).saturating_add(self.square(simd, y, 1));
        let (low, high) = squares.saturating_add(self.square(simd, z, 2)).widen();
        let (low, high): (f32x8<S>, f32x8<S>) = (low.cast_signed().to_float(), high.cast_signed().to_float());
        low.combine(high).mul_add(self.weight, sum)
    }
}

#[inline(always)]
fn widened<S: Simd>(bytes: u8x16<S>) -> u16x16<S> {
    let (low, high) = bytes.widen();
    low.combine(high)
}

/// Starts to load rows into the cache. In a large library the search otherwise spends its time waiting for memory.
#[inline(always)]
#[allow(unused_variables, reason = "only x86-64 has a prefetch in safe Rust")]
fn prefetch<S: Simd>(simd: S, rows: &[Row]) {
    #[cfg(target_arch = "x86_64")]
    {
        fearless_simd::kernel!(
            fn lines(sse2: Sse2, rows: &[Row]) {
                use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
                const CACHE_LINE: usize = 64;
                for line in rows.as_flattened().chunks(CACHE_LINE) {
                    _mm_prefetch::<_MM_HINT_T0>(line.as_ptr().cast());
                }
            }
        );
        if let Some(sse2) = simd.level().as_sse2() {
            lines(sse2, rows);
        }
    }
}

/// A node or a leaf that is yet to be visited.
#[derive(Clone, Copy, Default)]
struct Pending {
    estimate: f32,
    level: u32,
    item: u32,
}

struct Search<'a> {
    index: &'a BoxTree<'a>,
    query: &'a Query,
    probe: &'a GridQuery,
    /// In order, with the empty places last.
    best: &'a mut [Match],
    /// Whatever has a higher estimate cannot enter `best`.
    limit: f32,
}

impl Search<'_> {
    /// Depth first, and the nearest child first.
    #[inline(always)]
    fn descend<S: Simd>(&mut self, simd: S) {
        let mut stack = [Pending::default(); FAN * MAX_LEVELS];
        stack[0].level = self.index.shape.root_level() as u32;
        let mut height = 1;
        while height > 0 {
            height -= 1;
            let Pending { estimate, level, item } = stack[height];
            if estimate > self.limit {
                continue;
            }
            if let Some(next) = stack[..height].last() {
                prefetch(simd, self.index.rows(next.level as usize, next.item as usize));
            }
            let (level, item) = (level as usize, item as usize);
            let estimates = match level {
                1 => self.probe.poses(simd, &self.index.leaves[item]),
                _ => self.probe.boxes(simd, self.index.node(level, item)),
            };
            let children = (1 << self.index.shape.child_count(level, item)) - 1;
            let mut lanes = estimates.simd_le(self.limit).to_bitmask() & children;
            let (estimates, siblings) = (estimates.to_array(), height);
            while lanes != 0 {
                let lane = lanes.trailing_zeros() as usize;
                lanes &= lanes - 1;
                let estimate = estimates[lane];
                if level == 1 {
                    if estimate <= self.limit {
                        self.offer(self.index.frame(item, lane));
                    }
                    continue;
                }
                let mut place = height;
                while place > siblings && stack[place - 1].estimate < estimate {
                    stack[place] = stack[place - 1];
                    place -= 1;
                }
                stack[place] = Pending { estimate, level: level as u32 - 1, item: (item * FAN + lane) as u32 };
                height += 1;
            }
        }
    }

    /// Ranks a frame by its true cost. One that does not exist, or is ranked already, changes nothing.
    fn offer(&mut self, frame: usize) {
        let Some(posture) = self.index.postures.get(frame) else { return };
        let found = Match { frame, cost: cost(self.query, &decode_posture(posture)) };
        let last = self.best.len() - 1;
        if found.rank(&self.best[last]).is_lt()
            && let Err(place) = self.best.binary_search_by(|other| other.rank(&found))
        {
            self.best.copy_within(place..last, place + 1);
            self.best[place] = found;
            self.limit = self.probe.limit(self.best[last].cost);
        }
    }
}

#[cfg(test)]
mod tests;
