//! One marker, once it has been found: where to look for it, and what it looks like now.

use glam::Vec2;

use super::blobs::{Blob, BlobFinder};
use super::colour::{ChromaKey, tint};
use super::picture::Picture;

/// Seconds in which the remembered colour and size follow the light and the distance.
const LEARNING_SECONDS: f32 = 0.3;
/// The hue may drift this far from the one that was first seen, in radians.
const MOST_DRIFT: f32 = 30.0_f32.to_radians();
/// A marker has at least this share of the tint that it last had. Skin has about a third of red tape's.
const LEAST_SCORE: f32 = 0.55;
/// A smear has at least this share of the step from its ground to the marker's tint.
const LEAST_SMEAR: f32 = 0.2;
/// A smear covers at least this share of its ellipse.
const LEAST_SMEAR_FILL: f32 = 0.7;
/// A smear's area times its score is the marker's area, within this factor.
const SMEAR_MISMATCH: f32 = 3.0;
/// From one frame to the next, the area stays between these shares of the remembered one.
const AREA_LIMITS: (f32, f32) = (0.2, 3.5);
/// A blob is learnt from only if its tint is within this share of the marker's, and it is less stretched than this
/// many times the first one.
const LEARNT_CHANGE: f32 = 0.35;
const CLEAN_STRETCH: f32 = 2.5;
/// A blob that is less unlike the marker than this is surely the marker.  
const SURE: f32 = 0.9;
/// The window reaches this many radii, and a frame's travel, from the prediction.
const WINDOW_RADII: f32 = 4.0;
/// The grid has about this many cells to a radius.
const CELLS_PER_RADIUS: f32 = 3.0;
/// Having gone this many radii from where it was found, it is not scenery.
const PROOF_RADII: f32 = 4.0;
/// Only a blob with less halo than this counts toward that, since a speck can wander over a field of its colour.
const PROOF_HALO: f32 = 0.25;

#[derive(Debug, Clone, Copy)]
pub(super) struct Marker {
    /// Where it was seen, or is thought to be, in the last frame.
    pub place: Vec2,
    /// Pixels a second.
    pub velocity: Vec2,
    pub area: f32,
    pub tint: Vec2,
    pub seen_at: f64,
    pub has_moved: bool,
    first: Blob,
}

impl Marker {
    pub fn new(time: f64, blob: Blob) -> Self {
        let Blob { centre: place, area, tint, .. } = blob;
        Self { place, velocity: Vec2::ZERO, area, tint, seen_at: time, has_moved: false, first: blob }
    }

    pub fn radius(&self) -> f32 {
        (self.area / std::f32::consts::PI).sqrt()
    }

    /// How unlike the marker a blob looks, from 0. `None` if it cannot be the marker.
    pub fn mismatch(&self, blob: &Blob) -> Option<f32> {
        let size = blob.area / self.area;
        let colour = blob.tint.distance(self.tint) / self.tint.length();
        ((AREA_LIMITS.0..AREA_LIMITS.1).contains(&size) && colour < LEAST_SCORE).then(|| size.ln().abs() + 2.0 * colour)
    }

    pub fn is_sure_of(&self, blob: &Blob) -> bool {
        self.mismatch(blob).is_some_and(|mismatch| mismatch < SURE)
    }

    /// Leaves in `blobs` what may be the marker near `expected`, to which the hand has come by `travel` pixels.
    pub fn look(&self, finder: &mut BlobFinder, picture: &Picture, expected: Vec2, travel: f32, blobs: &mut Vec<Blob>) {
        let window = picture.around(expected, WINDOW_RADII * self.radius() + travel);
        let step = ((self.radius() / CELLS_PER_RADIUS) as usize).max(1);
        finder.find(picture, window, step, &ChromaKey::new(self.tint, Vec2::ZERO), LEAST_SCORE, blobs);
        blobs.retain(|blob| self.mismatch(blob).is_some());
        if blobs.is_empty() && travel > self.radius() {
            // Blur mixes the marker with what is behind it, so look for a faint step from that toward its colour.
            let ground = tint(picture.mean(picture.around(expected, 2.0 * self.radius() + 0.5 * travel), step));
            finder.find(picture, window, step, &ChromaKey::new(self.tint, ground), LEAST_SMEAR, blobs);
            blobs.retain(|blob| {
                blob.area > self.area
                    && blob.centre.distance(self.place) > self.radius()
                    && blob.fill > LEAST_SMEAR_FILL
                    && (blob.area * blob.score / self.area).ln().abs() < SMEAR_MISMATCH.ln()
            });
        }
    }

    /// Takes `blob` as the marker, `seconds` after the last frame.
    pub fn accept(&mut self, time: f64, seconds: f32, blob: &Blob) {
        // After a gap, the way from the supposed place is a correction and no speed.
        if time - self.seen_at < 1.5 * f64::from(seconds) {
            self.velocity = (blob.centre - self.place) / seconds;
        }
        (self.place, self.seen_at) = (blob.centre, time);
        self.has_moved |=
            blob.halo < PROOF_HALO && blob.centre.distance(self.first.centre) > PROOF_RADII * self.first.radius();
        if blob.stretch < CLEAN_STRETCH * self.first.stretch
            && self.mismatch(blob).is_some()
            && blob.tint.distance(self.tint) < LEARNT_CHANGE * self.tint.length()
        {
            let share = 1.0 - (-seconds / LEARNING_SECONDS).exp();
            self.area += share * (blob.area - self.area);
            let tint = self.tint.lerp(blob.tint, share);
            if tint.angle_to(self.first.tint).abs() < MOST_DRIFT
                && tint.length() > LEAST_SCORE * self.first.tint.length()
            {
                self.tint = tint;
            }
        }
    }
}
