//! Writing files, whole or not at all.

use std::fs;
use std::io::{BufWriter, Write};
use std::path::Path;

use posewright_formats::Format;

use crate::draft::Draft;
use crate::{Error, ErrorKind};

/// What a file is to hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum OutputKind {
    /// A clip or a take.
    Motion,
    /// A repair's report.
    Report,
    /// A picture.
    Preview,
    /// A motion library.
    Library,
    /// A prior.
    Prior,
    /// Points, in whichever form they came.
    OwnForm,
    /// A chart or a table of frequencies.
    Spectrum,
    /// A hand's tracks or features.
    Table,
}

impl OutputKind {
    fn extensions(self) -> Vec<&'static str> {
        match self {
            Self::Motion => {
                let writable = Format::ALL.iter().filter(|&&format| format.can_write() || format == Format::Vrm);
                writable.map(|format| format.extension()).collect()
            }
            Self::Report => vec!["html", "json"],
            Self::Preview => vec!["gif", "png"],
            Self::Library => vec!["pwl"],
            Self::Prior => vec!["pwp"],
            Self::Spectrum => vec!["svg", "csv"],
            Self::Table => vec!["csv"],
            Self::OwnForm => Vec::new(),
        }
    }

    /// The extension of `path`, in lower case, if it is one that this kind can be written with.
    pub(crate) fn extension_of(self, path: &Path) -> Result<&'static str, Error> {
        let (known, given) = (self.extensions(), path.extension().unwrap_or_default());
        known.iter().copied().find(|known| given.eq_ignore_ascii_case(known)).ok_or_else(|| {
            let message = format!("the name does not say what to write; end it in .{}", known.join(" or ."));
            Error::new(ErrorKind::Usage, message).in_file(path)
        })
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Says, before any long work, whether `path` is a usable name for a file of this kind.
pub fn check_output(path: impl AsRef<Path>, kind: OutputKind) -> Result<(), Error> {
    let path = path.as_ref();
    if kind != OutputKind::OwnForm {
        kind.extension_of(path)?;
    }
    let problem = match () {
        () if path.is_dir() => "this is a folder; name a file",
        () if !folder_of(path).is_dir() => "its folder does not exist; create it first",
        () => return Ok(()),
    };
    Err(Error::new(ErrorKind::Output, problem).in_file(path))
}

/// Writes beside `path` and then renames, so that a failure leaves an existing file as it was.
pub fn write_whole<E: std::fmt::Display>(
    path: &Path,
    contents: impl FnOnce(&mut dyn Write) -> Result<(), E>,
) -> Result<(), Error> {
    let failed = |cause: &dyn std::fmt::Display| {
        Error::new(ErrorKind::Output, format!("cannot be written: {cause}")).in_file(path)
    };
    // A link keeps pointing at the file, which keeps its permissions.
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let draft = Draft::new(folder_of(&target)).map_err(|error| failed(&error))?;
    let mut out = BufWriter::new(draft.file());
    contents(&mut out).map_err(|error| failed(&error))?;
    out.into_inner().map_err(|error| failed(error.error()))?;
    if let Ok(existing) = fs::metadata(&target) {
        draft.file().set_permissions(existing.permissions()).map_err(|error| failed(&error))?;
    }
    draft.publish(folder_of(&target), &target).map_err(|error| failed(&error))
}
