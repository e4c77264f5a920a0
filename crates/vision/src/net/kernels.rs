//! Computes bands of rows with vector instructions.
//!
//! Everything under a `dispatch!` is inlined into it, and so compiled for each set of instructions.

#![allow(clippy::needless_range_loop, reason = "loops of constant length over arrays become registers")]

use std::ops::Range;

use fearless_simd::{Level, dispatch, f32x8, prelude::*};

use super::layer::{
    COLOURS, ConvWeights, HALO, KernelWindow, LANES, LaneBlock, NetLayer, Operation, TILE, TensorShape,
};
use super::layer::{lanes_read, neighbours, panels};

/// The kept rows of a tensor.
pub(super) struct RowRing<Blocks> {
    pub blocks: Blocks,
    pub shape: TensorShape,
    pub rows: usize,
}

type Source<'a> = RowRing<&'a [LaneBlock]>;
type Target<'a> = RowRing<&'a mut [LaneBlock]>;

impl<Blocks> RowRing<Blocks> {
    #[inline(always)]
    fn span(&self, y: usize) -> Range<usize> {
        let (length, at) = (self.shape.row_length(), if y < self.rows { y } else { y % self.rows });
        at * length..(at + 1) * length
    }
}

impl<'a> Source<'a> {
    #[inline(always)]
    pub fn row(&self, y: usize) -> &'a [LaneBlock] {
        &self.blocks[self.span(y)]
    }

    /// One block of each pixel of a row.
    #[inline(always)]
    pub fn run(&self, y: usize, block: usize) -> &'a [LaneBlock] {
        &self.row(y)[HALO + block * self.shape.pitch()..][..self.shape.width]
    }
}

impl Target<'_> {
    #[inline(always)]
    fn row_mut(&mut self, y: usize) -> &mut [LaneBlock] {
        let span = self.span(y);
        &mut self.blocks[span]
    }

    #[inline(always)]
    pub fn run_mut(&mut self, y: usize, block: usize) -> &mut [LaneBlock] {
        let shape = self.shape;
        &mut self.row_mut(y)[HALO + block * shape.pitch()..][..shape.width]
    }

    /// Clears what a last tile wrote past the edge, and what an earlier tensor left there.
    pub fn clear_halo(&mut self, y: usize) {
        let shape = self.shape;
        let (first, runs) = self.row_mut(y).split_at_mut(HALO);
        first.fill(LaneBlock::default());
        for run in runs.chunks_exact_mut(shape.pitch()).take(shape.blocks()) {
            run[shape.width..][..HALO].fill(LaneBlock::default());
            run[shape.pitch() - HALO..].fill(LaneBlock::default());
        }
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, block: &LaneBlock) -> f32x8<S> {
    f32x8::load_array_ref(simd, &block.0)
}

#[inline(always)]
fn store<S: Simd>(simd: S, value: f32x8<S>, limits: (f32, f32), block: &mut LaneBlock) {
    value.max(f32x8::splat(simd, limits.0)).min(f32x8::splat(simd, limits.1)).store_array(&mut block.0);
}

