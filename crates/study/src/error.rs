//! Why a study could not be made, served or read.

use std::fmt::Display;
use std::path::{Path, PathBuf};

/// Why a study could not be made, served or read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StudyError {
    /// A folder, a manifest, a clip or a study's file cannot be used.
    #[error("{}: {problem}", path.display())]
    File {
        /// Which.
        path: PathBuf,
        /// The cause and the remedy.
        problem: String,
    },
    /// Each entry names something that keeps the design from being balanced.
    #[error(
        "the design is not balanced:\n  {}\nadd the missing clips, choose with --actors and --actions, or accept it \
         with --allow-unbalanced",
        .0.join("\n  ")
    )]
    Unbalanced(Vec<String>),
    /// An option does not fit the design.
    #[error("{0}")]
    Option(String),
    /// A clip could not be loaded.
    #[error(transparent)]
    Motion(#[from] posewright::Error),
    /// The server could not start.
    #[error(transparent)]
    Web(#[from] posewright_web::WebError),
}

impl StudyError {
    pub(crate) fn file(path: &Path, problem: impl Display) -> Self {
        Self::File { path: path.to_owned(), problem: problem.to_string() }
    }
}

impl From<StudyError> for posewright::Error {
    fn from(error: StudyError) -> Self {
        match error {
            StudyError::Motion(error) => error,
            StudyError::Option(_) | StudyError::Web(posewright_web::WebError::Name(_)) => Self::usage(error),
            _ => Self::input(error),
        }
    }
}
