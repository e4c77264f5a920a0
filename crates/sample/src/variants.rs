//! Families of one action, done in different ways.

use glam::{Quat, Vec3};
use posewright_core::stats::smoothstep;
use posewright_core::{Clip, Limb, Transform};
use posewright_motion::contact::{Goal, Legs, Settings, Trust};
use posewright_motion::ik::LimbChain;

use crate::Action;

/// `seconds` of a clip, in which the frame at each time shows the moment that `source_time` gives for it.
///
/// # Panics
/// If `source_time` gives a time that is not a number.
pub fn retimed(clip: &Clip, seconds: f64, source_time: impl Fn(f64) -> f64) -> Clip {
    let frames = (seconds / clip.frame_time()).round() as usize + 1;
    clip.sampled(clip.frame_time(), frames, &|frame| source_time(frame as f64 * clip.frame_time()))
        .expect("the times are numbers")
}

/// A walk at 30 fps whose steps are `stride` times the usual, on a path that bends left by `bend` radians a metre.
///
/// # Panics
/// If either is not a number.
pub fn bent_walk(seconds: f64, stride: f32, bend: f32) -> Clip {
    // The floor itself is stretched and bent, so a foot that stood still on it still does.
    let heading = |point: Vec3| Quat::from_rotation_y(bend * stride * point.z);
    let place = |point: Vec3| {
        let (along, half) = (stride * point.z, 0.5 * bend * stride * point.z);
        let chord = if half == 0.0 { along } else { along * half.sin() / half };
        Quat::from_rotation_y(half) * Vec3::Z * chord + heading(point) * Vec3::new(point.x, point.y, 0.0)
    };
    let walk = Action::Walk.clip(seconds, 30.0);
    let mut legs = Legs::new(walk.skeleton()).expect("the sample body has legs");
    let mut poses = walk.all_poses().to_vec();
    for pose in poses.chunks_exact_mut(walk.skeleton().joint_count()) {
        let goals = legs.feet(pose, [Trust::Seen; 2]).map(|foot| {
            let [ankle, ball] = foot.points;
            let moved = place(ball);
            let points = [moved + heading(ball) * (ankle - ball), moved];
            Some(Goal { points, contact: [0.0, 1.0], floor: None })
        });
        // The knees stay a little bent, to leave the legs length to spare.
        let hips = pose[0].translation - Vec3::Y * 0.04;
        pose[0] = Transform::new(heading(hips) * pose[0].rotation, place(hips));
        (0..3).for_each(|_| legs.reach(pose, &goals, 0.0, &Settings::new(1.0 / 30.0, 1.0, 1.0)));
    }
    walk.with_poses(poses).expect("the stride and the bend are numbers")
}

/// Stands, brings the right wrist to `place` halfway through `seconds`, and lowers it again, at 30 fps.
///
/// # Panics
/// If `seconds` is not a number.
pub fn reach_to(place: Vec3, seconds: f64) -> Clip {
    let stand = Action::Stand.clip(seconds, 30.0);
    let skeleton = stand.skeleton();
    let mut arm = LimbChain::new(skeleton, Limb::RightArm).expect("the sample body has arms");
    let mut poses = stand.all_poses().to_vec();
    for (frame, pose) in poses.chunks_exact_mut(skeleton.joint_count()).enumerate() {
        let out = smoothstep(0.45, 0.0, (frame as f32 / (stand.frame_count() - 1) as f32 - 0.5).abs());
        let [shoulder, _, wrist] = arm.places(skeleton, pose);
        let (goal, hand) = (wrist.lerp(place, out), arm.joints()[2]);
        let relaxed = pose[hand];
        arm.place(skeleton, pose, goal, shoulder.distance(goal));
        pose[hand] = relaxed;
    }
    stand.with_poses(poses).expect("the poses are finite")
}
