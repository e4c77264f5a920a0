//! Numbers in bulk: a little-endian `u32`, that many bytes of JSON, and then raw bytes.

use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use crate::problem::Problem;

/// A typed array in a browser must start at a multiple of its item's size.
const ALIGNMENT: usize = 4;

/// A header and its arrays, which the header lists under `arrays`.
pub struct Packet {
    header: Value,
    arrays: Vec<Value>,
    data: Vec<u8>,
}

impl Packet {
    pub fn new(header: impl serde::Serialize) -> Self {
        Self { header: json!(header), arrays: Vec::new(), data: Vec::new() }
    }

    pub fn floats(self, name: &str, values: impl IntoIterator<Item = f32>) -> Self {
        self.array(
            name,
            "f32",
            size_of::<f32>(),
            Vec::from_iter(values.into_iter().map(f32::to_le_bytes)).as_flattened(),
        )
    }

    pub fn bytes(self, name: &str, values: impl IntoIterator<Item = u8>) -> Self {
        self.array(name, "u8", 1, &Vec::from_iter(values))
    }

    fn array(mut self, name: &str, kind: &str, size: usize, bytes: &[u8]) -> Self {
        let offset = self.data.len().next_multiple_of(ALIGNMENT);
        self.data.resize(offset, 0);
        self.data.extend_from_slice(bytes);
        let length = (self.data.len() - offset) / size;
        self.arrays.push(json!({ "name": name, "type": kind, "offset": offset, "length": length }));
        self
    }
}

impl IntoResponse for Packet {
    fn into_response(mut self) -> Response {
        self.header["arrays"] = self.arrays.into();
        let mut text = self.header.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(ALIGNMENT), b' ');
        let body = [&(text.len() as u32).to_le_bytes()[..], &text, &self.data].concat();
        ([(header::CONTENT_TYPE, "application/octet-stream")], body).into_response()
    }
}

/// The JSON of a packet, and what follows it.
pub fn split(packet: &[u8]) -> Result<(&[u8], &[u8]), Problem> {
    let parts = packet.split_first_chunk();
    let parts = parts.and_then(|(length, rest)| rest.split_at_checked(u32::from_le_bytes(*length) as usize));
    parts.ok_or_else(|| Problem::malformed("the upload is cut short, or has no list of its files"))
}