/// Computes `rows` of any layer but the input. A layer with one input has it twice.
pub(super) fn compute(level: Level, layer: &NetLayer, inputs: &[Source; 2], to: &mut Target, rows: Range<usize>) {
    let ([from, other], limits) = (inputs, layer.limits);
    match &layer.operation {
        Operation::Input => {}
        Operation::Convolution(filter) => {
            for panel in panels(layer.shape.blocks()) {
                let kernel = match panel.len() {
                    1 => convolution_for::<1>(filter.window, from.shape),
                    2 => convolution_for::<2>(filter.window, from.shape),
                    _ => convolution_for::<3>(filter.window, from.shape),
                };
                kernel(level, &Band { filter, limits, from, rows: rows.clone() }, panel.start, to);
            }
        }
        Operation::Depthwise(filter) => {
            let kernel = match (filter.window.size, filter.window.stride) {
                (3, 1) => depthwise::<3, 1>,
                (3, _) => depthwise::<3, 2>,
                (_, 1) => depthwise::<5, 1>,
                _ => depthwise::<5, 2>,
            };
            kernel(level, &Band { filter, limits, from, rows }, to);
        }
        Operation::Add => dispatch!(level, simd => {
            for y in rows {
                for ((sum, a), b) in to.row_mut(y).iter_mut().zip(from.row(y)).zip(other.row(y)) {
                    store(simd, load(simd, a) + load(simd, b), limits, sum);
                }
            }
        }),
        Operation::Prelu(slopes) => dispatch!(level, simd => {
            let zero = f32x8::splat(simd, 0.0);
            for y in rows {
                for (block, slope) in slopes.iter().enumerate() {
                    for (pixel, value) in to.run_mut(y, block).iter_mut().zip(from.run(y, block)) {
                        let value = load(simd, value);
                        (value.max(zero) + value.min(zero) * load(simd, slope)).store_array(&mut pixel.0);
                    }
                }
            }
        }),
        Operation::Mean => mean(from, to),
        Operation::Widen => rows.for_each(|y| widen(from, to, y)),
        Operation::MaxPool(window) => rows.for_each(|y| max_pool(*window, from, to, y)),
        Operation::Resize => dispatch!(level, simd => resize(simd, from, to, rows)),
        Operation::DepthToSpace(side) => rows.for_each(|y| depth_to_space(*side, from, to, y)),
    }
}

/// Rows to be made by a filter.
struct Band<'a> {
    filter: &'a ConvWeights,
    limits: (f32, f32),
    from: &'a Source<'a>,
    rows: Range<usize>,
}

fn convolution_for<const PANEL: usize>(
    window: KernelWindow,
    from: TensorShape,
) -> fn(Level, &Band, usize, &mut Target) {
    match (window.stride, lanes_read(from.channels)) {
        (1, LANES) if window.size == 1 && window.left + window.top == 0 => pointwise::<PANEL>,
        (1, LANES) => convolution::<PANEL, 1, LANES>,
        (1, _) => convolution::<PANEL, 1, COLOURS>,
        (_, LANES) => convolution::<PANEL, 2, LANES>,
        _ => convolution::<PANEL, 2, COLOURS>,
    }
}

type Sums<S, const PANEL: usize> = [[f32x8<S>; TILE]; PANEL];

#[inline(always)]
fn biased<S: Simd, const PANEL: usize>(simd: S, bias: &[LaneBlock]) -> Sums<S, PANEL> {
    let mut sums = [[f32x8::splat(simd, 0.0); TILE]; PANEL];
    for block in 0..PANEL {
        sums[block] = [load(simd, &bias[block]); TILE];
    }
    sums
}

/// Adds what one block of each of a tile's input pixels gives to a panel of output blocks.
#[inline(always)]
fn accumulate<S: Simd, const PANEL: usize, const STRIDE: usize>(
    simd: S,
    sums: &mut Sums<S, PANEL>,
    pixels: &[LaneBlock],
    weights: &[[LaneBlock; PANEL]],
) {
    let pixels = &pixels[..(TILE - 1) * STRIDE + 1];
    for lane in 0..weights.len().min(LANES) {
        let mut column = [f32x8::splat(simd, 0.0); PANEL];
        for block in 0..PANEL {
            column[block] = load(simd, &weights[lane][block]);
        }
        for x in 0..TILE {
            let value = f32x8::splat(simd, pixels[x * STRIDE].0[lane]);
            for block in 0..PANEL {
                sums[block][x] = value.mul_add(column[block], sums[block][x]);
            }
        }
    }
}

#[inline(always)]
fn store_tile<S: Simd, const N: usize>(simd: S, sums: [f32x8<S>; N], limits: (f32, f32), to: &mut [LaneBlock]) {
    let to = &mut to[..N];
    for x in 0..N {
        store(simd, sums[x], limits, &mut to[x]);
    }
}

