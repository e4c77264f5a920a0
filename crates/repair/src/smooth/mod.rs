//! Removes jitter without dulling or delaying the motion.
//!
//! Each track's noise is measured from the track itself, per axis and locally in time, and the smoothing at each
//! instant follows the ratio of that noise to the motion's own acceleration. So exact input passes, a resting hand is
//! held still, and a punch keeps its peak.

mod ease;
mod live;
mod noise;
mod rig;
mod spline;
mod track;

pub(crate) use live::LiveSmoother;
pub(crate) use rig::rig;

use glam::Vec3;
use posewright_core::Landmark;
use posewright_core::stats::smoothstep;

use crate::body::Proportions;
use crate::table::Draft;
use noise::Sensor;
use track::{Role, Track};

/// The frame time, in seconds, for which the constants here are stated. They were tuned on CMU clips with added noise.
const TICK: f32 = 1.0 / 30.0;
/// A bone whose length varies by this much, in metres, is surely not from a rig or an optical system.
const LOOSE_BONE: f32 = 0.002;
/// The share of a bone's variation in length that counts as jitter. Trackers filter their output, which hides much of
/// their noise from differences between frames; the bones still show it.
const JITTER_IN_SPREAD: f32 = 0.3;

/// By how much the measured noise is multiplied at this strength.
fn noise_gain(strength: f32) -> f32 {
    strength * strength.sqrt()
}

/// What the bones tell of the sensor at `landmark`.
fn sensor_at(landmark: Landmark, body: &Proportions) -> Sensor {
    let loosest = Landmark::BODY.iter().map(|&joint| body.spread[joint]).fold(0.0, f32::max);
    Sensor { least_noise: JITTER_IN_SPREAD * body.spread[landmark], bursts: smoothstep(0.0, LOOSE_BONE, loosest) }
}

/// The body joint that a point of the hands, face or feet rides on. A body joint has none.
fn mount(landmark: Landmark) -> Option<Landmark> {
    let in_body = |landmark: &Landmark| landmark.index() < Landmark::BODY.len();
    if in_body(&landmark) { None } else { landmark.ancestors().find(in_body) }
}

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
        let sample = |draft: &Draft| {
            let role = if draft.trusts(landmark) { Role::Seen } else { Role::Invented };
            (draft.points[landmark] - origin(draft), role)
        };
        let smooth = Track::new(drafts.iter().map(sample), dt).smoothed(sensor_at(landmark, body), strength);
        for (draft, point) in drafts.iter_mut().zip(smooth) {
            if point.is_finite() && !draft.protected[landmark] {
                draft.points[landmark] = origin(draft) + point;
            }
        }
    }
}
