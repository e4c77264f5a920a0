//! The signs of gravity in a body's motion, as a cost in nats for taking some direction to be up.
//!
//! A body is mostly upright, with its mass over flat feet, or else rests on something, and it keeps to one floor. No
//! sign is sure, since people lean on walls and walk up ramps, so each cost levels off. Lengths are an adult's, in metres.

use std::ops::Range;

use glam::Vec3;
use posewright_core::Landmark::{self, *};
use posewright_core::stats::{mean, median_of, median_point, quantile, smoothstep};
use posewright_core::{Limb, Points, Segment};
use posewright_motion::support::SUPPORTS;

/// This many frames show gravity as well as a whole take does.
const MOST_SAMPLES: usize = 90;
/// Shares of the body's mass, lumped at the joints from Winter's table of segments.
const MASSES: [(Landmark, f32); 6] = [
    (LeftUpperLeg, 0.36),
    (LeftUpperArm, 0.35),
    (LeftLowerLeg, 0.14),
    (LeftFoot, 0.07),
    (LeftLowerArm, 0.05),
    (LeftHand, 0.03),
];
/// What else bears a body that lies down, as in [`SUPPORTS`]. Left and right alternate in both.
const RESTS: [(Landmark, f32); 4] = [(LeftLowerArm, 0.04), (RightLowerArm, 0.04), (Head, 0.09), (Head, 0.09)];
const PARTS: usize = SUPPORTS.len() + RESTS.len();
/// Places among those parts.
const FEET: Range<usize> = 0..4;
const TRUNK: Range<usize> = 8..12;
/// A body of which no part has moved this far is holding its pose.
const HELD: f32 = 0.1;
/// A part that roams by this much is as good as still.
const STILL: f32 = 0.01;
/// Points whose shin varies in length by this share are half exact. A Kinect's varies by 3 to 14%.
const SHAKY_BONES: f32 = 0.025;

/// How far a body's mean balance is from the vertical, in radians: when it stands or walks, and when it runs, sits or
/// crouches. Then how far a trunk is, when there are no legs to see.
const BALANCE_ERROR: (f32, f32) = (0.028, 0.16);
const TRUNK_ERROR: f32 = 0.05;
/// Where the cost of a lean levels off: on a spot, where there may be a wall or a stool, and in a walk.
const LEANING: (f32, f32) = (1.4, 6.0);
/// The sine of the angle at which a flat foot falls from the ankle to the ball, and how much skeletons differ in it.
const FLAT_FOOT: (f32, f32) = (0.33, 0.13);
/// Where the cost of feet that are never flat levels off.
const POINTED: f32 = 1.5;
/// The cost of a take that is upright but never stands, and of one that is never upright.
const NEVER_STANDS: f32 = 1.0;
const NEVER_UPRIGHT: f32 = 2.4;
/// What the latter costs more if it lies flat, since a standing body looks flat too.
const LYING: f32 = 1.1;
/// The cost of a take in which what bears the body moves more than the rest.
const SLIDING: f32 = 4.0;
/// The cost of a take that is upside down, or neither upright nor resting on anything, throughout.
const UNSUPPORTED: f32 = 10.0;
/// The share of that which is paid for resting halfway between the back or front and the side.
const ROLLED: f32 = 0.15;
/// A part this far over the lowest, or short of the mass, may well bear weight.
const BEARING: f32 = 0.06;
/// The cost of ground with no level at all, and the distances from the floor at which a body is on it and far off it.
const UNEVEN: f32 = 12.0;
const ON_FLOOR: (f32, f32) = (0.02, 0.3);
/// The share of that cost beyond which there is plainly no floor.
const NO_FLOOR: f32 = 0.68;
/// The share of it that is paid for the body's two sides not being level with each other.
const ONE_SIDED: f32 = 0.15;

/// What of one frame shows gravity.
struct BalanceSample {
    parts: [Vec3; PARTS],
    mass: Vec3,
    /// Unit vectors: up the trunk, from the feet through the mass, and from each ball to its ankle.
    trunk: Vec3,
    line: Vec3,
    feet: [Vec3; 2],
    /// See [`stretched`].
    stretched: f32,
    /// Its share of the take.
    weight: f32,
}

/// How a take is carried, were some direction up. The numbers are shares of it.
#[derive(Default)]
struct PostureShares {
    upright: f32,
    standing: f32,
    /// With the trunk upright, but not over the feet.
    seated: f32,
    lying: f32,
    unsupported: f32,
    /// The sum of the upright frames' lines of balance.
    line: Vec3,
}

