use std::net::TcpStream;

use posewright_studio::live::{
    CaptureSettings, Command, Contents, MOST_COMMAND_BYTES, MOST_FRAME_BYTES, decode_command, decode_frame, is_video,
};
use serde_json::json;
use tungstenite::Message;
use tungstenite::client::IntoClientRequest;

use super::{Line, bytes_of, frame};
use crate::Bench;

#[test]
fn a_frame_is_read_whole_or_refused() {
    let mut points = [[0.1, 0.2, 0.3, 0.4, 0.5, 0.6]; 33 + 21];
    points[1][0] = 1e30;
    let bytes = frame([1, 1, 1], 3, true, &bytes_of(&points));
    let read = decode_frame(&bytes).unwrap();
    assert_eq!((read.number, read.time, read.size), (Some(3), 5.1, (160, 120)));
    let Contents::Sighting(sighting) = read.contents else { panic!("these are landmarks") };
    assert!(sighting.body.unwrap()[1].world.x.is_nan());
    assert_eq!(sighting.hands.map(|hand| hand.map(|hand| hand[20].extra)), [Some(0.6), None]);

    assert!((0..bytes.len()).all(|length| decode_frame(&bytes[..length]).is_err()));
    let faults: [(usize, &[u8]); 6] =
        [(0, &[2]), (0, &[7]), (1, &[2]), (2, &[3]), (8, &f64::NAN.to_le_bytes()), (16, &[0, 0])];
    for (at, fault) in faults {
        let mut damaged = bytes.clone();
        damaged[at..][..fault.len()].copy_from_slice(fault);
        assert!(decode_frame(&damaged).is_err(), "{at}");
    }
}

#[test]
fn a_command_is_checked() {
    let read = |text: &str| decode_command::<CaptureSettings>(text.as_bytes());
    assert_eq!(read(r#"{"type": "restart"}"#), Ok(Command::Restart));
    assert!(read(r#"{"type": "begin", "take": "../t", "name": "", "first": 0}"#).is_err());
    assert!(read(r#"{"type": "finish", "take": "t", "cut": -1}"#).is_err());
    assert!(read(&format!(r#"{{"type": "restart"}}{}"#, " ".repeat(MOST_COMMAND_BYTES))).is_err());
}

#[test]
fn a_bad_message_is_answered_and_a_huge_one_ends_only_its_socket() {
    let bench = Bench::new();
    let mut line = Line::open(&bench, "capture?session=s");
    line.say(json!({ "type": "dance" }));
    line.complains("problem", "dance");
    line.send(vec![1, 2, 3]);
    line.complains("problem", "cut short");
    assert!(line.hear("pose")["pose"].is_null());
    let sent = line.0.send(Message::binary(vec![0; MOST_FRAME_BYTES + 1]));
    assert!(sent.is_err() || !line.0.read().is_ok_and(|reply| reply.is_text()));
    assert_eq!(Line::open(&bench, "capture?session=s").step(frame([1, 0, 0], 0, false, &[]))["pose"]["seen"], false);
}

#[test]
fn a_foreign_page_gets_no_socket() {
    let bench = Bench::new();
    for route in ["capture?session=s", "puppet?session=s", "video"] {
        for (origin, is_let_in) in [("https://example.invalid".into(), false), (format!("http://{}", bench.host), true)]
        {
            let mut request = format!("ws://{}/api/v1/live/{route}", bench.host).into_client_request().unwrap();
            request.headers_mut().insert("origin", origin.parse().unwrap());
            assert_eq!(tungstenite::client(request, TcpStream::connect(&bench.host).unwrap()).is_ok(), is_let_in);
        }
    }
}

#[test]
fn a_playlist_is_no_video() {
    assert!(is_video(b"\0\0\0\x18ftypisom") && is_video(b"RIFF\x10\0\0\0AVI "));
    assert!(!is_video(b"") && !is_video(b"#EXTM3U\nother.ts") && !is_video(b"ffconcat version 1.0\nfile other.mp4"));
    let bench = Bench::new();
    let mut line = Line::open(&bench, "video");
    line.send(b"ffconcat version 1.0\nfile other.mp4".to_vec());
    line.complains("problem", "not a video");
}
