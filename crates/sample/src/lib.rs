//! Procedural motion for Posewright's examples and tests.
//!
//! An [`Action`] gives a clean clip of one adult. [`sense`] turns any clip into what a noisy sensor would see of it,
//! and [`example_take`] adds the faults of a cheap one.
//!
//! This crate is internal. The stable interface is what the `posewright` crate exports.

mod body;
mod curves;
mod gestures;
mod leaps;
mod sensor;
mod steps;
#[cfg(test)]
mod tests;
mod variants;

use posewright_core::Clip;

pub use sensor::{example_take, example_truth, sense};
pub use variants::{bent_walk, reach_to, retimed};

/// Something that a person does, over and over for as long as is asked.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Action {
    /// Stands, breathes and sways.
    Stand,
    /// Walks along +Z at 1.2 m/s, heel to toe.
    Walk,
    /// One jumping jack every 1.1 s, starting with the feet together.
    JumpingJacks,
    /// Raises the right hand, waves and lowers it, every 4 s.
    Wave,
    /// One deep squat every 3 s.
    Squat,
    /// Crouches, jumps 30 cm and lands, every 2.4 s. The first flight is from 0.9 s to 1.39 s.
    Jump,
    /// Punches every 0.8 s, the right fist first, with the wrist near 6 m/s.
    Punch,
    /// Turns half round to the left in four steps and one second, every 2.5 s.
    Turn,
    /// One cartwheel towards +X every 3 s.
    Cartwheel,
}

impl Action {
    /// Every action.
    pub const ALL: [Self; 9] = [
        Self::Stand,
        Self::Walk,
        Self::JumpingJacks,
        Self::Wave,
        Self::Squat,
        Self::Jump,
        Self::Punch,
        Self::Turn,
        Self::Cartwheel,
    ];

    /// The action from time zero to `seconds`, both included, starting at the origin and facing +Z on the floor y = 0.
    ///
    /// The pose depends on the time alone, so every `fps` gives the same motion. The skeleton is `Landmark::BODY` in
    /// that order and then five bone ends. It rests in a T-pose with no rotations.
    ///
    /// # Panics
    /// If `fps` is not a positive number.
    pub fn clip(self, seconds: f64, fps: f64) -> Clip {
        let controls_at = match self {
            Self::Stand => body::Controls::at_ease,
            Self::Walk => steps::walk,
            Self::JumpingJacks => leaps::jumping_jacks,
            Self::Wave => gestures::wave,
            Self::Squat => gestures::squat,
            Self::Jump => leaps::jump,
            Self::Punch => gestures::punch,
            Self::Turn => steps::turn,
            Self::Cartwheel => leaps::cartwheel,
        };
        let skeleton = body::skeleton();
        let times = (0..=(seconds * fps).round() as usize).map(|frame| (frame as f64 / fps) as f32);
        let poses = times.flat_map(|time| controls_at(time).pose(&skeleton)).collect();
        Clip::new(skeleton, 1.0 / fps, poses).expect("the frame rate is a positive number")
    }
}
