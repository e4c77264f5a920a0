//! Building, writing and opening libraries of a synthetic body.

mod building;
mod files;
mod finding;

use posewright_core::{Landmark, Limb, Points, Quat, Vec3};
use posewright_library::{Library, LibraryBuilder};

const LEG_LENGTH: f32 = 0.8;

/// A body with no head or toes that moves along X at 1 m/s and raises its left arm forward at 1 rad/s.
fn body(seconds: f64) -> Points {
    let (mut points, seconds) = (Points::MISSING, seconds as f32);
    points[Landmark::Hips] = Vec3::new(seconds, LEG_LENGTH, 0.0);
    for limb in Limb::ALL {
        let (width, height, bone) = if limb.is_leg() { (0.1, 0.0, LEG_LENGTH / 2.0) } else { (0.2, 0.5, 0.3) };
        let start = points[Landmark::Hips] + Vec3::new(width * limb.side().sign(), height, 0.0);
        let direction = if limb == Limb::LeftArm { raised(seconds) } else { Vec3::NEG_Y };
        for (step, &joint) in limb.joints()[..3].iter().enumerate() {
            points[joint] = start + direction * bone * step as f32;
        }
    }
    points
}

fn raised(angle: f32) -> Vec3 {
    Quat::from_rotation_x(-angle) * Vec3::NEG_Y
}

fn motion(frames: usize, frame_time: f64) -> Vec<Points> {
    (0..frames).map(|frame| body(frame as f64 * frame_time)).collect()
}

fn library_of(frames: &[Points], frame_time: f64) -> Library {
    let mut builder = LibraryBuilder::new();
    builder.add_points("wave.csv", frames, frame_time).unwrap();
    builder.build().unwrap()
}
