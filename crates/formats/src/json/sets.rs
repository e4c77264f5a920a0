//! Finds the sets of points in a frame, and whose they are.

use super::keys::{self, Route};
use super::point::{self, Point, Shape};
use super::value::Value;

/// The most sets that are looked at in one frame.
pub(super) const SETS: usize = 1024;

/// Whose points a set holds.
#[derive(Clone, Default)]
pub(super) struct Owner<'a> {
    /// The file's id for the person, or else their place in the list of people.
    pub id: Option<String>,
    /// The value that states the id.
    pub stated: Option<Value<'a>>,
    /// The innermost object around the set, or the set itself if that is the frame.
    pub object: Option<Value<'a>>,
}

/// The points of one body, hand or face.
pub(super) struct Set<'a> {
    pub route: Route,
    pub value: Value<'a>,
    pub owner: Owner<'a>,
    pub shape: Shape<'a>,
}

impl Set<'_> {
    /// How many points it has, or for a flat list about how many.
    pub fn size(&self) -> usize {
        match &self.shape {
            Shape::Points(points) => points.len(),
            Shape::Flat(numbers) => numbers.len() / 3,
            Shape::Other => 0,
        }
    }
}

/// Whether a record is one point of a frame, as the rows of a long table are.
pub(super) fn row(record: Value) -> Option<Point> {
    Point::of_object(record).filter(|point| point.label.is_some())
}

pub(super) fn in_record(record: Value) -> Vec<Set> {
    let mut sets = Vec::new();
    let owner = Owner { object: Some(record).filter(|record| record.is_object()), ..Owner::default() };
    let owner = identified(record, owner, false);
    collect(record, &Route::default(), owner.clone(), &mut sets);
    if sets.is_empty()
        && let Some(point) = row(record)
    {
        let route = Route::default().then(b"points");
        sets.push(Set { route, value: record, owner, shape: Shape::Points(vec![point]) });
    }
    sets
}

/// A bare `id` is a person's only in a list of people. In a frame it may number the frame.
fn identified<'a>(object: Value<'a>, owner: Owner<'a>, is_listed: bool) -> Owner<'a> {
    let stated = object.member(keys::PERSON_ID).or_else(|| is_listed.then(|| object.member(&["id"]))?);
    // OpenPose writes -1 when it does not track.
    match stated.filter(|id| id.is_scalar() && !matches!(id.word(), b"-1" | b"null" | b"")) {
        Some(id) => Owner { id: Some(id.string()), stated, ..owner },
        None => owner,
    }
}

fn collect<'a>(value: Value<'a>, route: &Route, mut owner: Owner<'a>, sets: &mut Vec<Set<'a>>) {
    // A Kinect lists six bodies, whoever is there.
    if value.member(&["istracked", "tracked"]).is_some_and(|flag| flag.word().eq_ignore_ascii_case(b"false")) {
        return;
    }
    let shape = point::shape(value);
    let mut taken = Vec::new();
    match &shape {
        Shape::Other => {}
        Shape::Flat(_) if !route.is_empty() && !route.names_points() && !route.is_world() && route.hand().is_none() => {
            return;
        }
        _ => {
            if let Shape::Points(points) = &shape {
                taken.extend(points.iter().filter_map(|point| Some(point.object?.start)));
            }
            sets.push(Set { route: route.clone(), value, owner: owner.clone(), shape });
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
            collect(child, route, identified(child, Owner { id, ..owner.clone() }, true), sets);
        } else {
            let route = route.then(child.key);
            if !route.names_other_numbers() {
                collect(child, &route, identified(child, owner.clone(), false), sets);
            }
        }
    }
}
