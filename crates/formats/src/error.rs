//! Why a file could not be read, and what to do about it.

use std::{fmt, io};

use posewright_core::saved::line_at;
use posewright_core::{ModelError, Remedy};

pub(crate) type Result<T, E = FormatError> = std::result::Result<T, E>;

/// The broad reason for a [`FormatError`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FormatErrorKind {
    /// The system could not open or read the file.
    Io,
    /// Its extension names no format that can be read.
    Unsupported,
    /// It is a sound file of another sort, such as a README, an index, settings or a model with no skeleton.
    NotMotion,
    /// It may be a take, in a form that could not be made out.
    Unrecognised,
    /// It is empty, damaged, cut short, or a take that cannot be used.
    Malformed,
    /// It is over one of the size limits.
    TooLarge,
    /// One of the [`crate::ReadOptions`] cannot be used.
    Options,
}

/// A file that could not be read. The caller adds the file's name.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct FormatError {
    kind: FormatErrorKind,
    line: Option<usize>,
    cause: String,
    advice: String,
    remedies: Vec<Remedy>,
}

impl FormatError {
    /// The broad reason.
    pub fn kind(&self) -> FormatErrorKind {
        self.kind
    }

    /// The line at fault, counted from one.
    pub fn line(&self) -> Option<usize> {
        self.line
    }

    /// What is wrong, as a clause in lower case.
    pub fn cause(&self) -> &str {
        &self.cause
    }

    /// What to do about the file, as a clause in lower case. It is empty if only a setting can help.
    pub fn advice(&self) -> &str {
        &self.advice
    }

    /// The settings that would mend it, as alternatives.
    pub fn remedies(&self) -> &[Remedy] {
        &self.remedies
    }

    pub(crate) fn new(kind: FormatErrorKind, cause: impl Into<String>, advice: impl Into<String>) -> Self {
        Self { kind, line: None, cause: cause.into(), advice: advice.into(), remedies: Vec::new() }
    }

    /// A setting that is missing or cannot be used.
    pub(crate) fn setting(cause: impl Into<String>, remedy: Remedy) -> Self {
        Self::new(FormatErrorKind::Options, cause, "").with(remedy)
    }

    pub(crate) fn with(mut self, remedy: Remedy) -> Self {
        self.remedies.push(remedy);
        self
    }

    /// The same fault, as one of a `part` of the input, whose lines are not the file's.
    pub(crate) fn within(self, part: &str) -> Self {
        Self { line: None, cause: format!("{part}{}", self.cause), ..self }
    }

    pub(crate) fn malformed(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self::new(FormatErrorKind::Malformed, cause, remedy)
    }

    pub(crate) fn of_kind(self, kind: FormatErrorKind) -> Self {
        Self { kind, ..self }
    }

    pub(crate) fn cut_short(cause: impl Into<String>) -> Self {
        Self::malformed(cause, "it seems cut short, so export or copy it again")
    }

    pub(crate) fn too_large(what: &str, limit: usize) -> Self {
        let cause = format!("the file is over the limit of {limit} {what}");
        Self::new(FormatErrorKind::TooLarge, cause, "export it in smaller parts")
    }

    pub(crate) fn unreadable(error: io::Error) -> Self {
        let (cause, remedy) = match error.kind() {
            io::ErrorKind::NotFound => ("there is no such file".into(), "check the path"),
            _ => (format!("the file cannot be read: {error}"), "check the path and its permissions"),
        };
        Self::new(FormatErrorKind::Io, cause, remedy)
    }

    pub(crate) fn unwritable(error: io::Error) -> Self {
        let cause = format!("the output cannot be written: {error}");
        Self::new(FormatErrorKind::Io, cause, "check its path, and that the disk has room")
    }

    /// Places the error on the line of byte `offset`. Readers track offsets, as only a failure needs the line.
    pub(crate) fn at(self, text: &[u8], offset: usize) -> Self {
        Self { line: Some(line_at(text, offset)), ..self }
    }
}

impl fmt::Display for FormatError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(line) = self.line {
            write!(f, "line {line}: ")?;
        }
        write!(f, "{}{}{}", self.cause, if self.advice.is_empty() { "" } else { "; " }, self.advice)
    }
}

impl std::error::Error for FormatError {}

impl From<ModelError> for FormatError {
    fn from(error: ModelError) -> Self {
        Self::malformed(error.to_string(), "correct the file or export it again")
    }
}

/// Refuses a `size` that is over its `limit`. `what` is the plural of what it counts.
#[inline]
pub(crate) fn check_limit(what: &str, size: usize, limit: usize) -> Result<()> {
    if size > limit { Err(FormatError::too_large(what, limit)) } else { Ok(()) }
}
