//! The whole job, on sockets and pipes of the tests' own.

use std::io::{BufRead, BufReader, Cursor, Write};
use std::net::UdpSocket;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use posewright::{Clip, Landmark, Motion};
use posewright_sample::Action;
use posewright_stream::{Outputs, PipelineOptions, Source, Summary, VmcMessage, decode_vmc, run};
use serde_json::{Value, json};

use crate::decoding::{bundle, message};
use crate::{STEP, sensed};

fn lines_of(source: Source) -> (String, Summary) {
    let (file, mut outputs) = (tempfile::NamedTempFile::new().unwrap(), Outputs::default());
    outputs.lines.push(file.reopen().unwrap());
    let summary = run(source, &PipelineOptions::default(), outputs, &AtomicBool::new(false), &mut drop).unwrap();
    (std::fs::read_to_string(file.path()).unwrap(), summary)
}

fn point(line: &str, name: &str) -> posewright::Vec3 {
    let line: Value = serde_json::from_str(line).unwrap();
    [0, 1, 2].map(|axis| line["points"][name][axis].as_f64().unwrap() as f32).into()
}

fn named_lines(seconds: f64) -> Vec<String> {
    let line = |(index, frame): (usize, &posewright::Frame)| {
        let seen =
            Landmark::BODY.iter().filter(|&&joint| frame.points.has(joint) && (index != 9 || joint != Landmark::Head));
        let points: serde_json::Map<_, _> =
            seen.map(|&joint| (joint.name().into(), json!(frame.points[joint].to_array()))).collect();
        json!({ "time": index as f64 * STEP, "points": points, "face": { "A": 0.5 }, "take": index }).to_string() + "\n"
    };
    sensed(Action::Wave, seconds).iter().enumerate().map(line).collect()
}

#[test]
fn late_repeated_and_malformed_lines_change_nothing() {
    let lines = named_lines(1.0);
    let rough = lines
        .iter()
        .enumerate()
        .map(|(index, line)| format!("{line}{line}{}{{oops\n\n", lines[index.saturating_sub(3)]));
    let [(clean, _), (rough, summary)] =
        [lines.concat(), rough.collect()].map(|text| lines_of(Source::Lines(Box::new(Cursor::new(text)))));
    assert_eq!(clean, rough);
    assert_eq!((summary.frames, summary.late, summary.malformed), (31, 62, 31));
    let last: Value = serde_json::from_str(clean.lines().last().unwrap()).unwrap();
    assert_eq!((&last["face"], &last["take"]), (&json!({ "A": 0.5 }), &json!(30)));
}