pub(super) struct GravityCues {
    samples: Vec<BalanceSample>,
    has_legs: bool,
    placed: bool,
    exactness: f32,
    /// From 0 to 1: whether the body covers ground, and whether its trunk moves much, or more than its feet.
    travels: f32,
    slides: f32,
    /// From 0 to 1: whether both feet move far more than the hips, as those that bear a body do not.
    treads: f32,
    /// Of the direction that was last tried: the lowest height on each side, the lower first, and the stance feet's pitch.
    lows: Vec<[f32; 2]>,
    pitches: Vec<f32>,
}

/// A cost that grows as a normal distribution's for few `errors`, and only as their logarithm from about `knee` on.
fn heavy_tailed(errors: f32, knee: f32) -> f32 {
    knee * (errors * errors / (2.0 * knee)).ln_1p()
}

/// NaN if none is finite.
fn least<'a>(heights: impl IntoIterator<Item = &'a f32>) -> f32 {
    heights.into_iter().copied().fold(f32::NAN, f32::min)
}

impl GravityCues {
    /// `placed` says that the points keep their places in the room.
    pub fn new(frames: &[Points], placed: bool) -> Self {
        let shows_legs = |points: &&Points| points.middle(LeftFoot).is_finite();
        let has_legs = frames.iter().filter(shows_legs).count() * 4 > frames.len();
        let frames: Vec<&Points> = frames.iter().filter(|points| !has_legs || shows_legs(points)).collect();
        let frames = || frames.iter().step_by(frames.len().div_ceil(MOST_SAMPLES).max(1));
        let mut samples: Vec<BalanceSample> = frames().filter_map(|points| BalanceSample::of(points)).collect();
        weigh(&mut samples);

        let shins = || frames().map(|points| Segment::LeftShin.vector(points).length());
        let usual = median_of(shins()).unwrap_or(f32::NAN);
        let shake = mean(shins().map(|length| (length / usual - 1.0).abs())).unwrap_or(f32::INFINITY);
        // Of the calmer side.
        let [hips, shoulders, feet] = [LeftUpperLeg, LeftUpperArm, LeftFoot].map(|left| {
            least(&[left, left.mirrored()].map(|joint| {
                let middle = median_point(frames().map(|points| points[joint])).unwrap_or_default();
                mean(frames().map(|points| points[joint].distance(middle))).unwrap_or(0.0) + STILL
            }))
        });
        Self {
            exactness: 1.0 / (1.0 + (shake / SHAKY_BONES).powi(2)),
            travels: smoothstep(0.12, 0.35, hips),
            slides: smoothstep(1.2, 2.2, shoulders / feet).max(smoothstep(0.06, 0.16, hips)),
            treads: if placed && samples.len() > 30 { smoothstep(1.5, 3.0, feet / hips) } else { 0.0 },
            samples,
            has_legs,
            placed: placed && has_legs,
            lows: Vec::new(),
            pitches: Vec::new(),
        }
    }

    /// 1 for points on rigid bones, as optical capture gives, and near 0 for a camera's.
    pub fn exactness(&self) -> f32 {
        self.exactness
    }

    /// The mean line of the body in those frames in which it is anywhere near `axis`.
    pub fn body_line(&self, axis: Vec3) -> Option<Vec3> {
        let near = self.samples.iter().filter(|sample| sample.line.dot(axis) > 0.4);
        near.map(BalanceSample::balance).sum::<Vec3>().try_normalize()
    }

    /// Whether the trunk points along `up` for most of the take.
    pub fn trunk_along(&self, up: Vec3) -> bool {
        self.samples.iter().filter(|sample| sample.trunk.dot(up) > 0.8).map(|sample| sample.weight).sum::<f32>() > 0.5
    }

    /// The share of the take in which the body's lowest part is level with the origin.
    pub fn at_origin(&self, up: Vec3) -> f32 {
        let within = 0.1 - 0.05 * self.exactness;
        let near = |sample: &BalanceSample| smoothstep(1.7 * within, within, least(&sample.heights(up)).abs());
        if self.placed { self.samples.iter().map(|sample| sample.weight * near(sample)).sum() } else { 0.0 }
    }

