//! Writing files, whole or not at all.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use posewright_core::paths::folder_of;
use posewright_formats::Format;

use crate::{Error, ErrorKind};

const READ_ONLY: &str = "this file is read-only; write to another name, or make it writable";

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
    /// What was seen of a body in a video.
    Landmarks,
    /// Cameras' places and lenses.
    Calibration,
    /// Joint angles.
    Angles,
}

impl OutputKind {
    fn extensions(self) -> Vec<&'static str> {
        match self {
            Self::Motion => {
                let writable = Format::ALL.iter().filter(|&&format| format.can_write() || format == Format::Vrm);
                writable.map(|format| format.extension()).collect()
            }
            Self::Report => vec!["html", "json"],
            Self::Preview => vec!["gif", "png", "mp4"],
            Self::Library => vec!["pwl"],
            Self::Prior => vec!["pwp"],
            Self::Spectrum => vec!["svg", "csv"],
            Self::Table => vec!["csv"],
            Self::Landmarks => vec!["json"],
            Self::Calibration => vec!["toml"],
            Self::Angles => vec!["csv", "mot"],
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

/// Says, before any long work, whether `path` is a usable name for a file of this kind.
pub fn check_output(path: impl AsRef<Path>, kind: OutputKind) -> Result<(), Error> {
    let path = path.as_ref();
    if kind != OutputKind::OwnForm {
        kind.extension_of(path)?;
    }
    let problem = match () {
        () if path.is_dir() => "this is a folder; name a file",
        () if is_read_only(path) => READ_ONLY,
        () if !folder_of(path).is_dir() => "its folder does not exist; create it first",
        () => return Ok(()),
    };
    Err(Error::new(ErrorKind::Output, problem).in_file(path))
}

/// A rename asks leave of the folder only, so it would replace such a file.
fn is_read_only(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.permissions().readonly())
}

/// Writes beside `path` and then renames, so that a failure leaves an existing file as it was.
pub fn write_whole<E: Display>(
    path: &Path,
    contents: impl FnOnce(&mut dyn Write) -> Result<(), E>,
) -> Result<(), Error> {
    write(path, false, Box::new(|out| contents(out).map_err(|error| error.to_string())))
}

/// As [`write_whole`], for what cannot be made again: it is on the disk, under its name, when this returns.
pub fn write_durably<E: Display>(
    path: &Path,
    contents: impl FnOnce(&mut dyn Write) -> Result<(), E>,
) -> Result<(), Error> {
    write(path, true, Box::new(|out| contents(out).map_err(|error| error.to_string())))
}

type Contents<'a> = Box<dyn FnOnce(&mut dyn Write) -> Result<(), String> + 'a>;

fn write(path: &Path, sync: bool, contents: Contents) -> Result<(), Error> {
    if is_read_only(path) {
        return Err(Error::output(READ_ONLY).in_file(path));
    }
    // A link keeps pointing at the file, which keeps its permissions.
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let attempt = || -> io::Result<()> {
        let folder = folder_of(&target);
        let draft = tempfile::Builder::new().prefix(".posewright-").make_in(folder, |name| File::create_new(name))?;
        let mut out = BufWriter::new(draft.as_file());
        contents(&mut out).map_err(io::Error::other)?;
        let file = out.into_inner()?;
        if let Ok(existing) = fs::metadata(&target) {
            file.set_permissions(existing.permissions())?;
        }
        sync.then(|| file.sync_all()).transpose()?;
        draft.persist(&target)?;
        // Windows cannot open a folder, and records a rename itself.
        (sync && cfg!(unix)).then(|| File::open(folder)?.sync_all()).transpose().map(drop)
    };
    attempt().map_err(|error| Error::unwritable(path, error))
}
