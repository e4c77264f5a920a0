//! Figures as text: in a sentence, and in a table as CSV or HTML.

use std::cmp::Reverse;

use askama::Template;
use posewright_formats::points::text_cell;

/// The page gives smaller p-values as a bound, and CSV files give smaller numbers with an exponent.
const SMALL: f64 = 0.001;

/// CSV has every digit. The variants differ in how the page rounds them.
#[derive(Debug, Clone)]
pub enum Datum {
    Text(String),
    Count(usize),
    Number(Option<f64>),
    Share(Option<f64>),
    P(Option<f64>),
}

pub fn text(text: &str) -> Datum {
    Datum::Text(text.to_owned())
}

pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

/// "= 0.012" or "< 0.001".
pub fn p_phrase(p: f64) -> String {
    if p < SMALL { format!("< {SMALL}") } else { format!("= {p:.3}") }
}

/// "1 answer", "2 answers".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// "participant 3", "participants 3, 7".
pub fn numbered(participants: &[u32]) -> String {
    let numbers: Vec<String> = participants.iter().map(u32::to_string).collect();
    format!("participant{} {}", if numbers.len() == 1 { "" } else { "s" }, numbers.join(", "))
}

/// Each of `texts` once with its count, the commonest first and then by name.
pub fn tally(mut texts: Vec<&str>) -> Vec<(&str, usize)> {
    texts.sort_unstable();
    let mut counts = Vec::from_iter(texts.chunk_by(|a, b| a == b).map(|same| (same[0], same.len())));
    counts.sort_unstable_by_key(|&(text, count)| (Reverse(count), text));
    counts
}

impl Datum {
    fn csv(&self) -> String {
        match *self {
            Self::Text(ref text) => text_cell(text),
            Self::Count(count) => count.to_string(),
            Self::Number(number) | Self::Share(number) | Self::P(number) => match number {
                Some(number) if number != 0.0 && number.abs() < SMALL => format!("{number:e}"),
                Some(number) => number.to_string(),
                None => String::new(),
            },
        }
    }
}

#[derive(Debug)]
pub struct DataTable {
    pub name: &'static str,
    columns: Vec<&'static str>,
    rows: Vec<Vec<Datum>>,
}

impl DataTable {
    /// `columns` is the first line of the CSV file.
    pub fn new(name: &'static str, columns: &'static str, rows: impl Iterator<Item = Vec<Datum>>) -> Self {
        Self { name, columns: columns.split(',').collect(), rows: rows.collect() }
    }

    /// A table that has no column `simulated` gains one, so that no row travels without it.
    pub fn csv(&self, simulated: bool) -> String {
        let (heading, mark) = match (self.columns.contains(&"simulated"), simulated) {
            (true, _) => ("", ""),
            (false, true) => (",simulated", ",1"),
            (false, false) => (",simulated", ",0"),
        };
        // Without the byte-order mark, Excel reads UTF-8 in the system's code page.
        let mut csv = format!("\u{feff}{}{heading}\n", self.columns.join(","));
        for row in &self.rows {
            csv += &format!("{}{mark}\n", row.iter().map(Datum::csv).collect::<Vec<_>>().join(","));
        }
        csv
    }
}

/// A part of a table, on the page.
#[derive(Template)]
#[template(path = "table.html")]
pub struct TableView<'a> {
    /// Each column's index and heading.
    shown: Vec<(usize, &'a str)>,
    rows: Vec<&'a Vec<Datum>>,
    alpha: f64,
}

impl<'a> TableView<'a> {
    /// The rows that begin with the texts in `start`, in the columns that `shown` lists as `name: Heading`. Both lists
    /// are parted by commas.
    pub fn new(table: &'a DataTable, start: &str, shown: &'a str, alpha: f64) -> Self {
        let is_text = |(wanted, value): (&str, &Datum)| matches!(value, Datum::Text(text) if text == wanted.trim());
        let rows = table.rows.iter().filter(|row| start.split_terminator(',').zip(*row).all(is_text)).collect();
        let column = |entry: &'a str| {
            let (name, heading) = entry.split_once(':')?;
            Some((table.columns.iter().position(|&column| column == name.trim())?, heading.trim()))
        };
        Self { shown: shown.split(',').filter_map(column).collect(), rows, alpha }
    }
}
