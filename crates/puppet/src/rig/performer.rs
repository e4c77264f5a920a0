//! A rig at work, frame by frame.

use glam::Quat;
use posewright_core::Skeleton;

use super::error::RigError;
use super::file::{ClipEntry, Drive, Rig};
use super::mixer::ClipMixer;
use super::pose::{FACTORS, PuppetPose};
use super::resolve::{Cast, Channel, Layer, ResolvedRig, resolve};
use super::signal::Signal;
use crate::{Control, Features};

/// A longer pause between frames, in seconds, counts as this long.
const LONGEST_STEP: f64 = 3600.0;

/// Turns each frame's features into a pose. It never looks ahead, and allocates nothing after it is made.
#[derive(Debug, Clone)]
pub struct Performer {
    skeleton: Skeleton,
    morph_names: Vec<String>,
    signals: Vec<Signal>,
    channels: Vec<Channel>,
    feet: Vec<usize>,
    mixer: ClipMixer,
    started: bool,
    pose: PuppetPose,
}

impl Performer {
    /// Ties `rig` to a character. All the clips must be on its skeleton.
    #[doc(hidden)]
    pub fn new(rig: &Rig, cast: Cast, layer: &Layer) -> Result<Self, RigError> {
        let (skeleton, joints) = (cast.skeleton.clone(), cast.skeleton.joint_count());
        let fits = cast.clips.iter().chain(&layer.over).all(|clip| clip.skeleton().joint_count() == joints);
        if !fits || cast.clips.len() != rig.clips().len() {
            return Err(RigError::new("give one clip on the character's skeleton for each [[clip]] of the rig"));
        }
        let ResolvedRig { signals, channels, feet } = resolve(rig, cast, layer)?;
        let entry = ClipEntry { looped: layer.looped, ..ClipEntry::default() };
        let pose = PuppetPose::at_rest(&skeleton, cast.morphs.len());
        let mixer = match &layer.over {
            Some(clip) => ClipMixer::new([(clip, &entry)].into_iter(), cast.morphs, &pose),
            None => ClipMixer::new(cast.clips.iter().zip(rig.clips()), cast.morphs, &pose),
        };
        Ok(Self { skeleton, morph_names: cast.morphs.to_vec(), signals, channels, feet, mixer, started: false, pose })
    }

    /// The skeleton that its poses are of.
    pub fn skeleton(&self) -> &Skeleton {
        &self.skeleton
    }

    /// The features that it listens to, each once.
    pub fn controls(&self) -> impl Iterator<Item = Control> {
        Control::all().filter(|&control| self.signals.iter().any(|signal| signal.binding.control == Some(control)))
    }

    /// Starts a new take: the clips rewind, and the next frame is met at once, with no spring or wave in motion.
    pub fn reset(&mut self) {
        self.started = false;
        self.mixer.rewind();
    }

    /// The pose for `features`, `dt` seconds after the last frame. A feature that is missing counts as relaxed.
    ///
    /// The first frame's `dt` is not used, and one that is negative or not a number counts as zero.
    pub fn step(&mut self, features: &Features, dt: f64) -> &PuppetPose {
        let dt = if self.started && dt > 0.0 { dt.min(LONGEST_STEP) } else { 0.0 };
        for signal in &mut self.signals {
            if self.started { signal.step(features, dt) } else { signal.start(features) }
        }
        self.started = true;
        self.lay_base(dt);
        let ground = self.lowest_foot();
        self.clear_replaced();
        self.apply(|drive| !matches!(drive, Drive::X | Drive::Y | Drive::Z));
        if let Some((ground, foot)) = ground.zip(self.lowest_foot()) {
            self.skeleton.roots().for_each(|root| self.pose.local[root].translation.y += ground - foot);
        }
        self.apply(|drive| matches!(drive, Drive::X | Drive::Y | Drive::Z));
        self.pose.local.iter_mut().for_each(|joint| joint.rotation = joint.rotation.normalize());
        &self.pose
    }

