//! Says where an unknown limb points, from both edges of its gap and from the rest of the body over two seconds.
//!
//! The answer is the limb's plain continuation, plus a mix of hints such as its speed at each edge and what its
//! opposite does, plus a free correction. The hints carry over to poses that the training clips never showed.

mod features;
mod track;

pub(crate) use features::{FEATURES, FillerInput, HINTS, LeftMirror};
use glam::Vec3;
use posewright_core::{Limb, Segment};
pub use track::{PostureTrack, TrackFrame};

use crate::Prior;
use crate::net::{Dense, relu};

pub(crate) const WIDTHS: [usize; 2] = [320, 224];
/// For each segment: a correction, a share for each hint, and the logarithm of the expected error.
pub(crate) const PER_SEGMENT: usize = 3 + HINTS + 1;
pub(crate) const OUTPUTS: usize = 3 * PER_SEGMENT;
/// Outputs are scaled down by this, which makes their learning as fine as the hidden layers'.
pub(crate) const OUTPUT_GAIN: f32 = 0.3;

pub(crate) const LAYERS: [Dense; 3] = {
    let first = Dense::new(0, FEATURES, WIDTHS[0]);
    let second = Dense::new(first.end(), WIDTHS[0], WIDTHS[1]);
    [first, second, Dense::new(second.end(), WIDTHS[1], OUTPUTS)]
};
/// The number of weights.
pub(crate) const SIZE: usize = LAYERS[2].end();

/// Where a segment probably points.
#[derive(Debug, Clone, Copy, Default)]
pub struct Guess {
    /// Of unit length, in the space of the track's step.
    pub direction: Vec3,
    /// How far off that usually is, in radians.
    pub error: f32,
}

impl FillerInput {
    /// The direction, of about unit length, and the expected error that the network's `outputs` give for one segment.
    pub(crate) fn answer(&self, bone: usize, outputs: &[f32]) -> (Vec3, f32) {
        let outputs = &outputs[bone * PER_SEGMENT..][..PER_SEGMENT];
        let hinted: Vec3 = self.hints[bone].iter().zip(&outputs[3..]).map(|(&hint, &share)| hint * share).sum();
        let error = (OUTPUT_GAIN * outputs[3 + HINTS] - 1.8).clamp(-5.0, 1.0).exp();
        (self.bases[bone] + (Vec3::from_slice(outputs) + hinted) * OUTPUT_GAIN, error)
    }
}

impl Prior {
    /// Where each segment of `limb` points in `frame` of `track`. An arm has two.
    #[doc(hidden)]
    pub fn guess(&self, track: &PostureTrack, frame: usize, limb: Limb) -> [Guess; 3] {
        let (weights, input) = (&self.0.fillers[usize::from(limb.is_leg())], FillerInput::new(track, frame, limb));
        let (mut first, mut second, mut outputs) = ([0.0; WIDTHS[0]], [0.0; WIDTHS[1]], [0.0; OUTPUTS]);
        LAYERS[0].apply(weights, &input.features, &mut first);
        relu(&mut first);
        LAYERS[1].apply(weights, &first, &mut second);
        relu(&mut second);
        LAYERS[2].apply(weights, &second, &mut outputs);
        let mut guesses = [Guess::default(); 3];
        for (bone, guess) in guesses.iter_mut().enumerate().take(Segment::of(limb).len()) {
            let (direction, error) = input.answer(bone, &outputs);
            *guess = Guess { direction: LeftMirror::of(limb).vector(direction.normalize_or(input.bases[bone])), error };
        }
        guesses
    }
}
