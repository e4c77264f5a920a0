//! The layers of the network, as `train/network.py` defines and saves them.

use std::sync::LazyLock;

use half::f16;
use posewright_prior::{Dense, relu, sigmoid};

use crate::estimate::OUTPUTS;
use crate::sighting::INPUTS;

pub(crate) const WIDTH: usize = 192;
pub(crate) const STATE: usize = 96;
const HIDDEN: usize = 320;
pub(crate) const FORWARD: usize = 3;
const BACKWARD: usize = 2;
/// The bytes of the file before its first layer, and of each layer before its weights.
const HEADERS: (usize, usize) = (20, 8);

pub(crate) type GruState = [f32; STATE];

/// A minimal gated recurrent unit, and a perceptron on its state and its input.
pub(crate) struct GruBlock {
    gate: Dense,
    mix: Dense,
    out: Dense,
}

pub(crate) struct Lifter {
    weights: Vec<f32>,
    pub embed: Dense,
    /// These run forward in time, and `live` reads them.
    pub forward: [GruBlock; FORWARD],
    pub live: Dense,
    /// These then run backward, and `offline` reads them.
    pub backward: [GruBlock; BACKWARD],
    pub offline: Dense,
}

pub(crate) static LIFTER: LazyLock<Lifter> = LazyLock::new(|| Lifter::read(include_bytes!("../lifter.weights")));

/// Room for the values inside a block, for some rows at a time.
#[derive(Debug, Clone, Default)]
pub(crate) struct Scratch {
    own: Vec<f32>,
    gates: Vec<f32>,
    joined: Vec<f32>,
    hidden: Vec<f32>,
}

impl Lifter {
    fn read(file: &[u8]) -> Self {
        let (mut weights, mut rest) = (Vec::new(), &file[HEADERS.0..]);
        let mut layer = |inputs: usize, outputs: usize| {
            let (layer, own);
            (own, rest) = rest[HEADERS.1..].split_at(2 * (inputs + 1) * outputs);
            layer = Dense::new(weights.len(), inputs, outputs);
            weights.extend(own.as_chunks().0.iter().map(|&bytes| f16::from_le_bytes(bytes).to_f32()));
            layer
        };
        let block = |layer: &mut dyn FnMut(usize, usize) -> Dense| GruBlock {
            gate: layer(WIDTH, 2 * STATE),
            mix: layer(WIDTH + STATE, HIDDEN),
            out: layer(HIDDEN, WIDTH),
        };
        let embed = layer(INPUTS, WIDTH);
        let (forward, live) = (std::array::from_fn(|_| block(&mut layer)), layer(WIDTH, OUTPUTS));
        let (backward, offline) = (std::array::from_fn(|_| block(&mut layer)), layer(WIDTH, OUTPUTS));
        Self { weights, embed, forward, live, backward, offline }
    }

    /// One row allocates nothing, and many are multiplied at once.
    pub fn apply(&self, layer: Dense, rows: &[f32], output: &mut Vec<f32>) {
        output.resize(rows.len() / layer.inputs * layer.outputs, 0.0);
        if rows.len() == layer.inputs {
            layer.apply(&self.weights, rows, output);
        } else {
            layer.forward(&self.weights, rows, output);
        }
    }

    /// The outputs of `head` for `rows`.
    pub fn read_out<'a>(&self, head: Dense, rows: &[f32], scratch: &'a mut Scratch) -> &'a [[f32; OUTPUTS]] {
        normalise(rows, &mut scratch.own);
        self.apply(head, &scratch.own, &mut scratch.hidden);
        scratch.hidden.as_chunks().0
    }

    /// Passes `rows` through `block`, taking them in the given `order`. For each, `recur` is given the row's number and
    /// the update of a state, and returns the row's state.
    pub fn pass(
        &self,
        block: &GruBlock,
        rows: &mut [f32],
        order: impl Iterator<Item = usize>,
        scratch: &mut Scratch,
        mut recur: impl FnMut(usize, &dyn Fn(Option<&GruState>) -> GruState) -> GruState,
    ) {
        let Scratch { own, gates, joined, hidden } = scratch;
        normalise(rows, own);
        self.apply(block.gate, own, gates);
        joined.resize(rows.len() / WIDTH * (WIDTH + STATE), 0.0);
        for row in order {
            let (gate, candidate) = gates[row * 2 * STATE..][..2 * STATE].split_at(STATE);
            let update = |before: Option<&GruState>| {
                let before = before.unwrap_or(&[0.0; STATE]);
                std::array::from_fn(|at| before[at] + sigmoid(gate[at]) * (candidate[at] - before[at]))
            };
            let (input, state) = joined[row * (WIDTH + STATE)..][..WIDTH + STATE].split_at_mut(WIDTH);
            input.copy_from_slice(&own[row * WIDTH..][..WIDTH]);
            state.copy_from_slice(&recur(row, &update));
        }
        self.apply(block.mix, joined, hidden);
        relu(hidden);
        self.apply(block.out, hidden, own);
        rows.iter_mut().zip(own).for_each(|(value, change)| *value += *change);
    }
}

/// Gives each row a root mean square of one.
fn normalise(rows: &[f32], output: &mut Vec<f32>) {
    output.clear();
    for row in rows.chunks_exact(WIDTH) {
        let scale = (row.iter().map(|value| value * value).sum::<f32>() / WIDTH as f32 + 1e-6).sqrt().recip();
        output.extend(row.iter().map(|value| value * scale));
    }
}
