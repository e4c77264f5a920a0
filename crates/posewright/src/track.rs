//! The people in a video, as takes and as files of landmarks.
//!
//! A video is read by way of the text that `track` saves, so the two always give the same take.

use std::io::{self, Write};
use std::path::Path;

use posewright_core::{Note, Remedy, Setting};
use posewright_formats::{Format, Loaded, ReadOptions};
use posewright_vision::{EXPRESSIONS, Model, Neutral, Part, Tracking, Tracks, VisionError};

use crate::output::{OutputKind, write_whole};
use crate::{Error, ErrorKind};

/// Of the file of landmarks.
const VERSION: u32 = 1;
/// The longer side of a 35 mm camera's frame, in millimetres.
const FILM_WIDTH: f32 = 36.0;

/// Whether the file is a video: by its name, or by how it starts if its name is of no format that we know.
pub fn is_video(path: &Path) -> bool {
    Format::of_path(path).is_none() && !path.is_dir() && posewright_vision::is_video(path)
}

/// What `options` ask of the tracker.
pub fn tracking_of(options: &ReadOptions) -> Result<Tracking, Error> {
    let name = options.model.as_deref().unwrap_or(Model::default().name());
    let model = Model::ALL.into_iter().find(|model| model.name() == name).ok_or_else(|| {
        let names = Model::ALL.map(|model| model.name().into());
        Error::usage(format!("there is no model `{name}`")).with(Remedy::Choose(Setting::Model, names.into()))
    })?;
    Ok(Tracking { model, body_only: options.body_only })
}

/// Tracks everyone. `progress` is told the share that is done, and stops the work by returning false.
pub fn track(path: &Path, options: &ReadOptions, progress: &mut dyn FnMut(f32) -> bool) -> Result<Tracks, Error> {
    posewright_vision::track_video(path, tracking_of(options)?, progress)
        .map_err(|error| Error::from(error).in_file(path))
}

/// The takes of `people`, by number, or of everyone if that is empty; or with none, of whom `options` choose.
pub fn takes_of(tracks: &Tracks, options: &ReadOptions, people: Option<&[String]>) -> Result<Vec<Loaded>, Error> {
    let everyone: Vec<String> = (1..=tracks.people.len()).map(|number| number.to_string()).collect();
    let wanted: Vec<Option<&str>> = match people {
        None => vec![options.person.as_deref()],
        Some(named) => if named.is_empty() { &everyone } else { named }.iter().map(|name| Some(&**name)).collect(),
    };
    let (mut read, mut found) = (options.clone(), Vec::<Loaded>::new());
    (read.person, read.model, read.layout) = (None, None, Some("mediapipe".into()));
    for wanted in wanted {
        let ((person, guess), mut text) = (tracks.choose(wanted)?, Vec::new());
        if found.iter().all(|other| other.person.as_ref() != Some(&everyone[person])) {
            write_landmarks(tracks, person, &mut text).map_err(Error::input)?;
            let mut loaded = posewright_formats::read_in_memory("tracks.json".as_ref(), &text, &read)?;
            loaded.notes.splice(0..0, tracks.warning.iter().map(Note::warning).chain(guess));
            (loaded.people, loaded.person) = (everyone.clone(), Some(everyone[person].clone()));
            found.push(loaded);
        }
    }
    Ok(found)
}

/// Saves what was seen of a person, counted from 0, as `.json`.
pub fn save_landmarks(tracks: &Tracks, person: usize, path: &Path) -> Result<(), Error> {
    OutputKind::Landmarks.extension_of(path)?;
    write_whole(path, |out| write_landmarks(tracks, person, out))
}

/// Much as MediaPipe Tasks gives its results, one frame on each line.
fn write_landmarks(tracks: &Tracks, person: usize, out: &mut dyn Write) -> io::Result<()> {
    let (width, height) = tracks.size;
    write!(out, r#"{{"version":{VERSION},"layout":"mediapipe","width":{width},"height":{height},"#)?;
    if let Some(focal_length) = tracks.focal_length {
        write!(out, r#""fov":{:.2},"#, 2.0 * (FILM_WIDTH / 2.0 / focal_length).atan().to_degrees())?;
    }
    out.write_all(br#""frames":["#)?;
    let neutral = Neutral::of(tracks.frames(person).filter_map(|(_, sighting)| sighting?.face.as_deref()));
    for (frame, (time, sighting)) in tracks.frames(person).enumerate() {
        write!(out, "{}\n{{\"timestamp_ms\":{:.3}", if frame > 0 { "," } else { "" }, time * 1e3)?;
        let Some(sighting) = sighting else {
            out.write_all(br#","landmarks":[],"worldLandmarks":[]}"#)?;
            continue;
        };
        sighting.parts(tracks.size).iter().try_for_each(|part| write_part(part, out))?;
        if let Some(face) = &sighting.face {
            let weights = EXPRESSIONS
                .iter()
                .zip(neutral.expressions(face))
                .map(|(name, weight)| format!(r#""{name}":{weight:.3}"#));
            write!(out, r#","faceBlendshapes":{{{}}}"#, weights.collect::<Vec<_>>().join(","))?;
        }
        out.write_all(b"}")?;
    }
    out.write_all(b"\n]}\n")
}

fn write_part(part: &Part, out: &mut dyn Write) -> io::Result<()> {
    let (keys, ends) = match part.name {
        "pose" => (["landmarks".into(), "worldLandmarks".into()], ["[[", "]]"]),
        name => (["Landmarks", "WorldLandmarks"].map(|kind| name.replace("_hand", "Hand") + kind), ["[", "]"]),
    };
    for (is_world, key) in [false, true].into_iter().zip(keys) {
        write!(out, r#","{key}":{}"#, ends[0])?;
        for (index, &(image, world, visibility)) in part.points.iter().enumerate() {
            let ([x, y, z], before) =
                (if is_world { world } else { image }.to_array(), if index > 0 { "," } else { "" });
            write!(out, r#"{before}{{"x":{x:.5},"y":{y:.5},"z":{z:.5},"visibility":{visibility:.3}}}"#)?;
        }
        out.write_all(ends[1].as_bytes())?;
    }
    Ok(())
}

impl From<VisionError> for Error {
    fn from(error: VisionError) -> Self {
        let kind = match error {
            VisionError::NoFfmpeg { .. } | VisionError::NoModels(_) => ErrorKind::MissingProgram,
            VisionError::Nobody { .. } => ErrorKind::NoBody,
            _ => ErrorKind::Input,
        };
        error.remedy().into_iter().fold(Self::new(kind, error), Self::with)
    }
}
