//! One of a document's animations, as a clip on its skeleton.

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use glam::{Vec3, Vec4};
use posewright_core::{Clip, Note, Skeleton};
use serde_json::Value;

use super::accessor::Accessors;
use super::container::{damaged, item, list, whole};
use super::curve::{Curve, Interpolation, Property};
use super::scale::Baking;
use super::source::Source;
use super::{timing, vrm};
use crate::{FormatError, ReadOptions, joints};

/// Even keys at this rate in hertz, or faster, were baked frame by frame. Slower ones are poses to move between.
const SLOWEST_BAKED: f64 = 9.5;
/// The same for splines and steps, whose shape between the keys would be lost.
const SLOWEST_SHAPED: f64 = 23.0;

/// The node and the property that a channel drives, if it drives a transform.
pub(super) fn target(channel: &Value) -> Option<(usize, Property)> {
    let target = &channel["target"];
    let (node, path) = match target["extensions"]["KHR_animation_pointer"]["pointer"].as_str() {
        Some(pointer) => {
            let (node, path) = pointer.strip_prefix("/nodes/")?.split_once('/')?;
            (node.parse().ok()?, path)
        }
        None => (whole(&target["node"])?, target["path"].as_str()?),
    };
    match path {
        "translation" => Some((node, Property::Translation)),
        "rotation" => Some((node, Property::Rotation)),
        "scale" => Some((node, Property::Scale)),
        _ => None,
    }
}

/// Samples `animation`. One that drives no joint gives the rest pose.
pub(super) fn clip(
    source: &Source,
    skeleton: Skeleton,
    animation: &Value,
    options: &ReadOptions,
    notes: &mut Vec<Note>,
) -> Result<Clip, FormatError> {
    let mut reader = Reader { accessors: Accessors::new(&source.json, &source.buffers), times: BTreeMap::new() };
    let (joint_of, controls) = (source.joints_by_node(), vrm::control_nodes(&source.json));
    let (mut curves, mut driven, mut has_face) = (Vec::new(), HashSet::new(), false);
    for channel in list(&animation["channels"]) {
        has_face |= channel["target"]["path"] == "weights";
        let Some((node, property)) = target(channel) else { continue };
        has_face |= controls.contains(&node);
        let joint = joint_of[item(&source.json, "nodes", &node.into())?.0];
        if let Some(joint) = joint.filter(|&joint| driven.insert((joint, property as u8))) {
            curves.push((joint, reader.curve(item(animation, "samplers", &channel["sampler"])?.1, property)?));
        }
    }
    if has_face {
        notes.push(Note::warning("the clip's curves for morphs, expressions and gaze are not read"));
    }
    if curves.is_empty() && !animation.is_null() {
        notes.push(Note::warning("the clip moves no joint, so the rest pose is read as one frame"));
    }

    let is_ours = source.json["asset"]["generator"].as_str().is_some_and(|name| name.starts_with("Posewright"));
    let slowest = match curves.iter().all(|(_, curve)| curve.is_straight()) {
        true if is_ours => 0.0,
        true => SLOWEST_BAKED,
        false => SLOWEST_SHAPED,
    };
    let keys: Vec<&[f32]> = reader.times.values().map(|times| &times[..]).collect();
    let frames = timing::frames(&keys, slowest, options, notes);
    joints::check_size(source.nodes.len(), frames.count)?;

    let (mut nodes, mut baking) = (source.rest.clone(), Baking::new(&source.parents, source.unit));
    let mut poses = Vec::with_capacity(frames.count * nodes.len());
    for frame in 0..frames.count {
        for (joint, curve) in &curves {
            curve.apply(frames.start + frame as f64 * frames.step, frames.slack, &mut nodes[*joint]);
        }
        poses.extend(nodes.iter().enumerate().map(|(joint, node)| baking.bake(joint, node)));
    }
    Clip::new(skeleton, frames.step, poses).map_err(FormatError::invalid)
}

struct Reader<'a> {
    accessors: Accessors<'a>,
    /// The key times that have been read, by accessor.
    times: BTreeMap<Option<usize>, Rc<[f32]>>,
}

impl Reader<'_> {
    fn curve(&mut self, sampler: &Value, property: Property) -> Result<Curve, FormatError> {
        let (interpolation, per_key) = match sampler["interpolation"].as_str() {
            None | Some("LINEAR") => (Interpolation::Linear, 1),
            Some("STEP") => (Interpolation::Step, 1),
            Some("CUBICSPLINE") => (Interpolation::CubicSpline, 3),
            Some(_) => return Err(damaged(format!("{} is not an interpolation of glTF", sampler["interpolation"]))),
        };
        let (times, output) = (self.times(&sampler["input"])?, &sampler["output"]);
        let values: Vec<Vec4> = match property {
            Property::Rotation => self.accessors.floats(output)?.into_iter().map(Vec4::from_array).collect(),
            _ => self.accessors.floats(output)?.into_iter().map(|value| Vec3::from_array(value).extend(0.0)).collect(),
        };
        if values.len() != times.len() * per_key {
            return Err(damaged(format!("accessor {output} has {} values for {} keys", values.len(), times.len())));
        }
        Ok(Curve { property, interpolation, times, values })
    }

    fn times(&mut self, input: &Value) -> Result<Rc<[f32]>, FormatError> {
        if let Some(times) = self.times.get(&whole(input)) {
            return Ok(times.clone());
        }
        let times: Rc<[f32]> = self.accessors.floats::<1>(input)?.into_flattened().into();
        if times.is_empty() || !times.is_sorted() {
            return Err(damaged(format!("the key times in accessor {input} are missing or run backwards")));
        }
        self.times.insert(whole(input), times.clone());
        Ok(times)
    }
}
