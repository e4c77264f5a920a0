//! One picture of a video, as decoders give it.

use glam::{I64Vec2, Vec2, Vec3A};

use crate::VisionError;
use crate::colour::{Colour, Converter};

/// 8K by 8K.
const MOST_PIXELS: usize = 1 << 26;

/// An upright picture with square pixels. It stays in YUV 4:2:0, since the tracker looks at few of its pixels.
#[derive(Debug, Clone, Default)]
pub struct Frame {
    /// In seconds from the first frame.
    pub time: f64,
    width: usize,
    height: usize,
    /// Luma, then blue and red chroma at half its size.
    planes: Vec<u8>,
    colour: Colour,
}

impl Frame {
    /// From rows of RGB or RGBA, whichever the number of bytes says.
    pub fn from_rgb(bytes: &[u8], width: usize, height: usize, time: f64) -> Result<Self, VisionError> {
        let channels =
            [3, 4].into_iter().find(|channels| width.saturating_mul(height).saturating_mul(*channels) == bytes.len());
        let channels = channels.ok_or_else(|| {
            VisionError::Video(format!(
                "{} bytes are no RGB or RGBA picture of {width} by {height} pixels",
                bytes.len()
            ))
        })?;
        let (mut frame, colour) =
            (Self { time, ..Self::default() }, Colour { is_full_range: true, ..Colour::default() });
        let (luma, chroma) = frame.reshape(width, height, colour)?.split_at_mut(width * height);
        let (blue, red) = chroma.split_at_mut(chroma.len() / 2);
        let (matrix, black) = colour.encoding();
        let encode =
            |rgb: &[u8]| matrix * Vec3A::new(rgb[0].into(), rgb[1].into(), rgb[2].into()) / 255.0 + black + 0.5;
        luma.iter_mut().zip(bytes.chunks_exact(channels)).for_each(|(luma, rgb)| *luma = encode(rgb).x as u8);
        let corners = bytes.chunks(width * channels).step_by(2).flat_map(|row| row.chunks(channels).step_by(2));
        for ((blue, red), mixed) in blue.iter_mut().zip(red).zip(corners.map(encode)) {
            (*blue, *red) = (mixed.y as u8, mixed.z as u8);
        }
        Ok(frame)
    }

    /// Gives the planes of a picture of this size, to be filled.
    pub(crate) fn reshape(&mut self, width: usize, height: usize, colour: Colour) -> Result<&mut [u8], VisionError> {
        if width.min(height) < 2 || width.saturating_mul(height) > MOST_PIXELS {
            let cause = format!("a picture of {width} by {height} pixels is not between 2 by 2 and 8K by 8K");
            return Err(VisionError::Video(cause));
        }
        (self.width, self.height, self.colour) = (width, height, colour);
        self.planes.resize(width * height + 2 * width.div_ceil(2) * height.div_ceil(2), 0);
        Ok(&mut self.planes)
    }

    /// The width and the height, in pixels.
    pub fn size(&self) -> (usize, usize) {
        (self.width, self.height)
    }

    pub(crate) fn extent(&self) -> Vec2 {
        Vec2::new(self.width as f32, self.height as f32)
    }

    /// Replaces `bytes` with its rows in RGB.
    pub fn write_rgb(&self, bytes: &mut Vec<u8>) {
        let Sampler { luma, blue, red, converter, .. } = self.sampler();
        bytes.resize(3 * luma.len(), 0);
        for (y, row) in bytes.as_chunks_mut::<3>().0.chunks_exact_mut(self.width.max(1)).enumerate() {
            let chroma = y / 2 * self.width.div_ceil(2);
            for (x, (pixel, &luma)) in row.iter_mut().zip(&luma[y * self.width..]).enumerate() {
                let rgb = converter.rgb(luma.into(), blue[chroma + x / 2], red[chroma + x / 2]) * 255.0;
                // Adding 2^23 leaves the rounded number in the low bits, several times faster than a cast.
                *pixel = (rgb + 8_388_608.0).to_array().map(|channel| channel.to_bits() as u8);
            }
        }
    }

    /// Its rows in sRGB at another size, each pixel the mean of four places in it.
    pub fn resized(&self, (width, height): (usize, usize)) -> Vec<[u8; 3]> {
        let (sampler, step) = (self.sampler(), self.extent() / Vec2::new(width as f32, height as f32));
        let mut sums = vec![Vec3A::ZERO; width * height];
        for (y, row) in sums.chunks_exact_mut(width.max(1)).enumerate() {
            for (across, down) in [(0.25, 0.25), (0.75, 0.25), (0.25, 0.75), (0.75, 0.75)] {
                let start = Vec2::new(across, y as f32 + down) * step - 0.5;
                sampler.along((start, step.with_y(0.0)), row.iter_mut(), |sum, colour| *sum += colour);
            }
        }
        sums.into_iter().map(|sum| (sum * (255.0 / 4.0) + 0.5).to_array().map(|channel| channel as u8)).collect()
    }

    pub(crate) fn sampler(&self) -> Sampler<'_> {
        let (luma, chroma) = self.planes.split_at(self.width * self.height);
        let (blue, red) = chroma.split_at(chroma.len() / 2);
        let last = ((I64Vec2::new(self.width as i64, self.height as i64) - 1_i64) << FRACTION_BITS) - 1_i64;
        Sampler { luma, blue, red, width: self.width, last, converter: self.colour.converter() }
    }
}

/// Places are stepped through in fixed point.
const FRACTION_BITS: u32 = 16;

/// Reads a frame's colours between its pixels, whose centres are at whole numbers. The edges go on for ever.
pub(crate) struct Sampler<'a> {
    luma: &'a [u8],
    blue: &'a [u8],
    red: &'a [u8],
    width: usize,
    /// The last place that has a pixel after it on both axes.
    last: I64Vec2,
    converter: Converter,
}

impl Sampler<'_> {
    /// Gives `each` of `places` red, green and blue from 0 to 1, from `start` and then after every `step`.
    #[inline(always)]
    pub fn along<T>(
        &self,
        (start, step): (Vec2, Vec2),
        places: impl Iterator<Item = T>,
        mut each: impl FnMut(T, Vec3A),
    ) {
        const ONE: i64 = 1 << FRACTION_BITS;
        let [start, step] =
            [start, step].map(|at| (at.clamp(Vec2::splat(-1e6), Vec2::splat(1e6)) * ONE as f32).as_i64vec2());
        for (count, place) in (0_i64..).zip(places) {
            let I64Vec2 { x, y } = (start + count * step).min(self.last).max(I64Vec2::ZERO);
            let (column, row) = ((x >> FRACTION_BITS) as usize, (y >> FRACTION_BITS) as usize);
            let square = &self.luma[row * self.width + column..][..self.width + 2];
            let mix = |a: i64, b: i64, at: i64| a * ONE + (b - a) * (at & (ONE - 1));
            let across = |at: usize| mix(square[at].into(), square[at + 1].into(), x);
            let luma = mix(across(0), across(self.width), y) as f32 / (ONE * ONE) as f32;
            let chroma = row / 2 * self.width.div_ceil(2) + column / 2;
            each(place, self.converter.rgb(luma, self.blue[chroma], self.red[chroma]));
        }
    }
}
