//! Reads the layers of a `.tflite` file. Fields and operators go by their numbers in TensorFlow Lite's `schema.fbs`.

use std::collections::HashMap;

use super::flatbuffer::{FlatTable, numbers};
use super::layer::{ConvWeights, HALO, KernelWindow, LANES, NetLayer, NetOutput, Operation, TensorShape, blocks_of};

const ADD: usize = 0;
const CONCATENATION: usize = 2;
const CONV_2D: usize = 3;
const DEPTHWISE_CONV_2D: usize = 4;
const DEPTH_TO_SPACE: usize = 5;
const DEQUANTIZE: usize = 6;
const FULLY_CONNECTED: usize = 9;
const LOGISTIC: usize = 14;
const MAX_POOL_2D: usize = 17;
const RESHAPE: usize = 22;
const RESIZE_BILINEAR: usize = 23;
const PAD: usize = 34;
const MEAN: usize = 40;
const STRIDED_SLICE: usize = 45;
const PRELU: usize = 54;
const DENSIFY: usize = 124;

/// Far more than the largest tensor of any model that we run.
const MOST_VALUES: usize = 1 << 24;
const UNLIMITED: (f32, f32) = (f32::NEG_INFINITY, f32::INFINITY);

/// Where a network starts and ends in a model.
#[derive(Clone, Copy)]
pub(crate) enum Subgraph<'a> {
    /// From its input to these of its outputs, by their places.
    Outputs(&'a [usize]),
    /// From one of its tensors to others, by their numbers.
    Tensors(usize, &'a [usize]),
}

#[derive(Clone)]
struct Operator<'a> {
    code: usize,
    inputs: Vec<usize>,
    options: Option<FlatTable<'a>>,
}

struct GraphReader<'a> {
    tensors: Vec<FlatTable<'a>>,
    buffers: Vec<FlatTable<'a>>,
    /// By the tensor that each makes.
    operators: HashMap<usize, Operator<'a>>,
    /// Each tensor's layer, once it is read.
    known: HashMap<usize, usize>,
    layers: Vec<NetLayer>,
}

/// The layers between the `ends`, the input first. `None` if the file is damaged, or if those layers
/// use what the kernels lack.
pub(super) fn read(bytes: &[u8], ends: Subgraph) -> Option<(Vec<NetLayer>, Vec<NetOutput>)> {
    let model = FlatTable::root(bytes)?;
    let (codes, graph) = (model.tables(1)?, *model.tables(2)?.first()?);
    let mut operators = HashMap::new();
    for operator in graph.tables(3)? {
        let code = codes.get(operator.number(0).unwrap_or(0))?;
        let code = code.number(3).unwrap_or(0).max(code.byte(0).into());
        let (inputs, output) = (operator.numbers(1, 4)?, *operator.numbers(2, 4)?.first()?);
        // Operators are listed in the order in which they run, so this refuses a circle.
        if inputs.contains(&output) || operators.values().any(|earlier: &Operator| earlier.inputs.contains(&output)) {
            return None;
        }
        operators.insert(output, Operator { code, inputs, options: operator.table(4) });
    }
    let (input, outputs): (usize, Vec<usize>) = match ends {
        Subgraph::Outputs(wanted) => {
            let all = graph.numbers(2, 4)?;
            (*graph.numbers(1, 4)?.first()?, wanted.iter().map(|&at| all.get(at).copied()).collect::<Option<_>>()?)
        }
        Subgraph::Tensors(input, outputs) => (input, outputs.to_vec()),
    };
    let (tensors, buffers) = (graph.tables(0)?, model.tables(4)?);
    let mut reader =
        GraphReader { tensors, buffers, operators, known: HashMap::from([(input, 0)]), layers: Vec::new() };
    let shape = reader.shape(input)?;
    reader.layers.push(NetLayer { operation: Operation::Input, inputs: Vec::new(), shape, limits: UNLIMITED });
    let outputs = outputs.into_iter().map(|output| reader.output(output)).collect::<Option<_>>()?;
    Some((reader.layers, outputs))
}

