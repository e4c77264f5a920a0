//! The layers of a network, and how their tensors lie in memory.

use std::ops::Range;

/// Channels to a [`LaneBlock`].
pub(crate) const LANES: usize = 8;
/// Kernels compute this many pixels of a row at once, or twice as many.
pub(super) const TILE: usize = 4;
/// Zeros on both sides of a row, in pixels, which spare the kernels a case for edges.
pub(super) const HALO: usize = 2;
/// The colours of an input, for which a convolution skips the other lanes.
pub(super) const COLOURS: usize = 3;

/// Eight channels of one pixel: a vector register's worth.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(crate) struct LaneBlock(pub [f32; LANES]);

/// A row holds the first block of every pixel, then the second, and so on, with a halo around each such run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct TensorShape {
    pub height: usize,
    pub width: usize,
    pub channels: usize,
}

impl TensorShape {
    pub fn values(self) -> usize {
        self.height * self.width * self.channels
    }

    pub fn blocks(self) -> usize {
        self.channels.div_ceil(LANES)
    }

    /// From one run of a row to the next, in blocks.
    pub fn pitch(self) -> usize {
        self.width.next_multiple_of(TILE) + HALO
    }

    /// In blocks, with room for a last tile to read past the end.
    pub fn row_length(self) -> usize {
        HALO + self.blocks() * self.pitch() + 2 * TILE
    }
}

/// The square of input pixels that an output pixel is made from.
#[derive(Debug, Clone, Copy)]
pub(super) struct KernelWindow {
    pub size: usize,
    pub stride: usize,
    /// Zeros above and to the left of the input, in pixels.
    pub top: usize,
    pub left: usize,
}

impl KernelWindow {
    /// The input rows under output row `y`, and the window's row that lies on the first of them.
    pub fn rows(self, y: usize, height: usize) -> (Range<usize>, usize) {
        let start = y * self.stride;
        let rows = start.saturating_sub(self.top)..(start + self.size - self.top).min(height);
        (rows, self.top.saturating_sub(start))
    }
}

/// Weights in the order in which their kernel reads them.
pub(super) struct ConvWeights {
    pub window: KernelWindow,
    pub weights: Vec<LaneBlock>,
    pub bias: Vec<LaneBlock>,
}

pub(super) fn blocks_of(values: &[f32]) -> Vec<LaneBlock> {
    let block = |values: &[f32]| LaneBlock(std::array::from_fn(|lane| values.get(lane).copied().unwrap_or(0.0)));
    values.chunks(LANES).map(block).collect()
}

/// The output blocks that a convolution computes together. Three by a tile fill the registers; one alone is slow.
pub(super) fn panels(blocks: usize) -> impl Iterator<Item = Range<usize>> {
    let count = blocks.div_ceil(3);
    (0..count).map(move |panel| panel * blocks / count..(panel + 1) * blocks / count)
}

/// The lanes of each input block that a convolution reads.
pub(super) fn lanes_read(channels: usize) -> usize {
    if channels == COLOURS { COLOURS } else { LANES }
}

impl ConvWeights {
    /// From weights by output channel, row, column and input channel.
    pub fn convolution(window: KernelWindow, channels: usize, weights: &[f32], bias: &[f32]) -> Self {
        let (taps, padded) = (window.size * window.size, channels.next_multiple_of(lanes_read(channels)));
        let mut packed = vec![LaneBlock::default(); bias.len().div_ceil(LANES) * taps * padded];
        for panel in panels(bias.len().div_ceil(LANES)) {
            let own = &mut packed[panel.start * taps * padded..];
            let outputs = weights.chunks(taps * channels).skip(panel.start * LANES).take(panel.len() * LANES);
            for (output, weights) in outputs.enumerate() {
                for (tap, weights) in weights.chunks(channels).enumerate() {
                    for (input, &weight) in weights.iter().enumerate() {
                        own[(tap * padded + input) * panel.len() + output / LANES].0[output % LANES] = weight;
                    }
                }
            }
        }
        Self { window, weights: packed, bias: blocks_of(bias) }
    }

    /// From weights by row, column and channel.
    pub fn depthwise(window: KernelWindow, weights: &[f32], bias: &[f32]) -> Self {
        let taps: Vec<_> = weights.chunks(bias.len()).map(blocks_of).collect();
        let bias = blocks_of(bias);
        let weights = (0..bias.len()).flat_map(|block| taps.iter().map(move |tap| tap[block])).collect();
        Self { window, weights, bias }
    }
}

pub(super) enum Operation {
    Input,
    Convolution(ConvWeights),
    Depthwise(ConvWeights),
    Add,
    /// Adds channels of zeros after the others, or drops the last ones.
    Widen,
    /// Multiplies what is negative by each channel's slope.
    Prelu(Vec<LaneBlock>),
    /// Of all the pixels.
    Mean,
    MaxPool(KernelWindow),
    /// Bilinear, between the pixels' centres.
    Resize,
    /// Spreads each pixel's channels over a square of this side.
    DepthToSpace(usize),
}

pub(super) struct NetLayer {
    pub operation: Operation,
    /// Earlier layers, all of one shape.
    pub inputs: Vec<usize>,
    pub shape: TensorShape,
    /// The least and the greatest value: its activation.
    pub limits: (f32, f32),
}

/// The two pixels, of `from`, between which pixel `at` of `to` lies, and the second one's share.
pub(super) fn neighbours(at: usize, to: usize, from: usize) -> (usize, usize, f32) {
    let place = ((at as f32 + 0.5) * from as f32 / to as f32 - 0.5).max(0.0);
    let first = place as usize;
    (first, (first + 1).min(from - 1), place - first as f32)
}

impl NetLayer {
    /// The rows of its inputs, which are `height` high, that it reads to make `rows`.
    pub fn reach(&self, rows: &Range<usize>, height: usize) -> Range<usize> {
        let of = |y| match &self.operation {
            Operation::Convolution(filter) | Operation::Depthwise(filter) => filter.window.rows(y, height).0,
            Operation::MaxPool(window) => window.rows(y, height).0,
            Operation::Resize => {
                let (first, second, _) = neighbours(y, self.shape.height, height);
                first..second + 1
            }
            Operation::DepthToSpace(side) => y / side..y / side + 1,
            Operation::Mean => 0..height,
            Operation::Input | Operation::Add | Operation::Widen | Operation::Prelu(_) => y..y + 1,
        };
        of(rows.start).start..of(rows.end - 1).end
    }
}

/// Layers whose values, one after another, make one of the network's outputs.
#[derive(Default)]
pub(super) struct NetOutput {
    pub layers: Vec<usize>,
    pub is_logistic: bool,
}
