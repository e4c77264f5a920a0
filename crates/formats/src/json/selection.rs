//! Chooses, once for the whole file, which of a frame's sets of points are read.

use posewright_core::{Note, limits, sort};

use super::document::{JsonDocument, is_body};
use super::keys::{self, KeyPath};
use super::point::{JsonPoint, PointList};
use super::sets::{self, Owner, PointSet};
use super::value::Json;
use crate::text::quoted;
use crate::{FormatError, Result, check_limit};

/// The sizes of the usual bodies and hands. A flat list without names must be one of them.
const USUAL_COUNTS: &[usize] = &[15, 17, 18, 19, 20, 21, 22, 24, 25, 26, 32, 33, 75, 133, 543];
/// The points of a MediaPipe body.
const HOLISTIC_POINTS: usize = 33;
/// The most kinds of set that are told apart.
const KEY_PATHS: usize = 256;

/// The body, one hand, or the head.
struct BodyPart {
    path: KeyPath,
    /// What comes before the names of its points.
    prefix: String,
    /// The numbers for each point of a flat list.
    stride: usize,
    is_pictured: bool,
}

pub(super) struct Selection {
    parts: Vec<BodyPart>,
    /// Beside parts in metres, the same points in a picture.
    pictures: Vec<BodyPart>,
    names: Vec<String>,
}

/// The points of one part of one person in one record.
pub(super) struct Detection<'a> {
    pub part: usize,
    pub person: String,
    pub value: Json<'a>,
    pub owner: Owner<'a>,
    pub points: Vec<(String, JsonPoint<'a>)>,
}

