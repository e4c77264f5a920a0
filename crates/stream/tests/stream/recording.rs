//! Recordings, finished and not.

use posewright::{Landmark, Motion};
use posewright_core::Measure;
use posewright_sample::Action;
use posewright_stream::{Pipeline, PipelineOptions, Recorder, read_spool};

use crate::{STEP, sensed};

const VERSION_1: &str = r#"{"version":1,"fps":10.0,"skeleton":[{"name":"Stem","parent":null,"rotation":[0,0,0,1],"offset":[0,1,0],"end":false,"bones":[]}]}
{"time":2,"pose":[[0,0,0,1,0,1,0]]}
{"time":2.2,"pose":[[0,0,0,1,2,1,0]]}
{"time":2.3,"pose":[[0,0,"#;

#[test]
fn a_recording_holds_the_poses_at_even_times_and_leaves_no_spool() {
    let (folder, clip) = (tempfile::tempdir().unwrap(), Action::Walk.clip(2.0, 30.0));
    let path = folder.path().join("take.bvh");
    let mut recorder = Recorder::create(&path, None).unwrap();
    recorder.set_skeleton(clip.skeleton()).unwrap();
    for (index, local) in clip.poses().enumerate().filter(|(index, _)| index % 17 != 5) {
        recorder.push_pose(7.0 + index as f64 * STEP, local).unwrap();
    }
    recorder.finish(None).unwrap();
    let Motion::Clip(saved) = posewright::load(&path, &Default::default()).unwrap().motion else { panic!() };
    assert_eq!(saved.frame_count(), clip.frame_count());
    assert!(
        saved.points().zip(clip.points()).all(|(a, b)| a[Landmark::LeftHand].distance(b[Landmark::LeftHand]) < 0.01)
    );
    assert!(!Recorder::spool_of(&path).exists());
}

#[test]
fn a_dropped_recorder_leaves_a_spool_that_is_never_replaced() {
    let (folder, mut pipeline) = (tempfile::tempdir().unwrap(), Pipeline::new(&PipelineOptions::default()).unwrap());
    let path = folder.path().join("take.glb");
    let mut recorder = Recorder::create(&path, None).unwrap();
    for (index, frame) in sensed(Action::Squat, 2.0).iter().enumerate() {
        recorder.push(&pipeline.step_frame(index as f64 * STEP, frame).unwrap().unwrap()).unwrap();
    }
    let refusal = Recorder::recover(&Recorder::spool_of(&path), &path, None).unwrap_err();
    assert!(refusal.to_string().contains("still being recorded"), "{refusal}");
    drop(recorder);
    assert!(Recorder::create(&path, None).unwrap_err().remedies()[0].setting() == posewright::Setting::Recover);
    let Motion::Clip(clip) = Recorder::recover(&Recorder::spool_of(&path), &path, None).unwrap().motion else {
        panic!()
    };
    assert_eq!(clip.frame_count(), 61);
    let is_rigid = |pose: &[posewright::Transform]| {
        pose.iter().zip(clip.pose(0)).skip(1).all(|(a, b)| a.translation.abs_diff_eq(b.translation, 1e-6))
    };
    assert!(clip.poses().all(is_rigid) && path.exists());
}

#[test]
fn raw_points_keep_their_times_confidence_and_measure() {
    let folder = tempfile::tempdir().unwrap();
    let mut recorder = Recorder::create(folder.path().join("raw.csv"), None).unwrap();
    let mut frame = sensed(Action::Stand, 0.1)[0];
    frame.set(Landmark::Head, frame.points[Landmark::Head], 0.25);
    [1.0, 1.25, 2.0].into_iter().for_each(|time| recorder.push_frame(time, &frame, Measure::Metres).unwrap());
    let Motion::Take(take) = recorder.finish(None).unwrap().unwrap().motion else { panic!() };
    assert_eq!((take.times(), take.measure()), (&[0.0, 0.25, 1.0][..], Measure::Metres));
    assert_eq!(take.frames().last().unwrap().confidence(Landmark::Head), 0.25);
}

#[test]
fn version_1_is_read_up_to_its_cut_and_a_later_one_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let read = |text: &str| {
        std::fs::write(folder.path().join("a.spool"), text).unwrap();
        read_spool(folder.path().join("a.spool"))
    };
    let Motion::Clip(clip) = read(VERSION_1).unwrap() else { panic!() };
    assert_eq!(clip.poses().map(|pose| pose[0].translation.x.round()).collect::<Vec<_>>(), [0.0, 1.0, 2.0]);
    assert!(read(&VERSION_1.replace("\"version\":1", "\"version\":2")).unwrap_err().to_string().contains("update"));
    assert!(read(&VERSION_1.replace("2.2", "1e30")).is_err());
    let first_pose_ends = VERSION_1.find("]]}").unwrap() + 3;
    assert!((0..VERSION_1.len()).all(|cut| read(&VERSION_1[..cut]).is_ok() == (cut >= first_pose_ends)));
}
