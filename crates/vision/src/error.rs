//! Why a video cannot be read or tracked.

use posewright_core::{Remedy, Setting};

use crate::video::FFMPEG_VARIABLE;

/// How ffmpeg is got on this system.
const INSTALL: &str = if cfg!(windows) {
    "`winget install Gyan.FFmpeg` and then open a new window"
} else if cfg!(target_os = "macos") {
    "`brew install ffmpeg`"
} else {
    "`sudo apt install ffmpeg` or your package manager"
};

/// Why a video cannot be read or tracked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum VisionError {
    /// The file cannot be opened.
    #[error("the file cannot be read: {0}; check the path")]
    Io(#[from] std::io::Error),
    /// The video or the camera needs ffmpeg, which cannot be run.
    #[error("{need} needs ffmpeg, and {failure}; install it with {INSTALL}, or set {FFMPEG_VARIABLE} to its path")]
    NoFfmpeg {
        /// What needs it.
        need: String,
        /// What was run, and what went wrong.
        failure: String,
    },
    /// The file is cut short, damaged, too large, or no video.
    #[error("{0}")]
    Video(String),
    /// The camera gives no pictures.
    #[error("the camera `{name}` gives no pictures ({cause})")]
    Camera {
        /// What it was called.
        name: String,
        /// What ffmpeg said.
        cause: String,
    },
    /// The program was built without the models.
    #[error("this build has no tracking models: {0}")]
    NoModels(&'static str),
    /// No frame shows a person.
    #[error(
        "nobody was found in its {frames} frames; the tracker needs a head and shoulders in view, on a person who \
         fills a quarter of the picture's height or more"
    )]
    Nobody {
        /// How many were looked at.
        frames: usize,
    },
    /// The chosen person is not among those who were found.
    #[error("there is no person `{wanted}`: the video shows {found}")]
    NoSuchPerson {
        /// The choice.
        wanted: String,
        /// Who there is.
        found: String,
    },
    /// The caller asked to stop.
    #[error("tracking was stopped")]
    Stopped,
}

impl VisionError {
    /// What the user can do, beyond what the text says.
    pub fn remedy(&self) -> Option<Remedy> {
        matches!(self, Self::NoSuchPerson { .. }).then_some(Remedy::Check(Setting::Person))
    }
}
