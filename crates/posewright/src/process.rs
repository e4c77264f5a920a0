//! Operations that take either kind of motion.

use posewright_core::Take;
use posewright_formats::Motion;
use posewright_repair::{RepairOptions, Repaired, SolveOptions};

use crate::Error;

/// Gives a take's points a rigid humanoid skeleton, believing all of them. Missing points are interpolated.
pub fn solve(take: &Take, options: &SolveOptions) -> Result<Repaired, Error> {
    Ok(posewright_repair::solve(take, options)?)
}

/// Finds and replaces the faulty joints. Points get a rigid humanoid skeleton; a clip keeps its own.
pub fn repair(motion: &Motion, options: &RepairOptions) -> Result<Repaired, Error> {
    repair_with_progress(motion, options, &mut |_| {})
}

/// As [`repair`], telling `progress` now and then what share of the work is done, from 0 to 1.
pub fn repair_with_progress(
    motion: &Motion,
    options: &RepairOptions,
    progress: &mut dyn FnMut(f32),
) -> Result<Repaired, Error> {
    Ok(match motion {
        Motion::Clip(clip) => posewright_repair::repair_clip(clip, options, progress)?,
        Motion::Take(take) => posewright_repair::repair_take(take, options, progress)?,
    })
}

/// As [`solve`], for several people of one recording, who stay in one space.
pub fn solve_together(takes: &[Take], options: &SolveOptions) -> Result<Vec<Repaired>, Error> {
    Ok(posewright_repair::solve_together(takes, options)?)
}

/// As [`repair_with_progress`], for several people of one recording, who stay in one space.
pub fn repair_together(
    takes: &[Take],
    options: &RepairOptions,
    progress: &mut dyn FnMut(f32),
) -> Result<Vec<Repaired>, Error> {
    Ok(posewright_repair::repair_together(takes, options, progress)?)
}
