//! The rows above a table's numbers: titles, one or more rows of headings, and units.

use std::collections::HashSet;

use super::heading::{self, Field, key};
use super::rows::{Row, Sheet};
use super::survey::count_numbers;
use super::{named, stamp, value, vendors};
use crate::options::FRAME_TIMES;
use crate::{FormatError, Result};

/// The most rows of titles and comments above a table.
const PREAMBLE_ROWS: usize = 200;
/// The search for headings ends after this many rows of numbers, which is more than a preamble has.
const NUMBER_ROWS: usize = 6;
/// The most rows of names above a row of axes. Motive writes four.
const NAME_ROWS: usize = 6;

/// What stands above the numbers.
#[derive(Default)]
pub(super) struct TableHeader {
    /// One for each cell, with any names above it and units below it joined in. A bare table has none.
    pub headings: Vec<String>,
    /// The rows of headings and units, from the top.
    pub rows: Vec<Row>,
    /// Which of them has the headings, and which the points' names if those stand apart.
    pub main_row: usize,
    pub name_row: Option<usize>,
    /// The byte after which the numbers start.
    pub end: usize,
    /// A frame rate that a title states.
    pub fps: Option<f64>,
}

impl TableHeader {
    pub fn find(sheet: &Sheet) -> Result<Self> {
        let top = top_rows(sheet)?;
        let width = top.iter().filter(|row| is_numbers(sheet, row)).map(|row| sheet.filled_width(row)).max();
        let axes = |row: &Row| {
            // A comment is a header, as NumPy writes it, only if it has a heading for each column.
            if is_numbers(sheet, row) || (row.is_comment && width.is_some_and(|width| row.cells.len() < width)) {
                return 0;
            }
            let readings = heading::read_all(&words(sheet, row));
            readings.iter().flatten().filter(|reading| matches!(reading.part, Field::Axis(_))).count()
        };
        let best = top.iter().map(axes).enumerate().rev().max_by_key(|&(_, axes)| axes).filter(|&(_, axes)| axes > 1);
        let (mut header, titles) = match best {
            Some((main, _)) => (Self::with_axes(sheet, &top, main), main),
            None => Self::without_axes(sheet, &top, width.unwrap_or(0)),
        };
        let cells = top.iter().skip(titles + 1).filter(|row| is_numbers(sheet, row)).map(|row| row.cells.len()).min();
        if let Some(headings) =
            cells.filter(|_| best.is_none()).and_then(|it| vendors::listed_headings(sheet, &top, it))
        {
            header = Self { headings, end: header.end, ..Self::default() };
        }
        let stated = || top[..titles].iter().find_map(|row| stated_rate(&sheet.text[row.span.clone()]));
        header.fps = vendors::rate(sheet, &top).or_else(stated).filter(|rate| FRAME_TIMES.contains(&rate.recip()));
        Ok(header)
    }

    fn with_axes(sheet: &Sheet, top: &[Row], main: usize) -> Self {
        let mut headings = words(sheet, &top[main]);
        vendors::keep_one_type(sheet, &top[main.saturating_sub(NAME_ROWS)..main], &mut headings);
        let is_bare = |heading: &String, axis| bare_part(heading) == Some(Field::Axis(axis));
        let xs: Vec<usize> = (0..headings.len()).filter(|&column| is_bare(&headings[column], 0)).collect();
        let is_wide = |row: &&Row| xs.len() > 1 && row.cells.len() > xs[xs.len() - 1].saturating_sub(1);
        let first = main - top[..main].iter().rev().take(NAME_ROWS).take_while(is_wide).count();
        let name_row = join_names(sheet, &top[first..main], &xs, &mut headings);
        if name_row.is_none() && xs.len() > 1 {
            number_points(&mut headings);
        }
        let is_units = |row: &&Row| {
            let mut cells = (0..row.cells.len()).map(|column| sheet.cell(row, column));
            !row.is_comment
                && row.span.end < sheet.text.len()
                && count_numbers(sheet, row, |_| true) == 0
                && cells.clone().all(|cell| stamp::read(cell).is_none())
                && cells.any(|cell| !value::is_missing(cell))
        };
        let below = top[main + 1..].iter().take(2).take_while(is_units).count();
        for row in &top[main + 1..=main + below] {
            for (heading, unit) in headings.iter_mut().zip(words(sheet, row)) {
                let is_unit = heading::length_unit(&unit).is_some() || super::clock::unit(&key(&unit)).is_some();
                if is_unit || heading.is_empty() || key(heading) == "coords" {
                    *heading = if is_unit { format!("{heading} [{unit}]") } else { unit };
                }
            }
        }
        let (rows, end) = (top[first..=main + below].to_vec(), top[main + below].span.end);
        Self { headings, rows, main_row: main - first, name_row, end, fps: None }
    }

