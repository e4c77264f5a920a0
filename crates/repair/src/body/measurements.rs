//! Repeated measurements of one thing.

use glam::Vec3;
use posewright_core::stats::{median, quantile};

/// A typical value and the robust deviation about it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Measured {
    pub value: f32,
    pub spread: f32,
}

/// Samples of one length or angle, up to a fixed number, and for a line the sum of its directions.
#[derive(Debug, Clone)]
pub(super) struct RobustSamples {
    samples: Vec<f32>,
    capacity: usize,
    pub direction: Vec3,
    /// The summary of the samples, until another is added.
    summary: Option<Measured>,
}

impl RobustSamples {
    pub fn new(capacity: usize) -> Self {
        Self { samples: Vec::with_capacity(capacity), capacity, direction: Vec3::ZERO, summary: None }
    }

    /// Whether the value was finite and there was room for it.
    pub fn add(&mut self, value: f32) -> bool {
        let wanted = value.is_finite() && self.samples.len() < self.capacity;
        if wanted {
            self.samples.push(value);
            self.summary = None;
        }
        wanted
    }

    /// Adds the line's length, and its direction with this weight.
    pub fn add_line(&mut self, line: Vec3, weight: f32) -> bool {
        let added = self.add(line.length());
        if added {
            self.direction += line.normalize_or_zero() * weight;
        }
        added
    }

    pub fn quantile(&mut self, share: f32) -> Option<f32> {
        quantile(&mut self.samples, share)
    }

    /// The median and the deviation about it.
    pub fn measured(&mut self, scratch: &mut Vec<f32>) -> Option<Measured> {
        if self.summary.is_none() {
            let value = median(&mut self.samples)?;
            scratch.clear();
            scratch.extend(self.samples.iter().map(|sample| (sample - value).abs()));
            self.summary = Some(Measured { value, spread: 1.4826 * median(scratch)? });
        }
        self.summary
    }
}
