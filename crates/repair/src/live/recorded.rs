//! Plays a recording through live repair.

use posewright_core::{Clip, Frame, Landmark, Take, Transform};

use super::{LiveRepair, LiveRigRepair};
use crate::table::{blank_report, record};
use crate::{Progress, RepairError, RepairOptions, Repaired};

pub(crate) fn repair_points(
    frames: &[Frame],
    frame_time: f64,
    options: &RepairOptions,
    progress: Progress,
) -> Result<Repaired, RepairError> {
    let mut live = LiveRepair::new(frame_time, options)?;
    let mut report = blank_report(&live.skeleton()?, frame_time);
    let (mut poses, mut shown, mut has_body) = (Vec::<Transform>::new(), Vec::new(), false);
    for (index, frame) in frames.iter().enumerate() {
        let pose = live.step(frame);
        poses.extend(pose.local());
        shown.extend(Landmark::BODY.iter().map(|&joint| pose.points[joint]));
        has_body = pose.has_body();
        record(&mut report, &pose.verdicts, &pose.seen, &pose.points);
        progress(index as f32 / frames.len() as f32);
    }
    if !has_body {
        return Err(RepairError::NoBody);
    }
    let skeleton = live.skeleton()?;
    for local in poses.chunks_exact_mut(skeleton.joint_count()) {
        for (local, joint) in local.iter_mut().zip(skeleton.joints()).skip(1) {
            local.translation = joint.rest.translation;
        }
    }
    report.notes = live.notes();
    let times = (0..frames.len()).map(|frame| frame as f64 * frame_time).collect();
    let streamed = Take::new(Landmark::BODY.iter().map(Landmark::to_string).collect(), times, shown)?;
    Ok(Repaired { clip: Clip::new(skeleton, frame_time, poses)?, report, streamed: Some(streamed) })
}

pub(crate) fn repair_clip(clip: &Clip, options: &RepairOptions, progress: Progress) -> Result<Repaired, RepairError> {
    let mut live = LiveRigRepair::new(clip.skeleton(), clip.frame_time(), options)?;
    let (mut report, mut poses) = (blank_report(clip.skeleton(), clip.frame_time()), Vec::new());
    for (index, local) in clip.poses().enumerate() {
        let pose = live.step(local);
        poses.extend(pose.local());
        record(&mut report, &pose.verdicts, &pose.seen, &pose.points);
        progress(index as f32 / clip.frame_count() as f32);
    }
    Ok(Repaired { clip: clip.with_poses(poses)?, report, streamed: None })
}
