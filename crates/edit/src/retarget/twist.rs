//! Spreading the twist of a limb along it, so that the skin does not wring at one joint.

use std::f32::consts::PI;

use glam::{Quat, Vec3};
use posewright_core::{Limb, rotation};

use super::control_rig::ControlRig;

/// The twist, in radians, that a wrist's skin bears. Without twist joints, the forearm takes half of any more.
const EASY_TWIST: f32 = 0.8;
/// Twist is followed past a half turn up to this angle, in radians, so that it does not flip to and fro there.
const MOST_TWIST: f32 = 1.4 * PI;

/// The twist of one node about the line of a bone.
#[derive(Debug, Clone)]
struct Twist {
    node: usize,
    /// Of unit length, in the T-pose.
    axis: Vec3,
    /// The twist joints along the bone, each with the share of the angle by which it turns.
    shares: Vec<(usize, f32)>,
    /// The forearm, if it has to take some of the twist itself.
    forearm: Option<usize>,
    angle: f32,
}

#[derive(Debug, Clone)]
pub(super) struct Twists(Vec<Twist>);

impl Twists {
    pub fn new(control: &ControlRig, is_skinned: bool) -> Self {
        let rest = control.skeleton.rest_world();
        let twist = |limb: Limb, is_lower: bool| {
            let [bone, next] = [0, 1].map(|at| limb.joints()[at + usize::from(is_lower)]);
            let (start, end) = (control.node(bone)?, control.node(next)?);
            // An upper bone twists as a whole, so its helpers turn back towards the trunk.
            let share = |along: f32| if is_lower { along } else { along - 1.0 };
            let helpers = control.twist_joints.iter().filter(|helper| helper.bone == bone);
            let shares: Vec<_> = helpers.filter_map(|h| Some((control.node_of(h.joint)?, share(h.along)))).collect();
            let forearm = (is_skinned && is_lower && !limb.is_leg() && shares.is_empty()).then_some(start);
            let axis = (rest[end].translation - rest[start].translation).try_normalize()?;
            let node = if is_lower { end } else { start };
            (forearm.is_some() || !shares.is_empty()).then_some(Twist { node, axis, shares, forearm, angle: 0.0 })
        };
        Self(Limb::ALL.into_iter().flat_map(|limb| [twist(limb, false), twist(limb, true)]).flatten().collect())
    }

    pub fn share(&mut self, control: &mut ControlRig) {
        for twist in &mut self.0 {
            let angle = rotation::twist_angle(control.local[twist.node].rotation, twist.axis);
            let followed = twist.angle + rotation::wrap(angle - twist.angle);
            twist.angle = if followed.abs() < MOST_TWIST { followed } else { angle };
            for &(helper, share) in &twist.shares {
                control.local[helper].rotation = Quat::from_axis_angle(twist.axis, twist.angle * share);
            }
            if let Some(forearm) = twist.forearm {
                let excess = twist.angle - twist.angle.clamp(-EASY_TWIST, EASY_TWIST);
                let roll = Quat::from_axis_angle(twist.axis, excess / 2.0);
                control.local[forearm].rotation *= roll;
                control.local[twist.node].rotation = roll.conjugate() * control.local[twist.node].rotation;
            }
        }
    }
}
