//! The rows of a table as a take.

use glam::Vec3;
use posewright_core::{Note, limits};

use super::columns::{self, Columns};
use super::table::Table;
use super::clock;
use crate::recording::{Person, Recording, interpret};
use crate::text::{self, number, quoted};
use crate::{Format, FormatError, FormatErrorKind, Loaded, ReadOptions, joints};

/// What NumPy, R, JSON and Python write for a missing value, in any letter case.
const MISSING: [&str; 7] = ["", "nan", "-nan", "na", "n/a", "null", "none"];
/// Room for a position, a rotation and more for each point, at the limit on points.
const MOST_COLUMNS: usize = 16 * limits::JOINTS;
/// No clock reads more: nanoseconds since 1970 are near 2e18.
const LATEST_TICK: f64 = 1e20;

/// The frames read so far.
struct Rows {
    headings: Vec<String>,
    columns: Columns,
    ticks: Vec<f64>,
    positions: Vec<Vec3>,
    confidence: Option<Vec<f32>>,
}

pub(crate) fn read(text: &[u8], options: &ReadOptions) -> Result<Loaded, FormatError> {
    let (mut table, mut notes) = (Table::new(text), Vec::new());
    let mut rows = Rows::from_header(&mut table, &mut notes)?;
    let names: Vec<String> = rows.columns.points.iter().map(|point| point.name.clone()).collect();
    rows.read_all(&mut table, &mut notes)?;
    let Rows { columns, ticks, positions, confidence, .. } = rows;
    let times = clock::seconds(ticks, columns.time.map(|(_, clock)| clock), options, &mut notes);
    let people = vec![Person { id: "1".into(), positions, confidence }];
    interpret(Recording { names, times, people, notes, ..Recording::default() }, Format::Csv, options)
}

impl Rows {
    fn from_header(table: &mut Table, notes: &mut Vec<Note>) -> Result<Self, FormatError> {
        if !table.advance()? {
            let (cause, remedy) = ("every cell is empty", "record, export or copy it again");
            return Err(table.here(FormatError::new(FormatErrorKind::NotMotion, cause, remedy)));
        }
        if table.width() > MOST_COLUMNS {
            return Err(table.here(FormatError::too_large("columns", MOST_COLUMNS)));
        }
        let headings: Vec<String> = (0..table.filled_width()).map(|column| text::string(table.cell(column))).collect();
        let columns = columns::find(&headings, notes).map_err(|error| table.here(error))?;
        joints::check_size(columns.points.len(), 1).map_err(|error| table.here(error))?;
        let confidence = columns.points.iter().any(|point| point.confidence.is_some()).then(Vec::new);
        Ok(Self { headings, columns, ticks: Vec::new(), positions: Vec::new(), confidence })
    }

    fn read_all(&mut self, table: &mut Table, notes: &mut Vec<Note>) -> Result<(), FormatError> {
        let (header_width, wanted) = (table.width(), self.headings.len());
        while table.advance()? {
            if table.is_last() && table.spans_lines() && table.has_open_quote() {
                let cause = "a quotation mark opens here and never closes";
                return Err(table.here(FormatError::malformed(cause, "close or delete it")));
            }
            if table.is_last() && self.is_cut(table) {
                if self.ticks.is_empty() {
                    return Err(table.here(FormatError::cut_short("the file stops in its first row")));
                }
                let (line, frames) = (table.line(), self.ticks.len());
                let text = format!("line {line}: the last row is cut short, so only the {frames} before it are read");
                notes.push(Note::warning(text));
                break;
            }
            if table.width() < wanted || (table.width() > header_width && table.filled_width() > header_width) {
                let cause = format!("this row has {} cells, and the header has {wanted}", table.width());
                let remedy = "correct or delete the row; a missing value is an empty cell, and decimals follow a point";
                return Err(table.here(FormatError::malformed(cause, remedy)));
            }
            self.push(table).map_err(|error| table.here(error))?;
            if table.is_unfinished() {
                notes.extend(text::cut_number_warning(table.text()));
            }
        }
        if self.ticks.is_empty() {
            let (cause, remedy) = ("the file has a header and no rows", "record, export or copy it again");
            return Err(table.here(FormatError::malformed(cause, remedy)));
        }
        Ok(())
    }

    /// Whether the last row lacks cells, or stops before its last number has a digit.
    fn is_cut(&self, table: &Table) -> bool {
        let last = table.width() - 1;
        let stops_in = |&[_, y, z]: &[usize; 3]| z == last && number::parse(table.cell(y)).is_some();
        let is_start = table.cell(last).iter().all(|byte| b"+-.eE0123456789".contains(byte));
        table.width() < self.headings.len()
            || (table.is_unfinished()
                && is_start
                && number::parse(table.cell(last)).is_none()
                && self.columns.points.iter().any(|point| stops_in(&point.position)))
    }

    fn push(&mut self, table: &Table) -> Result<(), FormatError> {
        joints::check_size(self.columns.points.len(), self.ticks.len() + 1)?;
        let value = |column: usize, largest: f64| match number::parse(table.cell(column)) {
            Some(value) if value.abs() <= largest => Ok(value),
            _ => missing(table.cell(column), &self.headings[column]),
        };
        let tick = self.columns.time.map_or(Ok(0.0), |(column, _)| value(column, LATEST_TICK))?;
        if tick.is_nan() {
            return Err(FormatError::malformed("this row has no time", "fill its time in, or delete the row"));
        }
        if let Some(before) = self.ticks.last().filter(|&&before| tick < before) {
            let cause = format!("time runs backwards, from {before} to {tick}");
            return Err(FormatError::malformed(cause, "sort the rows by time, or split the file into its takes"));
        }
        self.ticks.push(tick);
        for point in &self.columns.points {
            let part = |column| value(column, number::LARGEST).map(|value| value as f32);
            let [x, y, z] = point.position;
            let position = Vec3::new(part(x)?, part(y)?, part(z)?);
            self.positions.push(position);
            if let Some(confidence) = &mut self.confidence {
                let stated = point.confidence.map(part).transpose()?.filter(|value| !value.is_nan());
                confidence.push(stated.unwrap_or(if position.is_finite() { 1.0 } else { 0.0 }));
            }
        }
        Ok(())
    }
}

/// NaN for a cell that stands for a missing value, and an error for any other.
#[cold]
fn missing(cell: &[u8], heading: &str) -> Result<f64, FormatError> {
    if MISSING.iter().any(|word| cell.eq_ignore_ascii_case(word.as_bytes())) {
        return Ok(f64::NAN);
    }
    let cause = format!("{} in column {} is not a usable number", quoted(cell), quoted(heading));
    Err(FormatError::malformed(cause, "write a number with a decimal point, or leave the cell empty if it is missing"))
}
