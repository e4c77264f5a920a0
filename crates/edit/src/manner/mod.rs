//! A child's manner: what still tells a child's motion from an adult's once the size and the time are scaled.
//!
//! [`analysis`] finds the footsteps, flights and repetitions. [`arms`], [`trunk`], [`steps`] and [`bounce`]
//! change it on its own timeline, [`legs`] joins the hips to the feet again, and [`tempo`] retimes the whole.
//!
//! Every change is a gain on the motion, a delay of it, or a step that lands elsewhere, so a still body stays still.
//! Chance decides only by how much one repetition or step differs from the next. The sizes come from `bench/child.py`.

mod analysis;
mod arms;
mod bounce;
mod legs;
mod rhythm;
mod signal;
mod steps;
mod tempo;
mod trunk;

use posewright_core::Clip;

use crate::EditError;
use analysis::Analysis;
use rhythm::Rhythm;

/// A clip with fewer frames has no rhythm to change.
const FEWEST_FRAMES: usize = 4;

/// Gives a child's manner to a humanoid's motion, which should already have a child's size.
///
/// `amount` is from 0 to 1, which is how children of five to nine move. Each `seed` is another performance.
/// The skeleton and the frame rate stay, and the duration changes.
pub(crate) fn childlike(clip: &Clip, amount: f32, seed: u64) -> Result<Clip, EditError> {
    let analysis = Analysis::of(clip)?;
    if clip.frame_count() < FEWEST_FRAMES {
        return Ok(clip.clone());
    }
    let mut rhythm = Rhythm::of(&analysis, seed);
    let mut poses = clip.all_poses().to_vec();
    arms::loosen(&analysis, &mut rhythm, amount, &mut poses);
    trunk::sway(&analysis, &mut rhythm, amount, &mut poses);
    let bounce = bounce::deepen(&analysis, &mut rhythm, amount);
    let pace = tempo::pace(&analysis, &mut rhythm, &bounce, amount);
    let steps = steps::scatter(&analysis, &mut rhythm, amount);
    legs::carry(&analysis, &steps, &bounce, &mut poses);
    tempo::play(&clip.with_poses(poses)?, &pace)
}
