//! Left and right of a body whose skeleton does not show them.

use super::names;
use crate::Landmark::{LeftToes, LeftUpperLeg, RightUpperLeg};
use crate::{Clip, HumanoidMap, Limb, Points, stats};

/// A mean bend of the knees with a sine of more than this shows which way they bend. Locked knees go 3 degrees back.
const CLEAR_BEND: f32 = 0.05;

/// The map with its sides exchanged, if they were a guess and the knees bend backwards under it.
///
/// A skeleton with no sides in its names and no toes is recognised as if it faced +Z.
pub fn sides_by_knees(clip: &Clip) -> Option<HumanoidMap> {
    let map = clip.skeleton().humanoid();
    let thigh = map.get(LeftUpperLeg)?;
    if map.get(LeftToes).is_some() || names::read(clip.skeleton().joints())[thigh].side.is_some() {
        return None;
    }
    let bend = |body: &Points, leg: Limb| {
        let [hip, knee, ankle, _] = leg.joints().map(|joint| body[joint]);
        let left = (body[LeftUpperLeg] - body[RightUpperLeg]).normalize();
        (knee - hip).normalize().cross((ankle - knee).normalize()).dot(left)
    };
    let mean = stats::mean(clip.points().flat_map(|body| Limb::LEGS.map(|leg| bend(&body, leg))))?;
    (mean < -CLEAR_BEND).then(|| map.iter().map(|(landmark, joint)| (landmark.mirrored(), joint)).collect())
}
