//! Invents the joints that are not trusted.

mod calm;
pub(crate) mod motion;
pub(crate) mod nearest;
mod neighbours;

use glam::{Quat, Vec3};
use posewright_core::{Landmark, Limb, Posture};
use posewright_motion::ik;
use posewright_prior::PostureTrack;

use crate::body::Proportions;
use crate::table::{Draft, limb_joints, moving_joints};

/// Places each doubtful joint of `draft` along the world directions of `posture`. Trusted joints stay.
pub(crate) fn assemble(draft: &mut Draft, posture: &Posture, body: &Proportions) {
    for limb in Limb::ALL {
        let [root, middle, end, _] = limb.joints();
        for (segment, from, to) in moving_joints(limb) {
            if draft.trusts(to) {
                continue;
            }
            draft.points[to] = draft.points[from] + posture[segment].normalize_or(Vec3::NEG_Y) * body.length(to);
            if to == middle && draft.trusts(end) {
                let (start, pole) = (draft.points[root], posture[segment]);
                draft.points[middle] = ik::two_bone(start, body.limb_lengths(limb), draft.points[end], pole).middle;
            }
        }
        // A hand's own points are no better than its wrist.
        if !limb.is_leg() && !draft.trusts(end) {
            let hand = Landmark::ALL.iter().filter(|point| point.ancestors().any(|above| above == end));
            hand.for_each(|&point| draft.points[point] = Vec3::NAN);
        }
    }
}

/// Fills a whole take by going straight across each gap.
pub(crate) fn bridge(drafts: &mut [Draft], body: &Proportions, dt: f32) {
    let joints: Vec<Landmark> = limb_joints().collect();
    if drafts.iter().all(|draft| joints.iter().all(|&joint| draft.trusts(joint))) {
        return;
    }
    let track = PostureTrack::whole(drafts.iter().map(|draft| (draft.known_posture(), Vec3::ZERO)), dt);
    for (frame, draft) in drafts.iter_mut().enumerate() {
        let step = track.step(frame);
        assemble(draft, &step.posture.rotated(Quat::from_rotation_y(step.heading)), body);
    }
}
