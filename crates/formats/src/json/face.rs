//! Expressions, as MediaPipe's tasks give them or by name, under any key that mentions blendshapes.

use posewright_core::{Weights, limits};

use super::value::{Json, letters, unescaped};
use crate::{Result, check_limit};

/// The expressions of the first face in a record.
pub(super) fn in_record(record: Json) -> Vec<(String, f32)> {
    let is_named = |member: &Json| letters(member.key).map(char::from).collect::<String>().contains("blendshape");
    let mut holder = record.children().find(is_named);
    while let Some(value) = holder {
        let weight = |entry: Json| match entry.member(&["categoryname", "name", "label"]) {
            Some(name) => Some((name.string(), entry.member(&["score", "value", "weight"])?.finite()? as f32)),
            None => Some((unescaped(entry.key), entry.finite()? as f32)).filter(|_| value.is_object()),
        };
        holder = value.member(&["categories", "classification"]);
        if holder.is_none() {
            let weights: Vec<_> = value.children().filter_map(weight).filter(|it| it.0 != "_neutral").collect();
            if !weights.is_empty() {
                return weights;
            }
            holder = value.children().find(|child| !child.is_scalar());
        }
    }
    Vec::new()
}

/// Each expression in all the `frames`.
pub(crate) fn gather(frames: impl ExactSizeIterator<Item = Vec<(String, f32)>>) -> Result<Weights> {
    let (count, mut weights) = (frames.len(), Weights::new());
    for (frame, face) in frames.enumerate() {
        for (name, weight) in face.into_iter().filter(|(_, weight)| weight.is_finite()) {
            weights.entry(name).or_insert_with(|| vec![f32::NAN; count])[frame] = weight;
            check_limit("expressions", weights.len(), limits::EXPRESSIONS)?;
        }
    }
    Ok(weights)
}
