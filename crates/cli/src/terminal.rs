//! Everything that the command prints.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use posewright::Note;

const PROGRESS_STEPS: u64 = 1000;

pub struct Terminal {
    quiet: bool,
}

impl Terminal {
    pub fn new(quiet: bool) -> Self {
        Self { quiet }
    }

    /// The verb's answer, on stdout. A closed pipe is no failure: the reader has all that it wants.
    pub fn answer(&self, text: impl Display) {
        let _ = writeln!(io::stdout(), "{}", printable(text));
    }

    pub fn remark(&self, text: impl Display) {
        if !self.quiet {
            let _ = writeln!(io::stderr(), "{}", printable(text));
        }
    }

    pub fn notes(&self, file: &Path, notes: &[Note]) {
        for note in notes {
            self.remark(format_args!(
                "{}: {}: {note}",
                if note.flag.is_some() { "guess" } else { "warning" },
                file.display()
            ));
        }
    }

    pub fn error(&self, error: impl Display) {
        let _ = writeln!(io::stderr(), "error: {}", printable(error));
    }

    /// Takes the share of the work that is done. Its bar shows on a terminal only, and goes when this is dropped.
    pub fn progress(&self, doing: &'static str) -> impl Fn(f32) + Sync + use<> {
        let bar = if self.quiet { ProgressBar::hidden() } else { ProgressBar::new(PROGRESS_STEPS) };
        let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}% {eta:>4}");
        let bar = bar.with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        let bar = bar.with_message(doing).with_finish(ProgressFinish::AndClear);
        move |share| bar.set_position((share * PROGRESS_STEPS as f32) as u64)
    }
}

/// Names come from users' files, and must not steer the terminal.
fn printable(text: impl Display) -> String {
    text.to_string().replace(|letter: char| letter.is_control() && letter != '\n', "\u{fffd}")
}
