//! What a sample of a table's rows shows about each column.

use std::collections::HashSet;

use super::rows::{Row, Sheet, Span};
use super::stamp;
use super::value::{self, CellValue};

/// Fewer unnamed points than this are more likely some other table of numbers.
pub(super) const FEWEST_POINTS: usize = 8;
/// The sample ends once it has this many rows with a body in them: a few frames of a long table.
const ROWS: usize = 160;
/// It also ends at this many cells, though not before it has `FEWEST_ROWS`.
const CELLS: usize = 12_000;
const FEWEST_ROWS: usize = 8;
/// A column counts as rising while no more than this share of its steps fall, since rows may be out of order.
const FALLING_SHARE: f64 = 0.1;

/// One column of the sample.
#[derive(Default)]
pub(super) struct Column {
    /// One for each row, NaN where there is no number. Clock text and tracking states count as numbers.
    pub values: Vec<f64>,
    pub words: usize,
    pub distinct_words: usize,
    pub stamps: usize,
    pub timecodes: usize,
}

impl Column {
    pub fn numbers(&self) -> impl Iterator<Item = f64> {
        self.values.iter().copied().filter(|value| !value.is_nan())
    }

    pub fn is_empty(&self) -> bool {
        self.words == 0 && self.numbers().next().is_none()
    }

    pub fn is_text(&self) -> bool {
        self.words > self.numbers().count()
    }

    pub fn is_whole(&self) -> bool {
        self.numbers().all(|value| value.fract() == 0.0)
    }

    pub fn is_within(&self, low: f64, high: f64) -> bool {
        !self.is_text() && self.numbers().all(|value| (low..=high).contains(&value))
    }

    /// Whether it holds only 0 to 3, as tracking states do.
    pub fn is_state(&self) -> bool {
        self.is_whole() && self.is_within(0.0, 3.0)
    }

    pub fn steps(&self) -> impl Iterator<Item = f64> {
        self.numbers().zip(self.numbers().skip(1)).map(|(before, after)| after - before)
    }

    pub fn varies(&self) -> bool {
        self.steps().any(|step| step != 0.0)
    }

    /// Whether most of its rises are within a factor of two of the usual one, as a clock's are and a drift's are not.
    pub fn is_steady(&self) -> bool {
        let rises = || self.steps().filter(|&step| step > 0.0).map(|step| step as f32);
        let usual = posewright_core::stats::median_of(rises()).unwrap_or(0.0);
        3 * rises().filter(|step| (usual / 2.0..=usual * 2.0).contains(step)).count() > 2 * rises().count()
    }

    pub fn rises(&self) -> bool {
        let (up, down) = (self.steps().filter(|&step| step > 0.0), self.steps().filter(|&step| step < 0.0));
        let up = up.count();
        up > 0 && down.count() as f64 <= FALLING_SHARE * up as f64
    }
}

/// The first rows that hold a body.
pub(super) struct Survey {
    pub rows: Vec<Row>,
    pub columns: Vec<Column>,
    /// The numbers in each cell of a row, or nothing if every cell holds one.
    pub sizes: Vec<usize>,
    pub decimal_mark: u8,
}

impl Survey {
    /// Samples the rows after byte `start`. A damaged row ends the sample, and reading reports it.
    pub fn new(sheet: &Sheet, start: usize) -> Self {
        let mut rows = sample(sheet, start);
        let sizes = tuple_sizes(sheet, &rows);
        rows.retain_mut(|row| sheet.unpack(row, &sizes).is_ok());
        // The last row of a file may be cut, so it has no say among others.
        let voters = rows.iter().filter(|row| rows.len() == 1 || row.span.end < sheet.text.len());
        let width = commonest(voters.map(|row| row.cells.len())).unwrap_or(0);
        let filled = commonest(rows.iter().map(|row| sheet.filled_width(row))).unwrap_or(0);
        rows.retain(|row| row.cells.len() >= filled.min(width));

        let cells = || rows.iter().flat_map(|row| &row.cells).map(|cell| &sheet.text[cell.clone()]);
        let has_commas = cells().any(|cell| cell.contains(&b','));
        let votes = |mark| cells().filter(|cell| value::decimal_mark(cell) == Some(mark)).count();
        let decimal_mark = if has_commas && votes(b',') > votes(b'.') { b',' } else { b'.' };
        let columns = (0..width).map(|column| describe(sheet, &rows, column, decimal_mark)).collect();
        Self { rows, columns, sizes, decimal_mark }
    }
}

