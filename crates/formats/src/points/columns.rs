//! What each column of a table holds.

use posewright_core::{Note, sort};

use super::clock::{self, TimeUnit};
use super::header::TableHeader;
use super::heading::{self, key};
use super::roles::Columns;
use super::rows::Sheet;
use super::survey::{Column, Survey};
use super::{named, stamp, unnamed};
use crate::text::quoted;
use crate::{FormatError, Result};

/// What a heading may have after its main word, as in `frame_idx` and `LandmarkName`.
const ENDINGS: [&str; 13] =
    ["", "s", "id", "idx", "index", "no", "nr", "num", "number", "count", "name", "type", "label"];
const FRAMES: [&str; 8] = ["frame", "videoframe", "bodyframe", "sample", "image", "img", "step", "timestep"];
const PEOPLE: [&str; 12] = [
    "person",
    "body",
    "skeleton",
    "tracking",
    "track",
    "user",
    "player",
    "subject",
    "actor",
    "individual",
    "human",
    "bodytracking",
];
const JOINTS: [&str; 12] =
    ["landmark", "joint", "keypoint", "marker", "bodypart", "bone", "point", "node", "lm", "lmk", "kp", "poselandmark"];
/// These name the joint only in a table that has nothing better.
const VAGUE_JOINTS: [&str; 7] = ["name", "part", "id", "index", "idx", "label", "type"];
/// These say which set a numbered joint is in, such as `pose` or `left_hand`.
const SETS: [&str; 10] =
    ["type", "landmarktype", "part", "bodypart", "hand", "handedness", "side", "group", "category", "source"];

impl Columns {
    pub fn find(sheet: &Sheet, header: &TableHeader, survey: &Survey, notes: &mut Vec<Note>) -> Result<Self> {
        let at_top = |error: FormatError| {
            error.at(sheet.text, header.rows.get(header.main_row).map_or(header.end, |row| row.span.start))
        };
        let headings = unpacked_headings(sheet, header, survey);
        let (points, metres_per_unit) = named::points(&headings, notes).map_err(at_top)?;
        let is_named = !points.is_empty();
        let mut columns = Self { headings, points, metres_per_unit, fps: header.fps, ..Self::default() };
        if is_named {
            columns.check_widths(sheet, survey)?;
        } else {
            unnamed::find(&mut columns, survey, notes).map_err(at_top)?;
        }
        columns.find_labels(sheet, survey);
        Ok(columns)
    }

    pub fn is_long(&self) -> bool {
        !self.joint.is_empty()
    }

    /// A column as a message calls it.
    pub fn title(&self, column: usize) -> String {
        self.headings.get(column).filter(|heading| !heading.is_empty()).map_or((column + 1).to_string(), quoted)
    }

    /// A label may follow the last heading. A further coordinate means that the headings are out of step.
    fn check_widths(&self, sheet: &Sheet, survey: &Survey) -> Result<()> {
        let extra = survey.columns.get(self.headings.len()..).unwrap_or_default();
        let is_split_at_commas = || {
            sheet.separator == b','
                && extra.len() > 2
                && survey.columns.iter().all(Column::is_whole)
                && !extra[2].is_empty()
        };
        match survey.rows.first() {
            Some(row) if extra.iter().any(|column| !column.is_whole()) || is_split_at_commas() => {
                let (cells, headings) = (sheet.filled_width(row), self.headings.len());
                let cause = format!("this row has {cells} cells, and the header names only {headings}");
                let remedy = "give each column a heading of its own, and quote any cell that holds a separator";
                Err(sheet.on(row, FormatError::malformed(cause, remedy)))
            }
            _ => Ok(()),
        }
    }

