//! Matching clips, to blend them.

use posewright_core::Clip;
use posewright_edit::{RegisterOptions, Registration};

use crate::Error;

/// Matches `clips` in time and on the floor, after putting them on the first one's skeleton and at its rate.
///
/// ```no_run
/// # let (slow, brisk): (posewright::Clip, posewright::Clip) = unimplemented!();
/// let walks = posewright::register([&slow, &brisk], &Default::default())?;
/// let between = walks.blend(&posewright::Weights::Fixed(vec![0.3, 0.7]), &Default::default())?;
/// let solved = walks.solve(&[posewright::BlendGoal::Speed(1.3)], &Default::default())?;
/// # Ok::<(), posewright::Error>(())
/// ```
pub fn register<'a>(
    clips: impl IntoIterator<Item = &'a Clip>,
    options: &RegisterOptions,
) -> Result<Registration, Error> {
    Ok(Registration::new(clips, options)?)
}
