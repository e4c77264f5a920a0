//! The ways of writing one point, and a set of them.

use posewright_core::limits;

use super::keys::{self, KeyPath};
use super::value::{Json, unescaped};

/// The most numbers in a list that is one point: an index, a position, a quaternion and a confidence.
pub(super) const POINT_NUMBERS: usize = 9;
/// The most values that are looked at in one set, which is enough to show that it is over the limit.
const SET_VALUES: usize = (limits::JOINTS + 1) * 5;

/// Where one point's numbers stand in the text.
#[derive(Clone, Default)]
pub(super) struct JsonPoint<'a> {
    /// Its name, or else its number. Without either, its place in the set names it.
    pub name: Option<String>,
    pub place: usize,
    /// The value that holds its name.
    pub label: Option<Json<'a>>,
    pub axes: [Option<Json<'a>>; 3],
    pub confidence: Option<Json<'a>>,
    /// The object that is this point alone.
    pub object: Option<Json<'a>>,
}

/// What a list or an object holds.
pub(super) enum PointList<'a> {
    Points(Vec<JsonPoint<'a>>),
    /// The numbers of all points, one after another.
    Flat(Vec<Json<'a>>),
    Other,
}

impl<'a> JsonPoint<'a> {
    /// `{x, y, z}`, or an object that holds a position.
    pub fn of_object(object: Json<'a>) -> Option<Self> {
        let mut point = Self { object: Some(object), ..Self::default() };
        let (mut labels, mut confidences, mut positions) = (Best::default(), Best::default(), Best::default());
        for member in object.is_object().then(|| object.children())? {
            if !member.is_scalar() {
                positions.offer(member, keys::POSITION);
            } else if let Some(axis) = axis_of(member.key) {
                point.axes[axis] = Some(member);
            } else if confidence_of(member).is_none() || !confidences.offer(member, keys::CONFIDENCE) {
                labels.offer(member, keys::POINT_LABEL);
            }
        }
        if point.axes[0].is_none() || point.axes[1].is_none() {
            point.axes = Self::of(positions.value()?, false)?.axes;
        }
        (point.label, point.confidence) = (labels.value().filter(|label| label.raw() != b"null"), confidences.value());
        point.name = point.label.map(|label| point_name(label.word()));
        Some(point)
    }

    /// `[x, y, z]` or `[x, y, z, confidence]`, perhaps after a name or an index.
    fn of_list(list: Json<'a>, is_indexed: bool) -> Option<Self> {
        let items: Vec<Json> = list.children().take(POINT_NUMBERS + 1).collect();
        let label = items.first().copied().filter(|first| is_indexed || first.is_string() && first.number().is_none());
        let numbers = &items[usize::from(label.is_some())..];
        let fits = (2..POINT_NUMBERS).contains(&numbers.len()) && numbers.iter().all(|item| item.is_scalar());
        (fits && numbers.iter().any(|item| item.number().is_some())).then(|| Self {
            label,
            name: label.map(|label| point_name(label.word())),
            ..Self::of_numbers(numbers)
        })
    }

    pub fn of_numbers(numbers: &[Json<'a>]) -> Self {
        let confidence = match numbers.len() {
            4 | 5 => Some(numbers[3]),
            8 => Some(numbers[7]),
            _ => None,
        };
        Self { axes: [0, 1, 2].map(|axis| numbers.get(axis).copied()), confidence, ..Self::default() }
    }

    pub fn of(value: Json<'a>, is_indexed: bool) -> Option<Self> {
        if value.is_list() { Self::of_list(value, is_indexed) } else { Self::of_object(value) }
    }
}

/// The member whose key comes earliest in a list of names.
#[derive(Default)]
struct Best<'a>(Option<(usize, Json<'a>)>);

impl<'a> Best<'a> {
    fn offer(&mut self, member: Json<'a>, names: &[&str]) -> bool {
        let Some(rank) = names.iter().position(|name| member.is_called(&[name])) else { return false };
        if self.0.is_none_or(|(best, _)| rank < best) {
            self.0 = Some((rank, member));
        }
        true
    }

    fn value(&self) -> Option<Json<'a>> {
        self.0.map(|(_, value)| value)
    }
}

fn axis_of(key: &[u8]) -> Option<usize> {
    // The Kinect's library for Node.js has `cameraX`.
    let key = key.strip_prefix(b"camera").unwrap_or(key);
    b"xyz".iter().position(|axis| key.eq_ignore_ascii_case(&[*axis]))
}

/// A number, or one of the Kinects' words for a tracking state.
pub(super) fn confidence_of(value: Json) -> Option<f64> {
    let words = [("nottracked", 0.0), ("none", 0.0), ("inferred", 1.0), ("low", 1.0), ("tracked", 2.0)];
    let mut words = words.into_iter().chain([("medium", 2.0), ("high", 2.0)]);
    let is_it = |word: &str| super::value::letters(value.word()).eq(word.bytes());
    let state = value.is_string().then(|| words.find(|(word, _)| is_it(word))).flatten();
    state.map(|(_, state)| state).or_else(|| value.number())
}

