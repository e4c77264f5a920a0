//! A flat image, with the lettering that goes on it.

use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, ScaleFont, point};
use posewright_core::JointState;

use crate::colours::{self, Rgb};

pub const INK: Rgb = [36, 42, 56];
pub const FAINT_INK: Rgb = [96, 104, 120];
const PAPER: Rgb = [255; 3];

static FONT: LazyLock<FontRef<'static>> =
    LazyLock::new(|| FontRef::try_from_slice(dejavu::sans::regular()).expect("the built-in font is valid"));

#[derive(Clone)]
pub struct Canvas {
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<Rgb>,
}

impl Canvas {
    pub fn blank(width: usize, height: usize) -> Self {
        Self { width, height, pixels: vec![PAPER; width * height] }
    }

    pub fn paste(&mut self, cell: &Self, x: usize, y: usize) {
        for (row, pixels) in cell.pixels.chunks_exact(cell.width).enumerate() {
            self.pixels[(y + row) * self.width + x..][..cell.width].copy_from_slice(pixels);
        }
    }

    fn blend(&mut self, x: f32, y: f32, colour: Rgb, cover: f32) {
        if (0.0..self.width as f32).contains(&x) && (0.0..self.height as f32).contains(&y) {
            for (old, new) in self.pixels[y as usize * self.width + x as usize].iter_mut().zip(colour) {
                *old = (f32::from(*old) + (f32::from(new) - f32::from(*old)) * cover.clamp(0.0, 1.0)).round() as u8;
            }
        }
    }

    /// Writes a line `size` pixels high from `x`, with its middle at `y`.
    pub fn write(&mut self, text: &str, (mut x, y): (f32, f32), size: f32, colour: Rgb) {
        let font = FONT.as_scaled(size);
        for letter in text.chars() {
            let glyph = font.glyph_id(letter).with_scale_and_position(size, point(x, (y + 0.3 * size).round()));
            x += font.h_advance(glyph.id);
            if let Some(outline) = font.outline_glyph(glyph) {
                let corner = outline.px_bounds().min;
                outline.draw(|x, y, cover| self.blend(corner.x + x as f32, corner.y + y as f32, colour, cover));
            }
        }
    }

    /// The meaning of the joints' colours, from `x`, in letters as large as `size` and `room` allow.
    pub fn legend(&mut self, (mut x, y): (f32, f32), size: f32, room: f32) {
        let entry = |state: &JointState, size: f32| text_width(state.name(), size) + 1.7 * size;
        let size = size.min(room / JointState::ALL.iter().map(|state| entry(state, 1.0)).sum::<f32>());
        for state in JointState::ALL {
            let (radius, side) = (0.33 * size, size as usize + 2);
            for pixel in 0..side * side {
                let (across, down) = ((pixel % side) as f32, (pixel / side) as f32 - (side / 2) as f32);
                let cover = radius + 0.5 - (across - radius).hypot(down);
                self.blend(x + across, y + down, colours::of_state(*state), cover);
            }
            self.write(state.name(), (x + size, y), size, FAINT_INK);
            x += entry(state, size);
        }
    }
}

pub fn text_width(text: &str, size: f32) -> f32 {
    let font = FONT.as_scaled(size);
    text.chars().map(|letter| font.h_advance(font.glyph_id(letter))).sum()
}

/// The text on one line, with its middle left out if it is wider than `room` pixels.
pub fn fitted(text: &str, size: f32, room: f32) -> String {
    const MOST_LETTERS: usize = 400;
    let letters: Vec<char> = text.chars().map(|letter| if letter.is_control() { ' ' } else { letter }).collect();
    let keeping = |kept: usize| -> String {
        let gap = (kept < letters.len()).then_some(&'…');
        letters[..kept.div_ceil(2)].iter().chain(gap).chain(&letters[letters.len() - kept / 2..]).collect()
    };
    (0..=letters.len().min(MOST_LETTERS))
        .rev()
        .map(keeping)
        .find(|text| text_width(text, size) <= room)
        .unwrap_or_default()
}
