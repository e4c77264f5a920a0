//! Decodes a video that the browser cannot, with the user's ffmpeg.
//!
//! The page sends the file in pieces, and then asks for each frame. The file lasts as long as the socket.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use axum::extract::State;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::response::Response;
use posewright::{Error, ErrorKind};
use posewright_puppet::Picture;
use serde_json::{Value, json};
use tokio::sync::{Semaphore, mpsc};

use super::session::problem;
use super::socket::limited;
use super::wire::picture_header;

/// Videos that are stored and decoded at once. Others wait.
pub(super) const MOST_VIDEOS: usize = 2;
const MOST_BYTES: u64 = 8 << 30;
/// A frame with a longer side than this, in pixels, is shrunk by a whole factor.
const LONGEST_SIDE: usize = 1280;
/// How the containers of cameras and editors begin, and at which byte.
const SIGNATURES: [(usize, &[u8]); 15] = [
    (4, b"ftyp"),
    (4, b"moov"),
    (4, b"mdat"),
    (4, b"wide"),
    (4, b"free"),
    (0, b"\x1a\x45\xdf\xa3"),
    (8, b"AVI "),
    (0, b"OggS"),
    (0, b"FLV\x01"),
    (0, b"\x30\x26\xb2\x75"),
    (0, b"\x00\x00\x01\xba"),
    (0, b"\x06\x0e\x2b\x34"),
    (0, b"GIF87a"),
    (0, b"GIF89a"),
    (0, b"YUV4MPEG2"),
];
/// Where the packets of an MPEG transport stream start and how long they are: broadcast's, and a camcorder's.
const PACKETS: [(usize, usize); 2] = [(0, 188), (4, 192)];

/// Whether a file that begins so is a video's container. A playlist is not: it would have ffmpeg read other files.
pub fn is_video(start: &[u8]) -> bool {
    let has = |at: usize, mark: &[u8]| start.get(at..).is_some_and(|rest| rest.starts_with(mark));
    let is_text = start.iter().take(1024).all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace());
    let is_stream = |&(first, length): &(usize, usize)| (0..3).all(|packet| has(first + packet * length, b"G"));
    !is_text
        && !has(0, b"#EXT")
        && !has(0, b"ffconcat")
        && (SIGNATURES.iter().any(|&(at, mark)| has(at, mark)) || PACKETS.iter().any(is_stream))
}

enum Decoded {
    /// The share of the video that is done, and the frame's message.
    Frame(f32, Vec<u8>),
    /// The last message.
    End(Value),
}

pub(super) async fn upgrade(State(turns): State<Arc<Semaphore>>, upgrade: WebSocketUpgrade) -> Response {
    limited(upgrade).on_upgrade(|mut socket| async move {
        let _turn = turns.acquire().await;
        let last = serve(&mut socket).await.unwrap_or_else(|error| Some(problem(error)));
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
async fn serve(socket: &mut WebSocket) -> Result<Option<Value>, Error> {
    let folder = tempfile::tempdir().map_err(unstored)?;
    let path = folder.path().join("video");
    if !receive(socket, &path).await? {
        return Ok(None);
    }
    let (sender, mut frames) = mpsc::channel(1);
    // A thread of its own, since it may wait on the tracker for hours.
    let decoder = std::thread::Builder::new().spawn(move || {
        decode(&path, &sender);
        drop(folder);
    });
    decoder.map_err(unstored)?;
    loop {
        let (share, frame) = match frames.recv().await {
            Some(Decoded::Frame(share, frame)) => (share, frame),
            Some(Decoded::End(last)) => return Ok(Some(last)),
            None => return Ok(None),
        };
        let is_sent = say(socket, json!({ "type": "done", "share": share })).await
            && socket.send(Message::binary(frame)).await.is_ok();
        if !is_sent || !matches!(socket.recv().await, Some(Ok(Message::Text(_)))) {
            return Ok(None);
        }
    }
}

fn unstored(error: std::io::Error) -> Error {
    Error::output(format!("The video cannot be stored for decoding: {error}. Check the temporary folder's disk."))
}

/// Stores pieces until the first frame is asked for, and says whether it was.
async fn receive(socket: &mut WebSocket, path: &Path) -> Result<bool, Error> {
    let (mut file, mut size) = (File::create(path).map_err(unstored)?, 0);
    loop {
        let piece = match socket.recv().await {
            Some(Ok(Message::Binary(piece))) => piece,
            Some(Ok(Message::Text(_))) => return Ok(true),
            _ => return Ok(false),
        };
        if size == 0 && !is_video(&piece) {
            return Err(Error::input("This is not a video. Give an MP4, MOV, WebM, MKV or AVI file."));
        }
        size += piece.len() as u64;
        if size > MOST_BYTES {
            let limit = MOST_BYTES >> 30;
            return Err(Error::input(format!("This video is over {limit} GB. Cut it, or convert it to H.264.")));
        }
        tokio::task::block_in_place(|| file.write_all(&piece)).map_err(unstored)?;
        if !say(socket, json!({ "type": "stored" })).await {
            return Ok(false);
        }
    }
}

fn decode(path: &Path, frames: &mpsc::Sender<Decoded>) {
    let mut notes = Vec::new();
    let outcome = posewright::internal::read_video_frames(path, &mut notes, |time, picture, share| {
        frames.blocking_send(Decoded::Frame(share, message(time, picture))).map_err(Error::output)
    });
    let last = match outcome {
        Ok(()) => json!({ "type": "end", "warning": notes.first().map(|note| &note.text) }),
        Err(error) if error.kind() == ErrorKind::MissingProgram => problem(
            "This browser cannot decode the video, and ffmpeg is not installed. Install ffmpeg and start the studio \
             again, or convert the video to H.264.",
        ),
        Err(_) => problem("This video is damaged or has no picture. Check that it plays, or export it again."),
    };
    drop(frames.blocking_send(Decoded::End(last)));
}

/// The picture as RGBA, with each pixel the mean of a square of the original's.
fn message(time: f64, picture: &Picture) -> Vec<u8> {
    let ((width, height), pixels) = (picture.size(), picture.bytes());
    let (channels, factor) = (pixels.len() / (width * height), width.max(height).div_ceil(LONGEST_SIDE));
    let (across, down) = (factor.min(width), factor.min(height));
    let (columns, rows) = (width / across, height / down);
    let mut bytes = picture_header(time, columns as u16, rows as u16);
    let mut sums = vec![[0; 3]; columns];
    for band in pixels.chunks_exact(width * channels * down) {
        sums.fill([0; 3]);
        for row in band.chunks_exact(width * channels) {
            for (sum, square) in sums.iter_mut().zip(row.chunks_exact(channels * across)) {
                for pixel in square.chunks_exact(channels) {
                    *sum = [sum[0] + u32::from(pixel[0]), sum[1] + u32::from(pixel[1]), sum[2] + u32::from(pixel[2])];
                }
            }
        }
        let mean = |sum: u32| (sum / (across * down) as u32) as u8;
        for &[red, green, blue] in &sums {
            bytes.extend_from_slice(&[mean(red), mean(green), mean(blue), u8::MAX]);
        }
    }
    bytes
}
