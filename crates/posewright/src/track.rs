//! The people in a video, as takes and as files of landmarks.
//!
//! A video is read by way of the text that `track` saves, so the two always give the same take.

use std::io::{self, Write};
use std::path::Path;

use posewright_core::{Note, Remedy, Setting, Vec3};
use posewright_formats::{Format, Loaded, ReadOptions};
use posewright_vision::{Model, Sighting, Tracks, VisionError};

use crate::output::{OutputKind, write_whole};
use crate::{Error, ErrorKind};

/// Of the file of landmarks.
const VERSION: u32 = 1;
/// The longer side of a 35 mm camera's frame, in millimetres.
const FILM_WIDTH: f32 = 36.0;

/// Whether the file is a video: by its name, or by how it starts if its name is of no format that we know.
pub fn is_video(path: &Path) -> bool {
    Format::of_path(path).is_none() && posewright_vision::is_video(path)
}

/// The model that `options` name.
pub fn model_of(options: &ReadOptions) -> Result<Model, Error> {
    let Some(name) = &options.model else { return Ok(Model::default()) };
    Model::ALL.into_iter().find(|model| model.name() == name).ok_or_else(|| {
        let names = Model::ALL.map(|model| model.name().into());
        Error::usage(format!("there is no model `{name}`")).with(Remedy::Choose(Setting::Model, names.into()))
    })
}

/// Tracks everyone. `progress` is told the share that is done, and stops the work by returning false.
pub fn track(path: &Path, options: &ReadOptions, progress: &mut dyn FnMut(f32) -> bool) -> Result<Tracks, Error> {
    posewright_vision::track_video(path, model_of(options)?, progress).map_err(|error| Error::from(error).in_file(path))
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
            let mut loaded = posewright_formats::read_among("tracks.json".as_ref(), &text, &[], &read)?;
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

/// As MediaPipe Tasks gives its results, one frame on each line.
fn write_landmarks(tracks: &Tracks, person: usize, out: &mut dyn Write) -> io::Result<()> {
    let (width, height) = tracks.size;
    write!(out, r#"{{"version":{VERSION},"width":{width},"height":{height},"#)?;
    if let Some(focal_length) = tracks.focal_length {
        write!(out, r#""fov":{:.2},"#, 2.0 * (FILM_WIDTH / 2.0 / focal_length).atan().to_degrees())?;
    }
    out.write_all(br#""frames":["#)?;
    for (frame, (time, sighting)) in tracks.frames(person).enumerate() {
        write!(out, "{}\n{{\"timestamp_ms\":{:.3},\"landmarks\":[", if frame > 0 { "," } else { "" }, time * 1e3)?;
        sighting.map(|sighting| write_body(&sighting.image, sighting, out)).transpose()?;
        out.write_all(br#"],"worldLandmarks":["#)?;
        sighting.map(|sighting| write_body(&sighting.world, sighting, out)).transpose()?;
        out.write_all(b"]}")?;
    }
    out.write_all(b"\n]}\n")
}

fn write_body(points: &[Vec3], sighting: &Sighting, out: &mut dyn Write) -> io::Result<()> {
    for (index, (Vec3 { x, y, z }, visibility)) in points.iter().zip(sighting.visibility).enumerate() {
        let before = if index == 0 { '[' } else { ',' };
        write!(out, r#"{before}{{"x":{x:.5},"y":{y:.5},"z":{z:.5},"visibility":{visibility:.3}}}"#)?;
    }
    out.write_all(b"]")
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