    /// The cost of `up` being up.
    pub fn cost(&mut self, up: Vec3) -> f32 {
        let shares = self.shares(up);
        // A moment of each is enough.
        let (upright, stands) = (smoothstep(0.0, 0.08, shares.upright), smoothstep(0.0, 0.02, shares.standing));
        let down = NEVER_UPRIGHT - (NEVER_UPRIGHT - NEVER_STANDS) * shares.seated
            + shares.lying * (LYING + SLIDING * self.slides);
        let posture =
            down * (1.0 - upright) + upright * (NEVER_STANDS * (1.0 - stands) + SLIDING * self.treads * self.exactness);

        let sure = smoothstep(0.0, 0.3, shares.standing);
        let error = BALANCE_ERROR.1 * (BALANCE_ERROR.0 / BALANCE_ERROR.1).powf(sure);
        let lean = shares.line.try_normalize().map_or(0.0, |line| line.distance(up));
        let knee = LEANING.0 + (LEANING.1 - LEANING.0) * self.travels * sure;
        let balance = heavy_tailed(lean / if self.has_legs { error } else { TRUNK_ERROR }, knee);

        // Heels rise often, and more so in a crouch. Cameras barely see toes.
        let pitch = quantile(&mut self.pitches, 0.3).unwrap_or(FLAT_FOOT.0);
        let feet = self.exactness * (1.0 + stands) / 2.0 * heavy_tailed((pitch - FLAT_FOOT.0) / FLAT_FOOT.1, POINTED);
        let floor = if self.placed { UNEVEN * self.unevenness() } else { 0.0 };
        // Someone who also stands may have lain down on a bench.
        let unsupported = UNSUPPORTED * shares.unsupported * (1.0 - stands / 2.0);
        posture + unsupported + upright * (balance + feet) + floor
    }

    fn shares(&mut self, up: Vec3) -> PostureShares {
        let mut shares = PostureShares::default();
        self.lows.clear();
        self.pitches.clear();
        for sample in &self.samples {
            let heights = sample.heights(up);
            let [left, right] = [0, 1].map(|side| least(heights[side..].iter().step_by(2)));
            let low = left.min(right);
            self.lows.push([low, left.max(right)]);
            let (rise, carried) = (sample.trunk.dot(up), sample.mass.dot(up) - low);
            let mut upright = smoothstep(0.45, 0.7, rise);
            if self.has_legs {
                upright *= smoothstep(0.15, 0.05, least(&heights[FEET]) - low) * smoothstep(0.3, 0.45, carried);
            }
            if upright < 1.0 {
                let gap = if self.has_legs { (sample.bearing_height(&heights, up) - low) / BEARING } else { 1.0 };
                let unsupported = (gap * gap / (gap * gap + 4.0)).max(smoothstep(-0.4, -0.8, rise));
                shares.unsupported += sample.weight * (1.0 - upright) * (unsupported + ROLLED * sample.roll(up));
                shares.seated += sample.weight * (1.0 - upright) * smoothstep(0.7, 0.9, rise);
                let flat = smoothstep(0.2, 0.1, least(&heights[TRUNK]) - low);
                shares.lying += sample.weight * flat * (0.45 + 0.55 * sample.stretched);
            }
            shares.upright += sample.weight * upright;
            shares.standing += sample.weight * upright * sample.stretched.powi(4);
            // Frames that lean by over 14 degrees give way to any that do not.
            shares.line += sample.balance() * upright / (1.0 + ((1.0 - sample.line.dot(up)) / 0.03).powi(2));
            let pitch = sample.feet[usize::from(heights[3] < heights[2])].dot(up);
            if upright > 0.5 && pitch.is_finite() {
                self.pitches.push(pitch);
            }
        }
        shares
    }

    /// From 0, if the `lows` are those of one floor, to about 1.
    fn unevenness(&self) -> f32 {
        let floor = quantile(&mut self.lows.iter().map(|lows| lows[0]).collect::<Vec<_>>(), 0.35).unwrap_or(0.0);
        let (near, far) = ON_FLOOR;
        let off = |by: f32| ((near + by.abs()) / (far + by.abs()) * far / near).ln();
        let each = |(sample, [low, other]): (&BalanceSample, &[f32; 2])| {
            sample.weight * (off(low - floor) + ONE_SIDED * off(other - low))
        };
        let off = self.samples.iter().zip(&self.lows).map(each).sum::<f32>() / (far / near).ln();
        // Ground that is plainly not one floor is no likelier for being a little nearer to one.
        off / (1.0 + (off / NO_FLOOR).powi(6)).powf(1.0 / 6.0)
    }
}

