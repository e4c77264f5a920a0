//! Whether the legs that a sensor reports are the performer's, or its own guess at legs that it cannot see.

use posewright_core::Landmark::*;
use posewright_core::stats::{quantile, runs};
use posewright_core::{Limb, Segment};

use super::cues::LimbCues;
use super::visibility::GUESSED;
use crate::body::Proportions;
use crate::table::{Draft, moving_joints};

/// Where legs are out of view for most of a take, glimpses shorter than this many seconds are guesses too.
const GLIMPSE: f32 = 2.0;
/// A body that rests on something stays within this many leg lengths of one height, for the middle half of the time.
const SEAT_PLAY: f32 = 0.2;
/// Legs are folded when neither ankle is this many leg lengths under the hips.
const FOLDED: f32 = 0.4;
/// A trunk is upright when the cosine of its lean is over this.
const UPRIGHT: f32 = 0.7;
/// Legs that are really tracked, on a swing for instance, vary in length by less than this share.
const FIRM_LEGS: f32 = 0.04;

/// What only a whole take shows: when the guessing began, false glimpses, and legs that cannot be real at all.
pub(super) fn review(drafts: &[Draft], body: &Proportions, cues: &mut [[LimbCues; 4]], dt: f32) {
    let hovers = hovers(drafts, body);
    for leg in Limb::LEGS {
        let mut later = false;
        for (draft, cues) in drafts.iter().zip(cues.iter_mut()).rev() {
            let cues = &mut cues[leg as usize];
            for (cue, (_, _, joint)) in cues.iter_mut().zip(moving_joints(leg)) {
                cue.out_of_view |= hovers || (later && draft.seen.confidence(joint) < GUESSED);
            }
            later = cues[1].out_of_view;
        }
        for bone in 0..3 {
            let views = runs(cues.len(), |frame| !cues[frame][leg as usize][bone].out_of_view);
            if views.iter().map(|view| view.len()).sum::<usize>() * 2 < cues.len() {
                let glimpses = views.into_iter().filter(|view| (view.len() as f32) * dt < GLIMPSE);
                glimpses.flatten().for_each(|frame| cues[frame][leg as usize][bone].out_of_view = true);
            }
        }
    }
}

/// Whether an upright body on folded, stretching legs bobs up and down for most of the take, with no hand above it to
/// hold it there. That is a tracker fitting a whole skeleton into the upper half of a person.
fn hovers(drafts: &[Draft], body: &Proportions) -> bool {
    let leg = body.leg_length();
    let underside = |draft: &Draft| {
        let (points, hips) = (&draft.points, draft.points.middle(LeftUpperLeg).y);
        let (feet, hands) = (points[LeftFoot].y.min(points[RightFoot].y), points[LeftHand].y.max(points[RightHand].y));
        let is_upright = Segment::Trunk.vector(points).normalize().y > UPRIGHT;
        (is_upright && hips - feet < FOLDED * leg && hands < points[Head].y).then_some(hips.min(feet))
    };
    let mut heights: Vec<f32> = drafts.iter().filter_map(underside).collect();
    let play = quantile(&mut heights, 0.75).zip(quantile(&mut heights, 0.25)).map_or(0.0, |(high, low)| high - low);
    let stretch =
        [LeftLowerLeg, LeftFoot, RightLowerLeg, RightFoot].iter().map(|&bone| body.spread[bone] / 2.0).sum::<f32>();
    heights.len() * 2 > drafts.len() && play > SEAT_PLAY * leg && stretch > FIRM_LEGS * leg
}
