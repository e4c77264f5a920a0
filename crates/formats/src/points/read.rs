//! A table as a recording.

use std::collections::{HashMap, HashSet};

use glam::Vec3;
use posewright_core::{Note, Setting, limits};

use super::clock::{TimeUnit, Timing};
use super::entries::{PointTable, RowEntries, RowEntry, two_spellings};
use super::heading::{self, key};
use super::{frames, stacked};
use crate::numbering::Numbering;
use crate::recording::{Person, Recording, interpret};
use crate::{Format, FormatError, Loaded, ReadOptions, Result, check_limit, joints, text};

/// What scripts put before a point's index, as in `L0` and `landmark_0`.
const INDEX_WORDS: [&str; 14] =
    ["", "l", "lm", "lmk", "landmark", "poselandmark", "pose", "kp", "kpt", "keypoint", "joint", "j", "p", "point"];
/// With fewer points than this, an index may be part of a name.
const FEWEST_IN_BODY: usize = 12;

/// A table, and where each of its numbers went.
pub(super) struct ParsedTable<'a> {
    pub table: PointTable<'a>,
    pub entries: RowEntries<'a>,
    pub recording: Recording,
    /// For each of the columns' points, its person if the heading gives one, and its place among the names.
    pub wide_places: Vec<(Option<usize>, usize)>,
    /// For each joint that a long table's rows name, its place among the names.
    pub long_places: Vec<usize>,
}

pub(crate) fn read(text: &[u8], options: &ReadOptions) -> Result<Loaded> {
    let ParsedTable { recording, .. } = ParsedTable::new(text, options)?;
    interpret(recording, Format::Csv, options)
}

impl<'a> ParsedTable<'a> {
    pub fn new(text: &'a [u8], options: &ReadOptions) -> Result<Self> {
        let mut notes = Vec::new();
        let table = PointTable::new(text, &mut notes)?;
        let mut entries = table.entries(&mut notes)?;
        let columns = &table.columns;
        let is_bare = columns.points.len() == 1 && !columns.is_long();
        let stacked = is_bare.then(|| stacked::period(&entries.positions)).flatten();
        if let Some(count) = stacked {
            entries.list.iter_mut().enumerate().for_each(|(row, entry)| entry.point = Some((row % count) as u32));
            notes.push(Note::guess(format!("the rows repeat, so each {count} are read as a frame"), Setting::Layout));
        } else if is_bare && columns.points[0].name.is_empty() {
            let cause = "the table has one x, y and z, and no column that says which joint a row is";
            let header = table.header.rows.get(table.header.main_row).map_or(0, |row| row.span.start);
            return Err(FormatError::malformed(cause, "head that column `joint`").at(text, header));
        }
        let is_long = columns.is_long() || stacked.is_some();
        let frames = frames::assign(&mut entries.list, is_long, text, &mut notes)?;
        let clock = columns.time.map(|(_, clock)| if entries.has_stamps { TimeUnit::Ticks(1.0) } else { clock });
        let timing =
            Timing { ticks: frames.ticks.zip(clock), numbers: frames.numbers, fps: columns.fps, frames: frames.count };
        let mut times = timing.seconds(options, &mut notes);
        if entries.has_stamps {
            let start = times[0];
            times.iter_mut().for_each(|time| *time -= start);
        }

        let (mut ids, owners) = distinct(columns.points.iter().filter_map(|point| point.person.clone()));
        if ids.is_empty() {
            ids = entries.people.list.iter().map(|(_, id)| text::string(id)).collect();
        }
        let (mut names, mut places) = if let Some(count) = stacked {
            distinct((0..count).map(|point| point.to_string()))
        } else if is_long {
            distinct(joint_names(&entries))
        } else {
            distinct(columns.points.iter().map(|point| point.name.clone()))
        };
        if columns.is_long() {
            let warning = spelling_warning(&names).filter(|warning| !notes.contains(warning));
            notes.extend(warning);
        }
        number_names(&mut names, &mut places);
        let (wide_places, long_places) = if is_long {
            (vec![(None, 0)], places)
        } else {
            (
                places.into_iter().enumerate().map(|(point, place)| (owners.get(point).copied(), place)).collect(),
                Vec::new(),
            )
        };
        let mut recording =
            Recording { names, times, notes, metres_per_unit: columns.metres_per_unit, ..Recording::default() };
        (recording.camera.size, recording.is_tracked) = (columns.picture_size, columns.has_metric_depth);
        let mut parsed = Self { table, entries, recording, wide_places, long_places };
        parsed.gather(ids).map_err(|error| error.at(text, parsed.table.header.end))?;
        Ok(parsed)
    }

    /// Whether each row is one point.
    pub fn is_long(&self) -> bool {
        self.table.columns.is_long() || !self.long_places.is_empty()
    }

