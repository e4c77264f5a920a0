//! Takes a video from the page, in pieces.
//!
//! The page then asks for it to be tracked into a take, or for each of its frames in turn, to find fingers in them.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use axum::extract::State;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::response::Response;
use posewright::Error;
use posewright_vision::{Frame, Video, starts_as_video};
use serde_json::{Value, json};
use tokio::sync::{Semaphore, mpsc};

use super::dropped::{self, Request};
use super::session::problem;
use super::socket::limited;
use super::wire::picture_header;
use crate::studio::Studio;

/// Videos that are stored and decoded at once. Others wait.
pub(super) const MOST_VIDEOS: usize = 2;
const MOST_BYTES: u64 = 8 << 30;
/// A frame with a longer side than this, in pixels, is shrunk.
const LONGEST_SIDE: usize = 1280;

enum Decoded {
    /// The share of the video that is done, and the frame's message if the page wants frames.
    Frame(f32, Option<Vec<u8>>),
    /// The last message.
    End(Value),
}

pub(super) async fn upgrade(
    State((studio, turns)): State<(Studio, Arc<Semaphore>)>,
    upgrade: WebSocketUpgrade,
) -> Response {
    limited(upgrade).on_upgrade(|mut socket| async move {
        let _turn = turns.acquire().await;
        let last = serve(&mut socket, studio).await.unwrap_or_else(|error| Some(problem(error)));
        if let Some(last) = last
            && say(&mut socket, last).await
        {
            // To close with a request unread would reset the connection, and might lose that last message.
            while let Some(Ok(_)) = socket.recv().await {}
        }
    })
}

async fn say(socket: &mut WebSocket, message: Value) -> bool {
    socket.send(Message::text(message.to_string())).await.is_ok()
}

/// Gives the last message, or none if the page has gone.
async fn serve(socket: &mut WebSocket, studio: Studio) -> Result<Option<Value>, Error> {
    let folder = tempfile::tempdir().map_err(unstored)?;
    let path = folder.path().join("video");
    let Some(asked) = receive(socket, &path).await? else { return Ok(None) };
    let request =
        (asked != "next").then(|| serde_json::from_str::<Request>(&asked)).transpose().map_err(Error::input)?;
    let (sender, mut frames) = mpsc::channel(1);
    // A thread of its own, since it may wait on the tracker for hours.
    let decoder = std::thread::Builder::new().spawn(move || {
        let is_heard = |share| sender.blocking_send(Decoded::Frame(share, None)).is_ok();
        let last =
            request.map_or_else(|| decode(&path, &sender), |request| dropped::add(&studio, &path, request, &is_heard));
        drop(folder);
        drop(sender.blocking_send(Decoded::End(last.unwrap_or_else(problem))));
    });
    decoder.map_err(unstored)?;
    loop {
        let (share, frame) = match frames.recv().await {
            Some(Decoded::Frame(share, frame)) => (share, frame),
            Some(Decoded::End(last)) => return Ok(Some(last)),
            None => return Ok(None),
        };
        let mut is_heard = say(socket, json!({ "type": "done", "share": share })).await;
        if let Some(frame) = frame {
            is_heard &= socket.send(Message::binary(frame)).await.is_ok();
        }
        if !is_heard || !matches!(socket.recv().await, Some(Ok(Message::Text(_)))) {
            return Ok(None);
        }
    }
}

fn unstored(error: std::io::Error) -> Error {
    Error::output(format!("The video cannot be stored for decoding: {error}. Check the temporary folder's disk."))
}

/// Stores pieces until the page says what it wants, and gives that.
async fn receive(socket: &mut WebSocket, path: &Path) -> Result<Option<String>, Error> {
    let (mut file, mut size) = (File::create(path).map_err(unstored)?, 0);
    loop {
        let piece = match socket.recv().await {
            Some(Ok(Message::Binary(piece))) => piece,
            Some(Ok(Message::Text(asked))) => return Ok(Some(asked.as_str().into())),
            _ => return Ok(None),
        };
        if size == 0 && !starts_as_video(&piece) {
            return Err(Error::input("This is not a video. Give an MP4, MOV, WebM, MKV or AVI file."));
        }
        size += piece.len() as u64;
        if size > MOST_BYTES {
            let limit = MOST_BYTES >> 30;
            return Err(Error::input(format!("This video is over {limit} GB. Cut it, or convert it to H.264.")));
        }
        tokio::task::block_in_place(|| file.write_all(&piece)).map_err(unstored)?;
        if !say(socket, json!({ "type": "stored" })).await {
            return Ok(None);
        }
    }
}

/// Sends each frame as RGBA, and gives the last message.
fn decode(path: &Path, frames: &mpsc::Sender<Decoded>) -> Result<Value, Error> {
    let (mut video, mut frame, mut pixels) = (Video::open(path, Some(LONGEST_SIDE))?, Frame::default(), Vec::new());
    while video.read(&mut frame)? {
        frame.write_rgb(&mut pixels);
        let mut message = picture_header(frame.time, frame.size().0 as u16, frame.size().1 as u16);
        message.extend(pixels.as_chunks().0.iter().flat_map(|&[red, green, blue]| [red, green, blue, u8::MAX]));
        frames.blocking_send(Decoded::Frame(video.done(), Some(message))).map_err(Error::output)?;
    }
    Ok(json!({ "type": "end", "warning": video.warning() }))
}
