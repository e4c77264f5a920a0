//! `posewright check`.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use posewright::project::Freshness;
use posewright::step::Read;
use posewright::{Error, Motion};
use serde_json::{Value, json};

use crate::batch::{self, FileWork, Input};
use crate::flags;
use crate::terminal::Terminal;

/// Find what a viewer would see is wrong: pops, sliding or sunken feet, impossible limbs, jitter and junk
///
/// Points are solved as they are, and not repaired. Many files get a row each.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  posewright check take.bvh\n  posewright check takes --summary faults.csv")]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// Print one JSON list, with an entry for each file
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    read: Read,
    #[arg(skip)]
    entries: Mutex<Vec<(PathBuf, Value)>>,
}

impl Args {
    pub fn run(self, overwrite: bool, terminal: &Terminal) -> Result<(), Error> {
        let done = batch::run(&self.input, &self, overwrite, terminal);
        let mut entries = self.entries.into_inner().unwrap_or_else(PoisonError::into_inner);
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        if !entries.is_empty() {
            terminal.answer(format_args!("{:#}", entries.into_iter().map(|entry| entry.1).collect::<Value>()));
        }
        done
    }
}

impl FileWork for Args {
    fn work(&self, file: &Path, _: &[PathBuf], _: Freshness, _: bool, terminal: &Terminal) -> Result<bool, Error> {
        let findings = match flags::load(file, &self.read, terminal)?.motion {
            Motion::Clip(clip) => posewright::check(&clip),
            Motion::Take(take) => {
                let solved = posewright_repair::solve(&take, &posewright::step::Solve::default().options(&self.read)?);
                solved.map_err(|error| Error::from(error).in_file(file))?.findings().clone()
            }
        };
        if self.json {
            let mut entry = posewright::internal::findings_json(&findings);
            entry["file"] = json!(file.to_string_lossy());
            self.entries.lock().unwrap_or_else(PoisonError::into_inner).push((file.into(), entry));
        } else if terminal.is_held() {
            terminal.answer(format_args!("{:7.1}  {}: {findings}", findings.score(), file.display()));
        } else {
            findings.faults.iter().for_each(|fault| terminal.answer(fault));
            terminal.answer(format_args!("{}: {findings}", file.display()));
        }
        terminal.keep_findings(findings);
        Ok(true)
    }
}
