//! The points that a table's headings name, without its rotations and image coordinates.

use std::collections::{HashMap, HashSet};

use posewright_core::Note;

use super::heading::{self, Field, key};
use super::roles::PointColumns;
use crate::text::quoted;
use crate::{FormatError, Result};

/// Joins a person's name to a point's, where a header gives them in different rows.
pub(super) const PERSON_MARK: char = '\u{1f}';
/// Words that stand before a number to say whose point it is, as in `person2_nose_x`.
const PEOPLE: [&str; 7] = ["person", "skeleton", "subject", "user", "player", "actor", "body"];

/// What a word in a point's name says about its three numbers, from the best for our purpose to the worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
enum Kind {
    World,
    #[default]
    Position,
    Image,
    Other,
}

const KINDS: [(Kind, &[&str]); 4] = [
    (Kind::World, &["world", "camera", "3d", "real"]),
    (Kind::Position, &["pos", "position", "coord", "location", "loc", "translation", "tracking", "level"]),
    (
        Kind::Image,
        &["norm", "normalized", "normalised", "image", "img", "px", "pixel", "screen", "color", "depth", "2d"],
    ),
    (Kind::Other, &["q", "quat", "quaternion", "rot", "rotation", "ori", "orient", "orientation", "euler", "angle"]),
];
/// These mark something other than a position only beside a point of the same name, as `Hand_R` may be a hand.
const DERIVED: [&str; 9] = ["r", "v", "a", "o", "vel", "velocity", "acc", "accel", "acceleration"];

fn kind_of(word: &str) -> Option<Kind> {
    KINDS.iter().find(|(_, words)| words.iter().any(|known| word.eq_ignore_ascii_case(known))).map(|&(kind, _)| kind)
}

/// Whether a word says what kind of numbers follow, as `Position` and `Rotation` do.
pub(super) fn is_kind(word: &str) -> bool {
    kind_of(word).is_some()
}

/// The columns that share a name.
#[derive(Default)]
struct Group {
    name: String,
    /// The name without the words that give its kind.
    stem: String,
    kind: Kind,
    axes: [Option<usize>; 3],
    /// The rank and column of its best confidence.
    confidence: Option<(usize, usize)>,
    has_w: bool,
    has_u: bool,
    repeated: Option<usize>,
    metres_per_unit: Option<f32>,
}

impl Group {
    fn new(name: &str) -> Self {
        let (mut stem, mut kind) = (name.to_string(), None);
        // A kind is given at either end, in at most two words.
        for _ in 0..2 {
            let words = heading::words(&stem);
            let pair = words.len().checked_sub(2).map(|at| words[at].start..words[at + 1].end);
            let ends = words.last().cloned().into_iter().chain(pair).chain(words.first().cloned());
            let Some((found, cut)) = ends.filter_map(|cut| Some((kind_of(&stem[cut.clone()])?, cut))).next() else {
                break;
            };
            kind =
                kind.filter(|_| found == Kind::Position).or(Some(found).max(kind.filter(|&kind| kind == Kind::Other)));
            stem = heading::without(&stem, cut);
        }
        Self { name: name.into(), stem, kind: kind.unwrap_or_default(), ..Self::default() }
    }

    fn position(&self) -> Option<[usize; 3]> {
        Some([self.axes[0]?, self.axes[1]?, self.axes[2]?])
    }
}

fn groups(headings: &[String]) -> Vec<Group> {
    let (mut groups, mut places) = (Vec::<Group>::new(), HashMap::new());
    for (column, reading) in heading::read_all(headings).into_iter().enumerate() {
        let Some(reading) = reading else { continue };
        let place = *places.entry(reading.name.clone()).or_insert(groups.len());
        if place == groups.len() {
            groups.push(Group::new(&reading.name));
        }
        let group = &mut groups[place];
        match reading.part {
            Field::Axis(axis) => {
                group.repeated = group.repeated.or(group.axes[axis].replace(column));
                group.metres_per_unit = group.metres_per_unit.or(reading.metres_per_unit);
            }
            Field::W => group.has_w = true,
            Field::U => group.has_u = true,
            Field::Confidence(rank) => group.confidence = group.confidence.into_iter().chain([(rank, column)]).min(),
        }
    }
    groups
}

