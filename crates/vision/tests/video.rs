//! Videos as phones save them, made here by ffmpeg, through both decoders.

use std::path::{Path, PathBuf};
use std::process::Command;

use posewright_vision::{Frame, Model, Tracking, Video, VisionError, check_models, is_video, track_video};
use tempfile::TempDir;

/// Four flat quarters, 96 by 64 pixels in all, at ten frames a second.
const QUARTERS: &str = "color=0xC03020:48x32:10:2,pad=96:32:0:0:0x30A040,pad=96:64:0:0:0x2040B0,\
                        drawbox=48:32:48:32:0x808080:fill,format=rgb24";
const RED: [u8; 3] = [0xC0, 0x30, 0x20];
const GREEN: [u8; 3] = [0x30, 0xA0, 0x40];
const BLUE: [u8; 3] = [0x20, 0x40, 0xB0];
const GREY: [u8; 3] = [0x80; 3];
const MOVING: &str = "testsrc2=320x240:30:2";
const DECODERS: [&str; 2] = ["ffmpeg", "no-such-ffmpeg"];

/// Runs ffmpeg on `input`. `None`, with a word, where there is no ffmpeg or it lacks what `words` ask for.
fn make(folder: &TempDir, name: &str, input: &[&str], words: &str) -> Option<PathBuf> {
    let path = folder.path().join(name);
    let run =
        Command::new("ffmpeg").args(["-v", "error"]).args(input).args(words.split_whitespace()).arg(&path).output();
    let complaint = run.map_or("No such ffmpeg".into(), |run| String::from_utf8_lossy(&run.stderr).into_owned());
    if complaint.contains("No such") || complaint.contains("Unknown encoder") {
        eprintln!("skipped: {complaint}");
        return None;
    }
    assert_eq!(complaint, "");
    Some(path)
}

fn film(folder: &TempDir, name: &str, source: &str, words: &str) -> Option<PathBuf> {
    make(folder, name, &["-f", "lavfi", "-i", source], &format!("-pix_fmt yuv420p {words}"))
}

fn read(decoder: &str, path: &Path) -> Result<(Vec<Frame>, Video), VisionError> {
    let (mut video, mut frames, mut frame) =
        (Video::open_with(decoder.as_ref(), path, Some(640))?, vec![], Frame::default());
    while video.read(&mut frame)? {
        frames.push(frame.clone());
    }
    Ok((frames, video))
}

fn failure(decoder: &str, path: &Path) -> String {
    read(decoder, path).map(|_| ()).unwrap_err().to_string()
}

fn rgb(frame: &Frame) -> Vec<u8> {
    let mut bytes = Vec::new();
    frame.write_rgb(&mut bytes);
    bytes
}

#[track_caller]
fn assert_quarters(frame: &Frame, size: (usize, usize), colours: [[u8; 3]; 4], within: u8) {
    assert_eq!(frame.size(), size);
    let (bytes, (width, height)) = (rgb(frame), size);
    for ((x, y), wanted) in [(1, 1), (3, 1), (1, 3), (3, 3)].into_iter().zip(colours) {
        let found = &bytes[3 * (y * height / 4 * width + x * width / 4)..][..3];
        assert!(
            found.iter().zip(wanted).all(|(found, wanted)| found.abs_diff(wanted) <= within),
            "{found:?} for {wanted:?}"
        );
    }
}

