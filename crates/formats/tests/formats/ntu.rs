//! NTU skeleton files.

use std::fmt::Write;

use posewright_formats::{Format, FormatError, FormatErrorKind, Loaded, ReadOptions, read_bytes, rewrite};

use crate::json::{repaired, take_of, truth};

/// They differ by less than a float can tell.
const IDS: [&str; 2] = ["72057594037931101", "72057594037931102"];

/// A moving body that is lost in frames 2 and 3, and a still one that comes first in frames 1 and 2.
fn fixture() -> String {
    let (truth, mut text) = (truth(25), String::from("6\r\n"));
    for (frame, present) in [&[0][..], &[1, 0], &[1], &[], &[0], &[0]].into_iter().enumerate() {
        write!(text, "{}\r\n", present.len()).unwrap();
        for &body in present {
            write!(text, "{} 0 1 1 1 1 0 0.02 -0.1 2\r\n25\r\n", IDS[body]).unwrap();
            for (joint, at) in truth[frame * (1 - body)].iter().enumerate() {
                let (x, state) = (at.x + 2.0 * body as f32, if joint == 7 { 1 } else { 2 });
                write!(text, "{x} {} {} 277.4 191.8 1036.2 519.1 -0.2 0.05 0.96 -0.1 {state}\r\n", at.y, at.z).unwrap();
            }
        }
    }
    text
}

fn load(text: &str) -> Result<Loaded, FormatError> {
    read_bytes(text.as_bytes(), Format::Ntu, &ReadOptions::default())
}

#[test]
fn bodies_come_and_go() {
    let loaded = load(&fixture()).unwrap();
    assert_eq!((loaded.layout.as_deref(), &loaded.people[..]), (Some("kinect2"), &IDS.map(String::from)[..]));
    let take = take_of(loaded);
    for (frame, points) in truth(25).iter().enumerate() {
        let read = &take.positions(frame)[..25];
        assert!(if matches!(frame, 2 | 3) { read.iter().all(|at| at.is_nan()) } else { read == points }, "{frame}");
    }
    assert_eq!(take.confidence(0).unwrap()[6..8], [1.0, 0.5]);
}

#[test]
fn a_cut_file_gives_its_whole_frames() {
    let (text, mut most) = (fixture(), 0);
    for length in (1..text.len() - 3).step_by(37) {
        let Ok(loaded) = load(&text[..length]) else {
            assert_eq!(most, 0);
            continue;
        };
        assert!(format!("{:?}", loaded.notes).contains("cut short"));
        let take = take_of(loaded);
        assert_eq!(take.positions(0)[..25], truth(25)[0]);
        most = take.frame_count();
    }
    assert_eq!(most, 5);
}

#[test]
fn damage_is_refused_with_its_line() {
    let error = load(&fixture().replacen(" 277.4", "", 1)).unwrap_err();
    assert_eq!((error.kind(), error.line()), (FormatErrorKind::Malformed, Some(5)));
    assert_eq!(load("2\n0\n0\n").unwrap_err().kind(), FormatErrorKind::Malformed);
    assert_eq!(load("99999999999\n").unwrap_err().kind(), FormatErrorKind::TooLarge);
}

#[test]
fn it_is_given_back_with_the_lost_body_filled_in() {
    let text = fixture();
    let (restored, mut out) = (repaired(&take_of(load(&text).unwrap())), Vec::new());
    rewrite(text.as_bytes(), Format::Ntu, &ReadOptions::default(), &restored, &mut out).unwrap();
    let out = String::from_utf8(out).unwrap();
    let again = take_of(load(&out).unwrap());
    (0..6).for_each(|frame| assert_eq!(again.positions(frame)[..25], restored.take.positions(frame)[..25]));
    assert_eq!((&again.confidence(0).unwrap()[..2], again.confidence(3).unwrap()[0]), (&[1.0, 0.5][..], 0.5));
    let other = |text: &str| text.lines().skip_while(|line| !line.starts_with(IDS[1])).take(27).collect::<String>();
    assert_eq!(other(&out), other(&text));
}
