//! A glTF document with its one buffer. Everything is appended, so the indices already in it stay valid.

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use glam::Vec3;
use serde_json::{Value, json};

/// What one element of an accessor is.
#[derive(Debug, Clone, Copy)]
pub(super) enum Shape {
    Scalar,
    Vec2,
    Vec3,
    Vec4,
    Mat4,
}

impl Shape {
    fn name_and_width(self) -> (&'static str, usize) {
        [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)][self as usize]
    }
}

/// What a graphics card uses a buffer view for, by OpenGL's numbers.
#[derive(Debug, Clone, Copy)]
pub(super) enum Target {
    Vertices = 34962,
    Indices = 34963,
}

/// The type of an accessor's numbers, by OpenGL's numbers.
#[derive(Debug, Clone, Copy)]
pub(super) enum Component {
    U16 = 5123,
    U32 = 5125,
    F32 = 5126,
}

/// Chunks and buffer views start on multiples of this many bytes.
pub(super) const ALIGNMENT: usize = 4;

pub(crate) struct Document {
    /// An object.
    pub json: Value,
    buffer: Vec<u8>,
    /// Whole chunks that follow the buffer in a binary file.
    other_chunks: Vec<u8>,
}

impl Document {
    pub(super) fn new() -> Self {
        let generator = concat!("Posewright ", env!("CARGO_PKG_VERSION"));
        Self {
            json: json!({ "asset": { "version": "2.0", "generator": generator }, "buffers": [{}] }),
            buffer: Vec::new(),
            other_chunks: Vec::new(),
        }
    }

    /// `json` is an object, and the first of its `buffers` an object that stands for `buffer`.
    pub(super) fn from_parts(json: Value, buffer: Vec<u8>, other_chunks: Vec<u8>) -> Self {
        Self { json, buffer, other_chunks }
    }

    /// Appends `item` to a top-level list, such as `nodes`, and returns its index.
    pub(super) fn add(&mut self, list: &str, item: Value) -> usize {
        if let Value::Array(items) = &mut self.json[list] {
            items.push(item);
            return items.len() - 1;
        }
        self.json[list] = Value::Array(vec![item]);
        0
    }

    /// Adds a buffer view of what `fill` appends to the buffer.
    pub(super) fn add_view(&mut self, target: Option<Target>, fill: impl FnOnce(&mut Vec<u8>)) -> usize {
        let start = self.buffer.len().next_multiple_of(ALIGNMENT);
        self.buffer.resize(start, 0);
        fill(&mut self.buffer);
        let mut view = json!({ "buffer": 0, "byteOffset": start, "byteLength": self.buffer.len() - start });
        if let Some(target) = target {
            view["target"] = json!(target as u32);
        }
        self.add("bufferViews", view)
    }

    /// Adds an accessor, in a view of its own, of numbers given as their little-endian bytes.
    pub(super) fn add_accessor<const BYTES: usize>(
        &mut self,
        shape: Shape,
        component: Component,
        numbers: impl IntoIterator<Item = [u8; BYTES]>,
        target: Option<Target>,
    ) -> usize {
        let ((name, width), mut count) = (shape.name_and_width(), 0);
        let view = self.add_view(target, |buffer| {
            numbers.into_iter().for_each(|number| {
                buffer.extend_from_slice(&number);
                count += 1;
            });
        });
        let accessor =
            json!({ "bufferView": view, "componentType": component as u32, "count": count / width, "type": name });
        self.add("accessors", accessor)
    }

    pub(super) fn add_floats(
        &mut self,
        shape: Shape,
        values: impl IntoIterator<Item = f32>,
        target: Option<Target>,
    ) -> usize {
        self.add_accessor(shape, Component::F32, values.into_iter().map(f32::to_le_bytes), target)
    }

    /// Adds vertex positions, or a morph target's offsets, with their range.
    pub(super) fn add_positions(&mut self, positions: &[Vec3]) -> usize {
        let accessor = self.add_floats(Shape::Vec3, positions.iter().flat_map(Vec3::to_array), Some(Target::Vertices));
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
    pub fn add_control(&mut self, name: &str, path: &str, values: impl Iterator<Item = f32>) -> usize {
        let node = self.add("nodes", json!({ "name": name }));
        let output = self.add_floats(if path == "rotation" { Shape::Vec4 } else { Shape::Vec3 }, values, None);
        let sampler = json!({ "input": self.json["animations"][0]["samplers"][0]["input"], "output": output });
        let mut append = |pointer: &str, item: Value| {
            let items = self.json.pointer_mut(pointer).and_then(Value::as_array_mut);
            items.map(|items| {
                items.push(item);
                items.len() - 1
            })
        };
        let sampler = append("/animations/0/samplers", sampler);
        append("/animations/0/channels", json!({ "sampler": sampler, "target": { "node": node, "path": path } }));
        append("/scenes/0/nodes", node.into());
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

pub(crate) fn invalid(cause: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, cause.into())
}
