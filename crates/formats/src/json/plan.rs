//! Chooses, once for the whole file, which of a frame's sets of points are read.

use posewright_core::{Note, limits};

use super::document::{Document, is_body};
use super::keys::{self, Route};
use super::point::{Point, Shape};
use super::sets::{self, Owner, Set};
use super::value::Value;
use crate::text::quoted;
use crate::{FormatError, Result, check_limit, sort};

/// The sizes of the usual bodies and hands. A flat list without names must be one of them.
const USUAL_COUNTS: &[usize] = &[15, 17, 18, 19, 20, 21, 22, 24, 25, 26, 32, 33, 75, 133, 543];
/// The points of a MediaPipe body.
const HOLISTIC_POINTS: usize = 33;
/// The most kinds of set that are told apart.
const ROUTES: usize = 256;

/// The body, one hand, or the head.
struct Part {
    route: Route,
    /// What comes before the names of its points.
    prefix: String,
    /// The numbers for each point of a flat list.
    stride: usize,
    is_pictured: bool,
}

pub(super) struct Plan {
    parts: Vec<Part>,
    /// Beside parts in metres, the same points in a picture.
    pictures: Vec<Part>,
    names: Vec<String>,
}

/// The points of one part of one person in one record.
pub(super) struct Sighting<'a> {
    pub part: usize,
    pub person: String,
    pub value: Value<'a>,
    pub owner: Owner<'a>,
    pub points: Vec<(String, Point<'a>)>,
}

impl Plan {
    pub fn new(document: &Document, notes: &mut Vec<Note>) -> Result<Self> {
        let mut kinds: Vec<Set> = Vec::new();
        for set in document.records.iter().flat_map(|record| sets::in_record(*record)).filter(is_body) {
            check_limit("points", set.size(), limits::JOINTS).map_err(|error| set.value.blame(error))?;
            match kinds.iter().position(|kind| kind.route == set.route) {
                Some(kind) if worth(&set) > worth(&kinds[kind]) => kinds[kind] = set,
                None if kinds.len() < ROUTES => kinds.push(set),
                _ => {}
            }
        }
        let merit = |set: &Set| (has_depth(set), set.route.rank(), set.size());
        sort::by_key(&mut kinds, |set| std::cmp::Reverse((set.route.rank() >= -2, merit(set))));
        let Some((body, others)) = kinds.split_first() else {
            return Err(FormatError::malformed(
                "no frame holds a body's points",
                "save a list of points for each frame",
            ));
        };
        if let Some(rival) = others.first().filter(|other| merit(other) == merit(body) && body.route.hand().is_none()) {
            let (read, left) = (body.route.quoted(), rival.route.quoted());
            notes.push(Note::warning(format!("the frames hold both {read} and {left}, and the first is read")));
        }
        let mut names = document.names();
        let mut parts = vec![Part::new(body, names.len())?];
        let mut pictures = Vec::new();
        let is_picture = |set: &&Set| !set.route.is_world() && set.route.rank() >= -2 && set.size() == body.size();
        pictures.extend(others.iter().find(is_picture).and_then(|set| Part::new(set, names.len()).ok()));
        let has_picture = !pictures.is_empty();
        for prefix in ["left_hand_", "right_hand_", "head_"]
            .map(|it| Some(it.into()))
            .into_iter()
            .filter(|it| body.route.prefix() != *it)
        {
            let mut sets = others.iter().filter(|set| set.route.prefix() == prefix && has_depth(set));
            let [alike, unlike] = [true, false]
                .map(|same| sets.clone().find(|set| (set.route.is_world() == body.route.is_world()) == same));
            // Holistic gives a body in metres, and its hands only in the picture.
            if let Some(set) = alike.or(unlike.filter(|_| has_picture && body.route.is_world())) {
                parts.push(Part { is_pictured: alike.is_none(), ..Part::new(set, 0)? });
                pictures.extend(unlike.and_then(|set| Part::new(set, 0).ok()));
            } else if let Some(set) = sets.next() {
                notes.push(Note::warning(format!(
                    "{} is in another space than the body, and is left out",
                    set.route.quoted()
                )));
            }
        }
        pictures.retain(|_| has_picture && body.route.is_world());
        // A layout goes by names or by their number, so a body beside named hands needs names too.
        if parts.len() > 1 && names.is_empty() && is_holistic(body, parts[0].stride) {
            names = (0..HOLISTIC_POINTS).map(|point| format!("pose_{point}")).collect();
        }
        Ok(Self { parts, pictures, names })
    }

    /// Whether a part's own numbers are a picture's, though the body's are metres.
    pub fn is_pictured(&self, part: usize) -> bool {
        self.parts[part].is_pictured
    }

