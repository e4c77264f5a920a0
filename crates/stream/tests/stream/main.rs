//! Live motion, driven as a front end drives it.

mod decoding;
mod pipeline;
mod recording;
mod running;

use posewright::{Character, Clip, Frame, Landmark, Skeleton, Transform, Vec3};
use posewright_core::Joint;
use posewright_sample::Action;

const STEP: f64 = 1.0 / 30.0;

/// The sample body at `scale` times its size.
fn avatar(scale: f32) -> Character {
    let grow = |joint: &Joint| {
        let mut joint = joint.clone();
        joint.rest.translation *= scale;
        joint
    };
    let skeleton = Skeleton::new(Action::Stand.clip(0.1, 30.0).skeleton().joints().iter().map(grow).collect()).unwrap();
    Character::of_clip(&Clip::new(skeleton.clone(), STEP, skeleton.rest_local()).unwrap())
}

fn sensed(action: Action, seconds: f64) -> Vec<Frame> {
    posewright_sample::sense(&action.clip(seconds, 30.0), 0.003, 1)
}

fn place(skeleton: &Skeleton, local: &[Transform], landmark: Landmark) -> Vec3 {
    let mut world = local.to_vec();
    skeleton.to_world(local, &mut world);
    skeleton.points(&world)[landmark]
}

/// MediaPipe's 33 world landmarks, centred on the hips with Y down, as far as a frame has them.
fn mediapipe(frame: &Frame) -> [Vec3; 33] {
    use Landmark::*;
    let (mut list, centre) = ([Vec3::NAN; 33], frame.points.middle(LeftUpperLeg));
    let lefts = [(11, LeftUpperArm), (13, LeftLowerArm), (15, LeftHand), (23, LeftUpperLeg), (25, LeftLowerLeg)];
    for (index, left) in lefts.into_iter().chain([(27, LeftFoot), (31, LeftToes)]) {
        (list[index], list[index + 1]) = (frame.points[left], frame.points[left.mirrored()]);
    }
    list[0] = frame.points[Head] + Vec3::new(0.0, 0.03, 0.1);
    list.map(|point| (point - centre) * Vec3::new(1.0, -1.0, -1.0))
}
