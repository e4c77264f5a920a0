//! Blends, transitions and cycles.

use posewright_core::Clip;
use posewright_edit::{
    Blend, BlendOptions, Cycle, CycleOptions, RegisterOptions, Registration, Transition, TransitionOptions, Weights,
};

use crate::Error;

/// Matches `clips` in time and on the floor, and blends them once. To try many weights, or to solve for them, keep a
/// [`Registration`].
///
/// ```no_run
/// # let (slow, brisk): (posewright::Clip, posewright::Clip) = unimplemented!();
/// let weights = posewright::Weights::Fixed(vec![0.3, 0.7]);
/// let between = posewright::blend([&slow, &brisk], &weights, &Default::default())?;
///
/// let walks = posewright::register([&slow, &brisk], &Default::default())?;
/// let solved = walks.solve(&[posewright::BlendGoal::Speed(1.3)], &Default::default())?;
/// # Ok::<(), posewright::Error>(())
/// ```
pub fn blend<'a>(
    clips: impl IntoIterator<Item = &'a Clip>,
    weights: &Weights,
    options: &BlendOptions,
) -> Result<Blend, Error> {
    let registration = register(clips, &RegisterOptions::default())?;
    let mut blend = registration.blend(weights, options)?;
    blend.notes.splice(..0, registration.notes().iter().cloned());
    Ok(blend)
}

/// Matches `clips` in time and on the floor, after putting them on the first one's skeleton and at its rate.
pub fn register<'a>(
    clips: impl IntoIterator<Item = &'a Clip>,
    options: &RegisterOptions,
) -> Result<Registration, Error> {
    Ok(Registration::new(clips, options)?)
}

/// Plays `from`, fades into `to` where the two are most alike, and plays that from wherever the body then stands.
pub fn transition(from: &Clip, to: &Clip, options: &TransitionOptions) -> Result<Transition, Error> {
    Ok(posewright_edit::transition(from, to, options)?)
}

/// Makes a seamless cycle of `clip`, between the two moments of it that are most alike.
pub fn cycle(clip: &Clip, options: &CycleOptions) -> Result<Cycle, Error> {
    Ok(posewright_edit::cycle(clip, options)?)
}
