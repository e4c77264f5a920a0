//! Trains a filler.

use glam::Vec3;
use posewright_core::Landmark::LeftUpperLeg;
use posewright_core::{ADULT_LEG, Limb, Points, Posture, Segment};

use super::corpus::Corpus;
use super::faults::{self, Episode};
use super::noise::SimulatedSensor;
use super::optimiser::Optimiser;
use super::random::Random;
use crate::PostureTrack;
use crate::filler::{
    FEATURES, FillerInput, HINTS, LAYERS, LeftMirror, OUTPUT_GAIN, OUTPUTS, PER_SEGMENT, SIZE, WIDTHS,
};
use crate::net::{TICK, relu, relu_backward};

const BATCH: usize = 192;
/// Examples wait in a pool this large, so that a batch draws on many performances.
const POOL: usize = 8192;
const FRAMES: usize = 150;
/// The share of a performance's unknown frames that become examples. Neighbouring frames teach little more.
const KEPT: f32 = 0.35;

/// An input, and for each segment its true direction if it is to be guessed.
#[derive(Clone)]
struct FillerExample {
    input: FillerInput,
    truth: [Option<Vec3>; 3],
}

fn add_examples(pool: &mut Vec<FillerExample>, corpus: &Corpus, legs: bool, random: &mut Random) {
    let truth = corpus.draw(FRAMES, random.magnitude(0.7, 1.5), false, random);
    let mut seen = truth.clone();
    SimulatedSensor::new(random).observe(&mut seen, &truth[0], random);
    let limbs = if legs { Limb::LEGS } else { Limb::ARMS };
    let mut gaps = faults::episodes(truth.len(), random.magnitude(25.0, 70.0), random);
    let other_gaps = random.between(0.0, 1.0);
    gaps.retain(|gap| limbs.contains(&gap.limb) || random.chance(other_gaps));
    // Some sensors never see the legs, or the toes.
    let never = random.pick(&[(None, 0.9), (Some(0), 0.04), (Some(1), 0.02), (Some(2), 0.04)]);
    gaps.extend(
        never.into_iter().flat_map(|bone| Limb::LEGS.map(|limb| Episode { limb, bone, frames: 0..truth.len() })),
    );
    if random.chance(0.02) {
        gaps.push(Episode { limb: Limb::ALL[random.below(4)], bone: random.below(2), frames: 0..truth.len() });
    }
    for gap in &gaps {
        seen[gap.frames.clone()].iter_mut().for_each(|points| gap.joints().for_each(|joint| points[joint] = Vec3::NAN));
    }
    // A webcam's points are centred on the hips, and show no travel.
    let travel = if random.chance(0.1) { 0.0 } else { 1.0 / ADULT_LEG };
    let mut track = PostureTrack::with_capacity(seen.len(), TICK);
    seen.iter().for_each(|points: &Points| track.push(&Posture::of(points), points.middle(LeftUpperLeg) * travel));
    for live in [true, false] {
        if !live {
            track.bridge();
        }
        for (frame, limb) in (0..truth.len()).flat_map(|frame| limbs.map(|limb| (frame, limb))) {
            let (step, segments) = (track.step(frame), Segment::of(limb));
            let kept = if never.is_some() && legs { KEPT / 3.0 } else { KEPT };
            if segments.iter().all(|&segment| step.knows(segment)) || !random.chance(kept) {
                continue;
            }
            let facing = glam::Quat::from_rotation_y(-step.heading);
            let answer =
                |segment: &Segment| LeftMirror::of(limb).vector(facing * segment.vector(&truth[frame]).normalize());
            let truth = [0, 1, 2].map(|bone| segments.get(bone).filter(|&&segment| !step.knows(segment)).map(answer));
            pool.push(FillerExample { input: FillerInput::new(&track, frame, limb), truth });
        }
    }
}

