//! θ'(t) = a(t) θ(t) + b(t): the scale, pose and offset keys of each joint (Witkin and Popović, 1995).

use std::collections::BTreeMap;

use glam::{DVec3, Quat, Vec3};
use posewright_core::{Clip, Transform, rotation};

use super::borrow::borrow;
use super::curve::{KeySpan, Spline, groups};
use super::poses::Poses;
use super::swing::{SwingTwist, nearest_equivalent};
use super::timeline::{KeyTiming, check_apart};
use super::{KeyEntry, KeyKind, OffsetAxes, PoseBy, ScaleAbout, WarpKeys};
use crate::EditError;

/// A pose this near, in metres or in radians, is already struck.
const NEGLIGIBLE: f32 = 1e-6;

/// The local transforms that a key asks for in one frame.
pub(super) struct KeyedPose {
    pub entry: KeyEntry,
    pub frame: usize,
    pub joints: Vec<(usize, Transform)>,
}

/// One spline of a joint. They are applied in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum WarpLayer {
    ScaleRotation { about_rest: bool },
    ScaleTranslation { about_rest: bool },
    PoseRotation,
    PoseTranslation,
    OffsetRotation,
    OffsetTranslation,
}

#[derive(Debug, Clone, Copy)]
enum KeyValue {
    Factors(DVec3),
    Pose(Transform),
    Offset(Vec3, OffsetAxes),
}

type LayerKey = (KeyEntry, KeyValue);

/// Applies the scale, pose and offset keys, and tells what each of them asked for.
pub(super) fn apply(
    poses: &mut Poses,
    keys: &WarpKeys,
    clips: &BTreeMap<String, Clip>,
    timeline: &KeyTiming,
) -> Result<Vec<KeyedPose>, EditError> {
    let (skeleton, space) = (poses.skeleton, timeline.clip.file_space());
    let (mut keyed_poses, mut single) = (Vec::new(), Vec::new());
    // Parents come first, so that a key in the world's axes sees its parent as warped.
    let mut layers: BTreeMap<(usize, WarpLayer), Vec<(KeySpan, LayerKey)>> = BTreeMap::new();
    let mut add =
        |joint, layer, span, entry, value| layers.entry((joint, layer)).or_default().push((span, (entry, value)));
    let idle = |entry: KeyEntry| entry.error("it changes nothing; give a `rotation` or a `translation`");
    for (index, key) in keys.scale.iter().enumerate() {
        let (entry, about_rest) = (KeyEntry::new(KeyKind::Scale, index), key.about == ScaleAbout::Rest);
        let (span, joint) =
            (timeline.span(entry, key.time, key.until, key.falloff)?, entry.joint(skeleton, &key.joint)?);
        if key.rotation.is_none() && key.translation.is_none() {
            return Err(idle(entry));
        }
        if let Some(factor) = key.rotation {
            let factor = KeyValue::Factors(DVec3::splat(entry.factor("rotation", factor)?));
            add(joint, WarpLayer::ScaleRotation { about_rest }, span, entry, factor);
        }
        if let Some(factors) = key.translation {
            factors.iter().try_for_each(|&factor| entry.factor("translation", factor).map(drop))?;
            // Factors change places with the axes, but keep their signs.
            let ours = |numbers: Vec3| space.import_point(numbers).as_dvec3();
            let factors = KeyValue::Factors(ours(DVec3::from(factors).as_vec3()) / ours(Vec3::ONE));
            add(joint, WarpLayer::ScaleTranslation { about_rest }, span, entry, factors);
        }
        single.push((entry, span, joint));
    }
    for (index, key) in keys.pose.iter().enumerate() {
        let entry = KeyEntry::new(KeyKind::Pose, index);
        let span = timeline.span(entry, key.time, None, key.falloff)?;
        let named = |name| clips.get(name).ok_or_else(|| entry.error(format!("no clip `{name}` came with the keys")));
        let joints = borrow(entry, key, key.clip.as_ref().map_or(Ok(timeline.clip), named)?, poses, span.first)?;
        for &(joint, target) in &joints {
            let scale = (key.by == PoseBy::Scale).then_some(WarpLayer::ScaleRotation { about_rest: false });
            for layer in scale.into_iter().chain([WarpLayer::PoseRotation, WarpLayer::PoseTranslation]) {
                add(joint, layer, span, entry, KeyValue::Pose(target));
            }
        }
        keyed_poses.push(KeyedPose { entry, frame: span.first, joints });
    }
    for (index, key) in keys.offset.iter().enumerate() {
        let entry = KeyEntry::new(KeyKind::Offset, index);
        let (span, joint) =
            (timeline.span(entry, key.time, key.until, key.falloff)?, entry.joint(skeleton, &key.joint)?);
        if key.rotation.is_none() && key.translation.is_none() {
            return Err(idle(entry));
        }
        if let Some(degrees) = key.rotation {
            let turn =
                space.import_point(entry.vector("rotation", degrees)?.map(f32::to_radians)) / space.metres_per_unit;
            add(joint, WarpLayer::OffsetRotation, span, entry, KeyValue::Offset(turn, key.axes));
        }
        if let Some(by) = key.translation {
            let by = space.import_point(entry.vector("translation", by)?);
            add(joint, WarpLayer::OffsetTranslation, span, entry, KeyValue::Offset(by, key.axes));
        }
        single.push((entry, span, joint));
    }

    for ((joint, layer), keys) in layers {
        let entries: Vec<_> = keys.iter().map(|&(span, (entry, _))| (span, entry)).collect();
        check_apart(&skeleton.joints()[joint].name, &entries)?;
        apply_layer(poses, joint, layer, &keys);
    }
    for (entry, span, joint) in single {
        keyed_poses.push(KeyedPose { entry, frame: span.first, joints: vec![(joint, poses.frame(span.first)[joint])] });
    }
    Ok(keyed_poses)
}

