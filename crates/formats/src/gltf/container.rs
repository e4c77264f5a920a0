//! The JSON of a glTF file, in its binary container or bare.

use posewright_core::Note;
use serde_json::Value;

use crate::{FormatError, Result};

const FILE_HEADER: usize = 12;
const CHUNK_HEADER: usize = 8;
/// Extensions that start so change only how things look, or are understood.
const HARMLESS: [&str; 11] = [
    "EXT_meshopt_",
    "KHR_meshopt_",
    "KHR_materials_",
    "KHR_texture_",
    "EXT_texture_",
    "KHR_lights_",
    "KHR_mesh_quantization",
    "KHR_animation_pointer",
    "KHR_xmp",
    "MSFT_texture_",
    "VRM",
];

/// What a binary file holds beside its document.
#[derive(Default)]
pub(super) struct Chunks<'a> {
    pub binary: Option<&'a [u8]>,
    /// Those of an extension's own, with their headers.
    pub others: Vec<u8>,
}

/// The document, and what lies beside it. The bytes decide between the two forms, whatever the name.
pub(super) fn open(bytes: &[u8]) -> Result<(Value, Chunks<'_>)> {
    let (text, chunks) = if bytes.starts_with(b"glTF") { chunks(bytes)? } else { (bytes, Chunks::default()) };
    let (text, _) = crate::text::decode(text);
    // Some exporters pad the text with zeros in place of spaces.
    let text = text.trim_end_matches('\0').as_bytes();
    if !text.trim_ascii_start().starts_with(b"{") {
        return Err(not_gltf(if bytes.is_empty() { "the file is empty" } else { "this is not a glTF file" }));
    }
    let json: Value = serde_json::from_slice(text).map_err(|error| match error.is_eof() {
        true => FormatError::cut_short("the glTF document ends early"),
        false => damaged(format!("the glTF document is not valid JSON: {error}")),
    })?;
    match json["asset"]["version"].as_str() {
        Some(version) if version.split('.').next() == Some("2") => Ok((json, chunks)),
        Some(version) => Err(other_version(version)),
        None => Err(not_gltf("this JSON has no `asset.version`, so it is not glTF")),
    }
}

fn chunks(bytes: &[u8]) -> Result<(&[u8], Chunks<'_>)> {
    let word = |at: usize| {
        let word = bytes.get(at..).and_then(|rest| rest.first_chunk());
        word.map(|&word| u32::from_le_bytes(word) as usize).ok_or_else(|| FormatError::cut_short("a header is missing"))
    };
    let (version, length) = (word(4)?, word(8)?);
    if version != 2 {
        return Err(other_version(&version.to_string()));
    }
    if length > bytes.len() {
        return Err(FormatError::cut_short(format!("the file has {} of the {length} bytes it declares", bytes.len())));
    }
    let (mut at, mut text, mut chunks) = (FILE_HEADER, None, Chunks::default());
    while at + CHUNK_HEADER <= length {
        let chunk = bytes[at + CHUNK_HEADER..].get(..word(at)?);
        let chunk = chunk.ok_or_else(|| FormatError::cut_short("a chunk runs past the end of the file"))?;
        match &bytes[at + 4..at + CHUNK_HEADER] {
            b"JSON" => text = text.or(Some(chunk)),
            b"BIN\0" => chunks.binary = chunks.binary.or(Some(chunk)),
            _ => chunks.others.extend(&bytes[at..][..CHUNK_HEADER + chunk.len()]),
        }
        at += CHUNK_HEADER + chunk.len();
    }
    Ok((text.ok_or_else(|| damaged("the file has no JSON chunk"))?, chunks))
}

/// Warns of each extension that the file requires and that could change what is read.
pub(super) fn note_extensions(json: &Value, notes: &mut Vec<Note>) {
    for name in list(&json["extensionsRequired"]).iter().filter_map(Value::as_str) {
        if name.contains("draco") {
            notes.push(Note::warning(format!("meshes compressed with {name} are left out of previews")));
        } else if !HARMLESS.iter().any(|start| name.starts_with(start)) {
            notes.push(Note::warning(format!("the file requires the extension {name}, and is read without it")));
        }
    }
}

/// The items of an array. Anything else has none.
pub(crate) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Appends `item` to the list `owner[key]`, which is made if there is none, and returns its index.
pub(crate) fn push(owner: &mut Value, key: &str, item: Value) -> usize {
    if let Value::Array(items) = &mut owner[key] {
        items.push(item);
        return items.len() - 1;
    }
    owner[key] = Value::Array(vec![item]);
    0
}

/// An index, a count or a length.
pub(crate) fn whole(value: &Value) -> Option<usize> {
    let written_as_float = || value.as_f64().filter(|number| number.fract() == 0.0 && *number >= 0.0);
    value.as_u64().or_else(|| written_as_float().map(|number| number as u64))?.try_into().ok()
}

/// An array of exactly `N` finite numbers.
pub(super) fn numbers<const N: usize>(value: &Value) -> Option<[f32; N]> {
    let finite = |item: &Value| Some(item.as_f64()? as f32).filter(|number| number.is_finite());
    list(value).iter().map(finite).collect::<Option<Vec<f32>>>()?.try_into().ok()
}

/// The item of `owner[key]` that `reference` points to, with its index.
pub(super) fn item<'a>(owner: &'a Value, key: &str, reference: &Value) -> Result<(usize, &'a Value)> {
    let items = list(&owner[key]);
    let found = whole(reference).and_then(|index| Some((index, items.get(index)?)));
    found.ok_or_else(|| damaged(format!("`{key}[{reference}]` is referred to, and there are {} {key}", items.len())))
}

/// An item's name, if it has one that is not blank.
pub(super) fn name_of(item: &Value) -> Option<&str> {
    item["name"].as_str().filter(|name| !name.trim().is_empty())
}

pub(super) fn damaged(cause: impl Into<String>) -> FormatError {
    FormatError::malformed(cause, "export it again; Khronos's glTF validator lists its faults")
}

fn not_gltf(cause: &str) -> FormatError {
    FormatError::malformed(cause, "check that the file was exported or downloaded whole")
}

fn other_version(version: &str) -> FormatError {
    FormatError::malformed(format!("this is glTF {version}"), "export it as glTF 2.0")
}
