//! Repair of either kind of motion.

use posewright_formats::Motion;
use posewright_repair::{RepairOptions, Repaired};

use crate::Error;

/// Finds and replaces the faulty joints. Points get a rigid humanoid skeleton; a clip keeps its own.
pub fn repair(motion: &Motion, options: &RepairOptions) -> Result<Repaired, Error> {
    let repaired = match motion {
        Motion::Clip(clip) => posewright_repair::repair_clip(clip, options, &mut |_| {})?,
        Motion::Take(take) => posewright_repair::repair_take(take, options, &mut |_| {})?,
    };
    // A caller may save the report on its own.
    repaired.findings();
    Ok(repaired)
}
