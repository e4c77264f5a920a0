//! What TRC and C3D share: the names of units, and labels that start with their subject's name.

use std::collections::{HashMap, HashSet};

use glam::Vec3;
use posewright_core::Note;

use crate::numbering::Numbering;
use crate::recording::{Person, Recording, Replacement};
use crate::text::quoted;
use crate::{Result, joints};

/// The length of a named unit, in metres.
pub(crate) fn metres_per_unit(name: &str, notes: &mut Vec<Note>) -> Option<f32> {
    match name.to_ascii_lowercase().trim_end_matches(['s', '.']) {
        "mm" | "millimeter" | "millimetre" => Some(0.001),
        "cm" | "centimeter" | "centimetre" => Some(0.01),
        "dm" => Some(0.1),
        "m" | "meter" | "metre" => Some(1.0),
        "in" | "inch" | "inche" => Some(0.0254),
        "ft" | "foot" | "feet" => Some(0.3048),
        "" => None,
        _ => {
            notes.push(Note::warning(format!("the unit {} is not known, so it is not used", quoted(name))));
            None
        }
    }
}

/// A file's markers, sorted among the people who wear them.
pub(crate) struct Subjects {
    names: Vec<String>,
    /// Each person's name, and for each of `names` the file's marker.
    people: Vec<(String, Vec<Option<usize>>)>,
}

impl Subjects {
    /// `labels` pairs each marker's place in the file with its label. A subject is named before a colon, or by one of
    /// `prefixes`. Props and markers of no subject go with every person, under their whole labels.
    pub(crate) fn new(labels: &[(usize, String)], prefixes: &[String], frames: usize) -> Result<Self> {
        let named = |(marker, label): &(usize, String)| match label.is_empty() {
            true => marker.to_string(),
            false => label.clone(),
        };
        let mut unique: Vec<String> = labels.iter().map(named).collect();
        joints::make_unique(&mut unique, &|_| false);
        let parts: Vec<Option<(&str, &str)>> = unique.iter().map(|label| split(label, prefixes)).collect();
        let ids = people(&parts);

        let (mut names, mut worn) = (Numbering::default(), Vec::new());
        for ((label, part), &(marker, _)) in unique.iter().zip(&parts).zip(labels) {
            let owned = part.and_then(|(id, name)| Some((ids.iter().position(|&other| other == id)?, name)));
            let name = owned.map_or(label.as_str(), |(_, name)| name);
            worn.push((owned.map(|(person, _)| person), names.place(&(name, owned.is_some())), marker));
        }
        let names: Vec<String> = names.list.iter().map(|&(name, _)| name.into()).collect();
        joints::check_size(names.len() * ids.len().max(1), frames)?;
        let person = |index: usize| {
            let mut markers = vec![None; names.len()];
            for &(_, place, marker) in worn.iter().filter(|(owner, ..)| owner.is_none_or(|owner| owner == index)) {
                markers[place] = Some(marker);
            }
            (ids.get(index).unwrap_or(&"1").to_string(), markers)
        };
        let people = (0..ids.len().max(1)).map(person).collect();
        Ok(Self { names, people })
    }

    /// The file's markers that have a new position in this frame, and that position.
    pub(crate) fn replaced(&self, replacement: &Replacement, frame: usize) -> impl Iterator<Item = (usize, Vec3)> {
        let markers = self.people[replacement.person(frame)].1.iter().enumerate();
        markers.filter_map(move |(point, &marker)| marker.zip(replacement.position(frame, point)))
    }

    /// The recording of `position(frame, marker)`.
    pub(crate) fn recording(
        &self,
        times: Vec<f64>,
        metres_per_unit: Option<f32>,
        notes: Vec<Note>,
        position: impl Fn(usize, usize) -> Vec3,
    ) -> Recording {
        let person = |(id, markers): &(String, Vec<Option<usize>>)| {
            let mut positions = Vec::with_capacity(times.len() * markers.len());
            for frame in 0..times.len() {
                positions.extend(markers.iter().map(|marker| marker.map_or(Vec3::NAN, |at| position(frame, at))));
            }
            Person { id: id.clone(), positions, ..Person::default() }
        };
        let people = self.people.iter().map(person).collect();
        Recording { names: self.names.clone(), times, people, metres_per_unit, notes, ..Recording::default() }
    }
}

/// The subject and the marker's own name.
fn split<'a>(label: &'a str, prefixes: &[String]) -> Option<(&'a str, &'a str)> {
    let declared = || {
        let longest = prefixes.iter().filter(|prefix| label.starts_with(*prefix)).map(String::len).max()?;
        let (prefix, name) = label.split_at(longest);
        Some((prefix.trim_end_matches(['_', '-', '.']), name))
    };
    label.rsplit_once(':').or_else(declared).filter(|(id, name)| !id.is_empty() && !name.is_empty())
}

/// The subjects that are not props. A prop has under half the markers of the largest subject, and none of its names.
fn people<'a>(parts: &[Option<(&'a str, &'a str)>]) -> Vec<&'a str> {
    let (mut ids, mut worn) = (Vec::new(), HashMap::<&str, HashSet<&str>>::new());
    for &(id, name) in parts.iter().flatten() {
        if !worn.contains_key(id) {
            ids.push(id);
        }
        worn.entry(id).or_default().insert(name);
    }
    if let Some(largest) = ids.iter().map(|id| &worn[id]).max_by_key(|names| names.len()) {
        ids.retain(|id| 2 * worn[id].len() >= largest.len() || !worn[id].is_disjoint(largest));
    }
    ids
}

/// Whether a repaired position differs from the file's by more than a change of unit and back can explain.
pub(crate) fn has_moved(old: Vec3, new: Vec3) -> bool {
    !old.abs_diff_eq(new, 4.0 * f32::EPSILON * new.abs().max_element())
}
