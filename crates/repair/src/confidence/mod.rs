//! How far each joint in each frame is to be believed.

pub(crate) mod cues;
pub(crate) mod runs;
pub(crate) mod torso;

use posewright_core::{Limb, Verdict};

use crate::table::{Draft, moving_joints};
use cues::LimbCues;

/// Records a limb's verdicts, given the probability that each of its moving joints is wrong.
pub(crate) fn pass_verdicts(draft: &mut Draft, limb: Limb, cues: &LimbCues, doubt: [f32; 3], threshold: f32) {
    let mut parent_doubted = !draft.trusts(limb.joints()[0]) && draft.seen.points.has(limb.joints()[0]);
    for (bone, (_, _, joint)) in moving_joints(limb).enumerate() {
        let confidence = 1.0 - doubt[bone];
        draft.verdicts[joint] = match () {
            () if !draft.seen.points.has(joint) => Verdict::UNDETECTED,
            () if doubt[bone] > threshold && !draft.protected[joint] => {
                Verdict::replaced(confidence, cues[bone].strongest(parent_doubted))
            }
            () => Verdict::trusted(confidence),
        };
        parent_doubted = !draft.trusts(joint);
    }
}
