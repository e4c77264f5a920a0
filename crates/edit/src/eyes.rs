//! Turns a character's eyes by a face's gaze, where it has joints for them and no morph that does so.

use glam::{Quat, Vec2};
use posewright_core::{Character, Landmark, Transform, face, humanoid};

/// How far a VRM's eyes turn at a full gaze, in radians. They are large and flat, and VRM's own default is this.
const VRM_GAZE: f32 = 0.175;

/// A character's eye joints.
#[derive(Debug, Clone)]
pub struct Eyes {
    /// Each joint, its rotation at rest, and the turn from the body's axes to its own.
    joints: Vec<(usize, Quat, Quat)>,
    full: f32,
}

impl Eyes {
    /// Those of `character`, which has none if its morphs show the gaze.
    pub fn of(character: &Character) -> Self {
        let (skeleton, has_morphs) =
            (character.skeleton(), !character.morph_weights([("lookLeft", &[][..])]).is_empty());
        let (world, heading) = (skeleton.rest_world(), humanoid::rest_heading(skeleton));
        let eyes = [Landmark::LeftEye, Landmark::RightEye].into_iter().filter_map(|eye| skeleton.humanoid().get(eye));
        let eye =
            |joint: usize| (joint, skeleton.joints()[joint].rest.rotation, world[joint].rotation.conjugate() * heading);
        Self {
            joints: eyes.filter(|_| !has_morphs).map(eye).collect(),
            full: if character.is_vrm() { VRM_GAZE } else { face::FULL_GAZE },
        }
    }

    /// Sets their rotations in a pose. `gaze` is a sum of [`face::gaze`].
    pub fn turn(&self, local: &mut [Transform], gaze: Vec2) {
        let turn = face::gaze_rotation(gaze * self.full);
        for &(joint, rest, to_own) in &self.joints {
            local[joint].rotation = (rest * to_own * turn * to_own.conjugate()).normalize();
        }
    }
}
