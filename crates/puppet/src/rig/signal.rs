//! One binding's value through time: the feature is shaped, sprung, and remembered for the joints that follow late.

use std::f64::consts::TAU;

use super::file::{Binding, Easing};
use crate::Features;

/// The rate at which past values are kept, in hertz, whatever the rate of the frames.
const HISTORY_RATE: f64 = 240.0;
/// A critically damped spring is half way after this many radians of its natural frequency: (1 + x) e^-x = 1/2.
const HALF_WAY: f64 = 1.678_347;
/// A spring faster than this, in seconds, is none.
const STIFFEST: f32 = 1e-4;

#[derive(Debug, Clone)]
pub(super) struct Signal {
    pub binding: Binding,
    value: f32,
    velocity: f32,
    /// Seconds since the first frame.
    time: f64,
    /// A ring. The value at tick `n` of [`HISTORY_RATE`] is at `n % len`.
    history: Vec<f32>,
}

impl Signal {
    /// `longest_delay` is in seconds.
    pub fn new(binding: Binding, longest_delay: f32) -> Self {
        let history = vec![0.0; (f64::from(longest_delay) * HISTORY_RATE) as usize + 3];
        Self { binding, value: 0.0, velocity: 0.0, time: 0.0, history }
    }

    /// Starts at rest on the features, as if they had always been so.
    pub fn start(&mut self, features: &Features) {
        (self.value, self.velocity, self.time) = (self.goal(features), 0.0, 0.0);
        self.history.fill(self.value);
    }

    pub fn step(&mut self, features: &Features, dt: f64) {
        let (before, then) = (self.value, self.time);
        self.follow(self.goal(features), dt);
        self.time += dt;
        let (last, len) = ((self.time * HISTORY_RATE) as u64, self.history.len() as u64);
        for tick in ((then * HISTORY_RATE) as u64 + 1).max(last.saturating_sub(len - 1))..=last {
            let share = ((tick as f64 / HISTORY_RATE - then) / dt).clamp(0.0, 1.0) as f32;
            self.history[(tick % len) as usize] = before + (self.value - before) * share;
        }
    }

    /// The value `delay` seconds ago. A binding with a period swings it about `neutral`.
    pub fn value(&self, delay: f32, neutral: f32) -> f32 {
        let time = self.time - f64::from(delay);
        let swing = self.binding.period.map_or(1.0, |period| (TAU * time / f64::from(period)).sin() as f32);
        neutral + (if delay > 0.0 { self.past(time) } else { self.value } - neutral) * swing
    }

    fn past(&self, time: f64) -> f32 {
        let (at, now) = (time.max(0.0) * HISTORY_RATE, self.time * HISTORY_RATE);
        let kept = |tick: f64| self.history[(tick as u64 % self.history.len() as u64) as usize];
        let tick = at.floor();
        let (next, span) = if tick + 1.0 <= now { (kept(tick + 1.0), 1.0) } else { (self.value, now - tick) };
        kept(tick) + (next - kept(tick)) * ((at - tick) / span.max(1e-9)) as f32
    }

    fn goal(&self, features: &Features) -> f32 {
        let Binding { control, input: [from, to], range, curve, dead_zone, .. } = &self.binding;
        let Some(control) = *control else { return range[0] };
        let neutral = control.feature.neutral();
        let share_of = |value: f32| ((value - from) / (to - from)).clamp(0.0, 1.0);
        // The dead zone and the curve work outwards from the relaxed hand, or from the input's end nearest to it.
        let (centre, share) = (share_of(neutral), share_of(features.normalised(control).unwrap_or(neutral)));
        let side = if share >= centre { 1.0 - centre } else { -centre };
        let out = if side == 0.0 { 0.0 } else { (((share - centre) / side - dead_zone) / (1.0 - dead_zone)).max(0.0) };
        let share = match curve {
            Easing::Linear | Easing::Smooth => centre + side * out,
            Easing::EaseIn => centre + side * out * out,
            Easing::EaseOut => centre + side * out * (2.0 - out),
        };
        let share = if *curve == Easing::Smooth { share * share * (3.0 - 2.0 * share) } else { share };
        let at = share * (range.len() - 1) as f32;
        let below = (at as usize).min(range.len() - 2);
        range[below] + (range[below + 1] - range[below]) * (at - below as f32)
    }

    /// The exact motion of a damped spring, so that no frame rate makes it unstable.
    fn follow(&mut self, goal: f32, dt: f64) {
        if self.binding.spring < STIFFEST {
            self.value = goal;
            return;
        }
        let (natural, damping) = (HALF_WAY / f64::from(self.binding.spring), f64::from(1.0 - self.binding.bounce));
        let (decay, ringing) = (natural * damping, natural * (1.0 - damping * damping).sqrt());
        let (sin, cos) = (ringing * dt).sin_cos();
        let (sin, kept) = (if ringing > 0.0 { sin / ringing } else { dt }, (-decay * dt).exp());
        let (offset, velocity) = (f64::from(self.value - goal), f64::from(self.velocity));
        self.value = goal + (kept * (offset * cos + (velocity + decay * offset) * sin)) as f32;
        self.velocity = (kept * (velocity * cos - (decay * velocity + natural * natural * offset) * sin)) as f32;
    }
}
