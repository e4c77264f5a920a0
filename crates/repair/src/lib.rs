//! Solving and repair of motion capture, for Posewright.
//!
//! [`solve`] gives a [`Take`]'s points a rigid skeleton. [`repair_take`] and [`repair_clip`] first judge each joint and
//! replace the doubtful ones; [`LiveRepair`] and [`LiveRigRepair`] do the same to a stream. All of them work on points
//! in a level world: a take is placed there, and a clip's joints are read off its skeleton and aimed back afterwards.
//!
//! This crate is internal. The stable interface is what the `posewright` crate exports.

mod aim;
mod anatomy;
mod body;
mod confidence;
mod constrain;
mod error;
mod feet;
mod fill;
mod live;
mod marks;
mod offline;
mod options;
mod sides;
mod smooth;
mod solve;
mod table;
mod world;

use posewright_core::{Clip, Frame, Note, Points, Report, Skeleton, Take};

pub use error::RepairError;
pub use live::{LivePose, LiveRepair, LiveRigRepair};
pub use marks::Selection;
pub use options::{Method, NearestWeights, RepairOptions, SolveOptions};

/// Told, now and then, the share of the work that is done, from 0 to 1.
pub type Progress<'a> = &'a mut dyn FnMut(f32);

/// A solved or repaired clip, and what was done to make it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Repaired {
    /// The result.
    pub clip: Clip,
    /// What became of each joint in each frame.
    pub report: Report,
    /// After live repair of points: the joints as a consumer saw them, while bone lengths were still settling.
    /// `clip` holds the same rotations on the settled skeleton.
    pub streamed: Option<Take>,
}

/// Gives a take's points a rigid humanoid skeleton, believing all of them. Missing points are interpolated.
pub fn solve(take: &Take, options: &SolveOptions) -> Result<Repaired, RepairError> {
    on_even_frames(take, |frames, frame_time| offline::solve_points(frames, frame_time, options))
}

/// Repairs a take's points and gives them a rigid humanoid skeleton.
pub fn repair_take(take: &Take, options: &RepairOptions, progress: Progress) -> Result<Repaired, RepairError> {
    options.check()?;
    let mut options = options.clone();
    options.solve.fingers.get_or_insert(solve::Rig::of(take.landmarks().iter().flatten().copied()).fingers);
    let repair = if options.live { live::repair_points } else { offline::repair_points };
    on_even_frames(take, |frames, frame_time| repair(frames, frame_time, &options, progress))
}

/// Repairs a humanoid clip on its own skeleton, in its own space.
pub fn repair_clip(clip: &Clip, options: &RepairOptions, progress: Progress) -> Result<Repaired, RepairError> {
    options.check()?;
    require_humanoid(clip.skeleton())?;
    if options.live {
        live::repair_clip(clip, options, progress)
    } else {
        offline::repair_clip(clip, options, progress)
    }
}

fn on_even_frames(
    take: &Take,
    work: impl FnOnce(&[Frame], f64) -> Result<Repaired, RepairError>,
) -> Result<Repaired, RepairError> {
    if let Some(frame_time) = take.even_frame_time() {
        return work(&take.frames().collect::<Vec<_>>(), frame_time);
    }
    let frame_time = take.usual_frame_time();
    let mut result = work(&take.resampled(frame_time)?.frames().collect::<Vec<_>>(), frame_time)?;
    let text = format!("the frames are unevenly timed; resampled at {:.0} a second", 1.0 / frame_time);
    result.report.notes.insert(0, Note::guess(text, "--fps"));
    Ok(result)
}

fn require_humanoid(skeleton: &Skeleton) -> Result<(), RepairError> {
    let missing = skeleton.humanoid().missing();
    if missing.is_empty() { Ok(()) } else { Err(RepairError::NotHumanoid(missing)) }
}

/// A rig's joints as a sensor would report them: those that are judged, and no others.
fn body_frame(points: &Points) -> Frame {
    let mut frame = Frame::default();
    for joint in table::judged_joints() {
        frame.points[joint] = points[joint];
    }
    frame
}

fn body_frames(clip: &Clip) -> impl Iterator<Item = Frame> {
    clip.points().map(|points| body_frame(&points))
}
