//! Recordings, which go to disk before the page hears of them.

use std::fs;

use posewright::{Format, Loaded, Measure, Motion, Note, ReadOptions};
use posewright_stream::save_recording;
use serde_json::Value;

use crate::document::{Origin, Place, Source, plain_name};
use crate::{Problem, Studio};

/// In bytes, which leaves room for a number and an extension.
const LONGEST_STEM: usize = 120;

impl Studio {
    /// Writes `motion` to the recordings' folder, as CSV or BVH, and opens it. It blocks.
    ///
    /// The result is the page's `DocumentInfo`. No earlier file is replaced: a taken name gets a number.
    pub fn add_recording(&self, name: &str, motion: &Motion) -> Result<Value, Problem> {
        let mut bytes = Vec::new();
        let (format, measure) = match motion {
            Motion::Take(take) => {
                posewright_formats::points::write(take, &mut bytes).map_err(Problem::unusable)?;
                (Format::Csv, take.measure())
            }
            Motion::Clip(clip) => {
                posewright::write_clip(clip, Format::Bvh, &Default::default(), &mut bytes)?;
                (Format::Bvh, Measure::Unknown)
            }
        };
        let mut options = ReadOptions::default();
        if let Motion::Clip(clip) = motion {
            (options.unit, options.up) = (Some(clip.file_space().metres_per_unit), Some(clip.file_space().up));
        }
        // The document is the file as it reads back, so that the command line gives the same result from it.
        let name = file_name(name, format);
        let mut loaded = posewright::load_bytes(&name, &bytes, &[], &options)?;
        loaded.motion = match loaded.motion {
            Motion::Take(take) if measure != Measure::Unknown => Motion::Take(take.with_measure(measure)),
            motion => motion,
        };
        Ok(self.spool(name, bytes, loaded, options))
    }

    /// As [`Self::add_recording`], for a file that is already made, such as a puppet's GLB.
    pub fn add_recorded_file(&self, name: &str, format: Format, bytes: Vec<u8>) -> Result<Value, Problem> {
        let (name, options) = (file_name(name, format), ReadOptions::default());
        let loaded = posewright::load_bytes(&name, &bytes, &[], &options)?;
        Ok(self.spool(name, bytes, loaded, options))
    }

    /// A full or read-only disk must not cost the performance, so the document opens anyway.
    fn spool(&self, name: String, bytes: Vec<u8>, mut loaded: Loaded, options: ReadOptions) -> Value {
        let folder = self.recordings_folder();
        let (name, place) = match fs::create_dir_all(folder).and_then(|()| save_recording(&folder.join(&name), &bytes))
        {
            Ok(path) => (plain_name(&path.to_string_lossy()), Place::Disk(path)),
            Err(error) => {
                let folder = folder.display();
                let text = format!("the recording could not be saved in {folder}: {error}; export it before you quit");
                loaded.notes.insert(0, Note::warning(text));
                (name, Place::Memory(bytes.into()))
            }
        };
        let source = Source { name, origin: Origin::Recording, place, options, size: 0 };
        self.add(source, loaded).document.unwrap_or_default()
    }
}

/// A name that is safe on every file system.
fn file_name(name: &str, format: Format) -> String {
    let safe = |letter: char| if letter.is_alphanumeric() || letter == '_' { letter } else { '-' };
    let stem: String = plain_name(name).chars().map(safe).collect();
    let stem = stem[..stem.floor_char_boundary(LONGEST_STEM)].trim_matches('-');
    format!("{}.{}", if stem.is_empty() { "recording" } else { stem }, format.extension())
}