#[test]
fn our_lines_can_be_read_again() {
    let clip = Action::Walk.clip(2.0, 30.0);
    let (first, _) =
        lines_of(Source::Motion { motion: Motion::Clip(clip.clone()), in_real_time: false, looping: false });
    let (second, _) = lines_of(Source::Lines(Box::new(Cursor::new(first))));
    assert_eq!(second.lines().count(), 61);
    for (line, truth) in second.lines().zip(clip.points()) {
        assert!(point(line, "LeftHand").distance(truth[Landmark::LeftHand]) < 0.05);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_slow_reader_gets_the_newest_frame() {
    let ((input, mut feed), (reader, output)) = (std::io::pipe().unwrap(), std::io::pipe().unwrap());
    let mut outputs = Outputs::default();
    outputs.lines.push(std::os::fd::OwnedFd::from(output).into());
    let job = std::thread::spawn(|| {
        run(Source::Lines(Box::new(input)), &PipelineOptions::default(), outputs, &AtomicBool::new(false), &mut drop)
    });
    feed.write_all(named_lines(3.0).concat().as_bytes()).unwrap();
    drop(feed);
    let summary = job.join().unwrap().unwrap();
    let lines: Vec<String> = BufReader::new(reader).lines().map(Result::unwrap).collect();
    assert!(lines.len() < 10 && lines.last().unwrap().contains("\"take\":90"), "{} lines", lines.len());
    assert_eq!(summary.skipped as usize + lines.len(), 91);
}

fn vmc_frame(clip: &Clip, frame: usize) -> Vec<u8> {
    vmc_frame_at(clip, frame, frame as f32 / 30.0)
}

fn vmc_frame_at(clip: &Clip, frame: usize, time: f32) -> Vec<u8> {
    let bone = |&bone: &Landmark| {
        let local = clip.pose(frame)[bone.index()];
        let (p, q) = (local.translation, local.rotation);
        message("/VMC/Ext/Bone/Pos", Some(bone.name()), &[-p.x, p.y, p.z, q.x, -q.y, -q.z, q.w])
    };
    let time = message("/VMC/Ext/T", None, &[time]);
    bundle(&[time].into_iter().chain(Landmark::BODY.iter().map(bone)).collect::<Vec<_>>())
}

#[test]
fn vmc_goes_through_whatever_else_comes() {
    let [socket, peer] = [(); 2].map(|()| UdpSocket::bind("127.0.0.1:0").unwrap());
    let (ours, stop, clip) = (socket.local_addr().unwrap(), AtomicBool::new(false), Action::Wave.clip(1.5, 30.0));
    peer.set_read_timeout(Some(Duration::from_secs(20))).unwrap();
    let mut outputs = Outputs::default();
    outputs.vmc.push(peer.local_addr().unwrap());
    let (face, mut buffer) = (message("/VMC/Ext/Blend/Val", Some("Joy"), &[0.5]), [0; 2048]);
    let (mut arms, mut faces) = (Vec::new(), 0);
    let summary = std::thread::scope(|scope| {
        let source = Source::Vmc { socket, avatar: None };
        let job = scope.spawn(|| run(source, &PipelineOptions::default(), outputs, &stop, &mut drop));
        'frames: for (count, frame) in (0..46).filter(|frame| frame % 10 != 7).enumerate() {
            let (sound, late) = (vmc_frame(&clip, frame), vmc_frame(&clip, frame.saturating_sub(2)));
            for packet in [&sound[..], &sound, &late, &sound[..99], b"noise", &face] {
                peer.send_to(packet, ours).unwrap();
            }
            while arms.len() <= count || faces <= count {
                let Ok(length) = peer.recv(&mut buffer) else { break 'frames };
                for message in decode_vmc(&buffer[..length]).unwrap() {
                    match message {
                        VmcMessage::Bone(Landmark::RightUpperArm, local) => arms.push((frame, local.rotation)),
                        VmcMessage::Expression(_, _, bytes) => faces += usize::from(bytes == face),
                        _ => {}
                    }
                }
            }
        }
        stop.store(true, Ordering::Relaxed);
        job.join().unwrap().unwrap()
    });
    assert_eq!((summary.frames, summary.late, summary.malformed, faces), (42, 84, 84, 42));
    for (frame, rotation) in arms {
        let miss = rotation.angle_between(clip.pose(frame)[Landmark::RightUpperArm.index()].rotation).to_degrees();
        assert!(miss < 8.0, "frame {frame}: {miss} degrees");
    }
}

#[test]
fn a_long_pause_in_vmc_stays_in_the_recording() {
    const PAUSE: Duration = Duration::from_secs(12);
    let [socket, peer] = [(); 2].map(|()| UdpSocket::bind("127.0.0.1:0").unwrap());
    let (ours, stop, clip) = (socket.local_addr().unwrap(), AtomicBool::new(false), Action::Wave.clip(1.0, 30.0));
    peer.set_read_timeout(Some(Duration::from_secs(20))).unwrap();
    let (folder, mut outputs) = (tempfile::tempdir().unwrap(), Outputs::default());
    outputs.vmc.push(peer.local_addr().unwrap());
    outputs.recordings.push(folder.path().join("take.bvh"));
    let summary = std::thread::scope(|scope| {
        let source = Source::Vmc { socket, avatar: None };
        let job = scope.spawn(|| run(source, &PipelineOptions::default(), outputs, &stop, &mut drop));
        let mut buffer = [0; 2048];
        for frame in 0..20 {
            if frame == 10 {
                std::thread::sleep(PAUSE);
            }
            // The sender's clock has run on through the pause.
            let time = frame as f32 / 30.0 + if frame < 10 { 0.0 } else { PAUSE.as_secs_f32() };
            peer.send_to(&vmc_frame_at(&clip, frame, time), ours).unwrap();
            let is_time = |message: &VmcMessage| matches!(message, VmcMessage::Time(_));
            while peer.recv(&mut buffer).is_ok_and(|length| !decode_vmc(&buffer[..length]).unwrap().iter().any(is_time))
            {
            }
        }
        stop.store(true, Ordering::Relaxed);
        job.join().unwrap().unwrap()
    });
    assert!(summary.recordings[0].1 > 12.5, "{summary:?}");
}

#[test]
fn vmc_is_never_sent_to_its_own_port() {
    let (socket, mut outputs) = (UdpSocket::bind("127.0.0.1:0").unwrap(), Outputs::default());
    outputs.vmc.push(socket.local_addr().unwrap());
    let ran = run(
        Source::Vmc { socket, avatar: None },
        &PipelineOptions::default(),
        outputs,
        &AtomicBool::new(true),
        &mut drop,
    );
    assert!(ran.unwrap_err().to_string().contains("two different ports"));
}

#[test]
fn a_sender_of_the_head_alone_leaves_the_body_to_the_receiver() {
    let (peer, mut outputs) = (UdpSocket::bind("127.0.0.1:0").unwrap(), Outputs::default());
    outputs.vmc.push(peer.local_addr().unwrap());
    let source = Source::Lines(Box::new(Cursor::new(r#"{"rotations":{"Head":[0.1,0,0,0.995]},"face":{"A":1}}"#)));
    run(source, &PipelineOptions::default(), outputs, &AtomicBool::new(false), &mut drop).unwrap();
    peer.set_read_timeout(Some(Duration::from_secs(20))).unwrap();
    let [face, pose] = [(); 2].map(|()| {
        let mut buffer = [0; 2048];
        let length = peer.recv(&mut buffer).unwrap();
        buffer[..length].to_vec()
    });
    assert!(
        matches!(&decode_vmc(&face).unwrap()[..], [VmcMessage::Expression(name, 1.0, _), VmcMessage::Other(_)] if name == "A")
    );
    let messages = decode_vmc(&pose).unwrap();
    let [.., VmcMessage::Root(..), VmcMessage::Bone(Landmark::Head, head)] = messages[..] else {
        panic!("{messages:?}")
    };
    assert!((head.rotation.x - 0.1).abs() < 0.01 && head.translation.y > 0.03, "{head:?}");
}
