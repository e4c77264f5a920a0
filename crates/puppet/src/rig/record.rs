//! A whole performance as a clip.

use glam::Vec3;
use posewright_core::{Clip, Note, Take, limits};

use super::error::RigError;
use super::file::Drive;
use super::performer::Performer;
use crate::{Control, Features};

/// A performance, with what a clip cannot hold beside it.
#[derive(Debug, Clone, PartialEq)]
pub struct Recorded {
    /// The joints before any scale.
    pub clip: Clip,
    /// Each joint that is scaled, with its factor in every frame.
    pub scales: Vec<(usize, Vec<f32>)>,
    /// Each morph that is driven, with its weight in every frame.
    pub morphs: Vec<(usize, Vec<f32>)>,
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

    performer.reset();
    let morph_count = performer.step(&take[0], 0.0).morphs.len();
    let tracks = |drive, count| -> Vec<(usize, Vec<f32>)> {
        (0..count).filter(|&target| performer.drives(drive, target)).map(|target| (target, Vec::new())).collect()
    };
    let (mut scales, mut morphs) = (tracks(Drive::Scale, joints), tracks(Drive::Morph, morph_count));
    let mut poses = Vec::with_capacity(frames as usize * joints);
    performer.reset();
    for frame in 0..frames as usize {
        let pose = performer.step(&sample(take, take[0].time + frame as f64 * frame_time), frame_time);
        poses.extend_from_slice(&pose.local);
        scales.iter_mut().for_each(|(joint, factors)| factors.push(pose.scales[*joint]));
        morphs.iter_mut().for_each(|(morph, weights)| weights.push(pose.morphs[*morph]));
    }
    let clip = Clip::new(performer.skeleton().clone(), frame_time, poses).map_err(RigError::new)?;
    let absent = performer.controls().filter(|&control| take.iter().all(|frame| frame.normalised(control).is_none()));
    let warn = |control| Note::warning(format!("the source has no `{control}`, so its bindings stay relaxed"));
    Ok(Recorded { clip, scales, morphs, notes: absent.map(warn).collect() })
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

impl Recorded {
    /// The clip with each scale put into the lengths of the bones below it, for formats that have no scale.
    pub fn baked(&self) -> Result<Clip, RigError> {
        let joints = self.clip.skeleton().joints();
        let (mut poses, mut factors) = (Vec::new(), vec![1.0; joints.len()]);
        for (frame, pose) in self.clip.poses().enumerate() {
            factors.fill(1.0);
            self.scales.iter().for_each(|(joint, track)| factors[*joint] = track[frame]);
            for (index, (joint, mut local)) in joints.iter().zip(pose.iter().copied()).enumerate() {
                let above = joint.parent.map_or(1.0, |parent| factors[parent]);
                factors[index] *= above;
                local.translation *= above;
                poses.push(local);
            }
        }
        self.clip.with_poses(poses).map_err(RigError::new)
    }
}