    /// A table whose header, if it has one, is the last full row before its numbers. Also gives the number of title rows.
    fn without_axes(sheet: &Sheet, top: &[Row], width: usize) -> (Self, usize) {
        let is_body = |row: &Row| is_numbers(sheet, row) && 2 * row.cells.len() > width && !is_column_count(sheet, row);
        let is_empty_frame = |row: &&Row| {
            let is_word = |column| {
                let cell = sheet.cell(row, column);
                !value::is_missing(cell) && !value::is_number(cell) && stamp::read(cell).is_none()
            };
            let is_plain = !(0..row.cells.len()).any(is_word) && !is_column_count(sheet, row);
            !row.is_comment && row.cells.len() >= width && is_plain
        };
        let body = top.iter().position(is_body).unwrap_or(top.len().min(1));
        let first = body - top[..body].iter().rev().take_while(is_empty_frame).count();
        let Some(above) = top[..first].last() else { return (Self::default(), 0) };
        // A name for each point makes a header a third as wide as its rows, or less.
        let is_header = |row: &Row| {
            let filled = sheet.filled_width(row);
            filled + 1 >= width || (!row.is_comment && filled >= super::survey::FEWEST_POINTS)
        };
        let Some(main) = top[..first].iter().rposition(is_header) else {
            return (Self { end: above.span.end, ..Self::default() }, first);
        };
        let (headings, rows) = (words(sheet, &top[main]), vec![top[main].clone()]);
        (Self { headings, rows, end: above.span.end, ..Self::default() }, main)
    }

    /// Which of the header's rows `row` repeats, as happens where a script appends to its file.
    pub fn repeated(&self, sheet: &Sheet, row: &Row) -> Option<usize> {
        let text = |row: &Row| {
            let text = &sheet.text[row.span.clone()];
            text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text).trim_ascii()
        };
        self.rows.iter().position(|own| text(own) == text(row))
    }
}

fn top_rows(sheet: &Sheet) -> Result<Vec<Row>> {
    let start = vendors::start(sheet);
    let (mut top, mut row, mut numbers) = (Vec::new(), Row { span: start..start, ..Row::default() }, 0);
    while top.len() < PREAMBLE_ROWS && numbers < NUMBER_ROWS && sheet.advance(&mut row)? {
        if sheet.filled_width(&row) > 0 {
            numbers += usize::from(is_numbers(sheet, &row));
            top.push(row.clone());
        }
    }
    if top.is_empty() {
        let (cause, remedy) = ("every cell is empty", "record, export or copy it again");
        return Err(FormatError::malformed(cause, remedy).at(sheet.text, 0));
    }
    Ok(top)
}

fn words(sheet: &Sheet, row: &Row) -> Vec<String> {
    // pandas names the headings that it found empty.
    let word = |column| Some(sheet.word(row, column)).filter(|word| !word.starts_with("Unnamed: ")).unwrap_or_default();
    (0..sheet.filled_width(row)).map(word).collect()
}

fn is_numbers(sheet: &Sheet, row: &Row) -> bool {
    let filled = (0..row.cells.len()).filter(|&column| !value::is_missing(sheet.cell(row, column))).count();
    let numbers = count_numbers(sheet, row, |_| true);
    !row.is_comment && numbers >= 3 && 2 * numbers >= filled
}