    /// Finds the columns of time, frame, person and joint by their headings.
    fn find_labels(&mut self, sheet: &Sheet, survey: &Survey) {
        let mut keys: Vec<Option<String>> = self.headings.iter().map(|heading| Some(key(heading))).collect();
        for column in self.points.iter().flat_map(|point| point.position.into_iter().chain(point.confidence)) {
            keys.get_mut(column).map(Option::take);
        }
        let unseen = Column::default();
        let seen = |column: usize| survey.columns.get(column).unwrap_or(&unseen);
        let labels = || keys.iter().enumerate().filter_map(|(column, key)| Some((column, key.as_deref()?)));
        let headed = |words: &[&str], endings: &[&str]| -> Vec<usize> {
            let fits = |word: &str, key: &str| key.strip_prefix(word).is_some_and(|rest| endings.contains(&rest));
            words
                .iter()
                .flat_map(|word| labels().filter(|(_, key)| fits(word, key)).map(|(column, _)| column))
                .collect()
        };

        let clocks = labels().filter_map(|(column, _)| Some((column, clock::of_heading(&self.headings[column])?)));
        let clocks = clocks.filter(|&(column, (_, rank))| rank < clock::VAGUE || seen(column).rises());
        let best = clocks.min_by_key(|&(column, (_, rank))| (!seen(column).varies(), rank));
        self.time = best.map(|(column, (clock, _))| (column, clock)).or(self.time);

        let counts_frames = |&column: &usize| match survey.rows.first() {
            Some(row) if seen(column).is_text() => stamp::frame_in_name(sheet.cell(row, column)).is_some(),
            _ => seen(column).is_whole() && seen(column).stamps == 0,
        };
        let frames = headed(&FRAMES, &ENDINGS).into_iter().filter(counts_frames);
        self.frame = frames.min_by_key(|&column| !seen(column).varies() && !seen(column).is_text()).or(self.frame);
        if self.time.is_none() {
            // Some scripts put the time under `frame`.
            let is_time = |&column: &usize| Some(column) != self.frame && seen(column).rises();
            self.time =
                headed(&FRAMES[..1], &ENDINGS).into_iter().find(is_time).map(|column| (column, TimeUnit::Unstated));
        }

        let people = headed(&PEOPLE, &ENDINGS[..9]).into_iter().chain(headed(&["pose"], &ENDINGS[2..5]));
        let is_id = |&column: &usize| seen(column).is_whole() && !seen(column).is_empty();
        self.person = people.filter(is_id).min_by_key(|&column| !seen(column).varies()).or(self.person);
        let constant = |words: &[&str]| {
            let column = headed(words, &[""]).into_iter().find(|&column| !seen(column).varies())?;
            seen(column).numbers().next()
        };
        self.fps = constant(&["fps", "framerate", "videofps"]).filter(|fps| (1.0..=1e4).contains(fps)).or(self.fps);
        let side = |word| constant(&[word]).filter(|side| (16.0..=65536.0).contains(side)).map(|side| side as u32);
        self.picture_size = side("imagewidth").zip(side("imageheight")).map(Into::into);
        self.has_metric_depth = constant(&["metricdepth"]) == Some(1.0);

        if self.points.len() == 1 && !self.is_long() {
            self.joint = headed(&JOINTS, &ENDINGS);
            if self.joint.is_empty() && self.points[0].name.is_empty() {
                // An index that never repeats counts rows.
                let counts_rows = |column: usize| seen(column).varies() && seen(column).steps().all(|step| step > 0.0);
                self.joint.extend(headed(&VAGUE_JOINTS, &[""]).into_iter().min_by_key(|&column| counts_rows(column)));
            }
            let changes = |column| {
                survey
                    .rows
                    .windows(2)
                    .filter(|pair| sheet.cell(&pair[0], column) != sheet.cell(&pair[1], column))
                    .count()
            };
            sort::by_key(&mut self.joint, |&column| (2 * changes(column) < survey.rows.len(), !seen(column).is_text()));
            self.set = headed(&SETS, &[""]).into_iter().find(|column| self.is_long() && *column != self.joint[0]);
        }
        if self.person.is_none() {
            // A bare `id` is a person's where it tells apart the rows of one instant.
            let instant = self.frame.or(self.time.map(|(column, _)| column));
            let differs = |&id: &usize| {
                !self.joint.contains(&id)
                    && instant.is_some_and(|instant| unnamed::tells_apart(seen(id), seen(instant)))
            };
            self.person = headed(&["id"], &[""]).into_iter().find(differs);
        }
        // pandas and DeepLabCut put the frame first, under no heading of its own.
        let is_index = matches!(keys.first(), Some(Some(key)) if ["", "index", "coords"].contains(&key.as_str()));
        if is_index && self.frame.is_none() && !self.is_long() && self.person.is_none() && seen(0).rises() {
            if seen(0).is_whole() && seen(0).stamps == 0 {
                self.frame = Some(0);
            } else {
                self.time = self.time.or(Some((0, TimeUnit::Unstated)));
            }
        }
    }
}

pub(super) fn wrong_width(cells: usize, wanted: usize) -> FormatError {
    let remedy =
        "correct or delete the row; a missing value is an empty cell, and a cell with a separator needs quotes";
    FormatError::malformed(format!("this row has {cells} cells, and the table has {wanted} columns"), remedy)
}

/// A heading for each number, where one heading stands over a cell of several.
fn unpacked_headings(sheet: &Sheet, header: &TableHeader, survey: &Survey) -> Vec<String> {
    let mut headings = header.headings.clone();
    // R quotes a name for each row, and gives those no heading.
    let has_row_name =
        |row: &super::rows::Row| sheet.text[row.span.start] == b'"' && sheet.filled_width(row) == headings.len() + 1;
    let ends_in_number = survey.columns.last().is_some_and(|column| !column.is_whole());
    if survey.sizes.is_empty() && ends_in_number && survey.rows.first().is_some_and(has_row_name) {
        headings.insert(0, String::new());
    }
    let mut unpacked = Vec::new();
    for (column, heading) in headings.into_iter().enumerate() {
        let size = survey.sizes.get(column).copied().unwrap_or(1);
        if size == 1 {
            unpacked.push(heading);
            continue;
        }
        let last = heading::words(&heading).pop().filter(|last| heading[last.clone()].eq_ignore_ascii_case("xyz"));
        let name = last.map_or(heading.clone(), |last| heading::without(&heading, last));
        let parts = ["x", "y", "z", if size <= 5 { "conf" } else { "" }];
        let part = |at: usize| {
            parts.get(at).filter(|part| !part.is_empty()).map_or(String::new(), |part| format!("{name}.{part}"))
        };
        unpacked.extend((0..size).map(part));
    }
    unpacked
}
