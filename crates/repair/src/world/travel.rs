//! Gives back the travel of a body whose hips were subtracted: what bears its weight stays put, and flight is free fall.

use glam::{Vec2, Vec3, Vec3Swizzles};
use posewright_core::Landmark::*;
use posewright_core::stats::{runs, smoothstep};
use posewright_core::{Axis, Frame, Segment};
use posewright_motion::flight::{GRAVITY, LONGEST_FLIGHT, rise};
use posewright_motion::smooth::decay;
use posewright_motion::support::SUPPORTS;

use super::support::Stance;

/// The least and greatest upward speeds at which a body leaves the ground, in metres a second.
const TAKE_OFF: (f32, f32) = (0.45, 3.5);
/// The seconds over which that speed is measured.
const PUSH_TIME: f32 = 0.033;
/// Until the body is this many metres clear of the ground, the toes may still be speeding it up.
const TOE_OFF: f32 = 0.04;
/// A runner is slowest while a foot is down, so the feet miss this share of the speed. From the CMU and ACCAD clips.
const RUN_SHORTFALL: f32 = 0.06;
/// A part this many metres over the lowest is e times less likely to bear the weight.
const CLEARANCE: f32 = 0.015;
/// A part that would change the body's speed by this many metres a second is half as likely to.
const SURPRISE: f32 = 0.4;
/// Feet swing forwards, so of a body that moves the part that is left behind fastest bears the weight: e times more
/// likely for this many metres a second. It and `BRAKING` were set together, on the CMU clips.
const LEFT_BEHIND: f32 = 0.17;
/// The least belief in a part, however surprising, so that a wrong speed cannot defend itself.
const SECOND_THOUGHTS: f32 = 0.005;
/// Between these speeds, in metres a second, a body starts to count as moving.
const MOVING: (f32, f32) = (0.25, 0.7);
/// The hardest that such a body slows, in metres a second squared.
const BRAKING: f32 = 3.4;
/// The seconds after which the measured speed is believed.
const WARM_UP: f32 = 0.3;
/// The most seconds between where a take-off's arc ends and its landing's starts, for the two to be one flight.
const UNEXPLAINED: f32 = 0.3;
/// A root within this share of the trunk's length from the origin is on it, and within this share of its last place still.
const ON_ORIGIN: f32 = 0.05;
const UNMOVED: f32 = 2e-5;

/// Counts the frames in which the root of the body stays where no real one would.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct RootLock {
    frames: u64,
    /// For each joint that trackers centre on.
    roots: [RootCounts; 3],
}

#[derive(Debug, Clone, Copy, Default)]
struct RootCounts {
    last: Vec3,
    on_origin: u64,
    unmoved: [u64; 3],
}

impl RootLock {
    pub fn of<'a>(frames: impl IntoIterator<Item = &'a Frame>) -> Self {
        let mut root_lock = Self::default();
        frames.into_iter().for_each(|frame| root_lock.add(frame));
        root_lock
    }

    /// Takes a frame in the sensor's own numbers.
    pub fn add(&mut self, Frame { points, .. }: &Frame) {
        let trunk = Segment::Trunk.vector(points).length();
        if !trunk.is_normal() {
            return;
        }
        self.frames += 1;
        for (root, now) in self.roots.iter_mut().zip([points[Hips], points.middle(LeftUpperLeg), points[Neck]]) {
            root.on_origin += u64::from(now.length() < ON_ORIGIN * trunk);
            for (axis, count) in root.unmoved.iter_mut().enumerate() {
                *count += u64::from((now[axis] - root.last[axis]).abs() < UNMOVED * trunk);
            }
            root.last = now;
        }
    }

    fn holds(&self, along: impl Fn(usize) -> bool) -> bool {
        let mostly = |count: u64| count * 10 > self.frames * 9;
        let still =
            |root: &RootCounts| self.frames > 2 && (0..3).all(|axis| !along(axis) || mostly(root.unmoved[axis] + 1));
        self.roots.iter().any(|root| mostly(root.on_origin) || still(root))
    }

    /// Whether the root never moves at all.
    pub fn is_centred(&self) -> bool {
        self.holds(|_| true)
    }

    /// Whether it moves at most up and down.
    pub fn is_in_place(&self, up: Axis) -> bool {
        self.holds(|axis| up.vector()[axis] == 0.0)
    }
}

/// The motion of the hips over the ground in one frame.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Stride {
    /// Along X and Z, in metres a second.
    pub velocity: Vec2,
    /// Of the hips over the floor, in metres.
    pub height: f32,
    flying: bool,
}

/// Follows the hips from frame to frame.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Odometer {
    last: Option<Stance>,
    stride: Stride,
    /// The upward speed of the hips, and a slower mean of it. A real push shows in both; a glitch does not.
    rising: (f32, f32),
    /// The frames in which a speed has been measured.
    measured: u32,
}

