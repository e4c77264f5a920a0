//! Changes to JSON text that leave the rest of it as it was.

use std::collections::BTreeMap;

use super::keys;
use super::value::Json;
use crate::text::splice;

/// Text to put in place of spans, by their start and end.
#[derive(Default)]
pub(super) struct Edits(BTreeMap<(usize, usize), Vec<u8>>);

impl Edits {
    pub fn replace(&mut self, value: Json, text: impl Into<Vec<u8>>) {
        self.0.insert((value.start, value.end), text.into());
    }

    /// Adds an item to the end of a list, or a `"key": value` to the end of an object.
    pub fn append(&mut self, container: Json, text: &[u8]) {
        let last = container.children().last();
        let at = last.map_or(container.start + 1, |last| last.end);
        let added = self.0.entry((at, at)).or_default();
        if last.is_some() || !added.is_empty() {
            added.extend_from_slice(b", ");
        }
        added.extend_from_slice(text);
    }

    /// Gives an object's member a value, whether or not it has that member.
    pub fn set(&mut self, object: Json, key: &str, text: &str) {
        match object.children().find(|member| member.key == key.as_bytes()) {
            Some(member) => self.replace(member, text),
            None => self.append(object, &member(key.as_bytes(), text.as_bytes())),
        }
    }

    /// Appends `text` from `from` to `to`, edited.
    pub fn write(&self, text: &[u8], from: usize, to: usize, out: &mut Vec<u8>) {
        let edits = self.0.range((from, from)..=(to, to)).map(|(&(start, end), new)| (start..end, new));
        splice(text, from..to, edits, out);
    }
}

fn member(key: &[u8], value: &[u8]) -> Vec<u8> {
    [b"\"", key, b"\": ", value].concat()
}

/// New points, laid out as those of another record. Whatever else that record holds is left behind.
#[derive(Default)]
pub(super) struct Insertion {
    /// New text for the model's scalars, by their start.
    pub scalars: BTreeMap<usize, Vec<u8>>,
    /// The starts of those that name a point or a person.
    pub labels: Vec<usize>,
    /// New members for the model's objects, by their start.
    pub members: BTreeMap<usize, (String, String)>,
}

impl Insertion {
    pub fn keep_label(&mut self, label: Option<Json>) {
        if let Some(label) = label {
            self.scalars.insert(label.start, label.raw().into());
            self.labels.push(label.start);
        }
    }

    fn touches(&self, model: Json) -> bool {
        self.scalars.range(model.start..model.end).next().is_some()
    }

    fn render(&self, model: Json) -> Vec<u8> {
        if model.is_scalar() {
            return self.scalars.get(&model.start).cloned().unwrap_or(b"null".into());
        }
        let children = model.children();
        if model.is_list() {
            // Places in a list name points, so those before the last new one are kept.
            let is_row = children.clone().all(Json::is_scalar);
            let has_labels = children.clone().any(|item| self.touches(item) && self.label(item).is_some());
            let count = children.clone().enumerate().filter(|(_, item)| is_row || self.touches(*item)).last();
            let items = children.take(count.map_or(0, |(last, _)| last + 1));
            let items = items.filter(|item| is_row || !has_labels || self.touches(*item));
            let items = items.map(|item| if self.touches(item) { self.render(item) } else { b"null".into() });
            return [b"[", &*items.collect::<Vec<_>>().join(&b", "[..]), b"]"].concat();
        }
        let mut members: Vec<_> =
            children.filter(|it| self.touches(*it)).map(|it| member(it.key, &self.render(it))).collect();
        members.extend(self.members.get(&model.start).map(|(key, text)| member(key.as_bytes(), text.as_bytes())));
        [b"{", &*members.join(&b", "[..]), b"}"].concat()
    }

    fn label<'a>(&self, model: Json<'a>) -> Option<Json<'a>> {
        model.children().find(|child| self.labels.contains(&child.start))
    }

    /// Adds to `value` what the insertion has under `model`, which stands in the same place of its record.
    pub fn onto(&self, value: Json, model: Json, edits: &mut Edits) {
        if model.is_scalar() || value.is_list() != model.is_list() || value.children().next().is_none() {
            return edits.replace(value, self.render(model));
        }
        let own: Vec<Json> = value.children().collect();
        let mut count = own.len();
        for (place, child) in model.children().enumerate().filter(|(_, child)| self.touches(*child)) {
            let label = self.label(child);
            let is_namesake = |item: &&Json, label: Json| {
                item.children().find(|it| it.key == label.key).is_some_and(|it| it.word() == label.word())
            };
            let twin = match label {
                _ if model.is_object() => own.iter().find(|member| member.key == child.key),
                Some(label) => own.iter().find(|item| is_namesake(item, label)),
                None => own.get(place),
            };
            match twin {
                Some(twin) if child.is_scalar() && twin.finite().is_some() => {}
                Some(twin) => self.onto(*twin, child, edits),
                None if model.is_object() => edits.append(value, &member(child.key, &self.render(child))),
                None => {
                    (count..place).filter(|_| label.is_none()).for_each(|_| edits.append(value, b"null"));
                    edits.append(value, &self.render(child));
                    count = place + 1;
                }
            }
        }
        if let Some((key, text)) = self.members.get(&model.start) {
            edits.set(value, key, text);
        }
    }
}

/// Counts one more person in a frame that says how many it has.
pub(super) fn count_person(record: Json, others: usize, edits: &mut Edits) {
    if let Some(count) = record.member(keys::PEOPLE_COUNT).filter(|count| count.finite() == Some(others as f64)) {
        edits.replace(count, (others + 1).to_string());
    }
}
