//! A refusal, as the page gets it.

use std::fmt::Display;

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use posewright::Error;

use crate::api::Note;

pub type Answer<T> = Result<T, Problem>;

/// Why a request failed.
#[derive(Debug, Clone)]
pub struct Problem {
    pub status: StatusCode,
    pub note: Note,
}

impl Problem {
    pub fn new(status: StatusCode, text: impl Display) -> Self {
        Self { status, note: Note { text: text.to_string(), warning: true, ..Note::default() } }
    }

    /// The request is not what the route takes.
    pub fn malformed(text: impl Display) -> Self {
        Self::new(StatusCode::BAD_REQUEST, text)
    }

    /// The request is well formed, but its file or its edit cannot be used.
    pub fn unusable(text: impl Display) -> Self {
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, text)
    }

    pub fn missing(text: impl Display) -> Self {
        Self::new(StatusCode::NOT_FOUND, text)
    }

    /// The project is no longer as the page last saw it.
    pub fn stale(text: impl Display) -> Self {
        Self::new(StatusCode::CONFLICT, text)
    }

    /// A sound change cannot be saved now, and may be sent again.
    pub fn unsaved(error: Error) -> Self {
        Self { status: StatusCode::INSUFFICIENT_STORAGE, note: Note::from(&error) }
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        Self { status: StatusCode::UNPROCESSABLE_ENTITY, note: Note::from(&error) }
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self::input(problem.note.text)
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        (self.status, Json(self.note)).into_response()
    }
}

/// Runs heavy work on a thread of its own, so that the server keeps answering.
pub async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> Answer<T> + Send + 'static) -> Answer<T> {
    let failed = "the studio failed at this, which is a bug; your project is unharmed";
    tokio::task::spawn_blocking(work).await.map_err(|_| Problem::new(StatusCode::INTERNAL_SERVER_ERROR, failed))?
}
