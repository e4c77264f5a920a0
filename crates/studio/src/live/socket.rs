//! Joins sockets to sessions.

use std::sync::{Arc, Mutex, PoisonError};

use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use tokio::sync::watch;

use super::session::{Session, Stage};
use super::wire::{MOST_FRAME_BYTES, is_token};
use crate::studio::Studio;

/// Of each kind. Beyond it, the one that has been without a socket for longest saves its recording and goes.
const MOST_SESSIONS: usize = 8;

struct Slot<S: Stage> {
    token: String,
    session: Arc<Mutex<Session<S>>>,
    /// Tells the socket that another has taken its place.
    replaced: watch::Sender<()>,
}

/// The sessions of one route, least recently joined first.
pub(super) struct Sessions<S: Stage> {
    studio: Studio,
    slots: Mutex<Vec<Slot<S>>>,
}

type Joined<S> = (Arc<Mutex<Session<S>>>, watch::Receiver<()>);

impl<S: Stage> Sessions<S> {
    pub fn new(studio: Studio) -> Arc<Self> {
        Arc::new(Self { studio, slots: Mutex::default() })
    }

    fn join(&self, token: String) -> Result<Joined<S>, String> {
        let mut slots = self.slots.lock().unwrap_or_else(PoisonError::into_inner);
        let session = match slots.iter().position(|slot| slot.token == token) {
            Some(known) => slots.remove(known).session,
            None => {
                if slots.len() >= MOST_SESSIONS {
                    let idle = slots.iter().position(|slot| slot.replaced.is_closed());
                    slots.remove(idle.ok_or("Too many pages are live. Close one.")?);
                }
                Arc::new(Mutex::new(Session::new(self.studio.clone()).map_err(|error| error.to_string())?))
            }
        };
        // Dropping the old sender is what wakes the old socket.
        let (replaced, receiver) = watch::channel(());
        slots.push(Slot { token, session: session.clone(), replaced });
        Ok((session, receiver))
    }
}

#[derive(Deserialize)]
pub(super) struct Which {
    session: String,
}

pub(super) fn limited(upgrade: WebSocketUpgrade) -> WebSocketUpgrade {
    upgrade.max_message_size(MOST_FRAME_BYTES).max_frame_size(MOST_FRAME_BYTES)
}

pub(super) async fn upgrade<S: Stage>(
    State(sessions): State<Arc<Sessions<S>>>,
    Query(Which { session }): Query<Which>,
    upgrade: WebSocketUpgrade,
) -> Response {
    if !is_token(&session) {
        return (StatusCode::BAD_REQUEST, "A session is 1 to 64 letters, digits and hyphens.").into_response();
    }
    match tokio::task::spawn_blocking(move || sessions.join(session)).await {
        Ok(Ok(joined)) => {
            limited(upgrade).on_upgrade(|socket| async move { converse(socket, joined).await.unwrap_or(()) })
        }
        Ok(Err(reason)) => (StatusCode::SERVICE_UNAVAILABLE, reason).into_response(),
        Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}

/// Answers each message before it reads the next, so that a page which sends too fast is held back by its own socket.
async fn converse<S: Stage>(mut socket: WebSocket, (session, mut replaced): Joined<S>) -> Option<()> {
    loop {
        let message = tokio::select! {
            biased;
            _ = replaced.changed() => return None,
            message = socket.recv() => message?.ok()?,
        };
        let session = session.clone();
        let answer = move || {
            let mut session = session.lock().unwrap_or_else(PoisonError::into_inner);
            match message {
                Message::Text(text) => session.command(text.as_bytes()),
                Message::Binary(bytes) => session.frame(&bytes),
                _ => Vec::new(),
            }
        };
        for reply in tokio::task::spawn_blocking(answer).await.ok()? {
            socket.send(Message::text(reply.to_string())).await.ok()?;
        }
    }
}
