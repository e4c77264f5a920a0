//! The fixed-size, little-endian records of a library: a posture, a root and a clip.

use std::array;
use std::ops::Range;

use glam::Vec3;
use posewright_core::{Posture, Segment};

/// The coordinates in a posture.
pub(crate) const DIMENSIONS: usize = 3 * Segment::COUNT;
/// The stored value of a coordinate of 1. A step moves the end of a thigh by under 0.02 mm.
const UNIT: f32 = i16::MAX as f32;

pub(crate) type PostureBytes = [u8; 2 * DIMENSIONS];
pub(crate) type RootBytes = [u8; 16];
pub(crate) type ClipBytes = [u8; 32];

/// The `N` bytes of a record from `offset` on.
#[inline]
pub(crate) fn field<const N: usize>(record: &[u8], offset: usize) -> [u8; N] {
    array::from_fn(|byte| record[offset + byte])
}

pub(crate) fn encode_posture(posture: &Posture) -> PostureBytes {
    let mut bytes = [0; _];
    for (out, value) in bytes.as_chunks_mut().0.iter_mut().zip(posture.0.iter().flat_map(Vec3::to_array)) {
        *out = ((value * UNIT + 0.5_f32.copysign(value)) as i16).to_le_bytes();
    }
    bytes
}

#[inline]
pub(crate) fn decode_posture(bytes: &PostureBytes) -> Posture {
    let mut values = [0.0; DIMENSIONS];
    for (value, pair) in values.iter_mut().zip(bytes.as_chunks().0) {
        *value = f32::from(i16::from_le_bytes(*pair)) / UNIT;
    }
    Posture(array::from_fn(|segment| Vec3::from_slice(&values[3 * segment..])))
}

/// Where a body was and which way it faced, in the space of its clip.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Root {
    /// The point between the hips, in leg lengths.
    pub position: Vec3,
    /// The turn about Y that was taken out of the posture, in radians from -π to π.
    pub heading: f32,
}

impl Root {
    pub(crate) fn mirrored(self) -> Self {
        Self { position: self.position.with_x(-self.position.x), heading: -self.heading }
    }

    pub(crate) fn encode(self) -> RootBytes {
        field(self.position.extend(self.heading).to_array().map(f32::to_le_bytes).as_flattened(), 0)
    }

    /// A value that is not finite, which only a damaged file has, reads as zero.
    pub(crate) fn decode(bytes: &RootBytes) -> Self {
        let value = |offset| Some(f32::from_le_bytes(field(bytes, offset))).filter(|v| v.is_finite()).unwrap_or(0.0);
        Self { position: Vec3::new(value(0), value(4), value(8)), heading: value(12) }
    }
}

/// A row of the clip table.
pub(crate) struct ClipRecord {
    pub frames: Range<usize>,
    /// Bytes of the section of names.
    pub name: Range<usize>,
    pub start_time: f64,
    pub leg_length: f32,
    pub mirrored: bool,
}

impl ClipRecord {
    pub(crate) fn encode(&self) -> ClipBytes {
        let bounds = [self.frames.start, self.frames.end, self.name.start, self.name.end];
        let parts: [&[u8]; 4] = [
            &bounds.map(|bound| (bound as u32).to_le_bytes()).concat(),
            &self.start_time.to_le_bytes(),
            &self.leg_length.to_le_bytes(),
            &u32::from(self.mirrored).to_le_bytes(),
        ];
        field(&parts.concat(), 0)
    }

    pub(crate) fn decode(bytes: &ClipBytes) -> Self {
        let whole = |offset| u32::from_le_bytes(field(bytes, offset)) as usize;
        Self {
            frames: whole(0)..whole(4),
            name: whole(8)..whole(12),
            start_time: f64::from_le_bytes(field(bytes, 16)),
            leg_length: f32::from_le_bytes(field(bytes, 24)),
            mirrored: whole(28) & 1 == 1,
        }
    }
}

/// The stored frames of one unbroken run.
#[derive(Clone, Copy)]
pub(crate) struct StoredRun<'a> {
    pub postures: &'a [PostureBytes],
    pub roots: &'a [RootBytes],
}

impl StoredRun<'_> {
    #[inline]
    pub(crate) fn frame(self, frame: usize) -> (Posture, Root) {
        (decode_posture(&self.postures[frame]), Root::decode(&self.roots[frame]))
    }
}
