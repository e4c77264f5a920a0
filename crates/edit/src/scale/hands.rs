//! Keeps hands that bear weight on the floor.

use posewright_core::stats::smoothstep;
use posewright_core::{Clip, Limb, ModelError, Transform};
use posewright_motion::ik::LimbChain;

/// Between these heights of the wrist, in leg lengths, the floor stops mattering to a hand.
const NEAR_FLOOR: (f32, f32) = (0.14, 0.45);

/// Brings each wrist of `moved` to where `source` has it, whenever that is by the floor.
///
/// Both have legs of length `leg`. `spaces` lead from a world with its floor at zero to that of each.
pub(super) fn keep_down(source: &Clip, moved: &Clip, spaces: [Transform; 2], leg: f32) -> Result<Clip, ModelError> {
    let (old, new) = (source.skeleton(), moved.skeleton());
    let mut poses = moved.all_poses().to_vec();
    for limb in Limb::ARMS {
        let (Some(leader), Some(mut arm)) = (LimbChain::new(old, limb), LimbChain::new(new, limb)) else { continue };
        for (pose, before) in poses.chunks_mut(new.joint_count()).zip(source.poses()) {
            let goal = spaces[0].inverse().apply(leader.places(old, before)[2]);
            let share = smoothstep(NEAR_FLOOR.1, NEAR_FLOOR.0, goal.y / leg);
            if share > 0.0 {
                let wrist = arm.places(new, pose)[2];
                arm.reach(new, pose, wrist.lerp(spaces[1].apply(goal), share));
            }
        }
    }
    moved.with_poses(poses)
}
