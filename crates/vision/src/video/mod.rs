//! Frames with their true times, from a file or a camera.
//!
//! The user's ffmpeg decodes where there is one. Without it, H.264 in an MP4 or MOV file is decoded here.

mod camera;
mod container;
mod encoder;
mod ffmpeg;
mod h264;
mod mp4;
mod sound;

use std::fs::File;
use std::path::Path;

pub use self::encoder::encode_video;
pub use self::sound::{LOUDNESS_STEP, loudness};
use crate::{Frame, VisionError};
pub use camera::Camera;
pub use container::{has_video_name, is_video, starts_as_video};
use ffmpeg::Ffmpeg;
use h264::H264;

/// Names the program to run in place of `ffmpeg`.
pub(crate) const FFMPEG_VARIABLE: &str = "POSEWRIGHT_FFMPEG";
/// The time given to a frame that has none after the one before, in seconds.
const USUAL_FRAME_SECONDS: f64 = 1.0 / 30.0;

/// Counts time from the first frame, and keeps it rising.
#[derive(Default)]
struct FrameTimer {
    first: Option<f64>,
    last: Option<f64>,
}

impl FrameTimer {
    fn time(&mut self, stamp: Option<f64>) -> f64 {
        let time = stamp.map(|stamp| stamp - *self.first.get_or_insert(stamp));
        let rising = time.filter(|&time| self.last.is_none_or(|last| time > last));
        let time = rising.unwrap_or(self.last.map_or(0.0, |last| last + USUAL_FRAME_SECONDS));
        // To the microsecond, so that both decoders give the same times.
        *self.last.insert((time * 1e6).round() / 1e6)
    }
}

enum Decoder {
    Ffmpeg(Ffmpeg),
    H264(Box<H264>),
}

/// A video file that is being read.
pub struct Video {
    decoder: Decoder,
    clock: FrameTimer,
    focal_length: Option<f32>,
    /// Why the file is known to be cut short, if it is.
    cut: Option<&'static str>,
    damage: Option<String>,
}

impl Video {
    /// Opens it. With ffmpeg, frames whose longer side is over `longest_side` pixels are scaled down to that.
    pub fn open(path: &Path, longest_side: Option<usize>) -> Result<Self, VisionError> {
        Self::open_with(&ffmpeg::program(), path, longest_side)
    }

    /// The same, with `program` in place of the user's ffmpeg.
    pub fn open_with(program: &Path, path: &Path, longest_side: Option<usize>) -> Result<Self, VisionError> {
        let mut file = File::open(path)?;
        if file.metadata().is_ok_and(|about| about.is_file() && about.len() == 0) {
            return Err(VisionError::Video("the file is empty".into()));
        }
        let index = mp4::Mp4Index::read(&mut file);
        if index.as_ref().is_some_and(mp4::Mp4Index::is_missing) {
            let cause = "the video is cut short: it ends before its index, as when a recording or a copy is broken off";
            return Err(VisionError::Video(cause.into()));
        }
        let focal_length = index.as_ref().and_then(mp4::Mp4Index::focal_length);
        let cut = index.as_ref().is_some_and(|index| index.is_cut).then_some("the file is cut short");
        let decoder = match Ffmpeg::start(program, &ffmpeg::file_input(path), longest_side) {
            Ok(ffmpeg) => Decoder::Ffmpeg(ffmpeg),
            Err(failure) => match H264::new(file, index.as_ref()) {
                Ok(decoder) => Decoder::H264(Box::new(decoder)),
                Err(need) => return Err(VisionError::NoFfmpeg { need: need.into(), failure }),
            },
        };
        Ok(Self { decoder, clock: FrameTimer::default(), focal_length, cut, damage: None })
    }

    /// Puts the next frame in `frame`, whose memory is used again. False at the end.
    pub fn read(&mut self, frame: &mut Frame) -> Result<bool, VisionError> {
        let read = match &mut self.decoder {
            Decoder::Ffmpeg(ffmpeg) => ffmpeg.read(frame)?,
            Decoder::H264(decoder) => decoder.read(frame)?,
        };
        match read {
            Decoded::Frame(stamp) => frame.time = self.clock.time(stamp),
            Decoded::End(complaint) => {
                self.damage = self.cut.map(String::from).or(complaint).or(self.damage.take());
                if self.clock.last.is_none() {
                    let cause = self.damage.as_deref().unwrap_or("it has no frames");
                    return Err(VisionError::Video(match self.decoder {
                        Decoder::Ffmpeg(_) => format!("ffmpeg finds no video in it ({cause})"),
                        Decoder::H264(_) => format!("no frame can be decoded without ffmpeg ({cause})"),
                    }));
                }
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The share of it that has been read, or 0 if the file does not say how long it is.
    pub fn done(&self) -> f32 {
        let length = match &self.decoder {
            Decoder::Ffmpeg(ffmpeg) => ffmpeg.length,
            Decoder::H264(decoder) => Some(decoder.length),
        };
        let known = self.clock.last.zip(length.filter(|&length| length > 0.0));
        known.map_or(0.0, |(time, length)| (time / length).min(1.0) as f32)
    }

    /// The lens's focal length in millimetres, as on a 35 mm camera, if the file states it.
    pub fn focal_length(&self) -> Option<f32> {
        self.focal_length
    }

    /// After the last frame, a warning if some could not be read.
    pub fn warning(&self) -> Option<String> {
        let (cause, last) = (self.damage.as_ref()?, self.clock.last?);
        Some(format!("the video is damaged, and frames may be missing ({cause}); the last one read is at {last:.1} s"))
    }
}

/// What a decoder gives.
enum Decoded {
    /// A frame, with its time in seconds if the file has one.
    Frame(Option<f64>),
    /// No more, with the first thing that went wrong.
    End(Option<String>),
}
