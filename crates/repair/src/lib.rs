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
mod restore;
mod sides;
mod smooth;
mod solve;
mod table;
mod world;

use glam::Vec3;
use posewright_core::{Clip, Frame, Measure, Note, Points, Report, Skeleton, Take};

pub use error::RepairError;
pub use live::{LivePose, LiveRepair, LiveRigRepair};
pub use marks::Selection;
pub use options::{Handedness, Method, NearestWeights, RepairOptions, SolveOptions, Travel};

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
    /// For each frame, the way from the take's numbers to the result's space. Empty for a clip.
    placements: Vec<world::Placement>,
}

impl Repaired {
    /// Where `point`, in the result's space in the result's `frame`, lies in the numbers of the take that was given.
    /// A frame past the end counts as the last. A repaired clip is in its own space already.
    pub fn to_sensor(&self, frame: usize, point: Vec3) -> Vec3 {
        self.placements.get(frame).or(self.placements.last()).map_or(point, |placement| placement.to_sensor(point))
    }

    /// As [`Self::to_sensor`], for a whole body. Unlike it, this gives the points of a hand that was tracked in an image
    /// their depths from the wrist again.
    pub fn points_to_sensor(&self, frame: usize, points: &Points) -> Points {
        let placement = self.placements.get(frame).or(self.placements.last());
        placement.map_or(*points, |placement| placement.points_to_sensor(points))
    }
}

/// Gives a take's points a rigid humanoid skeleton, believing all of them. Missing points are interpolated.
pub fn solve(take: &Take, options: &SolveOptions) -> Result<Repaired, RepairError> {
    solve_together(std::slice::from_ref(take), options)?.pop().ok_or(RepairError::NoBody)
}

/// Repairs a take's points and gives them a rigid humanoid skeleton.
pub fn repair_take(take: &Take, options: &RepairOptions, progress: Progress) -> Result<Repaired, RepairError> {
    repair_together(std::slice::from_ref(take), options, progress)?.pop().ok_or(RepairError::NoBody)
}

/// As [`solve`], for several people of one recording. They stay in one space, in which the first starts at the origin.
pub fn solve_together(takes: &[Take], options: &SolveOptions) -> Result<Vec<Repaired>, RepairError> {
    options.check()?;
    let options = with_measure(options, takes);
    let people = takes.iter().map(Even::resampled).collect::<Result<Vec<_>, _>>()?;
    let space = offline::Setting::of(&people, &options);
    people.iter().map(|person| Ok(person.noted(offline::solve_points(person, &space, &options)?))).collect()
}

/// As [`repair_take`], for several people of one recording. They stay in one space, in which the first starts at the
/// origin.
pub fn repair_together(
    takes: &[Take],
    options: &RepairOptions,
    progress: Progress,
) -> Result<Vec<Repaired>, RepairError> {
    options.check()?;
    let shared = with_measure(&options.solve, takes);
    let even = if options.live { live::even_steps } else { Even::resampled };
    let people = takes.iter().map(even).collect::<Result<Vec<_>, _>>()?;
    let setting = (!options.live).then(|| offline::Setting::of(&people, &shared));
    let repair = |(index, (take, person)): (usize, (&Take, &Even))| {
        let mut options = RepairOptions { solve: shared.clone(), ..options.clone() };
        options.solve.fingers.get_or_insert(solve::Rig::of(take.landmarks().iter().flatten().copied()).fingers);
        let progress = &mut |share: f32| progress((index as f32 + share) / takes.len() as f32);
        Ok(person.noted(match &setting {
            Some(setting) => offline::repair_points(person, setting, &options, progress)?,
            None => live::repair_points(person, &people, &options, progress)?,
        }))
    };
    takes.iter().zip(&people).enumerate().map(repair).collect()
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

/// `options`, with the measure that the takes state.
fn with_measure(options: &SolveOptions, takes: &[Take]) -> SolveOptions {
    let stated = takes.iter().map(Take::measure).find(|&measure| measure != Measure::Unknown);
    SolveOptions { measure: stated.unwrap_or(options.measure), ..options.clone() }
}

/// One person's frames, evenly timed.
struct Even {
    frames: Vec<Frame>,
    frame_time: f64,
    was_uneven: bool,
}

impl Even {
    fn resampled(take: &Take) -> Result<Self, RepairError> {
        let (frame_time, was_uneven) = (take.usual_frame_time(), take.even_frame_time().is_none());
        let frames = if was_uneven { take.resampled(frame_time)?.frames().collect() } else { take.frames().collect() };
        Ok(Self { frames, frame_time, was_uneven })
    }

    fn noted(&self, mut result: Repaired) -> Repaired {
        if self.was_uneven {
            let text = format!("the frames are unevenly timed; resampled at {:.0} a second", 1.0 / self.frame_time);
            result.report.notes.insert(0, Note::guess(text, "--fps"));
        }
        result
    }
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
