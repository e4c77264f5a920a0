//! File formats for Posewright.
//!
//! [`read`] picks a [`Format`] by the file's extension and gives a [`Loaded`]: the [`Motion`], with notes on what was
//! guessed or odd. [`ReadOptions`] overrides the guesses, and a [`FormatError`] gives the line, cause and remedy. Each
//! format's module has a `write`, which needs no buffer in front of it.
//!
//! This crate is internal. The stable interface is what the `posewright` crate exports.

mod asf;
pub mod bvh;
mod c3d;
mod calibration;
mod clip_choice;
mod error;
mod face;
pub mod fbx;
mod format;
pub mod glb;
mod gltf;
mod humanoid_map;
mod joints;
mod json;
mod keys;
mod layout;
mod losses;
mod markers;
mod npy;
mod ntu;
mod numbering;
mod options;
mod other_files;
mod parts;
pub mod points;
mod recording;
mod resize;
mod root;
mod space;
mod text;
pub mod trc;
pub mod vrma;

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use posewright_core::paths::has_extension;
use posewright_core::{Clip, Note, Remedy, Setting, Take, humanoid, limits};

pub use calibration::{read_calibration, write_calibration};
pub use error::{FormatError, FormatErrorKind};
pub(crate) use error::{Result, check_limit};
pub use face::{Face, read_face};
pub use format::Format;
pub use humanoid_map::{humanoid_map_text, read_humanoid_map};
pub use json::folder::is_folder_of_frames;
pub use json::write_json;
pub use keys::Named;
pub use layout::{layout_names, layout_template};
pub use losses::losses;
pub use options::ReadOptions;
pub use parts::{CharacterParts, DocumentParts};
pub use posewright_core::Character;
pub use recording::{LiveLayout, Restored, read_arrays};
pub use resize::{node_scales, resize};
pub use root::with_root_bone;
pub use text::decode as decode_text;

/// What a motion file holds.
#[derive(Debug, Clone, PartialEq)]
#[allow(clippy::large_enum_variant)] // There is one to a file, and callers match on it.
pub enum Motion {
    /// A skeleton and its rotations.
    Clip(Clip),
    /// Named points.
    Take(Take),
}

impl Motion {
    /// Seconds from the first frame to the last.
    pub fn duration(&self) -> f64 {
        match self {
            Self::Clip(clip) => clip.duration(),
            Self::Take(take) => take.duration(),
        }
    }
}

/// A file that has been read.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Loaded {
    /// What it holds.
    pub motion: Motion,
    /// Guesses and warnings.
    pub notes: Vec<Note>,
    /// Its format.
    pub format: Format,
    /// For points, the name of their layout.
    pub layout: Option<String>,
    /// For points, the id of each person in the file. Ids that a tracker gave to one person count once.
    pub people: Vec<String>,
    /// The one of [`Self::people`] who was read.
    pub person: Option<String>,
    /// For glTF, VRM, VRMA and FBX, the figure whose skeleton the motion is on.
    pub character: Option<Character>,
}

impl Loaded {
    /// A clip, with its character. The motion settles left and right where the skeleton does not.
    pub(crate) fn of_clip(mut clip: Clip, mut notes: Vec<Note>, format: Format, options: &ReadOptions) -> Self {
        if options.layout.is_some() {
            let text = format!("{format} files have their own skeleton, so the layout is not used");
            notes.push(Note::warning(text).with(Remedy::LeaveOut(Setting::Layout)));
        }
        let has_table = clip.character().and_then(gltf::GltfDocument::of).is_some_and(|source| source.vrm.is_some());
        if !has_table && let Some(map) = humanoid::sides_by_knees(&clip) {
            clip = clip.with_humanoid(&map);
        }
        let character = clip.character().cloned();
        Self { motion: Motion::Clip(clip), notes, format, layout: None, people: Vec::new(), person: None, character }
    }
}

/// Reads a motion file, in the format that its extension names.
pub fn read(path: &Path, options: &ReadOptions) -> Result<Loaded> {
    if path.is_dir() {
        return json::folder::read(path, options);
    }
    let format = format_of(path)?;
    if format == Format::Amc {
        options.check()?;
        return as_text(&contents(path)?, |text| asf::read_motion(text, Some(path), options));
    }
    if matches!(format, Format::Glb | Format::Gltf | Format::Vrm | Format::Vrma) {
        options.check()?;
        return gltf::read(&contents(path)?, Some(path), format, options);
    }
    read_in_memory(path, &contents(path)?, options)
}

/// The other files that reading `path` would open: a glTF's buffers and textures, an AMC's skeleton, a folder's frames.
pub fn side_files(path: &Path) -> Vec<PathBuf> {
    match Format::of_path(path).filter(|_| path.is_file()) {
        Some(Format::Amc) => asf::skeleton_beside(path).into_iter().collect(),
        Some(Format::Glb | Format::Gltf | Format::Vrm | Format::Vrma) => gltf::side_files(path).unwrap_or_default(),
        _ => json::folder::frames(path).into_iter().flatten().map(|frame| frame.1).collect(),
    }
}