/// Whether a row only counts its columns, as pandas does for an array.
fn is_column_count(sheet: &Sheet, row: &Row) -> bool {
    let words = words(sheet, row);
    let counted = words.iter().skip_while(|word| !value::is_number(word.as_bytes()));
    counted.clone().count() > 3 && counted.enumerate().all(|(index, word)| word.parse() == Ok(index))
}

/// The part that is the whole of a heading, but for a unit.
fn bare_part(heading: &str) -> Option<Field> {
    match &heading::words(heading)[..] {
        [word] => Field::named(&heading[word.clone()]),
        [word, unit] if heading::length_unit(&heading[unit.clone()]).is_some() => Field::named(&heading[word.clone()]),
        _ => None,
    }
}

/// Puts the names from the rows `above` in front of the parts below them, and says which row had them.
fn join_names(sheet: &Sheet, above: &[Row], xs: &[usize], headings: &mut [String]) -> Option<usize> {
    let spread = |row: &Row| {
        let mut cells = words(sheet, row);
        cells.resize(headings.len() + 1, String::new());
        // A name may be centred over its three columns.
        if xs.iter().all(|&x| cells[x].is_empty() && cells.get(x + 1).is_some_and(|name| !name.is_empty())) {
            xs.iter().for_each(|&x| cells.swap(x, x + 1));
        }
        for column in 1..headings.len() {
            if cells[column].is_empty() && bare_part(&headings[column]).is_some() {
                cells[column] = cells[column - 1].clone();
            }
        }
        cells
    };
    let rows: Vec<Vec<String>> = above.iter().map(spread).collect();
    let is_people = |row: &[String]| key(&row[0]) == "individuals";
    let distinct = |row: &[String]| xs.iter().map(|&x| &row[x]).collect::<HashSet<_>>().len();
    let is_kinds = |row: &[String]| xs.iter().all(|&x| named::is_kind(&row[x]));
    let score = |&index: &usize| (!is_kinds(&rows[index]) && !is_people(&rows[index]), distinct(&rows[index]));
    let names = (0..rows.len()).rev().max_by_key(score).filter(|&names| distinct(&rows[names]) > 1)?;
    let (kinds, people) = (rows.iter().find(|row| is_kinds(row)), rows.iter().find(|row| is_people(row)));
    for (column, heading) in headings.iter_mut().enumerate() {
        let name = &rows[names][column];
        if bare_part(heading).is_some() {
            let person = people.map_or(String::new(), |row| format!("{}{}", row[column], named::PERSON_MARK));
            let kind = kinds.map_or(String::new(), |row| format!("_{}", row[column]));
            *heading = format!("{person}{name}{kind}.{heading}");
        } else if heading.is_empty() {
            heading.clone_from(name);
        }
    }
    Some(names)
}

/// Numbers the points of a header that only repeats `x,y,z`.
fn number_points(headings: &mut [String]) {
    let (mut first, mut count) = (None, 0_usize);
    for heading in headings {
        if let Some(part) = bare_part(heading) {
            count += usize::from(*first.get_or_insert(part) == part);
            *heading = format!("{}.{heading}", count - 1);
        }
    }
}

/// The rate in a title such as `# fps: 60`, `Frame Rate,120` or `recorded at 25 fps`.
fn stated_rate(title: &[u8]) -> Option<f64> {
    let title = crate::text::string(title).to_ascii_lowercase();
    let words: Vec<&str> = title.split(|char: char| !char.is_alphanumeric() && char != '.').collect();
    let words: Vec<&str> = words.into_iter().filter(|word| !word.is_empty()).collect();
    let is_label = |at: usize| {
        ["fps", "framerate"].contains(&words[at]) || (words[at] == "rate" && at > 0 && words[at - 1] == "frame")
    };
    let at = (0..words.len()).rfind(|&at| is_label(at))?;
    let number = |at: usize| words.get(at)?.parse::<f64>().ok();
    let is_before = title.contains(&format!("{} fps", words[at.saturating_sub(1)]));
    number(at.saturating_sub(1)).filter(|_| is_before).or_else(|| number(at + 1))
}