/// A convolution of one pixel, for the `PANEL` output blocks from `first`. Most of a network's time is spent here.
fn pointwise<const PANEL: usize>(level: Level, band: &Band, first: usize, to: &mut Target) {
    let Band { filter, limits, from, .. } = *band;
    let (blocks, pitch, shape) = (from.shape.blocks(), from.shape.pitch(), to.shape);
    let weights = &filter.weights[first * blocks * LANES..].as_chunks::<PANEL>().0.as_chunks::<LANES>().0[..blocks];
    let bias = &filter.bias[first..][..PANEL];
    // If the compiler knew this number it would load weights early, and run out of registers.
    let lanes = std::hint::black_box(LANES).min(LANES);
    dispatch!(level, simd => for y in band.rows.clone() {
        let (input, output) = (from.row(y), &mut to.row_mut(y)[first * shape.pitch()..]);
        for x in (HALO..HALO + shape.width).step_by(TILE) {
            let mut sums = biased::<_, PANEL>(simd, bias);
            for (block, weights) in weights.iter().enumerate() {
                accumulate::<_, PANEL, 1>(simd, &mut sums, &input[x + block * pitch..], &weights[..lanes]);
            }
            for block in 0..PANEL {
                store_tile(simd, sums[block], limits, &mut output[x + block * shape.pitch()..]);
            }
        }
    });
}

fn convolution<const PANEL: usize, const STRIDE: usize, const READ: usize>(
    level: Level,
    band: &Band,
    first: usize,
    to: &mut Target,
) {
    let Band { filter, limits, from, .. } = *band;
    let (window, blocks, pitch, shape) = (filter.window, from.shape.blocks(), from.shape.pitch(), to.shape);
    let per_row = window.size * blocks;
    let weights = filter.weights[first * window.size * per_row * READ..].as_chunks::<PANEL>().0.as_chunks::<READ>().0;
    let (bias, mut taps) = (&filter.bias[first..][..PANEL], Vec::with_capacity(window.size * per_row));
    dispatch!(level, simd => for y in band.rows.clone() {
        let (rows, skipped) = window.rows(y, from.shape.height);
        taps.clear();
        for row in rows {
            for column in HALO - window.left..HALO - window.left + window.size {
                taps.extend((0..blocks).map(|block| &from.row(row)[column + block * pitch..]));
            }
        }
        let output = &mut to.row_mut(y)[HALO + first * shape.pitch()..];
        for x in (0..shape.width).step_by(TILE) {
            let mut sums = biased::<_, PANEL>(simd, bias);
            for (tap, weights) in taps.iter().zip(&weights[skipped * per_row..]) {
                accumulate::<_, PANEL, STRIDE>(simd, &mut sums, &tap[x * STRIDE..], weights);
            }
            for block in 0..PANEL {
                store_tile(simd, sums[block], limits, &mut output[x + block * shape.pitch()..]);
            }
        }
    });
}

/// One block of `N` pixels, whose windows start at `start` in each of `rows`.
#[inline(always)]
fn depthwise_tile<S: Simd, const SIZE: usize, const STRIDE: usize, const N: usize>(
    simd: S,
    rows: &[&[LaneBlock]],
    start: usize,
    weights: &[[LaneBlock; SIZE]],
    bias: &LaneBlock,
) -> [f32x8<S>; N] {
    let mut sums = [load(simd, bias); N];
    for (row, weights) in rows.iter().zip(weights) {
        let pixels = &row[start..][..(N - 1) * STRIDE + SIZE];
        for column in 0..SIZE {
            let weight = load(simd, &weights[column]);
            for x in 0..N {
                sums[x] = load(simd, &pixels[x * STRIDE + column]).mul_add(weight, sums[x]);
            }
        }
    }
    sums
}

