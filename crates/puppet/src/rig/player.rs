//! Plays the clips that lie under a rig's bindings.

use std::sync::Arc;

use glam::Vec3;
use posewright_core::{Clip, Landmark, Transform};

use super::file::ClipEntry;
use super::tie::roots;

#[derive(Debug, Clone)]
struct Track {
    clip: Arc<Clip>,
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
pub(super) struct Player {
    tracks: Vec<Track>,
    /// How far the clips have carried the body. Adding it up lets a walk go on across loops and blends.
    travelled: Vec3,
    other: Vec<Transform>,
}

impl Player {
    pub fn new<'a>(clips: impl Iterator<Item = (&'a Clip, &'a ClipEntry)>, joints: usize) -> Self {
        let track = |(clip, entry): (&Clip, &ClipEntry)| {
            let rate = if clip.frame_count() > 1 { f64::from(entry.speed) / clip.duration() } else { 0.0 };
            let synced = entry.sync && entry.looped && rate != 0.0;
            Track { clip: Arc::new(clip.clone()), rate, looped: entry.looped, synced, phase: 0.0, travel: travel(clip) }
        };
        Self { tracks: clips.map(track).collect(), travelled: Vec3::ZERO, other: vec![Transform::IDENTITY; joints] }
    }

    pub fn rewind(&mut self) {
        self.travelled = Vec3::ZERO;
        self.tracks.iter_mut().for_each(|track| track.phase = 0.0);
    }

    /// Plays `seconds` on, which may be negative, and fills `local`. `blend` counts the clips from zero.
    pub fn play(&mut self, seconds: f64, blend: f32, local: &mut [Transform]) {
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
        self.tracks[first].sample(self.travelled, local);
        if share > 0.0 {
            self.tracks[first + 1].sample(self.travelled, &mut self.other);
            local.iter_mut().zip(&self.other).for_each(|(joint, &other)| *joint = joint.lerp(other, share));
        }
    }
}

impl Track {
    fn sample(&self, travelled: Vec3, local: &mut [Transform]) {
        self.clip.sample(self.phase * self.clip.duration(), local);
        for root in roots(self.clip.skeleton()) {
            local[root].translation += travelled - self.travel * self.phase as f32;
        }
    }
}

fn travel(clip: &Clip) -> Vec3 {
    let last = clip.frame_count() - 1;
    let mover = || clip.pose(0).iter().zip(clip.pose(last)).position(|(a, b)| a.translation != b.translation);
    let body = clip.skeleton().humanoid().get(Landmark::Hips).or_else(mover).unwrap_or(0);
    (clip.world_pose(last)[body].translation - clip.world_pose(0)[body].translation).with_y(0.0)
}
