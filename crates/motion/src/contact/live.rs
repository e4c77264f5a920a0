//! Contacts and pins in a stream, from past frames alone.

use glam::Vec3;
use posewright_core::stats::smoothstep;
use posewright_core::{Skeleton, Transform};

use super::find::FootContacts;
use super::foot::{
    FOOTPRINT_CONTACT, Foot, Goal, INVENTED_SPEED, LOW_RISE, NOISE_SHARE, RESTING_TIME, STANDING_TIME, Settings,
    TOE_SHAKE, Trust, stillness,
};
use super::legs::Legs;
use crate::smooth::{Inertializer, decay};

// Half-lives, in seconds.
/// Of the velocity by which stillness is judged.
const VELOCITY_MEMORY: f32 = 0.03;
/// With which a lock takes hold.
const LOCKING: f32 = 0.03;
/// Of the offset of a point that has been let go.
const RELEASING: f32 = 0.03;
/// Of the offset of a planted point, which so settles where it is seen on average.
const SETTLING: f32 = 1.0;
/// With which the floor, the hips and the doubt in a foot follow a change.
const FOLLOWING: f32 = 0.06;

/// The seconds of half-life that a lock gains in each second that it lasts.
const FIRMING: f32 = 0.2;
/// A single step may be this many times faster than the still speed.
const JOLT_ALLOWANCE: f32 = 3.0;
/// The speed at which planted feet are first taken to wander, in metres a second.
const FIRST_NOISE: f32 = 0.05;
/// How fast that estimate adapts, in factors of e a second.
const NOISE_RATE: f32 = 1.5;
/// Faster feet than this, in metres a second, say nothing of how planted ones wander.
const MOVING_SPEED: f32 = 0.4;

/// Moves `value` towards `target` for `dt` seconds.
fn follow(value: &mut f32, target: f32, dt: f32, half_life: f32) {
    *value = target + (*value - target) * decay(dt, half_life);
}

/// An ankle or a ball.
#[derive(Debug, Clone, Copy, Default)]
struct Pin {
    last: Option<Vec3>,
    step: Vec3,
    velocity: Vec3,
    contact: f32,
    /// The seconds for which it has been planted.
    age: f32,
    correction: Inertializer,
}

impl Pin {
    fn observe(&mut self, place: Vec3, dt: f32) {
        self.step = place - self.last.replace(place).unwrap_or(place);
        self.velocity = (self.step / dt).lerp(self.velocity, decay(dt, VELOCITY_MEMORY));
    }

    fn stillness(&self, still_speed: f32, dt: f32) -> f32 {
        stillness(self.velocity.length().max(self.step.length() / dt / JOLT_ALLOWANCE), still_speed)
    }

    fn hold(&mut self, contact: f32, tolerance: f32, dt: f32) {
        follow(&mut self.contact, contact, dt, LOCKING);
        self.contact = self.contact.min(contact);
        // At the limit of its tolerance a point is dragged along.
        let offset = self.correction.offset;
        let outward = offset.normalize_or_zero();
        let dragged =
            outward * outward.dot(-self.step).max(0.0) * smoothstep(0.5 * tolerance, tolerance, offset.length());
        self.correction.offset -= (self.step + dragged) * self.contact;
        self.correction.velocity *= 1.0 - self.contact * (1.0 - decay(dt, RELEASING));
        // A young lock may have caught the foot early, so it gives way as a running mean does.
        self.age = (self.age + dt) * self.contact.powf(dt / RELEASING);
        self.correction.step(dt, (RELEASING + FIRMING * self.age).min(SETTLING));
    }
}

#[derive(Debug, Clone, Copy, Default)]
struct LiveFoot {
    pins: [Pin; 2],
    still_for: f32,
    doubt: f32,
    footprint: Option<Vec3>,
    floor: Option<f32>,
    lifts: [f32; 2],
}

/// Plants the feet of a stream of poses. It adds no delay, and allocates only when it is made.
#[derive(Debug, Clone)]
pub struct LivePlanter {
    legs: Legs,
    feet: [LiveFoot; 2],
    /// The speed at which planted ankles and balls wander, on an adult's scale.
    noise: [f32; 2],
    lowest: f32,
    drop: f32,
}

impl LivePlanter {
    /// None unless the skeleton has two legs.
    pub fn new(skeleton: &Skeleton) -> Option<Self> {
        let legs = Legs::new(skeleton)?;
        Some(Self { legs, feet: Default::default(), noise: [FIRST_NOISE; 2], lowest: f32::INFINITY, drop: 0.0 })
    }