/// A name without the type that Python prints before it. `landmark_7` and `7.0` are both `7`.
fn point_name(word: &[u8]) -> String {
    let word =
        [&b"PoseLandmark."[..], b"HandLandmark."].iter().find_map(|kind| word.strip_prefix(*kind)).unwrap_or(word);
    match keys::numbered(word) {
        Some((kind, number)) if ["", "landmark", "joint", "keypoint", "point", "lm", "kp"].contains(&&*kind) => {
            number.to_string()
        }
        _ => unescaped(word),
    }
}

pub(super) fn shape(value: Json) -> PointList {
    if value.is_object() {
        let points = keyed(value);
        return if points.is_empty() { PointList::Other } else { PointList::Points(points) };
    }
    let items: Vec<Json> = value.children().take(SET_VALUES).collect();
    if items.iter().all(|item| item.is_scalar()) {
        let is_flat = items.len() > POINT_NUMBERS && items.iter().any(|item| item.finite().is_some());
        return if is_flat { PointList::Flat(items) } else { PointList::Other };
    }
    let starts_with_place = |(place, item): (usize, &Json)| {
        item.is_list() && item.children().next().is_some_and(|first| first.raw() == place.to_string().as_bytes())
    };
    let is_indexed = items.len() > 2 && items.iter().enumerate().all(starts_with_place);
    // A person may have a position as well as points.
    let holds_points = |item: Json| item.children().any(|member| member.children().nth(POINT_NUMBERS).is_some());
    if items.iter().find(|item| !item.is_scalar()).is_some_and(|item| holds_points(*item)) {
        return PointList::Other;
    }
    let places = items.into_iter().enumerate();
    let points: Vec<JsonPoint> =
        places.filter_map(|(place, item)| Some(JsonPoint { place, ..JsonPoint::of(item, is_indexed)? })).collect();
    if points.is_empty() { PointList::Other } else { PointList::Points(points) }
}

/// The members that are points, as in `"nose": {...}`, or else those that are parts of points, as in `"nose_x": 0.5`.
fn keyed(object: Json) -> Vec<JsonPoint> {
    let members = object.children().take(SET_VALUES);
    let named = members.clone().filter_map(|member| {
        let point = JsonPoint::of(member, false)?;
        let name =
            point.name.clone().filter(|name| name.parse::<f64>().is_err() && keys::numbered(member.key).is_some());
        let name = name.or_else(|| Some(point_name(member.key)));
        (!KeyPath::default().then(member.key).names_other_numbers()).then_some(JsonPoint { name, ..point })
    });
    let points: Vec<JsonPoint> = named.collect();
    let columns = columns(members);
    if columns.len() > points.len() { columns } else { points }
}

fn columns<'a>(members: impl Iterator<Item = Json<'a>>) -> Vec<JsonPoint<'a>> {
    let mut points: Vec<JsonPoint> = Vec::new();
    let mut places = std::collections::HashMap::new();
    for member in members.filter(|member| member.is_scalar()) {
        let Some((name, part)) = split_column(member.key) else { continue };
        let place = *places.entry(name).or_insert_with(|| {
            points.push(JsonPoint { name: Some(point_name(name)), ..JsonPoint::default() });
            points.len() - 1
        });
        match axis_of(part) {
            Some(axis) => points[place].axes[axis] = Some(member),
            None => points[place].confidence = points[place].confidence.or(Some(member)),
        }
    }
    points.retain(|point| point.axes[0].is_some() && point.axes[1].is_some());
    points
}

/// The point and the part in `nose_x`, `NoseX`, `x_0` or `x0`.
fn split_column(key: &[u8]) -> Option<(&[u8], &[u8])> {
    ["x", "y", "z"].iter().chain(keys::CONFIDENCE).find_map(|part| {
        let rest = key.len().checked_sub(part.len()).filter(|&rest| rest > 0)?;
        let ((name, end), (start, after)) = (key.split_at(rest), key.split_at(part.len()));
        if end.eq_ignore_ascii_case(part.as_bytes()) {
            match name {
                [name @ .., b'_' | b'.' | b' '] => return Some((name, end)),
                [.., last] if end[0].is_ascii_uppercase() && !last.is_ascii_uppercase() => return Some((name, end)),
                _ => {}
            }
        }
        match after {
            _ if !start.eq_ignore_ascii_case(part.as_bytes()) => None,
            [b'_', name @ ..] | name @ [b'0'..=b'9', ..] => Some((name, start)),
            _ => None,
        }
    })
}