    /// What a record shows of the chosen parts.
    pub fn sightings<'a>(&self, record: Value<'a>) -> Result<Vec<Sighting<'a>>> {
        self.sightings_of(&self.parts, record)
    }

    /// Where a record has those in a picture, if it has that as well.
    pub fn pictured<'a>(&self, record: Value<'a>) -> Vec<Sighting<'a>> {
        let parts = self.pictures.as_slice();
        if parts.is_empty() { Vec::new() } else { self.sightings_of(parts, record).unwrap_or_default() }
    }

    fn sightings_of<'a>(&self, parts: &[Part], record: Value<'a>) -> Result<Vec<Sighting<'a>>> {
        let mut sightings = Vec::new();
        for Set { route, value, owner, shape } in sets::in_record(record) {
            let Some(part) = parts.iter().position(|part| part.route == route) else { continue };
            let Part { prefix, stride, .. } = &parts[part];
            let mut points = match shape {
                Shape::Points(points) => points,
                Shape::Flat(numbers) if *stride > 0 && numbers.len() % stride == 0 => {
                    let points = numbers.chunks(*stride).enumerate();
                    points.map(|(place, numbers)| Point { place, ..Point::of_numbers(numbers) }).collect()
                }
                _ => {
                    let cause = "this list of numbers does not divide into points as the other frames do";
                    return Err(value.blame(FormatError::malformed(cause, "write null for a point that is missing")));
                }
            };
            if let Some(list) = owner.object.filter(|_| part == 0).and_then(|it| it.member(keys::CONFIDENCE_LIST)) {
                let scores: Vec<Value> = list.children().map(|item| item.children().next().unwrap_or(item)).collect();
                if list.is_list() && value.is_list() && points.last().is_some_and(|last| last.place < scores.len()) {
                    points
                        .iter_mut()
                        .for_each(|point| point.confidence = point.confidence.or(Some(scores[point.place])));
                }
            }
            // A pair beside points with depth is something else, such as the size of the picture.
            if value.is_object() && points.iter().any(|point| point.axes[2].is_some()) {
                points.retain(|point| point.axes[2].is_some() || point.object.is_some());
            }
            let name = |point: &Point| {
                let own = point.name.clone().unwrap_or_else(|| point.place.to_string());
                let listed = own.parse().ok().filter(|_| part == 0).and_then(|index: usize| self.names.get(index));
                format!("{prefix}{}", listed.unwrap_or(&own))
            };
            let points = points.into_iter().map(|point| (name(&point), point)).collect();
            sightings.push(Sighting { part, person: owner.id.clone().unwrap_or("0".into()), value, owner, points });
        }
        Ok(sightings)
    }

    /// Where a point goes among those of its part: by number if it has one, as sorted keys put `10` before `2`.
    pub fn order(&self, part: usize, name: &str) -> usize {
        let number = name.strip_prefix(&self.parts[part].prefix).and_then(|own| own.parse().ok());
        number.or_else(|| self.names.iter().position(|listed| listed == name)).unwrap_or(usize::MAX)
    }
}

impl Part {
    fn new(set: &Set, named: usize) -> Result<Self> {
        let prefix = set.route.prefix().unwrap_or_default();
        let stride = match &set.shape {
            Shape::Flat(numbers) => stride(numbers, named).map_err(|error| set.value.blame(error))?,
            _ => 0,
        };
        Ok(Self { route: set.route.clone(), prefix, stride, is_pictured: false })
    }
}

/// How well a set stands for its kind. A tracker that has lost the body writes zeros, which show no stride.
fn worth(set: &Set) -> (bool, usize) {
    match &set.shape {
        Shape::Flat(numbers) => (true, numbers.iter().filter(|it| it.finite().is_some_and(|it| it != 0.0)).count()),
        _ => (has_depth(set), set.size()),
    }
}

fn is_holistic(body: &Set, stride: usize) -> bool {
    match &body.shape {
        Shape::Flat(numbers) => numbers.len() == HOLISTIC_POINTS * stride,
        _ => body.size() == HOLISTIC_POINTS,
    }
}

fn has_depth(set: &Set) -> bool {
    match &set.shape {
        Shape::Points(points) if !points.iter().any(|point| point.axes[2].is_some()) => false,
        _ => !set.route.is_2d(),
    }
}

/// Neighbouring points lie close together, so the right stride is the one over which the numbers change least.
fn stride(numbers: &[Value], named: usize) -> Result<usize> {
    let values: Vec<f64> = numbers.iter().map(|number| number.finite().unwrap_or(0.0)).collect();
    let change = |stride: usize| {
        values.iter().zip(&values[stride..]).map(|(a, b)| (a - b).abs()).sum::<f64>() / (values.len() - stride) as f64
    };
    let is_count = |count: usize| if named > 0 { count == named } else { USUAL_COUNTS.contains(&count) };
    let strides = (2..=5).filter(|&stride| values.len().is_multiple_of(stride) && is_count(values.len() / stride));
    match strides.min_by(|&a, &b| change(a).total_cmp(&change(b))) {
        Some(stride) => Ok(stride),
        None => Err(FormatError::malformed(
            format!("a flat list of {} numbers does not show how many points it holds", values.len()),
            format!("save each point as a list of its own, or name the points in {}", quoted("joint_names")),
        )),
    }
}
