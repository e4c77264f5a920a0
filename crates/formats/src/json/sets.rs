//! Finds the sets of points in a frame, and whose they are.

use super::keys::{self, KeyPath};
use super::point::{self, JsonPoint, PointList};
use super::value::Json;

/// The most sets that are looked at in one frame.
pub(super) const SETS: usize = 1024;

/// Whose points a set holds.
#[derive(Clone, Default)]
pub(super) struct Owner<'a> {
    /// The file's id for the person, or else their place in the list of people.
    pub id: Option<String>,
    /// The value that states the id.
    pub stated: Option<Json<'a>>,
    /// The innermost object around the set, or the set itself if that is the frame.
    pub object: Option<Json<'a>>,
}

/// The points of one body, hand or face.
pub(super) struct PointSet<'a> {
    pub path: KeyPath,
    pub value: Json<'a>,
    pub owner: Owner<'a>,
    pub shape: PointList<'a>,
}

impl PointSet<'_> {
    /// How many points it has, or for a flat list about how many.
    pub fn size(&self) -> usize {
        match &self.shape {
            PointList::Points(points) => points.len(),
            PointList::Flat(numbers) => numbers.len() / 3,
            PointList::Other => 0,
        }
    }
}

/// Whether a record is one point of a frame, as the rows of a long table are.
pub(super) fn row(record: Json) -> Option<JsonPoint> {
    JsonPoint::of_object(record).filter(|point| point.label.is_some())
}

pub(super) fn in_record(record: Json) -> Vec<PointSet> {
    let mut sets = Vec::new();
    let owner = Owner { object: Some(record).filter(|record| record.is_object()), ..Owner::default() };
    let owner = identified(record, owner, false);
    collect(record, &KeyPath::default(), owner.clone(), &mut sets);
    if sets.is_empty()
        && let Some(point) = row(record)
    {
        let path = KeyPath::default().then(b"points");
        sets.push(PointSet { path, value: record, owner, shape: PointList::Points(vec![point]) });
    }
    sets
}

/// A bare `id` is a person's only in a list of people. In a frame it may number the frame.
fn identified<'a>(object: Json<'a>, owner: Owner<'a>, is_listed: bool) -> Owner<'a> {
    let stated = object.member(keys::PERSON_ID).or_else(|| is_listed.then(|| object.member(&["id"]))?);
    // OpenPose writes -1 when it does not track.
    match stated.filter(|id| id.is_scalar() && !matches!(id.word(), b"-1" | b"null" | b"")) {
        Some(id) => Owner { id: Some(id.string()), stated, ..owner },
        None => owner,
    }
}

fn collect<'a>(value: Json<'a>, path: &KeyPath, mut owner: Owner<'a>, sets: &mut Vec<PointSet<'a>>) {
    // A Kinect lists six bodies, whoever is there.
    if value.member(&["istracked", "tracked"]).is_some_and(|flag| flag.word().eq_ignore_ascii_case(b"false")) {
        return;
    }
    let shape = point::shape(value);
    let mut taken = Vec::new();
    match &shape {
        PointList::Other => {}
        PointList::Flat(_) if !path.is_empty() && !path.names_points() && !path.is_world() && path.hand().is_none() => {
            return;
        }
        _ => {
            if let PointList::Points(points) = &shape {
                taken.extend(points.iter().filter_map(|point| Some(point.object?.start)));
            }
            sets.push(PointSet { path: path.clone(), value, owner: owner.clone(), shape });
            if value.is_list() {
                return;
            }
        }
    }
    if value.is_object() {
        owner.object = Some(value);
    }
    for (place, child) in value.children().enumerate() {
        if sets.len() >= SETS {
            return;
        }
        if child.is_scalar() || taken.binary_search(&child.start).is_ok() {
            continue;
        }
        let number = keys::numbered(child.key).filter(|(word, _)| keys::PERSON.contains(&&**word));
        if let Some(id) = number.map(|(_, number)| number.to_string()).or(value.is_list().then(|| place.to_string())) {
            let id = if owner.stated.is_some() && place == 0 { owner.id.clone() } else { Some(id) };
            collect(child, path, identified(child, Owner { id, ..owner.clone() }, true), sets);
        } else {
            let path = path.then(child.key);
            if !path.names_other_numbers() {
                collect(child, &path, identified(child, owner.clone(), false), sets);
            }
        }
    }
}
