//! Things of a marker's colour that stay where they are.

use super::blobs::{Blob, MOST_BLOBS};

/// A blob is the same as an earlier one within this share of its radius, and a pixel.
const SAME_PLACE: f32 = 0.3;
/// A thing that has stayed for this many seconds is standing still.
const STILL_SECONDS: f64 = 0.15;
/// A thing is remembered for this many seconds, since the arm may be in front of it.
const MEMORY_SECONDS: f64 = 5.0;
const MOST_STILL_BLOBS: usize = 3 * MOST_BLOBS;
/// Scenery smaller than this share of a blob hardly moves its centre.
const HARMLESS: f32 = 0.2;

#[derive(Debug, Clone, Copy)]
struct StillBlob {
    blob: Blob,
    first: f64,
    last: f64,
    /// Whether it stood still while the marker was seen elsewhere, so that it cannot be the marker.
    ruled_out: bool,
}

impl StillBlob {
    fn is(&self, blob: &Blob) -> bool {
        self.blob.centre.distance(blob.centre) <= 1.0 + SAME_PLACE * blob.radius()
    }
}

#[derive(Debug)]
pub(super) struct Scenery(Vec<StillBlob>);

impl Scenery {
    pub fn new() -> Self {
        Self(Vec::with_capacity(MOST_STILL_BLOBS))
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Notes the blobs of the whole picture.
    pub fn note(&mut self, time: f64, blobs: &[Blob], is_other: impl Fn(&Blob) -> bool) {
        self.0.retain(|still| time - still.last <= MEMORY_SECONDS);
        for blob in blobs {
            if let Some(still) = self.0.iter_mut().find(|still| still.is(blob)) {
                still.last = time;
                still.ruled_out |= time - still.first >= STILL_SECONDS && is_other(blob);
            } else if self.0.len() < MOST_STILL_BLOBS {
                self.0.push(StillBlob { blob: *blob, first: time, last: time, ruled_out: false });
            }
        }
        // What was seen once and is gone was moving.
        self.0.retain(|still| still.last == time || still.last > still.first);
    }

    pub fn is_still(&self, time: f64, blob: &Blob) -> bool {
        self.0.iter().any(|still| still.is(blob) && time - still.first >= STILL_SECONDS)
    }

    /// Whether the blob is scenery, or a marker of `area` run together with some.
    pub fn spoils(&self, blob: &Blob, area: f32) -> bool {
        self.0.iter().filter(|still| still.ruled_out && still.blob.area > HARMLESS * area).any(|still| {
            let touches = still.blob.centre.distance(blob.centre) < blob.radius() * blob.stretch.sqrt();
            still.is(blob) || touches && blob.area > area + HARMLESS * still.blob.area
        })
    }
}
