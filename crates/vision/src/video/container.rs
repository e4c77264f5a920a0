//! Tells a video's file from others.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use posewright_core::paths::has_extension;

const EXTENSIONS: [&str; 19] = [
    "mp4", "mov", "m4v", "mkv", "webm", "avi", "wmv", "mts", "m2ts", "mpg", "mpeg", "3gp", "3g2", "flv", "ogv", "mxf",
    "dv", "vob", "y4m",
];
/// How the containers of cameras and editors begin, and at which byte.
const SIGNATURES: [(usize, &[u8]); 15] = [
    (4, b"ftyp"),
    (4, b"moov"),
    (4, b"mdat"),
    (4, b"wide"),
    (4, b"free"),
    (0, b"\x1a\x45\xdf\xa3"),
    (8, b"AVI "),
    (0, b"OggS"),
    (0, b"FLV\x01"),
    (0, b"\x30\x26\xb2\x75"),
    (0, b"\x00\x00\x01\xba"),
    (0, b"\x06\x0e\x2b\x34"),
    (0, b"GIF87a"),
    (0, b"GIF89a"),
    (0, b"YUV4MPEG2"),
];
/// Where the packets of an MPEG transport stream start and how long they are: broadcast's, and a camcorder's.
const PACKETS: [(usize, usize); 2] = [(0, 188), (4, 192)];

/// Whether a file that begins so is a video's container. A playlist is not: it would have ffmpeg read other files.
pub fn starts_as_video(start: &[u8]) -> bool {
    let has = |at: usize, mark: &[u8]| start.get(at..).is_some_and(|rest| rest.starts_with(mark));
    let is_text = start.iter().take(1024).all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace());
    let is_stream = |&(first, length): &(usize, usize)| (0..3).all(|packet| has(first + packet * length, b"G"));
    !is_text
        && !has(0, b"#EXT")
        && !has(0, b"ffconcat")
        && (SIGNATURES.iter().any(|&(at, mark)| has(at, mark)) || PACKETS.iter().any(is_stream))
}

/// Whether the name ends as a video's does.
pub fn has_video_name(path: &Path) -> bool {
    has_extension(path, &EXTENSIONS)
}

/// Whether the file is a video, by its name or by how it begins.
pub fn is_video(path: &Path) -> bool {
    let mut start = Vec::new();
    let mut read = || File::open(path).and_then(|file| file.take(1024).read_to_end(&mut start));
    has_video_name(path) || path.is_file() && read().is_ok() && starts_as_video(&start)
}