/// The points, and the unit that their headings state. There are none if no heading names an axis.
pub(super) fn points(headings: &[String], notes: &mut Vec<Note>) -> Result<(Vec<PointColumns>, Option<f32>)> {
    let mut groups = groups(headings);
    if !groups.iter().any(|group| group.position().is_some() && group.kind != Kind::Other) {
        groups.iter_mut().for_each(|group| group.axes[2] = group.axes[2].or(group.axes[1]));
    }
    let kept = positions(&groups, notes);
    let stems: HashSet<&str> = kept.iter().map(|group| group.stem.as_str()).collect();
    let is_flat = |group: &&Group| group.axes.iter().flatten().count() == 2 && !stems.contains(group.stem.as_str());
    if let Some(flat) = groups.iter().find(is_flat) {
        notes.push(Note::warning(format!(
            "points with only two of x, y and z are left out, such as {}",
            quoted(&flat.name)
        )));
    }
    if let Some(column) = kept.iter().find_map(|group| group.repeated) {
        let cause = format!("two columns are named {}", quoted(&headings[column]));
        return Err(FormatError::malformed(cause, "rename or delete one of them"));
    }
    let mut units = kept.iter().filter_map(|group| Some((group.metres_per_unit?, &group.name)));
    let unit = units.next();
    if let Some((first, other)) = unit.and_then(|(unit, name)| Some((name, units.find(|other| other.0 != unit)?.1))) {
        let cause = format!("{} and {} are in different units", quoted(first), quoted(other));
        return Err(FormatError::malformed(cause, "give every position in one unit"));
    }

    let is_v = |rank| Field::named("v") == Some(Field::Confidence(rank));
    let own =
        |group: &Group| group.confidence.filter(|&(rank, _)| !(group.has_u && is_v(rank))).map(|(_, column)| column);
    let by_stem: HashMap<&str, usize> =
        groups.iter().rev().filter_map(|group| Some((group.stem.as_str(), own(group)?))).collect();
    // A word that only some names have is part of those names.
    let all_have_kinds = kept.iter().all(|group| group.stem != group.name) && stems.len() == kept.len();
    let point = |group: &&Group| {
        Some(PointColumns {
            name: if all_have_kinds { &group.stem } else { &group.name }.clone(),
            person: None,
            position: group.position()?,
            confidence: own(group).or(by_stem.get(group.stem.as_str()).copied()),
        })
    };
    let mut points: Vec<PointColumns> = kept.iter().filter_map(point).collect();
    split_people(&mut points);
    Ok((points, unit.map(|(unit, _)| unit)))
}

/// The groups that are positions: for each point, the best that it has.
fn positions<'a>(groups: &'a [Group], notes: &mut Vec<Note>) -> Vec<&'a Group> {
    let whole = || groups.iter().filter(|group| group.position().is_some());
    let mut best = HashMap::<&str, Kind>::new();
    for group in whole() {
        best.entry(&group.stem).and_modify(|kind| *kind = group.kind.min(*kind)).or_insert(group.kind);
    }
    let is_derived = |group: &Group| {
        let Some(last) = heading::words(&group.stem).pop() else { return false };
        let is_marked = DERIVED.contains(&key(&group.stem[last.clone()]).as_str());
        // A capital `R` is a side.
        is_marked && &group.stem[last.clone()] != "R" && best.contains_key(heading::without(&group.stem, last).as_str())
    };
    let any_without_w = whole().any(|group| !group.has_w);
    let is_position = |group: &&Group| {
        let is_quaternion = group.has_w && (any_without_w || group.kind == Kind::Other);
        group.kind == best[group.stem.as_str()] && !is_quaternion && !is_derived(group)
    };
    let mut kept: Vec<&Group> = whole().filter(is_position).collect();
    if kept.iter().all(|group| group.kind == Kind::Other) {
        kept.clear();
    }
    let is_outranked = |group: &Group| group.kind != Kind::Other && group.kind > best[group.stem.as_str()];
    if let Some(passed) = whole().find(|group| is_outranked(group) && !group.has_w) {
        let example = quoted(format!("{} x, y, z", passed.name).trim_start());
        notes.push(Note::warning(format!("points have two positions, and those such as {example} are not used")));
    }
    kept
}

/// Takes the person out of each name, where a row holds several people side by side.
fn split_people(points: &mut [PointColumns]) {
    let split = |name: &str| {
        if let Some((person, name)) = name.split_once(PERSON_MARK) {
            return Some((person.to_string(), name.to_string()));
        }
        let words = heading::words(name);
        let [word, number, rest, ..] = &words[..] else { return None };
        let is_person =
            PEOPLE.contains(&key(&name[word.clone()]).as_str()) && name[number.clone()].parse::<u32>().is_ok();
        is_person.then(|| (name[number.clone()].to_string(), name[rest.start..].to_string()))
    };
    let Some(parts) = points.iter().map(|point| split(&point.name)).collect::<Option<Vec<_>>>() else { return };
    // In `body_0_nose`, `body_1_left_eye` the number is the point's own.
    let people: HashSet<&String> = parts.iter().map(|(person, _)| person).collect();
    if people.len() < parts.len() {
        for (point, (person, name)) in points.iter_mut().zip(parts) {
            point.person = Some(person);
            point.name = name;
        }
    }
}
