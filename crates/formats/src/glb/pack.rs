//! Gathering a character's buffers and images into one buffer.

use std::io;
use std::ops::Range;

use posewright_core::sort;
use serde_json::{Value, json};

use super::document::{ALIGNMENT, GltfBuilder};
use super::invalid;
use crate::gltf::packed::EXTENSIONS as COMPRESSIONS;
use crate::gltf::{GltfDocument, list, whole};

/// A stretch of one of the source's buffers, and the JSON pointer of the object that names it.
struct BufferRange {
    buffer: usize,
    bytes: Range<usize>,
    pointer: String,
}

/// Makes a document of `json`, which is the source's own less some buffer views. Bytes in no view are left behind.
pub(super) fn document(mut json: Value, source: &GltfDocument) -> io::Result<GltfBuilder> {
    let mut spans = spans(&json);
    sort::by_key(&mut spans, |span| (span.buffer, span.bytes.start));

    let stated = list(&source.json["buffers"]);
    let is_placeholder = |buffer: usize| source.buffers.get(buffer).is_some_and(Vec::is_empty) && buffer < stated.len();
    let mut buffers = vec![json!({})];
    if let Some(Value::Object(first)) = stated.first().filter(|_| !is_placeholder(0)) {
        let labels = first.iter().filter(|(key, _)| !["uri", "byteLength"].contains(&key.as_str()));
        labels.for_each(|(key, label)| buffers[0][key] = label.clone());
    }
    let mut packed = Vec::new();
    for spans in spans.chunk_by(|one, other| one.buffer == other.buffer) {
        let buffer = spans[0].buffer;
        if is_placeholder(buffer) {
            spans.iter().for_each(|span| relocate(&mut json, span, buffers.len(), span.bytes.start));
            buffers.push(stated[buffer].clone());
        } else {
            copy(spans, source.buffers.get(buffer).map_or(&[], Vec::as_slice), &mut packed, &mut json)?;
        }
    }
    json["buffers"] = Value::Array(buffers);

    let mut document = GltfBuilder { json, buffer: packed, other_chunks: source.other_chunks.clone() };
    for (image, bytes) in source.images.iter().enumerate() {
        if let Some(bytes) = bytes.as_ref().filter(|bytes| !bytes.is_empty()) {
            embed_image(&mut document, image, bytes);
        }
    }
    Ok(document)
}

fn spans(json: &Value) -> Vec<BufferRange> {
    let span = |pointer: String| {
        let named = json.pointer(&pointer)?;
        let start = whole(&named["byteOffset"]).unwrap_or(0);
        let bytes = start..start.saturating_add(whole(&named["byteLength"])?);
        Some(BufferRange { buffer: whole(&named["buffer"])?, bytes, pointer })
    };
    let pointers = (0..list(&json["bufferViews"]).len()).flat_map(|view| {
        let compressed = COMPRESSIONS.map(|name| format!("/bufferViews/{view}/extensions/{name}"));
        compressed.into_iter().chain([format!("/bufferViews/{view}")])
    });
    pointers.filter_map(span).collect()
}

/// Appends the sorted `spans` of `bytes` to `packed`. Those that overlap go on sharing their bytes.
fn copy(spans: &[BufferRange], bytes: &[u8], packed: &mut Vec<u8>, json: &mut Value) -> io::Result<()> {
    // `packed` ends with the source's bytes up to here.
    let mut copied = 0;
    for span in spans {
        let Range { start, end } = span.bytes;
        if end > bytes.len() {
            let cause = format!("the character's `{}` runs past its buffer; export it again", span.pointer);
            return Err(invalid(cause));
        }
        if start >= copied {
            // Each byte keeps its alignment.
            packed.resize(packed.len().next_multiple_of(ALIGNMENT) + start % ALIGNMENT, 0);
            copied = start;
        }
        relocate(json, span, 0, packed.len() - (copied - start));
        packed.extend_from_slice(&bytes[copied..end.max(copied)]);
        copied = end.max(copied);
    }
    Ok(())
}

fn relocate(json: &mut Value, span: &BufferRange, buffer: usize, offset: usize) {
    if let Some(named) = json.pointer_mut(&span.pointer) {
        (named["buffer"], named["byteOffset"]) = (buffer.into(), offset.into());
    }
}

fn embed_image(document: &mut GltfBuilder, image: usize, bytes: &[u8]) {
    let view = document.add_view(bytes, None);
    let Some(image) = document.json["images"].get_mut(image).and_then(Value::as_object_mut) else { return };
    image.shift_remove("uri");
    image.insert("bufferView".into(), view.into());
    if let Some(kind) = media_type(bytes) {
        image.insert("mimeType".into(), kind.into());
    }
    image.entry("mimeType").or_insert("application/octet-stream".into());
}

fn media_type(bytes: &[u8]) -> Option<&'static str> {
    const SIGNATURES: [(usize, &[u8], &str); 6] = [
        (0, b"\x89PNG", "image/png"),
        (0, b"\xFF\xD8\xFF", "image/jpeg"),
        (8, b"WEBP", "image/webp"),
        (0, b"\xABKTX 20", "image/ktx2"),
        (4, b"ftypavif", "image/avif"),
        (0, b"DDS ", "image/vnd-ms.dds"),
    ];
    let found = SIGNATURES.iter().find(|(at, mark, _)| bytes.get(*at..).is_some_and(|rest| rest.starts_with(mark)));
    found.map(|&(_, _, kind)| kind)
}