#[test]
fn both_decoders_give_the_same_frames_at_their_true_times() {
    let folder = TempDir::new().unwrap();
    let uneven = "-vf select='lt(mod(n,7),4)' -fps_mode passthrough -c:v libx264 -bf 3";
    let Some(whole) = film(&folder, "uneven.mp4", MOVING, uneven) else { return };
    let trimmed = make(&folder, "trimmed.mov", &["-ss", "0.45", "-i", whole.to_str().unwrap()], "-c copy").unwrap();
    for (path, first) in [(whole, 0), (trimmed, 14)] {
        let [ours, theirs] = DECODERS.map(|decoder| read(decoder, &path).unwrap());
        let times: Vec<_> =
            (first..60).filter(|frame| frame % 7 < 4).map(|frame| f64::from(frame - first) / 30.0).collect();
        assert_eq!((ours.0.len(), theirs.0.len()), (times.len(), times.len()));
        assert!(ours.1.warning().is_none() && theirs.1.warning().is_none() && ours.1.done() > 0.9);
        for ((one, other), time) in ours.0.iter().zip(&theirs.0).zip(times) {
            assert!((one.time - time).abs() < 1e-5 && (other.time - time).abs() < 1e-5, "{} for {time}", one.time);
            assert!(rgb(one).iter().zip(rgb(other)).all(|(one, other)| one.abs_diff(other) <= 3), "at {time} s");
        }
    }
}

#[test]
fn a_turned_video_comes_upright_with_square_pixels() {
    let folder = TempDir::new().unwrap();
    let Some(path) = film(&folder, "narrow.mp4", QUARTERS, "-vf scale=48:64,setsar=2 -c:v libx264") else { return };
    let mut bytes = std::fs::read(&path).unwrap();
    let matrix = bytes.windows(4).position(|name| name == b"tkhd").unwrap() + 44;
    let turns: [([i32; 4], _, _); 4] = [
        ([1, 0, 0, 1], (96, 64), [RED, GREEN, BLUE, GREY]),
        ([0, 1, -1, 0], (32, 48), [BLUE, RED, GREY, GREEN]),
        ([-1, 0, 0, -1], (96, 64), [GREY, BLUE, GREEN, RED]),
        ([0, -1, 1, 0], (32, 48), [GREEN, GREY, RED, BLUE]),
    ];
    for (turn, size, colours) in turns {
        for (value, at) in turn.into_iter().zip([0, 4, 12, 16]) {
            bytes[matrix + at..][..4].copy_from_slice(&(value << 16).to_be_bytes());
        }
        std::fs::write(&path, &bytes).unwrap();
        DECODERS.into_iter().for_each(|decoder| assert_quarters(&read(decoder, &path).unwrap().0[0], size, colours, 4));
    }
}

#[test]
fn colours_are_true_whatever_the_standard() {
    let folder = TempDir::new().unwrap();
    let hdr = |curve| {
        format!(
            "-vf zscale=tin=bt709:pin=bt709:t={curve}:p=bt2020:m=bt2020nc:r=tv:npl=203 -pix_fmt yuv420p10le -c:v libx265 \
             -x265-params log-level=none -color_trc {curve} -color_primaries bt2020 -colorspace bt2020nc"
        )
    };
    let hd = "-vf scale=out_color_matrix=bt709 -colorspace bt709 -color_trc bt709 -color_primaries bt709 -c:v libx264";
    let cases = [
        ("hd.mp4", hd.into(), &DECODERS[..], 4),
        ("full.avi", "-pix_fmt yuvj422p -c:v mjpeg".into(), &DECODERS[..1], 4),
        ("rgb.mkv", "-pix_fmt rgb24 -c:v png".into(), &DECODERS[..1], 4),
        ("hlg.mov", hdr("arib-std-b67"), &DECODERS[..1], 14),
        ("pq.mp4", hdr("smpte2084"), &DECODERS[..1], 14),
    ];
    for (name, words, decoders, within) in cases {
        let Some(path) = film(&folder, name, QUARTERS, &words) else { continue };
        for decoder in decoders {
            assert_quarters(&read(decoder, &path).unwrap().0[0], (96, 64), [RED, GREEN, BLUE, GREY], within);
        }
    }
}

#[test]
fn large_frames_are_scaled_down_and_any_container_is_known() {
    let folder = TempDir::new().unwrap();
    let Some(path) = film(&folder, "large.mkv", QUARTERS, "-s 1536x1024 -frames:v 1 -c:v mpeg4") else { return };
    let unnamed = folder.path().join("download");
    std::fs::rename(path, &unnamed).unwrap();
    assert!(is_video(&unnamed) && is_video("CLIP.MTS".as_ref()) && !is_video("Cargo.toml".as_ref()));
    assert_quarters(&read("ffmpeg", &unnamed).unwrap().0[0], (640, 427), [RED, GREEN, BLUE, GREY], 5);
    assert!(failure(DECODERS[1], &unnamed).contains("no MP4 or MOV file needs ffmpeg"));
}

