//! Clips and measures for the tests of blending.

use glam::{Quat, Vec3, vec3};
use posewright_core::{Clip, Joint, Landmark, Limb, Points, Skeleton, Transform, rotation};
use posewright_motion::ik;
use posewright_sample::Action;

pub fn changed(clip: &Clip, change: impl Fn(&mut [Transform])) -> Clip {
    let mut poses = clip.all_poses().to_vec();
    poses.chunks_exact_mut(clip.skeleton().joint_count()).for_each(change);
    clip.with_poses(poses).unwrap()
}

/// The same motion somewhere else, facing another way.
pub fn placed(clip: &Clip, degrees: f32, shift: Vec3) -> Clip {
    changed(clip, |pose| pose[0] = Transform::new(Quat::from_rotation_y(degrees.to_radians()), shift) * pose[0])
}

/// A walk that rises by 15 cm with each step after its first second, while one foot swings.
pub fn stairs(seconds: f64) -> Clip {
    const STEP_TIME: f32 = 0.54;
    let clip = Action::Walk.clip(seconds, 30.0);
    let (skeleton, mut poses) = (clip.skeleton(), Vec::new());
    let stair = |place: Vec3| 0.15 * (place.z / (1.2 * STEP_TIME) - 2.0).max(0.0);
    for pose in clip.poses() {
        let mut raised = pose.to_vec();
        raised[0].translation.y += stair(pose[0].translation) - stair(pose[0].translation).min(0.08);
        for mut leg in Limb::LEGS.map(|leg| ik::LimbChain::new(skeleton, leg).unwrap()) {
            let ankle = leg.places(skeleton, pose)[2];
            let (hip, goal) = (leg.places(skeleton, &raised)[0], ankle + Vec3::Y * stair(ankle));
            leg.place(skeleton, &mut raised, goal, hip.distance(goal));
        }
        poses.extend(raised);
    }
    clip.with_poses(poses).unwrap()
}

/// The same motion with the feet this many metres further apart, and the hips a little lower.
pub fn astride(clip: &Clip, metres: f32) -> Clip {
    let skeleton = clip.skeleton();
    changed(clip, |pose| {
        let legs = Limb::LEGS.map(|limb| (ik::LimbChain::new(skeleton, limb).unwrap(), limb.side().sign()));
        let goals = legs.each_ref().map(|(leg, sign)| leg.places(skeleton, pose)[2] + Vec3::X * sign * metres / 2.0);
        pose[0].translation.y -= 0.05;
        for ((mut leg, _), goal) in legs.into_iter().zip(goals) {
            leg.place(skeleton, pose, goal, leg.places(skeleton, pose)[0].distance(goal));
        }
    })
}

/// The same motion under an armature that stands still, turned as a Z-up exporter leaves it.
pub fn under_an_armature(clip: &Clip) -> Clip {
    let stage = Transform::new(Quat::from_rotation_x(-1.0), vec3(0.3, 0.0, 0.1));
    let mut joints = vec![Joint::new("Armature", None, stage)];
    joints.extend(clip.skeleton().joints().iter().cloned().map(|mut joint| {
        joint.parent = Some(joint.parent.map_or(0, |parent| parent + 1));
        joint
    }));
    joints[1].rest = stage.inverse() * joints[1].rest;
    let poses = clip.poses().flat_map(|pose| [&[stage, stage.inverse() * pose[0]], &pose[1..]].concat()).collect();
    Clip::new(Skeleton::new(joints).unwrap(), clip.frame_time(), poses).unwrap()
}

/// A box on three legs that sways over its planted feet, which stand `spread` metres from its middle.
pub fn stool(spread: f32, crouch: f32) -> Clip {
    let down = Transform::from_translation(Vec3::NEG_Y * 0.4);
    let sides = [0.0, 2.1, 4.2].map(|angle| Quat::from_rotation_y(angle) * Vec3::Z);
    let mut joints = vec![Joint::new("box", None, Transform::from_translation(Vec3::Y * 0.8))];
    for (leg, side) in sides.iter().enumerate() {
        joints.push(Joint::new(format!("a{leg}"), Some(0), Transform::from_translation(*side * 0.2)));
        joints.push(Joint::new(format!("b{leg}"), Some(3 * leg + 1), down));
        joints.push(Joint::new(format!("c{leg}"), Some(3 * leg + 2), down));
    }
    let poses = (0..=90).flat_map(|frame| {
        let body = vec3(0.1 * (frame as f32 * 0.2).sin(), 0.6 - crouch * (1.0 + (frame as f32 * 0.2).cos()), 0.0);
        let legs = sides.into_iter().flat_map(move |side| {
            let top = body + side * 0.2;
            let leg = ik::two_bone(top, [0.4; 2], side * spread, side);
            let [upper, lower] =
                [leg.middle - top, leg.end - leg.middle].map(|bone| rotation::between(Vec3::NEG_Y, bone));
            [Transform::new(upper, side * 0.2), Transform { rotation: upper.conjugate() * lower, ..down }, down]
        });
        std::iter::once(Transform::from_translation(body)).chain(legs)
    });
    Clip::new(Skeleton::new(joints).unwrap(), 1.0 / 30.0, poses.collect()).unwrap()
}

pub fn track(clip: &Clip, joint: &str) -> Vec<Vec3> {
    let joint = clip.skeleton().find(joint).unwrap();
    clip.poses().map(|pose| ik::world_of(clip.skeleton(), pose, joint).translation).collect()
}

pub fn largest(values: impl IntoIterator<Item = f32>) -> f32 {
    values.into_iter().fold(0.0, f32::max)
}

/// The furthest apart that any joint is in a frame of each of two clips.
pub fn apart(a: &Clip, frame: usize, b: &Clip, other: usize) -> f32 {
    largest(a.world_pose(frame).iter().zip(b.world_pose(other)).map(|(a, b)| a.translation.distance(b.translation)))
}

/// The largest angle between two poses, at any joint but the root.
pub fn bent_apart(a: &[Transform], b: &[Transform]) -> f32 {
    largest(a.iter().zip(b).skip(1).map(|(a, b)| rotation::distance(a.rotation, b.rotation)))
}

/// The largest second difference of any landmark.
pub fn jolt(clip: &Clip) -> f32 {
    let points: Vec<Points> = clip.points().collect();
    let at = |three: &[Points], part: Landmark| (three[0][part] - 2.0 * three[1][part] + three[2][part]).length();
    largest(points.windows(3).flat_map(|three| Landmark::BODY.iter().map(move |&part| at(three, part))))
}

/// The mean speed, in metres a second, of the slower ball. A walker always has one planted, or nearly.
pub fn slide(clip: &Clip) -> f32 {
    let [left, right] = ["LeftToes", "RightToes"].map(|joint| track(clip, joint));
    let step = |pair: &[Vec3]| (pair[1] - pair[0]).with_y(0.0).length();
    left.windows(2).zip(right.windows(2)).map(|(a, b)| step(a).min(step(b))).sum::<f32>() / clip.duration() as f32
}

pub fn stride(clip: &Clip) -> f32 {
    largest(track(clip, "LeftFoot").iter().zip(track(clip, "RightFoot")).map(|(left, right)| left.distance(right)))
}

pub fn travel(clip: &Clip) -> Vec3 {
    let hips = track(clip, "Hips");
    (hips[hips.len() - 1] - hips[0]).with_y(0.0)
}

pub fn pace(clip: &Clip) -> f32 {
    travel(clip).length() / clip.duration() as f32
}