    /// The person and the place among the names of one of an entry's points.
    pub fn place(&self, entry: &RowEntry, point: usize) -> Option<(usize, usize)> {
        let (owner, place) = self.wide_places[point];
        let place = if self.is_long() { self.long_places[entry.point? as usize] } else { place };
        Some((owner.or(entry.person.map(|person| person as usize))?, place))
    }

    /// Moves the entries' numbers to their people and frames.
    fn gather(&mut self, ids: Vec<String>) -> Result<()> {
        let (points, frames) = (self.recording.names.len(), self.recording.times.len());
        joints::check_size(points, frames)?;
        check_limit("people times joints times frames", ids.len().saturating_mul(points * frames), limits::SAMPLES)?;
        let (mut positions, confidence) =
            (std::mem::take(&mut self.entries.positions), std::mem::take(&mut self.entries.confidence));
        if positions.iter().all(|point| point.z.is_nan()) {
            positions.iter_mut().for_each(|point| point.z = 0.0);
        }
        if !positions.iter().any(|point| point.is_finite()) {
            return Err(FormatError::malformed(
                "every point is empty in every row",
                "record again with the body in the sensor's view",
            ));
        }
        let person = |id| Person::absent(id, points * frames, !confidence.is_empty());
        let mut people: Vec<Person> = ids.into_iter().map(person).collect();
        let per_row = self.wide_places.len();
        for (row, entry) in self.entries.list.iter().enumerate() {
            for point in 0..per_row {
                let Some((person, place)) = self.place(entry, point) else { continue };
                let (from, to) = (row * per_row + point, entry.frame * points + place);
                people[person].positions[to] = if positions[from].is_finite() { positions[from] } else { Vec3::NAN };
                if let Some(stated) = &mut people[person].confidence {
                    stated[to] = confidence[from];
                }
            }
        }
        self.recording.people = people;
        Ok(())
    }
}

/// The different names in order of first appearance, and the place of each given one among them.
fn distinct(given: impl IntoIterator<Item = String>) -> (Vec<String>, Vec<usize>) {
    let mut names = Numbering::default();
    let places = given.into_iter().map(|name| names.place(&name)).collect();
    (names.list, places)
}

/// A joint that some rows spell in another way loses those rows to a second joint.
fn spelling_warning(names: &[String]) -> Option<Note> {
    let mut known = HashMap::new();
    let letters = |name: &str| name.trim_end_matches(|char: char| !char.is_alphanumeric()).to_lowercase();
    names.iter().find_map(|name| Some(two_spellings(known.insert(letters(name), name)?.as_bytes(), name.as_bytes())))
}

/// A long table's joints. Each has its set's name in front if sets share labels, as `pose` and `face` share indices.
fn joint_names(entries: &RowEntries) -> Vec<String> {
    let list = &entries.joints.list;
    let is_shared = list.iter().map(|&(_, label)| label).collect::<HashSet<_>>().len() < list.len();
    let name = |&(set, label): &(&[u8], &[u8])| {
        let label = text::string(label);
        // Python and .NET print the name of an enumeration before its member.
        let label = ["PoseLandmark.", "JointType.", "JointId."]
            .iter()
            .find_map(|prefix| label.strip_prefix(prefix))
            .unwrap_or(&label);
        if is_shared { format!("{}_{label}", text::string(set)) } else { label.into() }
    };
    list.iter().map(name).collect()
}

/// Names points that are only numbered by their indices, from zero and in order.
fn number_names(names: &mut Vec<String>, places: &mut [usize]) {
    let split = |name: &String| {
        let word = name.trim_end_matches(|char: char| char.is_ascii_digit());
        // pandas leaves the first of several `x` as it is, and numbers the rest.
        let index = if heading::words(name).is_empty() { 0 } else { name[word.len()..].parse::<usize>().ok()? };
        Some((key(word), index)).filter(|(word, _)| INDEX_WORDS.contains(&word.as_str()))
    };
    let Some(parts) = names.iter().map(split).collect::<Option<Vec<_>>>() else { return };
    let mut indices: Vec<usize> = parts.iter().map(|&(_, index)| index).collect();
    indices.sort_unstable();
    indices.dedup();
    let is_one_series = parts.iter().all(|(word, _)| *word == parts[0].0) && indices.len() == names.len();
    if !is_one_series || parts.is_empty() || (names.len() < FEWEST_IN_BODY && !parts[0].0.is_empty()) {
        return;
    }
    let first = usize::from(indices[0] == 1 && indices[indices.len() - 1] == indices.len());
    places.iter_mut().for_each(|place| *place = indices.partition_point(|&index| index < parts[*place].1));
    *names = indices.iter().map(|index| (index - first).to_string()).collect();
}
