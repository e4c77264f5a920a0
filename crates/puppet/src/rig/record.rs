//! A whole performance as a clip.

use glam::Vec3;
use posewright_core::clock::{self, Between};
use posewright_core::{Clip, Curves, Note, Property, Transform, scale_curves};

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
    let Some(span) = times.first().zip(times.last()).filter(|_| times.is_sorted()).map(|(first, last)| last - first)
    else {
        return Err(RigError::new("a performance needs frames whose times do not fall"));
    };
    let (frame_time, joints) =
        (frame_time.unwrap_or_else(|| clock::usual_frame_time(&times)), performer.skeleton().joint_count());
    let frames = clock::frame_count(span.max(least_duration), frame_time, joints).map_err(RigError::new)?;

    let skeleton = performer.skeleton().clone();
    let mut poses = Vec::with_capacity(frames * joints);
    let (mut scales, mut weights) = (vec![Vec::new(); joints], vec![Vec::new(); performer.morphs().count()]);
    performer.reset();
    for frame in 0..frames {
        let pose =
            performer.step(&sample(take, Between::at_time(&times, times[0] + frame as f64 * frame_time)), frame_time);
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

fn sample(take: &[Features], Between { before, after, share }: Between) -> Features {
    let (mut features, after) = (take[before], &take[after]);
    for control in Control::all() {
        if let Some((from, to)) = features.normalised(control).zip(after.normalised(control)) {
            // A rig reads no raw value.
            features.set(control, 0.0, from + (to - from) * share);
        }
    }
    features
}
