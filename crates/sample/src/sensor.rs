//! What a cheap sensor makes of a clean clip.

use glam::{Quat, Vec3, vec3};
use posewright_core::{Clip, Frame, Landmark, Take, Transform};
use rand::SeedableRng;
use rand_distr::{Distribution, StandardNormal};
use rand_pcg::Pcg32;

use crate::Action;
use crate::curves::bump;

/// The seconds in which the slow noise forgets itself. A Kinect's errors correlate by about 0.7 after five frames.
const SLOW_NOISE_MEMORY: f64 = 0.5;
/// The share of the noise's variance that is slow.
const SLOW_SHARE: f32 = 0.6;

/// The clip's `Landmark::BODY` points without the clavicles, in its own space, as a sensor with no faults sees them.
///
/// `jitter_metres` is the standard deviation along each axis. The noise is partly white and partly slow.
pub fn sense(clip: &Clip, jitter_metres: f32, seed: u64) -> Vec<Frame> {
    let mut random = Pcg32::seed_from_u64(seed);
    let mut noise = || Vec3::from_array([(); 3].map(|()| StandardNormal.sample(&mut random)));
    let seen = Landmark::BODY.iter().filter(|joint| !matches!(joint, Landmark::LeftShoulder | Landmark::RightShoulder));
    let mut slow: Vec<(Landmark, Vec3)> = seen.map(|&landmark| (landmark, noise())).collect();
    let kept = (-clip.frame_time() / SLOW_NOISE_MEMORY).exp() as f32;
    let sight = clip.points().map(|points| {
        let mut frame = Frame::default();
        for (landmark, slow) in &mut slow {
            *slow = *slow * kept + noise() * (1.0 - kept * kept).sqrt();
            let error = *slow * SLOW_SHARE.sqrt() + noise() * (1.0 - SLOW_SHARE).sqrt();
            frame.points[*landmark] = points[*landmark] + error * jitter_metres;
        }
        frame
    });
    sight.collect()
}

/// The motion behind [`example_take`], frame for frame, but level and on the floor: four jumping jacks at 30 fps.
pub fn example_truth() -> Clip {
    Action::JumpingJacks.clip(4.4, 30.0)
}

/// [`example_truth`] as a tilted sensor on a desk gives it, with 6 mm of jitter and these faults:
///
/// | Frames | Fault |
/// |---|---|
/// | 40 to 54 | The left wrist jumps 47 cm away, with no flag. |
/// | 72 to 85 | The right elbow and wrist are missing. |
/// | 100 to 113 | The left knee, ankle and toes wander off, flagged as doubtful. |
/// | 21, 63, 93, 123 | One joint spikes. |
pub fn example_take() -> Take {
    use Landmark::*;
    let truth = example_truth();
    let mut frames = sense(&truth, 0.006, 1);
    for frame in &mut frames[40..55] {
        frame.points[LeftHand] += vec3(0.25, -0.35, 0.2);
    }
    for frame in &mut frames[72..86] {
        frame.points[RightLowerArm] = Vec3::NAN;
        frame.points[RightHand] = Vec3::NAN;
    }
    for (index, frame) in frames[100..114].iter_mut().enumerate() {
        let astray = vec3(0.14, 0.2, -0.2) * (0.6 + 0.6 * bump(index as f32, 0.0, 13.0));
        for (landmark, share) in [(LeftLowerLeg, 0.4), (LeftFoot, 1.0), (LeftToes, 1.2)] {
            frame.set(landmark, frame.points[landmark] + astray * share, 0.3);
        }
    }
    for (index, landmark, spike) in [
        (21, RightFoot, vec3(-0.15, 0.2, 0.1)),
        (63, Head, vec3(0.18, -0.05, 0.1)),
        (93, LeftLowerArm, vec3(0.1, -0.1, 0.25)),
        (123, RightLowerLeg, vec3(-0.22, 0.05, 0.1)),
    ] {
        frames[index].points[landmark] += spike;
    }
    let sensor = Transform::new(Quat::from_scaled_axis(vec3(-0.14, 0.15, 0.03)), vec3(0.3, 0.9, 2.6)).inverse();
    for frame in &mut frames {
        frame.points = frame.points.map(|point| sensor.apply(point));
    }
    Take::from_frames(&frames, truth.frame_time()).expect("the frames are evenly timed and hold points")
}
