//! Flags that several verbs share.

use std::path::{Path, PathBuf};

use posewright::{Axis, Error, Loaded, ReadOptions, SolveOptions};

use crate::terminal::Terminal;

/// What a file does not say about itself.
#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "Input")]
pub struct InputFlags {
    /// The sensor's joint layout, such as kinect2, mediapipe or h36m17, or a .toml file [default: from the file]
    #[arg(long, value_name = "NAME")]
    layout: Option<String>,
    /// The file's unit: m, cm, mm, in, ft or its length in metres [default: from the body's size]
    #[arg(long, value_parser = unit)]
    unit: Option<f32>,
    /// The file's up axis: x, y, z, -x, -y or -z [default: from the body]
    #[arg(long, value_name = "AXIS", allow_hyphen_values = true)]
    up: Option<Axis>,
    /// Frames a second, for a file with no times [default: 30]
    #[arg(long, value_name = "N", value_parser = rate)]
    input_fps: Option<f64>,
    /// The .asf skeleton of an .amc file [default: the one beside it]
    #[arg(long, value_name = "FILE")]
    skeleton: Option<PathBuf>,
    /// Add a BVH's position channels to its offsets [default: if the body would collapse, but not in convert]
    #[arg(long)]
    add_offsets: bool,
    /// `convert` changes the notation alone, so it keeps the file's numbers.
    #[arg(skip)]
    pub replace_offsets: bool,
    /// Which clip of a glTF or FBX to read: a name, or a number from 1 [default: the first]
    #[arg(long, value_name = "NAME")]
    clip: Option<String>,
    /// Corrects which of the skeleton's joints is which bone; `info --map-template` starts one
    #[arg(long, value_name = "MAP.toml")]
    map: Option<PathBuf>,
}

impl InputFlags {
    pub fn read_options(&self) -> ReadOptions {
        let mut options = ReadOptions::default();
        (options.layout, options.unit, options.up, options.fps) =
            (self.layout.clone(), self.unit, self.up, self.input_fps);
        (options.skeleton, options.add_offsets) = (self.skeleton.clone(), self.add_offsets);
        options.replace_offsets = self.replace_offsets;
        (options.clip, options.humanoid_map) = (self.clip.clone(), self.map.clone());
        options
    }

    pub fn has_map(&self) -> bool {
        self.map.is_some()
    }

    pub fn solve_options(&self) -> SolveOptions {
        let mut options = SolveOptions::default();
        options.up = self.up;
        options
    }

    /// Reads a file and prints what was guessed about it.
    pub fn load(&self, path: &Path, terminal: &Terminal) -> Result<Loaded, Error> {
        let loaded = posewright::load(path, &self.read_options())?;
        terminal.notes(path, &loaded.notes);
        Ok(loaded)
    }
}

pub fn number_in(text: &str, range: std::ops::RangeInclusive<f64>) -> Result<f64, String> {
    let number = text.trim().parse().ok().filter(|number| range.contains(number));
    number.ok_or_else(|| format!("give a number from {} to {}", range.start(), range.end()))
}

pub fn rate(text: &str) -> Result<f64, String> {
    number_in(text, 0.1..=2000.0)
}

pub fn seconds(text: &str) -> Result<f64, String> {
    number_in(text, 0.0..=1e7)
}

pub fn unit(text: &str) -> Result<f32, String> {
    let named = [("m", 1.0), ("cm", 0.01), ("mm", 0.001), ("in", 0.0254), ("ft", 0.3048)];
    let metres = named.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(text)).map(|(_, metres)| metres);
    let metres = metres.or(number_in(text, 1e-9..=1e6).ok().map(|metres| metres as f32));
    metres.ok_or_else(|| "give m, cm, mm, in, ft or the unit's length in metres".into())
}

/// The name by which a picture or a report refers to a file.
pub fn label(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}
