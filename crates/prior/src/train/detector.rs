//! Trains the detector.

use posewright_core::stats::{median_of, smoothstep};
use posewright_core::{Limb, Points, Segment};

use super::corpus::Corpus;
use super::faults;
use super::noise::SimulatedSensor;
use super::optimiser::Optimiser;
use super::random::Random;
use crate::Build;
use crate::detector::{EMBEDDED, FEATURES, FeatureReader, HIDDEN, NET, OutputHead};
use crate::net::{Gru, GruTape, relu, relu_backward, sigmoid};

/// Performances in a batch, each giving four limbs, and their length in frames.
const BODIES: usize = 5;
const FRAMES: usize = 150;
const BATCH: usize = 4 * BODIES;
const ROWS: usize = BATCH * FRAMES;
/// A joint is sound up to the first of these errors, in metres, and faulty from the second: filling does no better.
const FAULTY: (f32, f32) = (0.03, 0.09);

/// The inputs of a batch, by time and then limb; and for each joint its label and the cost of mistaking it.
struct Batch {
    features: Vec<f32>,
    labels: Vec<(f32, f32)>,
}

fn measure(seen: &[Points], random: &mut Random) -> Build {
    let mut build = Build { size: random.between(0.85, 1.15), ..Build::default() };
    // A stream measures its body from the first frames only.
    let sample = &seen[..random.pick(&[(FRAMES, 0.6), (FRAMES / 2, 0.3), (FRAMES / 5, 0.1)])];
    for limb in Limb::ALL {
        for (bone, segment) in Segment::of(limb).iter().enumerate() {
            let lengths = || sample.iter().map(|points| segment.vector(points).length());
            let length = median_of(lengths()).unwrap_or(0.3);
            build.lengths[limb as usize][bone] = length;
            build.spread[limb as usize][bone] =
                1.4826 * median_of(lengths().map(|each| (each - length).abs())).unwrap_or(0.0);
        }
    }
    build
}

impl Batch {
    fn draw(&mut self, corpus: &Corpus, random: &mut Random) {
        for body in 0..BODIES {
            // Children, sped-up files and slow cameras all look like a quicker tempo.
            let tempo = if random.chance(0.25) { random.magnitude(1.3, 2.6) } else { random.magnitude(0.7, 1.4) };
            let truth = corpus.draw(FRAMES, tempo, true, random);
            let pause = if random.chance(0.15) { 1e5 } else { random.magnitude(35.0, 300.0) };
            let (episodes, mut seen) = (faults::episodes(FRAMES, pause, random), truth.clone());
            episodes.iter().for_each(|episode| faults::corrupt(&mut seen, &truth, episode, corpus, random));
            let faulted = seen.clone();
            SimulatedSensor::new(random).observe(&mut seen, &truth[0], random);
            let (build, mut reader) = (measure(&seen, random), FeatureReader::default());
            for (time, frame) in faults::flag(&seen, &episodes, random).iter().enumerate() {
                for (limb, features) in Limb::ALL.into_iter().zip(reader.step(frame, &build)) {
                    let row = time * BATCH + 4 * body + limb as usize;
                    self.features[row * FEATURES..][..FEATURES].copy_from_slice(&features);
                    for (bone, &joint) in limb.joints()[1..].iter().enumerate() {
                        // A rigid sensor moves some joints that the fault did not, and a filtering one lags behind it.
                        let [made, shown] =
                            [&faulted, &seen].map(|points| points[time][joint].distance(truth[time][joint]));
                        let error = if made > 0.0 { made.min(shown) } else { made };
                        let cost = if error > FAULTY.0 { (error / 0.25).clamp(0.3, 1.5) } else { 1.0 };
                        let label = (smoothstep(FAULTY.0, FAULTY.1, error), cost);
                        self.labels[row * 3 + bone] = if error.is_finite() { label } else { (0.0, 0.0) };
                    }
                }
            }
        }
    }
}

