//! A table written again, with repaired positions in place of its own and their states at the end of each row.

use glam::Vec3;
use posewright_core::{JointState, sort};

use super::entries::RowEntry;
use super::read::ParsedTable;
use super::rows::{Row, Sheet, Span};
use super::value::{self, CellValue};
use super::write::heading;
use crate::recording::Replacement;
use crate::text::{self, is_line_end};
use crate::{ReadOptions, Restored, Result};

/// What a state's column is headed. It is not `state`, which is a sensor's own.
const STATE: &str = "repair";

/// New text for a range of the old.
type Edit = (Span, Vec<u8>);

struct Rewriter<'a> {
    parsed: &'a ParsedTable<'a>,
    replacement: Replacement<'a>,
    /// The cells in a row before the states.
    width: usize,
    /// The columns of the states, where the table has them from an earlier repair.
    old_states: Option<Vec<usize>>,
    state_names: Vec<&'a str>,
}

pub(crate) fn rewrite(text: &[u8], options: &ReadOptions, restored: &Restored) -> Result<Vec<u8>> {
    let parsed = ParsedTable::new(text, options)?;
    let ParsedTable { table, entries, recording, .. } = &parsed;
    let state_names: Vec<&str> =
        if parsed.is_long() { vec![""] } else { recording.names.iter().map(String::as_str).collect() };
    let headings = table.columns.headings.iter().enumerate();
    let old: Vec<usize> =
        headings.filter(|(_, heading)| heading.rsplit('.').next() == Some(STATE)).map(|(column, _)| column).collect();
    let rewriter = Rewriter {
        parsed: &parsed,
        replacement: Replacement::new(recording, options, restored)?,
        width: table.header.rows.iter().map(|row| row.cells.len()).fold(entries.widest, usize::max),
        old_states: (old.len() == state_names.len()).then_some(old),
        state_names,
    };
    rewriter.write()
}