/// Gives the samples their shares. Half a minute of lying still says little more than a second of it.
fn weigh(samples: &mut [BalanceSample]) {
    let (mut rest, mut total) = (&mut *samples, 0.0);
    while let Some(first) = rest.first().map(|sample| sample.parts) {
        let holds =
            |sample: &&BalanceSample| !sample.parts.iter().zip(first).any(|(now, then)| now.distance(then) > HELD);
        let (held, later) = rest.split_at_mut(rest.iter().take_while(holds).count());
        let together = (held.len() as f32).sqrt();
        held.iter_mut().for_each(|sample| sample.weight = together.recip());
        (rest, total) = (later, total + together);
    }
    samples.iter_mut().for_each(|sample| sample.weight /= total);
}

fn support(part: usize) -> (Landmark, f32) {
    if part < SUPPORTS.len() { SUPPORTS[part] } else { RESTS[part - SUPPORTS.len()] }
}

impl BalanceSample {
    fn of(points: &Points) -> Option<Self> {
        let (hips, shoulders) = (points.middle(LeftUpperLeg), points.middle(LeftUpperArm));
        let neck = points.get(Head).unwrap_or(points.middle(LeftEar)) - shoulders;
        let trunk =
            [shoulders - hips, hips - points.middle(LeftFoot), neck].into_iter().find_map(Vec3::try_normalize)?;
        let known =
            MASSES.into_iter().map(|(joint, mass)| (points.middle(joint), mass)).filter(|(at, _)| at.is_finite());
        let (sum, total) = known.fold((Vec3::ZERO, 0.0), |(sum, total), (at, mass)| (sum + at * mass, total + mass));
        let mass = sum / total;
        // The weight falls near the middle of the foot.
        let (ankles, toes) = (points.middle(LeftFoot), points.middle(LeftToes));
        let ahead = Segment::Pelvis.vector(points).cross(trunk).normalize() * 0.055;
        let soles = if toes.is_finite() { ankles.lerp(toes, 0.42) } else { ankles + ahead };
        // The line is taken from a little above the mass: the longer it is, the less a misplaced foot tilts it.
        let (line, stretched) = match (mass.midpoint(shoulders) - soles).try_normalize() {
            Some(line) => (line, stretched(points)),
            None => (trunk, 1.0),
        };
        Some(Self {
            parts: std::array::from_fn(|part| points[support(part).0]),
            mass,
            trunk,
            // Someone who is bent may be sitting, and then the trunk says more.
            line: line.lerp(trunk, 0.3 * (1.0 - stretched)).normalize_or(trunk),
            feet: [Segment::LeftFoot, Segment::RightFoot].map(|foot| -foot.vector(points).normalize()),
            stretched,
            weight: 1.0,
        })
    }

    /// The line of balance, as long as it is to be believed.
    fn balance(&self) -> Vec3 {
        self.line * self.weight * (self.stretched + 0.02)
    }

    /// Of the underside of each part; NaN for one that is missing.
    fn heights(&self, up: Vec3) -> [f32; PARTS] {
        std::array::from_fn(|part| self.parts[part].dot(up) - support(part).1)
    }

    /// 0 for shoulders that are level or one over the other, and 1 halfway between.
    fn roll(&self, up: Vec3) -> f32 {
        let rise = (self.parts[TRUNK.end - 2] - self.parts[TRUNK.end - 1]).normalize_or_zero().dot(up).abs();
        2.0 * rise * (1.0 - rise * rise).max(0.0).sqrt()
    }

    /// The height up to which parts must bear weight for there to be some on every side of the mass.
    fn bearing_height(&self, heights: &[f32; PARTS], up: Vec3) -> f32 {
        let along = self.trunk.reject_from_normalized(up).normalize_or(up.any_orthonormal_vector());
        let (across, mut lowest) = (along.cross(up), [f32::INFINITY; 4]);
        for (part, height) in self.parts.iter().zip(heights) {
            let (ahead, aside) = ((*part - self.mass).dot(along), (*part - self.mass).dot(across));
            for (lowest, short) in lowest.iter_mut().zip([ahead, -ahead, aside, -aside]) {
                *lowest = lowest.min(height + (short - BEARING).max(0.0));
            }
        }
        lowest.into_iter().fold(f32::MIN, f32::max)
    }
}

/// 1 for a body whose legs and trunk are in line, as in standing or walking, and 0 for one that is bent or partly unseen.
pub(super) fn stretched(points: &Points) -> f32 {
    let trunk = Segment::Trunk.vector(points);
    let [left, right] = Limb::LEGS.map(|leg| {
        let [hip, knee, ankle, _] = leg.joints().map(|joint| points[joint]);
        (ankle - hip - trunk).length() / (trunk.length() + hip.distance(knee) + knee.distance(ankle))
    });
    smoothstep(0.88, 0.98, left.midpoint(right)).max(0.0)
}
