//! Solving and repair of motion capture, for Posewright.
//!
//! [`solve`] gives a [`Take`]'s points a rigid skeleton. [`repair_take`] and [`repair_clip`] first judge each joint and
//! replace the doubtful ones; [`LiveRepair`] and [`LiveRigRepair`] do the same to a stream. All of them work on points
//! in a level world: a take is placed there, and a clip's joints are read off its skeleton and aimed back afterwards.
//!
//! This crate is internal. The stable interface is what the `posewright` crate exports.

mod aim;
mod body;
mod confidence;
mod constrain;
mod error;
mod even;
mod face;
mod feet;
mod fill;
mod lifting;
mod live;
mod marks;
mod offline;
mod options;
mod repaired;
mod restore;
mod sides;
mod smooth;
mod solve;
mod stage;
mod table;
mod views;
mod world;

use posewright_core::{Clip, Take};

pub use error::RepairError;
use error::require_humanoid;
use even::EvenFrames;
pub use face::{LiveWeight, with_face};
pub use live::{LivePose, LiveRepair, LiveRigRepair};
pub use marks::Selection;
pub use options::{Handedness, Method, NearestWeights, Progress, RepairOptions, SolveOptions, Travel};
pub use repaired::Repaired;
pub use views::View;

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
    takes.iter().try_for_each(error::require_torso)?;
    options.check()?;
    let options = stated_by(takes, options);
    let people = takes.iter().map(|take| EvenFrames::of(take, false)).collect::<Result<Vec<_>, _>>()?;
    let mut space = offline::SharedSpace::of(&people, &options);
    let solve = |(take, person): (&Take, &EvenFrames)| {
        person.finished(offline::points(person, &mut space, &options, None, &mut |_| {})?, take, false)
    };
    takes.iter().zip(&people).map(solve).collect()
}

/// As [`repair_take`], for several people of one recording. They stay in one space, in which the first starts at the
/// origin.
pub fn repair_together(
    takes: &[Take],
    options: &RepairOptions,
    progress: Progress,
) -> Result<Vec<Repaired>, RepairError> {
    takes.iter().try_for_each(error::require_torso)?;
    options.check()?;
    let shared = stated_by(takes, &options.solve);
    let people = takes.iter().map(|take| EvenFrames::of(take, options.live)).collect::<Result<Vec<_>, _>>()?;
    let mut space = (!options.live).then(|| offline::SharedSpace::of(&people, &shared));
    let repair = |(index, (take, person)): (usize, (&Take, &EvenFrames))| {
        let mut options = RepairOptions { solve: shared.clone(), ..options.clone() };
        options.solve.fingers.get_or_insert(solve::JointSet::of(take.landmarks().iter().flatten().copied()).fingers);
        let progress = &mut |share: f32| progress((index as f32 + share) / takes.len() as f32);
        let result = match &mut space {
            Some(space) => offline::points(person, space, &options.solve, Some(&options), progress)?,
            None => live::repair_points(person, &people, &options, progress)?,
        };
        person.finished(result, take, options.live)
    };
    takes.iter().zip(&people).enumerate().map(repair).collect()
}

/// Repairs a humanoid clip on its own skeleton, in its own space.
pub fn repair_clip(clip: &Clip, options: &RepairOptions, progress: Progress) -> Result<Repaired, RepairError> {
    options.check()?;
    require_humanoid(clip.skeleton())?;
    if options.live { live::repair_clip(clip, options, progress) } else { offline::clip(clip, options, progress) }
}

/// `options`, with what the takes of one recording state.
fn stated_by(takes: &[Take], options: &SolveOptions) -> SolveOptions {
    takes.first().map_or_else(|| options.clone(), |take| options.for_take(take))
}
