//! Reads one line.

use posewright::{Error, Landmark, Quat, Vec3};
use posewright_core::saved::without_non_numbers;
use serde_json::{Map, Value};

use crate::rig::{Bones, FARTHEST};
use crate::text;

/// The most points in a frame. MediaPipe's body, hands and face have 553.
pub(crate) const MOST_POINTS: usize = 2048;
/// The keys that are read, or written anew, and so are not passed through.
const OWN_KEYS: [&str; 8] = ["version", "time", "points", "rotations", "offsets", "hips", "states", "face"];
/// What trackers call their confidence in a point.
const CONFIDENCE_KEYS: [&str; 4] = ["confidence", "conf", "visibility", "score"];

/// What a line says.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct Line {
    /// In seconds.
    pub time: Option<f64>,
    /// A line with a face alone has none.
    pub body: Option<LineBody>,
    /// Expressions and their weights.
    pub face: Vec<(String, f32)>,
    /// The keys that mean nothing to us.
    pub others: Map<String, Value>,
}

/// A body in either form.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum LineBody {
    /// A tracker's points.
    Points {
        /// Empty if the points came as a list.
        names: Vec<String>,
        /// NaN where missing.
        positions: Vec<Vec3>,
        /// One for each point; NaN where none was stated.
        confidence: Vec<f32>,
    },
    /// A humanoid's rotations.
    Bones(Bones),
}

/// Reads a line of JSON, with or without its line end.
pub fn decode_line(bytes: &[u8]) -> Result<Line, Error> {
    let bytes = without_non_numbers(posewright_formats::decode_text(bytes).0.as_bytes());
    let value = serde_json::from_slice(&bytes).map_err(|error| {
        Error::input(format!("the text is not JSON at column {}; write one whole frame on each line", error.column()))
    })?;
    line(value).map_err(Error::input)
}

fn line(value: Value) -> Result<Line, String> {
    text::check_version(&value)?;
    let mut object = match value {
        Value::Array(_) => return Ok(Line { body: Some(points(&value)?), ..Line::default() }),
        Value::Object(object) => object,
        _ => return Err("this is neither an object nor a list of points; write {\"points\": ...}".into()),
    };
    let time = match object.get("time") {
        None | Some(Value::Null) => None,
        Some(time) => Some(time.as_f64().ok_or("`time` is not a number; give seconds")?),
    };
    let body = match (object.get("rotations"), object.get("points")) {
        (Some(rotations), _) => Some(LineBody::Bones(bones(rotations, &object)?)),
        (None, Some(given)) => Some(points(given)?),
        (None, None) if object.contains_key("face") => None,
        (None, None) => {
            return Err("there is no `points`, `rotations` or `face`; put the frame under one of them".into());
        }
    };
    let weight = |(name, weight): (&String, &Value)| {
        Some((name.clone(), Some(weight.as_f64()? as f32).filter(|weight| weight.is_finite())?))
    };
    let face = match object.get("face") {
        None | Some(Value::Null) => Vec::new(),
        Some(Value::Object(face)) => face.iter().filter_map(weight).collect(),
        Some(_) => return Err("`face` is not an object; give each expression's name and weight".into()),
    };
    object.retain(|key, _| !OWN_KEYS.contains(&key.as_str()));
    Ok(Line { time, body, face, others: object })
}

fn points(given: &Value) -> Result<LineBody, String> {
    let (names, entries): (Vec<String>, Vec<&Value>) = match given {
        Value::Null => Default::default(),
        Value::Array(list) => (Vec::new(), list.iter().collect()),
        Value::Object(named) => named.iter().map(|(name, point)| (name.clone(), point)).unzip(),
        _ => return Err("`points` is neither a list nor an object; give one or the other".into()),
    };
    if entries.len() > MOST_POINTS {
        return Err(format!("there are over {MOST_POINTS} points; send one body's"));
    }
    let read = |(index, entry): (usize, &&Value)| {
        point(entry).ok_or_else(|| format!("point {} is not [x, y, z]; give three numbers, or null", index + 1))
    };
    let (positions, confidence) = entries.iter().enumerate().map(read).collect::<Result<_, _>>()?;
    Ok(LineBody::Points { names, positions, confidence })
}

fn point(entry: &Value) -> Option<(Vec3, f32)> {
    let [x, y, z, confidence] = match entry {
        Value::Null => return Some((Vec3::NAN, 0.0)),
        Value::Array(list) => [0, 1, 2, 3].map(|index| list.get(index)),
        Value::Object(keys) => {
            [keys.get("x"), keys.get("y"), keys.get("z"), CONFIDENCE_KEYS.iter().find_map(|key| keys.get(*key))]
        }
        _ => return None,
    };
    let number = |value: &Value| if value.is_null() { Some(f32::NAN) } else { Some(value.as_f64()? as f32) };
    Some((Vec3::new(number(x?)?, number(y?)?, number(z?)?), confidence.map_or(Some(f32::NAN), number)?))
}

fn bones(rotations: &Value, line: &Map<String, Value>) -> Result<Bones, String> {
    let offset_of = |name: &str, bone: Landmark| {
        let given =
            if bone == Landmark::Hips { line.get("hips") } else { line.get("offsets").and_then(|all| all.get(name)) };
        let read = |given: &Value| text::vector(given.as_array()?).filter(|offset| offset.length() < FARTHEST);
        let refuse = || format!("the position of {} is not [x, y, z]; give metres", bone.name());
        given.filter(|given| !given.is_null()).map(|given| read(given).ok_or_else(refuse)).transpose()
    };
    let (mut bones, named) = (Bones::default(), rotations.as_object().into_iter().flatten());
    for (name, rotation) in named.filter(|(_, rotation)| !rotation.is_null()) {
        let Some(bone) = Landmark::from_name(name).filter(|landmark| landmark.is_joint()) else { continue };
        let rotation = rotation.as_array().and_then(|list| text::unit_rotation(text::floats(list)?));
        let refuse = || format!("the rotation of {} is not a unit quaternion; give [x, y, z, w]", bone.name());
        bones.set(bone, rotation.ok_or_else(refuse)?, offset_of(name, bone)?);
    }
    if bones == Bones::default() {
        return Err("`rotations` names no humanoid bone; use Unity's names, such as Hips and LeftUpperArm".into());
    }
    if let (None, Some(place)) = (bones.get(Landmark::Hips), offset_of("", Landmark::Hips)?) {
        bones.set(Landmark::Hips, Quat::IDENTITY, Some(place));
    }
    Ok(bones)
}
