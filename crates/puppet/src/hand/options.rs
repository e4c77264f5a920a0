//! How a hand is calibrated and smoothed.

use glam::Vec2;

use super::HandError;

/// The most smoothing that still follows a hand.
const MOST_SMOOTHING: f32 = 100.0;
/// A tip fits its line within this angle, in radians.
const FIT_ANGLE: f32 = 6.0_f32.to_radians();

/// The paper's calibration figure: three lines from a palm, drawn over the picture for the fingers to be fitted to.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Guide {
    /// Where the lines meet, in pixels.
    pub palm: Vec2,
    /// The thumb's, index finger's and middle finger's lines, in radians from +x toward +y.
    pub angles: [f32; 3],
}

impl Guide {
    /// Lines of your own.
    pub fn new(palm: Vec2, angles: [f32; 3]) -> Self {
        Self { palm, angles }
    }

    /// Lines for an upright open hand in the middle of a picture.
    pub fn upright(width: usize, height: usize, thumb_on_left: bool) -> Self {
        let side = if thumb_on_left { 1.0 } else { -1.0 };
        let angles = [-50.0, 0.0, 20.0].map(|degrees: f32| (side * degrees - 90.0).to_radians());
        Self { palm: Vec2::new(0.5 * width as f32, 0.75 * height as f32), angles }
    }

    /// Which of the tips lie on their lines.
    pub fn fits(&self, tips: &[Option<Vec2>; 3]) -> [bool; 3] {
        [0, 1, 2].map(|i| {
            let ray = tips[i].and_then(|tip| (tip - self.palm).try_normalize());
            ray.is_some_and(|ray| ray.dot(Vec2::from_angle(self.angles[i])) >= FIT_ANGLE.cos())
        })
    }
}

/// How the palm behind three markers is first found. A bare hand shows its own.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[non_exhaustive]
pub enum Calibration {
    /// From the shape of an open hand, in the first frame with all three tips.
    #[default]
    Guess,
    /// It is at this pixel in the first frame with all three tips.
    Palm(Vec2),
    /// It is where the lines meet, once the tips have stayed on them for half a second.
    Lines(Guide),
}

/// How features are taken from a hand.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct HandOptions {
    /// How the palm is first found.
    pub calibration: Calibration,
    /// 0 gives the exact solution, 1 suits an ordinary camera, and more is calmer and slower.
    pub smoothing: f32,
    /// Whether the normalised `x` and `roll` are reversed, as in a mirror. Raw values stay those of the picture.
    pub mirror: bool,
    /// Whether a recording is treated as a stream, so that no frame depends on a later one.
    pub live: bool,
}

impl Default for HandOptions {
    fn default() -> Self {
        Self { calibration: Calibration::Guess, smoothing: 1.0, mirror: false, live: false }
    }
}

impl HandOptions {
    /// Says whether the options can be used.
    pub fn check(&self) -> Result<(), HandError> {
        let finite = match self.calibration {
            Calibration::Guess => true,
            Calibration::Palm(palm) => palm.is_finite(),
            Calibration::Lines(guide) => guide.palm.is_finite() && guide.angles.iter().all(|angle| angle.is_finite()),
        };
        if !(0.0..=MOST_SMOOTHING).contains(&self.smoothing) {
            return Err(HandError::Option(format!("smoothing is {}; give 0 to {MOST_SMOOTHING}", self.smoothing)));
        }
        if finite { Ok(()) } else { Err(HandError::Option("the palm and its lines must be finite numbers".into())) }
    }
}