/// The numbers in a row, counting those in cells that hold several.
pub(super) fn count_numbers(sheet: &Sheet, row: &Row, counts: impl Fn(&[u8]) -> bool) -> usize {
    let mut parts = Vec::new();
    let in_cell = |cell: &Span| match &sheet.text[cell.clone()] {
        text if value::is_number(text) => usize::from(counts(text)),
        _ if value::split_tuple(sheet.text, cell.clone(), &mut parts) => parts.len(),
        _ => 0,
    };
    row.cells.iter().filter(|cell| cell.start < cell.end).map(in_cell).sum()
}

/// Rows with no body, which are empty or zero but for their time, are passed over however many there are.
fn sample(sheet: &Sheet, start: usize) -> Vec<Row> {
    let mut row = Row { span: start..start, ..Row::default() };
    let (mut rows, mut cells) = (Vec::new(), 0);
    while rows.len() < ROWS && (cells < CELLS || rows.len() < FEWEST_ROWS) && sheet.advance(&mut row).unwrap_or(false) {
        let numbers = count_numbers(sheet, &row, |cell| cell.iter().any(|byte| (b'1'..=b'9').contains(byte)));
        let is_sparse = numbers < 2 || (numbers < 6 && row.cells.len() > 24);
        if !row.is_comment && !is_sparse {
            cells += row.cells.len();
            rows.push(row.clone());
        }
    }
    rows
}

fn tuple_sizes(sheet: &Sheet, rows: &[Row]) -> Vec<usize> {
    let mut parts = Vec::new();
    let mut size = |column: usize| {
        let cells = rows.iter().filter_map(|row| row.cells.get(column)).filter(|cell| cell.start < cell.end);
        let cells = cells.filter(|&cell| !value::is_missing(&sheet.text[cell.clone()])).take(FEWEST_ROWS);
        let sizes =
            cells.map(|cell| if value::split_tuple(sheet.text, cell.clone(), &mut parts) { parts.len() } else { 1 });
        commonest(sizes)
    };
    let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
    let sizes: Vec<Option<usize>> = (0..width).map(&mut size).collect();
    let Some(last) = sizes.iter().rposition(|size| size.is_some_and(|size| size > 1)) else { return Vec::new() };
    // A point that the sample never sees is like the one before it.
    let mut before = 1;
    let fill = |(column, size): (usize, &Option<usize>)| {
        before = size.unwrap_or(if column < last || column + 1 < width { before } else { 1 });
        before
    };
    sizes.iter().enumerate().map(fill).collect()
}

fn describe(sheet: &Sheet, rows: &[Row], index: usize, mark: u8) -> Column {
    let (mut column, mut words) = (Column::default(), HashSet::new());
    for cell in rows.iter().map(|row| sheet.cell(row, index)) {
        let number = match value::read(cell, mark) {
            CellValue::Number(number) => Some(number),
            CellValue::Missing => None,
            // Only its kind matters here, as reading refuses it.
            CellValue::Ambiguous => Some(
                cell.iter()
                    .filter(|byte| byte.is_ascii_digit())
                    .fold(0.0, |sum, byte| sum * 10.0 + f64::from(byte - b'0')),
            ),
            CellValue::Word => {
                let stamp = stamp::read(cell);
                column.stamps += usize::from(stamp.is_some());
                column.timecodes += usize::from(stamp.is_some_and(|stamp| stamp.may_be_timecode));
                let number = stamp.map(|stamp| stamp.seconds).or_else(|| value::state(cell));
                column.words += usize::from(number.is_none());
                column.distinct_words += usize::from(number.is_none() && words.insert(cell));
                number
            }
        };
        column.values.push(number.unwrap_or(f64::NAN));
    }
    column
}

/// The value that comes most often; the largest of equals.
fn commonest(values: impl Iterator<Item = usize>) -> Option<usize> {
    let mut values: Vec<usize> = values.collect();
    values.sort_unstable();
    values.chunk_by(|a, b| a == b).max_by_key(|run| run.len()).map(|run| run[0])
}