fn apply_layer(poses: &mut Poses, joint: usize, layer: WarpLayer, keys: &[(KeySpan, LayerKey)]) {
    let rest = poses.skeleton.joints()[joint].rest;
    for (support, keys) in groups(keys) {
        let frames = support.frames(poses.count());
        let curve = || frames.clone().map(|frame| poses.frame(frame)[joint]);
        let (mut swings, mut centre) = (None, rest.translation);
        match layer {
            WarpLayer::ScaleRotation { about_rest } => {
                let rotations: Vec<Quat> = curve().map(|local| local.rotation).collect();
                swings = Some(SwingTwist::new(&rotations, about_rest.then_some(rest.rotation)));
            }
            WarpLayer::ScaleTranslation { about_rest: false } => {
                centre =
                    (curve().map(|local| local.translation.as_dvec3()).sum::<DVec3>() / frames.len() as f64).as_vec3();
            }
            _ => {}
        }

        // A factor is held less one, so that every spline fades to zero.
        let mut knots: Vec<(KeySpan, Vec3)> = Vec::new();
        for (span, (_, value)) in keys {
            let now = poses.frame(span.first)[joint];
            let knot = match (value, &swings) {
                (KeyValue::Factors(factors), _) => (factors - 1.0).as_vec3(),
                (KeyValue::Pose(target), Some(swings)) => {
                    Vec3::splat(swings.factor_towards(span.first - frames.start, target.rotation) - 1.0)
                }
                (KeyValue::Pose(target), _) if layer == WarpLayer::PoseTranslation => {
                    target.translation - now.translation
                }
                (KeyValue::Pose(target), _) => {
                    let near = knots.last().map_or(Vec3::ZERO, |knot| knot.1);
                    nearest_equivalent(rotation::log(target.rotation * now.rotation.conjugate()), near)
                }
                (KeyValue::Offset(by, OffsetAxes::World), _) => {
                    poses.parent(span.first, joint).rotation.conjugate() * by
                }
                (KeyValue::Offset(by, OffsetAxes::Parent), _) => by,
                (KeyValue::Offset(by, OffsetAxes::Local), _) => now.rotation * by,
            };
            knots.push((span, knot));
        }
        if knots.iter().all(|knot| knot.1.length() < NEGLIGIBLE) {
            continue;
        }

        // A key holds its value from its first frame to its last.
        let held = knots.into_iter().flat_map(|(span, knot)| [(span.first, knot), (span.last, knot)]);
        let spline = Spline::fading(support, held.map(|(frame, knot)| (frame, knot.as_dvec3().to_array())));
        for (index, frame) in frames.enumerate() {
            let (value, local) = (DVec3::from(spline.at(frame as f64)).as_vec3(), &mut poses.frame_mut(frame)[joint]);
            match (layer, &swings) {
                (_, Some(swings)) => local.rotation = swings.scaled(index, 1.0 + value.x),
                (WarpLayer::ScaleTranslation { .. }, _) => local.translation += (local.translation - centre) * value,
                (WarpLayer::PoseTranslation | WarpLayer::OffsetTranslation, _) => local.translation += value,
                _ => local.rotation = (rotation::exp(value) * local.rotation).normalize(),
            }
        }
    }
}
