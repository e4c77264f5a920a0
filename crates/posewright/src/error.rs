//! The one error of the public interface.

use std::fmt;
use std::path::{Path, PathBuf};

use posewright_core::{ModelError, Remedy, Setting};
use posewright_edit::EditError;
use posewright_formats::{FormatError, FormatErrorKind};
use posewright_library::LibraryError;
use posewright_render::RenderError;
use posewright_repair::RepairError;

/// What sort of thing went wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file could not be read, or does not hold what it should.
    Input,
    /// The motion does not suit the operation.
    Motion,
    /// There is no human body in it.
    NoBody,
    /// An option, or the name of an output, cannot be used.
    Usage,
    /// A file could not be written.
    Output,
    /// Another program, such as ffmpeg, is needed and cannot be run.
    MissingProgram,
}

/// Why an operation failed. Its text names the file, the line and the cause, as far as each is known.
#[derive(Debug)]
pub struct Error {
    kind: ErrorKind,
    path: Option<PathBuf>,
    line: Option<usize>,
    message: String,
    remedies: Vec<Remedy>,
    /// The name of a project's clip, and the index of its step.
    step: Option<Box<(String, usize)>>,
    /// The file is sound, but of another sort, such as an index or a README.
    not_motion: bool,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self {
            kind,
            path: None,
            line: None,
            message: message.to_string(),
            remedies: Vec::new(),
            step: None,
            not_motion: false,
        }
    }

    pub(crate) fn at_line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    /// An error of kind [`ErrorKind::Usage`], for a front end whose own options do not fit together.
    pub fn usage(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Usage, message)
    }

    /// An error of kind [`ErrorKind::Input`], for a front end that reads files of its own.
    pub fn input(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Input, message)
    }

    /// An error of kind [`ErrorKind::Output`], for a front end that writes files or sockets of its own.
    pub fn output(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Output, message)
    }

    /// The file at `path` cannot be read.
    pub fn unreadable(path: &Path, cause: impl fmt::Display) -> Self {
        Self::input(format!("the file cannot be read: {cause}; check the path")).in_file(path)
    }

    /// The file at `path` cannot be written.
    pub fn unwritable(path: &Path, cause: impl fmt::Display) -> Self {
        Self::output(format!("cannot be written: {cause}")).in_file(path)
    }

    /// Names the file that the error is about, unless it already names one.
    pub fn in_file(mut self, path: impl AsRef<Path>) -> Self {
        self.path.get_or_insert_with(|| path.as_ref().to_owned());
        self
    }

    /// The same, with one more thing that the user can do about it.
    pub fn with(mut self, remedy: Remedy) -> Self {
        self.remedies.push(remedy);
        self
    }

    pub(crate) fn in_step(mut self, clip: &str, index: usize) -> Self {
        self.step.get_or_insert_with(|| Box::new((clip.into(), index)));
        self
    }

    /// Its text without the file's name.
    pub fn cause(&self) -> &str {
        &self.message
    }

    /// The options that would mend it, as alternatives.
    pub fn remedies(&self) -> &[Remedy] {
        &self.remedies
    }

    /// Its text and its remedies, with each setting called as `name` calls it.
    pub fn worded(&self, name: &dyn Fn(Setting) -> String) -> String {
        Remedy::after(self, &self.remedies, name)
    }

    /// The name of the project's clip that it arose in, and the index of the step.
    pub fn step(&self) -> Option<(&str, usize)> {
        self.step.as_deref().map(|(clip, index)| (clip.as_str(), *index))
    }

    /// What sort of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Whether the file is sound but holds something other than motion, as an index or a README in a folder of takes does.
    pub fn is_not_motion(&self) -> bool {
        self.not_motion
    }

    /// The file that it is about.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The line of that file, counted from one.
    pub fn line(&self) -> Option<usize> {
        self.line
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let prefix = self.path.as_ref().map(|path| format!("{}: ", path.display())).unwrap_or_default();
        // A library's errors name their file themselves.
        write!(f, "{prefix}{}", self.message.strip_prefix(&prefix).unwrap_or(&self.message))
    }
}

impl std::error::Error for Error {}

impl From<FormatError> for Error {
    fn from(error: FormatError) -> Self {
        let not_motion = matches!(error.kind(), FormatErrorKind::NotMotion | FormatErrorKind::Unsupported);
        Self {
            line: error.line(),
            remedies: error.remedies().to_vec(),
            not_motion,
            ..Self::new(ErrorKind::Input, error)
        }
    }
}

impl From<EditError> for Error {
    fn from(error: EditError) -> Self {
        let (kind, line) = match &error {
            EditError::Blend(error) if error.is_usage() => (ErrorKind::Usage, None),
            EditError::KeysText { line, .. } => (ErrorKind::Input, Some(*line)),
            _ => (ErrorKind::Motion, None),
        };
        Self { line, remedies: error.remedies(), ..Self::new(kind, error) }
    }
}

impl From<LibraryError> for Error {
    fn from(error: LibraryError) -> Self {
        Self::new(ErrorKind::Input, error)
    }
}

impl From<ModelError> for Error {
    fn from(error: ModelError) -> Self {
        Self::new(ErrorKind::Motion, error)
    }
}

impl From<RenderError> for Error {
    fn from(error: RenderError) -> Self {
        Self::new(ErrorKind::Output, error)
    }
}

impl From<RepairError> for Error {
    fn from(error: RepairError) -> Self {
        let kind = match error {
            RepairError::NoBody | RepairError::UnknownLayout(..) | RepairError::NotHumanoid(_) => ErrorKind::NoBody,
            RepairError::View { ref file, .. } => return Self::new(ErrorKind::Motion, &error).in_file(file),
            RepairError::OutOfRange { .. } => ErrorKind::Usage,
            _ => ErrorKind::Motion,
        };
        error.remedies().into_iter().fold(Self::new(kind, error), Self::with)
    }
}
