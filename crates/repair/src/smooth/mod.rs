//! Removes jitter without dulling or delaying the motion.
//!
//! Each track's noise is measured from the track itself, per axis and locally in time, and the smoothing at each
//! instant follows the ratio of that noise to the motion's own acceleration. So exact input passes, a resting hand is
//! held still, and a punch keeps its peak.

mod live;
mod noise;
mod rig;
mod series;

pub(crate) use live::LiveSmoother;
pub(crate) use rig::rig;

use glam::Vec3;
use posewright_core::Landmark;

use crate::body::Proportions;
use crate::table::{Draft, mount};
use noise::{noise_gain, noise_prior};
use series::Series;

/// Smooths the points of a whole take, which has been judged and filled.
pub(crate) fn points(drafts: &mut [Draft], body: &Proportions, dt: f32, strength: f32) {
    if strength <= 0.0 {
        return;
    }
    let mut seen = vec![false; Landmark::ALL.len()];
    for draft in drafts.iter() {
        seen.iter_mut().zip(Landmark::ALL).for_each(|(seen, &landmark)| *seen |= draft.points.has(landmark));
    }
    // The body comes first, so a finger is smoothed about a wrist that is already smooth.
    for &landmark in Landmark::ALL.iter().filter(|landmark| seen[landmark.index()]) {
        let mount = mount(landmark);
        let origin = |draft: &Draft| mount.map_or(Vec3::ZERO, |joint| draft.points[joint]);
        let samples = drafts.iter().map(|draft| (draft.points[landmark] - origin(draft), draft.trusts(landmark)));
        let smooth = Series::new(samples, dt).smoothed(noise_prior(landmark, body), noise_gain(strength), strength);
        for (draft, point) in drafts.iter_mut().zip(smooth) {
            if point.is_finite() && !draft.protected[landmark] {
                draft.points[landmark] = origin(draft) + point;
            }
        }
    }
}
