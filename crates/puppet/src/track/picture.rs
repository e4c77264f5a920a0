//! A borrowed video frame.

use glam::{Vec2, Vec3};

use crate::HandError;

/// The pixels of one frame, row by row from the top, with no padding.
#[derive(Debug, Clone, Copy)]
pub struct Picture<'a> {
    bytes: &'a [u8],
    width: usize,
    height: usize,
    channels: usize,
}

impl<'a> Picture<'a> {
    /// RGB or RGBA, whichever the number of bytes says. Alpha is ignored.
    pub fn new(bytes: &'a [u8], width: usize, height: usize) -> Result<Self, HandError> {
        let fits = |channels: &usize| {
            !bytes.is_empty() && width.saturating_mul(height).saturating_mul(*channels) == bytes.len()
        };
        let channels = [3, 4].into_iter().find(fits).ok_or(HandError::Picture { bytes: bytes.len(), width, height })?;
        Ok(Self { bytes, width, height, channels })
    }

    /// The width and the height, in pixels.
    pub fn size(&self) -> (usize, usize) {
        (self.width, self.height)
    }

    /// Its pixels, as they were given.
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// The mean colour of the five by five pixels at `point`. `None` outside the picture.
    pub fn colour_at(&self, point: Vec2) -> Option<[u8; 3]> {
        let inside = point.cmpge(Vec2::ZERO).all() && point.x < self.width as f32 && point.y < self.height as f32;
        inside.then(|| self.mean(self.around(point.round(), 2.0), 1).round().to_array().map(|channel| channel as u8))
    }

    pub(super) fn whole(&self) -> PixelRect {
        PixelRect { left: 0, top: 0, right: self.width, bottom: self.height }
    }

    /// The pixels within `reach` of `centre` along both axes. It may be empty.
    pub(super) fn around(&self, centre: Vec2, reach: f32) -> PixelRect {
        self.between(centre - reach, centre + reach)
    }

    pub(super) fn between(&self, least: Vec2, most: Vec2) -> PixelRect {
        let (right, bottom) = (((most.x + 1.0) as usize).min(self.width), ((most.y + 1.0) as usize).min(self.height));
        PixelRect { left: (least.x as usize).min(right), top: (least.y as usize).min(bottom), right, bottom }
    }

    /// Every `step`th pixel of one row of a window.
    #[inline]
    pub(super) fn row(&self, window: PixelRect, y: usize, step: usize) -> impl Iterator<Item = Vec3> + use<'a> {
        let at = |x: usize| (y * self.width + x) * self.channels;
        let pixels = self.bytes[at(window.left)..at(window.right)].chunks(step * self.channels);
        pixels.map(|pixel| Vec3::new(pixel[0].into(), pixel[1].into(), pixel[2].into()))
    }

    pub(super) fn mean(&self, window: PixelRect, step: usize) -> Vec3 {
        let pixels = (window.top..window.bottom).step_by(step).flat_map(|y| self.row(window, y, step));
        let (sum, count) = pixels.fold((Vec3::ZERO, 0.0_f32), |(sum, count), pixel| (sum + pixel, count + 1.0));
        sum / count.max(1.0)
    }
}

/// A rectangle of pixels. `right` and `bottom` are just outside it.
#[derive(Debug, Clone, Copy)]
pub(super) struct PixelRect {
    pub left: usize,
    pub top: usize,
    pub right: usize,
    pub bottom: usize,
}

impl PixelRect {
    /// The columns and rows of a grid that takes every `step`th pixel.
    pub fn cells(self, step: usize) -> (usize, usize) {
        ((self.right - self.left).div_ceil(step), (self.bottom - self.top).div_ceil(step))
    }
}
