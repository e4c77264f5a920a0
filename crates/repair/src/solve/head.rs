//! Turns the head by the points of the face, and shares the turn with the neck.

use glam::{EulerRot, Quat, Vec3};
use posewright_core::{Points, rotation};
use posewright_motion::smooth::decay;

use super::angle_filter::AngleFilter;
use crate::body::Proportions;

/// How far a head turns, nods and tilts on the chest, in radians, with a little to spare for the chest's own error.
const RANGE: Vec3 = Vec3::new(1.45, 1.1, 0.8);
/// A face turned farther than this from the chest, in radians, is a tracking error.
const IMPOSSIBLE: f32 = 2.2;
/// The fastest turn of a head, in radians a second.
const FASTEST: f32 = 10.0;
/// The neck's share of the head's turn.
const NECK_SHARE: f32 = 0.45;
/// The face takes over the head, and leaves it to the neck, with these half-lives in seconds.
const HANDOVER: (f32, f32) = (0.06, 0.3);

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Gaze {
    /// Turn, nod and tilt on the chest.
    angles: AngleFilter,
    /// How far the face, not the neck, steers the head.
    share: Option<f32>,
}

impl Gaze {
    /// The world rotations of the neck and the head. `bone` runs from the one to the other, at rest and as seen.
    pub fn step(&mut self, chest: Quat, bone: [Vec3; 2], points: &Points, body: &Proportions, dt: f32) -> [Quat; 2] {
        let aimed = |from: Quat| rotation::between(from * bone[0], bone[1]) * from;
        let neck = aimed(chest);
        let plain = neck * Quat::from_rotation_x(body.face.levelling);
        let seen = body.face.rotation(points, body.size, plain);
        let seen = seen.filter(|&head| rotation::distance(chest, head) < IMPOSSIBLE);
        let (wanted, half_life) = if seen.is_some() { (1.0, HANDOVER.0) } else { (0.0, HANDOVER.1) };
        let share = self.share.map_or(wanted, |last| wanted + (last - wanted) * decay(dt, half_life));
        self.share = Some(share);
        if share < 1e-4 {
            self.angles = AngleFilter::default();
            return [neck, plain];
        }
        let angles = |head: Quat| Vec3::from((chest.conjugate() * head).to_euler(EulerRot::YXZ)).clamp(-RANGE, RANGE);
        let held = self.angles.last().unwrap_or_default();
        let angles = self.angles.step(seen.map(angles), held, body.face.noise, FASTEST, dt);
        let head = plain.slerp(chest * Quat::from_euler(EulerRot::YXZ, angles.x, angles.y, angles.z), share);
        [aimed(neck.slerp(head, NECK_SHARE * share)), head]
    }
}
