//! One of a document's animations, as a clip on its skeleton.

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use glam::{Quat, Vec3, Vec4};
use posewright_core::{Clip, Curves, Note, Property, Skeleton, face, scale_curves};
use serde_json::Value;

use super::accessor::Accessors;
use super::container::{damaged, item, list, whole};
use super::curve::{Curve, Interpolation, TargetPath};
use super::scale::Baking;
use super::source::GltfDocument;
use super::{extras, morphs, timing, vrm};
use crate::{ReadOptions, Result, joints};

/// Even keys at this rate in hertz, or faster, were baked frame by frame. Slower ones are poses to move between.
const SLOWEST_BAKED: f64 = 9.5;
/// The same for splines and steps, whose shape between the keys would be lost.
const SLOWEST_SHAPED: f64 = 23.0;

/// The node and the part of it that a channel drives, if it drives a transform or morph weights.
pub(super) fn target(channel: &Value) -> Option<(usize, TargetPath)> {
    let target = &channel["target"];
    let (node, path) = match target["extensions"]["KHR_animation_pointer"]["pointer"].as_str() {
        Some(pointer) => {
            let (node, path) = pointer.strip_prefix("/nodes/")?.split_once('/')?;
            (node.parse().ok()?, path)
        }
        None => (whole(&target["node"])?, target["path"].as_str()?),
    };
    match path {
        "translation" => Some((node, TargetPath::Translation)),
        "rotation" => Some((node, TargetPath::Rotation)),
        "scale" => Some((node, TargetPath::Scale)),
        "weights" => Some((node, TargetPath::Weights)),
        _ => None,
    }
}

/// Samples `animation`. One that drives no joint gives the rest pose.
pub(super) fn clip(
    source: &GltfDocument,
    skeleton: Skeleton,
    animation: &Value,
    options: &ReadOptions,
    notes: &mut Vec<Note>,
) -> Result<Clip> {
    let mut reader = ChannelReader { accessors: Accessors::new(&source.json, &source.buffers), times: BTreeMap::new() };
    let (curves, weights) = reader.channels(source, animation, notes)?;
    if curves.is_empty() && weights.is_empty() && !animation.is_null() {
        notes.push(Note::warning("the clip moves no joint, so the rest pose is read as one frame"));
    }

    let is_ours = source.json["asset"]["generator"].as_str().is_some_and(|name| name.starts_with("Posewright"))
        || animation["extras"][super::extras::KEY].is_object();
    let slowest = match curves.iter().map(|(_, curve)| curve).chain(weights.values()).all(Curve::is_straight) {
        true if is_ours => 0.0,
        true => SLOWEST_BAKED,
        false => SLOWEST_SHAPED,
    };
    let keys: Vec<&[f32]> = reader.times.values().map(|times| &times[..]).collect();
    let frames = timing::frames(&keys, slowest, options, notes);
    joints::check_size(source.nodes.len(), frames.count)?;
    joints::check_size(weights.len(), frames.count)?;

    let (mut nodes, mut baking) = (source.rest.clone(), Baking::new(&source.parents, source.unit));
    let mut poses = Vec::with_capacity(frames.count * nodes.len());
    let times = || (0..frames.count).map(|frame| frames.start + frame as f64 * frames.step);
    for time in times() {
        curves.iter().for_each(|(joint, curve)| curve.apply(time, frames.slack, &mut nodes[*joint]));
        poses.extend(nodes.iter().enumerate().map(|(joint, node)| baking.bake(joint, node)));
    }

    let mut carried = Curves::new();
    for (joint, curve) in curves.iter().filter(|(_, curve)| curve.path == TargetPath::Scale) {
        let factor = |time| curve.at(time, frames.slack).truncate() / source.rest[*joint].scale;
        let factors: Vec<Vec3> =
            times().map(factor).map(|factor| if factor.is_finite() { factor } else { Vec3::ONE }).collect();
        carried.extend(scale_curves(*joint, &factors));
    }
    for (name, curve) in weights {
        let values = times().map(|time| curve.at(time, frames.slack));
        // A VRMA's gaze is a rotation, of which each look takes its part.
        let weights: Vec<f32> = match curve.path {
            TargetPath::Rotation => {
                values.map(|turn| face::look_weight(&name, Quat::from_vec4(turn.normalize_or(Vec4::W)))).collect()
            }
            _ => values.map(|value| value.x).collect(),
        };
        if curve.path != TargetPath::Rotation || weights.iter().any(|&weight| weight > 0.0) {
            carried.insert(Property::Weight(name), weights.into());
        }
    }
    let clip = Clip::new(skeleton, frames.step, poses)?.with_curves(carried)?;
    Ok(extras::restore(clip, animation["extras"].get(extras::KEY), notes))
}

