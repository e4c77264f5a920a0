//! A small table that a user made in a spreadsheet.

use std::fs;
use std::path::Path;

use csv::StringRecord;
use posewright::Error;
use posewright_core::saved::{find_headings, line_from};

const MOST_BYTES: u64 = 16 << 20;

pub struct Sheet {
    text: String,
    /// The byte at which the headings start.
    start: usize,
    headings: StringRecord,
    rows: Vec<StringRecord>,
}

/// `Actor Type` is `actor_type`.
fn is_called(heading: &str, name: &str) -> bool {
    heading.to_lowercase().replace([' ', '-'], "_") == name
}

impl Sheet {
    /// Reads the table that has all of `columns`, in any encoding and under any titles.
    pub fn read(path: &Path, columns: &[&str]) -> Result<Self, Error> {
        let refuse = |problem: String| Error::input(problem).in_file(path);
        let unreadable = |error| Error::unreadable(path, error);
        let about = fs::metadata(path).map_err(unreadable)?;
        if !about.is_file() || about.len() > MOST_BYTES {
            return Err(refuse(format!("this is no table of up to {} MB; check the path", MOST_BYTES >> 20)));
        }
        let bytes = fs::read(path).map_err(unreadable)?;
        let (text, warning) = posewright_formats::decode_text(&bytes);
        // Viewers see these names, and they lead to files.
        if let Some(warning) = warning {
            return Err(refuse(warning.text));
        }
        let count =
            |cells: &[&str]| columns.iter().filter(|name| cells.iter().any(|cell| is_called(cell, name))).count();
        let (start, delimiter) = find_headings(&text, |cells| count(cells) == columns.len())
            .or_else(|| find_headings(&text, |cells| count(cells) > 0))
            .unwrap_or((0, b','));

        let mut reader = csv::ReaderBuilder::new();
        reader.delimiter(delimiter).trim(csv::Trim::All).flexible(true);
        let mut reader = reader.from_reader(&text.as_bytes()[start..]);
        let headings = reader.headers().map_err(|error| refuse(error.to_string()))?.clone();
        if let Some(name) = columns.iter().find(|name| !headings.iter().any(|heading| is_called(heading, name))) {
            let (line, wanted) = (line_from(&text, start), columns.join(","));
            return Err(refuse(format!("line {line}: no column is called {name}; head the table {wanted}")));
        }
        let rows = reader.records().collect::<Result<_, _>>().map_err(|error| refuse(error.to_string()))?;
        Ok(Self { text: text.into_owned(), start, headings, rows })
    }

    /// Those that are not blank.
    pub fn rows(&self) -> impl Iterator<Item = &StringRecord> {
        self.rows.iter().filter(|row| !row.iter().all(str::is_empty))
    }

    /// Empty if there is no such column.
    pub fn cell<'a>(&self, row: &'a StringRecord, name: &str) -> &'a str {
        self.headings.iter().position(|heading| is_called(heading, name)).and_then(|at| row.get(at)).unwrap_or_default()
    }

    pub fn line_of(&self, row: &StringRecord) -> usize {
        line_from(&self.text, self.start + row.position().map_or(0, |at| at.byte() as usize))
    }
}
