//! The file that a recording is appended to: a line of JSON that says what it is, and then one for each frame.
//!
//! A capture's is also a spool as `posewright_stream` reads them, which passes over the fields that it does not know.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use posewright::Error;
use posewright::step::Trim;
use serde_json::{Value, json};

use crate::studio::Studio;

const VERSION: u64 = 1;
/// Less than this many seconds is no take, so a cut that would leave less is not made.
const SHORTEST_TAKE: f64 = 0.5;

pub(super) struct Spool {
    pub path: PathBuf,
    pub header: Value,
    /// How many frames it holds, and the number of the one that it awaits.
    pub count: u32,
    pub next: u32,
    /// The times of the first frame and the latest, on the page's clock.
    span: Option<(f64, f64)>,
    /// When the performer was first and last seen, likewise.
    seen: Option<(f64, f64)>,
    /// Locked, so that another studio leaves it alone.
    file: File,
}

pub(super) fn path_of(studio: &Studio, token: &str) -> PathBuf {
    studio.files_folder().join(format!("{token}.spool"))
}

/// Its header and then its frames. A line that a kill cut short is left out.
pub(super) fn lines(file: &File) -> impl Iterator<Item = Value> {
    BufReader::new(file).split(b'\n').map_while(Result::ok).filter_map(|line| serde_json::from_slice(&line).ok())
}

pub(super) fn failure(path: &Path, error: io::Error) -> Error {
    Error::output(format!("the recording cannot be stored: {error}")).in_file(path)
}

impl Spool {
    /// Opens a spool to add to it, and shows `replay` each line that it has. It is `None` while someone else has it open.
    pub fn open(path: PathBuf, mut replay: impl FnMut(&Value)) -> Result<Option<Self>, Error> {
        _ = path.parent().map(fs::create_dir_all);
        let file = File::options().read(true).append(true).create(true).open(&path).map_err(|e| failure(&path, e))?;
        if matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
            return Ok(None);
        }
        let reader = file.try_clone().map_err(|error| failure(&path, error))?;
        let mut spool = Self { path, header: Value::Null, count: 0, next: 0, span: None, seen: None, file };
        for line in lines(&reader) {
            if line.get("version").is_some_and(|version| *version != VERSION) {
                return Err(Error::input("a later release made this recording; update Posewright").in_file(spool.path));
            }
            replay(&line);
            spool.note(line);
        }
        Ok(Some(spool))
    }

    pub fn begin(&mut self, mut header: Value) -> Result<(), Error> {
        header["version"] = json!(VERSION);
        self.append(header)
    }

    /// Adds `line`, which says whether the performer is `seen`. A frame that is no later than the last is left out.
    pub fn push(&mut self, number: u32, time: f64, mut line: Value) -> Result<(), Error> {
        if self.span.is_some_and(|(_, latest)| time <= latest) {
            return Ok(());
        }
        (line["number"], line["time"]) = (json!(number), json!(time));
        self.append(line)
    }

    /// One write with no buffer, so that a kill loses no more than this line. The break before it ends a cut line.
    fn append(&mut self, line: Value) -> Result<(), Error> {
        self.file.write_all(format!("\n{line}").as_bytes()).map_err(|error| failure(&self.path, error))?;
        self.note(line);
        Ok(())
    }

    fn note(&mut self, line: Value) {
        let Some((number, time)) = line["number"].as_u64().zip(line["time"].as_f64()) else {
            self.header = line;
            return;
        };
        let stretched = |span: Option<(f64, f64)>| Some((span.map_or(time, |(first, _)| first), time));
        (self.count, self.next, self.span) = (self.count + 1, (number as u32).saturating_add(1), stretched(self.span));
        if line["seen"] == true {
            self.seen = stretched(self.seen);
        }
    }

    pub fn shows_anyone(&self) -> bool {
        self.seen.is_some()
    }

    /// The seconds to keep, if that is not all: those with the performer in them, less the last `cut`.
    pub fn trim(&self, cut: f64) -> Option<Trim> {
        let ((start, end), (first, last)) = self.span.zip(self.seen)?;
        let last = [last.min(end - cut), last].into_iter().find(|last| last - first >= SHORTEST_TAKE)?;
        let (mut trim, seconds) = (Trim::default(), |time: f64| Some(((time - start) * 1e4).round() / 1e4));
        (trim.start, trim.end) = (seconds(first), seconds(last));
        (first > start || last < end).then_some(trim)
    }
}
