//! Runs a verb on one file, or on each of many, on all cores.

mod input;
mod plan;
mod summary;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::{fs, thread};

pub use input::Input;
use plan::{Item, Pattern};
use posewright::{Error, ErrorKind, Format};
use summary::{Outcome, Status, Summary};

use crate::terminal::Terminal;

/// A verb that makes its results from one file.
pub trait FileVerb: Clone + Sync {
    /// Its input, and each output that was asked for with its usual extension. The main result comes first.
    fn files(&mut self) -> (&mut Input, Vec<(&mut PathBuf, &'static str)>);

    /// Works on the one file that its input stands for.
    fn run(&self, terminal: &Terminal) -> Result<(), Error>;

    /// Whether a file that was found in a folder is worth opening. An ASF is only the skeleton of other files.
    fn can_read(path: &Path) -> bool {
        Format::of_path(path).is_some_and(|format| format.can_read() && format != Format::Asf)
    }

    /// Refuses, before any file is read, what would fail for them all.
    fn prepare(&self) -> Result<(), Error> {
        Ok(())
    }
}

/// One bad file does not stop the others, but makes the whole an error.
pub fn run<V: FileVerb>(mut verb: V, terminal: &Terminal) -> Result<(), Error> {
    let (input, outputs) = verb.files();
    let is_many = input.paths.len() > 1 || input.is_dir() || input.format.is_some() || input.summary.is_some();
    if !(is_many || outputs.iter().any(|(path, _)| Pattern::is_in(path))) {
        let is_done = input.resume && are_fresh(input, outputs.iter().map(|(path, _)| path.as_path()));
        return if is_done { Ok(()) } else { verb.run(terminal) };
    }
    if input.format.is_some() && outputs.first().is_none_or(|(path, _)| Pattern::is_in(path)) {
        return Err(Error::usage("--format is for an output that is a folder; leave it out"));
    }
    let pattern = |(index, (path, usual)): (usize, &(&mut PathBuf, &str))| {
        Pattern::new(path, input.format.as_deref().filter(|_| index == 0).unwrap_or(usual))
    };
    let patterns: Vec<Pattern> = outputs.iter().enumerate().map(pattern).collect::<Result<_, _>>()?;
    let mut items = plan::items(&std::mem::take(&mut input.paths), &patterns, input.resume, V::can_read)?;
    let input = input.clone();
    items.retain(|item| input.summary.as_ref() != Some(&item.path));
    verb.prepare()?;

    let mut summary = Summary::new(&items, input.summary.as_deref(), terminal)?;
    let jobs = input.jobs.map_or_else(|| thread::available_parallelism().map_or(1, usize::from), usize::from);
    let work = |item: &Item| work_on(item, verb.clone(), &patterns, input.resume);
    in_order(&items, jobs, work, |item, outcome| summary.add(item, outcome))?;
    summary.finish()
}

/// Does `work` on several threads, and hands each result to `take` in the order of `items`, until that fails.
fn in_order(
    items: &[Item],
    threads: usize,
    work: impl Fn(&Item) -> Outcome + Sync,
    mut take: impl FnMut(&Item, Outcome) -> Result<(), Error>,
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

fn work_on(item: &Item, mut verb: impl FileVerb, patterns: &[Pattern], resume: bool) -> Outcome {
    let paths: Vec<PathBuf> = patterns.iter().map(|pattern| pattern.for_name(&item.name)).collect();
    let terminal = Terminal::held();
    let status = if !item.may_be_motion {
        Status::Skipped
    } else if resume && are_fresh(&item.path, paths.iter().map(PathBuf::as_path)) {
        Status::Kept
    } else {
        let (input, outputs) = verb.files();
        input.paths = vec![item.path.clone()];
        outputs.into_iter().zip(&paths).for_each(|((output, _), path)| output.clone_from(path));
        // A folder that cannot be made is reported by the verb, as a missing one.
        paths.iter().filter_map(|path| path.parent()).for_each(|folder| _ = fs::create_dir_all(folder));
        match verb.run(&terminal) {
            Ok(()) => Status::Done,
            Err(error) if error.is_not_motion() && !item.is_named => Status::Skipped,
            Err(error) if error.kind() == ErrorKind::Usage && error.path() != Some(&item.path) => {
                Status::Stopped(error)
            }
            Err(error) => Status::Failed(error),
        }
    };
    Outcome { status, output: paths.into_iter().next(), said: terminal.into_held() }
}

/// Files are written whole or not at all, so one that is there is complete.
fn are_fresh<'a>(input: &Path, outputs: impl ExactSizeIterator<Item = &'a Path>) -> bool {
    let changed = |path: &Path| fs::metadata(path).and_then(|file| file.modified()).ok();
    outputs.len() > 0
        && outputs.map(changed).all(|output| output.zip(changed(input)).is_some_and(|(made, read)| made >= read))
}
