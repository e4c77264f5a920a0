//! From fingertips or landmarks to features.

mod bare;
mod error;
mod filter;
mod marked;
mod model;
mod options;
mod ranges;

use posewright_core::Note;

pub use bare::{BareHands, HandLandmarks, HandPoints};
pub use error::HandError;
pub use marked::{MarkedHand, Tips};
pub use options::{Calibration, Guide, HandOptions};

use crate::Features;

/// A hand that is out of sight for longer than this is found anew, in seconds.
const LOST_SECONDS: f64 = 0.5;
/// No picture has a pixel this far out.
pub(crate) const FARTHEST: f32 = 1e6;
/// The share of frames that a tip or a hand may miss without a warning.
const QUIET_ABSENCE: f32 = 0.05;

/// What was seen of a hand over time.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum HandTracks {
    /// Three fingertips.
    Markers(Vec<Tips>),
    /// One or two bare hands.
    Landmarks(Vec<HandLandmarks>),
}

/// The features of a recording.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Extracted {
    /// One for each frame.
    pub features: Vec<Features>,
    /// Guesses and warnings.
    pub notes: Vec<Note>,
}

/// The features of every frame. Unless the options say `live`, smoothing and ranges draw on the whole recording.
pub fn extract_features(tracks: &HandTracks, options: &HandOptions) -> Result<Extracted, HandError> {
    let mut notes = Vec::new();
    let features = match tracks {
        HandTracks::Markers(frames) => marked::recorded(frames, options, &mut notes)?,
        HandTracks::Landmarks(frames) => {
            if options.calibration != Calibration::Guess {
                notes.push(Note::warning("a bare hand shows its own palm, so the one given is not used"));
            }
            bare::recorded(frames, options, &mut notes)?
        }
    };
    Ok(Extracted { features, notes })
}

fn note_absence(what: &str, seen: impl ExactSizeIterator<Item = bool>, notes: &mut Vec<Note>) {
    let (frames, missed) = (seen.len(), seen.filter(|seen| !seen).count());
    if missed as f32 > QUIET_ABSENCE * frames as f32 {
        notes.push(Note::warning(format!("{what} is out of sight in {missed} of {frames} frames")));
    }
}