#[test]
fn the_lens_is_read_from_a_phone_s_tag() {
    let folder = TempDir::new().unwrap();
    let tag = "-movflags use_metadata_tags -metadata com.apple.quicktime.camera.focal_length.35mm_equivalent=26";
    let Some(path) = film(&folder, "lens.mov", QUARTERS, tag) else { return };
    assert_eq!(read("ffmpeg", &path).unwrap().1.focal_length(), Some(26.0));
}

#[test]
fn a_cut_video_gives_its_start_with_a_warning_or_names_the_cause() {
    let folder = TempDir::new().unwrap();
    for (name, words) in [("late.mp4", "-c:v libx264"), ("early.mp4", "-c:v libx264 -movflags faststart")] {
        let Some(path) = film(&folder, name, MOVING, words) else { return };
        let bytes = std::fs::read(&path).unwrap();
        std::fs::write(&path, &bytes[..bytes.len() / 2]).unwrap();
        for decoder in DECODERS {
            if name == "late.mp4" {
                assert!(failure(decoder, &path).contains("cut short"));
            } else {
                let (frames, video) = read(decoder, &path).unwrap();
                assert!((10..50).contains(&frames.len()) && video.warning().unwrap().contains("cut short"));
            }
        }
    }
}

#[test]
fn damage_to_the_index_is_an_error_or_a_warning_and_no_panic() {
    let folder = TempDir::new().unwrap();
    let Some(path) = film(&folder, "small.mp4", QUARTERS, "-frames:v 5 -c:v libx264") else { return };
    let whole = std::fs::read(&path).unwrap();
    let index = whole.windows(4).position(|name| name == b"moov").unwrap();
    let refusals = (index..whole.len()).flat_map(|at| [(at, 0), (at, 0xff)]).filter(|&(at, byte)| {
        std::fs::write(&path, [&whole[..at], &[byte], &whole[at + 1..]].concat()).unwrap();
        read(DECODERS[1], &path).is_err()
    });
    assert!(refusals.count() > 100);
}

#[test]
fn what_is_no_video_or_shows_nobody_says_so() {
    let folder = TempDir::new().unwrap();
    let empty = folder.path().join("empty.mp4");
    std::fs::write(&empty, "").unwrap();
    assert_eq!(failure("ffmpeg", &empty), "the file is empty");
    let Some(sound) = make(&folder, "sound.mp4", &["-f", "lavfi", "-i", "sine=d=1"], "") else { return };
    assert!(failure("ffmpeg", &sound).contains("it has no pictures"));
    let pattern = film(&folder, "pattern.mp4", MOVING, "").unwrap();
    let error = track_video(&pattern, Tracking { model: Model::Lite, body_only: true }, &mut |_| true).unwrap_err();
    assert!(matches!(
        (check_models(), error),
        (Ok(()), VisionError::Nobody { frames: 60 }) | (Err(_), VisionError::NoModels(_))
    ));
}

#[test]
fn a_picture_from_a_page_keeps_its_colours() {
    let quarter = |at: usize| [RED, GREEN, BLUE, GREY][at / 9 / 4 * 2 + usize::from(at % 9 >= 4)];
    let bytes: Vec<u8> = (0..9 * 7).flat_map(|at| quarter(at).into_iter().chain([255])).collect();
    assert_quarters(&Frame::from_rgb(&bytes, 9, 7, 0.0).unwrap(), (9, 7), [RED, GREEN, BLUE, GREY], 1);
    assert!(Frame::from_rgb(&bytes, 9, 8, 0.0).is_err() && Frame::from_rgb(&[], 0, 0, 0.0).is_err());
}
