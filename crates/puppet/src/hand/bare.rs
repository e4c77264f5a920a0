//! Ten features from each of one or two bare hands, given as MediaPipe's 21 landmarks.

use std::array::from_fn;

use glam::{DVec2, DVec3, Vec3};
use posewright_core::Note;

use super::model::nearest_turn;
use super::ranges::Ranges;
use super::{FARTHEST, HandError, HandOptions, LOST_SECONDS};
use crate::{Feature, Features, Hand};

/// MediaPipe's hand: the wrist, then four points for each finger from the thumb on, base first. In pixels, y down;
/// z is on the scale of x, or zero throughout.
pub type HandPoints = [Vec3; 21];

/// In the order of [`Feature::ALL`].
type RawFeatures = [f64; 10];

const WRIST: usize = 0;
const KNUCKLES: [usize; 4] = [5, 9, 13, 17];
const THUMB_TIP: usize = 4;
const ROLL: usize = Feature::Roll as usize;
const SPREAD: usize = Feature::Spread as usize;
const DEPTH: usize = Feature::Depth as usize;
/// A palm smaller than this is no hand, in pixels.
const LEAST_PALM: f64 = 1.0;
/// Two palms nearer than this many palm sizes are one hand, reported twice.
const SAME_HAND: f64 = 0.25;
/// A hand that was lost counts as this many palm sizes farther away, so that it does not steal the other's points.
const LOST_PENALTY: f64 = 1.0;
/// The ranges before any is learnt: a finger's as shares of its bones, the thumb's and the slide's in palm sizes,
/// the spread in radians and the depth as a ratio.
const FIRST_FINGER: (f32, f32) = (0.6, 0.97);
const FIRST_THUMB: (f32, f32) = (0.7, 1.2);
const FIRST_SLIDE: f32 = 1.5;
const FIRST_SPREAD: (f32, f32) = (0.1, 0.6);
const FIRST_DEPTH: (f32, f32) = (0.7, 1.3);
/// The one-euro filter (Casiez, Roussel and Vogel): its cut-off at rest in hertz, the hertz that it adds for each
/// palm size or radian a second, and the cut-off of that speed.
const REST_CUTOFF: f64 = 1.5;
const CUTOFF_PER_SPEED: f64 = 4.0;
const SPEED_CUTOFF: f64 = 2.0;

/// The hands that a detector found in one frame, in any order. Its Left and Right labels flip, so they are not used.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[non_exhaustive]
pub struct HandLandmarks {
    /// Seconds.
    pub time: f64,
    /// Up to two hands.
    pub hands: [Option<HandPoints>; 2],
}

impl HandLandmarks {
    /// One frame, with the first two of `hands`.
    pub fn new(time: f64, hands: impl IntoIterator<Item = HandPoints>) -> Self {
        let mut hands = hands.into_iter();
        Self { time, hands: [hands.next(), hands.next()] }
    }
}

/// One hand in one frame, before calibration.
#[derive(Debug, Clone, Copy)]
struct HandShape {
    palm: DVec2,
    /// From the wrist to the knuckles, in radians.
    heading: f64,
    /// From the wrist to the knuckles, in pixels.
    size: f64,
    /// In palm sizes: the thumb's tip from the little knuckle, and each other tip from its own.
    lengths: [f64; 5],
    /// Each of the four fingers' bones together, in palm sizes.
    bones: [f64; 4],
    spread: f64,
}

impl HandShape {
    fn of(points: &HandPoints) -> Option<Self> {
        let sound = points.iter().all(|point| point.abs().cmplt(Vec3::splat(FARTHEST)).all());
        let points = points.map(|point| point.as_dvec3());
        let knuckles = KNUCKLES.iter().map(|&at| points[at]).sum::<DVec3>() / 4.0;
        let forward = knuckles - points[WRIST];
        let size = forward.length();
        if !sound || size < LEAST_PALM {
            return None;
        }
        let span = |from: usize, to: usize| points[from].distance(points[to]) / size;
        let [index, .., little] = KNUCKLES;
        // Bending turns a finger about this axis, so its lean along the axis is spread alone.
        let across = (points[little] - points[index]).reject_from(forward).normalize_or_zero();
        let lean = |at: usize| (points[at + 1] - points[at]).normalize_or_zero().dot(across).clamp(-1.0, 1.0).asin();
        Some(Self {
            palm: knuckles.midpoint(points[WRIST]).truncate(),
            heading: forward.truncate().to_angle(),
            size,
            lengths: from_fn(
                |i| if i == 0 { span(THUMB_TIP, little) } else { span(KNUCKLES[i - 1], KNUCKLES[i - 1] + 3) },
            ),
            bones: KNUCKLES.map(|at| (at..at + 3).map(|joint| span(joint, joint + 1)).sum()),
            spread: lean(little) - lean(index),
        })
    }
}

