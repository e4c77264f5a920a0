//! How like a marker a pixel is, whatever the brightness.

use glam::{Vec2, Vec3};

use super::Picture;
use crate::HandError;

pub(super) const FINGERS: [&str; 3] = ["thumb", "index finger", "middle finger"];
/// Added to a pixel's R + G + B, so that the noise of near black is no colour.
const DARK: f32 = 40.0;
/// How fast a wrong hue is punished. A pixel 45 degrees off scores nothing.
const HUE_PENALTY: f32 = 1.0;
/// Ruddy skin in dim light, which is the commonest thing to be taken for a marker.
const SKIN: Vec3 = Vec3::new(140.0, 85.0, 75.0);
/// A marker must be this many times as strong as such skin, and `LEAST_TINT` more.
const SKIN_MARGIN: f32 = 1.3;
/// A weaker tint than this is grey.
const LEAST_TINT: f32 = 0.06;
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
pub(super) struct ChromaKey {
    ground: Vec2,
    axis: Vec2,
}

impl ChromaKey {
    pub fn new(marker: Vec2, ground: Vec2) -> Self {
        Self { ground, axis: (marker - ground) / (marker - ground).length_squared().max(LEAST_TINT * LEAST_TINT) }
    }

    #[inline]
    pub fn score(&self, rgb: Vec3) -> f32 {
        let offset = tint(rgb) - self.ground;
        let (along, across) = (offset.dot(self.axis), offset.perp_dot(self.axis));
        if along > across.abs() { along - HUE_PENALTY * across * across / along } else { 0.0 }
    }

    /// The score of ruddy skin.
    pub fn skin(&self) -> f32 {
        self.score(SKIN)
    }

    /// The least score of a marker that has not been seen yet. Real tape is much duller than the colour that one names.
    pub fn first_least(&self) -> f32 {
        (SKIN_MARGIN * self.skin() + LEAST_TINT * self.axis.length()).min(FIRST_SHARE)
    }
}

/// The colours of the thumb's, index finger's and middle finger's markers.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum MarkerColours {
    /// As RGB. They need be right in hue only.
    Rgb([[u8; 3]; 3]),
    /// Whatever is at these pixels in the first frame.
    Picked([Vec2; 3]),
}

impl MarkerColours {
    /// The hues of ordinary tape, by name.
    pub const NAMED: &'static [(&'static str, [u8; 3])] = &[
        ("red", [200, 30, 40]),
        ("green", [30, 170, 80]),
        ("blue", [35, 55, 200]),
        ("yellow", [220, 210, 30]),
        ("orange", [240, 120, 15]),
        ("pink", [235, 50, 160]),
        ("purple", [130, 40, 190]),
        ("cyan", [30, 185, 205]),
    ];
}

impl Default for MarkerColours {
    /// Red, green and blue, as in the paper.
    fn default() -> Self {
        Self::Rgb([0, 1, 2].map(|finger| Self::NAMED[finger].1))
    }
}

/// The colour at a picked pixel. Where glare has made that grey, it is the most vivid of that hue close by.
pub(super) fn pick(picture: &Picture, point: Vec2) -> Option<[u8; 3]> {
    const CLOSE_PIXELS: f32 = 6.0;
    let (own, tint) = (picture.colour_at(point)?, |rgb: &[u8; 3]| tint(Vec3::from(rgb.map(f32::from))));
    let close = (0..8u8).filter_map(|i| {
        picture.colour_at(point + CLOSE_PIXELS * Vec2::from_angle(f32::from(i) * std::f32::consts::FRAC_PI_4))
    });
    let alike = close.filter(|rgb| {
        tint(&own).length() < LEAST_TINT && tint(rgb).dot(tint(&own)) > tint(rgb).perp_dot(tint(&own)).abs()
    });
    Some(alike.max_by(|a, b| tint(a).length().total_cmp(&tint(b).length())).unwrap_or(own))
}

pub(super) fn tint_of(finger: usize, rgb: [u8; 3]) -> Result<Vec2, HandError> {
    let (tint, [red, green, blue]) = (tint(Vec3::from(rgb.map(f32::from))), rgb);
    (tint.length() >= LEAST_TINT).then_some(tint).ok_or_else(|| {
        let name = FINGERS[finger];
        HandError::Option(format!(
            "the {name}'s colour, #{red:02x}{green:02x}{blue:02x}, is too near grey to follow; use a vivid one"
        ))
    })
}
