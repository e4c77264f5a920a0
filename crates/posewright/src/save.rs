//! Writing motion and reports, in the format that a name asks for.

use std::io::Write;
use std::path::Path;

use posewright_core::paths::resolved;
use posewright_core::{Clip, Remedy, Report, Setting, Take};
use posewright_formats::{Character, Format, Motion, Named, ReadOptions, bvh, fbx, glb, points, trc, vrma};
use posewright_repair::Repaired;
use serde::{Deserialize, Serialize};

use crate::output::{OutputKind, write_durably, write_whole};
use crate::{Error, ErrorKind};

/// How a result is written.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[non_exhaustive]
pub struct SaveOptions {
    /// Keep the character's own clips beside the new one, as is always done in the character's own file
    #[cfg_attr(feature = "clap", arg(long))]
    pub keep_clips: bool,
    /// What the new clip is called in a glTF [default: the output's name]
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME"))]
    pub clip_name: Option<String>,
    /// Let it replace a file that it was made from.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub overwrite: bool,
}

impl SaveOptions {
    pub(crate) fn goes_into_own_file(&self, clip: &Clip, path: &Path) -> bool {
        !self.overwrite && clip.character().is_some_and(|character| is_own_file(character, path))
    }
}

/// Whether the name is that of a format which holds a character and its clips.
pub(crate) fn holds_many_clips(path: &Path) -> bool {
    matches!(Format::of_path(path), Some(Format::Glb | Format::Gltf | Format::Vrm))
}

/// Whether `character` was read from `path`, which can take in another clip.
pub(crate) fn is_own_file(character: &Character, path: &Path) -> bool {
    holds_many_clips(path) && path.is_file() && character.file().is_some_and(|file| resolved(file) == resolved(path))
}

/// The character that `path` holds now, with any clip that it has gained since `character` was read from it.
fn as_it_stands(character: &Character, path: &Path) -> Result<Character, Error> {
    let mut read = ReadOptions::default();
    read.unit = Some(character.file_space().metres_per_unit);
    let current = crate::load_character(path, &read)?;
    if current.skeleton().rest_local() != character.skeleton().rest_local() {
        let problem = "the clip is on another body than this file's, whose own would be lost; write to another name";
        return Err(Error::usage(problem).with(Remedy::Give(Setting::Overwrite)).in_file(path));
    }
    Ok(current.with_humanoid(character.skeleton().humanoid()))
}

/// Writes a clip as `.bvh` or `.vrma`, as `.glb`, `.gltf` or `.fbx` on its character or a wooden mannequin,
/// or as `.csv` or `.trc` with its
/// joints' world positions.
pub fn save_clip(clip: &Clip, path: impl AsRef<Path>) -> Result<(), Error> {
    save_clip_with(clip, path, &SaveOptions::default())
}

/// As [`save_clip`]. If `path` is the file that the character was read from, the clip joins all that the file holds.
pub fn save_clip_with(clip: &Clip, path: impl AsRef<Path>, options: &SaveOptions) -> Result<(), Error> {
    let path = path.as_ref();
    let format = motion_format(path)?;
    let stem = || path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let mut options =
        SaveOptions { clip_name: Some(options.clip_name.clone().unwrap_or_else(stem)), ..options.clone() };

    check_fit(clip, format).map_err(|error| error.in_file(path))?;
    if !options.goes_into_own_file(clip, path) {
        return write_whole(path, |out| write_clip(clip, format, &options, out));
    }
    let current = clip.character().map(|character| as_it_stands(character, path)).transpose()?;
    options.keep_clips = true;
    let clip = clip.clone().with_character(current)?;
    write_durably(path, |out| write_clip(&clip, format, &options, out))
}

/// As [`save_clip_with`], to memory or a socket.
pub fn write_clip(clip: &Clip, format: Format, options: &SaveOptions, out: &mut dyn Write) -> Result<(), Error> {
    check_fit(clip, format)?;
    let character = clip.character();
    let mut gltf = glb::GltfOptions::default();
    gltf.name = options.clip_name.clone().unwrap_or_else(|| "Clip".into());
    (gltf.binary, gltf.keep_clips) = (format != Format::Gltf, options.keep_clips);
    let is_kept = |character: &&Character| !character.is_bare() || (options.keep_clips && character.is_gltf());
    let written = match (format, character.filter(is_kept)) {
        (Format::Bvh, _) => bvh::write(clip, out),
        (Format::Csv, _) => points::write(&clip.to_take(), out),
        (Format::Trc, _) => trc::write(&clip.to_take(), out),
        (Format::Vrma, _) => vrma::write_on(clip, character, &gltf.name, out),
        (Format::Fbx, character) => {
            let own = character.filter(|_| options.keep_clips).map_or(Ok(Vec::new()), own_clips)?;
            let clips: Vec<Named> =
                own.iter().map(|(name, clip)| (&**name, clip)).chain([(&*gltf.name, clip)]).collect();
            fbx::write(&dressed(clip, character), &clips, None, out)
        }
        (_, Some(character)) => glb::write_into(character, clip, &gltf, out),
        (_, None) => glb::write_new(clip, &posewright_render::mannequin_for(clip), &gltf, out),
    };
    written.map_err(|error| Error::new(ErrorKind::Output, error))
}

/// `character`, or the mannequin in the place of one that has no skin.
fn dressed(clip: &Clip, character: Option<&Character>) -> Character {
    let skinned = character.filter(|character| !character.is_bare()).cloned();
    skinned.unwrap_or_else(|| Character::new(clip.skeleton().clone(), posewright_render::mannequin_for(clip)))
}

