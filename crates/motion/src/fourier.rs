//! The discrete Fourier transform of real values.

use realfft::RealFftPlanner;
pub use realfft::num_complex::Complex;

/// Keeps the plans of the lengths that it has met. Neither direction is normalised.
pub struct Fft(RealFftPlanner<f64>);

impl Default for Fft {
    // Inlining it would compile every algorithm of the library again in the caller's crate.
    #[inline(never)]
    fn default() -> Self {
        Self(RealFftPlanner::new())
    }
}

impl Fft {
    /// The coefficients from no cycles to one in every two values.
    pub fn forward(&mut self, mut values: Vec<f64>) -> Vec<Complex<f64>> {
        let plan = self.0.plan_fft_forward(values.len());
        let mut coefficients = plan.make_output_vec();
        // It fails only on buffers of another length.
        _ = plan.process(&mut values, &mut coefficients);
        coefficients
    }

    /// The `length` values that have these `length / 2 + 1` coefficients.
    pub fn inverse(&mut self, mut coefficients: Vec<Complex<f64>>, length: usize) -> Vec<f64> {
        let mut values = vec![0.0; length];
        // The other failure only says that it has dropped the imaginary parts which real values cannot have.
        _ = self.0.plan_fft_inverse(length).process(&mut coefficients, &mut values);
        values
    }
}
