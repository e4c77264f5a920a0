//! Seeded random draws.

use glam::Vec3;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64Mcg;

pub(super) struct Random(pub Pcg64Mcg);

impl Random {
    pub fn new(seed: u64, stream: usize) -> Self {
        Self(Pcg64Mcg::seed_from_u64(seed.wrapping_mul(8).wrapping_add(stream as u64)))
    }

    pub fn chance(&mut self, probability: f32) -> bool {
        self.0.random::<f32>() < probability
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.0.random_range(0..count.max(1))
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.0.random::<f32>()
    }

    /// Even in its logarithm.
    pub fn magnitude(&mut self, low: f32, high: f32) -> f32 {
        self.between(low.ln(), high.ln()).exp()
    }

    pub fn normal(&mut self) -> f32 {
        self.0.sample(StandardNormal)
    }

    /// An exponentially distributed wait, in frames.
    pub fn wait(&mut self, mean: f32) -> usize {
        (-mean * self.between(1e-6, 1.0).ln()) as usize
    }

    /// A log-normal run length, in frames.
    pub fn run(&mut self, median: f32, spread: f32) -> usize {
        (median * (spread * self.normal()).exp()).clamp(1.0, 150.0) as usize
    }

    /// Standard normal along each axis.
    pub fn vector(&mut self) -> Vec3 {
        Vec3::new(self.normal(), self.normal(), self.normal())
    }

    pub fn direction(&mut self) -> Vec3 {
        self.vector().normalize_or(Vec3::X)
    }

    /// One of `choices`, by weight.
    pub fn pick<T: Copy>(&mut self, choices: &[(T, f32)]) -> T {
        let mut left = self.between(0.0, choices.iter().map(|choice| choice.1).sum());
        let reached = choices.iter().find(|choice| {
            left -= choice.1;
            left <= 0.0
        });
        reached.unwrap_or(&choices[0]).0
    }
}

/// Smooth noise of unit variance along each axis.
pub(super) struct SmoothNoise {
    stages: [Vec3; 2],
    keep: f32,
}

impl SmoothNoise {
    /// Noise that changes over about this many `frames`.
    pub fn new(frames: f32, random: &mut Random) -> Self {
        let start = random.vector();
        Self { stages: [start * 1.3, start], keep: (-1.0 / frames).exp() }
    }

    pub fn next(&mut self, random: &mut Random) -> Vec3 {
        let keep = self.keep;
        let gain = ((1.0 + keep).powi(3) * (1.0 - keep) / (1.0 + keep * keep)).sqrt();
        self.stages[0] = self.stages[0] * keep + random.vector() * gain;
        self.stages[1] = self.stages[1] * keep + self.stages[0] * (1.0 - keep);
        self.stages[1]
    }
}
