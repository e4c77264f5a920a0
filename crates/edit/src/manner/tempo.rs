//! Quicker gestures, repetitions of uneven length, and flights that last as long as their height demands.

use glam::FloatExt;
use posewright_core::clock::Between;
use posewright_core::stats::smoothstep;
use posewright_core::{Clip, ModelError, limits};
use posewright_motion::smooth::running_sum;

use super::analysis::Analysis;
use super::bounce::Bounce;
use super::rhythm::Rhythm;
use crate::EditError;

/// How much faster than a scaled adult a child moves while standing.
const STANDING_PACE: f32 = 1.18;
/// The same while stepping. Children's higher steps take a little longer than scaling gives them.
const STEPPING_PACE: f32 = 0.94;
/// Between these speeds of the feet, in leg lengths a second, standing becomes stepping.
const STEPPING: (f32, f32) = (0.02, 0.2);
/// The share by which one repetition's pace differs from the usual: one standard deviation.
const UNEVEN_PACE: f32 = 0.1;
/// The seconds over which the pace changes. The flights of a run are nearer than this, so they share one pace.
const CHANGE_TIME: f32 = 0.4;

/// For each frame, the seconds of the performance that are played in one second.
pub(super) fn pace(analysis: &Analysis, rhythm: &mut Rhythm, bounce: &Bounce, amount: f32) -> Vec<f32> {
    let (filters, frames) = (analysis.filters, 0..analysis.count());
    let speed = |frame: usize| {
        let step: f32 =
            analysis.feet.iter().map(|foot| foot.stride[frame] - foot.stride[frame.saturating_sub(1)]).sum();
        step / (filters.frame_time * analysis.leg)
    };
    let speeds = filters.blur(frames.clone().map(speed).collect(), CHANGE_TIME);
    let mut flying = vec![0.0; analysis.count()];
    analysis.flights.iter().for_each(|flight| flying[flight.clone()].fill(1.0));
    let (flying, variation) = (filters.cover(&flying, CHANGE_TIME), rhythm.variation());
    let pace = |frame: usize| {
        let usual = STANDING_PACE.lerp(STEPPING_PACE, smoothstep(STEPPING.0, STEPPING.1, speeds[frame]));
        let grounded = (usual.ln() + UNEVEN_PACE * variation[frame]) * amount * analysis.upright[frame];
        // Under the same gravity, a flight lasts longer by the root of its gain in height.
        grounded.lerp(-0.5 * bounce.flight_gain[frame].ln(), flying[frame]).exp()
    };
    frames.map(pace).collect()
}

/// Plays `clip` at `pace`, from its first pose to its last, at its own frame rate.
pub(super) fn play(clip: &Clip, pace: &[f32]) -> Result<Clip, EditError> {
    let arrivals = running_sum(0.0, pace.windows(2).map(|pair| 1.0 / f64::from(pair[0].midpoint(pair[1]))));
    let (length, joints) = (arrivals[pace.len() - 1], clip.skeleton().joint_count());
    let last = (length.round() as usize).max(1);
    if last >= limits::frames_of(joints) {
        return Err(ModelError::TooLong { seconds: length * clip.frame_time(), frames: last as u64 + 1 }.into());
    }
    let source_time = |frame: usize| {
        let at = Between::at_time(&arrivals, length * frame as f64 / last as f64);
        (at.before as f64 + f64::from(at.share)) * clip.frame_time()
    };
    Ok(clip.sampled(clip.frame_time(), last + 1, &source_time)?)
}
