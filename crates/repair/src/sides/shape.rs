//! The evidence of a single frame: which exchanges leave a body that looks like one.

use glam::Vec3;
use posewright_core::Landmark::*;
use posewright_core::stats::smoothstep;
use posewright_core::{Frame, Limb, Points, Segment};

use super::exchange::{ANKLES, ELBOWS, Exchange, HIPS, KNEES, PAIRS, SHOULDERS, WRISTS};
use crate::body::{ADULT_SHOULDERS, ADULT_TRUNK};

// A sensor's errors last, so evidence is counted in nats a second and not frame by frame. The rates were set on
// exchanges and faults added to the CMU and ACCAD clips.
/// For a bone of quite the wrong length.
const WRONG_LENGTH: f32 = 20.0;
/// For knees, or elbows, that are each on the other's side.
const CROSSED: f32 = 20.0;
/// For any two bones that cross. It is less than an exchange's cost for lasting, so legs may stay crossed for good.
const CROSSING_BONES: f32 = 1.5;
/// For hips that face away from the shoulders.
const WRUNG: f32 = 60.0;
/// For knees, feet or a face that point backwards.
const BACKWARDS: f32 = 20.0;

/// A bone's length is in doubt, and then quite wrong, when it is off by these shares of itself.
const LENGTH_ERROR: (f32, f32) = (0.04, 0.2);
/// A take counts as mirrored throughout while it faces backwards this many times as long as forwards.
const MIRRORED_ODDS: f32 = 5.0;
/// That is settled after this many seconds of facing backwards.
const MIRRORED_SECONDS: f32 = 3.0;
/// The pairs that end a bone which an exchange can break. The pair before each starts it.
const BONES: [usize; 4] = [ELBOWS, WRISTS, KNEES, ANKLES];

/// A running mean that wild samples barely move.
#[derive(Debug, Clone, Copy, Default)]
struct RobustMean {
    value: f32,
    seconds: f32,
}

impl RobustMean {
    /// Older samples than this, in seconds, fade.
    const MEMORY: f32 = 4.0;

    fn add(&mut self, sample: f32, dt: f32) {
        if sample.is_finite() && sample > 0.0 {
            let reach = if self.seconds > 0.0 { self.value * 0.05 * (Self::MEMORY / self.seconds) } else { sample };
            self.seconds = (self.seconds + dt).min(Self::MEMORY.max(dt));
            self.value += (sample - self.value).clamp(-reach, reach) * dt / self.seconds;
        }
    }

    fn get(self) -> Option<f32> {
        (self.seconds > 0.0).then_some(self.value)
    }
}

/// What is known of the performer, learnt in ways that no exchange can mislead.
#[derive(Debug, Clone, Default)]
pub(super) struct AnatomyModel {
    size: RobustMean,
    lengths: [RobustMean; BONES.len()],
    /// Seconds for which the body, as the sensor named it, faced forwards and backwards.
    facing: (f32, f32),
    /// False for points that are known to be right-handed.
    may_be_mirrored: bool,
}

/// From a pair's right point to its left one.
fn across(points: &Points, pair: usize) -> Vec3 {
    points[PAIRS[pair]] - points[PAIRS[pair].mirrored()]
}

/// The lengths of the two bones that end at `pair`, as named or with that pair `exchanged`.
fn bone_lengths(points: &Points, pair: usize, exchanged: bool) -> [f32; 2] {
    let (from, to) = (PAIRS[pair - 1], if exchanged { PAIRS[pair].mirrored() } else { PAIRS[pair] });
    [points[from].distance(points[to]), points[from.mirrored()].distance(points[to.mirrored()])]
}

fn or_zero(value: f32) -> f32 {
    if value.is_finite() { value } else { 0.0 }
}

/// The pair that says where the legs' left is: the hips, or failing them the shoulders.
fn leg_root(points: &Points) -> usize {
    if across(points, HIPS).is_finite() { HIPS } else { SHOULDERS }
}

/// How clearly the legs, and the face, point forwards as the sensor named the sides: from -1 to 1.
fn forwardness(points: &Points) -> [f32; 2] {
    let left = across(points, leg_root(points)).normalize_or_zero();
    let legs = Limb::LEGS.map(|leg| {
        let [hip, knee, ankle, toes] = leg.joints().map(|joint| points[joint]);
        let [thigh, shin, foot] = [knee - hip, ankle - knee, toes - ankle].map(Vec3::normalize_or_zero);
        thigh.cross(shin).dot(left) + 0.7 * foot.cross(shin).dot(left)
    });
    let chest = points.middle(LeftUpperArm);
    let head = points.get(Head).unwrap_or(points.middle(LeftEar));
    let ahead = across(points, SHOULDERS).cross(head - chest).normalize_or_zero();
    let face = (points[Nose] - head).normalize_or_zero().dot(ahead);
    [(legs[0] + legs[1]) / 2.0, face].map(|lean| smoothstep(0.15, 0.6, lean.abs()).copysign(lean))
}

