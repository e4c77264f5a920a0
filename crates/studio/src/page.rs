//! The page's files: embedded by `build.rs`, or in a folder while they are worked on.

use std::path::PathBuf;

use axum::body::Bytes;
use axum::http::header;
use axum::response::{IntoResponse, Response};

use crate::problem::Problem;

/// Names a built page on disk, to serve instead of the embedded one.
const FOLDER_VARIABLE: &str = "POSEWRIGHT_PAGE_DIR";
/// A line for each embedded file: its size, a space and its path.
const INDEX: &str = include_str!(concat!(env!("OUT_DIR"), "/page.index"));
/// Why nothing is embedded.
const ABSENCE: &str = include_str!(concat!(env!("OUT_DIR"), "/page.absence"));
const TYPES: [(&str, &str); 10] = [
    ("html", "text/html; charset=utf-8"),
    ("js", "text/javascript; charset=utf-8"),
    ("css", "text/css; charset=utf-8"),
    ("json", "application/json"),
    ("wasm", "application/wasm"),
    ("svg", "image/svg+xml"),
    ("png", "image/png"),
    ("ico", "image/x-icon"),
    ("woff2", "font/woff2"),
    ("txt", "text/plain; charset=utf-8"),
];

/// Where the page comes from.
#[derive(Debug, Clone)]
pub enum Page {
    /// From the program itself.
    Embedded,
    /// From Vite's output, read anew for each request.
    Folder(PathBuf),
}

impl Page {
    /// The folder that `POSEWRIGHT_PAGE_DIR` names, or else the embedded page, or what is missing for one.
    pub fn find() -> Result<Self, posewright::Error> {
        match std::env::var_os(FOLDER_VARIABLE).filter(|folder| !folder.is_empty()) {
            Some(folder) => Ok(Self::Folder(folder.into())),
            None if INDEX.is_empty() => Err(posewright::Error::input(format!(
                "this program was built without the studio's page: {ABSENCE}, or set {FOLDER_VARIABLE} to a built page"
            ))),
            None => Ok(Self::Embedded),
        }
    }

    /// The file at the path of a URL. It blocks.
    pub(crate) fn respond(&self, path: &str) -> Result<Response, Problem> {
        let name = Some(path.trim_start_matches('/')).filter(|name| !name.is_empty()).unwrap_or("index.html");
        let bytes = name.split('/').all(is_plain).then(|| match self {
            Self::Embedded => embedded(name).map(Bytes::from_static),
            Self::Folder(folder) => std::fs::read(folder.join(name)).ok().map(Bytes::from),
        });
        let bytes = bytes.flatten().ok_or_else(|| Problem::missing("there is nothing at this address"))?;
        let extension = name.rsplit('.').next().unwrap_or_default();
        let kind = TYPES.iter().find(|entry| entry.0 == extension).map_or("application/octet-stream", |entry| entry.1);
        Ok(([(header::CONTENT_TYPE, kind)], bytes).into_response())
    }
}

/// One part of a path that can neither climb nor name a drive.
fn is_plain(part: &str) -> bool {
    let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || "-_.@".contains(letter);
    !part.is_empty() && !part.starts_with('.') && part.chars().all(is_allowed)
}

/// One opaque array that is never inlined costs the compiler and the linker only a copy.
#[inline(never)]
fn embedded(name: &str) -> Option<&'static [u8]> {
    let mut rest: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/page.bytes"));
    for line in INDEX.lines() {
        let (size, path) = line.split_once(' ')?;
        let bytes = rest.split_off(..size.parse::<usize>().ok()?)?;
        if path == name {
            return Some(bytes);
        }
    }
    None
}
