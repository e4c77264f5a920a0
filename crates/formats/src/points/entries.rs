//! The rows below a header, as numbers.

use std::collections::HashMap;

use glam::Vec3;
use posewright_core::{Note, limits};

use super::columns::wrong_width;
use super::header::TableHeader;
use super::roles::Columns;
use super::rows::{Row, Sheet};
use super::stamp;
use super::survey::Survey;
use super::value::{self, CellValue};
use crate::numbering::Numbering;
use crate::text::{self, number, quoted};
use crate::{FormatError, Result, check_limit, joints, layout};

/// No clock reads more: nanoseconds since 1970 are near 2e18.
const LATEST_TICK: f64 = 1e20;

/// One row of data.
pub(super) struct RowEntry {
    /// The byte at which it starts.
    pub offset: usize,
    /// Its time and frame number as written, or NaN.
    pub tick: f64,
    pub number: f64,
    pub person: Option<u32>,
    /// In a long table, the joint that it names.
    pub point: Option<u32>,
    /// The frame that it belongs to, once that is known.
    pub frame: usize,
}

impl RowEntry {
    /// What may come only once in a frame.
    pub fn series(&self) -> (Option<u32>, Option<u32>) {
        (self.person, self.point)
    }
}

/// Labels, each after the set that it is in.
type Labels<'a> = Numbering<(&'a [u8], &'a [u8])>;

fn place<'a>(labels: &mut Labels<'a>, set: &'a [u8], label: &'a [u8]) -> u32 {
    // pandas writes whole numbers this way in a column that has gaps.
    labels.place(&(set, label.strip_suffix(b".0").unwrap_or(label))) as u32
}

/// A warning for the first two labels that differ only in case and punctuation: usually one of them is mistyped.
fn twins(labels: &Labels) -> Option<Note> {
    let mut seen = HashMap::new();
    labels.list.iter().find_map(|&(set, label)| {
        let plain: String = layout::letters(&String::from_utf8_lossy(label)).collect();
        let first = seen.insert((set, plain), label).filter(|_| label.iter().any(u8::is_ascii_alphabetic))?;
        Some(two_spellings(first, label))
    })
}

pub(super) fn two_spellings(first: &[u8], second: &[u8]) -> Note {
    let (first, second) = (quoted(first), quoted(second));
    Note::warning(format!("{first} and {second} are read as two joints; if they are one, spell them alike"))
}

/// Every row of data, in the file's order.
#[derive(Default)]
pub(super) struct RowEntries<'a> {
    pub list: Vec<RowEntry>,
    /// For each entry, one for each of the columns' points.
    pub positions: Vec<Vec3>,
    /// The same, or empty if the table has none.
    pub confidence: Vec<f32>,
    pub people: Labels<'a>,
    pub joints: Labels<'a>,
    /// The most cells in a row, before unpacking.
    pub widest: usize,
    /// Whether times are written as a clock shows them.
    pub has_stamps: bool,
    /// The last such time, and the seconds that are added for the times that the clock has started again.
    last_stamp: Option<(f64, f64)>,
}

/// A table whose columns are known.
pub(super) struct PointTable<'a> {
    pub sheet: Sheet<'a>,
    pub header: TableHeader,
    pub survey: Survey,
    pub columns: Columns,
}

impl<'a> PointTable<'a> {
    pub fn new(text: &'a [u8], notes: &mut Vec<Note>) -> Result<Self> {
        let sheet = Sheet::new(text);
        let header = TableHeader::find(&sheet)?;
        let survey = Survey::new(&sheet, header.end);
        let columns = Columns::find(&sheet, &header, &survey, notes)?;
        joints::check_size(columns.points.len(), 1).map_err(|error| error.at(text, header.end))?;
        Ok(Self { sheet, header, survey, columns })
    }

