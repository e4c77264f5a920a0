//! A gated recurrent unit (Cho et al. 2014), with an algebraic squashing function that vectorises.

use rand::Rng;

use super::Dense;

/// The width of the state.
const WIDTH: usize = 64;

#[inline(always)]
fn squash(value: f32) -> f32 {
    value / (1.0 + value * value).sqrt()
}

/// The derivative of `squash` where it gave `result`.
#[inline(always)]
fn squash_grad(result: f32) -> f32 {
    let rest = (1.0 - result * result).max(0.0);
    rest * rest.sqrt()
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Gru {
    /// Each gives the reset gate, the update gate and the candidate, in that order.
    from_input: Dense,
    from_state: Dense,
}

/// What a batch's forward pass leaves for its backward pass. Each is laid out by time, then sequence.
#[derive(Default)]
pub(crate) struct GruTape {
    pub states: Vec<f32>,
    earlier: Vec<f32>,
    gates: Vec<f32>,
    recurrent: Vec<f32>,
}

/// Advances `state`, and leaves the squashed gates in `gates`, which comes in as the input's share of them.
#[inline(always)]
fn advance(gates: &mut [f32], recurrent: &[f32], state: &mut [f32]) {
    let (gates, recurrent, state) = (&mut gates[..3 * WIDTH], &recurrent[..3 * WIDTH], &mut state[..WIDTH]);
    for i in 0..2 * WIDTH {
        gates[i] = squash(gates[i] + recurrent[i]);
    }
    for i in 0..WIDTH {
        gates[2 * WIDTH + i] = squash(gates[2 * WIDTH + i] + (0.5 + 0.5 * gates[i]) * recurrent[2 * WIDTH + i]);
        state[i] += (0.5 + 0.5 * gates[WIDTH + i]) * (gates[2 * WIDTH + i] - state[i]);
    }
}

impl Gru {
    pub const WIDTH: usize = WIDTH;

    pub const fn new(start: usize, inputs: usize) -> Self {
        let from_input = Dense::new(start, inputs, 3 * WIDTH);
        Self { from_input, from_state: Dense::new(from_input.end(), WIDTH, 3 * WIDTH) }
    }

    pub const fn end(self) -> usize {
        self.from_state.end()
    }

    pub fn initialise(self, weights: &mut [f32], rng: &mut impl Rng) {
        self.from_input.initialise(weights, 0.8, rng);
        self.from_state.initialise(weights, 0.7, rng);
        // Memories start out lasting from two frames to a few seconds.
        for (unit, bias) in self.from_input.bias(weights)[WIDTH..2 * WIDTH].iter_mut().enumerate() {
            *bias = -3.5 * unit as f32 / WIDTH as f32;
        }
    }

    pub fn step(self, weights: &[f32], input: &[f32], state: &mut [f32; WIDTH]) {
        let (mut gates, mut recurrent) = ([0.0; 3 * WIDTH], [0.0; 3 * WIDTH]);
        self.from_input.apply(weights, input, &mut gates);
        self.from_state.apply(weights, state, &mut recurrent);
        advance(&mut gates, &recurrent, state);
    }

    /// Runs `batch` sequences from a zero state, visiting their times in `order`.
    pub fn forward(self, weights: &[f32], input: &[f32], batch: usize, order: &[usize], tape: &mut GruTape) {
        let (narrow, wide) = (batch * WIDTH, batch * 3 * WIDTH);
        [&mut tape.states, &mut tape.earlier].into_iter().for_each(|values| values.resize(order.len() * narrow, 0.0));
        [&mut tape.gates, &mut tape.recurrent].into_iter().for_each(|values| values.resize(order.len() * wide, 0.0));
        self.from_input.forward(weights, input, &mut tape.gates);
        let mut state = vec![0.0; narrow];
        for &time in order {
            let gates = &mut tape.gates[time * wide..][..wide];
            let recurrent = &mut tape.recurrent[time * wide..][..wide];
            tape.earlier[time * narrow..][..narrow].copy_from_slice(&state);
            self.from_state.forward(weights, &state, recurrent);
            let rows = gates.chunks_exact_mut(3 * WIDTH).zip(recurrent.chunks_exact(3 * WIDTH));
            rows.zip(state.chunks_exact_mut(WIDTH))
                .for_each(|((gates, recurrent), state)| advance(gates, recurrent, state));
            tape.states[time * narrow..][..narrow].copy_from_slice(&state);
        }
    }

    /// Backpropagation through time. Overwrites the tape's gates with the loss's gradient at them.
    pub fn backward(self, weights: &[f32], grad: &[f32], order: &[usize], tape: &mut GruTape) {
        let narrow = grad.len() / order.len();
        let mut carried = vec![0.0; narrow];
        for &time in order.iter().rev() {
            for (row, carried) in carried.chunks_exact_mut(WIDTH).enumerate() {
                let at = time * narrow + row * WIDTH;
                let gates = &mut tape.gates[3 * at..][..3 * WIDTH];
                let recurrent = &mut tape.recurrent[3 * at..][..3 * WIDTH];
                let (grad, earlier) = (&grad[at..][..WIDTH], &tape.earlier[at..][..WIDTH]);
                for i in 0..WIDTH {
                    let (reset, update, candidate) = (gates[i], gates[WIDTH + i], gates[2 * WIDTH + i]);
                    let at_state = carried[i] + grad[i];
                    let at_candidate = at_state * (0.5 + 0.5 * update) * squash_grad(candidate);
                    let at_update = at_state * (candidate - earlier[i]) * 0.5 * squash_grad(update);
                    let at_reset = at_candidate * recurrent[2 * WIDTH + i] * 0.5 * squash_grad(reset);
                    (gates[i], gates[WIDTH + i], gates[2 * WIDTH + i]) = (at_reset, at_update, at_candidate);
                    (recurrent[i], recurrent[WIDTH + i]) = (at_reset, at_update);
                    recurrent[2 * WIDTH + i] = at_candidate * (0.5 + 0.5 * reset);
                    carried[i] = at_state * (0.5 - 0.5 * update);
                }
            }
            self.from_state.backward(weights, &tape.recurrent[3 * time * narrow..][..3 * narrow], &mut carried);
        }
    }

    /// After `backward`: adds to the weights' gradient and to the gradient at the inputs.
    pub fn learn(self, weights: &[f32], input: &[f32], tape: &GruTape, gradient: &mut [f32], input_grad: &mut [f32]) {
        self.from_state.learn(&tape.earlier, &tape.recurrent, gradient);
        self.from_input.learn(input, &tape.gates, gradient);
        self.from_input.backward(weights, &tape.gates, input_grad);
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn the_gradient_matches_finite_differences_and_steps_match_batches() {
        let (gru, mut rng, order) = (Gru::new(0, 4), rand_pcg::Pcg64Mcg::seed_from_u64(1), [2, 1, 0]);
        let mut weights = vec![0.0; gru.end()];
        gru.initialise(&mut weights, &mut rng);
        let input: Vec<f32> = (0..12).map(|_| rng.random_range(-1.0..1.0)).collect();
        let loss = |weights: &[f32]| {
            let mut state = [0.0; WIDTH];
            let each = |&time: &usize| {
                gru.step(weights, &input[4 * time..][..4], &mut state);
                state.iter().sum::<f32>()
            };
            order.iter().map(each).sum::<f32>()
        };
        let (mut tape, mut gradient) = (GruTape::default(), vec![0.0; gru.end()]);
        gru.forward(&weights, &input, 1, &order, &mut tape);
        assert!((tape.states.iter().sum::<f32>() - loss(&weights)).abs() < 1e-4);
        gru.backward(&weights, &[1.0; 3 * WIDTH], &order, &mut tape);
        gru.learn(&weights, &input, &tape, &mut gradient, &mut [0.0; 12]);
        for index in (0..gru.end()).step_by(97) {
            let nudged = |by: f32| {
                let mut weights = weights.clone();
                weights[index] += by;
                loss(&weights)
            };
            assert!(((nudged(0.01) - nudged(-0.01)) / 0.02 - gradient[index]).abs() < 2e-3, "{index}");
        }
    }
}
