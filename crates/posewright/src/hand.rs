//! A hand from a video or a file of tracks, and its features.

use std::path::Path;

use posewright_core::paths::has_extension;
use posewright_core::{Note, Setting, Vec3};
use posewright_puppet::{
    Extracted, Features, HandError, HandLandmarks, HandOptions, HandTracks, MarkerColours, MarkerTracker, Picture,
    TableOptions, Tips,
};
use posewright_vision::{BareHandTracker, Frame, Video};

use crate::output::{OutputKind, write_whole};
use crate::{Error, ErrorKind};

/// Files with any other extension are video.
const TEXT_EXTENSIONS: [&str; 6] = ["csv", "tsv", "txt", "json", "jsonl", "ndjson"];

/// How a hand is read.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct HandReadOptions {
    /// The markers to follow in a video.
    pub colours: MarkerColours,
    /// Frames a second, for a text file with no times.
    pub fps: Option<f64>,
    /// The picture's width and height in pixels, for landmarks that are shares of it.
    pub size: Option<(u32, u32)>,
}

/// What was read of a hand.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct LoadedHand {
    /// Its fingertips or landmarks.
    pub tracks: HandTracks,
    /// Guesses and warnings.
    pub notes: Vec<Note>,
}

/// Reads fingertip tracks or hand landmarks from CSV or JSON, or follows the markers in a local video file, or
/// if it has none a bare hand.
///
/// Video other than H.264 needs `ffmpeg` on the path, or named by `POSEWRIGHT_FFMPEG`. `progress` is told the share that is done.
pub fn load_hand(
    path: impl AsRef<Path>,
    options: &HandReadOptions,
    progress: impl Fn(f32),
) -> Result<LoadedHand, Error> {
    let (path, mut notes) = (path.as_ref(), Vec::new());

    let tracks = if !path.is_file() {
        Err(Error::input("there is no such file; name a video, or tracks as .csv or .json, on this computer"))
    } else if has_extension(path, &TEXT_EXTENSIONS) {
        read_text(path, options, &mut notes)
    } else {
        follow_markers(path, options.colours, &mut notes, &progress).or_else(|error| {
            let bare =
                (options.colours == MarkerColours::default()).then(|| follow_bare_hands(path, &mut notes, &progress));
            bare.and_then(Result::ok).flatten().ok_or(error)
        })
    };
    Ok(LoadedHand { tracks: tracks.map_err(|error| error.in_file(path))?, notes })
}

fn read_text(path: &Path, options: &HandReadOptions, notes: &mut Vec<Note>) -> Result<HandTracks, Error> {
    let bytes = posewright_formats::contents(path)?;
    let (text, warning) = posewright_formats::decode_text(&bytes);
    notes.extend(warning);
    let mut table = TableOptions::default();
    (table.fps, table.size) = (options.fps, options.size);
    Ok(posewright_puppet::read_tracks(&text, &table, notes)?)
}

fn follow_markers(
    path: &Path,
    colours: MarkerColours,
    notes: &mut Vec<Note>,
    progress: impl Fn(f32),
) -> Result<HandTracks, Error> {
    let (mut tracker, mut frames) = (MarkerTracker::new(colours)?, Vec::<Tips>::new());
    let (mut video, mut frame, mut pixels) = (Video::open(path, None)?, Frame::default(), Vec::new());
    while video.read(&mut frame)? {
        frame.write_rgb(&mut pixels);
        let tips = tracker.step(frame.time, &Picture::new(&pixels, frame.size().0, frame.size().1)?)?;
        if tips.restarted {
            frames.iter_mut().for_each(|earlier| earlier.points = [None; 3]);
        }
        frames.push(tips);
        progress(video.done());
    }
    notes.extend(video.warning().map(Note::warning));
    tracker.complaint().map_or(Ok(HandTracks::Markers(frames)), |complaint| Err(complaint.into()))
}

/// None unless a hand is in a quarter of the frames.
fn follow_bare_hands(path: &Path, notes: &mut Vec<Note>, progress: impl Fn(f32)) -> Result<Option<HandTracks>, Error> {
    let (mut tracker, mut frames) = (BareHandTracker::new()?, Vec::new());
    let (mut video, mut frame) = (Video::open(path, None)?, Frame::default());
    while video.read(&mut frame)? {
        let (mut seen, (width, height)) = (HandLandmarks::default(), frame.size());
        let pixels = Vec3::new(width as f32, height as f32, width as f32);
        for (slot, hand) in seen.hands.iter_mut().zip(tracker.track(&frame)) {
            *slot = Some(hand.image.map(|point| point * pixels));
        }
        seen.time = frame.time;
        frames.push(seen);
        progress(video.done());
    }
    notes.push(Note::guess("no markers were found, so the bare hand is followed", Setting::Colours));
    let count = frames.iter().filter(|frame| frame.hands[0].is_some()).count();
    Ok((4 * count > frames.len()).then_some(HandTracks::Landmarks(frames)))
}

/// The features of every frame. For a stream, use [`MarkedHand`](crate::MarkedHand) or [`BareHands`](crate::BareHands).
pub fn extract_features(tracks: &HandTracks, options: &HandOptions) -> Result<Extracted, Error> {
    Ok(posewright_puppet::extract_features(tracks, options)?)
}

/// Writes the features' raw values as `.csv`, with angles in degrees.
pub fn save_features(features: &[Features], path: impl AsRef<Path>) -> Result<(), Error> {
    OutputKind::Table.extension_of(path.as_ref())?;
    write_whole(path.as_ref(), |out| posewright_puppet::write_features(features, out))
}

/// Writes fingertips as `.csv`, in the form that [`load_hand`] reads.
pub fn save_tracks(tips: &[Tips], path: impl AsRef<Path>) -> Result<(), Error> {
    OutputKind::Table.extension_of(path.as_ref())?;
    write_whole(path.as_ref(), |out| posewright_puppet::write_tracks(tips, out))
}

impl From<HandError> for Error {
    fn from(error: HandError) -> Self {
        match error {
            HandError::Option(_) => Self::new(ErrorKind::Usage, error),
            HandError::Text { line, .. } => Self::input(error).at_line(line),
            _ => error.remedies().iter().cloned().fold(Self::input(&error), Self::with),
        }
    }
}
