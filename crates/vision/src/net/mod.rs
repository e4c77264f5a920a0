//! Runs the convolutional networks of `.tflite` files on one thread.

mod flatbuffer;
mod kernels;
mod layer;
mod schedule;
#[cfg(test)]
mod tests;
mod tflite;

use fearless_simd::Level;

use kernels::RowRing;
pub(crate) use layer::{LANES, LaneBlock};
use layer::{NetLayer, NetOutput};
use schedule::{BandStep, Schedule};
pub(crate) use tflite::Subgraph;

/// A network's weights and the order of its work, which threads may share.
pub(crate) struct Network {
    layers: Vec<NetLayer>,
    outputs: Vec<NetOutput>,
    schedule: Schedule,
    level: Level,
}

/// The memory in which one thread runs one network.
#[derive(Default)]
pub(crate) struct Workspace {
    buffers: Vec<Vec<LaneBlock>>,
    outputs: Vec<Vec<f32>>,
}

pub(crate) fn logistic(value: f32) -> f32 {
    1.0 / (1.0 + (-value).exp())
}

impl Network {
    /// Reads what lies between the `ends`, and no more. `None` if the file is damaged or has other kinds of layer.
    pub fn read(tflite: &[u8], ends: Subgraph) -> Option<Self> {
        tflite::read(tflite, ends).map(|(layers, outputs)| Self::new(layers, outputs, Level::new()))
    }

    fn new(layers: Vec<NetLayer>, outputs: Vec<NetOutput>, level: Level) -> Self {
        let ends: Vec<usize> = outputs.iter().flat_map(|output| output.layers.clone()).collect();
        Self { schedule: Schedule::new(&layers, &ends), layers, outputs, level }
    }

    /// The input's width, in pixels.
    pub fn side(&self) -> usize {
        self.layers[0].shape.width
    }

    /// The number of values in each output.
    pub fn output_lengths(&self) -> Vec<usize> {
        let length = |output: &NetOutput| output.layers.iter().map(|&layer| self.layers[layer].shape.values()).sum();
        self.outputs.iter().map(length).collect()
    }

    fn ring<Blocks>(&self, layer: usize, blocks: Blocks) -> RowRing<Blocks> {
        RowRing { blocks, shape: self.layers[layer].shape, rows: self.schedule.rings[layer] }
    }

    /// Gives the outputs, by row, column and channel. `input` fills one block of a row's pixels when it is needed.
    pub fn run<'a>(
        &self,
        space: &'a mut Workspace,
        input: &mut dyn FnMut(usize, usize, &mut [LaneBlock]),
    ) -> &'a [Vec<f32>] {
        let Schedule { steps, homes, buffers: lengths, .. } = &self.schedule;
        let Workspace { buffers, outputs } = space;
        if buffers.is_empty() {
            *buffers = lengths.iter().map(|&length| vec![LaneBlock::default(); length]).collect();
            *outputs = self.output_lengths().into_iter().map(|length| vec![0.0; length]).collect();
        }
        for BandStep { layer, rows } in steps {
            let mut own = std::mem::take(&mut buffers[homes[*layer]]);
            let (mut to, inputs) = (self.ring(*layer, &mut own[..]), &self.layers[*layer].inputs);
            if let (Some(&first), Some(&last)) = (inputs.first(), inputs.last()) {
                let from = [first, last].map(|input| self.ring(input, &buffers[homes[input]][..]));
                kernels::compute(self.level, &self.layers[*layer], &from, &mut to, rows.clone());
            } else {
                for y in rows.clone() {
                    (0..to.shape.blocks()).for_each(|block| input(y, block, to.run_mut(y, block)));
                }
            }
            rows.clone().for_each(|y| to.clear_halo(y));
            buffers[homes[*layer]] = own;
        }
        for (output, values) in self.outputs.iter().zip(outputs.iter_mut()) {
            let rest = &mut values[..];
            output.layers.iter().fold(rest, |rest, &layer| unpack(&self.ring(layer, &buffers[homes[layer]][..]), rest));
            if output.is_logistic {
                values.iter_mut().for_each(|value| *value = logistic(*value));
            }
        }
        outputs
    }
}

/// Writes a whole tensor to the start of `values`, and gives the rest of them.
fn unpack<'a>(tensor: &RowRing<&[LaneBlock]>, values: &'a mut [f32]) -> &'a mut [f32] {
    let shape = tensor.shape;
    let (own, rest) = values.split_at_mut(shape.values());
    for (y, row) in own.chunks_exact_mut(shape.width * shape.channels).enumerate() {
        for block in 0..shape.blocks() {
            for (pixel, lanes) in row.chunks_exact_mut(shape.channels).zip(tensor.run(y, block)) {
                match &mut pixel[block * LANES..] {
                    whole if whole.len() >= LANES => whole[..LANES].copy_from_slice(&lanes.0),
                    last => last.copy_from_slice(&lanes.0[..last.len()]),
                }
            }
        }
    }
    rest
}
