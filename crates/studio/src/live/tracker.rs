//! Finds the performer in each picture that the page sends. The tracker lasts as long as its socket.
//!
//! The answer to a picture is little-endian f32: the numbers of bodies, hands and faces, and then those as the page
//! sends them on.

use std::sync::Arc;

use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use posewright::{Error, Vec3};
use posewright_vision::{BareHandTracker, Frame, Model, Neutral, Tracker, Tracking};
use serde::Deserialize;
use tokio::sync::Semaphore;
use tokio::task::block_in_place;

use super::session::problem;
use super::socket::limited;
use super::wire::{Contents, decode_frame};

pub(super) const MOST_TRACKERS: usize = 8;

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub(super) struct Choice {
    lite: bool,
    /// Hands and the face are tracked too.
    details: bool,
    /// Hands are tracked with no body.
    bare: bool,
}

enum Follower {
    Body(Box<Tracker>, Neutral),
    Hands(Box<BareHandTracker>),
}

pub(super) async fn upgrade(
    State(turns): State<Arc<Semaphore>>,
    Query(choice): Query<Choice>,
    upgrade: WebSocketUpgrade,
) -> Response {
    let Ok(turn) = turns.try_acquire_owned() else {
        return (StatusCode::SERVICE_UNAVAILABLE, "Too many pages are live. Close one.").into_response();
    };
    limited(upgrade).on_upgrade(move |socket| async move {
        converse(socket, choice).await;
        drop(turn);
    })
}

async fn converse(mut socket: WebSocket, choice: Choice) -> Option<()> {
    let mut tracker = None;
    loop {
        if let Message::Binary(bytes) = socket.recv().await?.ok()? {
            let answer = block_in_place(|| find(&mut tracker, choice, &bytes));
            socket
                .send(answer.map_or_else(|error| Message::text(problem(error).to_string()), Message::binary))
                .await
                .ok()?;
        }
    }
}

fn find(tracker: &mut Option<Follower>, choice: Choice, bytes: &[u8]) -> Result<Vec<u8>, Error> {
    let frame = decode_frame(bytes).map_err(Error::input)?;
    let Contents::Picture(pixels) = frame.contents else { return Err(Error::input("the tracker takes pictures")) };
    let picture = Frame::from_rgb(pixels, frame.size.0, frame.size.1, frame.time)?;
    let tracker = match tracker {
        Some(tracker) => tracker,
        None if choice.bare => tracker.insert(Follower::Hands(Box::new(BareHandTracker::new()?))),
        None => {
            let tracking =
                Tracking { model: if choice.lite { Model::Lite } else { Model::Full }, body_only: !choice.details };
            tracker.insert(Follower::Body(Box::new(Tracker::new(tracking, None)?), Neutral::default()))
        }
    };
    let point = |image: Vec3, world: Vec3, extra: f32| [world.x, world.y, world.z, image.x, image.y, extra];
    let mut numbers = vec![0.0; 3];
    match tracker {
        Follower::Hands(tracker) => {
            for hand in tracker.track(&picture) {
                numbers[1] += 1.0;
                numbers.extend(
                    hand.image.into_iter().zip(hand.world).flat_map(|(image, world)| point(image, world, image.z)),
                );
            }
        }
        Follower::Body(tracker, neutral) => {
            let sighting = tracker.track(&picture);
            for part in sighting.iter().flat_map(|sighting| sighting.parts(frame.size)) {
                let is_hand = part.name.ends_with("hand");
                numbers[if is_hand { 1 } else { 2 * usize::from(part.name == "head") }] += 1.0;
                numbers.extend(
                    part.points.into_iter().flat_map(|it| point(it.0, it.1, if is_hand { it.0.z } else { it.2 })),
                );
            }
            if let Some(face) = sighting.and_then(|sighting| sighting.face) {
                neutral.learn(&face);
                numbers.extend(neutral.expressions(&face));
            }
        }
    }
    Ok(numbers.into_iter().flat_map(f32::to_le_bytes).collect())
}
