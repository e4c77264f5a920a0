//! The order in which a network's rows are computed, and the memory that holds them.
//!
//! A layer makes a band of rows just before the next one needs it, into a ring of rows. So the large early tensors
//! never exist whole, and what passes from layer to layer stays in the processor's cache.

use std::ops::Range;

use super::layer::NetLayer;

/// The pixels in a band: enough that a layer's weights are used many times once they are fetched.
const BAND_PIXELS: usize = 128;

pub(super) struct BandStep {
    pub layer: usize,
    pub rows: Range<usize>,
}

pub(super) struct Schedule {
    pub steps: Vec<BandStep>,
    /// For each layer, how many of its rows are kept.
    pub rings: Vec<usize>,
    /// For each layer, the buffer that holds them. Layers that are never alive together share one.
    pub homes: Vec<usize>,
    /// The length of each buffer, in blocks.
    pub buffers: Vec<usize>,
}

impl Schedule {
    pub fn new(layers: &[NetLayer], outputs: &[usize]) -> Self {
        let count = layers.len();
        let mut schedule =
            Self { steps: Vec::new(), rings: vec![0; count], homes: vec![0; count], buffers: Vec::new() };
        let mut done = vec![0; count];
        for &output in outputs {
            schedule.rings[output] = layers[output].shape.height;
            schedule.make(layers, output, layers[output].shape.height, &mut done);
        }
        schedule.share_buffers(layers, outputs);
        schedule
    }

    /// Adds the steps that bring `layer` up to row `end`.
    fn make(&mut self, layers: &[NetLayer], layer: usize, end: usize, done: &mut [usize]) {
        let NetLayer { shape, inputs, .. } = &layers[layer];
        while done[layer] < end {
            let rows = done[layer]..(done[layer] + BAND_PIXELS.div_ceil(shape.width)).min(shape.height);
            let reach = |input: usize| layers[layer].reach(&rows, layers[input].shape.height);
            for &input in inputs {
                self.make(layers, input, reach(input).end, done);
            }
            // Making one input may have taken the other further.
            for &input in inputs {
                self.rings[input] = self.rings[input].max(done[input] - reach(input).start);
            }
            self.rings[layer] = self.rings[layer].max(rows.len());
            done[layer] = rows.end;
            self.steps.push(BandStep { layer, rows });
        }
    }

    fn share_buffers(&mut self, layers: &[NetLayer], outputs: &[usize]) {
        let mut last_use = vec![0; layers.len()];
        for (at, step) in self.steps.iter().enumerate() {
            layers[step.layer].inputs.iter().chain([&step.layer]).for_each(|&used| last_use[used] = at);
        }
        outputs.iter().for_each(|&output| last_use[output] = usize::MAX);
        let mut busy_until: Vec<usize> = Vec::new();
        for (at, step) in self.steps.iter().enumerate().filter(|(_, step)| step.rows.start == 0) {
            let length = self.rings[step.layer] * layers[step.layer].shape.row_length();
            let free = (0..busy_until.len()).filter(|&buffer| busy_until[buffer] < at);
            let home = free.min_by_key(|&buffer| self.buffers[buffer].abs_diff(length)).unwrap_or_else(|| {
                busy_until.push(0);
                self.buffers.push(0);
                self.buffers.len() - 1
            });
            self.homes[step.layer] = home;
            self.buffers[home] = self.buffers[home].max(length);
            busy_until[home] = last_use[step.layer];
        }
    }
}
