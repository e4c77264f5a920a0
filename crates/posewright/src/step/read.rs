//! How a file is read.

use std::path::{Path, PathBuf};

use posewright_core::{Axis, Setting};
use posewright_formats::{Loaded, ReadOptions};
use serde::{Deserialize, Serialize};

use super::check::{RATES, within};
use super::values::{Unit, as_text};
use crate::Error;

/// The model that tracks bodies in a video.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum Model {
    /// Twice as fast as full
    Lite,
    /// The usual one
    Full,
    /// The most accurate, and five times as slow
    Heavy,
}

/// What a file does not say about itself.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(default)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(next_help_heading = "Input"))]
#[non_exhaustive]
pub struct Read {
    /// The sensor's joint layout, such as kinect2, mediapipe or h36m17, or a .toml file [default: from the file]
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME"))]
    pub layout: Option<String>,
    /// Who to read: ids, numbers from 1, or all. Several get a file each, in one space [default: the one who moves]
    #[cfg_attr(feature = "clap", arg(long, value_name = "WHO", value_delimiter = ','))]
    pub person: Vec<String>,
    /// The model that tracks a video [default: full]
    #[cfg_attr(feature = "clap", arg(long, value_enum))]
    pub model: Option<Model>,
    /// Track only the body in a video, which is faster [default: hands and face too, where they are large enough]
    #[cfg_attr(feature = "clap", arg(long))]
    pub body_only: bool,
    /// The file's unit: m, cm, mm, in, ft or its length in metres [default: from the body's size]
    #[cfg_attr(feature = "clap", arg(long))]
    pub unit: Option<Unit>,
    /// The file's up axis: x, y, z, -x, -y or -z. No tilt is then removed [default: from the body]
    #[cfg_attr(feature = "clap", arg(long, value_name = "AXIS", allow_hyphen_values = true))]
    #[serde(with = "as_text")]
    #[cfg_attr(feature = "ts", ts(as = "Option<String>"))]
    pub up: Option<Axis>,
    /// Frames a second, for a file with no times [default: 30]
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub input_fps: Option<f64>,
    /// The .asf skeleton of an .amc file [default: the one beside it]
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    pub skeleton: Option<PathBuf>,
    /// Add a BVH's position channels to its offsets [default: if the body would collapse, but not in convert]
    #[cfg_attr(feature = "clap", arg(long))]
    pub add_offsets: bool,
    /// Let them replace the offsets even where that collapses the body, as Blender reads the file.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub replace_offsets: bool,
    /// Which clip of a glTF or FBX to read: a name, or a number from 1 [default: the first]
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME"))]
    pub clip: Option<String>,
    /// Corrects which of the skeleton's joints is which bone; `info --map-template` starts one
    #[cfg_attr(feature = "clap", arg(long, value_name = "MAP.toml"))]
    pub map: Option<PathBuf>,
}

impl Read {
    /// Refuses options that would fail for any file.
    pub fn check(&self) -> Result<(), Error> {
        within(Setting::InputFps, self.input_fps, RATES)
    }

    /// The readers' own options, for one person.
    pub fn options(&self) -> Result<ReadOptions, Error> {
        if self.person.len() > 1 || self.person == ["all"] {
            return Err(Error::usage("this works on one person at a time; name one"));
        }
        self.options_for(self.person.first().cloned())
    }

    pub(crate) fn options_for(&self, person: Option<String>) -> Result<ReadOptions, Error> {
        self.check()?;
        let mut options = ReadOptions::default();
        options.layout.clone_from(&self.layout);
        options.person = person;
        options.model = self.model.map(|model| format!("{model:?}").to_lowercase());
        options.body_only = self.body_only;
        options.unit = self.unit.map(Unit::metres);
        options.up = self.up;
        options.fps = self.input_fps;
        options.skeleton.clone_from(&self.skeleton);
        options.add_offsets = self.add_offsets;
        options.replace_offsets = self.replace_offsets;
        options.clip.clone_from(&self.clip);
        options.humanoid_map.clone_from(&self.map);
        Ok(options)
    }

    /// Those who are asked for, which is everyone if it is empty; or none, for the reader's own choice.
    pub(crate) fn people(&self) -> Option<&[String]> {
        match self.person.as_slice() {
            [] => None,
            [all] if all == "all" => Some(&[]),
            named => Some(named),
        }
    }

    /// Reads each person who is asked for.
    pub fn load(&self, file: &Path) -> Result<Vec<Loaded>, Error> {
        crate::input::load_people(file, &self.options_for(None)?, self.people(), &|_| {})
    }

    fn layout_file(&self) -> Option<&Path> {
        self.layout.as_deref().map(Path::new).filter(|name| name.extension().is_some())
    }

    /// The files that these options name.
    pub(crate) fn files(&self) -> impl Iterator<Item = &Path> {
        [self.layout_file(), self.skeleton.as_deref(), self.map.as_deref()].into_iter().flatten()
    }

    /// The same, with those files' paths starting from `folder`.
    pub(crate) fn in_folder(&self, folder: &Path) -> Self {
        let layout = self.layout_file().map(|file| folder.join(file).to_string_lossy().into_owned());
        let [skeleton, map] = [&self.skeleton, &self.map].map(|file| file.as_ref().map(|file| folder.join(file)));
        Self { layout: layout.or(self.layout.clone()), skeleton, map, ..self.clone() }
    }
}
