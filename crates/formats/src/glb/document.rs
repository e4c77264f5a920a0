//! A glTF document with its one buffer. Everything is appended, so the indices already in it stay valid.

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use glam::Vec3;
use serde_json::{Value, json};

use crate::gltf::{Component, element_type, push};

/// What a graphics card uses a buffer view for, by OpenGL's numbers.
#[derive(Debug, Clone, Copy)]
pub(super) enum BufferTarget {
    Vertices = 34962,
    Indices = 34963,
}

/// Chunks and buffer views start on multiples of this many bytes.
pub(super) const ALIGNMENT: usize = 4;

pub(crate) struct GltfBuilder {
    /// An object. The first of its `buffers` is an object that stands for `buffer`.
    pub json: Value,
    pub(super) buffer: Vec<u8>,
    /// Whole chunks that follow the buffer in a binary file.
    pub(super) other_chunks: Vec<u8>,
}

impl GltfBuilder {
    pub(super) fn new() -> Self {
        let generator = concat!("Posewright ", env!("CARGO_PKG_VERSION"));
        let json = json!({ "asset": { "version": "2.0", "generator": generator }, "buffers": [{}] });
        Self { json, buffer: Vec::new(), other_chunks: Vec::new() }
    }

    /// Appends `item` to a top-level list, such as `nodes`, and returns its index.
    pub(super) fn add(&mut self, list: &str, item: Value) -> usize {
        push(&mut self.json, list, item)
    }

    pub(super) fn add_view(&mut self, bytes: &[u8], target: Option<BufferTarget>) -> usize {
        let start = self.buffer.len().next_multiple_of(ALIGNMENT);
        self.buffer.resize(start, 0);
        self.buffer.extend_from_slice(bytes);
        let mut view = json!({ "buffer": 0, "byteOffset": start, "byteLength": bytes.len() });
        if let Some(target) = target {
            view["target"] = json!(target as u32);
        }
        self.add("bufferViews", view)
    }

    /// Adds an accessor with `width` numbers to an element, in a view of its own. The `bytes` are little-endian.
    pub(super) fn add_accessor(
        &mut self,
        width: usize,
        kind: Component,
        bytes: &[u8],
        target: Option<BufferTarget>,
    ) -> usize {
        let view = self.add_view(bytes, target);
        let count = bytes.len() / kind.size() / width;
        let accessor =
            json!({ "bufferView": view, "componentType": kind.code(), "count": count, "type": element_type(width) });
        self.add("accessors", accessor)
    }

    pub(super) fn add_floats(&mut self, width: usize, values: &[f32], target: Option<BufferTarget>) -> usize {
        let bytes: Vec<u8> = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        self.add_accessor(width, Component::F32, &bytes, target)
    }

    /// Adds the values of a channel that drives this `path` of a node.
    pub(super) fn add_keys(&mut self, path: &str, values: &[f32]) -> usize {
        let width = match path {
            "weights" => 1,
            "rotation" => 4,
            _ => 3,
        };
        self.add_floats(width, values, None)
    }

    /// Adds vertex positions, or a morph target's offsets, with their range.
    pub(super) fn add_positions(&mut self, positions: &[Vec3]) -> usize {
        let numbers: Vec<f32> = positions.iter().flat_map(Vec3::to_array).collect();
        let accessor = self.add_floats(3, &numbers, Some(BufferTarget::Vertices));
        let min = positions.iter().copied().fold(Vec3::INFINITY, Vec3::min);
        let max = positions.iter().copied().fold(Vec3::NEG_INFINITY, Vec3::max);
        self.set_bounds(accessor, &min.to_array(), &max.to_array());
        accessor
    }

    /// States an accessor's range, as key times and vertex positions must.
    pub(super) fn set_bounds(&mut self, accessor: usize, min: &[f32], max: &[f32]) {
        self.json["accessors"][accessor]["min"] = json!(min);
        self.json["accessors"][accessor]["max"] = json!(max);
    }

    /// Adds a node whose translation or rotation follows `values`, at the key times of its one animation, and returns its index.
    pub fn add_control(&mut self, name: &str, path: &str, values: &[f32]) -> usize {
        let node = self.add("nodes", json!({ "name": name }));
        let output = self.add_keys(path, values);
        let animation = &mut self.json["animations"][0];
        let sampler = json!({ "input": animation["samplers"][0]["input"], "output": output });
        add_channel(animation, sampler, node, path);
        push(&mut self.json["scenes"][0], "nodes", node.into());
        node
    }

    /// Writes one file that holds everything, as GLB or as text.
    pub fn write(mut self, binary: bool, out: &mut dyn Write) -> io::Result<()> {
        self.buffer.resize(self.buffer.len().next_multiple_of(ALIGNMENT), 0);
        self.json["buffers"][0]["byteLength"] = self.buffer.len().into();
        if binary { self.write_binary(out) } else { self.write_text(out) }
    }

    fn write_text(mut self, out: &mut dyn Write) -> io::Result<()> {
        let mut uri = String::from("data:application/octet-stream;base64,");
        BASE64_STANDARD.encode_string(self.buffer, &mut uri);
        self.json["buffers"][0]["uri"] = uri.into();
        let mut text = serde_json::to_vec_pretty(&self.json)?;
        text.push(b'\n');
        out.write_all(&text)
    }

    /// A header, the JSON chunk and the binary chunk.
    fn write_binary(self, out: &mut dyn Write) -> io::Result<()> {
        const HEADERS: usize = 12 + 8 + 8;
        const VERSION: u32 = 2;
        let mut text = serde_json::to_vec(&self.json)?;
        text.resize(text.len().next_multiple_of(ALIGNMENT), b' ');
        let total = u32::try_from(HEADERS + text.len() + self.buffer.len() + self.other_chunks.len())
            .map_err(|_| invalid("a GLB holds at most 4 GB; write the clip in shorter parts"))?;

        out.write_all([*b"glTF", VERSION.to_le_bytes(), total.to_le_bytes()].as_flattened())?;
        for (kind, chunk) in [(*b"JSON", &text), (*b"BIN\0", &self.buffer)] {
            out.write_all([(chunk.len() as u32).to_le_bytes(), kind].as_flattened())?;
            out.write_all(chunk)?;
        }
        out.write_all(&self.other_chunks)
    }
}

/// Makes an `animation` drive this `path` of a node.
pub(super) fn add_channel(animation: &mut Value, sampler: Value, node: usize, path: &str) {
    let sampler = push(animation, "samplers", sampler);
    push(animation, "channels", json!({ "sampler": sampler, "target": { "node": node, "path": path } }));
}

pub(crate) fn invalid(cause: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, cause.into())
}