    /// The name of each morph, and whether a binding sets it.
    pub(super) fn morphs(&self) -> impl Iterator<Item = (&str, bool)> {
        let is_driven =
            |morph| self.channels.iter().any(|channel| (channel.drive, channel.target) == (Drive::Morph, morph));
        self.morph_names.iter().enumerate().map(move |(morph, name)| (name.as_str(), is_driven(morph)))
    }

    fn value(&self, channel: &Channel) -> f32 {
        let is_factor = matches!(channel.drive, Drive::Scale | Drive::Stretch | Drive::Speed | Drive::Blend);
        let neutral = f32::from(u8::from(is_factor));
        neutral + (self.signals[channel.signal].value(channel.delay, neutral) - neutral) * channel.gain
    }

    fn lay_base(&mut self, dt: f64) {
        let values = |drive| {
            self.channels.iter().filter(move |channel| channel.drive == drive).map(|channel| self.value(channel))
        };
        let speed = values(Drive::Speed).fold(1.0, |speed, factor| (speed * factor).clamp(-FACTORS.1, FACTORS.1));
        let blend = values(Drive::Blend).map(|clip| clip - 1.0).sum();
        self.pose.local.iter_mut().zip(self.skeleton.joints()).for_each(|(local, joint)| *local = joint.rest);
        self.pose.scales.fill(1.0);
        self.pose.morphs.fill(0.0);
        self.mixer.play(dt * f64::from(speed), blend, &mut self.pose);
    }

    fn clear_replaced(&mut self) {
        let PuppetPose { local, scales, morphs } = &mut self.pose;
        for &Channel { drive, target, axis, .. } in self.channels.iter().filter(|channel| channel.replace) {
            let rest = || self.skeleton.joints()[target].rest;
            match drive {
                Drive::X | Drive::Y | Drive::Z => {
                    let back = rest().translation - local[target].translation;
                    local[target].translation += back.project_onto_normalized(axis);
                }
                Drive::Scale => scales[target] = 1.0,
                Drive::Morph => morphs[target] = 0.0,
                Drive::Stretch | Drive::Speed | Drive::Blend => {}
                _ => local[target].rotation = rest().rotation,
            }
        }
    }

    fn apply(&mut self, chosen: impl Fn(Drive) -> bool) {
        for channel in self.channels.iter().filter(|channel| chosen(channel.drive)) {
            let (value, target) = (self.value(channel), channel.target);
            let turn = || Quat::from_axis_angle(channel.axis, value.to_radians());
            let PuppetPose { local, scales, morphs } = &mut self.pose;
            match channel.drive {
                Drive::Twist => local[target].rotation *= turn(),
                Drive::Yaw | Drive::Pitch | Drive::Tilt | Drive::Longitude | Drive::Latitude => {
                    local[target].rotation = turn() * local[target].rotation;
                }
                Drive::X | Drive::Y | Drive::Z => local[target].translation += channel.axis * value,
                Drive::Scale => scales[target] = (scales[target] * value).clamp(FACTORS.0, FACTORS.1),
                Drive::Stretch => {
                    let factor = value.clamp(FACTORS.0, FACTORS.1);
                    self.skeleton.children(target).for_each(|child| local[child].translation *= factor);
                }
                Drive::Morph => morphs[target] += value,
                Drive::Speed | Drive::Blend => {}
            }
        }
    }

    /// The height of the lowest of the rig's feet, if it has any.
    fn lowest_foot(&self) -> Option<f32> {
        let PuppetPose { local, scales, .. } = &self.pose;
        let height = |&foot: &usize| {
            let carry = |point, above: usize| local[above].apply(point * scales[above]);
            self.skeleton.ancestors(foot).fold(local[foot].translation, carry).y
        };
        self.feet.iter().map(height).reduce(f32::min)
    }
}
