//! The GIF: one palette, and in each frame only the pixels that changed.

use std::io::{self, Write};

use color_quant::NeuQuant;
use gif::{DisposalMethod, Encoder, EncodingError, Frame, Repeat};
use posewright_core::JointState;

use super::picture::{Canvas, INK};
use super::{Figure, Frames, PreviewOptions};
use crate::RenderError;
use crate::colours::{self, Rgb, to_linear, to_srgb};

/// Ten minutes at the default rate.
const MOST_FRAMES: usize = 15_000;
/// The frames that are drawn at once, and the frames that the palette is learnt from.
const BATCH: usize = 6;
/// The palette's index for a pixel that is as it was.
const UNCHANGED: u8 = 255;

/// Writes a looping GIF of the figures side by side, at true speed. `progress` is told the frames done, and of how many.
pub fn gif(
    figures: &[Figure],
    options: &PreviewOptions,
    out: &mut dyn Write,
    progress: &mut dyn FnMut(usize, usize),
) -> Result<(), RenderError> {
    let frames = Frames::at_most(MOST_FRAMES, figures, options)?;
    let count = frames.count;
    // A GIF counts in hundredths of a second, so each frame is drawn for the time at which it will show.
    let ticks = |frame: usize| (frame as f64 * 100.0 / options.fps).round();
    let time = |frame: usize| ticks(frame) / 100.0;
    let samples = BATCH.min(count);
    let mut palette = Palette::learn(&frames.draw_at((0..samples).map(|at| time(at * count / samples)))?);

    let (width, height) = frames.size();
    let mut encoder = Encoder::new(out, width as u16, height as u16, palette.colours.as_flattened()).map_err(to_io)?;
    encoder.set_repeat(Repeat::Infinite).map_err(to_io)?;
    let mut shown = vec![UNCHANGED; width * height];
    for first in (0..count).step_by(BATCH) {
        let pictures = frames.draw_at((first..count.min(first + BATCH)).map(time))?;
        for (index, picture) in (first..).zip(pictures) {
            let indices: Vec<u8> = palette.indices(&picture.pixels, &shown);
            let frame = Frame { delay: (ticks(index + 1) - ticks(index)) as u16, ..changes(&shown, &indices, width) };
            encoder.write_frame(&frame).map_err(to_io)?;
            shown = indices;
            progress(index + 1, count);
        }
    }
    encoder.into_inner().map_err(to_io)?;
    Ok(())
}

fn to_io(error: EncodingError) -> io::Error {
    match error {
        EncodingError::Io(error) => error,
        other => io::Error::other(other),
    }
}

/// The smallest frame that turns `old` into `new`.
fn changes(old: &[u8], new: &[u8], width: usize) -> Frame<'static> {
    let (mut left, mut top, mut right, mut bottom) = (usize::MAX, usize::MAX, 0, 0);
    for at in (0..new.len()).filter(|&at| old[at] != new[at]) {
        (left, top, right, bottom) = (left.min(at % width), top.min(at / width), right.max(at % width), at / width);
    }
    let (left, top) = (left.min(right), top.min(bottom));
    let mut last = UNCHANGED;
    let pixel = |at: usize| {
        // An unchanged pixel may be either, and the one that continues a run packs better.
        last = if old[at] == new[at] && new[at] != last { UNCHANGED } else { new[at] };
        last
    };
    Frame {
        buffer: (top..=bottom).flat_map(|y| y * width + left..=y * width + right).map(pixel).collect(),
        left: left as u16,
        top: top as u16,
        width: (right - left + 1) as u16,
        height: (bottom - top + 1) as u16,
        transparent: Some(UNCHANGED),
        dispose: DisposalMethod::Keep,
        ..Frame::default()
    }
}

struct Palette {
    colours: Vec<Rgb>,
    /// For each cube of like colours, its nearest entry; `UNCHANGED` until it is first asked for.
    nearest: Vec<u8>,
}

impl Palette {
    const CUBES: usize = 1 << 21;
    /// Entries learnt from the pictures. The rest are the states' colours, which may be in none of them.
    const LEARNT: usize = 112;

    fn cube([red, green, blue]: Rgb) -> usize {
        usize::from(red >> 1) << 14 | usize::from(green >> 1) << 7 | usize::from(blue >> 1)
    }

    fn learn(pictures: &[Canvas]) -> Self {
        let mut pixels: Vec<Rgb> = pictures.iter().flat_map(|picture| &picture.pixels).step_by(3).copied().collect();
        pixels.sort_unstable();
        // Weighing by the root of the count keeps the floor from taking every entry.
        let weighed = |same: &[Rgb]| std::iter::repeat_n([same[0][0], same[0][1], same[0][2], 255], same.len().isqrt());
        let training: Vec<u8> = pixels.chunk_by(|a, b| a == b).flat_map(weighed).flatten().collect();
        let learnt = NeuQuant::new(1, Self::LEARNT, &training).color_map_rgb();
        let mut colours = learnt.as_chunks::<3>().0.to_vec();
        for &state in JointState::ALL {
            let colour = to_linear(colours::of_state(state));
            colours.extend((2..=12).map(|step| to_srgb(colour * step as f32 / 10.0)));
            colours.extend([0.1, 0.25, 0.5].map(|share| to_srgb(colour.lerp(glam::Vec3::splat(0.85), share))));
        }
        colours.extend([[255; 3], INK]);
        colours.resize(256, INK);
        Self { colours, nearest: vec![UNCHANGED; Self::CUBES] }
    }

    /// Where the eye would not notice, a pixel repeats its neighbour or stays as `shown`, which packs far better.
    fn indices(&mut self, pixels: &[Rgb], shown: &[u8]) -> Vec<u8> {
        /// Squared sRGB distances that go unseen on the pale, smooth floor, and on a figure.
        const SLACK: (u32, u32) = (8, 170);
        /// A pixel whose every channel is at least this is taken for the floor.
        const PALE: u8 = 160;
        let mut last = UNCHANGED;
        let index = |(&pixel, &old): (&Rgb, &u8)| {
            let best = self.index_of(pixel);
            let slack = if pixel.iter().all(|&channel| channel >= PALE) { SLACK.0 } else { SLACK.1 };
            let will_do = |&index: &u8| index == best || (index != UNCHANGED && self.distance(index, pixel) <= slack);
            last = [old, last].into_iter().find(will_do).unwrap_or(best);
            last
        };
        pixels.iter().zip(shown).map(index).collect()
    }

    fn distance(&self, index: u8, pixel: Rgb) -> u32 {
        let channels = self.colours[usize::from(index)].into_iter().zip(pixel);
        channels.map(|(entry, wanted)| u32::from(entry.abs_diff(wanted)).pow(2)).sum()
    }

    fn index_of(&mut self, pixel: Rgb) -> u8 {
        let cube = Self::cube(pixel);
        if self.nearest[cube] == UNCHANGED {
            self.nearest[cube] = (0..UNCHANGED).min_by_key(|&index| self.distance(index, pixel)).unwrap_or(0);
        }
        self.nearest[cube]
    }
}
