//! The same document again, with repaired coordinates and the state of each point.

use std::collections::{HashMap, HashSet};

use posewright_core::{JointState, sort};

use super::edit::{Edits, Insertion, count_person};
use super::point::JsonPoint;
use super::read::{ParsedJson, parse};
use super::selection::Detection;
use super::sets;
use super::value::Json;
use crate::recording::Replacement;
use crate::{ReadOptions, Restored, Result};

/// The lists of states for the body and the hands, where the points are not objects that can hold their own.
const STATE_LISTS: [&str; 3] = ["joint_states", "left_hand_states", "right_hand_states"];

struct JsonRewriter<'a> {
    parsed: &'a ParsedJson<'a>,
    replacement: Replacement<'a>,
    places: HashMap<&'a str, usize>,
    /// For each person and part, the fullest detection and its record: the model for points that a frame lacks.
    models: HashMap<(String, usize), (Json<'a>, Detection<'a>)>,
}

pub(crate) fn rewrite(text: &[u8], options: &ReadOptions, restored: &Restored) -> Result<Vec<u8>> {
    let parsed = parse(text, options)?;
    let ParsedJson { recording, document, selection, frames } = &parsed;
    let mut writer = JsonRewriter {
        parsed: &parsed,
        replacement: Replacement::new(recording, options, restored)?,
        places: recording.names.iter().enumerate().map(|(place, name)| (name.as_str(), place)).collect(),
        models: HashMap::new(),
    };
    for &record in &document.records {
        for detection in selection.detections(record)? {
            let key = (detection.person.clone(), detection.part);
            if writer.models.get(&key).is_none_or(|(_, model)| model.points.len() < detection.points.len()) {
                writer.models.insert(key, (record, detection));
            }
        }
    }

    let mut records: Vec<(usize, Json)> = Vec::new();
    for (frame, range) in frames.iter().enumerate() {
        records.extend(document.records[range.clone()].iter().map(|&record| (frame, record)));
    }
    sort::by_key(&mut records, |(_, record)| record.start);
    // Frames that are bare lists have no place for states, so those go into the object around them.
    let is_bare = |(_, model): &(Json, Detection)| model.owner.object.is_none() && !holds_own_states(model);
    let holder = document.around.iter().rfind(|it| it.is_object() && it.is_whole && records[0].1.key.is_empty());
    let mut outer = Edits::default();
    if let Some(holder) = holder.filter(|_| writer.models.values().any(is_bare)) {
        let states =
            |frame| (0..recording.names.len()).map(|point| writer.replacement.state(frame, point).name()).collect();
        let all: Vec<Vec<&str>> = (0..frames.len()).map(states).collect();
        outer.set(*holder, STATE_LISTS[0], &serde_json::json!(all).to_string());
    }

    let (mut out, mut at) = (Vec::with_capacity(text.len()), 0);
    for (frame, record) in records {
        outer.write(text, at, record.start, &mut out);
        writer.edits(frame, record)?.write(text, record.start, record.end, &mut out);
        at = record.end;
    }
    // Of a cut file, what is whole is kept and the rest is closed.
    let open: Vec<&Json> = document.around.iter().rev().filter(|value| !value.is_whole).collect();
    let last_whole = open.first().and_then(|open| open.children().filter(|child| child.is_whole).last());
    let end = if document.is_cut { last_whole.map_or(at, |last| last.end.max(at)) } else { text.len() };
    outer.write(text, at, end, &mut out);
    out.extend(open.iter().map(|open| if open.is_list() { b']' } else { b'}' }));
    out.extend(document.is_cut.then_some(b'\n'));
    Ok(out)
}

