//! Plays a recording through live repair.

use posewright_core::{Clip, Frame, Landmark, Take, Transform};

use super::streams::{LiveRepair, LiveRigRepair};
use crate::even::EvenFrames;
use crate::table::{blank_report, record};
use crate::world::shows_body;
use crate::{Progress, RepairError, RepairOptions, Repaired, lifting};

/// Repairs one of `people`. Each learns the space from whoever of them is first in view, so all find the same.
pub(crate) fn repair_points(
    &EvenFrames { ref frames, frame_time, .. }: &EvenFrames,
    people: &[EvenFrames],
    options: &RepairOptions,
    progress: Progress,
) -> Result<Repaired, RepairError> {
    let mut live = LiveRepair::new(frame_time, options)?;
    let mut report = blank_report(&live.skeleton()?, frame_time, true);
    let (mut poses, mut shown, mut has_body) = (Vec::<Transform>::new(), Vec::new(), false);
    let (mut placements, mut viewpoints, mut contacts) = (Vec::new(), Vec::new(), Vec::new());
    for (index, frame) in frames.iter().enumerate() {
        let guide: Option<&Frame> =
            people.iter().filter_map(|person| person.frames.get(index)).find(|frame| shows_body(frame));
        let pose = live.step_guided(frame, guide.unwrap_or(frame));
        poses.extend(pose.local());
        shown.extend(Landmark::BODY.iter().map(|&joint| pose.points[joint]));
        contacts.push(pose.contacts);
        viewpoints.push(pose.viewpoint);
        has_body = pose.has_body();
        record(&mut report, |joint| pose.verdicts[joint], &pose.seen, &pose.points);
        placements.push(live.placed_by);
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
    let clip = Clip::new(skeleton, frame_time, poses)?;
    let viewpoints = lifting::viewpoints(viewpoints.into_iter());
    placements.retain(|_| viewpoints.is_empty());
    Ok(Repaired { streamed: Some(streamed), viewpoints, ..Repaired::new(clip, &contacts, report, placements) })
}

pub(crate) fn repair_clip(clip: &Clip, options: &RepairOptions, progress: Progress) -> Result<Repaired, RepairError> {
    let mut live = LiveRigRepair::new(clip.skeleton(), clip.frame_time(), options)?;
    let (mut report, mut poses) = (blank_report(clip.skeleton(), clip.frame_time(), false), Vec::new());
    let mut contacts = Vec::new();
    for (index, local) in clip.poses().enumerate() {
        let pose = live.step(local);
        contacts.push(pose.contacts);
        poses.extend(pose.local());
        record(&mut report, |joint| pose.verdicts[joint], &pose.seen, &pose.points);
        progress(index as f32 / clip.frame_count() as f32);
    }
    Ok(Repaired::new(clip.with_poses(poses)?, &contacts, report, Vec::new()))
}