    /// Plants the next `local` pose, given how far its left and right leg are to be believed. Gives its contacts.
    pub fn step(&mut self, local: &mut [Transform], trust: [Trust; 2], settings: &Settings) -> FootContacts {
        let goals = self.goals(&self.legs.feet(local, trust), settings);
        follow(&mut self.drop, self.legs.hip_drop(local, &goals, settings), settings.frame_time, FOLLOWING);
        self.legs.reach(local, &goals, self.drop, settings);
        self.feet.map(|foot| foot.pins.map(|pin| pin.contact))
    }

    /// The goals of the next frame's left and right foot. A protected foot has none.
    fn goals(&mut self, feet: &[Foot; 2], settings: &Settings) -> [Option<Goal>; 2] {
        if !feet.iter().flat_map(|foot| foot.points).all(Vec3::is_finite) {
            return [None; 2];
        }
        let first = self.feet[0].pins[0].last.is_none();
        self.observe(feet, settings);
        if first {
            // One frame cannot show whether a foot is still.
            return [None; 2];
        }
        for (side, foot) in feet.iter().enumerate() {
            self.hold(side, foot, settings);
        }
        let (footprints, dt) = (self.feet.map(|foot| foot.footprint), settings.frame_time);
        [0, 1].map(|side| {
            let (state, foot) = (&mut self.feet[side], &feet[side]);
            let offsets = state.pins.map(|pin| pin.correction.offset);
            let held = [0, 1].map(|point| foot.points[point] + offsets[point]);
            if let Some(floor) = settings.floor(footprints.into_iter().flatten(), held[1]) {
                follow(state.floor.get_or_insert(floor), floor, dt, FOLLOWING);
            }
            let invented = f32::from(foot.trust == Trust::Invented);
            follow(&mut state.doubt, invented, dt, FOLLOWING);
            state.doubt = state.doubt.max(invented);
            let lifts = state.floor.map_or([0.0; 2], |floor| settings.lifts(held, floor, state.doubt));
            // A lift ends gently, or a foot that turns out to be stepping down would drop with a jolt.
            state.lifts = [0, 1].map(|point| lifts[point].max(state.lifts[point] * decay(dt, FOLLOWING)));
            let offsets = [0, 1].map(|point| offsets[point] + Vec3::Y * state.lifts[point]);
            settings.goal(foot, offsets, state.pins.map(|pin| pin.contact), state.floor)
        })
    }

    fn observe(&mut self, feet: &[Foot; 2], settings: &Settings) {
        let dt = settings.frame_time;
        self.lowest += LOW_RISE * settings.size * dt;
        for (state, foot) in self.feet.iter_mut().zip(feet) {
            state.pins.iter_mut().zip(foot.points).for_each(|(pin, place)| pin.observe(place, dt));
            if foot.trust != Trust::Invented {
                self.lowest = self.lowest.min(settings.sole(foot.points));
            }
        }
        for (point, noise) in self.noise.iter_mut().enumerate() {
            let [left, right] = [0, 1].map(|side| self.feet[side].pins[point].velocity.length() / settings.size);
            if left.min(right) < MOVING_SPEED {
                let change = NOISE_RATE * dt * (NOISE_SHARE - f32::from(left.min(right) < *noise));
                *noise = (*noise * change.exp()).clamp(0.01, MOVING_SPEED);
            }
        }
    }

    fn hold(&mut self, side: usize, foot: &Foot, settings: &Settings) {
        let (state, dt) = (&mut self.feet[side], settings.frame_time);
        let mut speeds = self.noise.map(|noise| settings.still_speed(noise * settings.size));
        speeds[1] = speeds[1].max(TOE_SHAKE * settings.size * smoothstep(0.0, STANDING_TIME, state.pins[0].age));
        let allowance = foot.trust.if_invented(INVENTED_SPEED);
        let still = [0, 1].map(|point| state.pins[point].stillness(speeds[point] * allowance, dt));
        state.still_for = if still[0].max(still[1]) > 0.5 { state.still_for + dt } else { 0.0 };
        let resting = smoothstep(0.5 * RESTING_TIME, RESTING_TIME, state.still_for);
        let supported = settings.lowness(settings.sole(foot.points), self.lowest).max(resting);
        for (point, pin) in state.pins.iter_mut().enumerate() {
            pin.hold(still[point] * supported, settings.tolerance(point, speeds[point], foot.trust), dt);
            if foot.trust == Trust::Protected {
                pin.correction = Inertializer::default();
            }
        }
        if foot.trust != Trust::Invented && state.pins[1].contact > FOOTPRINT_CONTACT {
            let held = [0, 1].map(|point| foot.points[point] + state.pins[point].correction.offset);
            state.footprint = Some(settings.footprint(held));
        }
    }
}