fn limits(activation: u8) -> Option<(f32, f32)> {
    [UNLIMITED, (0.0, f32::INFINITY), (-1.0, 1.0), (0.0, 6.0)].get(usize::from(activation)).copied()
}

/// A half-precision number that is finite.
fn from_half(bytes: &[u8; 2]) -> f32 {
    /// The step between the halves that are too small to have an exponent.
    const LEAST: f32 = 1.0 / (1 << 24) as f32;
    let half = u32::from(u16::from_le_bytes(*bytes));
    let size = half & 0x7fff;
    let size = if size < 0x400 { (size as f32 * LEAST).to_bits() } else { (size << 13) + ((127 - 15) << 23) };
    f32::from_bits((half & 0x8000) << 16 | size)
}

impl<'a> GraphReader<'a> {
    fn dimensions(&self, tensor: usize) -> Option<[usize; 4]> {
        let dimensions = match self.tensors.get(tensor)?.numbers(0, 4)?[..] {
            [rows, channels] => [rows, 1, 1, channels],
            ref all => all.try_into().ok()?,
        };
        let count = dimensions.iter().try_fold(1, |count: usize, &side| count.checked_mul(side))?;
        (1..=MOST_VALUES).contains(&count).then_some(dimensions)
    }

    fn shape(&self, tensor: usize) -> Option<TensorShape> {
        let [batch, height, width, channels] = self.dimensions(tensor)?;
        (batch == 1).then_some(TensorShape { height, width, channels })
    }

