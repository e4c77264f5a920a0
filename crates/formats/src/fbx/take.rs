//! A take's curves, sampled to even frames.

use posewright_core::{Clip, Curves, Note, Property, Skeleton, scale_curves};
use ufbx::{AnimCurve, AnimProp, AnimStack, BlendChannel, ElementType, Scene};

use super::rig::Armature;
use super::surface::shape_name;
use crate::options::{FRAME_TIMES, USUAL_FPS, frame_time_at};
use crate::{ReadOptions, Result, joints};

/// Keys whose gaps differ from their mean by less than this share are evenly spaced.
const EVEN_SHARE: f64 = 0.01;
/// Fewer keys than this are an animator's poses, however evenly they lie.
const LEAST_SAMPLED_KEYS: usize = 8;

/// One of a file's takes, with its curves on the joints.
pub(super) struct Stack<'a> {
    stack: &'a AnimStack,
    curves: Vec<&'a AnimCurve>,
    /// For each joint, whether the take sets anything on it.
    animated: Vec<bool>,
    /// The blend shapes that it weighs.
    shapes: Vec<&'a BlendChannel>,
    /// Whether the scale of any joint changes.
    scales: bool,
}

impl<'a> Stack<'a> {
    pub fn new(scene: &'a Scene, stack: &'a AnimStack, rig: &Armature) -> Self {
        let (mut curves, mut animated) = (Vec::new(), vec![false; rig.joint_count()]);
        let joint = |property: &AnimProp| {
            let owner = Some(&property.element).filter(|owner| owner.type_ == ElementType::Node)?;
            rig.joint(scene.nodes.get(owner.typed_id as usize)?)
        };
        let shape = |property: &AnimProp| {
            let owner = Some(&property.element).filter(|owner| owner.type_ == ElementType::BlendChannel)?;
            scene.blend_channels.get(owner.typed_id as usize).map(|channel| &**channel)
        };
        let (mut shapes, mut scales) = (Vec::new(), false);
        for property in stack.layers.iter().flat_map(|layer| &layer.anim_props) {
            let own = property.anim_value.curves.iter().filter_map(|curve| curve.as_deref());
            let own = own.filter(|curve| !curve.keyframes.is_empty());
            if let Some(joint) = joint(property) {
                animated[joint] = true;
                scales |=
                    &*property.prop_name == "Lcl Scaling" && own.clone().any(|curve| curve.min_value < curve.max_value);
                curves.extend(own);
            } else if let Some(shape) = shape(property) {
                shapes.push(shape);
                curves.extend(own);
            }
        }
        Self { stack, curves, animated, shapes, scales }
    }

    /// Whether any joint has more than one key. Exporters often leave an empty `Take 001` before the real one.
    pub fn moves(&self) -> bool {
        self.curves.iter().any(|curve| curve.keyframes.len() > 1)
    }

    pub fn sample(
        &self,
        scene: &Scene,
        rig: &Armature,
        skeleton: Skeleton,
        options: &ReadOptions,
        notes: &mut Vec<Note>,
    ) -> Result<Clip> {
        let (start, end) = self.span();
        let frame_time = self.frame_time(scene, options, notes);
        // The cast saturates, so that an absurd span is refused by its size.
        let frames = (((end - start) / frame_time).round() as usize).saturating_add(1);
        joints::check_size(rig.joint_count(), frames)?;
        joints::check_size(self.shapes.len(), frames)?;
        let times = || (0..frames).map(|frame| (start + frame as f64 * frame_time).min(end));
        let mut poses = Vec::with_capacity(frames * rig.joint_count());
        let mut scales = vec![Vec::new(); if self.scales { rig.joint_count() } else { 0 }];
        for time in times() {
            let matrices = rig.matrices(&self.stack.anim, &self.animated, time);
            poses.extend(rig.rigid(&matrices));
            scales.iter_mut().enumerate().for_each(|(joint, factors)| factors.push(rig.scale(joint, &matrices)));
        }
        let mut curves = Curves::new();
        curves.extend(scales.iter().enumerate().flat_map(|(joint, factors)| scale_curves(joint, factors)));
        for shape in &self.shapes {
            let weights: Vec<f32> =
                times().map(|time| shape.evaluate_blend_weight(&self.stack.anim, time) as f32).collect();
            if weights.iter().any(|&weight| weight != 0.0) {
                curves.insert(Property::Weight(shape_name(shape)), weights.into());
            }
        }
        Ok(Clip::new(skeleton, frame_time, poses)?.with_curves(curves)?)
    }

    /// The take's own start and end in seconds, or its keys' if it states none.
    fn span(&self) -> (f64, f64) {
        if self.stack.time_end > self.stack.time_begin && !self.curves.is_empty() {
            return (self.stack.time_begin, self.stack.time_end);
        }
        let times = || self.curves.iter().flat_map(|curve| &curve.keyframes).map(|key| key.time);
        times().reduce(f64::min).zip(times().reduce(f64::max)).unwrap_or((self.stack.time_begin, self.stack.time_begin))
    }

    /// The scene's, unless the keys were sampled faster, as when capture at 120 Hz is saved from a scene at 30.
    fn frame_time(&self, scene: &Scene, options: &ReadOptions, notes: &mut Vec<Note>) -> f64 {
        let stated = frame_time_at(scene.settings.frames_per_second);
        let sampled = self.curves.iter().max_by_key(|curve| curve.keyframes.len()).and_then(|curve| even_gap(curve));
        let is_faster = |&gap: &f64| stated.is_none_or(|stated| gap < stated * (1.0 - EVEN_SHARE));
        let faster = sampled.filter(|gap| FRAME_TIMES.contains(gap)).filter(is_faster);
        options.frame_time(faster.or(stated), USUAL_FPS, notes)
    }
}

/// The seconds between a curve's keys, if they are many and evenly spaced.
fn even_gap(curve: &AnimCurve) -> Option<f64> {
    let keys: &[ufbx::Keyframe] = &curve.keyframes;
    let gap = (keys.last()?.time - keys.first()?.time) / (keys.len() - 1) as f64;
    let is_even = keys.windows(2).all(|pair| (pair[1].time - pair[0].time - gap).abs() < EVEN_SHARE * gap);
    (keys.len() >= LEAST_SAMPLED_KEYS && is_even).then_some(gap)
}
