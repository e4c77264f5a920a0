//! The same document again, with repaired coordinates and the state of each point.

use std::collections::{HashMap, HashSet};

use posewright_core::JointState;

use super::edit::{Edits, Graft, count_person};
use super::plan::Sighting;
use super::point::Point;
use super::read::{Parsed, parse};
use super::sets;
use super::value::Value;
use crate::recording::Replacement;
use crate::{ReadOptions, Restored, Result, sort};

/// The lists of states for the body and the hands, where the points are not objects that can hold their own.
const STATE_LISTS: [&str; 3] = ["joint_states", "left_hand_states", "right_hand_states"];

struct Writer<'a> {
    parsed: &'a Parsed<'a>,
    replacement: Replacement<'a>,
    places: HashMap<&'a str, usize>,
    /// For each person and part, the fullest sighting and its record: the model for points that a frame lacks.
    models: HashMap<(String, usize), (Value<'a>, Sighting<'a>)>,
}

pub(crate) fn rewrite(text: &[u8], options: &ReadOptions, restored: &Restored) -> Result<Vec<u8>> {
    let parsed = parse(text, options)?;
    let Parsed { recording, document, plan, frames } = &parsed;
    let mut writer = Writer {
        parsed: &parsed,
        replacement: Replacement::new(recording, options, restored)?,
        places: recording.names.iter().enumerate().map(|(place, name)| (name.as_str(), place)).collect(),
        models: HashMap::new(),
    };
    for &record in &document.records {
        for sighting in plan.sightings(record)? {
            let key = (sighting.person.clone(), sighting.part);
            if writer.models.get(&key).is_none_or(|(_, model)| model.points.len() < sighting.points.len()) {
                writer.models.insert(key, (record, sighting));
            }
        }
    }

    let mut records: Vec<(usize, Value)> = Vec::new();
    for (frame, range) in frames.iter().enumerate() {
        records.extend(document.records[range.clone()].iter().map(|&record| (frame, record)));
    }
    sort::by_key(&mut records, |(_, record)| record.start);
    // Frames that are bare lists have no place for states, so those go into the object around them.
    let is_bare = |(_, model): &(Value, Sighting)| model.owner.object.is_none() && !holds_own_states(model);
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
    let open: Vec<&Value> = document.around.iter().rev().filter(|value| !value.is_whole).collect();
    let last_whole = open.first().and_then(|open| open.children().filter(|child| child.is_whole).last());
    let end = if document.is_cut { last_whole.map_or(at, |last| last.end.max(at)) } else { text.len() };
    outer.write(text, at, end, &mut out);
    out.extend(open.iter().map(|open| if open.is_list() { b']' } else { b'}' }));
    out.extend(document.is_cut.then_some(b'\n'));
    Ok(out)
}

