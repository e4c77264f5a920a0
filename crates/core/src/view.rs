//! A take as its camera saw it.

use std::borrow::Cow;

use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::stats::median_of;
use crate::{Landmark, Measure, Take};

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
        let wrist = |point: &Option<Landmark>| {
            self.landmarks().iter().position(|own| own.is_some() && *own == point.and_then(Landmark::wrist))
        };
        let wrists: Vec<Option<usize>> = self.landmarks().iter().map(wrist).collect();
        for frame in 0..self.frame_count() {
            let (own, picture) = (self.positions(frame), self.picture(frame)?);
            // Hands may have been saved in metres alone.
            let (slope, start) = projection(own, picture);
            let place = |at: usize| {
                let from_wrist = wrists[at].map(|wrist| picture[wrist] + slope * (own[at] - own[wrist]).xy());
                let places = [Some(picture[at]), from_wrist].into_iter().flatten();
                places
                    .into_iter()
                    .find(|place| place.is_finite())
                    .unwrap_or(start + slope * own[at].xy())
                    .extend(own[at].z)
            };
            positions.extend((0..own.len()).map(place));
        }
        Some(Cow::Owned(self.with_positions(positions).ok()?.with_measure(Measure::Tracked)))
    }

    /// The picture's width over its height, where the take has its points both there and in metres.
    pub fn picture_aspect(&self) -> Option<f32> {
        let slopes = (0..self.frame_count()).filter_map(|at| Some(projection(self.positions(at), self.picture(at)?).0));
        median_of(slopes.map(|slope| slope.y / slope.x)).filter(|aspect| (0.1..=10.0).contains(aspect))
    }
}
