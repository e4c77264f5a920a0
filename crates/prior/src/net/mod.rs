//! The two kinds of layer that the networks are made of. A layer only describes a stretch of a flat weight vector.

mod dense;
mod gru;

pub(crate) use dense::relu_backward;
pub use dense::{Dense, relu};
pub(crate) use gru::{Gru, GruTape};

/// The networks see 30 frames a second. Faster input is read at a stride.
pub(crate) const TICK: f32 = 1.0 / 30.0;

/// The probability of a logit.
#[inline]
pub fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}

/// Appends numbers to a network's input, which starts as zeros.
pub(crate) struct Inputs<'a>(std::slice::IterMut<'a, f32>);

impl<'a> Inputs<'a> {
    pub fn new(buffer: &'a mut [f32]) -> Self {
        Self(buffer.iter_mut())
    }

    /// What is not known counts as zero, and nothing can be large enough to swamp the rest.
    #[inline]
    pub fn push(&mut self, value: f32) {
        if let Some(slot) = self.0.next() {
            *slot = if value.is_nan() { 0.0 } else { value.clamp(-8.0, 8.0) };
        }
    }

    #[inline]
    pub fn flag(&mut self, value: bool) {
        self.push(f32::from(value));
    }

    #[inline]
    pub fn vector(&mut self, value: glam::Vec3) {
        value.to_array().into_iter().for_each(|component| self.push(component));
    }
}
