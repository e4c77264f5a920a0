//! Resolves a rig's names on one character.

use glam::Vec3;
use posewright_core::{Clip, Skeleton};

use super::bones::RestPose;
use super::error::{RigError, unknown};
use super::file::{Binding, Drive, Name, Rig};
use super::signal::Signal;
use crate::Control;

/// The longest that a wave may take to cross its joints, in seconds, which bounds the memory of its past.
const LONGEST_WAVE: f32 = 30.0;

/// The character that a rig drives.
#[derive(Debug, Clone, Copy)]
pub struct Cast<'a> {
    /// Its skeleton.
    pub skeleton: &'a Skeleton,
    /// The names of its morph targets.
    pub morphs: &'a [String],
    /// One clip on that skeleton for each of [`Rig::clips`].
    pub clips: &'a [Clip],
}

/// How a performance lies over other motion.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Layer {
    /// A clip or an earlier recording, which plays in place of the rig's clips, at its own speed.
    pub over: Option<Clip>,
    /// Whether that clip starts again at its end, or else holds its last pose.
    pub looped: bool,
    /// With any given, only the bindings of these features act.
    pub only: Vec<Control>,
    /// Whether every binding acts as if it said `replace = true`.
    pub replace: bool,
}

/// One thing that one signal sets.
#[derive(Debug, Clone, Copy)]
pub(super) struct Channel {
    pub signal: usize,
    pub drive: Drive,
    /// A joint or a morph.
    pub target: usize,
    /// Of unit length: local to the joint for a twist, and to its parent for any other turn or move.
    pub axis: Vec3,
    pub gain: f32,
    /// In seconds.
    pub delay: f32,
    pub replace: bool,
}

pub(super) struct ResolvedRig {
    pub signals: Vec<Signal>,
    /// The innermost turn comes first.
    pub channels: Vec<Channel>,
    pub feet: Vec<usize>,
}

pub(super) fn resolve(rig: &Rig, cast: Cast, layer: &Layer) -> Result<ResolvedRig, RigError> {
    let resolver = Resolver { text: rig.text(), bones: RestPose::new(cast.skeleton), morphs: cast.morphs };
    let (mut signals, mut channels) = (Vec::new(), Vec::new());
    for binding in &rig.bindings {
        // Bindings that are left out are checked too, so that a rig is sound or not whatever the layer.
        let own = resolver.channels(binding, signals.len(), binding.replace || layer.replace)?;
        let is_chosen = layer.only.is_empty() || binding.control.is_some_and(|control| layer.only.contains(&control));
        if is_chosen && !(layer.over.is_some() && binding.drive >= Drive::Speed) {
            signals.push(Signal::new(binding.clone(), own.last().map_or(0.0, |channel| channel.delay)));
            channels.extend(own);
        }
    }
    if channels.is_empty() {
        return Err(RigError::new("none of the rig's bindings acts in this layer; choose features that move joints"));
    }
    channels.sort_by_key(|channel| std::cmp::Reverse(channel.drive));
    Ok(ResolvedRig {
        signals,
        channels,
        feet: rig.feet.iter().map(|name| resolver.joint(name)).collect::<Result<_, _>>()?,
    })
}

struct Resolver<'a> {
    text: &'a str,
    bones: RestPose<'a>,
    morphs: &'a [String],
}

impl Resolver<'_> {
    fn joint(&self, name: &Name) -> Result<usize, RigError> {
        let skeleton = self.bones.skeleton;
        skeleton.find(name.get_ref()).ok_or_else(|| {
            let mut known: Vec<&str> = skeleton.joints().iter().map(|joint| joint.name.as_str()).collect();
            let mapped = skeleton.humanoid().iter().map(|(landmark, joint)| (landmark.name(), known[joint]));
            let aliases: Vec<&str> = mapped.filter(|(alias, own)| alias != own).map(|(alias, _)| alias).collect();
            known.extend(aliases);
            RigError::at(self.text, name.span().start, unknown("joint", name.get_ref(), known.into_iter()))
        })
    }

    fn targets(&self, binding: &Binding) -> Result<Vec<usize>, RigError> {
        let skeleton = self.bones.skeleton;
        if let Some(name) = &binding.morph {
            let message = || unknown("morph", name.get_ref(), self.morphs.iter().map(String::as_str));
            let found = self.morphs.iter().position(|known| known == name.get_ref());
            return found.map(|morph| vec![morph]).ok_or_else(|| RigError::at(self.text, name.span().start, message()));
        }
        if let Some([first, last]) = &binding.chain {
            let (top, bottom) = (self.joint(first)?, self.joint(last)?);
            let upward: Vec<usize> = std::iter::once(bottom).chain(skeleton.ancestors(bottom)).collect();
            let Some(end) = upward.iter().position(|&joint| joint == top) else {
                let message = format!("`{last}` does not hang from `{first}`; start a chain nearest the body");
                return Err(RigError::at(self.text, first.span().start, message));
            };
            return Ok(upward[..=end].iter().rev().copied().collect());
        }
        match (&binding.joints[..], binding.drive) {
            (_, Drive::Speed | Drive::Blend) => Ok(vec![0]),
            ([], _) => Ok(skeleton.roots().collect()),
            (names, _) => names.iter().map(|name| self.joint(name)).collect(),
        }
    }

    fn channels(&self, binding: &Binding, signal: usize, replace: bool) -> Result<Vec<Channel>, RigError> {
        let (targets, drive) = (self.targets(binding)?, binding.drive);
        let steps = targets.len() - 1;
        let refuse = |message: String| RigError::at(self.text, binding.offset, message);
        if binding.delay * steps as f32 > LONGEST_WAVE {
            return Err(refuse(format!("this wave takes over {LONGEST_WAVE} s to cross its joints; shorten `delay`")));
        }
        let whole = binding.chain.as_ref().map(|_| self.bones.chain_direction(targets[0], targets[steps]));
        let channel = |(step, &target): (usize, &usize)| {
            let axis = self.axis(binding, target, whole).ok_or_else(|| {
                let name = &self.bones.skeleton.joints()[target].name;
                refuse(format!("the bone of `{name}` lies along its `pole`; choose one that is across it"))
            })?;
            let gain = 1.0 + (binding.taper - 1.0) * step as f32 / steps.max(1) as f32;
            Ok(Channel { signal, drive, target, axis, gain, delay: binding.delay * step as f32, replace })
        };
        targets.iter().enumerate().map(channel).collect()
    }

    /// `chain` is the direction of the chain that the joint is in.
    fn axis(&self, binding: &Binding, joint: usize, chain: Option<Vec3>) -> Option<Vec3> {
        let bones = &self.bones;
        let swing_axes = || bones.swing_axes(chain.unwrap_or_else(|| bones.direction(joint)), binding.pole);
        let world = match binding.drive {
            Drive::Latitude => swing_axes()?[0],
            Drive::Longitude => swing_axes()?[1],
            Drive::Twist => return Some((bones.rest[joint].rotation.inverse() * bones.direction(joint)).normalize()),
            Drive::X => bones.heading * Vec3::X,
            Drive::Y | Drive::Yaw => Vec3::Y,
            Drive::Z => bones.heading * Vec3::Z,
            Drive::Pitch => bones.heading * Vec3::NEG_X,
            Drive::Tilt => bones.heading * Vec3::NEG_Z,
            _ => return Some(Vec3::Y),
        };
        Some((bones.parent_rotation(joint).inverse() * world).normalize())
    }
}
