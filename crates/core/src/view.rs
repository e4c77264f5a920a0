//! A take as its camera saw it.

use std::borrow::Cow;

use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::stats::median_of;
use crate::{Measure, Take};

/// The line, along each axis, that best takes the points of one frame to their places in the picture: slope and start.
fn projection(positions: &[Vec3], picture: &[Vec2]) -> (Vec2, Vec2) {
    let pairs = positions.iter().zip(picture).map(|(point, &place)| (point.xy(), place));
    let pairs = pairs.filter(|(point, place)| point.is_finite() && place.is_finite());
    let count = pairs.clone().count() as f32;
    let (middle, centre) = pairs.clone().fold((Vec2::ZERO, Vec2::ZERO), |sum, (a, b)| (sum.0 + a, sum.1 + b));
    let (middle, centre) = (middle / count, centre / count);
    let along: Vec2 = pairs.clone().map(|(point, place)| (point - middle) * (place - centre)).sum();
    let slope = along / pairs.map(|(point, _)| (point - middle) * (point - middle)).sum::<Vec2>();
    (slope, centre - slope * middle)
}

impl Take {
    /// The take with its points' places in a picture, if it has them: itself, or one that is [`Measure::Tracked`].
    pub fn view(&self) -> Option<Cow<'_, Self>> {
        if self.measure().is_pictured() {
            return Some(Cow::Borrowed(self));
        }
        let mut positions = Vec::with_capacity(self.frame_count() * self.names().len());
        for frame in 0..self.frame_count() {
            let (own, picture) = (self.positions(frame), self.picture(frame)?);
            // Hands may have been saved in metres alone.
            let (slope, start) = projection(own, picture);
            let place = |(point, &place): (&Vec3, &Vec2)| {
                if place.is_finite() { place } else { start + slope * point.xy() }.extend(point.z)
            };
            positions.extend(own.iter().zip(picture).map(place));
        }
        Some(Cow::Owned(self.with_positions(positions).ok()?.with_measure(Measure::Tracked)))
    }

    /// The picture's width over its height, where the take has its points both there and in metres.
    pub fn picture_aspect(&self) -> Option<f32> {
        let slopes = (0..self.frame_count()).filter_map(|at| Some(projection(self.positions(at), self.picture(at)?).0));
        median_of(slopes.map(|slope| slope.y / slope.x)).filter(|aspect| (0.1..=10.0).contains(aspect))
    }
}
