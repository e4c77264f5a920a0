//! What can go wrong between a picture and its features.

use posewright_core::{Remedy, Setting};

/// Why a hand could not be followed.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum HandError {
    /// An option cannot be used.
    #[error("{0}")]
    Option(String),
    /// A picture's bytes do not fit its size.
    #[error("{bytes} bytes are not an RGB or RGBA picture of {width} by {height} pixels")]
    Picture {
        /// How many bytes there are.
        bytes: usize,
        /// The stated width.
        width: usize,
        /// The stated height.
        height: usize,
    },
    /// A file of tracks or landmarks cannot be read.
    #[error("line {line}: {problem}")]
    Text {
        /// The line, counted from one.
        line: usize,
        /// The cause and the remedy.
        problem: String,
    },
    /// There is no hand to follow.
    #[error("{0}")]
    NoHand(String),
    /// The markers were not found by their colours.
    #[error("{0}")]
    NoMarkers(String),
}

impl HandError {
    /// The settings that would mend it, as alternatives.
    pub fn remedies(&self) -> &'static [Remedy] {
        match self {
            Self::NoMarkers(_) => &[Remedy::Give(Setting::Colours), Remedy::Give(Setting::Pick)],
            _ => &[],
        }
    }
}