/// The curves of the joints' transforms, and those of the weights by name.
type Channels = (Vec<(usize, Curve)>, BTreeMap<String, Curve>);

struct ChannelReader<'a> {
    accessors: Accessors<'a>,
    /// The key times that have been read, by accessor.
    times: BTreeMap<Option<usize>, Rc<[f32]>>,
}

impl ChannelReader<'_> {
    fn channels(&mut self, source: &GltfDocument, animation: &Value, notes: &mut Vec<Note>) -> Result<Channels> {
        let (joint_of, vrma) = (source.joints_by_node(), &source.json["extensions"]["VRMC_vrm_animation"]);
        let (mut curves, mut weights, mut driven) = (Vec::new(), BTreeMap::new(), HashSet::new());
        for channel in list(&animation["channels"]) {
            let Some((node, path)) = target(channel).filter(|&target| driven.insert(target)) else { continue };
            let sampler = || Ok(item(animation, "samplers", &channel["sampler"])?.1);
            let expression = vrm::expressions(vrma).find(|(_, expression)| whole(&expression["node"]) == Some(node));
            if path == TargetPath::Weights {
                match sampler().and_then(|sampler| self.weights(sampler, morphs::targets_of(&source.json, node))) {
                    Ok(found) => weights.extend(found),
                    Err(error) => notes.push(Note::warning(format!("morph weights are left out: {}", error.cause()))),
                }
            } else if let Some(joint) = joint_of[item(&source.json, "nodes", &node.into())?.0] {
                curves.push((joint, self.curve(sampler()?, path)?));
            } else if let Some((name, _)) = expression.filter(|_| path == TargetPath::Translation) {
                // A VRMA keeps an expression's weight as its node's place along X.
                weights.insert(name.to_owned(), self.curve(sampler()?, path)?);
            } else if whole(&vrma["lookAt"]["node"]) == Some(node) && path == TargetPath::Rotation {
                for look in face::LOOKS {
                    weights.insert(look.to_owned(), self.curve(sampler()?, path)?);
                }
            }
        }
        Ok((curves, weights))
    }

    fn curve(&mut self, sampler: &Value, path: TargetPath) -> Result<Curve> {
        let output = &sampler["output"];
        let values: Vec<Vec4> = match path {
            TargetPath::Rotation => self.accessors.floats(output)?.into_iter().map(Vec4::from_array).collect(),
            _ => self.accessors.floats(output)?.into_iter().map(|value| Vec3::from_array(value).extend(0.0)).collect(),
        };
        let (interpolation, times) = self.keys(sampler, values.len(), 1)?;
        Ok(Curve { path, interpolation, times, values })
    }

    /// A curve for each of `targets` that leaves its weight at rest.
    fn weights(&mut self, sampler: &Value, targets: Vec<(String, f32)>) -> Result<Vec<(String, Curve)>> {
        let (all, width) = (self.accessors.floats::<1>(&sampler["output"])?.into_flattened(), targets.len());
        let (interpolation, times) = self.keys(sampler, all.len(), width)?;
        let curve = |(target, (name, at_rest)): (usize, (String, f32))| {
            let own = || all[target..].iter().step_by(width);
            let values =
                own().any(|&weight| weight != at_rest).then(|| own().map(|&weight| Vec4::X * weight).collect())?;
            Some((name, Curve { path: TargetPath::Weights, interpolation, times: times.clone(), values }))
        };
        Ok(targets.into_iter().enumerate().filter_map(curve).collect())
    }

    /// How a sampler interpolates, and its key times. It has this many `values`, for `width` curves.
    fn keys(&mut self, sampler: &Value, values: usize, width: usize) -> Result<(Interpolation, Rc<[f32]>)> {
        let (interpolation, per_key) = match sampler["interpolation"].as_str() {
            None | Some("LINEAR") => (Interpolation::Linear, 1),
            Some("STEP") => (Interpolation::Step, 1),
            Some("CUBICSPLINE") => (Interpolation::CubicSpline, 3),
            Some(_) => return Err(damaged(format!("{} is not an interpolation of glTF", sampler["interpolation"]))),
        };
        let (times, output) = (self.times(&sampler["input"])?, &sampler["output"]);
        if values != times.len() * per_key * width {
            return Err(damaged(format!("accessor {output} has {values} values for {} keys", times.len())));
        }
        Ok((interpolation, times))
    }

    fn times(&mut self, input: &Value) -> Result<Rc<[f32]>> {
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
