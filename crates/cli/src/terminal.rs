//! Everything that the command prints.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use posewright::{Error, Findings, Note, Setting};

const PROGRESS_STEPS: u64 = 1000;

#[derive(Default)]
pub struct Terminal {
    quiet: bool,
    /// While one file of many is worked on, its words wait here, so that they do not mix with another's.
    held: Option<Mutex<Held>>,
    /// Why an answer could not be printed.
    failure: OnceLock<io::Error>,
    /// Whether options are written in a project, and not as flags.
    in_project: AtomicBool,
}

/// What was said of one file.
#[derive(Debug, Default)]
pub struct Held {
    pub answers: Vec<String>,
    pub remarks: Vec<String>,
    pub notes: Vec<String>,
    pub findings: Option<Findings>,
}

/// A bar that shows on a terminal only, and goes when this is dropped.
pub struct Progress(ProgressBar);

impl Progress {
    /// Takes the share of the work that is done.
    pub fn set(&self, share: f32) {
        self.0.set_position((share * PROGRESS_STEPS as f32) as u64);
    }

    /// Lets `print` write above the bar.
    pub fn above(&self, print: impl FnOnce()) {
        self.0.suspend(print);
    }
}

impl Terminal {
    pub fn new(quiet: bool) -> Self {
        Self { quiet, ..Self::default() }
    }

    /// One that prints nothing but alerts, and keeps the rest for [`Self::into_held`].
    pub fn held() -> Self {
        Self { quiet: true, held: Some(Mutex::default()), ..Self::default() }
    }

    pub fn into_held(self) -> Held {
        self.held.and_then(|held| held.into_inner().ok()).unwrap_or_default()
    }

    /// Whether the file in hand is one of many.
    pub fn is_held(&self) -> bool {
        self.held.is_some()
    }

    fn hold(&self, keep: impl FnOnce(&mut Held)) -> bool {
        self.held.as_ref().map(|held| keep(&mut held.lock().unwrap_or_else(PoisonError::into_inner))).is_some()
    }

    /// For the summary of many files.
    pub fn keep_findings(&self, findings: Findings) {
        self.hold(|held| held.findings = Some(findings));
    }

    /// The verb's answer, on stdout. A closed pipe is no failure: the reader has all that it wants.
    pub fn answer(&self, text: impl Display) {
        if !self.hold(|held| held.answers.push(text.to_string()))
            && let Err(error) = writeln!(io::stdout(), "{}", printable(text))
            && error.kind() != io::ErrorKind::BrokenPipe
        {
            _ = self.failure.set(error);
        }
    }

    /// An error if any answer was lost.
    pub fn finish(&self) -> Result<(), Error> {
        self.failure.get().map_or(Ok(()), |error| Err(Error::output(format!("the answer cannot be written: {error}"))))
    }

    /// From now on, remedies name a project's options.
    pub fn speak_of_project(&self) {
        self.in_project.store(true, Ordering::Relaxed);
    }

    fn name(&self, setting: Setting) -> String {
        match self.in_project.load(Ordering::Relaxed) {
            true => format!("`{}`", setting.name()),
            false => setting.flag(),
        }
    }

    /// An error's cause and its remedies.
    pub fn worded(&self, error: &Error) -> String {
        let lacks_layout = error.kind() == posewright::ErrorKind::NoBody
            && error.remedies().last() == Some(&posewright::Remedy::Give(Setting::Layout));
        let hint = if lacks_layout { " a file, which `posewright info --layout-template` starts" } else { "" };
        error.worded(&|setting| self.name(setting)) + hint
    }

    pub fn remark(&self, text: impl Display) {
        if !self.hold(|held| held.remarks.push(text.to_string())) && !self.quiet {
            self.alert(text);
        }
    }

    pub fn notes(&self, file: &Path, notes: &[Note]) {
        for note in notes {
            let kind = if note.is_guess { "guess" } else { "warning" };
            let note = note.worded(&|setting| self.name(setting));
            if !self.hold(|held| held.notes.push(format!("{kind}: {note}"))) {
                self.remark(format_args!("{kind}: {}: {note}", file.display()));
            }
        }
    }

    /// On stderr, even with `--quiet`.
    pub fn alert(&self, text: impl Display) {
        let _ = writeln!(io::stderr(), "{}", printable(text));
    }

    pub fn error(&self, error: impl Display) {
        self.alert(format_args!("error: {error}"));
    }

    pub fn bar(&self, doing: &'static str) -> Progress {
        let bar = if self.quiet { ProgressBar::hidden() } else { ProgressBar::new(PROGRESS_STEPS) };
        let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}% {eta:>4}");
        let bar = bar.with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        Progress(bar.with_message(doing).with_finish(ProgressFinish::AndClear))
    }

    /// A [`Self::bar`] as a function of the share that is done.
    pub fn progress(&self, doing: &'static str) -> impl Fn(f32) + Sync + use<> {
        let bar = self.bar(doing);
        move |share| bar.set(share)
    }
}

/// Names come from users' files, and must not steer the terminal.
fn printable(text: impl Display) -> String {
    text.to_string().replace(|letter: char| letter.is_control() && letter != '\n', "\u{fffd}")
}
