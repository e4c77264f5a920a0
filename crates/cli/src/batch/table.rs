//! The table of what became of each file.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};

use posewright::internal::{OutputKind, spare, text_cell, write_whole};
use posewright::{Error, FaultKind, Findings};
use posewright_core::paths::resolved;

use super::plan::{Item, Pattern};
use crate::terminal::{Held, Progress, Terminal};

/// The widest that the column of paths gets, in characters.
const WIDEST: usize = 60;
const HEADINGS: &str = "input,status,output,detail,notes";
/// So many of the files with the highest scores are named.
const WORST: usize = 5;
const WORDS: [&str; 4] = ["done", "kept", "skipped", "failed"];

pub enum Status {
    Done,
    /// An earlier run made its results.
    Kept,
    /// It was found in a folder, and is not motion.
    Skipped,
    Failed(Error),
    /// The flags would fail for any file.
    Stopped(Error),
}

pub struct Row {
    pub status: Status,
    pub output: Option<PathBuf>,
    pub said: Held,
}

/// Takes an earlier run's table at `path` out of the `items`, and refuses a `path` that is an input or a result.
pub fn make_room(
    path: &Path,
    items: &mut Vec<Item>,
    shared: Vec<PathBuf>,
    patterns: &[Pattern],
    overwrite: bool,
) -> Result<(), Error> {
    let (real, mut start) = (resolved(path), [0; HEADINGS.len()]);
    if File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == HEADINGS.as_bytes() {
        items.retain(|item| resolved(&item.path) != real);
    }
    let mut results = items.iter().filter(|item| item.may_be_motion).flat_map(|item| item.outputs(patterns));
    if results.any(|result| resolved(&result) == real) {
        return Err(Error::usage("a result has this name too; give the summary its own").in_file(path));
    }
    spare(path, overwrite, || items.iter().map(|item| item.path.clone()).chain(shared).collect())
}

/// Prints a row for each file as it is finished, and keeps only the counts.
pub struct Table<'a> {
    terminal: &'a Terminal,
    progress: Progress,
    width: usize,
    total: usize,
    /// In the order of [`WORDS`].
    counts: [usize; 4],
    /// The highest scores so far, with their files.
    worst: Vec<(f32, String)>,
    /// Where the table goes, and its rows so far in a file with no name.
    table: Option<(&'a Path, BufWriter<File>)>,
}

impl<'a> Table<'a> {
    pub fn new(items: &[Item], table: Option<&'a Path>, terminal: &'a Terminal) -> Result<Self, Error> {
        let rows = |path: &'a Path| {
            // It may lie among the results, whose folder is made with the first of them.
            _ = path.parent().map(std::fs::create_dir_all);
            posewright::internal::check_output(path, OutputKind::Table)?;
            Ok::<_, Error>((
                path,
                BufWriter::new(tempfile::tempfile().map_err(|error| Error::unwritable(path, error))?),
            ))
        };
        let width = items.iter().map(|item| item.path.to_string_lossy().chars().count()).max().unwrap_or(0).min(WIDEST);
        let (table, progress) = (table.map(rows).transpose()?, terminal.bar("working"));
        Ok(Self { terminal, progress, width, total: items.len(), counts: [0; 4], worst: Vec::new(), table })
    }

    pub fn add(&mut self, item: &Item, Row { status, output, said }: Row) -> Result<(), Error> {
        let (path, output) = (item.path.to_string_lossy(), output.unwrap_or_default().to_string_lossy().into_owned());
        let without = |text: &str, name: &str| text.strip_prefix(&format!("{name}: ")).unwrap_or(text).to_owned();
        let (kind, output, detail) = match status {
            Status::Done => (0, output.as_str(), without(&said.remarks.join("; "), &output)),
            Status::Kept => (1, output.as_str(), "from an earlier run".into()),
            Status::Skipped => (2, "", "not a motion file".into()),
            Status::Failed(error) => (3, "", without(&self.terminal.worded(&error), &path)),
            Status::Stopped(error) => return Err(error),
        };
        self.counts[kind] += 1;
        let result = [output, &detail].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(": ");
        let row = format!("{:8} {path:width$}  {result}", WORDS[kind], width = self.width);
        self.progress.above(|| {
            said.answers.iter().for_each(|answer| self.terminal.answer(answer));
            if kind == 3 {
                self.terminal.alert(&row);
            } else if said.answers.is_empty() || !output.is_empty() {
                self.terminal.remark(&row);
            }
            said.notes.iter().for_each(|note| self.terminal.remark(format_args!("{:8} {note}", "")));
        });
        self.progress.set(self.counts.iter().sum::<usize>() as f32 / self.total as f32);
        self.worst.extend(said.findings.iter().map(|it| (it.score(), path.to_string())).filter(|it| it.0 > 0.0));
        self.worst.sort_by(|a, b| b.0.total_cmp(&a.0));
        self.worst.truncate(WORST);
        let Some((table, rows)) = &mut self.table else { return Ok(()) };
        let cells = [&path, WORDS[kind], output, &detail, &said.notes.join("\n")].map(text_cell);
        writeln!(rows, "{},{}", cells.join(","), numbers(said.findings.as_ref()))
            .map_err(|error| Error::unwritable(table, error))
    }

    pub fn finish(self) -> Result<(), Error> {
        drop(self.progress);
        if let Some((path, rows)) = self.table {
            write_whole(path, |out| {
                let mut rows = rows.into_inner()?;
                rows.rewind()?;
                writeln!(out, "{HEADINGS},verdict,score,{}_seconds", FaultKind::ALL.map(FaultKind::name).join(","))?;
                io::copy(&mut rows, out).map(drop)
            })?;
        }
        if !self.worst.is_empty() && self.total > 1 {
            let named: Vec<String> = self.worst.iter().map(|(score, file)| format!("{file} ({score:.1})")).collect();
            self.terminal.remark(format_args!("worst: {}", named.join(", ")));
        }
        let counts = self.counts.iter().zip(WORDS).filter(|(count, _)| **count > 0);
        let totals = counts.map(|(count, word)| format!("{count} {word}")).collect::<Vec<_>>().join(", ");
        match self.counts {
            [0, 0, _, 0] => Err(Error::input("no motion file was found; check the folder's path")),
            [.., 0] => {
                self.terminal.remark(totals);
                Ok(())
            }
            _ => Err(Error::input(totals)),
        }
    }
}

/// A file's verdict, its score, its count of each kind of fault, and its unusable seconds; or as many empty cells.
fn numbers(findings: Option<&Findings>) -> String {
    let Some(findings) = findings else { return ",".repeat(FaultKind::ALL.len() + 1) };
    let cell = |kind| match kind {
        FaultKind::Unusable => format!("{:.2}", findings.unusable()),
        kind => findings.count(kind).to_string(),
    };
    format!("{},{:.2},{}", findings.verdict(), findings.score(), FaultKind::ALL.map(cell).join(","))
}