#[derive(Debug, Clone, Copy)]
struct OneEuroFilter {
    time: f64,
    value: RawFeatures,
    speed: RawFeatures,
}

impl OneEuroFilter {
    fn new(time: f64, value: RawFeatures) -> Self {
        Self { time, value, speed: [0.0; 10] }
    }

    /// Time may run either way.
    fn step(&mut self, time: f64, raw: RawFeatures, palm_size: f64, smoothing: f32) -> RawFeatures {
        let seconds = (time - self.time).abs();
        if smoothing == 0.0 || seconds > LOST_SECONDS {
            *self = Self::new(time, raw);
        } else if seconds > 0.0 {
            let share = |hertz: f64| 1.0 - (-std::f64::consts::TAU * hertz * seconds).exp();
            for (i, (value, speed)) in self.value.iter_mut().zip(&mut self.speed).enumerate() {
                let unit = if matches!(i, ROLL | SPREAD | DEPTH) { 1.0 } else { palm_size };
                *speed += share(SPEED_CUTOFF) * ((raw[i] - *value) / seconds / unit - *speed);
                *value +=
                    share((REST_CUTOFF + CUTOFF_PER_SPEED * speed.abs()) / f64::from(smoothing)) * (raw[i] - *value);
            }
            self.time = time;
        }
        self.value
    }
}

#[derive(Debug, Clone, Copy)]
struct TrackedHand {
    first: HandShape,
    last: HandShape,
    /// As last measured, before smoothing.
    raw: RawFeatures,
    smoother: OneEuroFilter,
}

/// Turns hand landmarks into features, frame by frame and with no allocation.
///
/// Each hand is calibrated where it first appears, and is known after that by where it is.
#[derive(Debug, Clone)]
pub struct BareHands {
    options: HandOptions,
    hands: [Option<TrackedHand>; 2],
    ranges: [Ranges; 2],
}

impl BareHands {
    /// With no hand seen yet.
    pub fn new(options: &HandOptions) -> Result<Self, HandError> {
        options.check()?;
        Ok(Self { options: *options, hands: [None; 2], ranges: Default::default() })
    }

    /// Forgets both hands, and calibrates them anew from the next frames.
    pub fn recalibrate(&mut self) {
        self.hands = [None; 2];
    }

    /// The features of the next frame.
    pub fn step(&mut self, frame: &HandLandmarks) -> Features {
        let before = self.hands.map(|hand| hand.map_or(frame.time, |hand| hand.smoother.time));
        let seen = self.advance(frame);
        let mut features = Features::at(frame.time);
        for (slot, hand) in self.hands.iter().enumerate() {
            let Some(TrackedHand { smoother, .. }) = hand else { continue };
            let seconds = smoother.time - before[slot];
            if (0.0..LOST_SECONDS).contains(&seconds) {
                self.ranges[slot].learn(&smoother.value, seconds);
            }
            self.ranges[slot].write(&smoother.value, Hand::BOTH[slot], self.options.mirror, &mut features);
            features.hands[slot].seen = seen[slot];
        }
        features
    }

    /// Says which hands were seen.
    fn advance(&mut self, frame: &HandLandmarks) -> [bool; 2] {
        let shapes = self.assign(frame);
        for (slot, shape) in shapes.into_iter().enumerate() {
            let Some(shape) = shape else { continue };
            let (first, last_roll) = self.hands[slot].map_or((shape, 0.0), |hand| (hand.first, hand.raw[ROLL]));
            let [thumb, index, middle, ring, little] = shape.lengths.map(|length| length * first.size);
            let (roll, depth) = (nearest_turn(shape.heading - first.heading, last_roll), shape.size / first.size);
            let raw = [shape.palm.x, shape.palm.y, roll, thumb, index, middle, ring, little, shape.spread, depth];
            let mut smoother = match self.hands[slot] {
                Some(hand) => hand.smoother,
                None => {
                    start_ranges(&mut self.ranges[slot], &shape);
                    OneEuroFilter::new(frame.time, raw)
                }
            };
            smoother.step(frame.time, raw, first.size, self.options.smoothing);
            self.hands[slot] = Some(TrackedHand { first, last: shape, raw, smoother });
        }
        shapes.map(|shape| shape.is_some())
    }