/// As [`read`], for a file in memory. Nothing that it refers to is looked for.
///
/// Unlike [`read_bytes`], it tells a table or JSON that is sound and no take from a broken take.
pub fn read_in_memory(name: &Path, bytes: &[u8], options: &ReadOptions) -> Result<Loaded> {
    let format = format_of(name)?;
    if !matches!(format, Format::Csv | Format::Json) {
        return read_bytes(bytes, format, options);
    }
    other_files::refuse_our_own(bytes)?;
    read_bytes(bytes, format, options).map_err(|error| other_files::sort_out(error, name, format, bytes))
}

fn format_of(path: &Path) -> Result<Format> {
    Format::of_path(path).ok_or_else(|| match path.extension() {
        _ if has_extension(path, &npy::PICKLES) => npy::pickled(),
        Some(extension) => unsupported(format!("`.{}` files cannot be read", extension.display())),
        None => unsupported("the name has no extension to tell the format by"),
    })
}

/// Reads a motion file that is already in memory.
pub fn read_bytes(bytes: &[u8], format: Format, options: &ReadOptions) -> Result<Loaded> {
    options.check()?;
    match format {
        Format::Bvh => as_text(bytes, |text| bvh::read(text, options)),
        Format::Csv => as_text(bytes, |text| points::read(text, options)),
        Format::Npy | Format::Npz => npy::read(bytes, format, options),
        Format::Trc => as_text(bytes, |text| trc::read(text, options)),
        Format::Fbx => fbx::read(bytes, options),
        Format::C3d => c3d::read(bytes, options),
        Format::Asf => as_text(bytes, |text| asf::read_skeleton(text, options)),
        Format::Amc => as_text(bytes, |text| asf::read_motion(text, None, options)),
        Format::Json => as_text(bytes, |text| json::read(text, options)),
        Format::Ntu => as_text(bytes, |text| recording::interpret(ntu::parse(text, options)?, format, options)),
        Format::Glb | Format::Gltf | Format::Vrm | Format::Vrma => gltf::read(bytes, None, format, options),
    }
}

/// Writes a file of points again, with repaired positions and their states, and everything else kept.
///
/// `options` must be those that it was read with.
pub fn rewrite(
    bytes: &[u8],
    format: Format,
    options: &ReadOptions,
    restored: &Restored,
    out: &mut dyn Write,
) -> Result<()> {
    options.check()?;
    let as_text = |rewrite: fn(&[u8], &ReadOptions, &Restored) -> Result<Vec<u8>>| {
        Ok(text::encode_like(bytes, rewrite(text::content(&text::decode(bytes).0)?, options, restored)?))
    };
    let rewritten = match format {
        Format::Csv => as_text(points::rewrite),
        Format::Json => as_text(json::rewrite),
        Format::Ntu => as_text(ntu::rewrite),
        Format::Trc => as_text(trc::rewrite),
        Format::C3d => c3d::rewrite(bytes, options, restored),
        Format::Npy | Format::Npz => npy::rewrite(bytes, options, restored),
        _ => {
            let cause = format!("{format} files cannot be given back in their own form");
            Err(FormatError::new(FormatErrorKind::Unsupported, cause, "write a .csv or .bvh file instead"))
        }
    };
    out.write_all(&rewritten?).map_err(FormatError::unwritable)
}

/// Gives `read` the text of a file, and adds any warning about that text to what it makes of it.
fn as_text(bytes: &[u8], read: impl FnOnce(&[u8]) -> Result<Loaded>) -> Result<Loaded> {
    let (text, warning) = text::decode(bytes);
    let mut loaded = read(text::content(&text)?)?;
    loaded.notes.extend(warning);
    Ok(loaded)
}

fn unsupported(cause: impl Into<String>) -> FormatError {
    let extensions: Vec<String> = Format::ALL.iter().map(|format| format!(".{}", format.extension())).collect();
    let remedy = format!("give a file that ends in one of {}", extensions.join(", "));
    FormatError::new(FormatErrorKind::Unsupported, cause, remedy)
}

/// A file's bytes, unless there are more than the limit.
pub fn contents(path: &Path) -> Result<Vec<u8>> {
    let too_large = || FormatError::too_large("bytes", limits::FILE_BYTES as usize);
    let file = File::open(path).map_err(FormatError::unreadable)?;
    let size = file.metadata().map_err(FormatError::unreadable)?.len();
    if size > limits::FILE_BYTES {
        return Err(too_large());
    }
    // A pipe states no size, so the read is bounded as well.
    let mut bytes = Vec::with_capacity(size as usize);
    file.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes).map_err(FormatError::unreadable)?;
    if bytes.len() as u64 > limits::FILE_BYTES { Err(too_large()) } else { Ok(bytes) }
}