fn depthwise<const SIZE: usize, const STRIDE: usize>(level: Level, band: &Band, to: &mut Target) {
    const WIDE: usize = 2 * TILE;
    let Band { filter, limits, from, .. } = *band;
    let (weights, shape) = (filter.weights.as_chunks::<SIZE>().0.as_chunks::<SIZE>().0, to.shape);
    let width = shape.width.next_multiple_of(TILE);
    dispatch!(level, simd => for y in band.rows.clone() {
        let (under, skipped) = filter.window.rows(y, from.shape.height);
        let mut rows: [&[LaneBlock]; SIZE] = [&[]; SIZE];
        rows.iter_mut().zip(under.clone()).for_each(|(row, y)| *row = from.row(y));
        let (rows, runs) = (&rows[..under.len()], to.row_mut(y)[HALO..].chunks_exact_mut(shape.pitch()));
        for (block, (run, (weights, bias))) in runs.zip(weights.iter().zip(&filter.bias)).enumerate() {
            let (mut start, weights) = (HALO - filter.window.left + block * from.shape.pitch(), &weights[skipped..]);
            let (tiles, rest) = run[..width].as_chunks_mut::<WIDE>();
            for tile in tiles {
                store_tile(simd, depthwise_tile::<_, SIZE, STRIDE, WIDE>(simd, rows, start, weights, bias), limits, tile);
                start += WIDE * STRIDE;
            }
            if !rest.is_empty() {
                store_tile(simd, depthwise_tile::<_, SIZE, STRIDE, TILE>(simd, rows, start, weights, bias), limits, rest);
            }
        }
    });
}

fn widen(from: &Source, to: &mut Target, y: usize) {
    (0..from.shape.blocks().min(to.shape.blocks()))
        .for_each(|block| to.run_mut(y, block).copy_from_slice(from.run(y, block)));
    (from.shape.blocks()..to.shape.blocks()).for_each(|block| to.run_mut(y, block).fill(LaneBlock::default()));
}

fn mean(from: &Source, to: &mut Target) {
    let count = (from.shape.height * from.shape.width) as f32;
    for block in 0..to.shape.blocks() {
        let pixels = (0..from.shape.height).flat_map(|y| from.run(y, block));
        let sum = pixels.fold([0.0; LANES], |sum, pixel| std::array::from_fn(|at| sum[at] + pixel.0[at]));
        to.run_mut(0, block)[0].0 = sum.map(|sum| sum / count);
    }
}

fn max_pool(window: KernelWindow, from: &Source, to: &mut Target, y: usize) {
    for block in 0..to.shape.blocks() {
        for (x, most) in to.run_mut(y, block).iter_mut().enumerate() {
            let under = |row| &from.run(row, block)[x * window.stride..][..window.size];
            let pixels = window.rows(y, from.shape.height).0.flat_map(under);
            most.0 = pixels.fold([f32::MIN; LANES], |most, pixel| std::array::from_fn(|at| most[at].max(pixel.0[at])));
        }
    }
}

#[inline(always)]
fn resize<S: Simd>(simd: S, from: &Source, to: &mut Target, rows: Range<usize>) {
    let columns: Vec<_> = (0..to.shape.width).map(|x| neighbours(x, to.shape.width, from.shape.width)).collect();
    for y in rows {
        let (above, below, down) = neighbours(y, to.shape.height, from.shape.height);
        for block in 0..to.shape.blocks() {
            let (above, below) = (from.run(above, block), from.run(below, block));
            for (pixel, &(left, right, across)) in to.run_mut(y, block).iter_mut().zip(&columns) {
                let upper = load(simd, &above[left]) * (1.0 - across) + load(simd, &above[right]) * across;
                let lower = load(simd, &below[left]) * (1.0 - across) + load(simd, &below[right]) * across;
                (upper * (1.0 - down) + lower * down).store_array(&mut pixel.0);
            }
        }
    }
}

fn depth_to_space(side: usize, from: &Source, to: &mut Target, y: usize) {
    let blocks = to.shape.blocks();
    for block in 0..blocks {
        for (x, pixel) in to.run_mut(y, block).iter_mut().enumerate() {
            *pixel = from.run(y / side, (y % side * side + x % side) * blocks + block)[x / side];
        }
    }
}
