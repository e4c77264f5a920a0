//! How a rig stands, measured as retargeting measures it.

use glam::Vec3;
use posewright_core::{Clip, Landmark, Limb, Mesh, Side, Skeleton, Transform};

use super::actor::Actor;
use super::skin::Skin;

/// An adult's shoulder joints are at this share of their height.
const SHOULDER_SHARE: f32 = 0.81;
/// A joint marks the crown if it puts the shoulders at such a share. Many a rig's last joint is only a stub.
const BELIEVED_SHARES: std::ops::Range<f32> = 0.65..0.85;

/// A humanoid's measurements, in metres.
#[derive(Debug, Clone)]
pub(crate) struct Measurements {
    actor: Actor,
    /// The top of the head's skin in the T-pose.
    scalp: Option<f32>,
}

impl Measurements {
    pub fn of_clip(clip: &Clip) -> Self {
        Self { actor: Actor::of_clip(clip), scalp: None }
    }

    /// The `meshes` may be empty.
    pub fn of_rig(skeleton: &Skeleton, meshes: &[Mesh]) -> Self {
        let mut actor = Actor::new(skeleton);
        let skin = Skin::new(&actor.body, meshes);
        skin.measure(&mut actor.body);
        Self { scalp: skin.of(&[Landmark::Head]).map(|point| point.y).reduce(f32::max), actor }
    }

    /// From the soles to the crown.
    pub fn height(&self) -> Option<f32> {
        let above_soles = |height: f32| height - self.actor.body.soles;
        let shoulders = Some(above_soles(self.actor.body.middle(Landmark::LeftUpperArm)?.y)).filter(|&up| up > 0.0)?;
        let scalp = self.scalp.map(above_soles).filter(|&scalp| scalp > shoulders);
        let crown = self.actor.body.place(Landmark::HeadTop).map(|crown| above_soles(crown.y));
        let crown = crown.filter(|crown| BELIEVED_SHARES.contains(&(shoulders / crown)));
        Some(scalp.or(crown).unwrap_or(shoulders / SHOULDER_SHARE))
    }

    /// From the soles to where the neck starts.
    pub fn neck(&self) -> Option<f32> {
        let neck = self.actor.body.place(Landmark::Neck).or(self.actor.body.place(Landmark::Head));
        Some(neck.or(self.actor.body.middle(Landmark::LeftUpperArm))?.y - self.actor.body.soles).filter(|&up| up > 0.0)
    }

    /// From the hip to the ankle. Retargeting scales travel by the ratio of two of these.
    pub fn leg(&self) -> Option<f32> {
        Some(self.actor.body.length(Limb::LeftLeg)?.midpoint(self.actor.body.length(Limb::RightLeg)?))
    }

    /// From a world whose floor is at zero and whose forward is +Z to the rig's own.
    pub fn space(&self) -> Transform {
        Transform::new(self.actor.body.heading, Vec3::Y * self.actor.floor)
    }

    /// How far the lower sole is above the floor in a `world` pose.
    pub fn clearance(&self, world: &[Transform]) -> Option<f32> {
        let [left, right] = Side::BOTH.map(|side| self.actor.body.joint(side.of(Landmark::LeftFoot)));
        let [left, right] = self.actor.soles([world[left?], world[right?]])?;
        Some(left.min(right) - self.actor.floor)
    }
}