impl Rewriter<'_> {
    fn write(&self) -> Result<Vec<u8>> {
        let ParsedTable { table, entries, .. } = self.parsed;
        let (sheet, header) = (&table.sheet, &table.header);
        let absent = self.absent_rows();
        let (mut absent, mut list) = (absent.iter().peekable(), entries.list.iter().enumerate().peekable());
        let (mut out, mut row, mut done) = (Vec::with_capacity(sheet.text.len()), Row::default(), 0);
        while sheet.advance(&mut row)? {
            out.extend_from_slice(&sheet.text[done..row.span.start]);
            done = row.span.end;
            if let Some((index, entry)) = list.next_if(|(_, entry)| entry.offset == row.span.start) {
                self.push_entry(&row, entry, Vec::new(), &mut out)?;
                while let Some(&(_, model)) = absent.next_if(|&&(after, _)| after == index) {
                    out.extend_from_slice(line_break(sheet.text));
                    self.push_absent(&row, entry, &entries.list[model], &mut out)?;
                }
            } else {
                out.extend_from_slice(&sheet.text[row.span.clone()]);
                if let Some(place) = header.repeated(sheet, &row).filter(|_| self.old_states.is_none()) {
                    self.push_headings(&row, place, &mut out);
                }
            }
        }
        out.extend_from_slice(&sheet.text[done..]);
        Ok(out)
    }

    fn push_headings(&self, row: &Row, place: usize, out: &mut Vec<u8>) {
        let (sheet, header) = (&self.parsed.table.sheet, &self.parsed.table.header);
        // A header with one name over each three cells, or none for the first, is not lined up with the rows.
        let is_lined_up = row.cells.len() + 1 >= self.width || header.rows.len() > 1;
        self.pad(if is_lined_up { row.cells.len() } else { self.width }, out);
        for name in &self.state_names {
            let cell = match header.name_row {
                Some(names) if names == place => heading(name, ""),
                _ if place != header.main_row => String::new(),
                None if !name.is_empty() => heading(name, STATE),
                _ => STATE.into(),
            };
            let cell = if sheet.separator == b' ' { cell.replace(' ', "_") } else { cell };
            self.push_cell(cell.as_bytes(), out);
        }
    }

    /// Appends a row with `edits` and its repaired positions, as the row of `entry`.
    fn push_entry(&self, source: &Row, entry: &RowEntry, mut edits: Vec<Edit>, out: &mut Vec<u8>) -> Result<()> {
        let table = &self.parsed.table;
        let text = table.sheet.text;
        if source.cells.len() < self.width {
            // A row with no body may lack the cells that it now needs, so it gets them first.
            let mut padded = text[source.span.clone()].to_vec();
            self.pad(source.cells.len(), &mut padded);
            let sheet = Sheet { text: &padded, ..table.sheet };
            let mut row = Row::default();
            sheet.read_at(0, &mut row)?;
            edits.iter_mut().for_each(|(span, _)| *span = span.start - source.span.start..span.end - source.span.start);
            return self.push_edited(&sheet, row, entry, edits, out);
        }
        self.push_edited(&table.sheet, source.clone(), entry, edits, out)
    }

    fn push_edited(
        &self,
        sheet: &Sheet,
        mut row: Row,
        entry: &RowEntry,
        mut edits: Vec<Edit>,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        let table = &self.parsed.table;
        sheet.unpack(&mut row, &table.survey.sizes)?;
        let mut states = vec![None; self.state_names.len()];
        let chosen = self.replacement.person(entry.frame);
        // A row that says only that nobody was seen becomes the chosen person's.
        let is_nobody = entry.person.is_none() && !table.columns.is_long();
        let entry = &RowEntry { person: if is_nobody { Some(chosen as u32) } else { entry.person }, ..*entry };
        if let Some(cell) = table.columns.person.filter(|_| is_nobody).and_then(|column| row.cells.get(column)) {
            edits.push((
                cell.clone(),
                self.parsed.entries.people.list.get(chosen).map_or(Vec::new(), |(_, id)| id.to_vec()),
            ));
        }
        for (index, point) in table.columns.points.iter().enumerate() {
            let Some((_, place)) = self.parsed.place(entry, index).filter(|&(person, _)| person == chosen) else {
                continue;
            };
            states[if self.parsed.is_long() { 0 } else { place }] = Some(self.replacement.state(entry.frame, place));
            if let Some(position) = self.replacement.position(entry.frame, place) {
                self.edit_point(sheet.text, &row, point.position, position, &mut edits);
            }
        }
        let words = states.into_iter().map(|state| self.state_word(state));
        let old_cells = self.old_states.iter().flatten().filter_map(|&column| row.cells.get(column));
        edits.extend(
            old_cells
                .zip(words.clone())
                .filter(|(_, word)| !word.is_empty())
                .map(|(cell, word)| (cell.clone(), word.into())),
        );

        // Of two edits to one cell, the later holds.
        edits.reverse();
        sort::by_key(&mut edits, |(span, _)| span.start);
        edits.dedup_by_key(|(span, _)| span.start);
        text::splice(sheet.text, row.span.clone(), edits, out);
        if self.old_states.is_none() {
            words.for_each(|word| self.push_cell(word.as_bytes(), out));
        }
        Ok(())
    }

    fn edit_point(&self, text: &[u8], row: &Row, columns: [usize; 3], position: Vec3, edits: &mut Vec<Edit>) {
        let (mark, separator) = (self.parsed.table.survey.decimal_mark, self.parsed.table.sheet.separator);
        let [Some(x), Some(y), Some(z)] = columns.map(|column| row.cells.get(column)) else { return };
        let spelt = |value: f32| (value + 0.0).to_string().replace('.', if mark == b',' { "," } else { "." });
        let protect = |cell: &Span, new: String| {
            let is_quoted = text[row.span.start..cell.start].trim_ascii_end().ends_with(b"\"");
            if new.as_bytes().contains(&separator) && !is_quoted { format!("\"{new}\"") } else { new }.into_bytes()
        };
        if x == y {
            edits.push((x.clone(), protect(x, self.tuple(columns[0], position.to_array().map(spelt)))));
            return;
        }
        for (cell, value) in [x, y, z].into_iter().zip(position.to_array()).take(if z == y { 2 } else { 3 }) {
            if !matches!(value::read(&text[cell.clone()], mark), CellValue::Number(old) if old as f32 == value) {
                let is_packed = !self.parsed.table.survey.sizes.is_empty();
                edits.push((
                    cell.clone(),
                    if is_packed { spelt(value).into_bytes() } else { protect(cell, spelt(value)) },
                ));
            }
        }
    }

    /// A cell of several numbers for a point that had none, spelt as another row spells it. Further numbers are zero.
    fn tuple(&self, first: usize, numbers: [String; 3]) -> String {
        let (sheet, survey) = (&self.parsed.table.sheet, &self.parsed.table.survey);
        let mut starts = survey.sizes.iter().scan(0, |start, size| Some(std::mem::replace(start, *start + size)));
        let column = starts.position(|start| start == first);
        let size = column.map_or(3, |column| survey.sizes[column]);
        let mut numbers = numbers.into_iter().chain(std::iter::repeat("0".into())).take(size);
        let (mut packed, mut parts) = (Row::default(), Vec::new());
        for row in &survey.rows {
            let Ok(()) = sheet.read_at(row.span.start, &mut packed) else { continue };
            let is_model =
                |cell: &&Span| value::split_tuple(sheet.text, (*cell).clone(), &mut parts) && parts.len() == size;
            let Some(model) = packed.cells.iter().find(is_model) else { continue };
            let (mut cell, mut done) = (String::new(), model.start);
            for (part, number) in parts.iter().zip(&mut numbers) {
                cell += &(text::string(&sheet.text[done..part.start]) + &number);
                done = part.end;
            }
            return cell + &text::string(&sheet.text[done..model.end]);
        }
        numbers.collect::<Vec<_>>().join(" ")
    }

    /// For each point that a frame of a long table lacks: the entry that it follows, and one that names the point.
    fn absent_rows(&self) -> Vec<(usize, usize)> {
        let ParsedTable { table, entries, recording, .. } = self.parsed;
        if !table.columns.is_long() {
            return Vec::new();
        }
        let points = recording.names.len();
        let (mut models, mut ends) = (vec![0; points], vec![None; recording.times.len()]);
        let mut present = vec![false; points * ends.len()];
        for (index, entry) in entries.list.iter().enumerate() {
            let place = self.parsed.place(entry, 0);
            place.inspect(|&(_, place)| models[place] = index);
            if entry.person.is_none_or(|person| person as usize == self.replacement.person(entry.frame)) {
                ends[entry.frame] = Some(index);
                place.inspect(|&(_, place)| present[entry.frame * points + place] = true);
            }
        }
        let mut absent = Vec::new();
        for (frame, end) in ends.into_iter().enumerate().filter_map(|(frame, end)| Some((frame, end?))) {
            let is_new =
                |&place: &usize| !present[frame * points + place] && self.replacement.position(frame, place).is_some();
            absent.extend((0..points).filter(is_new).map(|place| (end, models[place])));
        }
        sort::by_key(&mut absent, |&(after, _)| after);
        absent
    }

    /// Appends a row for the point of `model` in the frame of `entry`. It keeps only what the two rows agree on.
    fn push_absent(&self, row: &Row, entry: &RowEntry, model: &RowEntry, out: &mut Vec<u8>) -> Result<()> {
        let table = &self.parsed.table;
        let (sheet, columns) = (&table.sheet, &table.columns);
        let (mut source, mut beside) = (Row::default(), row.clone());
        sheet.read_at(model.offset, &mut source)?;
        let mut cells = source.clone();
        sheet.unpack(&mut cells, &table.survey.sizes)?;
        sheet.unpack(&mut beside, &table.survey.sizes)?;
        let chosen = self.replacement.person(entry.frame);
        let blank: &[u8] = if sheet.separator == b' ' { b"nan" } else { b"" };
        let point = &columns.points[0];
        let new_text = |column: usize| match Some(column) {
            _ if columns.joint.contains(&column) || point.position.contains(&column) => None,
            own if own == columns.set => None,
            own if own == point.confidence => Some(&b"0"[..]),
            own if own == columns.person && entry.person.is_none() => Some(self.parsed.entries.people.list[chosen].1),
            own if [columns.frame, columns.person, columns.time.map(|(time, _)| time)].contains(&own) => {
                Some(sheet.cell(&beside, column))
            }
            _ => (sheet.cell(&beside, column) != sheet.cell(&cells, column)).then_some(blank),
        };
        let edits = cells
            .cells
            .iter()
            .enumerate()
            .filter_map(|(column, cell)| Some((cell.clone(), new_text(column)?.to_vec())));
        let new = RowEntry { person: Some(chosen as u32), point: model.point, ..*entry };
        self.push_entry(&source, &new, edits.collect(), out)
    }

    /// A table with no header stays all numbers, for the scripts that load it as an array.
    fn state_word(&self, state: Option<JointState>) -> &'static str {
        match (state, self.parsed.table.header.rows.is_empty()) {
            (None, true) => "nan",
            (None, false) => "",
            (Some(state), false) => state.name(),
            (Some(JointState::Trusted), true) => "0",
            (Some(JointState::Replaced), true) => "1",
            (Some(_), true) => "2",
        }
    }

    fn pad(&self, cells: usize, out: &mut Vec<u8>) {
        (cells..self.width).for_each(|_| self.push_cell(b"", out));
    }

    fn push_cell(&self, cell: &[u8], out: &mut Vec<u8>) {
        let separator = self.parsed.table.sheet.separator;
        out.push(separator);
        out.extend_from_slice(if cell.is_empty() && separator == b' ' { b"nan" } else { cell });
    }
}

/// The first line break in a text.
fn line_break(text: &[u8]) -> &[u8] {
    match text.iter().position(|&byte| is_line_end(byte)).map(|at| &text[at..]) {
        Some([b'\r', b'\n', ..]) => b"\r\n",
        Some([b'\r', ..]) => b"\r",
        _ => b"\n",
    }
}