    fn data(&self, tensor: usize) -> Option<&'a [u8]> {
        self.buffers.get(self.tensors.get(tensor)?.number(2)?)?.bytes(0)
    }

    /// The whole numbers that are one of an operator's inputs.
    fn integers(&self, operator: &Operator, input: usize) -> Option<Vec<usize>> {
        Some(numbers(self.data(*operator.inputs.get(input)?)?, 4))
    }

    /// The `count` values of a constant, however they are stored.
    fn constant(&self, tensor: usize, count: usize) -> Option<Vec<f32>> {
        if let Some(operator) = self.operators.get(&tensor) {
            let stored = operator.inputs.first().filter(|_| matches!(operator.code, DEQUANTIZE | DENSIFY))?;
            return self.constant(*stored, count);
        }
        let (table, data) = (self.tensors.get(tensor)?, self.data(tensor)?);
        let values: Vec<f32> = match table.byte(1) {
            0 => data.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect(),
            1 => data.as_chunks().0.iter().map(from_half).collect(),
            _ => return None,
        };
        let Some(sparsity) = table.table(6) else { return (values.len() == count).then_some(values) };

        // Compressed sparse rows, along the last dimension alone.
        let [.., length] = self.dimensions(tensor)?;
        let levels =
            sparsity.tables(2).filter(|_| sparsity.numbers(0, 4).is_some_and(|order| order == [0, 1, 2, 3]))?;
        let last = levels.get(3).filter(|_| levels.iter().map(|level| level.byte(0)).eq([0, 0, 0, 1]))?;
        let list =
            |field| last.table(field + 1)?.numbers(0, *[4, 2, 1].get(usize::from(last.byte(field).checked_sub(1)?))?);
        let (starts, columns, mut dense) = (list(2)?, list(4)?, vec![0.0; count]);
        for (row, span) in dense.chunks_mut(length).zip(starts.windows(2)) {
            for at in span[0]..span[1] {
                *row.get_mut(*columns.get(at)?)? = *values.get(at)?;
            }
        }
        Some(dense)
    }

    fn output(&mut self, tensor: usize) -> Option<NetOutput> {
        let operator = self.operators.get(&tensor)?.clone();
        match operator.code {
            RESHAPE => self.output(*operator.inputs.first()?),
            LOGISTIC => Some(NetOutput { layers: vec![self.layer(*operator.inputs.first()?)?], is_logistic: true }),
            // After a batch of one, the next axis is the outermost.
            CONCATENATION if operator.options?.number(0) == Some(1) => {
                operator.inputs.iter().try_fold(NetOutput::default(), |mut all, &input| {
                    all.layers.extend(self.output(input).filter(|part| !part.is_logistic)?.layers);
                    Some(all)
                })
            }
            _ => Some(NetOutput { layers: vec![self.layer(tensor)?], is_logistic: false }),
        }
    }

    /// The layer that a window slides over, and the window, which takes over any padding in between.
    fn window(&mut self, operator: &Operator, size: usize, to: TensorShape) -> Option<(usize, KernelWindow)> {
        let (options, mut tensor) = (operator.options?, *operator.inputs.first()?);
        let (from, stride) = (self.shape(tensor)?, options.number(1)?);
        let (is_plain, stride) =
            (options.number(2) == Some(stride), if to.height * to.width == 1 { 1 } else { stride });
        let is_same = options.byte(0) == 0;
        let span = |pixels: usize| (pixels - 1) * stride + size;
        let before = |to, from| if is_same { span(to).saturating_sub(from) / 2 } else { 0 };
        let (mut top, mut left) = (before(to.height, from.height), before(to.width, from.width));
        if let Some(pad) = self.operators.get(&tensor).filter(|maker| maker.code == PAD) {
            let [0, 0, above, _, beside, _, 0, 0] = self.integers(pad, 1)?[..] else {
                return None;
            };
            (tensor, top, left) = (pad.inputs[0], top + above, left + beside);
        }
        let layer = self.layer(tensor)?;
        let from = self.layers[layer].shape;
        let fits = |before, to, from| before <= HALO && before < size && span(to) <= before + from + HALO.min(size - 1);
        (is_plain && stride <= 2 && fits(top, to.height, from.height) && fits(left, to.width, from.width))
            .then_some((layer, KernelWindow { size, stride, top, left }))
    }

    fn filter(&mut self, operator: &Operator, shape: TensorShape) -> Option<NetLayer> {
        let ([_, weights, bias], options) = (<[usize; 3]>::try_from(&operator.inputs[..]).ok()?, operator.options?);
        let [outputs, size, across, channels] = self.dimensions(weights)?;
        let (input, window) = self.window(operator, size, shape)?;
        let activation = if operator.code == CONV_2D { 3 } else { 4 };
        let is_dilated = (1..=2).any(|later| options.number(activation + later).unwrap_or(1) != 1);
        if is_dilated || across != size || channels != self.layers[input].shape.channels {
            return None;
        }
        let weights = self.constant(weights, outputs * size * size * channels)?;
        let bias = self.constant(bias, shape.channels)?;
        let operation = match operator.code {
            CONV_2D if outputs == shape.channels => {
                Operation::Convolution(ConvWeights::convolution(window, channels, &weights, &bias))
            }
            DEPTHWISE_CONV_2D if outputs == 1 && channels == shape.channels && matches!(size, 3 | 5) => {
                Operation::Depthwise(ConvWeights::depthwise(window, &weights, &bias))
            }
            // A scale for each channel, which is the middle of a window of three.
            DEPTHWISE_CONV_2D if outputs == 1 && channels == shape.channels && size == 1 && window.stride == 1 => {
                let weights = [vec![0.0; 4 * channels], weights, vec![0.0; 4 * channels]].concat();
                let window = KernelWindow { size: 3, stride: 1, top: 1, left: 1 };
                Operation::Depthwise(ConvWeights::depthwise(window, &weights, &bias))
            }
            _ => return None,
        };
        Some(NetLayer { operation, inputs: vec![input], shape, limits: limits(options.byte(activation))? })
    }

    /// An operator with one input layer, no window and no activation.
    fn unary(&self, operator: &Operator, from: TensorShape, to: TensorShape) -> Option<Operation> {
        let keeps_pixels = TensorShape { channels: to.channels, ..from } == to;
        match operator.code {
            PAD if keeps_pixels && from.channels.is_multiple_of(LANES) => {
                let added = [0, 0, 0, 0, 0, 0, 0, to.channels.checked_sub(from.channels)?];
                (self.integers(operator, 1)? == added).then_some(Operation::Widen)
            }
            STRIDED_SLICE if keeps_pixels && to.channels.is_multiple_of(LANES) => {
                let (starts, strides) = (self.integers(operator, 1)?, self.integers(operator, 3)?);
                (starts == [0; 4] && strides == [1; 4]).then_some(Operation::Widen)
            }
            PRELU if from == to => {
                Some(Operation::Prelu(blocks_of(&self.constant(*operator.inputs.get(1)?, to.channels)?)))
            }
            MEAN if TensorShape { height: 1, width: 1, ..from } == to => Some(Operation::Mean),
            RESIZE_BILINEAR if from.channels == to.channels => {
                let options = operator.options?;
                (options.byte(2) == 0 && options.byte(3) == 1).then_some(Operation::Resize)
            }
            DEPTH_TO_SPACE if to.channels.is_multiple_of(LANES) => {
                let side = operator.options?.number(0).filter(|&side| from.height * side == to.height)?;
                let fits = from.width * side == to.width && from.channels == to.channels * side * side;
                fits.then_some(Operation::DepthToSpace(side))
            }
            _ => None,
        }
    }

    /// Reads the layer that makes `tensor`, after those that it needs.
    fn layer(&mut self, tensor: usize) -> Option<usize> {
        if let Some(&known) = self.known.get(&tensor) {
            return Some(known);
        }
        let (operator, shape) = (self.operators.get(&tensor)?.clone(), self.shape(tensor)?);
        let (first, options) = (*operator.inputs.first()?, operator.options);
        let from = self.shape(first)?;
        let plain = |operation, inputs, limits| NetLayer { operation, inputs, shape, limits };
        let layer = match operator.code {
            CONV_2D | DEPTHWISE_CONV_2D => self.filter(&operator, shape)?,
            FULLY_CONNECTED if from.height * from.width == 1 => {
                let weights = self.constant(*operator.inputs.get(1)?, shape.channels * from.channels)?;
                let bias = self.constant(*operator.inputs.get(2)?, shape.channels)?;
                let window = KernelWindow { size: 1, stride: 1, top: 0, left: 0 };
                let filter = ConvWeights::convolution(window, from.channels, &weights, &bias);
                let limits = limits(options.map_or(0, |options| options.byte(0)))?;
                plain(Operation::Convolution(filter), vec![self.layer(first)?], limits)
            }
            ADD if from == shape && self.shape(*operator.inputs.get(1)?)? == shape => {
                let inputs = vec![self.layer(first)?, self.layer(operator.inputs[1])?];
                plain(Operation::Add, inputs, limits(options?.byte(0))?)
            }
            MAX_POOL_2D if options?.number(3) == options?.number(4) && from.channels == shape.channels => {
                let (input, window) = self.window(&operator, options?.number(3)?, shape)?;
                // The halo's zeros would count as values.
                let is_inside = (shape.width - 1) * window.stride + window.size <= self.layers[input].shape.width;
                (is_inside && window.left + window.top == 0 && options?.byte(5) == 0).then_some(())?;
                plain(Operation::MaxPool(window), vec![input], UNLIMITED)
            }
            _ => plain(self.unary(&operator, from, shape)?, vec![self.layer(first)?], UNLIMITED),
        };
        self.known.insert(tensor, self.layers.len());
        self.layers.push(layer);
        Some(self.layers.len() - 1)
    }
}
