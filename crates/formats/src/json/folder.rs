//! A folder with a JSON file for each frame, as OpenPose, EasyMocap and many scripts write.

use std::path::{Path, PathBuf};

use posewright_core::{limits, sort};

use super::document::JsonDocument;
use super::read::parse;
use crate::{
    Format, FormatError, FormatErrorKind, Loaded, ReadOptions, Result, check_limit, contents, recording, text,
};

/// So many files, from all over the folder, are opened to tell frames from takes.
const SAMPLED: usize = 5;
/// No frame has more bytes than this: ten people with faces and hands take a tenth of it.
const LARGEST_FRAME: u64 = 4 << 20;

/// The number in a name such as `dance_000012_keypoints.json`, and what stands around it.
fn numbered(path: &Path) -> Option<(u64, [&str; 2])> {
    let name = path.file_stem()?.to_str()?;
    let end = name.rfind(|char: char| char.is_ascii_digit())? + 1;
    let before = name[..end].trim_end_matches(|char: char| char.is_ascii_digit());
    Some((name[before.len()..end].parse().ok()?, [before, &name[end..]]))
}

/// Each frame's number and file, in order, if the only motion files in `folder` are one numbered series of frames.
pub(crate) fn frames(folder: &Path) -> Option<Vec<(u64, PathBuf)>> {
    let shown = folder.read_dir().ok()?.flatten().filter(|it| !it.file_name().as_encoded_bytes().starts_with(b"."));
    let is_motion = |path: &PathBuf| path.is_dir() || Format::of_path(path).is_some_and(|it| it != Format::Csv);
    let files: Vec<PathBuf> = shown.map(|entry| entry.path()).filter(is_motion).collect();
    let pattern = numbered(files.get(1)?)?.1;
    let frame = |file: &PathBuf| {
        let (number, _) = numbered(file).filter(|it| it.1 == pattern && Format::of_path(file) == Some(Format::Json))?;
        Some((number, file.clone()))
    };
    let mut frames: Vec<(u64, PathBuf)> = files.iter().map(frame).collect::<Option<_>>()?;
    sort::by(&mut frames, Ord::cmp);
    let mut has_pose = false;
    for (_, file) in frames.iter().step_by(frames.len().div_ceil(SAMPLED)) {
        let bytes = file.metadata().ok().filter(|it| it.len() <= LARGEST_FRAME).and_then(|_| contents(file).ok())?;
        let text = text::decode(&bytes).0;
        if JsonDocument::open(text.as_bytes()).is_ok_and(|document| document.is_series()) {
            return None;
        }
        has_pose |= JsonDocument::open(format!("[{text},{text}]").as_bytes()).is_ok();
    }
    has_pose.then_some(frames)
}

/// Whether `path` is a folder that holds one take, with a file for each frame.
pub fn is_folder_of_frames(path: &Path) -> bool {
    frames(path).is_some()
}

pub(crate) fn read(folder: &Path, options: &ReadOptions) -> Result<Loaded> {
    options.check()?;
    let frames = frames(folder).ok_or_else(|| {
        let remedy = "give a motion file, or a folder with a numbered .json for each frame";
        FormatError::new(FormatErrorKind::Unsupported, "this is a folder", remedy)
    })?;
    crate::joints::check_size(1, frames.len())?;
    // As one object with a line for each frame, a missing frame keeps its time and a fault's line gives its file.
    let mut joined = String::new();
    let name = |frame: usize| format!("in {}, ", frames[frame].1.file_name().unwrap_or_default().display());
    for (index, (number, file)) in frames.iter().enumerate() {
        let bytes = contents(file).map_err(|error| error.within(&name(index)))?;
        let text = text::decode(&bytes).0.replace(['\n', '\r'], " ");
        let is_cut = super::syntax::is_cut(text.as_bytes(), 0).map_err(|error| error.within(&name(index)))?;
        let text = if is_cut || text.trim().is_empty() { "null" } else { &text };
        joined += &format!("{}\"{number}\":{text}\n", if index == 0 { '{' } else { ',' });
        check_limit("bytes", joined.len(), limits::FILE_BYTES as usize)?;
    }
    let in_its_file = |error: FormatError| match error.line() {
        Some(line) => error.within(&name(line.min(frames.len()) - 1)),
        None => error,
    };
    let recording = parse((joined + "}").as_bytes(), options).map_err(in_its_file)?.recording;
    recording::interpret(recording, Format::Json, options)
}
