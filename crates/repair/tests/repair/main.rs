//! Solving and repair, on procedural motion whose truth is known.

mod carried;
mod extremities;
mod faults;
mod feet;
mod sides;
mod smoothing;
mod solving;
mod upright;
mod views;
mod world;

use glam::Vec3;
use posewright_core::{Clip, Frame, Landmark, Points, Take};
use posewright_repair::{RepairOptions, Repaired, repair_take};
use posewright_sample::{Action, sense};

/// An action at 30 frames a second: its true points, and what a sensor with `jitter` metres of noise makes of them.
fn performance(action: Action, seconds: f64, jitter: f32) -> (Vec<Points>, Vec<Frame>) {
    let clip = action.clip(seconds, 30.0);
    (clip.points().collect(), sense(&clip, jitter, 7))
}

fn take_of(frames: &[Frame]) -> Take {
    Take::from_frames(frames, 1.0 / 30.0).unwrap()
}

/// Options that leave the result where the truth is.
fn in_place(live: bool) -> RepairOptions {
    let mut options = RepairOptions::default();
    (options.solve.keep_space, options.live) = (true, live);
    options
}

fn repaired(frames: &[Frame], options: &RepairOptions) -> Repaired {
    repair_take(&take_of(frames), options, &mut |_| {}).unwrap()
}

/// The distance of `joint` from the truth in each frame, in metres.
fn errors(clip: &Clip, truth: &[Points], joint: Landmark) -> Vec<f32> {
    clip.points().zip(truth).map(|(found, truth)| found[joint].distance(truth[joint])).collect()
}

fn largest(values: &[f32]) -> f32 {
    values.iter().copied().fold(0.0, f32::max)
}

fn mean(values: &[f32]) -> f32 {
    values.iter().sum::<f32>() / values.len() as f32
}

fn remove(frames: &mut [Frame], joints: &[Landmark]) {
    for frame in frames {
        joints.iter().for_each(|&joint| frame.points[joint] = Vec3::NAN);
    }
}
