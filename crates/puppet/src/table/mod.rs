//! Tracks, landmarks and features as text.

mod columns;
mod json;
mod write;

use glam::Vec3;
use posewright_core::{Note, Setting};

pub use write::{write_features, write_tracks};

use crate::{HandError, HandLandmarks, HandTracks};

const USUAL_FPS: f64 = 30.0;
const USUAL_SIZE: (u32, u32) = (640, 480);
/// Landmarks that all lie within this of zero are shares of the picture, and not pixels.
const LARGEST_SHARE: f32 = 3.0;
/// Frames that are usually more than this far apart are timed in milliseconds.
const LONGEST_FRAME_SECONDS: f64 = 2.0;

/// What a file of tracks or landmarks may leave unsaid.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct TableOptions {
    /// Frames a second, for a file with no times.
    pub fps: Option<f64>,
    /// The picture's width and height in pixels, for landmarks that are shares of it.
    pub size: Option<(u32, u32)>,
}

/// A frame's place in time, as its file gives it.
#[derive(Debug, Clone, Copy, PartialEq)]
enum FrameStamp {
    Time(f64),
    Frame(f64),
}

/// Reads fingertip tracks from CSV, or hand landmarks from CSV, JSON or JSON lines.
pub fn read_tracks(text: &str, options: &TableOptions, notes: &mut Vec<Note>) -> Result<HandTracks, HandError> {
    if options.fps.is_some_and(|fps| !(fps.is_finite() && fps > 0.0))
        || options.size.is_some_and(|(x, y)| x == 0 || y == 0)
    {
        return Err(HandError::Option("the frame rate and the picture's size must be above zero".into()));
    }
    if text.trim().is_empty() {
        return Err(HandError::NoHand("the file is empty; record, export or copy it again".into()));
    }
    let (stamps, mut tracks, size) = if text.trim_start().starts_with(['[', '{']) {
        json::read(text)?
    } else {
        columns::read(text).map(|(stamps, tracks)| (stamps, tracks, None))?
    };
    let times = seconds(&stamps, options.fps, notes);
    match &mut tracks {
        HandTracks::Markers(frames) => frames.iter_mut().zip(times).for_each(|(frame, time)| frame.time = time),
        HandTracks::Landmarks(frames) => {
            frames.iter_mut().zip(times).for_each(|(frame, time)| frame.time = time);
            into_pixels(frames, options.size.or(size), notes);
        }
    }
    Ok(tracks)
}

impl FrameStamp {
    /// What a column or key of this name, in lower case, holds.
    fn named(name: &str) -> Option<fn(f64) -> Self> {
        match name {
            "time" | "t" | "seconds" | "timestamp" | "time_s" => Some(Self::Time),
            "time_ms" | "timestamp_ms" | "timestampms" => Some(|value| Self::Time(value / 1e3)),
            "frame" | "frame_index" | "frame_id" => Some(Self::Frame),
            _ => None,
        }
    }

    fn value(self) -> f64 {
        let (Self::Time(value) | Self::Frame(value)) = self;
        value
    }

    fn follows(self, earlier: Self) -> bool {
        std::mem::discriminant(&self) == std::mem::discriminant(&earlier) && self.value() > earlier.value()
    }
}

fn seconds(stamps: &[FrameStamp], fps: Option<f64>, notes: &mut Vec<Note>) -> Vec<f64> {
    let steps = stamps.windows(2).map(|pair| (pair[1].value() - pair[0].value()) as f32);
    let per_second = match stamps.first() {
        Some(FrameStamp::Frame(_)) => fps.unwrap_or_else(|| {
            notes.push(Note::guess(format!("there are no times, so {USUAL_FPS} frames a second"), Setting::InputFps));
            USUAL_FPS
        }),
        _ if posewright_core::stats::median_of(steps).is_some_and(|step| f64::from(step) > LONGEST_FRAME_SECONDS) => {
            notes.push(Note::warning("the times are read as milliseconds"));
            1e3
        }
        _ => 1.0,
    };
    stamps.iter().map(|stamp| stamp.value() / per_second).collect()
}

fn into_pixels(frames: &mut [HandLandmarks], size: Option<(u32, u32)>, notes: &mut Vec<Note>) {
    let mut points = frames.iter().flat_map(|frame| frame.hands.iter().flatten().flatten());
    if points.any(|point| point.truncate().abs().max_element() > LARGEST_SHARE) {
        return;
    }
    let (width, height) = size.unwrap_or_else(|| {
        let text = format!("the landmarks are shares of a picture of {}x{}", USUAL_SIZE.0, USUAL_SIZE.1);
        notes.push(Note::guess(text, Setting::Size));
        USUAL_SIZE
    });
    let scale = Vec3::new(width as f32, height as f32, width as f32);
    frames.iter_mut().flat_map(|frame| frame.hands.iter_mut().flatten().flatten()).for_each(|point| *point *= scale);
}
