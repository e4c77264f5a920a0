//! `posewright run`.

use std::path::{Path, PathBuf};

use posewright::Error;
use posewright::project::{Cache, Freshness, Output, Project, Run, Watcher, Written};
use posewright::step::Outcome;

use crate::summary::Narrator;
use crate::terminal::Terminal;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The project: its sources, steps and outputs
    #[arg(value_name = "PROJECT.toml")]
    project: PathBuf,
    /// Write every output, even one that is up to date
    #[arg(long)]
    all: bool,
}

impl Args {
    pub fn run(&self, overwrite: bool, terminal: &Terminal) -> Result<(), Error> {
        let mut project = Project::open(&self.project)?;
        if project.outputs.is_empty() {
            return Err(Error::input("there is nothing to write; add an [[output]]").in_file(&self.project));
        }
        project.outputs.iter_mut().for_each(|output| output.write.overwrite |= overwrite);
        terminal.speak_of_project();
        let (folder, cache) = (self.project.parent().unwrap_or(Path::new("")), Cache::default().storing_tracks());
        let (log, freshness) = (
            Log(Narrator::new(terminal, false), terminal),
            if self.all { Freshness::Remake } else { Freshness::KeepFresh },
        );
        let written =
            Run::new(&project, folder, &cache, &log).build(freshness).map_err(|error| self.locate(error, terminal))?;
        terminal.remark(format_args!("{written} written, {} up to date", project.outputs.len() - written));
        Ok(())
    }

    /// A project's options come from a file, so a fault in them is bad input and not bad usage.
    fn locate(&self, error: Error, terminal: &Terminal) -> Error {
        let step = error.step().map(|(clip, index)| format!("clip `{clip}`, step {}: ", index + 1));
        Error::input(format!("{}{}", step.unwrap_or_default(), terminal.worded(&error))).in_file(&self.project)
    }
}

/// Also names each file as it is written.
struct Log<'a>(Narrator<'a>, &'a Terminal);

impl Watcher for Log<'_> {
    fn progress(&self, doing: &'static str, share: f32) {
        self.0.progress(doing, share);
    }

    fn made(&self, outcome: &Outcome) {
        self.0.made(outcome);
    }

    fn wrote(&self, output: &Output, outcome: &Outcome, written: &Written) {
        self.0.wrote(output, outcome, written);
        written.files.iter().for_each(|file| self.1.remark(format_args!("wrote {}", file.display())));
    }
}
