use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use super::layer::{ConvWeights, KernelWindow, Operation, TensorShape};
use super::*;
use crate::Model;
use crate::models::DETECTOR;

/// Values by row, column and channel.
#[derive(Clone)]
struct Plain {
    shape: TensorShape,
    values: Vec<f32>,
}

impl Plain {
    fn new(shape: TensorShape, mut value: impl FnMut(usize, usize, usize) -> f32) -> Self {
        let TensorShape { height, width, channels } = shape;
        let at = |at| value(at / channels / width, at / channels % width, at % channels);
        Self { shape, values: (0..height * width * channels).map(at).collect() }
    }

    /// Zero outside.
    fn at(&self, y: usize, x: usize, channel: usize) -> f32 {
        let TensorShape { height, width, channels } = self.shape;
        if y < height && x < width { self.values[(y * width + x) * channels + channel] } else { 0.0 }
    }

    fn under(&self, window: KernelWindow, y: usize, x: usize, channel: usize) -> impl Iterator<Item = f32> {
        let KernelWindow { size, stride, top, left } = window;
        let place = move |at: usize, tap: usize, before| (at * stride + tap).wrapping_sub(before);
        (0..size * size).map(move |tap| self.at(place(y, tap / size, top), place(x, tap % size, left), channel))
    }
}

/// A random layer on the last of `tensors`, and what it gives by the book.
fn random_layer(random: &mut Pcg32, tensors: &[Plain]) -> (NetLayer, Plain) {
    let (from, mut inputs) = (tensors.last().unwrap(), vec![tensors.len() - 1]);
    let TensorShape { height, width, channels } = from.shape;
    let (kind, stride) = (random.random_range(0..10), 1 + random.random_range(0..4) / 3);
    let size = if kind < 4 { [1, 1, 2, 3][kind] } else { [3, 5][kind % 2] };
    let window = KernelWindow { size, stride, top: random.random_range(0..=size / 2), left: size / 2 };
    let strided = TensorShape { height: height.div_ceil(stride), width: width.div_ceil(stride), channels };
    let outputs = if kind < 4 { [1, 3, 8, 13, 32, 39, 64][random.random_range(0..7)] } else { channels };
    let mut limits = [(f32::MIN, f32::MAX), (0.0, 6.0)][random.random_range(0..2)];
    let mut numbers = |count, scale: f32| (0..count).map(|_| random.random_range(-scale..scale)).collect::<Vec<f32>>();
    let (bias, taps) = (numbers(outputs, 1.0), size * size);
    let (operation, mut plain) = match kind {
        0..4 => {
            let weights = numbers(outputs * taps * channels, 2.0 / ((taps * channels) as f32).sqrt());
            let plain = Plain::new(TensorShape { channels: outputs, ..strided }, |y, x, output| {
                let terms =
                    (0..channels).flat_map(|input| from.under(window, y, x, input).zip((input..).step_by(channels)));
                bias[output] + terms.map(|(value, at)| value * weights[output * taps * channels + at]).sum::<f32>()
            });
            (Operation::Convolution(ConvWeights::convolution(window, channels, &weights, &bias)), plain)
        }
        7 if height.min(width) >= 2 => {
            let window = KernelWindow { size: 2, stride: 2, top: 0, left: 0 };
            let shape = TensorShape { height: height / 2, width: width / 2, channels };
            (
                Operation::MaxPool(window),
                Plain::new(shape, |y, x, at| from.under(window, y, x, at).fold(f32::MIN, f32::max)),
            )
        }
        8 | 9 if channels.is_multiple_of(32) => {
            let shape = TensorShape { height: 2 * height, width: 2 * width, channels: channels / 4 };
            let plain = Plain::new(shape, |y, x, at| from.at(y / 2, x / 2, (y % 2 * 2 + x % 2) * shape.channels + at));
            (Operation::DepthToSpace(2), plain)
        }
        8 if width < 24 => {
            // Doubling takes three parts of the nearest pixel and one of the next, on each axis.
            let pair =
                |at: usize, last: usize| [(at / 2, 0.75), ((at / 2 + 2 * (at % 2)).saturating_sub(1).min(last), 0.25)];
            let plain = Plain::new(TensorShape { height: 2 * height, width: 2 * width, channels }, |y, x, at| {
                let row =
                    |(y, share): (usize, f32)| pair(x, width - 1).map(|(x, part)| share * part * from.at(y, x, at));
                pair(y, height - 1).into_iter().flat_map(row).sum()
            });
            (Operation::Resize, plain)
        }
        6 | 9 => {
            inputs.push(tensors.iter().position(|earlier| earlier.shape == from.shape).unwrap());
            (Operation::Add, Plain::new(from.shape, |y, x, at| from.at(y, x, at) + tensors[inputs[1]].at(y, x, at)))
        }
        _ => {
            let weights = numbers(taps * channels, 2.0 / size as f32);
            let plain = Plain::new(strided, |y, x, at| {
                let terms = from.under(window, y, x, at).zip(weights[at..].iter().step_by(channels));
                bias[at] + terms.map(|(value, weight)| value * weight).sum::<f32>()
            });
            (Operation::Depthwise(ConvWeights::depthwise(window, &weights, &bias)), plain)
        }
    };
    if matches!(operation, Operation::MaxPool(_) | Operation::Resize | Operation::DepthToSpace(_)) {
        limits = (f32::MIN, f32::MAX);
    }
    plain.values.iter_mut().for_each(|value| *value = value.clamp(limits.0, limits.1));
    (NetLayer { operation, inputs, shape: plain.shape, limits }, plain)
}

