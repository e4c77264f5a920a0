//! A fully connected layer.

use fearless_simd::{Level, dispatch};
use ndarray::linalg::general_mat_mul;
use ndarray::{ArrayView2, ArrayViewMut2};
use rand::Rng;
use rand_distr::{Distribution, StandardNormal};

/// One row of weights for each input, then a row of biases.
#[derive(Debug, Clone, Copy)]
pub struct Dense {
    start: usize,
    /// The width of a sample that goes in.
    pub inputs: usize,
    /// The width of one that comes out.
    pub outputs: usize,
}

const WHOLE_ROWS: &str = "a batch is a whole number of rows";

fn rows(values: &[f32], width: usize) -> ArrayView2<'_, f32> {
    ArrayView2::from_shape((values.len() / width, width), values).expect(WHOLE_ROWS)
}

/// Adds the product of two matrices to `sum`, which is laid out by rows.
fn add_product(left: ArrayView2<f32>, right: ArrayView2<f32>, sum: &mut [f32]) {
    let mut sum = ArrayViewMut2::from_shape((left.nrows(), right.ncols()), sum).expect(WHOLE_ROWS);
    general_mat_mul(1.0, &left, &right, 1.0, &mut sum);
}

impl Dense {
    /// The layer whose weights begin at `start`.
    pub const fn new(start: usize, inputs: usize, outputs: usize) -> Self {
        Self { start, inputs, outputs }
    }

    /// Where the next layer's weights start.
    pub const fn end(self) -> usize {
        self.start + (self.inputs + 1) * self.outputs
    }

    fn split(self, weights: &[f32]) -> (&[f32], &[f32]) {
        weights[self.start..self.end()].split_at(self.inputs * self.outputs)
    }

    pub(crate) fn bias(self, weights: &mut [f32]) -> &mut [f32] {
        &mut weights[self.end() - self.outputs..self.end()]
    }

    /// Random weights that pass on `gain` times the input's size.
    pub(crate) fn initialise(self, weights: &mut [f32], gain: f32, rng: &mut impl Rng) {
        for weight in &mut weights[self.start..self.end() - self.outputs] {
            let normal: f32 = StandardNormal.sample(rng);
            *weight = normal * gain / (self.inputs as f32).sqrt();
        }
    }

    /// One sample. Each output is summed in input order with no fused multiply, so every processor gives the same bits.
    pub fn apply(self, weights: &[f32], input: &[f32], output: &mut [f32]) {
        let (matrix, bias) = self.split(weights);
        output.copy_from_slice(bias);
        dispatch!(Level::new(), _simd => accumulate(matrix, input, output));
    }

    /// A batch, a sample to a row.
    pub fn forward(self, weights: &[f32], input: &[f32], output: &mut [f32]) {
        let (matrix, bias) = self.split(weights);
        output.chunks_exact_mut(self.outputs).for_each(|row| row.copy_from_slice(bias));
        add_product(rows(input, self.inputs), rows(matrix, self.outputs), output);
    }

    /// Adds a batch's share to the `gradient` of the weights, given the loss's `grad` at the outputs.
    pub(crate) fn learn(self, input: &[f32], grad: &[f32], gradient: &mut [f32]) {
        let (matrix, bias) = gradient[self.start..self.end()].split_at_mut(self.inputs * self.outputs);
        add_product(rows(input, self.inputs).t(), rows(grad, self.outputs), matrix);
        for row in grad.chunks_exact(self.outputs) {
            bias.iter_mut().zip(row).for_each(|(sum, value)| *sum += value);
        }
    }

    /// Adds to the loss's gradient at the inputs, given its `grad` at the outputs.
    pub(crate) fn backward(self, weights: &[f32], grad: &[f32], input_grad: &mut [f32]) {
        add_product(rows(grad, self.outputs), rows(self.split(weights).0, self.outputs).t(), input_grad);
    }
}

#[inline(always)]
fn accumulate(matrix: &[f32], input: &[f32], output: &mut [f32]) {
    for (row, &value) in matrix.chunks_exact(output.len()).zip(input) {
        // Rectified inputs are mostly zero.
        if value != 0.0 {
            output.iter_mut().zip(row).for_each(|(sum, weight)| *sum += value * weight);
        }
    }
}

/// Sets what is negative to zero.
pub fn relu(values: &mut [f32]) {
    values.iter_mut().for_each(|value| *value = value.max(0.0));
}

/// Takes `grad` back through a rectifier whose outputs were `values`.
pub(crate) fn relu_backward(values: &[f32], grad: &mut [f32]) {
    grad.iter_mut().zip(values).for_each(|(grad, &value)| *grad = if value > 0.0 { *grad } else { 0.0 });
}
