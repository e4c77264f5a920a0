//! Invents the joints that are not trusted.

pub(crate) mod nearest;

use glam::{Quat, Vec3};
use posewright_core::{Limb, Posture, Segment, ik, rotation};

use crate::body::Proportions;
use crate::table::{Draft, moving_joints, runs_where};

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
            draft.points[limb.joints()[3]] = Vec3::NAN;
        }
    }
}

/// Each segment's direction in each frame, facing +Z, going straight across its gaps; with each frame's heading.
pub(crate) fn bridged(drafts: &[Draft]) -> Vec<(Posture, f32)> {
    let facing = |draft: &Draft| draft.known_posture().facing_forward().unwrap_or((Posture::STANDING, 0.0));
    let mut frames: Vec<(Posture, f32)> = drafts.iter().map(facing).collect();
    for segment in Segment::ALL {
        for run in runs_where(frames.len(), |frame| frames[frame].0[segment].is_nan()) {
            let edge = |frame: usize| frames.get(frame).map(|(posture, _)| posture[segment]);
            let (before, after) = (run.start.checked_sub(1).and_then(edge), edge(run.end));
            let from = before.or(after).unwrap_or(Posture::STANDING[segment]);
            let turn = rotation::log(rotation::between(from, after.unwrap_or(from)));
            for (step, frame) in run.clone().enumerate() {
                frames[frame].0[segment] = rotation::exp(turn * (step + 1) as f32 / (run.len() + 1) as f32) * from;
            }
        }
    }
    frames
}

/// Fills a whole take by plain interpolation.
pub(crate) fn bridge(drafts: &mut [Draft], body: &Proportions) {
    let frames = bridged(drafts);
    for (draft, (posture, heading)) in drafts.iter_mut().zip(frames) {
        assemble(draft, &posture.rotated(Quat::from_rotation_y(heading)), body);
    }
}