/// Runs a head forwards and backwards, adding to the `grads` at its inputs.
fn train_head(
    head: &OutputHead,
    weights: &[f32],
    inputs: [&[f32]; 3],
    batch: &Batch,
    grads: &mut [Vec<f32>; 3],
    gradient: &mut [f32],
) {
    let (mut hidden, mut part, mut logits) = (vec![0.0; ROWS * HIDDEN], vec![0.0; ROWS * HIDDEN], vec![0.0; ROWS * 3]);
    for (layer, input) in head.from.iter().flatten().zip(inputs) {
        layer.forward(weights, input, &mut part);
        hidden.iter_mut().zip(&part).for_each(|(sum, part)| *sum += part);
    }
    relu(&mut hidden);
    head.out.forward(weights, &hidden, &mut logits);
    // The gradient of the cross-entropy.
    for (logit, &(label, cost)) in logits.iter_mut().zip(&batch.labels) {
        let doubt = sigmoid(logit.clamp(-15.0, 15.0));
        *logit = cost * (doubt - label) / ROWS as f32;
    }
    head.out.learn(&hidden, &logits, gradient);
    part.fill(0.0);
    head.out.backward(weights, &logits, &mut part);
    relu_backward(&hidden, &mut part);
    for ((layer, input), grad) in head.from.iter().flatten().zip(inputs).zip(grads) {
        layer.learn(input, &part, gradient);
        layer.backward(weights, &part, grad);
    }
}

fn initial_weights(random: &mut Random) -> Vec<f32> {
    let mut weights = vec![0.0; NET.size];
    NET.embed.initialise(&mut weights, 1.4, &mut random.0);
    [NET.forward, NET.backward].into_iter().for_each(|gru| gru.initialise(&mut weights, &mut random.0));
    for head in [NET.live, NET.offline] {
        head.from.iter().flatten().for_each(|layer| layer.initialise(&mut weights, 1.0, &mut random.0));
        head.out.initialise(&mut weights, 0.5, &mut random.0);
        head.out.bias(&mut weights).fill(-2.0);
    }
    weights
}

pub(super) fn train(
    corpus: &Corpus,
    start: Option<&[f32]>,
    steps: usize,
    random: &mut Random,
    progress: &mut dyn FnMut(f32),
) -> Vec<f32> {
    let mut weights = start.map_or_else(|| initial_weights(random), <[f32]>::to_vec);
    let mut optimiser = Optimiser::new(NET.size, 5e-3, 0.02, steps, start.is_some());
    let mut batch = Batch { features: vec![0.0; ROWS * FEATURES], labels: vec![(0.0, 0.0); ROWS * 3] };
    let mut embedded = vec![0.0; ROWS * EMBEDDED];
    let mut grads = [EMBEDDED, Gru::WIDTH, Gru::WIDTH].map(|width| vec![0.0; ROWS * width]);
    let mut passes: [(Gru, Vec<usize>, GruTape); 2] = [
        (NET.forward, (0..FRAMES).collect(), GruTape::default()),
        (NET.backward, (0..FRAMES).rev().collect(), GruTape::default()),
    ];
    for step in 1..=steps {
        batch.draw(corpus, random);
        NET.embed.forward(&weights, &batch.features, &mut embedded);
        relu(&mut embedded);
        passes.iter_mut().for_each(|(gru, order, tape)| gru.forward(&weights, &embedded, BATCH, order, tape));
        grads.iter_mut().for_each(|grad| grad.fill(0.0));
        let (inputs, gradient) = ([&embedded[..], &passes[0].2.states, &passes[1].2.states], &mut optimiser.gradient);
        for head in [NET.live, NET.offline] {
            train_head(&head, &weights, inputs, &batch, &mut grads, gradient);
        }
        let [at_embedded, at_states @ ..] = &mut grads;
        for ((gru, order, tape), grad) in passes.iter_mut().zip(at_states) {
            gru.backward(&weights, grad, order, tape);
            gru.learn(&weights, &embedded, tape, gradient, at_embedded);
        }
        relu_backward(&embedded, at_embedded);
        NET.embed.learn(&batch.features, at_embedded, gradient);
        optimiser.step(&mut weights);
        progress(step as f32 / steps as f32);
    }
    weights
}