impl Odometer {
    pub fn step(&mut self, stance: &Stance, dt: f32) -> Stride {
        let standing = stance.hips.y - stance.low;
        let Some(last) = self.last.replace(*stance) else {
            self.stride.height = standing;
            return self.stride;
        };
        let (stride, (quick, slow)) = (&mut self.stride, self.rising);
        let speed = if stride.flying { quick } else { quick.min(2.5 * slow).min(TAKE_OFF.1) } - GRAVITY * dt;
        let falling = stride.height + speed * dt;
        stride.flying = falling > standing && (stride.flying || speed + GRAVITY * dt > TAKE_OFF.0);
        if stride.flying {
            (stride.height, self.rising) = (falling, (speed, speed.max(0.0)));
            if falling - standing > TOE_OFF {
                return *stride;
            }
        } else {
            // Toes that point in the air look like ground, but cannot slow the rise.
            let now = ((standing - stride.height) / dt).max(if speed > TAKE_OFF.0 { speed } else { f32::MIN });
            self.rising =
                (now + (quick - now) * decay(dt, 0.25 * PUSH_TIME), quick + (slow - quick) * decay(dt, PUSH_TIME));
            stride.height = standing;
        }

        let (mut sum, mut total) = (Vec2::ZERO, 0.0);
        // At the start the speed is not known, and nothing is a surprise.
        let surprise = SURPRISE * (1.0 + 10.0 * decay(self.measured as f32 * dt, 0.03));
        let (ahead, pace) = (stride.velocity.normalize_or_zero(), stride.velocity.length());
        let moving = smoothstep(MOVING.0, MOVING.1, pace) * smoothstep(0.1, WARM_UP, self.measured as f32 * dt);
        for part in 0..SUPPORTS.len() {
            let (from, to) = (last.parts[part], stance.parts[part]);
            let velocity = ((from - last.hips) - (to - stance.hips)).xz() / dt;
            let clearance = (from.y - last.low + to.y - stance.low) / 2.0;
            let left_behind = moving * (velocity.dot(ahead) - pace).clamp(-SURPRISE, SURPRISE) / LEFT_BEHIND;
            let expected = 1.0 / (1.0 + (velocity.distance(stride.velocity) / surprise).powi(4));
            let weight = (-clearance / CLEARANCE).exp() * (left_behind.exp() * expected).max(SECOND_THOUGHTS);
            (sum, total) = (sum + velocity * weight, total + weight);
        }
        if total > 1e-20 && !(stride.flying && (sum / total).dot(ahead) < pace) {
            // A foot that skims the floor as it swings is lowest too, but no body changes speed so fast.
            let mut change = sum / total - stride.velocity;
            change *= (1.5 * surprise / change.length()).powi(2).clamp(dt.min(0.1) * 3.0, 1.0);
            stride.velocity += change + ahead * moving * (-change.dot(ahead) - BRAKING * dt).max(0.0);
        }
        self.measured = self.measured.saturating_add(1);
        *stride
    }
}

/// The strides of a whole take. Played backwards, a landing is a take-off, so both ends of each flight are known.
pub(super) fn of_take(stances: &[Stance], dt: f32) -> Vec<Stride> {
    let step = |odometer: &mut Odometer, stance| Some(odometer.step(stance, dt));
    // A pass that opens on a swinging foot sets off the wrong way, so each starts at the speed that the last ended with.
    let after = |pass: &[Stride]| {
        let stride = Stride { velocity: -pass.last().map_or(Vec2::ZERO, |last| last.velocity), ..Stride::default() };
        Odometer { stride, measured: (WARM_UP / dt) as u32, ..Odometer::default() }
    };
    let first: Vec<Stride> = stances.iter().scan(Odometer::default(), step).collect();
    let mut backward: Vec<Stride> = stances.iter().rev().scan(after(&first), step).collect();
    let mut strides: Vec<Stride> = stances.iter().scan(after(&backward), step).collect();
    backward.reverse();
    let mut flights = runs(strides.len(), |frame| strides[frame].flying || backward[frame].flying);
    // Feet show less of a push than there was, so the two arcs of a high jump fall short of each other.
    flights.dedup_by(|landing, take_off| {
        let halves = !backward[take_off.end - 1].flying && !strides[landing.start].flying;
        let gap = (landing.start - take_off.end) as f32 * dt;
        let joined = halves && gap < UNEXPLAINED.min((take_off.len() + landing.len()) as f32 * dt / 2.0);
        if joined {
            take_off.end = landing.end;
        }
        joined
    });
    for frame in 0..strides.len() {
        let (stride, Some(back)) = (&mut strides[frame], frame.checked_sub(1).map(|before| backward[before])) else {
            continue;
        };
        stride.height = stances[frame].hips.y - stances[frame].low;
        stride.velocity = (stride.velocity - back.velocity) / 2.0;
        stride.velocity *= 1.0 + RUN_SHORTFALL * smoothstep(1.0, 3.0, stride.velocity.length());
    }
    for flight in flights.into_iter().filter(|flight| flight.len() as f32 * dt < LONGEST_FLIGHT) {
        let (start, end) = (flight.start.saturating_sub(1), flight.end.min(strides.len() - 1));
        let (from, to, seconds) = (strides[start].height, strides[end].height, (end - start) as f32 * dt);
        for frame in flight {
            let time = (frame - start) as f32 * dt;
            let arc = from + (to - from) * time / seconds + rise(time, seconds, GRAVITY);
            strides[frame].height = strides[frame].height.max(arc);
        }
    }
    strides
}