fn run(network: &Network, space: &mut Workspace, input: &Plain) -> Vec<Vec<f32>> {
    let mut fill = |y, _, pixels: &mut [LaneBlock]| {
        for (x, pixel) in pixels.iter_mut().enumerate() {
            (0..3).for_each(|channel| pixel.0[channel] = input.at(y, x, channel));
        }
    };
    network.run(space, &mut fill).to_vec()
}

#[test]
fn random_networks_give_what_plain_loops_give() {
    for seed in 0..200 {
        let mut random = Pcg32::seed_from_u64(seed);
        let shape = TensorShape { height: random.random_range(1..40), width: random.random_range(1..40), channels: 3 };
        let mut tensors = vec![Plain::new(shape, |_, _, _| random.random())];
        let mut layers = vec![NetLayer { operation: Operation::Input, inputs: Vec::new(), shape, limits: (0.0, 1.0) }];
        for _ in 0..9 {
            let (layer, tensor) = random_layer(&mut random, &tensors);
            layers.push(layer);
            tensors.push(tensor);
        }
        let ends = [9, random.random_range(1..9)];
        let outputs = ends.map(|layer| NetOutput { layers: vec![layer], is_logistic: false });
        let network = Network::new(layers, outputs.into(), [Level::new(), Level::baseline()][seed as usize % 2]);
        // The second run meets what the first left in the buffers.
        let mut space = Workspace::default();
        run(&network, &mut space, &Plain::new(shape, |_, _, _| 9.0));
        for (found, end) in run(&network, &mut space, &tensors[0]).iter().zip(ends) {
            assert_eq!(found.len(), tensors[end].values.len());
            for (found, wanted) in found.iter().zip(&tensors[end].values) {
                assert!((found - wanted).abs() < 1e-4 * (1.0 + wanted.abs()), "seed {seed}: {found} for {wanted}");
            }
        }
    }
}

#[test]
fn the_models_give_what_litert_gives() {
    if let Err(absence) = crate::check_models() {
        return eprintln!("skipped: {absence}");
    }
    // Each output of LiteRT 2.4 for this picture, summed with the weights below.
    let cases: [(&[u8], &[usize], &[f64]); 4] = [
        (DETECTOR, &[0, 1], &[-2.7728, -2.8828]),
        (Model::Lite.bytes(), &[0, 3, 4], &[-23.2496, -0.1383, 0.1761]),
        (Model::Full.bytes(), &[0, 3, 4], &[-8.8035, 0.0665, 0.2345]),
        (Model::Heavy.bytes(), &[0, 3, 4], &[-14.662, 0.0567, -0.5646]),
    ];
    for (bytes, outputs, sums) in cases {
        let network = Network::read(bytes, Subgraph::Outputs(outputs)).unwrap();
        let stripes = |y, x, channel| ((x * (channel + 1) + y * (3 - channel) + x * y / 64) % 256) as f32 / 255.0;
        let picture = Plain::new(network.layers[0].shape, stripes);
        for (values, wanted) in run(&network, &mut Workspace::default(), &picture).iter().zip(sums) {
            let terms = (1..).zip(values).map(|(at, &value)| f64::from(at).sin() * f64::from(value));
            let found = terms.sum::<f64>() / (values.len() as f64).sqrt();
            assert!((found - wanted).abs() < 2e-4 * (1.0 + wanted.abs()), "{found} for {wanted}");
        }
    }
}

#[test]
fn a_cut_model_is_refused() {
    let whole = Model::Lite.bytes();
    for eighths in 0..8 {
        assert!(Network::read(&whole[..whole.len() * eighths / 8], Subgraph::Outputs(&[0])).is_none());
    }
}
