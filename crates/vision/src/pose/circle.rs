//! The circle around a body, and how it follows a person.

use std::f32::consts::TAU;

use glam::{Vec2, Vec4, Vec4Swizzles};

use crate::region::Region;

/// A region's side, in radii of the circle around the body. The models were trained so.
const SIDE_IN_RADII: f32 = 2.5;
/// MediaPipe's One Euro filter for the region: the cutoff at rest in Hz, what is added to it for each diameter a
/// second, and the cutoff for that speed.
const ONE_EURO: (f32, f32, f32) = (0.01, 10.0, 1.0);
/// How far hips stray from where they were, in radii and in radii a second.
const STRAY: (f32, f32) = (0.6, 1.5);
/// The same for the logarithm of the radius.
const GROWTH: (f32, f32) = (0.7, 0.5);

/// The circle around a body, in pixels.
#[derive(Debug, Clone, Copy)]
pub(super) struct Circle {
    pub hips: Vec2,
    /// Its point above the head.
    pub top: Vec2,
}

impl Circle {
    pub fn radius(self) -> f32 {
        self.hips.distance(self.top).max(1.0)
    }

    /// The region in which the body stands upright.
    pub fn region(self) -> Region {
        Region { centre: self.hips, across: (self.top - self.hips).perp() * SIDE_IN_RADII }
    }

    /// Below 1 if its body may be in `later` after `seconds`.
    pub fn mismatch(self, later: Self, seconds: f32) -> f32 {
        let strayed =
            self.hips.distance(later.hips) / self.radius().max(later.radius()) / (STRAY.0 + STRAY.1 * seconds);
        strayed.hypot((later.radius() / self.radius()).ln() / (GROWTH.0 + GROWTH.1 * seconds))
    }

    fn packed(self) -> Vec4 {
        Vec4::new(self.hips.x, self.hips.y, self.top.x, self.top.y)
    }
}

/// A circle that holds still when its body does, since a region that jitters makes the landmarks jitter.
#[derive(Debug, Clone, Copy)]
pub(super) struct SteadyCircle {
    seen: Vec4,
    steady: Vec4,
    /// In pixels a second.
    velocity: Vec4,
}

impl SteadyCircle {
    pub fn new(circle: Circle) -> Self {
        Self { seen: circle.packed(), steady: circle.packed(), velocity: Vec4::ZERO }
    }

    /// Takes in a circle that was seen `seconds` after the last.
    pub fn update(&mut self, circle: Circle, seconds: f32) {
        let (at_rest, per_speed, for_speed) = ONE_EURO;
        let share = |cutoff: f32| 1.0 / (1.0 + 1.0 / (TAU * cutoff * seconds));
        self.velocity = self.velocity.lerp((circle.packed() - self.seen) / seconds, share(for_speed));
        self.seen = circle.packed();
        let cutoffs = at_rest + per_speed * self.velocity.abs() / (2.0 * circle.radius());
        self.steady += (self.seen - self.steady) * cutoffs.map(share);
    }

    /// Where it will be after `seconds`.
    pub fn after(&self, seconds: f32) -> Circle {
        let ahead = self.steady + self.velocity * seconds;
        Circle { hips: ahead.xy(), top: ahead.zw() }
    }
}
