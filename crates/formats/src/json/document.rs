//! Finds a document's frames, and what it says about all of them.

use std::cmp::Reverse;

use posewright_core::{Note, limits, sort};

use super::keys::{self, KeyPath};
use super::point::{self, JsonPoint, PointList};
use super::time_key::is_stamped;
use super::value::{Children, Json};
use super::{face, sets, syntax};
use crate::text::{line_at, quoted};
use crate::{FormatError, FormatErrorKind, Result};

/// Fewer points than this are a body only under a key that says so.
const FEWEST_POINTS: usize = 5;
/// How many of an object's members are searched for the frames, likeliest first.
const CANDIDATES: usize = 8;
/// How many objects may lie around the frames.
const WRAPPERS: usize = 4;
/// More bodies than this in one frame are the frames of a list that was not understood. Sensors track up to ten.
pub(super) const CROWD: usize = 64;

#[derive(Default)]
pub(super) struct JsonDocument<'a> {
    /// The whole frames, in the file's order. Several records make one frame if they have the same time.
    pub records: Vec<Json<'a>>,
    /// The lists and objects around the records, outermost first.
    pub around: Vec<Json<'a>>,
    /// The objects that may describe the recording.
    pub headers: Vec<Json<'a>>,
    pub is_cut: bool,
    pub notes: Vec<Note>,
}

impl<'a> JsonDocument<'a> {
    pub fn open(text: &'a [u8]) -> Result<Self> {
        let (start, end) = syntax::extent(text);
        let text = &text[..end];
        let is_cut = syntax::is_cut(text, start)?;
        let mut document = Self { is_cut, ..Self::default() };
        let mut roots = Children::of_text(text, start);
        let (first, second) = (roots.next(), roots.next());
        if let Some(second) = second {
            // A script that was run twice on one file leaves two recordings, which would pass for crowds.
            let is_recording = |root: Json| root.member(&["frames"]).is_some_and(|frames| frames.is_list());
            if is_recording(second) {
                let error = FormatError::malformed("a second recording starts here", "save each to a file of its own");
                return Err(second.locate(error));
            }
            document.records = records(Children::of_text(text, start))?;
        } else if let Some(root) = first {
            document.search(root)?;
        }
        if !document.records.iter().any(|record| holds_points(*record)) {
            return Err(refusal(text, first, is_cut));
        }
        document.find_headers();
        if is_cut {
            let line = line_at(text, text.trim_ascii_end().len());
            document
                .notes
                .push(Note::warning(format!("line {line}: the file is cut short, so its whole frames are used")));
        }
        Ok(document)
    }

    fn search(&mut self, value: Json<'a>) -> Result<bool> {
        if value.is_scalar() || self.around.len() > WRAPPERS {
            return Ok(false);
        }
        self.around.push(value);
        let is_numbered = |member: &Json| keys::numbered(member.key).is_some() && !is_person(*member);
        let numbered = value.children().filter(is_numbered);
        let is_sequence = value.is_list() || numbered.clone().count() * 2 > value.children().count();
        let wrapped =
            value.children().next().filter(|first| first.member(&["frames"]).is_some_and(|it| !it.is_scalar()));
        if is_sequence && wrapped.is_none() {
            if !is_pose(value) && !value.is_called(keys::PEOPLE) {
                self.records = if value.is_list() { records(value.children())? } else { records(numbered)? };
                if self.records.iter().any(|record| holds_points(*record)) {
                    return Ok(true);
                }
            }
        } else if self.search_members(value)? {
            return Ok(true);
        }
        self.records.clear();
        self.around.pop();
        Ok(false)
    }