impl Writer<'_> {
    fn edits(&self, frame: usize, record: Value) -> Result<Edits> {
        let Parsed { recording, plan, frames, .. } = self.parsed;
        let person = &recording.people[self.replacement.person(frame)].id;
        let (sightings, mut edits) = (plan.sightings(record)?, Edits::default());
        for part in 0..STATE_LISTS.len() {
            let Some((model_record, model)) = self.models.get(&(person.clone(), part)) else { continue };
            let can_fill = frames[frame].len() == 1 && sets::row(*model_record).is_none();
            let own = |part| sightings.iter().find(|sighting| sighting.part == part && sighting.person == *person);
            let mut graft = Graft::default();
            if let Some(sighting) = own(part) {
                self.update(frame, sighting, can_fill.then_some(model), &mut edits);
            // A hand is added only beside a body that the frame had, which gives it a place.
            } else if can_fill
                && (part == 0 || own(0).is_some())
                && self.fill(frame, model, &HashSet::new(), &mut graft)
            {
                graft.keep_label(model.owner.stated);
                if let Some((object, list)) = model.owner.object.zip(self.state_list(frame, model)) {
                    graft.members.insert(object.start, (list_key(model).into(), list));
                }
                if part == 0 {
                    count_person(record, sightings.iter().filter(|it| it.part == 0).count(), &mut edits);
                }
                graft.onto(record, *model_record, &mut edits);
            }
        }
        Ok(edits)
    }

    fn update(&self, frame: usize, sighting: &Sighting, model: Option<&Sighting>, edits: &mut Edits) {
        for (name, point) in &sighting.points {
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
        let (mut graft, present) = (Graft::default(), sighting.points.iter().map(|(name, _)| name.as_str()).collect());
        let model = model.filter(|model| self.fill(frame, model, &present, &mut graft));
        if let Some(model) = model {
            graft.onto(sighting.value, model.value, edits);
        }
        if let Some((object, list)) = sighting.owner.object.zip(self.state_list(frame, model.unwrap_or(sighting))) {
            edits.set(object, list_key(sighting), &list);
        }
    }

    /// Adds the model's points that are not `present`, with no confidence. Says whether there were any.
    fn fill(&self, frame: usize, model: &Sighting, present: &HashSet<&str>, graft: &mut Graft) -> bool {
        let before = graft.scalars.len();
        for (name, point) in model.points.iter().filter(|(name, _)| !present.contains(name.as_str())) {
            let place = self.places[name.as_str()];
            if self.replacement.position(frame, place).is_none() {
                continue;
            }
            graft.scalars.extend(self.coordinates(frame, place, point).map(|(axis, text)| (axis.start, text.into())));
            graft.scalars.extend(point.confidence.map(|confidence| (confidence.start, b"0".into())));
            graft.keep_label(point.label);
            if let Some(object) = point.object {
                graft.members.insert(object.start, (state_key(object).into(), self.state(frame, place)));
            }
        }
        graft.scalars.len() > before
    }

    fn coordinates<'a>(
        &self,
        frame: usize,
        place: usize,
        point: &Point<'a>,
    ) -> impl Iterator<Item = (Value<'a>, String)> {
        let numbers = self.replacement.position(frame, place).into_iter().flat_map(|position| position.to_array());
        point.axes.into_iter().zip(numbers).filter_map(|(axis, number)| {
            Some((axis?, if axis?.is_string() { format!("\"{number:?}\"") } else { format!("{number:?}") }))
        })
    }

    fn state(&self, frame: usize, place: usize) -> String {
        format!("\"{}\"", self.replacement.state(frame, place).name())
    }

    /// The states as a list beside a list of points, or as an object beside named ones.
    fn state_list(&self, frame: usize, sighting: &Sighting) -> Option<String> {
        if holds_own_states(sighting) {
            return None;
        }
        let mut states = Vec::new();
        for (name, point) in &sighting.points {
            let state = self.state(frame, self.places[name.as_str()]);
            if sighting.value.is_list() {
                states.resize(point.place, "null".into());
                states.push(state);
            } else {
                states.push(format!("{}: {state}", serde_json::json!(name)));
            }
        }
        let states = states.join(", ");
        Some(if sighting.value.is_list() { format!("[{states}]") } else { format!("{{{states}}}") })
    }
}

fn holds_own_states(sighting: &Sighting) -> bool {
    sighting.points.iter().all(|(_, point)| point.object.is_some())
}

fn list_key(sighting: &Sighting) -> &'static str {
    let starts = |side| sighting.part > 0 && sighting.points.first().is_some_and(|(name, _)| name.starts_with(side));
    STATE_LISTS[usize::from(starts("left")) + 2 * usize::from(starts("right"))]
}

/// A `state` that the sensor wrote is kept.
fn state_key(point: Value) -> &'static str {
    let is_ours = |state: Value| JointState::ALL.iter().any(|ours| ours.name().as_bytes() == state.word());
    if point.member(&["state"]).is_none_or(is_ours) { "state" } else { "repair_state" }
}
