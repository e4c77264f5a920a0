//! Fits a prior: draws stretches of clean motion, corrupts them as sensors do, and learns to undo that.

mod corpus;
mod detector;
mod faults;
mod filler;
mod noise;
mod optimiser;
mod posing;
mod random;

use std::sync::Arc;

pub use corpus::Corpus;

use crate::weights::PriorWeights;
use crate::{Prior, PriorError};

/// The optimiser's steps for the detector and for each filler, at an effort of 1.
const STEPS: [f32; 3] = [12000.0, 30000.0, 30000.0];

/// How to fit a prior.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct FitOptions {
    /// How long to train, as a multiple of what the built-in prior had.
    pub effort: f32,
    /// A prior to go on from, which suits a few clips. With none, learning starts from nothing.
    pub start: Option<Prior>,
    /// Chooses the training samples.
    pub seed: u64,
}

impl Default for FitOptions {
    fn default() -> Self {
        Self { effort: 1.0, start: None, seed: 0 }
    }
}

/// Fits a prior, telling `progress` the share that is done, from any thread.
pub fn fit(corpus: &Corpus, options: &FitOptions, progress: &(dyn Fn(f32) + Sync)) -> Result<Prior, PriorError> {
    if corpus.is_empty() {
        return Err(PriorError::NoMotion);
    }
    let shares = std::sync::Mutex::new([0.0; 3]);
    let train = |part: usize| {
        fit_part(corpus, options, part, &mut |share| {
            if let Ok(mut shares) = shares.lock() {
                shares[part] = share;
                progress(shares.iter().sum::<f32>() / 3.0);
            }
        })
    };
    // Each network has its own thread and its own random numbers, so the result does not depend on their timing.
    let [detector, arms, legs] = std::thread::scope(|scope| {
        let threads = [0, 1, 2].map(|part| scope.spawn(move || train(part)));
        threads.map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    // The round trip rounds the weights as the file will.
    Prior::from_bytes(&Prior(Arc::new(PriorWeights { detector, fillers: [arms, legs] })).to_bytes())
}

/// The weights of the detector (0) or a filler (1, 2). `progress` is told the share done.
fn fit_part(corpus: &Corpus, options: &FitOptions, part: usize, progress: &mut dyn FnMut(f32)) -> Vec<f32> {
    let steps = ((STEPS[part] * options.effort) as usize).max(1);
    let (start, mut random) = (options.start.as_ref().map(|prior| &*prior.0), random::Random::new(options.seed, part));
    if part == 0 {
        return detector::train(corpus, start.map(|weights| &weights.detector[..]), steps, &mut random, progress);
    }
    let start = start.map(|weights| &weights.fillers[part - 1][..]);
    filler::train(corpus, part == 2, start, steps, &mut random, progress)
}
