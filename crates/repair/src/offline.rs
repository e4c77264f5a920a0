//! Repair of a whole recording, looking both ways.

use posewright_core::{Clip, Frame, Limb, Points, Report, Transform};

use crate::aim::Aimer;
use crate::body::{Gauge, Proportions};
use crate::confidence::cues::{CueReader, LimbCues};
use crate::confidence::{pass_verdicts, runs, torso};
use crate::fill::nearest;
use crate::solve::{self, Solver};
use crate::table::{Draft, blank_report, record, runs_where};
use crate::world::Placement;
use crate::{Progress, RepairError, RepairOptions, Repaired, SolveOptions, body_frames};

/// A sample this large shows where the world is as well as a whole take does.
const PLACEMENT_SAMPLES: usize = 3000;

/// Frames whose torso has been mended, and the body that they show.
fn mend_torso(frames: impl Iterator<Item = Frame>, dt: f32) -> Result<(Vec<Draft>, Proportions), RepairError> {
    let mut drafts: Vec<Draft> = frames.map(Draft::new).collect();
    if !torso::mend(&mut drafts, dt) {
        return Err(RepairError::NoBody);
    }
    let body = Gauge::measure(&drafts);
    Ok((drafts, body))
}

/// Judges every joint and replaces the doubtful ones.
fn mend(
    frames: impl Iterator<Item = Frame>,
    dt: f32,
    options: &RepairOptions,
    progress: Progress,
) -> Result<(Vec<Draft>, Proportions), RepairError> {
    let (mut drafts, body) = mend_torso(frames, dt)?;
    progress(0.1);
    let mut reader = CueReader::default();
    let cues: Vec<[LimbCues; 4]> = drafts.iter().map(|draft| reader.step(draft, &body, dt)).collect();
    for limb in Limb::ALL {
        let cues: Vec<LimbCues> = cues.iter().map(|frame| frame[limb as usize]).collect();
        for ((draft, cues), doubt) in drafts.iter_mut().zip(&cues).zip(runs::smooth(&cues, dt)) {
            pass_verdicts(draft, limb, cues, doubt, 0.5);
        }
    }
    progress(0.3);
    let body = Gauge::measure(&drafts);
    nearest::fill(&mut drafts, &body, &options.nearest, options.library.as_ref(), dt);
    progress(0.8);
    Ok((drafts, body))
}

fn placement_of(frames: &[Frame], options: &SolveOptions) -> Placement {
    let step = frames.len().div_ceil(PLACEMENT_SAMPLES).max(1);
    Placement::of(&frames.iter().step_by(step).map(|frame| frame.points).collect::<Vec<Points>>(), options.up)
}

/// Solves mended frames, and writes up how they relate to the sensor's.
fn finish(
    drafts: &[Draft],
    body: &Proportions,
    frame_time: f64,
    placement: &Placement,
    options: &SolveOptions,
) -> Result<Repaired, RepairError> {
    let to_result = if options.keep_space { placement.transform.inverse() } else { Transform::IDENTITY };
    let mut solver = Solver::new(frame_time as f32);
    let mut poses = vec![Transform::IDENTITY; drafts.len() * solve::JOINT_COUNT];
    for (draft, local) in drafts.iter().zip(poses.chunks_exact_mut(solve::JOINT_COUNT)) {
        solver.step(&draft.points, body, local);
        local[0] = to_result * local[0];
    }
    let clip = Clip::new(solve::skeleton(body)?, frame_time, poses)?;
    let mut report = report(drafts, &clip, to_result);
    report.notes = placement.notes(options.keep_space);
    Ok(Repaired { clip, report, streamed: None })
}

fn report(drafts: &[Draft], clip: &Clip, to_result: Transform) -> Report {
    let mut report = blank_report(clip.skeleton(), clip.frame_time());
    for (draft, after) in drafts.iter().zip(clip.points()) {
        record(&mut report, &draft.verdicts, &draft.seen.points.map(|point| to_result.apply(point)), &after);
    }
    report
}

/// Solves evenly timed points as they are. Only what is missing is filled, or there would be no rotation to give.
pub(crate) fn solve_points(frames: &[Frame], frame_time: f64, options: &SolveOptions) -> Result<Repaired, RepairError> {
    let (placement, dt) = (placement_of(frames, options), frame_time as f32);
    let (mut drafts, body) = mend_torso(frames.iter().map(|frame| placement.apply(frame)), dt)?;
    for draft in &mut drafts {
        let (mended, seen) = (draft.points, draft.seen.points);
        *draft = Draft::new(draft.seen);
        for joint in torso::TORSO {
            draft.points[joint] = seen.get(joint).unwrap_or(mended[joint]);
        }
    }
    crate::fill::bridge(&mut drafts, &body);
    finish(&drafts, &body, frame_time, &placement, options)
}

pub(crate) fn repair_points(
    frames: &[Frame],
    frame_time: f64,
    options: &RepairOptions,
    progress: Progress,
) -> Result<Repaired, RepairError> {
    let placement = placement_of(frames, &options.solve);
    let (drafts, body) = mend(frames.iter().map(|frame| placement.apply(frame)), frame_time as f32, options, progress)?;
    finish(&drafts, &body, frame_time, &placement, &options.solve)
}

pub(crate) fn repair_clip(clip: &Clip, options: &RepairOptions, progress: Progress) -> Result<Repaired, RepairError> {
    let (drafts, _) = mend(body_frames(clip), clip.frame_time() as f32, options, progress)?;
    let (mut aimer, joints) = (Aimer::new(clip.skeleton()), clip.skeleton().joint_count());
    let mut poses: Vec<Transform> = clip.poses().flatten().copied().collect();

    // Points say nothing of a bone's twist, so a doubted joint first goes straight across its gap.
    let doubted: Vec<Vec<(usize, bool)>> = drafts.iter().map(|draft| aimer.doubted(draft).collect()).collect();
    for (slot, &(joint, _)) in doubted[0].iter().enumerate() {
        for run in runs_where(drafts.len(), |frame| doubted[frame][slot].1) {
            let edge = |frame: usize| (frame < drafts.len()).then(|| clip.pose(frame)[joint].rotation);
            let (before, after) = (run.start.checked_sub(1).and_then(edge), edge(run.end));
            let (Some(from), Some(to)) = (before.or(after), after.or(before)) else { continue };
            for (step, frame) in run.clone().enumerate() {
                poses[frame * joints + joint].rotation = from.slerp(to, (step + 1) as f32 / (run.len() + 1) as f32);
            }
        }
    }
    for (draft, local) in drafts.iter().zip(poses.chunks_exact_mut(joints)) {
        aimer.aim(local, &draft.points);
    }
    let clip = clip.with_poses(poses)?;
    Ok(Repaired { report: report(&drafts, &clip, Transform::IDENTITY), clip, streamed: None })
}
