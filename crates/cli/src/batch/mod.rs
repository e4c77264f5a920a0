//! Runs a verb on one file, or on each of many, on all cores.

mod input;
mod plan;
mod table;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;

pub use input::Input;
use plan::{Item, Pattern};
use posewright::project::Freshness;
use posewright::{Error, ErrorKind};
use posewright_formats::Format;
use table::{Row, Status, Table};

use crate::terminal::Terminal;

/// What a verb does with each file.
pub trait FileWork: Sync {
    /// Each output as the user named it, with its usual extension. The main result comes first.
    fn outputs(&self) -> Vec<(&Path, &'static str)> {
        Vec::new()
    }

    /// Whether a file that was found in a folder is worth opening.
    fn can_read(&self, path: &Path) -> bool {
        is_motion_name(path)
    }

    /// Refuses, before any file is read, what would fail for them all. Gives the inputs that they all share.
    fn prepare(&self) -> Result<Vec<PathBuf>, Error> {
        Ok(Vec::new())
    }

    /// Makes `outputs` of `file`, and says whether there was anything to do.
    fn work(
        &self,
        file: &Path,
        outputs: &[PathBuf],
        freshness: Freshness,
        overwrite: bool,
        terminal: &Terminal,
    ) -> Result<bool, Error>;
}

/// An ASF is only the skeleton of other files.
pub fn is_motion_name(path: &Path) -> bool {
    path.is_dir() || Format::of_path(path).is_some_and(|format| format != Format::Asf)
}

/// Whether `path` holds several inputs, and is not one take with a file for each frame.
pub fn is_collection(path: &Path) -> bool {
    path.is_dir() && !posewright_formats::is_folder_of_frames(path)
}

/// One bad file does not stop the others, but makes the whole an error.
pub fn run(input: &Input, verb: &dyn FileWork, overwrite: bool, terminal: &Terminal) -> Result<(), Error> {
    let outputs = verb.outputs();
    let is_listed =
        input.format.is_some() || input.summary.is_some() || outputs.iter().any(|out| Pattern::is_in(out.0));
    if let ([file], false) = (input.paths.as_slice(), is_listed)
        && !is_collection(file)
    {
        let freshness = if input.resume { Freshness::KeepFresh } else { Freshness::Untracked };
        let outputs: Vec<PathBuf> = outputs.iter().map(|output| output.0.into()).collect();
        return verb.work(file, &outputs, freshness, overwrite, terminal).map(drop);
    }
    if input.format.is_some() && outputs.first().is_none_or(|(path, _)| Pattern::is_in(path)) {
        return Err(Error::usage("--format is for an output that is a folder; leave it out"));
    }
    let pattern = |(index, (path, usual)): (usize, &(&Path, &str))| {
        Pattern::new(path, input.format.as_deref().filter(|_| index == 0).unwrap_or(usual))
    };
    let patterns: Vec<Pattern> = outputs.iter().enumerate().map(pattern).collect::<Result<_, _>>()?;
    let mut items = plan::items(&input.paths, &patterns, overwrite, &|path| verb.can_read(path))?;
    let shared = verb.prepare()?;
    if let Some(summary) = &input.summary {
        table::make_room(summary, &mut items, shared, &patterns, overwrite)?;
    }

    let mut table = Table::new(&items, input.summary.as_deref(), terminal)?;
    let jobs = input.jobs.map_or_else(|| thread::available_parallelism().map_or(1, usize::from), usize::from);
    let freshness = if input.resume { Freshness::KeepFresh } else { Freshness::Remake };
    let work = |item: &Item| {
        let (outputs, terminal) = (item.outputs(&patterns), Terminal::held());
        let done = item.may_be_motion.then(|| verb.work(&item.path, &outputs, freshness, overwrite, &terminal));
        Row { status: status(done, item), output: outputs.into_iter().next(), said: terminal.into_held() }
    };
    in_order(&items, jobs, work, |item, row| table.add(item, row))?;
    table.finish()
}

fn status(done: Option<Result<bool, Error>>, item: &Item) -> Status {
    match done {
        None => Status::Skipped,
        Some(Ok(true)) => Status::Done,
        Some(Ok(false)) => Status::Kept,
        Some(Err(error)) if error.is_not_motion() && !item.is_named => Status::Skipped,
        Some(Err(error)) if error.kind() == ErrorKind::Usage && error.path() != Some(&item.path) => {
            Status::Stopped(error)
        }
        Some(Err(error)) => Status::Failed(error),
    }
}

/// Does `work` on several threads, and hands each result to `take` in the order of `items`, until that fails.
fn in_order(
    items: &[Item],
    threads: usize,
    work: impl Fn(&Item) -> Row + Sync,
    mut take: impl FnMut(&Item, Row) -> Result<(), Error>,
) -> Result<(), Error> {
    let (next, work) = (&AtomicUsize::new(0), &work);
    thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        for sender in std::iter::repeat_n(sender, threads.min(items.len())) {
            scope.spawn(move || {
                loop {
                    let index = next.fetch_add(1, Ordering::Relaxed);
                    if items.get(index).is_none_or(|item| sender.send((index, work(item))).is_err()) {
                        break;
                    }
                }
            });
        }
        let (mut early, mut due) = (BTreeMap::new(), 0);
        for (index, outcome) in receiver {
            early.insert(index, outcome);
            while let Some(outcome) = early.remove(&due) {
                take(&items[due], outcome)?;
                due += 1;
            }
        }
        Ok(())
    })
}
