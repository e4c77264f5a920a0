//! What the page does, over a plain socket.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

/// A client of the studio at one address.
pub struct Client {
    pub host: String,
}

pub struct Reply {
    pub status: u16,
    pub head: String,
    pub body: Vec<u8>,
}

impl Client {
    pub fn at(url: &str) -> Self {
        Self { host: url.trim().trim_start_matches("http://").trim_end_matches('/').to_owned() }
    }

    /// Sends a request's first line and headers as they are.
    pub fn raw(&self, head: &str, body: &[u8]) -> Reply {
        let (mut stream, mut bytes) = (TcpStream::connect(&self.host).unwrap(), Vec::new());
        stream.write_all(&[head.as_bytes(), b"\r\nConnection: close\r\n\r\n", body].concat()).unwrap();
        stream.read_to_end(&mut bytes).unwrap();
        let end = bytes.windows(4).position(|four| four == b"\r\n\r\n").unwrap();
        let head = String::from_utf8(bytes[..end].to_vec()).unwrap();
        Reply { status: head[9..12].parse().unwrap(), head, body: bytes.split_off(end + 4) }
    }

    pub fn send(&self, method: &str, path: &str, body: &[u8]) -> Reply {
        self.raw(&format!("{method} {path} HTTP/1.1\r\nHost: {}\r\nContent-Length: {}", self.host, body.len()), body)
    }

    pub fn get(&self, path: &str) -> Reply {
        self.send("GET", path, b"")
    }

    pub fn session(&self) -> Value {
        self.get("/api/v1/session").json()
    }

    /// The take of the clip with this name.
    #[track_caller]
    pub fn take(&self, clip: &str) -> Value {
        self.session()["documents"].as_array().unwrap().iter().find(|take| take["clip"] == clip).unwrap().clone()
    }

    pub fn post_to(&self, take: &Value, route: &str, body: &Value) -> Reply {
        let id = take["id"].as_str().unwrap();
        self.send("POST", &format!("/api/v1/takes/{id}/{route}"), body.to_string().as_bytes())
    }

    pub fn post(&self, clip: &str, route: &str, body: &Value) -> Reply {
        self.post_to(&self.take(clip), route, body)
    }

    pub fn save(&self, clip: &str, steps: &Value) -> Reply {
        self.post(clip, "steps", &json!({ "revision": self.take(clip)["revision"], "steps": steps }))
    }

    pub fn export(&self, clip: &str, extension: &str) -> Reply {
        self.get(&format!("/api/v1/export/{clip}.{extension}"))
    }

    pub fn export_as_seen(&self, take: &Value) -> Reply {
        let [clip, id, revision, inputs] = ["clip", "id", "revision", "inputs"].map(|key| take[key].as_str().unwrap());
        self.export(clip, &format!("bvh?version={id}-{revision}-{inputs}"))
    }

    pub fn upload(&self, files: &[(&str, &[u8])], read: Value) -> Reply {
        let listed: Value = files.iter().map(|(name, bytes)| json!([name, bytes.len()])).collect();
        let header = json!({ "files": listed, "read": read }).to_string();
        let mut body = [&(header.len() as u32).to_le_bytes()[..], header.as_bytes()].concat();
        files.iter().for_each(|file| body.extend(file.1));
        self.send("POST", "/api/v1/files", &body)
    }

    /// Uploads one file, and gives the name of its clip, or else of its character.
    pub fn add(&self, name: &str, bytes: &[u8]) -> String {
        let added = self.upload(&[(name, bytes)], json!({})).json();
        added["clips"][0].as_str().or(added["characters"][0].as_str()).expect(name).to_owned()
    }
}

impl Reply {
    /// The body of a success.
    #[track_caller]
    pub fn bytes(self) -> Vec<u8> {
        assert!(self.status < 300, "{}: {}", self.status, String::from_utf8_lossy(&self.body));
        self.body
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_slice(&self.bytes()).unwrap()
    }

    /// Checks that it is a refusal whose message has these words.
    #[track_caller]
    pub fn refused(self, status: u16, words: &str) {
        let text = String::from_utf8_lossy(&self.body);
        assert_eq!(self.status, status, "{text}");
        assert!(self.head.contains("application/json"), "{}", self.head);
        let message = &serde_json::from_str::<Value>(&text).unwrap()["text"];
        assert!(message.as_str().unwrap().contains(words), "{message}");
    }
}
