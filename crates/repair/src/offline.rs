//! Repair of a whole recording, looking both ways.

use posewright_core::{Clip, Frame, Landmark, Points, Report, Skeleton, Transform};

use crate::aim::Aimer;
use crate::body::{Gauge, Proportions};
use crate::confidence::{self, torso};
use crate::fill::{motion, nearest};
use crate::solve::{self, Rig, Solver};
use crate::table::{ByLandmark, Draft, blank_report, record, runs_where};
use crate::world::Placement;
use crate::{
    Method, Progress, RepairError, RepairOptions, Repaired, SolveOptions, body_frames, constrain, feet, sides, smooth,
};

/// A sample this large shows where the world is as well as a whole take does.
const PLACEMENT_SAMPLES: usize = 3000;

/// Mends the torso of each draft, and measures the body that they show.
fn mend_torso(drafts: &mut [Draft], dt: f32) -> Result<Proportions, RepairError> {
    if torso::mend(drafts, dt) { Ok(Gauge::measure(drafts)) } else { Err(RepairError::NoBody) }
}

/// Judges every joint and replaces the doubtful ones.
fn mend(
    frames: &[Frame],
    frame_time: f64,
    options: &RepairOptions,
    progress: Progress,
) -> Result<(Vec<Draft>, Proportions), RepairError> {
    let (marks, dt) = (options.marks(), frame_time as f32);
    let exchanged = frames.iter().zip(sides::find(frames, dt)).enumerate();
    let mut drafts: Vec<Draft> =
        exchanged.map(|(index, (frame, exchange))| marks.draft(frame, exchange, index as f64 * frame_time)).collect();
    let body = mend_torso(&mut drafts, dt)?;
    progress(0.1);
    confidence::judge(&mut drafts, &body, options, dt);
    progress(0.3);
    let body = Gauge::measure(&drafts);
    match options.method {
        Method::Motion => motion::fill(&mut drafts, &body, options, dt, &mut |share| progress(0.3 + 0.6 * share)),
        Method::Nearest => nearest::fill(&mut drafts, &body, &options.nearest, options.library.as_ref(), dt),
    }
    Ok((drafts, body))
}

fn placement_of(frames: &[Frame], options: &SolveOptions) -> Placement {
    let step = frames.len().div_ceil(PLACEMENT_SAMPLES).max(1);
    Placement::of(&frames.iter().step_by(step).map(|frame| frame.points).collect::<Vec<Points>>(), options.up)
}

/// The solved skeleton, and its local transforms frame after frame.
fn solve_drafts(
    drafts: &[Draft],
    body: &Proportions,
    options: &SolveOptions,
    dt: f32,
) -> Result<(Skeleton, Vec<Transform>), RepairError> {
    let seen =
        Landmark::ALL.iter().copied().filter(|&landmark| drafts.iter().any(|draft| draft.seen.points.has(landmark)));
    let rig = options.fingers.map_or_else(|| Rig::of(seen), |fingers| Rig { fingers });
    let mut solver = Solver::new(rig, dt);
    let mut poses = vec![Transform::IDENTITY; drafts.len() * rig.joint_count()];
    for (draft, local) in drafts.iter().zip(poses.chunks_exact_mut(rig.joint_count())) {
        solver.step(&draft.points, body, local);
    }
    Ok((solve::skeleton(rig, body)?, poses))
}

/// Makes the clip in the space that was asked for, and writes up how it relates to the sensor's `frames`.
fn finish(
    (skeleton, mut poses): (Skeleton, Vec<Transform>),
    frames: &[Frame],
    drafts: &[Draft],
    frame_time: f64,
    placement: &Placement,
    options: &SolveOptions,
) -> Result<Repaired, RepairError> {
    let to_result = if options.keep_space { placement.transform.inverse() } else { Transform::IDENTITY };
    poses.iter_mut().step_by(skeleton.joint_count()).for_each(|root| *root = to_result * *root);
    let clip = Clip::new(skeleton, frame_time, poses)?;
    let mut report = report(frames, drafts, &clip, to_result);
    report.notes = placement.notes(options.keep_space);
    Ok(Repaired { clip, report, streamed: None })
}

fn report(frames: &[Frame], drafts: &[Draft], clip: &Clip, to_result: Transform) -> Report {
    let mut report = blank_report(clip.skeleton(), clip.frame_time());
    for ((frame, draft), after) in frames.iter().zip(drafts).zip(clip.points()) {
        record(&mut report, &draft.reported_verdicts(), &frame.points.map(|point| to_result.apply(point)), &after);
    }
    report
}

/// Solves evenly timed points as they are. Only what is missing is filled, or there would be no rotation to give.
pub(crate) fn solve_points(frames: &[Frame], frame_time: f64, options: &SolveOptions) -> Result<Repaired, RepairError> {
    let (placement, dt) = (placement_of(frames, options), frame_time as f32);
    let frames: Vec<Frame> = frames.iter().map(|frame| placement.apply(frame)).collect();
    let believed = |frame: &Frame| Draft { protected: ByLandmark::all(true), ..Draft::new(*frame) };
    let mut drafts: Vec<Draft> = frames.iter().map(believed).collect();
    let body = mend_torso(&mut drafts, dt)?;
    crate::fill::bridge(&mut drafts, &body, dt);
    finish(solve_drafts(&drafts, &body, options, dt)?, &frames, &drafts, frame_time, &placement, options)
}

pub(crate) fn repair_points(
    frames: &[Frame],
    frame_time: f64,
    options: &RepairOptions,
    progress: Progress,
) -> Result<Repaired, RepairError> {
    let (placement, dt) = (placement_of(frames, &options.solve), frame_time as f32);
    let frames: Vec<Frame> = frames.iter().map(|frame| placement.apply(frame)).collect();
    let (mut drafts, body) = mend(&frames, frame_time, options, progress)?;
    smooth::points(&mut drafts, &body, dt, options.strength);
    constrain::all(&mut drafts, &body, dt);
    let (skeleton, mut poses) = solve_drafts(&drafts, &body, &options.solve, dt)?;
    feet::plant(&skeleton, &mut poses, &drafts, &body, dt, options.strength);
    finish((skeleton, poses), &frames, &drafts, frame_time, &placement, &options.solve)
}

pub(crate) fn repair_clip(clip: &Clip, options: &RepairOptions, progress: Progress) -> Result<Repaired, RepairError> {
    let (frames, dt) = (body_frames(clip).collect::<Vec<_>>(), clip.frame_time() as f32);
    let (mut drafts, body) = mend(&frames, clip.frame_time(), options, progress)?;
    constrain::all(&mut drafts, &body, dt);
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
    smooth::rig(clip.skeleton(), &mut poses, &drafts, dt, options.strength);
    feet::plant(clip.skeleton(), &mut poses, &drafts, &body, dt, options.strength);
    let clip = clip.with_poses(poses)?;
    Ok(Repaired { report: report(&frames, &drafts, &clip, Transform::IDENTITY), clip, streamed: None })
}