impl JsonRewriter<'_> {
    fn edits(&self, frame: usize, record: Json) -> Result<Edits> {
        let ParsedJson { recording, selection, frames, .. } = self.parsed;
        let person = &recording.people[self.replacement.person(frame)].id;
        let (detections, mut edits) = (selection.detections(record)?, Edits::default());
        for part in 0..STATE_LISTS.len() {
            let Some((model_record, model)) = self.models.get(&(person.clone(), part)) else { continue };
            let can_fill = frames[frame].len() == 1 && sets::row(*model_record).is_none();
            let own = |part| detections.iter().find(|detection| detection.part == part && detection.person == *person);
            let mut added = Insertion::default();
            if let Some(detection) = own(part) {
                self.update(frame, detection, can_fill.then_some(model), &mut edits);
            // A hand is added only beside a body that the frame had, which gives it a place.
            } else if can_fill
                && (part == 0 || own(0).is_some())
                && self.fill(frame, model, &HashSet::new(), &mut added)
            {
                added.keep_label(model.owner.stated);
                if let Some((object, list)) = model.owner.object.zip(self.state_list(frame, model)) {
                    added.members.insert(object.start, (list_key(model).into(), list));
                }
                if part == 0 {
                    count_person(record, detections.iter().filter(|it| it.part == 0).count(), &mut edits);
                }
                added.onto(record, *model_record, &mut edits);
            }
        }
        Ok(edits)
    }

    fn update(&self, frame: usize, detection: &Detection, model: Option<&Detection>, edits: &mut Edits) {
        for (name, point) in &detection.points {
            let place = self.places[name.as_str()];
            for (axis, text) in self.coordinates(frame, place, point) {
                edits.replace(axis, text);
            }
            if let Some(object) = point.object {
                edits.set(object, state_key(object), &self.state(frame, place));
                if let Some(position) = self
                    .replacement
                    .position(frame, place)
                    .filter(|_| point.axes[2].is_none() && !self.replacement.is_flat())
                {
                    edits.set(object, "z", &position.z.to_string());
                }
            }
        }
        let (mut added, present) =
            (Insertion::default(), detection.points.iter().map(|(name, _)| name.as_str()).collect());
        let model = model.filter(|model| self.fill(frame, model, &present, &mut added));
        if let Some(model) = model {
            added.onto(detection.value, model.value, edits);
        }
        if let Some((object, list)) = detection.owner.object.zip(self.state_list(frame, model.unwrap_or(detection))) {
            edits.set(object, list_key(detection), &list);
        }
    }

    /// Adds the model's points that are not `present`, with no confidence. Says whether there were any.
    fn fill(&self, frame: usize, model: &Detection, present: &HashSet<&str>, added: &mut Insertion) -> bool {
        let before = added.scalars.len();
        for (name, point) in model.points.iter().filter(|(name, _)| !present.contains(name.as_str())) {
            let place = self.places[name.as_str()];
            if self.replacement.position(frame, place).is_none() {
                continue;
            }
            added.scalars.extend(self.coordinates(frame, place, point).map(|(axis, text)| (axis.start, text.into())));
            added.scalars.extend(point.confidence.map(|confidence| (confidence.start, b"0".into())));
            added.keep_label(point.label);
            if let Some(object) = point.object {
                added.members.insert(object.start, (state_key(object).into(), self.state(frame, place)));
            }
        }
        added.scalars.len() > before
    }

    fn coordinates<'a>(
        &self,
        frame: usize,
        place: usize,
        point: &JsonPoint<'a>,
    ) -> impl Iterator<Item = (Json<'a>, String)> {
        let numbers = self.replacement.position(frame, place).into_iter().flat_map(|position| position.to_array());
        point.axes.into_iter().zip(numbers).filter_map(|(axis, number)| {
            Some((axis?, if axis?.is_string() { format!("\"{number:?}\"") } else { format!("{number:?}") }))
        })
    }

    fn state(&self, frame: usize, place: usize) -> String {
        format!("\"{}\"", self.replacement.state(frame, place).name())
    }

    /// The states as a list beside a list of points, or as an object beside named ones.
    fn state_list(&self, frame: usize, detection: &Detection) -> Option<String> {
        if holds_own_states(detection) {
            return None;
        }
        let mut states = Vec::new();
        for (name, point) in &detection.points {
            let state = self.state(frame, self.places[name.as_str()]);
            if detection.value.is_list() {
                states.resize(point.place, "null".into());
                states.push(state);
            } else {
                states.push(format!("{}: {state}", serde_json::json!(name)));
            }
        }
        let states = states.join(", ");
        Some(if detection.value.is_list() { format!("[{states}]") } else { format!("{{{states}}}") })
    }
}

fn holds_own_states(detection: &Detection) -> bool {
    detection.points.iter().all(|(_, point)| point.object.is_some())
}

fn list_key(detection: &Detection) -> &'static str {
    let starts = |side| detection.part > 0 && detection.points.first().is_some_and(|(name, _)| name.starts_with(side));
    STATE_LISTS[usize::from(starts("left")) + 2 * usize::from(starts("right"))]
}

/// A `state` that the sensor wrote is kept.
fn state_key(point: Json) -> &'static str {
    let is_ours = |state: Json| JointState::ALL.iter().any(|ours| ours.name().as_bytes() == state.word());
    if point.member(&["state"]).is_none_or(is_ours) { "state" } else { "repair_state" }
}
