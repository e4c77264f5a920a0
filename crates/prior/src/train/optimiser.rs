//! Adam with decoupled weight decay, a warm-up and a linear decline of the rate.

pub(super) struct Optimiser {
    pub gradient: Vec<f32>,
    mean: Vec<f32>,
    variance: Vec<f32>,
    rate: f32,
    decay: f32,
    steps: usize,
    done: usize,
    /// The running length of the gradient, to which a rare large one is cut.
    usual_length: f32,
}

impl Optimiser {
    /// A network that `resumes` from fitted weights takes gentler steps.
    pub fn new(size: usize, rate: f32, decay: f32, steps: usize, resumes: bool) -> Self {
        let (zeros, rate) = (vec![0.0; size], if resumes { rate / 5.0 } else { rate });
        Self {
            gradient: zeros.clone(),
            mean: zeros.clone(),
            variance: zeros,
            rate,
            decay,
            steps,
            done: 0,
            usual_length: f32::INFINITY,
        }
    }

    /// Applies the gradient and clears it.
    pub fn step(&mut self, weights: &mut [f32]) {
        self.done += 1;
        let rate = self.rate * (self.done as f32 / 100.0).min(1.0) * (1.01 - self.done as f32 / self.steps as f32);
        let chunks = self.gradient.as_chunks::<8>().0.iter();
        let squares = chunks.fold([0.0; 8], |sums, chunk| std::array::from_fn(|i| sums[i] + chunk[i] * chunk[i]));
        let length = squares.iter().sum::<f32>().sqrt();
        if !(length.is_finite() && length > 0.0) {
            return self.gradient.fill(0.0);
        }
        let clip = (1.5 * self.usual_length / length).min(1.0);
        self.usual_length = if self.done == 1 { length } else { 0.95 * self.usual_length + 0.05 * length * clip };
        let warm = |keep: f32| 1.0 - keep.powi(self.done.min(10_000) as i32);
        let (stride, shrink) = (rate * warm(0.99).sqrt() / warm(0.9), 1.0 - rate * self.decay);
        for (((weight, grad), mean), variance) in
            weights.iter_mut().zip(&mut self.gradient).zip(&mut self.mean).zip(&mut self.variance)
        {
            // The small constants keep an idle weight's moments out of the slow denormal range.
            let grad = std::mem::take(grad) * clip;
            *mean = 0.9 * *mean + 0.1 * grad + 1e-20;
            *variance = 0.99 * *variance + 0.01 * grad * grad + 1e-20;
            *weight = *weight * shrink - stride * *mean / (variance.sqrt() + 1e-8);
        }
    }
}