    /// The frame's hands as the first and the second.
    fn assign(&self, frame: &HandLandmarks) -> [Option<HandShape>; 2] {
        let mut shapes = frame.hands.iter().flatten().filter_map(HandShape::of).filter(|_| frame.time.is_finite());
        let Some(one) = shapes.next() else { return [None; 2] };
        let other = shapes.next().filter(|other| other.palm.distance(one.palm) > SAME_HAND * one.size);
        let cost = |slot: usize, shape: &HandShape| {
            self.hands[slot].map(|hand| {
                let lost = if (frame.time - hand.smoother.time).abs() > LOST_SECONDS { LOST_PENALTY } else { 0.0 };
                let turned = (nearest_turn(shape.heading, hand.last.heading) - hand.last.heading).abs();
                hand.last.palm.distance(shape.palm) / hand.last.size + turned + lost
            })
        };
        let swapped = match other {
            None => cost(0, &one).zip(cost(1, &one)).is_some_and(|(first, second)| second < first),
            Some(other) if self.hands[0].is_none() => (other.palm.x < one.palm.x) != self.options.mirror,
            Some(other) => {
                let total = |first, second| cost(0, first).unwrap_or(0.0) + cost(1, second).unwrap_or(0.0);
                total(&other, &one) < total(&one, &other)
            }
        };
        if swapped { [other, Some(one)] } else { [Some(one), other] }
    }
}

fn start_ranges(ranges: &mut Ranges, shape: &HandShape) {
    let size = shape.size as f32;
    ranges.start_palm(shape.palm.x as f32, shape.palm.y as f32, FIRST_SLIDE * size);
    ranges.start(Feature::Thumb, FIRST_THUMB.0 * size, FIRST_THUMB.1 * size);
    for (&finger, bones) in Feature::ALL[Feature::Index as usize..].iter().zip(shape.bones) {
        ranges.start(finger, FIRST_FINGER.0 * bones as f32 * size, FIRST_FINGER.1 * bones as f32 * size);
    }
    ranges.start(Feature::Spread, FIRST_SPREAD.0, FIRST_SPREAD.1);
    ranges.start(Feature::Depth, FIRST_DEPTH.0, FIRST_DEPTH.1);
}

/// The features of every frame of a recording.
pub(super) fn recorded(
    frames: &[HandLandmarks],
    options: &HandOptions,
    notes: &mut Vec<Note>,
) -> Result<Vec<Features>, HandError> {
    let mut hands = BareHands::new(options)?;
    let features = if options.live {
        frames.iter().map(|frame| hands.step(frame)).collect()
    } else {
        both_ways(&mut hands, frames)
    };
    if hands.hands[0].is_none() {
        return Err(HandError::NoHand(
            "no frame has a whole hand of 21 landmarks, in pixels or shares of the picture".into(),
        ));
    }
    for (slot, name) in
        ["the first hand", "the second hand"].into_iter().enumerate().take(hands.hands.iter().flatten().count())
    {
        super::note_absence(name, features.iter().map(|frame| frame.hands[slot].seen), notes);
    }
    Ok(features)
}

/// Smooths forward and backward and takes the mean, in which the two lags cancel.
fn both_ways(hands: &mut BareHands, frames: &[HandLandmarks]) -> Vec<Features> {
    let mut features: Vec<Features> = frames.iter().map(|frame| Features::at(frame.time)).collect();
    let mut measured = [Vec::new(), Vec::new()];
    for frame in frames {
        for (slot, seen) in hands.advance(frame).into_iter().enumerate() {
            measured[slot].push(hands.hands[slot].filter(|_| seen).map(|hand| (hand.raw, hand.smoother.value)));
        }
    }
    for (slot, measured) in measured.iter().enumerate() {
        let Some(TrackedHand { first, raw, smoother, .. }) = hands.hands[slot] else { continue };
        let mut backward = OneEuroFilter::new(smoother.time, raw);
        let mut values: Vec<Option<RawFeatures>> = vec![None; frames.len()];
        for ((value, frame), measured) in values.iter_mut().zip(frames).zip(measured).rev() {
            *value = measured.map(|(raw, forward)| {
                let backward = backward.step(frame.time, raw, first.size, hands.options.smoothing);
                from_fn(|i| forward[i].midpoint(backward[i]))
            });
        }
        hands.ranges[slot].learn_all(&values);
        let mut held = None;
        for (features, value) in features.iter_mut().zip(values) {
            held = value.or(held);
            features.hands[slot].seen = value.is_some();
            if let Some(raw) = held {
                hands.ranges[slot].write(&raw, Hand::BOTH[slot], hands.options.mirror, features);
            }
        }
    }
    features
}