impl Selection {
    pub fn new(document: &JsonDocument, notes: &mut Vec<Note>) -> Result<Self> {
        let mut kinds: Vec<PointSet> = Vec::new();
        for set in document.records.iter().flat_map(|record| sets::in_record(*record)).filter(is_body) {
            check_limit("points", set.size(), limits::JOINTS).map_err(|error| set.value.locate(error))?;
            match kinds.iter().position(|kind| kind.path == set.path) {
                Some(kind) if fullness(&set) > fullness(&kinds[kind]) => kinds[kind] = set,
                None if kinds.len() < KEY_PATHS => kinds.push(set),
                _ => {}
            }
        }
        let score = |set: &PointSet| (has_depth(set), set.path.rank(), set.size());
        sort::by_key(&mut kinds, |set| std::cmp::Reverse((set.path.rank() >= -2, score(set))));
        let Some((body, others)) = kinds.split_first() else {
            return Err(FormatError::malformed(
                "no frame holds a body's points",
                "save a list of points for each frame",
            ));
        };
        if let Some(rival) = others.first().filter(|other| score(other) == score(body) && body.path.hand().is_none()) {
            let (read, left) = (body.path.quoted(), rival.path.quoted());
            notes.push(Note::warning(format!("the frames hold both {read} and {left}, and the first is read")));
        }
        let mut names = document.names();
        let mut parts = vec![BodyPart::new(body, names.len())?];
        let mut pictures = Vec::new();
        let is_picture = |set: &&PointSet| !set.path.is_world() && set.path.rank() >= -2 && set.size() == body.size();
        pictures.extend(others.iter().find(is_picture).and_then(|set| BodyPart::new(set, names.len()).ok()));
        let has_picture = !pictures.is_empty();
        for prefix in ["left_hand_", "right_hand_", "head_"]
            .map(|it| Some(it.into()))
            .into_iter()
            .filter(|it| body.path.prefix() != *it)
        {
            let mut sets = others.iter().filter(|set| set.path.prefix() == prefix && has_depth(set));
            let [alike, unlike] = [true, false]
                .map(|same| sets.clone().find(|set| (set.path.is_world() == body.path.is_world()) == same));
            // Holistic gives a body in metres, and its hands only in the picture.
            if let Some(set) = alike.or(unlike.filter(|_| has_picture && body.path.is_world())) {
                parts.push(BodyPart { is_pictured: alike.is_none(), ..BodyPart::new(set, 0)? });
                pictures.extend(unlike.and_then(|set| BodyPart::new(set, 0).ok()));
            } else if let Some(set) = sets.next() {
                notes.push(Note::warning(format!(
                    "{} is in another space than the body, and is left out",
                    set.path.quoted()
                )));
            }
        }
        pictures.retain(|_| has_picture && body.path.is_world());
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
    pub fn detections<'a>(&self, record: Json<'a>) -> Result<Vec<Detection<'a>>> {
        self.detections_of(&self.parts, record)
    }

    /// Where a record has those in a picture, if it has that as well.
    pub fn pictured<'a>(&self, record: Json<'a>) -> Vec<Detection<'a>> {
        let parts = self.pictures.as_slice();
        if parts.is_empty() { Vec::new() } else { self.detections_of(parts, record).unwrap_or_default() }
    }

    fn detections_of<'a>(&self, parts: &[BodyPart], record: Json<'a>) -> Result<Vec<Detection<'a>>> {
        let mut detections = Vec::new();
        for PointSet { path, value, owner, shape } in sets::in_record(record) {
            let Some(part) = parts.iter().position(|part| part.path == path) else { continue };
            let BodyPart { prefix, stride, .. } = &parts[part];
            let mut points = match shape {
                PointList::Points(points) => points,
                PointList::Flat(numbers) if *stride > 0 && numbers.len() % stride == 0 => {
                    let points = numbers.chunks(*stride).enumerate();
                    points.map(|(place, numbers)| JsonPoint { place, ..JsonPoint::of_numbers(numbers) }).collect()
                }
                _ => {
                    let cause = "this list of numbers does not divide into points as the other frames do";
                    return Err(value.locate(FormatError::malformed(cause, "write null for a point that is missing")));
                }
            };
            if let Some(list) = owner.object.filter(|_| part == 0).and_then(|it| it.member(keys::CONFIDENCE_LIST)) {
                let scores: Vec<Json> = list.children().map(|item| item.children().next().unwrap_or(item)).collect();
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
            let name = |point: &JsonPoint| {
                let own = point.name.clone().unwrap_or_else(|| point.place.to_string());
                let listed = own.parse().ok().filter(|_| part == 0).and_then(|index: usize| self.names.get(index));
                format!("{prefix}{}", listed.unwrap_or(&own))
            };
            let points = points.into_iter().map(|point| (name(&point), point)).collect();
            detections.push(Detection { part, person: owner.id.clone().unwrap_or("0".into()), value, owner, points });
        }
        Ok(detections)
    }

    /// Where a point goes among those of its part: by number if it has one, as sorted keys put `10` before `2`.
    pub fn order(&self, part: usize, name: &str) -> usize {
        let number = name.strip_prefix(&self.parts[part].prefix).and_then(|own| own.parse().ok());
        number.or_else(|| self.names.iter().position(|listed| listed == name)).unwrap_or(usize::MAX)
    }
}

impl BodyPart {
    fn new(set: &PointSet, named: usize) -> Result<Self> {
        let prefix = set.path.prefix().unwrap_or_default();
        let stride = match &set.shape {
            PointList::Flat(numbers) => stride(numbers, named).map_err(|error| set.value.locate(error))?,
            _ => 0,
        };
        Ok(Self { path: set.path.clone(), prefix, stride, is_pictured: false })
    }
}

/// How well a set stands for its kind. A tracker that has lost the body writes zeros, which show no stride.
fn fullness(set: &PointSet) -> (bool, usize) {
    match &set.shape {
        PointList::Flat(numbers) => (true, numbers.iter().filter(|it| it.finite().is_some_and(|it| it != 0.0)).count()),
        _ => (has_depth(set), set.size()),
    }
}

fn is_holistic(body: &PointSet, stride: usize) -> bool {
    match &body.shape {
        PointList::Flat(numbers) => numbers.len() == HOLISTIC_POINTS * stride,
        _ => body.size() == HOLISTIC_POINTS,
    }
}

fn has_depth(set: &PointSet) -> bool {
    match &set.shape {
        PointList::Points(points) if !points.iter().any(|point| point.axes[2].is_some()) => false,
        _ => !set.path.is_2d(),
    }
}

/// Neighbouring points lie close together, so the right stride is the one over which the numbers change least.
fn stride(numbers: &[Json], named: usize) -> Result<usize> {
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
