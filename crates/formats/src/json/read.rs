//! Gathers a document's points into a recording.

use std::collections::HashSet;
use std::ops::{Range, RangeInclusive};

use glam::Vec3;
use posewright_core::{Camera, Note, Weights, limits, sort};

use super::document::{CROWD, JsonDocument};
use super::point::{JsonPoint, confidence_of};
use super::selection::{Detection, Selection};
use super::value::Json;
use super::{face, keys, times};
use crate::numbering::Numbering;
use crate::recording::{Person, Recording, interpret};
use crate::text::{number, quoted};
use crate::{Format, FormatError, Loaded, ReadOptions, Result, check_limit};

/// A recording, with what is needed to find its numbers in the text again.
pub(super) struct ParsedJson<'a> {
    pub recording: Recording,
    pub document: JsonDocument<'a>,
    pub selection: Selection,
    /// The records of each frame.
    pub frames: Vec<Range<usize>>,
}

struct Observation {
    frame: u32,
    person: u32,
    point: u32,
    position: Vec3,
    confidence: f32,
    has_depth: bool,
    picture: Vec3,
}

pub(crate) fn read(text: &[u8], options: &ReadOptions) -> Result<Loaded> {
    let recording = parse(text, options)?.recording;
    interpret(recording, Format::Json, options)
}

pub(super) fn parse<'a>(text: &'a [u8], options: &ReadOptions) -> Result<ParsedJson<'a>> {
    let mut document = JsonDocument::open(text)?;
    let mut notes = std::mem::take(&mut document.notes);
    let (stamps, clock) = times::stamps(&mut document);
    let selection = Selection::new(&document, &mut notes)?;

    let (mut people, mut points, mut parts) = (Numbering::default(), Numbering::default(), Vec::new());
    let (mut frames, mut samples, mut in_frame) = (Vec::<Range<usize>>::new(), Vec::new(), HashSet::new());
    for (index, &record) in document.records.iter().enumerate() {
        let (start, detections) = (samples.len(), selection.detections(record)?);
        if detections.iter().filter(|detection| detection.part == 0).count() > CROWD {
            let cause = format!("this frame is over the limit of {CROWD} people");
            return Err(record.locate(FormatError::malformed(cause, "save one recording, as a list of frames")));
        }
        let pictured = selection.pictured(record);
        for detection in &detections {
            let person = people.place(&detection.person) as u32;
            let first = |detection: &Detection| detection.points.first().map(|point| point.0.clone());
            let pictured =
                pictured.iter().find(|other| other.person == detection.person && first(other) == first(detection));
            let to_metres = if selection.is_pictured(detection.part) { hand_scale(detection)? } else { 1.0 };
            for (place, (name, point)) in detection.points.iter().enumerate() {
                let (position, confidence) =
                    numbers(point).map(|(position, confidence)| (position * to_metres, confidence))?;
                let twin = pictured.and_then(|other| other.points.get(place)).filter(|twin| twin.0 == *name);
                let (picture, seen) = twin.and_then(|twin| numbers(&twin.1).ok()).unwrap_or((Vec3::NAN, f32::NAN));
                let confidence = if confidence.is_nan() { seen } else { confidence };
                let (has_depth, point) = (point.axes[2].is_some(), points.place(name) as u32);
                samples.push(Observation { frame: 0, person, point, position, confidence, has_depth, picture });
                parts.resize(points.list.len(), detection.part);
            }
        }
        let new = &mut samples[start..];
        let continues = index > 0
            && stamps[index].matches(stamps[index - 1])
            && !new.is_empty()
            && !in_frame.is_empty()
            && !new.iter().any(|sample| in_frame.contains(&(sample.person, sample.point)));
        match frames.last_mut().filter(|_| continues) {
            Some(frame) => frame.end += 1,
            None => {
                in_frame.clear();
                frames.push(index..index + 1);
            }
        }
        for sample in new {
            sample.frame = frames.len() as u32 - 1;
            if !in_frame.insert((sample.person, sample.point)) {
                let cause = format!("this frame has point {} twice", quoted(&points.list[sample.point as usize]));
                return Err(record.locate(FormatError::malformed(cause, "give each point and person an id of its own")));
            }
        }
        check_size(frames.len(), points.list.len(), people.list.len()).map_err(|error| record.locate(error))?;
    }

    // Among points with depth, one without it is missing.
    if samples.iter().any(|sample| sample.has_depth) {
        samples.iter_mut().filter(|sample| !sample.has_depth).for_each(|sample| sample.position = Vec3::NAN);
    }
    let mut order: Vec<usize> = (0..points.list.len()).collect();
    sort::by_key(&mut order, |&point| (parts[point], selection.order(parts[point], &points.list[point])));
    let firsts: Vec<_> = frames.iter().map(|frame| (stamps[frame.start], document.records[frame.start])).collect();
    let faces =
        frames.iter().map(|frame| document.records[frame.clone()].iter().flat_map(|it| face::in_record(*it)).collect());
    let recording = Recording {
        face: if people.list.len() == 1 { face::gather(faces)? } else { Default::default() },
        names: order.iter().map(|&point| points.list[point].clone()).collect(),
        times: times::seconds(&firsts, clock, &document, options, &mut notes)?,
        people: spread(&samples, people.list, &order, frames.len()),
        metres_per_unit: document.stated(keys::UNIT, metres_in),
        camera: camera(&document),
        is_tracked: document.stated(&["metricdepth"], |it| Some(it.word() == b"true")).unwrap_or(false),
        layout_hint: document.stated(&["layout"], |it| (it.word() == b"mediapipe").then_some("mediapipe")),
        notes,
    };
    Ok(ParsedJson { recording, document, selection, frames })
}

