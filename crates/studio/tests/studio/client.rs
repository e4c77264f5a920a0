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

    /// Posts to one of a document's routes.
    pub fn post(&self, id: &str, route: &str, body: &Value) -> Reply {
        self.send("POST", &format!("/api/v1/documents/{id}/{route}"), body.to_string().as_bytes())
    }

    pub fn upload(&self, files: &[(&str, &[u8])], options: Value) -> Reply {
        let listed: Value = files.iter().map(|(name, bytes)| json!({ "name": name, "size": bytes.len() })).collect();
        let header = json!({ "files": listed, "options": options }).to_string();
        let mut body = [&(header.len() as u32).to_le_bytes()[..], header.as_bytes()].concat();
        files.iter().for_each(|file| body.extend(file.1));
        self.send("POST", "/api/v1/files", &body)
    }

    /// Uploads one file, and gives the id of the first of its `documents` or `characters`.
    pub fn add(&self, name: &str, bytes: &[u8], kind: &str) -> String {
        self.upload(&[(name, bytes)], json!({})).json()[kind][0]["id"].as_str().unwrap().to_owned()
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
        let message = &serde_json::from_str::<Value>(&text).unwrap()["error"];
        assert!(message.as_str().unwrap().contains(words), "{message}");
    }
}
