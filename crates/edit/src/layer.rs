//! One clip's chosen joints over another.

use glam::Quat;
use posewright_core::Landmark::{self, *};
use posewright_core::stats::smoothstep;
use posewright_core::{Clip, Limb, Property, Skeleton, Transform};

use crate::joints::find_joint;
use crate::lifted::without_contacts;
use crate::{EditError, keep_possible};

/// How long a layer takes to come and to go, in seconds.
const FADE: f64 = 0.3;
/// Parts of a body that have names of their own, and the joints at their roots. The first that a rig has is taken.
const PARTS: [(&str, [Landmark; 2]); 5] = [
    ("LeftArm", [LeftShoulder, LeftUpperArm]),
    ("RightArm", [RightShoulder, RightUpperArm]),
    ("LeftLeg", [LeftUpperLeg; 2]),
    ("RightLeg", [RightUpperLeg; 2]),
    ("UpperBody", [Spine, Chest]),
];

/// What is put over a clip, and when.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct LayerOptions {
    /// Joints or parts, each with all that it carries.
    pub joints: Vec<String>,
    /// The second of the base at which the layer starts.
    pub at: f64,
    /// The seconds over which it comes and goes.
    pub fade: Option<f64>,
    /// Its share at its fullest, from 0 to 1. With none, it is 1.
    pub weight: Option<f32>,
    /// Whether its change from its own first frame is added to the base, which it otherwise replaces.
    pub additive: bool,
}

fn root_of(skeleton: &Skeleton, name: &str) -> Result<usize, EditError> {
    let part = PARTS.iter().find(|part| part.0.eq_ignore_ascii_case(name));
    let root = part.and_then(|part| part.1.iter().find_map(|&root| skeleton.humanoid().get(root)));
    root.map_or_else(|| find_joint(skeleton, name), Ok)
}

/// `base` with `over` on some of its joints, and with the face of `over`. It keeps its length, its place and its travel.
pub fn layer(base: &Clip, over: &Clip, options: &LayerOptions) -> Result<Clip, EditError> {
    let (skeleton, dt, at) = (base.skeleton(), base.frame_time(), options.at);
    let roots: Vec<usize> = options.joints.iter().map(|name| root_of(skeleton, name)).collect::<Result<_, _>>()?;
    if at >= base.duration() {
        return Err(EditError::Request(format!(
            "the layer starts at {at} s, and the base ends at {:.2} s",
            base.duration()
        )));
    }
    let over = &crate::blend::conform(&[base, over], &mut Vec::new())?[1];
    let is_chosen = |joint: usize| roots.iter().any(|&root| skeleton.carries(root, joint));
    let hips = skeleton.humanoid().get(Hips).unwrap_or(0);
    // The joints that bear the whole body hold its place and its heading, which stay the base's.
    let chosen: Vec<usize> =
        (0..skeleton.joint_count()).filter(|&joint| is_chosen(joint) && !skeleton.carries(joint, hips)).collect();

    let (end, fade) = (at + over.duration(), options.fade.unwrap_or(FADE).min(over.duration() / 2.0).max(1e-6));
    let share = |frame: usize| {
        let time = frame as f64 * dt;
        // Nothing fades at the base's own ends.
        let rising = if at > 0.0 { (time - at) / fade } else { 1.0 };
        let falling = if end < base.duration() - dt / 2.0 { (end - time) / fade } else { 1.0 };
        smoothstep(0.0, 1.0, rising.min(falling) as f32) * options.weight.unwrap_or(1.0)
    };
    let (mut poses, mut laid) = (base.all_poses().to_vec(), skeleton.rest_local());
    for (frame, pose) in
        poses.chunks_exact_mut(skeleton.joint_count()).enumerate().filter(|&(frame, _)| share(frame) > 0.0)
    {
        over.sample(frame as f64 * dt - at, &mut laid);
        for &joint in &chosen {
            let (own, first) = (pose[joint], over.pose(0)[joint]);
            let turn: Quat = own.rotation * first.rotation.conjugate() * laid[joint].rotation;
            let added = Transform::new(turn.normalize(), own.translation + laid[joint].translation - first.translation);
            pose[joint] = own.lerp(if options.additive { added } else { laid[joint] }, share(frame));
        }
    }

    let mixed = base.mixed(poses.clone(), &[base, over], |source, frame| match source {
        0 => (frame as f64 * dt, 1.0 - share(frame)),
        _ => (frame as f64 * dt - at, share(frame)),
    })?;
    let mut curves = base.curves().clone();
    let is_laid = |property: &Property| !matches!(property, Property::Scale { joint, .. } if !chosen.contains(joint));
    let laid = mixed.curves().iter().filter(|(property, _)| over.curves().contains_key(property) && is_laid(property));
    curves.extend(laid.map(|(property, values)| (property.clone(), values.clone())));
    let invented = mixed
        .invented()
        .iter()
        .filter(|(joint, _)| chosen.contains(joint))
        .map(|(&joint, spans)| (joint, spans.clone()));
    let clip = base.with_poses(poses)?.with_curves(curves)?.with_invented(invented);
    let ankles = Limb::LEGS.map(|leg| skeleton.humanoid().get(leg.joints()[2]));
    let is_lifted =
        |side: usize, frame| ankles[side].is_some_and(|ankle| chosen.contains(&ankle)) && share(frame) > 0.0;
    Ok(keep_possible(&[base, over], without_contacts(clip, &is_lifted))?)
}