/// The time of each frame and the face's expressions, which need no body.
pub(crate) fn read_face(text: &[u8], notes: &mut Vec<Note>) -> Result<(Vec<f64>, Weights)> {
    let mut document = JsonDocument::open(text)?;
    notes.append(&mut document.notes);
    let (stamps, clock) = times::stamps(&mut document);
    let records: Vec<_> = stamps.into_iter().zip(document.records.iter().copied()).collect();
    let times = times::seconds(&records, clock, &document, &ReadOptions::default(), notes)?;
    Ok((times, face::gather(document.records.iter().map(|record| face::in_record(*record)))?))
}

/// Metres to a unit of a hand's points, if its palm is an adult's. Only its depth is used, beside its picture.
fn hand_scale(hand: &Detection) -> Result<f32> {
    /// From the wrist to the four knuckles, in all.
    const PALM: f32 = 0.36;
    let at = |point: usize| hand.points.get(point).map_or(Ok(Vec3::NAN), |point| numbers(&point.1).map(|it| it.0));
    let lengths = [5, 9, 13, 17].into_iter().map(|knuckle| Ok(at(knuckle)?.distance(at(0)?)));
    Ok(PALM / lengths.sum::<Result<f32>>()?)
}

fn numbers(point: &JsonPoint) -> Result<(Vec3, f32)> {
    let mut position = Vec3::NAN.with_z(0.0);
    for (axis, value) in point.axes.iter().enumerate() {
        let Some(value) = value else { continue };
        let number = value.number().filter(|number| !number.is_finite() || number.abs() <= number::LARGEST);
        position[axis] = number.ok_or_else(|| {
            let cause = format!("{} is not a usable coordinate", quoted(value.word()));
            value.locate(FormatError::malformed(cause, "correct it, or write null for a point that is missing"))
        })? as f32;
    }
    let confidence = point.confidence.and_then(confidence_of).map(|it| it as f32).filter(|it| it.is_finite());
    Ok((if position.is_finite() { position } else { Vec3::NAN }, confidence.unwrap_or(f32::NAN)))
}

fn check_size(frames: usize, points: usize, people: usize) -> Result<()> {
    check_limit("frames", frames, limits::FRAMES)?;
    check_limit("points", points, limits::JOINTS)?;
    check_limit("points in all", frames.saturating_mul(points).saturating_mul(people), limits::SAMPLES)
}

fn spread(samples: &[Observation], ids: Vec<String>, order: &[usize], frames: usize) -> Vec<Person> {
    let mut places = vec![0; order.len()];
    order.iter().enumerate().for_each(|(place, &point)| places[point] = place);
    let (size, has_confidence) = (frames * order.len(), samples.iter().any(|sample| !sample.confidence.is_nan()));
    let has_picture = samples.iter().any(|sample| sample.picture.is_finite());
    let person =
        |id| Person { picture: has_picture.then(|| vec![Vec3::NAN; size]), ..Person::absent(id, size, has_confidence) };
    let mut people: Vec<Person> = ids.into_iter().map(person).collect();
    for sample in samples {
        let person = &mut people[sample.person as usize];
        let place = sample.frame as usize * order.len() + places[sample.point as usize];
        person.positions[place] = sample.position;
        if let Some(picture) = &mut person.picture {
            picture[place] = sample.picture;
        }
        if let Some(confidence) = &mut person.confidence {
            confidence[place] = sample.confidence;
        }
    }
    people
}

fn camera(document: &JsonDocument) -> Camera {
    let within =
        |names, range: RangeInclusive<f64>| document.stated(names, |it| it.finite().filter(|it| range.contains(it)));
    let size = within(keys::WIDTH, 16.0..=65536.0).zip(within(keys::HEIGHT, 16.0..=65536.0));
    Camera {
        size: size.map(|(width, height)| [width as u32, height as u32]),
        fov: within(keys::FOV, 5.0..=150.0).map(|degrees| degrees.to_radians() as f32),
    }
}

fn metres_in(unit: Json) -> Option<f32> {
    match unit.string().to_lowercase().replace("meter", "metre").trim_end_matches('s') {
        "m" | "metre" => Some(1.0),
        "cm" | "centimetre" => Some(0.01),
        "mm" | "millimetre" => Some(0.001),
        _ => None,
    }
}