    pub fn entries(&self, notes: &mut Vec<Note>) -> Result<RowEntries<'a>> {
        let Self { sheet, header, survey, columns } = self;
        let used = || columns.points.iter().flat_map(|point| point.position.into_iter().chain(point.confidence));
        let (first_used, needed) = (used().min().unwrap_or(0), used().max().map_or(0, |last| last + 1));
        let filled = survey.columns.iter().rposition(|column| !column.is_empty()).map_or(0, |last| last + 1);
        let headed = columns.headings.len();
        let (fewest, most) =
            (needed.max(if headed > 0 { filled.min(headed) } else { filled }), filled.max(headed).max(needed));
        let follows_title = header.end > header.rows.last().map_or(0, |row| row.span.end);
        let keeps_blanks = columns.time.is_none() && columns.frame.is_none() && !columns.is_long();

        let (mut entries, mut row) = (RowEntries::default(), Row { span: header.end..header.end, ..Row::default() });
        let mut kept = 0;
        while sheet.advance(&mut row)? {
            let is_blank = sheet.filled_width(&row) == 0;
            let is_spacer = is_blank && kept == 0 && follows_title;
            let says_nothing = || row.cells.iter().all(|cell| value::is_missing(&sheet.text[cell.clone()]));
            if row.is_comment
                || is_spacer
                || (!keeps_blanks && says_nothing())
                || header.repeated(sheet, &row).is_some()
            {
                continue;
            }
            let cells = row.cells.len();
            sheet.unpack(&mut row, &survey.sizes)?;
            let is_last = || sheet.text[row.span.end..].trim_ascii_start().is_empty();
            let is_unfinished = row.span.end == sheet.text.len();
            // A script that finds no body may write only the frame's number and time.
            let has_no_body = !is_unfinished
                && sheet.filled_width(&row) <= first_used
                && (0..row.cells.len())
                    .any(|at| value::is_number(sheet.cell(&row, at)) || stamp::read(sheet.cell(&row, at)).is_some());
            // A first row that is unfinished does not show how long rows are.
            let fewest = if is_unfinished && kept == 0 { fewest.max(headed) } else { fewest };
            let is_short = row.cells.len() < fewest && !has_no_body && !is_blank;
            if (is_short && is_last()) || (is_unfinished && self.stops_in_number(&row)) {
                if kept == 0 {
                    return Err(sheet.on(&row, FormatError::cut_short("the file stops in its first row")));
                }
                let line = text::line_at(sheet.text, row.span.start);
                notes.push(Note::warning(format!(
                    "line {line}: the last row is cut short, so only the {kept} before it are read"
                )));
                break;
            }
            if is_short || sheet.filled_width(&row) > most {
                return Err(sheet.on(&row, wrong_width(row.cells.len(), if is_short { fewest } else { most })));
            }
            self.push(&row, &mut entries).map_err(|error| sheet.on(&row, error))?;
            entries.widest = entries.widest.max(cells);
            kept = if is_blank { kept } else { entries.list.len() };
            if is_unfinished && survey.decimal_mark == b'.' {
                notes.extend(text::cut_number_warning(sheet.text));
            }
        }
        // A spreadsheet leaves rows of bare separators below the data.
        entries.list.truncate(kept);
        if kept == 0 {
            let (cause, remedy) = ("the file has a header and no rows", "record, export or copy it again");
            return Err(FormatError::malformed(cause, remedy).at(sheet.text, header.end));
        }
        notes.extend(twins(&entries.joints));
        Ok(entries)
    }

    /// Whether the row stops before its last number has a digit.
    fn stops_in_number(&self, row: &Row) -> bool {
        let last = row.cells.len().saturating_sub(1);
        let cell = self.sheet.cell(row, last);
        let stops_in =
            |[x, y, z]: [usize; 3]| z == last && value::is_number(self.sheet.cell(row, if z == y { x } else { y }));
        let is_start = cell.iter().all(|byte| b"+-.eE0123456789".contains(byte)) && !value::is_number(cell);
        let ends = |point: &super::roles::PointColumns| {
            stops_in(point.position) || (point.confidence == Some(last) && !cell.is_empty())
        };
        is_start && self.columns.points.iter().any(ends)
    }

    fn push(&self, row: &Row, entries: &mut RowEntries<'a>) -> Result<()> {
        let (sheet, columns) = (&self.sheet, &self.columns);
        let label = |column: Option<usize>| {
            column.map(|column| sheet.cell(row, column)).filter(|cell| !value::is_missing(cell))
        };
        let set = label(columns.set).unwrap_or_default();
        let point = label(columns.joint.first().copied()).map(|joint| place(&mut entries.joints, set, joint));
        let has_confidence = columns.points.iter().any(|point| point.confidence.is_some());
        let mut has_body = false;
        for point in &columns.points {
            let part = |column| self.number(row, column, number::LARGEST, |_| None).map(|value| value as f32);
            let [x, y, z] = point.position;
            let position = Vec3::new(part(x)?, part(y)?, if z == y { 0.0 } else { part(z)? });
            has_body |= position.is_finite();
            entries.positions.push(position);
            if has_confidence {
                let stated = point.confidence.map(|column| self.number(row, column, number::LARGEST, value::state));
                entries.confidence.push(stated.transpose()?.map_or(f32::NAN, |value| value as f32));
            }
        }
        if columns.is_long() && point.is_none() && has_body {
            return Err(FormatError::malformed("this row names no joint", "fill its joint in, or delete the row"));
        }
        let id = label(columns.person).or((has_body || columns.person.is_none()).then_some(b"1"));
        let person = id.map(|id| place(&mut entries.people, b"", id));
        let tick = columns.time.map(|(column, _)| self.tick(row, column, entries)).transpose()?;
        let number =
            columns.frame.map(|column| self.number(row, column, LATEST_TICK, stamp::frame_in_name)).transpose()?;
        let (tick, number) = (tick.unwrap_or(f64::NAN), number.unwrap_or(f64::NAN));
        entries.list.push(RowEntry { offset: row.span.start, tick, number, person, point, frame: 0 });

        let series = entries.people.list.len().max(1) * entries.joints.list.len().max(1);
        joints::check_size(entries.joints.list.len(), 1)?;
        joints::check_size(1, entries.list.len() / series)?;
        check_limit("joints times frames", entries.positions.len(), limits::SAMPLES)
    }

    fn tick(&self, row: &Row, column: usize, entries: &mut RowEntries) -> Result<f64> {
        let cell = self.sheet.cell(row, column);
        let Some(stamp) = cell.contains(&b':').then(|| stamp::read(cell)).flatten() else {
            return self.number(row, column, LATEST_TICK, |_| None);
        };
        // A timecode's frames have no known length, so only its seconds count.
        let is_timecode =
            self.survey.columns.get(column).is_some_and(|seen| seen.stamps > 0 && seen.timecodes == seen.stamps);
        let seconds = if is_timecode { stamp.seconds.floor() } else { stamp.seconds };
        let (before, mut added) = entries.last_stamp.unwrap_or((seconds, 0.0));
        if (0.9 * stamp.period..stamp.period).contains(&(before - seconds)) {
            added += stamp.period;
        }
        (entries.last_stamp, entries.has_stamps) = (Some((seconds, added)), true);
        Ok(seconds + added)
    }

    /// A cell's number, or NaN if it is missing. `word` reads the words that this column may hold.
    #[inline]
    fn number(&self, row: &Row, column: usize, largest: f64, word: fn(&[u8]) -> Option<f64>) -> Result<f64> {
        let cell = self.sheet.cell(row, column);
        match value::read(cell, self.survey.decimal_mark) {
            CellValue::Number(value) if value.abs() <= largest => Ok(value),
            CellValue::Missing => Ok(f64::NAN),
            CellValue::Ambiguous => Err(self.unusable(cell, column, true)),
            _ => word(cell).ok_or_else(|| self.unusable(cell, column, false)),
        }
    }

    #[cold]
    fn unusable(&self, cell: &[u8], column: usize, is_ambiguous: bool) -> FormatError {
        let (fault, remedy) = if is_ambiguous {
            (
                "may have a decimal mark or a thousands mark",
                "save the numbers with one decimal mark and no thousands marks",
            )
        } else {
            ("is not a usable number", "write a plain number such as -1.25, or leave the cell empty if it is missing")
        };
        FormatError::malformed(format!("{} in column {} {fault}", quoted(cell), self.columns.title(column)), remedy)
    }
}
