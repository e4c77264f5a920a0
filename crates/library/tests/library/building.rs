use posewright_core::{Clip, Joint, Landmark, Points, Quat, Segment, Skeleton, Transform, Vec3, humanoid};
use posewright_library::{Entry, FRAME_TIME, Library, LibraryBuilder, LibraryError};

use crate::{LEG_LENGTH, body, library_of, motion, raised};

/// A clip with these joints, each a child of the first.
fn clip_of(landmarks: &[Landmark], frames: &[Points]) -> Clip {
    let local = |points: &Points, joint: usize| {
        let origin = if joint == 0 { Vec3::ZERO } else { points[landmarks[0]] };
        Transform { translation: points[landmarks[joint]] - origin, ..Transform::IDENTITY }
    };
    let joints = 0..landmarks.len();
    let joint = |at: usize| Joint::new(landmarks[at].name(), (at > 0).then_some(0), local(&frames[0], at));
    let skeleton = Skeleton::new(joints.clone().map(joint).collect()).unwrap();
    let skeleton = skeleton.with_humanoid(&landmarks.iter().copied().zip(0..).collect());
    let poses = frames.iter().flat_map(|points| joints.clone().map(move |joint| local(points, joint)));
    Clip::new(skeleton, FRAME_TIME, poses.collect()).unwrap()
}

#[test]
fn size_heading_and_rate_drop_out() {
    let turn = Quat::from_rotation_y(2.5);
    for rate in [10, 25, 30, 120] {
        let frame_time = 1.0 / rate as f64;
        let frames: Vec<Points> = motion(rate + 1, frame_time).iter().map(|p| p.map(|at| turn * at * 0.5)).collect();
        let library = library_of(&frames, frame_time);
        assert_eq!(library.frames_around(0), 0..31);
        assert!((library.clip_of(0).leg_length - LEG_LENGTH * 0.5).abs() < 1e-5);
        for frame in 0..31 {
            let (seconds, root) = (frame as f32 / 30.0, library.root(frame));
            assert!(library.posture(frame)[Segment::LeftForearm].abs_diff_eq(raised(seconds), 1e-4));
            assert!(library.posture(frame)[Segment::Head].abs_diff_eq(Vec3::Y, 1e-4));
            assert!(root.position.abs_diff_eq(turn * Vec3::new(seconds / LEG_LENGTH, 1.0, 0.0), 1e-4));
            assert!((root.heading - 2.5).abs() < 1e-4);
        }
    }
}

#[test]
fn a_rounded_frame_time_keeps_the_last_frame() {
    assert_eq!(Entry::from_points("wave", &motion(401, 0.008333), 0.008333).unwrap().frame_count(), 101);
}

#[test]
fn each_clip_is_followed_by_its_mirror_image() {
    let frames: Vec<Points> =
        motion(9, FRAME_TIME).iter().map(|p| p.map(|at| Quat::from_rotation_y(1.0) * at)).collect();
    let library = library_of(&frames, FRAME_TIME);
    assert!(library.clip_of(9).mirrored && !library.clip_of(8).mirrored);
    assert_eq!(library.posture(17), library.posture(8).mirrored());
    assert_eq!(library.root(17).position, library.root(8).position * Vec3::new(-1.0, 1.0, 1.0));
    assert!((library.root(17).heading + 1.0).abs() < 1e-4);
}

#[test]
fn a_frame_without_a_wrist_splits_the_clip() {
    let mut frames = motion(10, FRAME_TIME);
    frames[4][Landmark::LeftHand] = Vec3::NAN;
    frames[5] = Points::MISSING;
    let library = library_of(&frames, FRAME_TIME);
    let clips: Vec<_> = library.clips().map(|clip| (clip.frames, clip.start_time)).collect();
    assert_eq!(clips, [(0..4, 0.0), (4..8, 0.0), (8..12, 6.0 * FRAME_TIME), (12..16, 6.0 * FRAME_TIME)]);
}

#[test]
fn a_leading_rest_pose_is_dropped_and_a_fast_start_is_not() {
    let mut frames = motion(10, FRAME_TIME);
    frames[0] = body(1.5);
    let mut builder = LibraryBuilder::new();
    builder.add_clip("posed.bvh", &clip_of(humanoid::REQUIRED, &frames)).unwrap();
    builder.add_clip("fast.bvh", &clip_of(humanoid::REQUIRED, &motion(4, 0.7))).unwrap();
    let library = builder.build().unwrap();
    let clips: Vec<_> = library.clips().step_by(2).map(|c| (c.source, c.start_time, c.frames.len())).collect();
    assert_eq!(clips, [("posed.bvh", FRAME_TIME, 9), ("fast.bvh", 0.0, 4)]);
    assert!(library.posture(0)[Segment::LeftForearm].abs_diff_eq(raised(FRAME_TIME as f32), 1e-4));
}

#[test]
fn a_skeleton_that_is_not_a_humanoid_is_refused_with_its_missing_bones() {
    let clip = clip_of(&humanoid::REQUIRED[..11], &motion(2, FRAME_TIME));
    let message = Entry::from_clip("stump.bvh", &clip).unwrap_err().to_string();
    assert!(message.starts_with("stump.bvh: ") && message.contains("RightLowerLeg, RightFoot;"), "{message}");
}

#[test]
fn a_clip_that_gives_no_frame_is_refused_by_name() {
    let collapsed = [body(0.0).map(|_| Vec3::ZERO); 3];
    let message = Entry::from_clip("dot.bvh", &clip_of(humanoid::REQUIRED, &collapsed)).unwrap_err().to_string();
    assert!(message.starts_with("dot.bvh: no frame is usable"), "{message}");
}

#[test]
fn unusable_frame_times_and_empty_input_are_refused() {
    for frame_time in [0.0, -1.0, f64::NAN, f64::INFINITY, 1e9, 1e-320] {
        let refused = Entry::from_points("wave", &motion(3, FRAME_TIME), frame_time);
        assert!(matches!(refused, Err(LibraryError::Timing { .. })), "{frame_time}");
    }
    let mut builder = LibraryBuilder::new();
    builder.add_points("nothing", &[], FRAME_TIME).unwrap();
    builder.add_points("nobody", &[Points::MISSING; 3], FRAME_TIME).unwrap();
    assert!(matches!(builder.build(), Err(LibraryError::Empty)));
}

const _: () = shareable::<Library>();

const fn shareable<T: Send + Sync + Clone>() {}
