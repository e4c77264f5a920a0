//! How like a marker a pixel is, whatever the brightness.

use glam::{Vec2, Vec3};

/// Added to a pixel's R + G + B, so that the noise of near black is no colour.
const DARK: f32 = 40.0;
/// How fast a wrong hue is punished. A pixel 45 degrees off scores nothing.
const HUE_PENALTY: f32 = 1.0;
/// Ruddy skin in dim light, which is the commonest thing to be taken for a marker.
const SKIN: Vec3 = Vec3::new(140.0, 85.0, 75.0);
/// A marker must be this many times as strong as such skin, and `LEAST_TINT` more.
const SKIN_MARGIN: f32 = 1.3;
/// A weaker tint than this is grey.
pub(super) const LEAST_TINT: f32 = 0.06;
/// A marker is first sought down to this share of its stated tint.
const FIRST_SHARE: f32 = 0.6;

/// A colour without its brightness: the angle is its hue and the length its purity, up to 1. A mixture of two colours
/// lies on the line between their tints.
#[inline]
pub(super) fn tint(rgb: Vec3) -> Vec2 {
    Vec2::new(rgb.x - 0.5 * (rgb.y + rgb.z), 0.866 * (rgb.y - rgb.z)) / (rgb.x + rgb.y + rgb.z + DARK)
}

/// Scores tints: 0 at a ground, and 1 at a marker.
#[derive(Debug, Clone, Copy)]
pub(super) struct Key {
    ground: Vec2,
    axis: Vec2,
}

impl Key {
    pub fn new(marker: Vec2, ground: Vec2) -> Self {
        Self { ground, axis: (marker - ground) / (marker - ground).length_squared().max(LEAST_TINT * LEAST_TINT) }
    }

    #[inline]
    pub fn score(&self, rgb: Vec3) -> f32 {
        let offset = tint(rgb) - self.ground;
        let (along, across) = (offset.dot(self.axis), offset.perp_dot(self.axis));
        if along > across.abs() { along - HUE_PENALTY * across * across / along } else { 0.0 }
    }

    /// The least score of a marker that has not been seen yet. Real tape is much duller than the colour that one names.
    pub fn first_least(&self) -> f32 {
        (SKIN_MARGIN * self.score(SKIN) + LEAST_TINT * self.axis.length()).min(FIRST_SHARE)
    }
}
