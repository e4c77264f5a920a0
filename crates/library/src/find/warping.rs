//! Subsequence time warping: the whole of a pattern against any part of a clip, with a limit on the slope.
//!
//! The clip streams past a frame at a time. Each cell carries the frame at which its path began, so no table is kept.

use std::array;

use fearless_simd::{Level, dispatch, f32x16, prelude::*};

use super::features::{FrameFeatures, WIDTH};

/// The most frames of one that may pass in one frame of the other.
const SLOPE_LIMIT: usize = 3;
/// Added to the cost of a pair of frames for each frame that one gains on the other. It settles where a match starts
/// and ends when the body is still there, and is too small to favour any speed.
const SLOPE_COST: f32 = 0.002;
const LANES: usize = 16;

/// A query, laid out to be compared with one frame sixteen rows at a time.
pub(super) struct WarpQuery {
    blocks: Vec<[[f32; LANES]; WIDTH]>,
    /// One for each row. They sum to 1.
    weights: Vec<f32>,
}

/// The cheapest path to a cell.
#[derive(Debug, Clone, Copy)]
pub(super) struct WarpPath {
    /// The weighted mean of the pairs' costs, once it is complete. Infinite if the slope allows no path.
    pub cost: f32,
    /// The clip's frame at which it begins.
    pub first: u32,
}

impl WarpQuery {
    /// `frames` is not empty.
    pub fn new(frames: &[&FrameFeatures]) -> Self {
        let total: f32 = frames.iter().map(|frame| frame.importance).sum();
        let block = |rows: &[&FrameFeatures]| {
            array::from_fn(|value| array::from_fn(|lane| rows.get(lane).map_or(0.0, |row| row.values[value])))
        };
        Self {
            blocks: frames.chunks(LANES).map(block).collect(),
            weights: frames.iter().map(|frame| frame.importance / total).collect(),
        }
    }

    pub fn rows(&self) -> usize {
        self.weights.len()
    }

    /// For each frame of `clip`, the best match that ends there. Empty if the clip is too short for any.
    pub fn endings(&self, clip: &[FrameFeatures]) -> Vec<WarpPath> {
        let rows = self.rows();
        if clip.len() <= (rows - 1).div_ceil(SLOPE_LIMIT) {
            return Vec::new();
        }
        // The latest column is first.
        let mut costs: [Vec<f32>; SLOPE_LIMIT] = array::from_fn(|_| vec![0.0; self.blocks.len() * LANES]);
        let mut paths: [Vec<WarpPath>; SLOPE_LIMIT + 1] =
            array::from_fn(|_| vec![WarpPath { cost: f32::INFINITY, first: 0 }; rows]);
        let (level, mut endings) = (Level::new(), Vec::with_capacity(clip.len()));
        for (column, frame) in clip.iter().enumerate() {
            costs.rotate_right(1);
            paths.rotate_right(1);
            dispatch!(level, simd => self.compare(simd, frame, &mut costs[0]));
            self.advance(column as u32, &costs, &mut paths);
            endings.push(paths[0][rows - 1]);
        }
        endings
    }

    /// Each lane adds in one order, with no fused operation, so every instruction set gives the same bits.
    #[inline(always)]
    fn compare<S: Simd>(&self, simd: S, frame: &FrameFeatures, costs: &mut [f32]) {
        for (block, costs) in self.blocks.iter().zip(costs.as_chunks_mut::<LANES>().0) {
            let mut sum = f32x16::splat(simd, 0.0);
            for (rows, &value) in block.iter().zip(&frame.values) {
                let gap = f32x16::from_slice(simd, rows) - f32x16::splat(simd, value);
                sum += gap * gap;
            }
            *costs = sum.into();
        }
    }

    /// Fills the latest column of `paths`. A row counts once, at the mean cost of the frames that it meets, so paths
    /// of every length can be compared.
    fn advance(&self, column: u32, costs: &[Vec<f32>; SLOPE_LIMIT], paths: &mut [Vec<WarpPath>; SLOPE_LIMIT + 1]) {
        let rows = self.rows();
        let [now, back_1, back_2, back_3] = paths.each_mut().map(|paths| &mut paths[..rows]);
        let [cost, cost_1, cost_2] = costs.each_ref().map(|costs| &costs[..rows]);
        now[0] = WarpPath { cost: self.weights[0] * cost[0], first: column };
        // What this column costs the two rows above, when they share it with this one.
        let (mut above_1, mut above_2) = (0.0, 0.0);
        for row in 1..rows {
            let (weight, here) = (self.weights[row], cost[row]);
            let step = |from: WarpPath, cost: f32| WarpPath { cost: from.cost + cost, first: from.first };
            let better = |a: WarpPath, b: WarpPath| if b.cost < a.cost { b } else { a };
            let mut best = step(back_1[row - 1], weight * here);
            best = better(best, step(back_2[row - 1], weight * ((here + cost_1[row]) * 0.5 + SLOPE_COST)));
            let mean = (here + cost_1[row] + cost_2[row]) * (1.0 / 3.0);
            best = better(best, step(back_3[row - 1], weight * (mean + 2.0 * SLOPE_COST)));
            let shared = weight * (here + SLOPE_COST);
            if row >= 2 {
                best = better(best, step(back_1[row - 2], shared + above_1));
            }
            if row >= 3 {
                best = better(best, step(back_1[row - 3], shared + above_1 + above_2 + 3.0 * weight * SLOPE_COST));
            }
            (now[row], above_1, above_2) = (best, shared, above_1);
        }
    }
}