    fn search_members(&mut self, value: Json<'a>) -> Result<bool> {
        let path = |member: &Json| KeyPath::default().then(member.key);
        let members = value.children().filter(|member| !member.is_scalar() && !path(member).names_other_numbers());
        let mut members: Vec<Json> = members.take(limits::JOINTS).collect();
        let rank = |member: &Json| path(member).rank() + i32::from(member.is_called(&["frames"]));
        sort::by_key(&mut members, |member| Reverse((rank(member), member.end - member.start)));
        for (place, member) in members.iter().enumerate().take(CANDIDATES) {
            if self.search(*member)? {
                let is_rival = |other: &&Json| {
                    let mut rival = JsonDocument { around: vec![value], ..JsonDocument::default() };
                    rank(other) == rank(member) && rival.search(**other).unwrap_or(false)
                };
                if members.get(place + 1).filter(is_rival).is_some() {
                    let line = line_at(member.text, member.start);
                    let text = format!("line {line}: of several recordings, only the longest is read");
                    let name = if member.key.is_empty() { String::new() } else { format!(": {}", quoted(member.key)) };
                    self.notes.push(Note::warning(text + &name));
                }
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn find_headers(&mut self) {
        let first = self.records[0];
        let describes = |object: Json| object.member(keys::RATE).is_some() || names_in(object).is_some();
        let is_header = first.is_object()
            && !holds_points(first)
            && !is_stamped(first)
            && (describes(first) || first.children().any(describes));
        if is_header {
            self.records.remove(0);
        }
        let start = self.records[0].start;
        for object in self.around.iter().rev().chain([&first]).filter(|value| value.is_object()) {
            let is_aside = |member: &Json| member.is_object() && !(member.start..member.end).contains(&start);
            self.headers.push(*object);
            self.headers.extend(object.children().filter(is_aside).take(CANDIDATES));
        }
    }

    /// Whether its records are frames, and not the people of one frame.
    pub fn is_series(&self) -> bool {
        let ids = self.records.iter().filter_map(|it| it.member(keys::PERSON_ID).or_else(|| it.member(&["id"])));
        let ids: std::collections::HashSet<&[u8]> = ids.map(|id| id.word()).collect();
        self.records.len() > 1 && (ids.len() < self.records.len() || ids.len() > CROWD)
    }

    /// The first member of a header that has one of `names`, and of which `read` makes something.
    pub fn stated<T>(&self, names: &[&str], read: impl Fn(Json<'a>) -> Option<T>) -> Option<T> {
        self.headers.iter().flat_map(|header| header.children()).filter(|it| it.is_called(names)).find_map(read)
    }

    /// The names of the body's points, where they are listed once for all frames.
    pub fn names(&self) -> Vec<String> {
        self.headers.iter().find_map(|header| names_in(*header)).unwrap_or_default()
    }
}

fn names_in(object: Json) -> Option<Vec<String>> {
    let is_name = |item: Json| item.is_string() && item.number().is_none();
    let lists = object.children().filter(|member| member.is_called(keys::NAMES) && member.is_list() && member.is_whole);
    let list = lists.into_iter().find(|list| list.children().next().is_some() && list.children().all(is_name))?;
    Some(list.children().take(limits::JOINTS + 1).map(Json::string).collect())
}

fn is_person(member: Json) -> bool {
    keys::numbered(member.key).is_some_and(|(word, _)| !word.is_empty() && keys::PERSON.contains(&&*word))
}

fn records<'a>(values: impl Iterator<Item = Json<'a>> + Clone) -> Result<Vec<Json<'a>>> {
    let values = values.filter(|value| value.is_whole);
    let is_long = values.clone().next().is_some_and(|first| sets::row(first).is_some());
    let (limit, what) = if is_long { (limits::SAMPLES, "points in all") } else { (limits::FRAMES, "frames") };
    match values.clone().nth(limit) {
        Some(extra) => Err(extra.locate(FormatError::too_large(what, limit))),
        None => Ok(values.collect()),
    }
}

pub(super) fn is_body(set: &sets::PointSet) -> bool {
    set.size() >= FEWEST_POINTS || set.path.names_points()
}

fn holds_points(record: Json) -> bool {
    !record.is_scalar() && (sets::in_record(record).iter().any(is_body) || !face::in_record(record).is_empty())
}

/// Whether this is the points of a single frame.
fn is_pose(value: Json) -> bool {
    let Some(first) = value.children().find(|child| !child.is_scalar()) else { return false };
    !is_stamped(first) && JsonPoint::of(first, false).is_some() && matches!(point::shape(value), PointList::Points(_))
}

fn refusal(text: &[u8], root: Option<Json>, is_cut: bool) -> FormatError {
    if is_cut {
        return FormatError::cut_short("the file ends before its first whole frame of points").at(text, text.len());
    }
    if root.is_some_and(holds_points) {
        let remedy = "if each frame has a file, give their folder; or else save all frames in one list";
        return FormatError::malformed("the file holds points, but no series of frames", remedy);
    }
    // A list of frames in which nobody was found is a take that failed.
    let is_frame = |item: Json| if item.is_object() { is_stamped(item) } else { !item.is_string() };
    let is_frames = |value: Json| value.is_list() && value.children().all(is_frame);
    let is_take = root.is_none_or(|root| {
        root.children().next().is_none() || is_frames(root) || root.member(&["frames"]).is_some_and(|it| it.is_list())
    });
    let kind = if is_take { FormatErrorKind::Malformed } else { FormatErrorKind::Unrecognised };
    let remedy = "give a recording in which a body was found, with x, y and z for each point";
    FormatError::new(kind, "this JSON holds no frames of points", remedy)
}
