//! A refusal, as the page gets it.

use std::fmt::Display;

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::json;

/// Why a request failed. It is sent as `{"error": message}`.
#[derive(Debug, Clone)]
pub struct Problem {
    /// The response's status.
    pub status: StatusCode,
    /// The cause and the remedy, fit to show.
    pub message: String,
}

impl Problem {
    /// A refusal with this status.
    pub fn new(status: StatusCode, message: impl Display) -> Self {
        Self { status, message: message.to_string() }
    }

    /// The request is not what the route takes.
    pub fn malformed(message: impl Display) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    /// The request is well formed, but its file or its edit cannot be used.
    pub fn unusable(message: impl Display) -> Self {
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, message)
    }

    /// There is no such thing.
    pub fn missing(message: impl Display) -> Self {
        Self::new(StatusCode::NOT_FOUND, message)
    }
}

impl From<posewright::Error> for Problem {
    fn from(error: posewright::Error) -> Self {
        Self::unusable(error)
    }
}

impl From<Problem> for posewright::Error {
    fn from(problem: Problem) -> Self {
        Self::input(problem.message)
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        (self.status, Json(json!({ "error": self.message }))).into_response()
    }
}

/// Runs heavy work on a thread of its own, so that the server keeps answering.
pub async fn off_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Problem> + Send + 'static,
) -> Result<T, Problem> {
    let failed = "the studio failed at this, which is a bug; your documents are unharmed";
    tokio::task::spawn_blocking(work).await.map_err(|_| Problem::new(StatusCode::INTERNAL_SERVER_ERROR, failed))?
}
