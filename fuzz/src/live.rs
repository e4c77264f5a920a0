//! The stream's and the studio's messages. No socket is opened.

use std::fs::{self, File};
use std::io::Cursor;
use std::sync::atomic::AtomicBool;

use posewright::{MarkerTracker, Motion, Picture, Transform};
use posewright_stream::{Output, Outputs, Pipeline, PipelineOptions, Source, VmcMessage, decode_vmc};
use posewright_studio::live::{CaptureSettings, Contents, PuppetSettings, decode_command, decode_frame, is_video};

use crate::sound::assert_finite;
use crate::{WALK, scratch};

/// What parts the messages of one input.
const MARK: &[u8] = b"\n--\n";

fn messages(mut bytes: &[u8]) -> Vec<&[u8]> {
    let mut messages = Vec::new();
    while let Some(end) = bytes.windows(MARK.len()).position(|window| window == MARK) {
        messages.push(&bytes[..end]);
        bytes = &bytes[end + MARK.len()..];
    }
    messages.push(bytes);
    messages
}

fn is_sound(joint: &Transform) -> bool {
    joint.translation.is_finite() && joint.rotation.is_normalized()
}

fn assert_sound(output: Option<Output>) {
    assert!(output.is_none_or(|output| output.time.is_finite() && output.local.iter().all(is_sound)));
}

pub fn vmc(bytes: &[u8]) {
    let (mut pipeline, mut pose, mut time) = (None, WALK.pose(0).to_vec(), 0.0);
    for datagram in messages(bytes).into_iter().filter_map(|datagram| decode_vmc(datagram).ok()) {
        time += WALK.frame_time();
        for message in datagram {
            match message {
                VmcMessage::Bone(bone, local) => {
                    assert!(is_sound(&local));
                    WALK.skeleton().humanoid().get(bone).into_iter().for_each(|joint| pose[joint] = local);
                }
                VmcMessage::Root(root, _) => assert!(is_sound(&root)),
                VmcMessage::Time(seconds) => time = seconds.into(),
                VmcMessage::Expression(_, weight, _) => assert!(weight.is_finite()),
                _ => {}
            }
        }
        assert!(time.is_finite());
        let pipeline = pipeline.get_or_insert_with(|| Pipeline::new(&Default::default()).unwrap());
        assert_sound(pipeline.step_pose(time, WALK.skeleton(), &pose).unwrap_or_default());
    }
}

pub fn lines(bytes: &[u8]) {
    let (path, mut outputs) = (scratch("out.jsonl", b""), Outputs::default());
    (outputs.lines, outputs.every_frame) = (vec![File::create(&path).unwrap()], true);
    let source = Source::Lines(Box::new(Cursor::new(bytes.to_vec())));
    let _ = posewright_stream::run(source, &Default::default(), outputs, &AtomicBool::new(false), &mut |_| {});
    for line in fs::read_to_string(path).unwrap().lines() {
        // JSON has no spelling for NaN.
        assert!(serde_json::from_str::<serde_json::Value>(line).is_ok(), "{line}");
    }
}

pub fn spool(bytes: &[u8]) {
    if let Ok(Motion::Clip(clip)) = posewright_stream::read_spool(scratch("a.spool", bytes))
        && clip.frame_count() < 1000
    {
        assert_finite(&clip);
    }
}

pub fn socket(bytes: &[u8]) {
    let (mut options, mut pipeline) = (PipelineOptions::default(), None);
    options.read.layout = Some("mediapipe".into());
    let mut tracker = MarkerTracker::new(Default::default()).unwrap();
    for message in messages(bytes) {
        let _ = (decode_command::<CaptureSettings>(message), decode_command::<PuppetSettings>(message));
        is_video(message);
        let Ok(frame) = decode_frame(message) else { continue };
        match frame.contents {
            Contents::Picture(pixels) => {
                let tips = tracker.step(frame.time, &Picture::new(pixels, frame.size.0, frame.size.1).unwrap());
                assert!(tips.iter().flat_map(|tips| tips.points).flatten().all(|tip| tip.is_finite()));
            }
            Contents::Sighting(sighting) => {
                let body = sighting.body.iter().flatten();
                let (points, seen): (Vec<_>, Vec<_>) = body.map(|point| (point.world, point.extra)).unzip();
                let pipeline = pipeline.get_or_insert_with(|| Pipeline::new(&options).unwrap());
                assert_sound(pipeline.step_points(frame.time, &[], &points, &seen).unwrap_or_default());
            }
        }
    }
}