impl AnatomyModel {
    pub fn new(may_be_mirrored: bool) -> Self {
        Self { may_be_mirrored, ..Self::default() }
    }

    /// The body's size over an adult's.
    pub fn size(&self) -> f32 {
        self.size.get().unwrap_or(1.0)
    }

    pub fn learn(&mut self, frame: &Frame, dt: f32) {
        let points = &frame.points;
        let trunk = Segment::Trunk.vector(points).length() / ADULT_TRUNK;
        self.size.add(if trunk.is_finite() { trunk } else { across(points, SHOULDERS).length() / ADULT_SHOULDERS }, dt);
        for (usual, pair) in self.lengths.iter_mut().zip(BONES) {
            // Bones that do not cross are seldom exchanged ones.
            if across(points, pair - 1).dot(across(points, pair)) > 0.0 {
                bone_lengths(points, pair, false).into_iter().for_each(|length| usual.add(length, dt / 2.0));
            }
        }
    }

    /// Learns from a frame, as the sensor named it, whether the whole take is mirrored.
    pub fn learn_handedness(&mut self, frame: &Frame, dt: f32) {
        let forwards = forwardness(&frame.points).iter().sum::<f32>() * dt;
        self.facing = (self.facing.0 + forwards.max(0.0), self.facing.1 - forwards.min(0.0));
    }

    pub fn seems_mirrored(&self) -> bool {
        self.may_be_mirrored && self.facing.1 > MIRRORED_ODDS * self.facing.0
    }

    /// The evidence against each exchange, in nats a second.
    pub fn costs(&self, frame: &Frame) -> [f32; Exchange::COUNT] {
        let (points, root) = (&frame.points, leg_root(&frame.points));
        let sure = |pair: usize| frame.confidence(PAIRS[pair]).min(frame.confidence(PAIRS[pair].mirrored()));
        let mut costs = [0.0; Exchange::COUNT];
        // Adds one cost where the two pairs keep their relation, and another where just one of them is exchanged.
        let mut relate = |a: usize, b: usize, cost: [f32; 2]| {
            let cost = cost.map(|cost| or_zero(cost) * sure(a).min(sure(b)));
            for (number, total) in costs.iter_mut().enumerate() {
                let exchange = Exchange::numbered(number);
                *total += cost[usize::from(exchange.flips(a) != exchange.flips(b))];
            }
        };
        for (usual, pair) in self.lengths.iter().zip(BONES) {
            let usual = usual.get().unwrap_or(f32::NAN);
            let wrong = |length: f32| smoothstep(LENGTH_ERROR.0, LENGTH_ERROR.1, (length / usual - 1.0).abs());
            // A bone with a missing end, or whose length is not yet known, could be either way.
            let errors = |exchanged| bone_lengths(points, pair, exchanged).map(|length| or_zero(wrong(length)));
            let mut cost = [false, true].map(|exchanged| WRONG_LENGTH * errors(exchanged).iter().sum::<f32>());
            let parallel = across(points, pair - 1).dot(across(points, pair));
            if parallel.is_finite() {
                // Depth cameras shorten bones, and crossing them would restore their length: that is no evidence.
                let crossing = usize::from(parallel > 0.0);
                cost[crossing] = cost[0].max(cost[1]) + CROSSING_BONES;
            }
            relate(pair - 1, pair, cost);
        }
        for (root, pair) in [(SHOULDERS, ELBOWS), (root, KNEES)] {
            let (left, middle) = (across(points, root).normalize_or_zero(), points.middle(PAIRS[root]));
            let [a, b] =
                [PAIRS[pair], PAIRS[pair].mirrored()].map(|joint| (points[joint] - middle).dot(left) / self.size());
            // Sitting with one knee over the other, or one limb gone astray, takes only one of them far across.
            let crossed = |a: f32, b: f32| smoothstep(0.04, 0.16, b - a) * smoothstep(-0.06, 0.04, b.min(-a));
            relate(root, pair, [CROSSED * crossed(a, b), CROSSED * crossed(b, a)]);
        }
        let aligned = across(points, SHOULDERS).normalize_or_zero().dot(across(points, HIPS).normalize_or_zero());
        relate(SHOULDERS, HIPS, [aligned, -aligned].map(|aligned| WRUNG * smoothstep(-0.1, -0.7, aligned)));

        for (pair, forwards) in [root, SHOULDERS].into_iter().zip(forwardness(points)) {
            // A stream that has only just opened facing backwards may be exchanged rather than mirrored, and then
            // the sensor is believed whichever way the body faces.
            let expected = match self.seems_mirrored() {
                false => forwards,
                true if self.facing.1 < MIRRORED_SECONDS => forwards.abs(),
                true => -forwards,
            };
            for (number, total) in costs.iter_mut().enumerate() {
                let backwards = if Exchange::numbered(number).flips(pair) { expected } else { -expected };
                *total += BACKWARDS * backwards.max(0.0);
            }
        }
        costs
    }
}
