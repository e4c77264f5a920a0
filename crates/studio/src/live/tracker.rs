//! Finds the performer in each picture that the page sends. The tracker lasts as long as its socket.
//!
//! The answer to a picture is 33 points of six little-endian f32, as the page sends them on, or no bytes for nobody.

use std::sync::Arc;

use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use posewright::Error;
use posewright_vision::{Frame, Model, Sighting, Tracker};
use serde::Deserialize;
use tokio::sync::Semaphore;
use tokio::task::block_in_place;

use super::session::problem;
use super::socket::limited;
use super::wire::{Contents, decode_frame};

pub(super) const MOST_TRACKERS: usize = 8;

#[derive(Deserialize)]
pub(super) struct Choice {
    #[serde(default)]
    lite: bool,
}

pub(super) async fn upgrade(
    State(turns): State<Arc<Semaphore>>,
    Query(Choice { lite }): Query<Choice>,
    upgrade: WebSocketUpgrade,
) -> Response {
    let Ok(turn) = turns.try_acquire_owned() else {
        return (StatusCode::SERVICE_UNAVAILABLE, "Too many pages are live. Close one.").into_response();
    };
    limited(upgrade).on_upgrade(move |socket| async move {
        converse(socket, if lite { Model::Lite } else { Model::Full }).await;
        drop(turn);
    })
}

async fn converse(mut socket: WebSocket, model: Model) -> Option<()> {
    let mut tracker = None;
    loop {
        if let Message::Binary(bytes) = socket.recv().await?.ok()? {
            let answer = block_in_place(|| find(&mut tracker, model, &bytes));
            socket
                .send(answer.map_or_else(|error| Message::text(problem(error).to_string()), Message::binary))
                .await
                .ok()?;
        }
    }
}

fn find(tracker: &mut Option<Tracker>, model: Model, bytes: &[u8]) -> Result<Vec<u8>, Error> {
    let frame = decode_frame(bytes).map_err(Error::input)?;
    let Contents::Picture(pixels) = frame.contents else { return Err(Error::input("the tracker takes pictures")) };
    let picture = Frame::from_rgb(pixels, frame.size.0, frame.size.1, frame.time)?;
    let tracker = match tracker {
        Some(tracker) => tracker,
        None => tracker.insert(Tracker::new(model, None)?),
    };
    let Some(Sighting { image, world, visibility }) = tracker.track(&picture) else { return Ok(Vec::new()) };
    let points = (0..image.len())
        .flat_map(|at| [world[at].x, world[at].y, world[at].z, image[at].x, image[at].y, visibility[at]]);
    Ok(points.flat_map(f32::to_le_bytes).collect())
}
