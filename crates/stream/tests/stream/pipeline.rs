//! From points or poses to an avatar.

use std::net::UdpSocket;

use posewright::{Landmark, Vec3};
use posewright_core::JointState;
use posewright_sample::Action;
use posewright_stream::{Given, Pipeline, PipelineOptions, Recorder, VmcSender};

use crate::{STEP, avatar, mediapipe, place, sensed};

fn webcam(scale: f32) -> Pipeline {
    let mut options = PipelineOptions::default();
    (options.read.layout, options.character) = (Some("mediapipe".into()), Some(avatar(scale)));
    Pipeline::new(&options).unwrap()
}

#[test]
fn a_layouts_list_moves_an_avatar_on_the_floor() {
    let (mut pipeline, truth) = (webcam(0.5), Action::Wave.clip(8.0, 30.0));
    assert!(!pipeline.step_points(-STEP, &[], &[], &[]).unwrap().unwrap().repaired.has_body());
    for (index, (frame, truth)) in sensed(Action::Wave, 8.0).iter().zip(truth.points()).enumerate() {
        let output = pipeline.step_points(index as f64 * STEP, &[], &mediapipe(frame), &[]).unwrap().unwrap();
        let at = |landmark| place(output.skeleton, output.local, landmark);
        if index > 120 {
            let wanted = (truth[Landmark::RightHand] - truth[Landmark::RightUpperArm]) * 0.5;
            let miss = (at(Landmark::RightHand) - at(Landmark::RightUpperArm)).distance(wanted);
            assert!(miss < 0.06, "frame {index}: {miss} m");
            assert!((at(Landmark::LeftFoot).y - truth[Landmark::LeftFoot].y * 0.5).abs() < 0.03, "frame {index}");
            assert!(
                output.repaired.seen()[Landmark::LeftHand].distance(output.repaired.points()[Landmark::LeftHand]) < 0.1
            );
        }
    }
}

#[test]
fn a_sensors_zero_is_a_missing_point() {
    let mut pipeline = webcam(1.0);
    for (index, frame) in sensed(Action::Stand, 1.0).iter().enumerate() {
        let mut points = mediapipe(frame);
        points[15] *= f32::from(index < 25);
        pipeline.step_points(index as f64 * STEP, &[], &points, &[]).unwrap();
    }
    assert_eq!(pipeline.output().repaired.verdict(Landmark::LeftHand).state, JointState::Undetected);
}

#[test]
fn time_always_rises_whatever_the_sender_says() {
    let (mut pipeline, frame) = (Pipeline::new(&PipelineOptions::default()).unwrap(), sensed(Action::Stand, 0.1)[0]);
    let mut take = |time: f64| pipeline.step_frame(time, &frame).unwrap().map(|output| output.time);
    let taken = [50.0, 50.1, 50.1, 50.05, 1e12, 50.2, f64::NAN, 0.0, 0.1].map(&mut take);
    assert_eq!(taken.map(|time| time.is_some()), [true, true, false, false, true, true, true, true, true]);
    let times: Vec<f64> = taken.into_iter().flatten().collect();
    assert!(times.windows(2).all(|pair| (0.01..0.11).contains(&(pair[1] - pair[0]))), "{times:?}");
    assert_eq!((0..40).filter_map(|_| take(0.1)).count(), 30, "a clock that is stuck stops nothing for long");
}

#[test]
fn a_pause_is_kept_but_milliseconds_are_no_pauses() {
    let frame = sensed(Action::Stand, 0.1)[0];
    let length = |times: &[f64]| {
        let mut pipeline = Pipeline::new(&PipelineOptions::default()).unwrap();
        times.iter().map(|&time| pipeline.step_frame(time, &frame).unwrap().unwrap().time).fold(0.0, f64::max)
    };
    assert_eq!(length(&[5.0, 5.25, 17.25, 617.25, 617.5]), 612.5);
    assert!((length(&[0.0, 33.0, 67.0, 100.0]) - 3.0 * STEP).abs() < 1e-9);
}

#[test]
fn repair_takes_up_the_streams_own_rate() {
    let (mut pipeline, clip) = (Pipeline::new(&PipelineOptions::default()).unwrap(), Action::Wave.clip(1.0, 60.0));
    for (index, local) in clip.poses().enumerate() {
        pipeline.step_pose(index as f64 / 60.0 + (index % 3) as f64 * 0.002, clip.skeleton(), local).unwrap();
    }
    assert!((pipeline.frame_time() * 60.0 - 1.0).abs() < 0.02);
}

#[test]
fn points_of_no_body_and_unknown_layouts_are_refused() {
    let mut options = PipelineOptions::default();
    let refusal = Pipeline::new(&options).unwrap().step_points(0.0, &[], &[Vec3::X; 3], &[]).unwrap_err();
    assert!(refusal.to_string().contains("not a body"), "{refusal}");
    options.read.layout = Some("kinect9".into());
    assert!(Pipeline::new(&options).unwrap_err().worded(&|setting| setting.name().into()).contains("kinect2"));
}

#[test]
fn a_warm_stream_allocates_nothing() {
    let (folder, receiver) = (tempfile::tempdir().unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let mut sender = VmcSender::new(receiver.local_addr().unwrap(), None).unwrap();
    let mut recorder = Recorder::create(folder.path().join("take.bvh"), None).unwrap();
    let (mut pipeline, frames) = (webcam(0.8), sensed(Action::JumpingJacks, 14.0));
    let mut play = |range: std::ops::Range<usize>| {
        for index in range {
            let points = mediapipe(&frames[index]);
            let output = pipeline.step_points(index as f64 * STEP, &[], &points, &[0.9; 33]).unwrap().unwrap();
            sender.send(&output);
            recorder.push(&output).unwrap();
        }
    };
    play(0..300);
    assert_eq!(allocation_counter::measure(|| play(300..420)).count_total, 0);
}

#[test]
fn a_wrist_that_is_far_off_is_repaired_on_the_avatar() {
    let (mut pipeline, mut before) = (webcam(1.0), Vec3::ZERO);
    for (index, frame) in sensed(Action::Stand, 5.5).iter().enumerate() {
        let (mut points, is_faulty) = (mediapipe(frame), index > 150);
        points[15].z += 0.4 * f32::from(is_faulty);
        let output = pipeline.step_points(index as f64 * STEP, &[], &points, &[1.0; 33]).unwrap().unwrap();
        let hand = place(output.skeleton, output.local, Landmark::LeftHand);
        if is_faulty {
            assert_eq!(output.repaired.verdict(Landmark::LeftHand).state, JointState::Replaced, "frame {index}");
            assert!(hand.distance(before) < 0.12, "frame {index}");
        } else {
            before = hand;
        }
    }
}

#[test]
fn a_hand_that_comes_into_view_late_goes_on_its_own_wrist() {
    for first_wrist in [15, 16] {
        let mut pipeline = webcam(1.0);
        for (index, frame) in sensed(Action::Stand, 0.3).iter().enumerate() {
            let mut points = mediapipe(frame).to_vec();
            let wrist = if index < 5 { Vec3::NAN } else { points[first_wrist] };
            points.extend((0..21).map(|point| wrist + Vec3::Y * 0.005 * point as f32).chain([Vec3::NAN; 21]));
            pipeline.step_points(index as f64 * STEP, &[], &points, &[]).unwrap();
        }
        let Given::Points(frame, _) = pipeline.output().given else { panic!() };
        assert_eq!(frame.points.has(Landmark::LeftIndexTip), first_wrist == 15);
    }
}
