//! A take's video, for the page to play beside it.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use posewright::Error;

use crate::listing::{find, root};
use crate::problem::{Answer, Problem};
use crate::studio::Studio;

/// A browser asks for the rest of the file, and then for more as it needs it.
const PIECE_BYTES: u64 = 4 << 20;

/// A piece of the video behind the take with this id. `range` is as `bytes=100-` or `bytes=100-199`.
pub fn piece(studio: &Studio, id: &str, range: Option<&str>) -> Answer<Response> {
    let project = &studio.store.work().project;
    let path = studio.store.folder().join(root(project, &project.clips[find(studio, project, id)?].from).file);
    if !posewright::internal::is_video(&path) {
        return Err(Problem::unusable("that take was not made from a video"));
    }
    let unreadable = |error| Error::unreadable(&path, error);
    let mut file = File::open(&path).map_err(unreadable)?;
    let length = file.metadata().map_err(unreadable)?.len();
    let ends = range.unwrap_or("bytes=0-").strip_prefix("bytes=").and_then(|ends| ends.split_once('-'));
    let ends = ends.and_then(|(first, last)| {
        Some((first.parse::<u64>().ok()?, if last.is_empty() { u64::MAX } else { last.parse().ok()? }))
    });
    let Some((first, last)) = ends.filter(|&(first, last)| first <= last && first < length) else {
        return Err(Problem::new(StatusCode::RANGE_NOT_SATISFIABLE, "the video has no such bytes"));
    };
    let (last, mut bytes) = (last.min(length - 1).min(first + PIECE_BYTES - 1), Vec::new());
    file.seek(SeekFrom::Start(first))
        .and_then(|_| file.take(last - first + 1).read_to_end(&mut bytes))
        .map_err(unreadable)?;
    // Users' bytes are never shown as a page, and a video element finds their type itself.
    let headers = [
        (header::CONTENT_TYPE, "application/octet-stream".into()),
        (header::ACCEPT_RANGES, "bytes".into()),
        (header::CONTENT_RANGE, format!("bytes {first}-{last}/{length}")),
    ];
    Ok((StatusCode::PARTIAL_CONTENT, headers, bytes).into_response())
}
