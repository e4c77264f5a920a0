//! What a clip carries that glTF has no place for, in its animation's `extras`.

use std::ops::Range;

use posewright_core::{Clip, Contacts, Note, Property, Spans};
use serde_json::{Map, Value, json};

use super::container::{list, whole};

pub(crate) const KEY: &str = "posewright";
const VERSION: usize = 1;
/// In the order of [`Contacts::feet`].
const FEET: [[&str; 2]; 2] = [["leftHeel", "leftToe"], ["rightHeel", "rightToe"]];

/// What goes under [`KEY`] for `clip`, if anything does. `with_weights` is for weights that no channel gives back.
pub(crate) fn of_clip(clip: &Clip, with_weights: bool) -> Option<Value> {
    let pairs = |spans: &Spans| spans.ranges().iter().map(|span| json!([span.start, span.end])).collect::<Value>();
    let mut own = Map::new();
    if let Some(contacts) = clip.contacts() {
        let parts = FEET.as_flattened().iter().zip(contacts.feet.as_flattened());
        own.insert("contacts".into(), parts.map(|(&name, spans)| (name, pairs(spans))).collect());
    }
    if !clip.invented().is_empty() {
        let name = |joint: usize| clip.skeleton().joints()[joint].name.as_str();
        own.insert(
            "invented".into(),
            clip.invented().iter().map(|(&joint, spans)| (name(joint), pairs(spans))).collect(),
        );
    }
    if with_weights {
        // Four decimals are finer than a morph can show, and a third as long.
        let rounded =
            |values: &[f32]| values.iter().map(|&value| (f64::from(value) * 1e4).round() / 1e4).collect::<Value>();
        own.insert("weights".into(), clip.weights().map(|(name, values)| (name, rounded(values))).collect());
    }
    own.extend(clip.is_loop().then(|| ("loop".into(), true.into())));
    if own.is_empty() {
        return None;
    }
    own.extend([("version".into(), VERSION.into()), ("frames".into(), clip.frame_count().into())]);
    Some(own.into())
}

/// `clip` with what was stored under [`KEY`], unless another program has changed its frames since.
pub(crate) fn restore(mut clip: Clip, own: Option<&Value>, notes: &mut Vec<Note>) -> Clip {
    let Some(own) = own else { return clip };
    if (whole(&own["version"]), whole(&own["frames"])) != (Some(VERSION), Some(clip.frame_count())) {
        notes.push(Note::warning(
            "the clip's stored contacts and marks are for other frames or a later version, and are left out",
        ));
        return clip;
    }
    let span = |pair: &Value| -> Option<Range<usize>> { Some(whole(&pair[0])?..whole(&pair[1])?) };
    let spans = |pairs: &Value| list(pairs).iter().filter_map(span).collect::<Spans>();
    let members = |key: &str| own[key].as_object().into_iter().flatten();

    if own.get("weights").is_some() {
        let mut curves = clip.curves().clone();
        curves.retain(|property, _| !matches!(property, Property::Weight(_)));
        let numbers =
            |values: &Value| list(values).iter().map(|value| value.as_f64().unwrap_or(f64::NAN) as f32).collect();
        curves.extend(members("weights").map(|(name, values)| (Property::Weight(name.clone()), numbers(values))));
        // Damaged ones leave those that the channels gave.
        clip = clip.clone().with_curves(curves).unwrap_or(clip);
    }
    let contacts = own.get("contacts").map(|feet| Contacts::from_fn(|foot, part| spans(&feet[FEET[foot][part]])));
    let invented = members("invented").filter_map(|(name, pairs)| Some((clip.skeleton().find(name)?, spans(pairs))));
    let invented: Vec<(usize, Spans)> = invented.collect();
    clip.with_contacts(contacts).with_invented(invented)
}
