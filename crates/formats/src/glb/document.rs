//! A glTF document with its one buffer. Everything is appended, so the indices already in it stay valid.

use std::io::{self, Write};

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
const ALIGNMENT: usize = 4;

pub(super) struct Document {
    /// An object.
    pub json: Value,
    buffer: Vec<u8>,
}

impl Document {
    pub fn new() -> Self {
        let generator = concat!("Posewright ", env!("CARGO_PKG_VERSION"));
        Self { json: json!({ "asset": { "version": "2.0", "generator": generator } }), buffer: Vec::new() }
    }

    /// Appends `item` to a top-level list, such as `nodes`, and returns its index.
    pub fn add(&mut self, list: &str, item: Value) -> usize {
        if let Value::Array(items) = &mut self.json[list] {
            items.push(item);
            return items.len() - 1;
        }
        self.json[list] = Value::Array(vec![item]);
        0
    }

    /// Adds a buffer view of what `fill` appends to the buffer.
    pub fn add_view(&mut self, target: Option<Target>, fill: impl FnOnce(&mut Vec<u8>)) -> usize {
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
    pub fn add_accessor<const BYTES: usize>(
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

    pub fn add_floats(&mut self, shape: Shape, values: impl IntoIterator<Item = f32>, target: Option<Target>) -> usize {
        self.add_accessor(shape, Component::F32, values.into_iter().map(f32::to_le_bytes), target)
    }

    /// States an accessor's range, as key times and vertex positions must.
    pub fn set_bounds(&mut self, accessor: usize, min: &[f32], max: &[f32]) {
        self.json["accessors"][accessor]["min"] = json!(min);
        self.json["accessors"][accessor]["max"] = json!(max);
    }

    /// Writes the GLB container: a header, the JSON chunk and the binary chunk.
    pub fn write(mut self, out: &mut dyn Write) -> io::Result<()> {
        const HEADERS: usize = 12 + 8 + 8;
        const VERSION: u32 = 2;
        self.buffer.resize(self.buffer.len().next_multiple_of(ALIGNMENT), 0);
        self.json["buffers"] = json!([{ "byteLength": self.buffer.len() }]);
        let mut text = serde_json::to_vec(&self.json)?;
        text.resize(text.len().next_multiple_of(ALIGNMENT), b' ');
        let total = u32::try_from(HEADERS + text.len() + self.buffer.len())
            .map_err(|_| super::invalid("a GLB holds at most 4 GB; write the clip in shorter parts"))?;

        out.write_all([*b"glTF", VERSION.to_le_bytes(), total.to_le_bytes()].as_flattened())?;
        for (kind, chunk) in [(*b"JSON", &text), (*b"BIN\0", &self.buffer)] {
            out.write_all([(chunk.len() as u32).to_le_bytes(), kind].as_flattened())?;
            out.write_all(chunk)?;
        }
        Ok(())
    }
}
