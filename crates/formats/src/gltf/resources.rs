//! The buffers and images that a document refers to. Nothing outside its own folder is ever opened.

use std::path::{Component, Path, PathBuf};

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use posewright_core::paths::folder_of;
use posewright_core::{Note, limits};
use serde_json::Value;

use super::container::{damaged, list, whole};
use crate::{FormatError, FormatErrorKind, Result};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);
const SELF_CONTAINED: &str = "keep its files in the same folder or below it, or export one .glb";

/// Fetches what one document refers to.
pub(super) struct Resources<'a> {
    /// The document's own path. One in memory has none.
    path: Option<&'a Path>,

    /// All references together count against the limit on one file.
    bytes_left: u64,
}

impl<'a> Resources<'a> {
    pub fn new(path: Option<&'a Path>) -> Self {
        Self { path, bytes_left: limits::FILE_BYTES }
    }

    /// Each buffer, cut to its length. `binary` is the container's chunk.
    pub fn buffers(&mut self, json: &Value, binary: Option<&[u8]>) -> Result<Vec<Vec<u8>>> {
        let load = |(index, buffer): (usize, &Value)| {
            let length =
                whole(&buffer["byteLength"]).ok_or_else(|| damaged(format!("buffer {index} has no length")))?;
            let mut bytes = match (buffer["uri"].as_str().filter(|uri| !uri.is_empty()), binary) {
                (Some(uri), _) => self.fetch(uri)?,
                (None, Some(binary)) if index == 0 => binary.to_vec(),
                // Compression extensions declare a buffer to unpack into.
                (None, _) if buffer["extensions"].is_object() => return Ok(Vec::new()),
                (None, _) => Vec::new(),
            };
            if bytes.len() < length {
                return Err(FormatError::cut_short(format!(
                    "buffer {index} has {} of its {length} bytes",
                    bytes.len()
                )));
            }
            bytes.truncate(length);
            Ok(bytes)
        };
        list(&json["buffers"]).iter().enumerate().map(load).collect()
    }

    /// Each image that has a `uri`. Motion needs none, so one that cannot be had is only a warning.
    pub fn images(&mut self, json: &Value, notes: &mut Vec<Note>) -> Vec<Option<Vec<u8>>> {
        let load = |image: &Value| {
            let warn =
                |error: FormatError| notes.push(Note::warning(format!("a texture is left out: {}", error.cause())));
            self.fetch(image["uri"].as_str()?).map_err(warn).ok()
        };
        list(&json["images"]).iter().map(load).collect()
    }

    fn fetch(&mut self, uri: &str) -> Result<Vec<u8>> {
        if let Some((scheme, data)) = uri.split_at_checked("data:".len())
            && scheme.eq_ignore_ascii_case("data:")
        {
            return embedded(data);
        }
        let path = self.locate(uri)?;
        let size = path.metadata().map_err(FormatError::unreadable)?.len();
        let too_large = || FormatError::too_large("bytes", limits::FILE_BYTES as usize);
        self.bytes_left = self.bytes_left.checked_sub(size).ok_or_else(too_large)?;
        crate::contents(&path)
    }

    fn locate(&self, uri: &str) -> Result<PathBuf> {
        let refuse = |problem: &str| {
            let cause = format!("the file refers to `{}`, {problem}", uri.escape_debug());
            FormatError::new(FormatErrorKind::Io, cause, SELF_CONTAINED)
        };
        let outside = || refuse("which is outside its folder");
        // The text is judged first, so that the answer says nothing of what exists elsewhere.
        let decoded = within_folder(&String::from_utf8_lossy(&unescape(uri))).ok_or_else(outside)?;
        let own = self.path.ok_or_else(|| refuse("which was not given with it"))?;
        let folder = folder_of(own).canonicalize().map_err(FormatError::unreadable)?;
        // Some exporters do not escape a `%` in a name.
        let mut spellings = [Some(decoded), within_folder(uri)].into_iter().flatten();
        match spellings.find_map(|relative| folder.join(relative).canonicalize().ok()) {
            Some(path) if !path.starts_with(&folder) => Err(outside()),
            Some(path) if path.is_file() => Ok(path),
            _ => Err(refuse("and there is no such file")),
        }
    }
}

/// The files that the document at `path` refers to.
pub(crate) fn side_files(path: &Path) -> Result<Vec<PathBuf>> {
    let (json, resources) = (super::container::open(&crate::contents(path)?)?.0, Resources::new(Some(path)));
    let uris =
        ["buffers", "images"].into_iter().flat_map(|kind| list(&json[kind])).filter_map(|item| item["uri"].as_str());
    Ok(uris.filter(|uri| !uri.starts_with("data:")).filter_map(|uri| resources.locate(uri).ok()).collect())
}

/// The reference as a plain relative path, unless it has a scheme, a drive or a root, or climbs out.
fn within_folder(reference: &str) -> Option<PathBuf> {
    if reference.contains([':', '\0']) {
        return None;
    }
    let mut path = PathBuf::new();
    for part in Path::new(&reference.replace('\\', "/")).components() {
        match part {
            Component::Normal(name) => path.push(name),
            Component::CurDir => {}
            Component::ParentDir if path.pop() => {}
            _ => return None,
        }
    }
    Some(path)
}

fn embedded(data: &str) -> Result<Vec<u8>> {
    let (kind, payload) = data.split_once(',').ok_or_else(|| damaged("a data URI has no data"))?;
    let mut bytes = unescape(payload);
    if !kind.ends_with(";base64") {
        return Ok(bytes);
    }
    bytes.retain(|byte| !byte.is_ascii_whitespace());
    BASE64.decode(bytes).map_err(|_| damaged("a data URI is not valid base64"))
}

fn unescape(text: &str) -> Vec<u8> {
    percent_encoding::percent_decode_str(text).collect()
}
