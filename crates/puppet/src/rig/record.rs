//! A whole performance as a clip.

use glam::Vec3;
use posewright_core::{Clip, Curves, Note, Property, Take, Transform, limits, scale_curves};

use super::error::RigError;
use super::performer::Performer;
use crate::{Control, Features};

/// A performance.
#[derive(Debug, Clone, PartialEq)]
pub struct Recorded {
    /// Its poses, with curves for its morphs and scales.
    pub clip: Clip,
    /// Warnings.
    pub notes: Vec<Note>,
}

/// Performs a take from its start, for at least `least_duration` seconds, holding its last frame if need be.
///
/// Without a `frame_time`, even frames are kept and uneven ones are resampled at the usual rate nearest their own.
pub fn record(
    performer: &mut Performer,
    take: &[Features],
    frame_time: Option<f64>,
    least_duration: f64,
) -> Result<Recorded, RigError> {
    let times: Vec<f64> = take.iter().map(|frame| frame.time).collect();
    let clock = Take::new(vec!["hand".into()], times, vec![Vec3::ZERO; take.len()]).map_err(RigError::new)?;
    let frame_time = frame_time.unwrap_or_else(|| clock.usual_frame_time());
    let (duration, joints) = (clock.duration().max(least_duration), performer.skeleton().joint_count());
    let frames = (duration / frame_time).round() + 1.0;
    if !(1.0..=limits::frames_of(joints) as f64).contains(&frames) {
        let message = format!("{duration:.0} s would make {frames} frames; record less, or at another rate");
        return Err(RigError::new(message));
    }

    let skeleton = performer.skeleton().clone();
    let mut poses = Vec::with_capacity(frames as usize * joints);
    let (mut scales, mut weights) = (vec![Vec::new(); joints], vec![Vec::new(); performer.morphs().count()]);
    performer.reset();
    for frame in 0..frames as usize {
        let pose = performer.step(&sample(take, take[0].time + frame as f64 * frame_time), frame_time);
        for (joint, local) in pose.local.iter().enumerate() {
            poses.push(Transform::new(local.rotation, local.translation * pose.scale_above(&skeleton, joint)));
            scales[joint].push(Vec3::splat(pose.scales[joint]));
        }
        weights.iter_mut().zip(&pose.morphs).for_each(|(weights, &weight)| weights.push(weight));
    }
    let mut curves: Curves =
        scales.iter().enumerate().flat_map(|(joint, factors)| scale_curves(joint, factors)).collect();
    for ((name, is_driven), weights) in performer.morphs().zip(weights) {
        if is_driven || weights.iter().any(|&weight| weight != 0.0) {
            curves.insert(Property::Weight(name.into()), weights.into());
        }
    }
    let clip =
        Clip::new(skeleton, frame_time, poses).and_then(|clip| clip.with_curves(curves)).map_err(RigError::new)?;
    let absent = performer.controls().filter(|&control| take.iter().all(|frame| frame.normalised(control).is_none()));
    let warn = |control| Note::warning(format!("the source has no `{control}`, so its bindings stay relaxed"));
    Ok(Recorded { clip, notes: absent.map(warn).collect() })
}

fn sample(take: &[Features], time: f64) -> Features {
    let next = take.partition_point(|frame| frame.time <= time);
    let mut features = take[next.saturating_sub(1)];
    let Some(after) = take.get(next) else { return features };
    let share = ((time - features.time) / (after.time - features.time)) as f32;
    for control in Control::all() {
        if let Some((from, to)) = features.normalised(control).zip(after.normalised(control)) {
            // A rig reads no raw value.
            features.set(control, 0.0, from + (to - from) * share);
        }
    }
    features
}