/// Replaces `outputs` by the gradient of the loss, which is the distance of each invented joint from the truth.
fn grad_of_loss(example: &FillerExample, outputs: &mut [f32], lengths: [f32; 3]) {
    let answers = [0, 1, 2].map(|bone| example.input.answer(bone, outputs));
    let (mut miss, mut pulls) = (Vec3::ZERO, [Vec3::ZERO; 3]);
    for bone in 0..3 {
        let Some(truth) = example.truth[bone] else { continue };
        miss += (answers[bone].0.normalize_or_zero() - truth) * lengths[bone];
        pulls[..=bone].iter_mut().for_each(|pull| *pull += miss / (miss.length() + 0.003));
    }
    outputs.fill(0.0);
    for (bone, grad) in outputs.chunks_exact_mut(PER_SEGMENT).enumerate() {
        let (Some(truth), (answer, expected)) = (example.truth[bone], answers[bone]) else { continue };
        let (unit, length) = (answer.normalize_or_zero(), answer.length().max(0.3));
        // The second term keeps the answer near unit length, where normalising it is well behaved.
        let pull = (pulls[bone].reject_from_normalized(unit) * lengths[bone] / length + unit * 0.05 * (length - 1.0))
            * OUTPUT_GAIN;
        pull.write_to_slice(grad);
        grad[3..].iter_mut().zip(example.input.hints[bone]).for_each(|(grad, hint)| *grad = pull.dot(hint));
        grad[3 + HINTS] = 0.02 * (1.0 - unit.distance(truth) / expected).max(-5.0);
    }
}

pub(super) fn train(
    corpus: &Corpus,
    legs: bool,
    start: Option<&[f32]>,
    steps: usize,
    random: &mut Random,
    progress: &mut dyn FnMut(f32),
) -> Vec<f32> {
    let mut weights = start.map_or_else(|| vec![0.0; SIZE], <[f32]>::to_vec);
    if start.is_none() {
        for (layer, gain) in LAYERS.into_iter().zip([1.0, 1.2, 0.1]) {
            layer.initialise(&mut weights, gain, &mut random.0);
        }
    }
    let mut optimiser = Optimiser::new(SIZE, 1.2e-3, 0.15, steps, start.is_some());
    let lengths = if legs { [0.43, 0.41, 0.14] } else { [0.29, 0.23, 0.0] };
    let (mut pool, mut examples) = (Vec::new(), Vec::with_capacity(BATCH));
    let mut values = [FEATURES, WIDTHS[0], WIDTHS[1], OUTPUTS].map(|width| vec![0.0; BATCH * width]);
    let mut grads = WIDTHS.map(|width| vec![0.0; BATCH * width]);
    for step in 1..=steps {
        while pool.len() < POOL {
            add_examples(&mut pool, corpus, legs, random);
        }
        examples.clear();
        examples.extend((0..BATCH).map(|_| pool.swap_remove(random.below(pool.len()))));
        let ([input, first, second, outputs], [at_first, at_second]) = (&mut values, &mut grads);
        for (row, example) in input.chunks_exact_mut(FEATURES).zip(&examples) {
            row.copy_from_slice(&example.input.features);
        }
        LAYERS[0].forward(&weights, input, first);
        relu(first);
        LAYERS[1].forward(&weights, first, second);
        relu(second);
        LAYERS[2].forward(&weights, second, outputs);
        for (example, outputs) in examples.iter().zip(outputs.chunks_exact_mut(OUTPUTS)) {
            grad_of_loss(example, outputs, lengths);
        }
        let gradient = &mut optimiser.gradient;
        [&mut *at_first, &mut *at_second].into_iter().for_each(|grad| grad.fill(0.0));
        LAYERS[2].learn(second, outputs, gradient);
        LAYERS[2].backward(&weights, outputs, at_second);
        relu_backward(second, at_second);
        LAYERS[1].learn(first, at_second, gradient);
        LAYERS[1].backward(&weights, at_second, at_first);
        relu_backward(first, at_first);
        LAYERS[0].learn(input, at_first, gradient);
        optimiser.step(&mut weights);
        progress(step as f32 / steps as f32);
    }
    weights
}