/// Each clip in the character's file, under its name.
fn own_clips(character: &Character) -> Result<Vec<(String, Clip)>, Error> {
    let read = |(index, name): (usize, &String)| {
        let file = character
            .file()
            .ok_or_else(|| Error::usage("the character's own clips are read from its file, and it has none"))?;
        let mut options = ReadOptions::default();
        (options.clip, options.unit) = (Some((index + 1).to_string()), Some(character.file_space().metres_per_unit));
        Ok((name.clone(), crate::input::load_clip(file, &options)?))
    };
    character.clip_names().iter().enumerate().map(read).collect()
}

/// Named clips on one character, for a game.
#[derive(Debug, Clone)]
pub struct ClipSet {
    /// The character, with its root bone.
    pub character: Character,
    /// Each clip's name, and the clip.
    pub clips: Vec<(String, Clip)>,
    /// Keys are dropped as long as no joint moves by more than this, in metres.
    pub tolerance: Option<f32>,
}

/// Writes a set as `.glb`, `.gltf` or `.fbx`, or as `.vrm` if it is on an avatar.
pub(crate) fn save_set(set: &ClipSet, path: &Path) -> Result<(), Error> {
    let clips: Vec<Named> = set.clips.iter().map(|(name, clip)| (&**name, clip)).collect();
    let (format, character, mut gltf) =
        (motion_format(path)?, dressed(clips[0].1, Some(&set.character)), glb::GltfOptions::default());
    check_fit(clips[0].1, format).map_err(|error| error.in_file(path))?;
    (gltf.binary, gltf.tolerance) = (format != Format::Gltf, set.tolerance);
    match format {
        Format::Fbx => write_whole(path, |out| fbx::write(&character, &clips, set.tolerance, out)),
        _ if holds_many_clips(path) => write_whole(path, |out| glb::write_set(&character, &clips, &gltf, out)),
        _ => Err(Error::usage(format!("{format} holds one clip; write a set as .glb, .gltf or .fbx")).in_file(path)),
    }
}

fn check_fit(clip: &Clip, format: Format) -> Result<(), Error> {
    match format {
        Format::Vrm if clip.character().is_some_and(Character::is_vrm) => Ok(()),
        Format::Vrm => {
            Err(Error::new(ErrorKind::Usage, "only a VRM avatar can be written as .vrm; write .vrma or .glb"))
        }
        Format::Vrma if clip.skeleton().humanoid().get(posewright_core::Landmark::Hips).is_none() => {
            Err(Error::new(ErrorKind::NoBody, "VRMA holds humanoid motion only, and this is none; write .glb"))
        }
        _ if format.can_write() => Ok(()),
        _ => Err(Error::new(ErrorKind::Usage, format!("{format} files cannot be written"))),
    }
}

fn motion_format(path: &Path) -> Result<Format, Error> {
    let extension = OutputKind::Motion.extension_of(path)?;
    Ok(Format::ALL.iter().copied().find(|format| format.extension() == extension).unwrap_or(Format::Bvh))
}

/// Writes a clip as [`save_clip`] does, or a take's points, as they are, to `.csv` or `.trc`.
pub fn save(motion: &Motion, path: impl AsRef<Path>) -> Result<(), Error> {
    match motion {
        Motion::Clip(clip) => save_clip(clip, path),
        Motion::Take(take) => save_take(take, path.as_ref()),
    }
}

fn save_take(take: &Take, path: &Path) -> Result<(), Error> {
    let format = motion_format(path)?;
    check_take_fit(take, format).map_err(|error| error.in_file(path))?;
    write_whole(path, |out| write_take(take, format, out))
}

fn check_take_fit(take: &Take, format: Format) -> Result<(), Error> {
    match format {
        Format::Trc if take.measure().is_pictured() => {
            Err(Error::usage("TRC needs a unit of length, and these points are shares of a picture; write .csv"))
        }
        Format::Csv | Format::Json | Format::Trc => Ok(()),
        _ => Err(Error::usage("points have no skeleton; solve them first, or write .csv or .trc")),
    }
}

/// Writes a take's points as they are. Only JSON holds its face too.
pub fn write_take(take: &Take, format: Format, out: &mut dyn Write) -> Result<(), Error> {
    check_take_fit(take, format)?;
    let write = match format {
        Format::Json => posewright_formats::write_json,
        Format::Trc => trc::write,
        _ => points::write,
    };
    write(take, out).map_err(Error::output)
}

/// Writes a repaired clip as [`save_clip`] does. After live repair, a `.csv` holds what a live consumer saw.
pub fn save_repaired(repaired: &Repaired, path: impl AsRef<Path>) -> Result<(), Error> {
    save_repaired_with(repaired, path, &SaveOptions::default())
}

/// As [`save_repaired`], with options.
pub fn save_repaired_with(repaired: &Repaired, path: impl AsRef<Path>, options: &SaveOptions) -> Result<(), Error> {
    match (&repaired.streamed, motion_format(path.as_ref())?) {
        (Some(take), Format::Csv) => save_take(take, path.as_ref()),
        _ => save_clip_with(&repaired.clip, path, options),
    }
}

/// Writes a report as one self-contained `.html` page, or as `.json`.
pub fn save_report(report: &Report, title: &str, path: impl AsRef<Path>) -> Result<(), Error> {
    let path = path.as_ref();
    match OutputKind::Report.extension_of(path)? {
        "html" => write_whole(path, |out| posewright_render::report_html(report, title, out)),
        _ => write_whole(path, |out| posewright_render::report_json(report, title, out)),
    }
}
