//! Plays the clips that lie under a rig's bindings.

use std::sync::Arc;

use glam::Vec3;
use posewright_core::clock::Between;
use posewright_core::{Clip, Landmark, face};

use super::file::ClipEntry;
use super::pose::{FACTORS, PuppetPose};

#[derive(Debug, Clone)]
struct Playback {
    clip: Arc<Clip>,
    /// The morphs that its curves weigh, and the joints that they scale, each with a value for every frame.
    weights: Vec<(usize, Vec<f32>)>,
    scales: Vec<(usize, Vec<f32>)>,
    /// Cycles a second; zero for a single pose.
    rate: f64,
    looped: bool,
    synced: bool,
    /// From 0 at its first frame to 1 at its last.
    phase: f64,
    /// How far one cycle carries the body over the floor.
    travel: Vec3,
}

#[derive(Debug, Clone)]
pub(super) struct ClipMixer {
    tracks: Vec<Playback>,
    /// How far the clips have carried the body. Adding it up lets a walk go on across loops and blends.
    travelled: Vec3,
    other: PuppetPose,
}

impl ClipMixer {
    pub fn new<'a>(
        clips: impl Iterator<Item = (&'a Clip, &'a ClipEntry)>,
        morphs: &[String],
        at_rest: &PuppetPose,
    ) -> Self {
        let track = |(clip, entry): (&Clip, &ClipEntry)| {
            let rate = if clip.frame_count() > 1 { f64::from(entry.speed) / clip.duration() } else { 0.0 };
            let synced = entry.sync && entry.looped && rate != 0.0;
            // A puppet's parts scale evenly, so a clip's scale counts by its volume.
            let even = |factor: &Vec3| factor.element_product().abs().cbrt().clamp(FACTORS.0, FACTORS.1);
            let scales = clip.scales().into_iter().map(|(joint, factors)| (joint, factors.iter().map(even).collect()));
            let weights = face::summed(clip.weights(), |name| face::counterparts(name, morphs));
            Playback {
                clip: Arc::new(clip.clone()),
                weights: weights.into_iter().collect(),
                scales: scales.collect(),
                rate,
                looped: entry.looped,
                synced,
                phase: 0.0,
                travel: travel(clip),
            }
        };
        Self { tracks: clips.map(track).collect(), travelled: Vec3::ZERO, other: at_rest.clone() }
    }

    pub fn rewind(&mut self) {
        self.travelled = Vec3::ZERO;
        self.tracks.iter_mut().for_each(|track| track.phase = 0.0);
    }

    /// Plays `seconds` on, which may be negative, and fills `pose`. `blend` counts the clips from zero.
    pub fn play(&mut self, seconds: f64, blend: f32, pose: &mut PuppetPose) {
        let Some(last) = self.tracks.len().checked_sub(1) else { return };
        let blend = blend.clamp(0.0, last as f32);
        let weight = |track: usize| (1.0 - (blend - track as f32).abs()).max(0.0);
        // Clips in step share one clock, which runs at the mean of their rates.
        let synced = self.tracks.iter().enumerate().filter(|(_, track)| track.synced);
        let (sum, total) = synced.fold((0.0, 0.0), |(sum, total), (index, track)| {
            let weight = f64::from(weight(index)) + 1e-9;
            (sum + weight * track.rate, total + weight)
        });
        for (index, track) in self.tracks.iter_mut().enumerate() {
            let onward = track.phase + seconds * if track.synced { sum / total } else { track.rate };
            let onward = if track.looped { onward } else { onward.clamp(0.0, 1.0) };
            self.travelled += track.travel * weight(index) * (onward - track.phase) as f32;
            track.phase = if track.looped { onward.rem_euclid(1.0) } else { onward };
        }
        let (first, share) = (blend as usize, blend.fract());
        self.tracks[first].sample(self.travelled, pose);
        if share > 0.0 {
            self.tracks[first + 1].sample(self.travelled, &mut self.other);
            pose.blend(&self.other, share);
        }
    }
}

impl Playback {
    fn sample(&self, travelled: Vec3, pose: &mut PuppetPose) {
        let time = self.phase * self.clip.duration();
        let Between { before, after, share } = self.clip.frames_around(time);
        let now = |values: &[f32]| values[before] + (values[after] - values[before]) * share;
        self.clip.sample(time, &mut pose.local);
        pose.morphs.fill(0.0);
        self.weights.iter().for_each(|(morph, weights)| pose.morphs[*morph] += now(weights));
        pose.scales.fill(1.0);
        self.scales.iter().for_each(|(joint, factors)| pose.scales[*joint] = now(factors));
        for joint in (0..pose.local.len()).filter(|_| !self.scales.is_empty()) {
            let factor = pose.scale_above(self.clip.skeleton(), joint);
            pose.local[joint].translation /= factor;
        }
        for root in self.clip.skeleton().roots() {
            pose.local[root].translation += travelled - self.travel * self.phase as f32;
        }
    }
}

fn travel(clip: &Clip) -> Vec3 {
    let last = clip.frame_count() - 1;
    let mover = || clip.pose(0).iter().zip(clip.pose(last)).position(|(a, b)| a.translation != b.translation);
    let body = clip.skeleton().humanoid().get(Landmark::Hips).or_else(mover).unwrap_or(0);
    (clip.world_pose(last)[body].translation - clip.world_pose(0)[body].translation).with_y(0.0)
}
