//! Finds the faults that no flag announces.
//!
//! Each limb is read alone, mirrored to the left, by one recurrent network. Its forward state serves a stream; offline
//! a backward state joins it, as the step that ends a fault says as much as the one that starts it.

mod features;

pub use features::Build;
pub(crate) use features::{FEATURES, FeatureReader};
use posewright_core::Frame;

use crate::Prior;
use crate::net::TICK;
use crate::net::{Dense, Gru, relu, sigmoid};

pub(crate) const EMBEDDED: usize = 96;
pub(crate) const HIDDEN: usize = 64;

/// Turns the embedded frame and one or two states into a logit for each joint.
pub(crate) struct OutputHead {
    /// From the embedding, the forward state and, offline, the backward state. Their outputs are summed.
    pub from: [Option<Dense>; 3],
    pub out: Dense,
}

impl OutputHead {
    const fn new(start: usize, looks_back: bool) -> Self {
        let embedded = Dense::new(start, EMBEDDED, HIDDEN);
        let forward = Dense::new(embedded.end(), Gru::WIDTH, HIDDEN);
        let backward = Dense::new(forward.end(), Gru::WIDTH, HIDDEN);
        let out = Dense::new(if looks_back { backward.end() } else { forward.end() }, HIDDEN, 3);
        Self { from: [Some(embedded), Some(forward), if looks_back { Some(backward) } else { None }], out }
    }

    fn doubt(&self, weights: &[f32], inputs: [&[f32]; 3]) -> [f32; 3] {
        let (mut hidden, mut part, mut logits) = ([0.0; HIDDEN], [0.0; HIDDEN], [0.0; 3]);
        for (layer, input) in self.from.iter().flatten().zip(inputs) {
            layer.apply(weights, input, &mut part);
            hidden.iter_mut().zip(part).for_each(|(sum, part)| *sum += part);
        }
        relu(&mut hidden);
        self.out.apply(weights, &hidden, &mut logits);
        logits.map(sigmoid)
    }
}

pub(crate) struct DetectorNet {
    pub embed: Dense,
    pub forward: Gru,
    pub backward: Gru,
    pub live: OutputHead,
    pub offline: OutputHead,
    pub size: usize,
}

pub(crate) const NET: DetectorNet = {
    let embed = Dense::new(0, FEATURES, EMBEDDED);
    let forward = Gru::new(embed.end(), EMBEDDED);
    let backward = Gru::new(forward.end(), EMBEDDED);
    let live = OutputHead::new(backward.end(), false);
    let offline = OutputHead::new(live.out.end(), true);
    DetectorNet { embed, forward, backward, live, size: offline.out.end(), offline }
};

/// The detector as it runs forward in time through frames at its own rate.
#[derive(Debug, Clone)]
struct ForwardPass {
    reader: FeatureReader,
    states: [[f32; Gru::WIDTH]; 4],
}

impl ForwardPass {
    fn new() -> Self {
        Self { reader: FeatureReader::default(), states: [[0.0; Gru::WIDTH]; 4] }
    }

    /// Advances each limb's state by a frame, and gives its embedding.
    fn step(&mut self, weights: &[f32], frame: &Frame, build: &Build) -> [[f32; EMBEDDED]; 4] {
        let mut embedded = [[0.0; EMBEDDED]; 4];
        for (limb, features) in self.reader.step(frame, build).iter().enumerate() {
            NET.embed.apply(weights, features, &mut embedded[limb]);
            relu(&mut embedded[limb]);
            NET.forward.step(weights, &embedded[limb], &mut self.states[limb]);
        }
        embedded
    }
}

/// Input faster than the networks' rate is read as this many interleaved streams.
fn stride(frame_time: f32) -> usize {
    ((TICK / frame_time).round() as usize).clamp(1, 64)
}

impl Prior {
    /// For each frame, limb and joint below the limb's root: the probability that the sensor has it wrong.
    /// `frames` are in a level world, and their torsos are complete.
    #[doc(hidden)]
    pub fn doubts(&self, frames: &[Frame], build: &Build, frame_time: f32) -> Vec<[[f32; 3]; 4]> {
        let (weights, stride) = (&self.0.detector, stride(frame_time));
        let mut doubts = vec![[[0.0; 3]; 4]; frames.len()];
        for phase in 0..stride.min(frames.len()) {
            let mut pass = ForwardPass::new();
            let read = |frame: &Frame| (pass.step(weights, frame, build), pass.states);
            let forward: Vec<_> = frames[phase..].iter().step_by(stride).map(read).collect();
            let mut later = [[0.0; Gru::WIDTH]; 4];
            for (index, (embedded, earlier)) in forward.iter().enumerate().rev() {
                for (limb, later) in later.iter_mut().enumerate() {
                    NET.backward.step(weights, &embedded[limb], later);
                    doubts[phase + index * stride][limb] =
                        NET.offline.doubt(weights, [&embedded[limb], &earlier[limb], later]);
                }
            }
        }
        doubts
    }
}

/// The detector for a stream.
#[derive(Debug, Clone)]
pub struct LiveDetector {
    prior: Prior,
    streams: Vec<ForwardPass>,
    next: usize,
}

impl LiveDetector {
    /// For frames that are `frame_time` seconds apart.
    pub fn new(prior: &Prior, frame_time: f32) -> Self {
        Self { prior: prior.clone(), streams: vec![ForwardPass::new(); stride(frame_time)], next: 0 }
    }

    /// As [`Prior::doubts`], for the next frame, from the frames so far.
    pub fn step(&mut self, frame: &Frame, build: &Build) -> [[f32; 3]; 4] {
        self.next = (self.next + 1) % self.streams.len();
        let (pass, weights) = (&mut self.streams[self.next], &self.prior.0.detector);
        let embedded = pass.step(weights, frame, build);
        std::array::from_fn(|limb| NET.live.doubt(weights, [&embedded[limb], &pass.states[limb], &[]]))
    }
}
