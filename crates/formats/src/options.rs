//! What the user knows about a file that the file does not state.

use std::ops::RangeInclusive;

use posewright_core::{Axis, Note, Remedy, Setting};

use crate::{FormatError, Result};

/// Seconds between frames, from a megahertz to one frame an hour. Anything else is a damaged number.
pub(crate) const FRAME_TIMES: RangeInclusive<f64> = 1e-6..=3600.0;
/// Metres per unit, from a micrometre to a kilometre.
pub(crate) const UNITS: RangeInclusive<f32> = 1e-6..=1e3;
/// The rate of most depth sensors and webcams, in hertz.
pub(crate) const USUAL_FPS: f64 = 30.0;

/// The seconds between frames at `rate` hertz, unless that is a damaged number.
pub(crate) fn frame_time_at(rate: f64) -> Option<f64> {
    Some(rate.recip()).filter(|time| FRAME_TIMES.contains(time))
}

/// Overrides for the readers' guesses.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The layout of a table of points: one of [`crate::layout_names`], or the path of a `.toml` file.
    pub layout: Option<String>,
    /// Whom to read from a file with several people: an id, or a number counted from one.
    pub person: Option<String>,
    /// The model that tracks a video: `lite`, `full` or `heavy`.
    pub model: Option<String>,
    /// Whether a video's hands and face are left untracked.
    pub body_only: bool,
    /// The frames per second of a file that states no rate, or no unit for its times.
    pub fps: Option<f64>,
    /// The length of the file's unit, in metres.
    pub unit: Option<f32>,
    /// The axis of a clip that points up. Points keep their own axes.
    pub up: Option<Axis>,
    /// The ASF that an AMC was made for. Without it, one is looked for beside the AMC.
    pub skeleton: Option<std::path::PathBuf>,
    /// Which clip to read from a file with several: a name, or a number counted from one.
    pub clip: Option<String>,
    /// Whether a BVH's position channels add to its offsets, as three.js has it, and do not replace them, as Blender does.
    pub add_offsets: bool,
    /// Whether they replace the offsets even where that collapses the body, so that the file's numbers are kept.
    pub replace_offsets: bool,
    /// A TOML file that corrects which of a skeleton's joints is which humanoid bone.
    pub humanoid_map: Option<std::path::PathBuf>,
}

impl ReadOptions {
    pub(crate) fn check(&self) -> Result<()> {
        let refuse = |cause: String, setting| Err(FormatError::setting(cause, Remedy::Check(setting)));
        if let Some(fps) = self.fps.filter(|fps| !FRAME_TIMES.contains(&fps.recip())) {
            return refuse(format!("{fps} is not a usable frame rate"), Setting::InputFps);
        }
        if let Some(unit) = self.unit.filter(|unit| !UNITS.contains(unit)) {
            return refuse(format!("{unit} m is not a usable unit"), Setting::Unit);
        }
        Ok(())
    }

    /// The seconds between the frames of a file that does not say.
    pub(crate) fn unstated_frame_time(&self, notes: &mut Vec<Note>) -> f64 {
        self.frame_time(None, USUAL_FPS, notes)
    }

    /// The seconds between frames: those `stated` in the file, or else by the user's rate, or by the `usual` one.
    pub(crate) fn frame_time(&self, stated: Option<f64>, usual: f64, notes: &mut Vec<Note>) -> f64 {
        if let Some(stated) = stated {
            self.note_stated_rate(notes);
            return stated;
        }
        if self.fps.is_none() {
            notes.push(Note::guess(format!("the file states no frame rate, so {usual} is assumed"), Setting::InputFps));
        }
        self.fps.unwrap_or(usual).recip()
    }

    /// Tells a user who gave a rate that the file's own is used.
    pub(crate) fn note_stated_rate(&self, notes: &mut Vec<Note>) {
        if self.fps.is_some() {
            notes.push(
                Note::warning("the file states its own timing, which is used")
                    .with(Remedy::LeaveOut(Setting::InputFps)),
            );
        }
    }
}
