//! The routes that participants use. None of them returns an answer, or a name from the design's cells.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use axum::extract::{self, DefaultBodyLimit, FromRequestParts, State};
use axum::http::{StatusCode, header, request::Parts};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use posewright_web::{Server, ServerOptions, random_token};
use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::sitting::{self, Reply};
use crate::{StudyError, store};

const SCRIPT: &str = "text/javascript; charset=utf-8";
const FILES: [(&str, &str, &str); 7] = [
    ("/", "text/html; charset=utf-8", include_str!("../page/index.html")),
    ("/study.css", "text/css; charset=utf-8", include_str!("../page/study.css")),
    ("/study.js", SCRIPT, include_str!("../page/study.js")),
    ("/server.js", SCRIPT, include_str!("../page/server.js")),
    ("/drawing.js", SCRIPT, include_str!("../page/drawing.js")),
    ("/stage.js", SCRIPT, include_str!("../page/stage.js")),
    ("/mannequin.js", SCRIPT, include_str!("../page/mannequin.js")),
];
const COOKIE: &str = "posewright-study";
/// How long a participant can come back, in seconds: 90 days.
const COOKIE_AGE: u32 = 90 * 86_400;
/// The most characters in a typed answer or a label. The page has the same limit.
const TEXT_LENGTH: usize = 200;
const BODY_BYTES: usize = 4096;

type Refusal = (StatusCode, &'static str);
const NOT_DUE: Refusal = (StatusCode::CONFLICT, "That is not the trial that is due.");
const FAILED: Refusal = (StatusCode::SERVICE_UNAVAILABLE, "The study cannot be used just now.");

/// How a study is served.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ServeOptions {
    /// Where it listens.
    pub server: ServerOptions,
    /// Marks all who join as simulated, for a rehearsal or a script.
    pub simulated: bool,
}

/// What is the same for every participant.
#[derive(Serialize)]
struct Settings {
    look: &'static str,
    introduction: String,
    view: f64,
    trials: usize,
    /// Empty where the action is typed.
    actions: Vec<String>,
    simulated: bool,
}

struct Study {
    path: PathBuf,
    connection: Mutex<Connection>,
    settings: Settings,
    /// Every drawing is padded to the longest, so that its size says nothing.
    drawing_bytes: usize,
    on_failure: Box<dyn Fn(StudyError) + Send + Sync>,
}

/// A study with its port taken.
pub struct StudyServer {
    server: Server,
    study: Study,
}

impl StudyServer {
    /// `on_failure` hears of each request that fails for want of the file, as when the disk is full.
    pub fn bind(
        path: &Path,
        options: &ServeOptions,
        on_failure: impl Fn(StudyError) + Send + Sync + 'static,
    ) -> Result<Self, StudyError> {
        let connection = store::open(path)?;
        let read = || {
            // Finds a file that cannot be written now, and not at the first answer.
            connection.execute_batch("BEGIN IMMEDIATE; UPDATE study SET view = view + 1; ROLLBACK")?;
            let query = "SELECT introduction, view, (SELECT max(length(drawing)) FROM stimuli) FROM study";
            let stored: (String, f64, u32) = connection.query_row(query, [], |row| row.try_into())?;
            Ok((store::design(&connection)?, stored))
        };
        let (design, (introduction, view, longest)) = read().map_err(|error| store::unusable(path, &error))?;
        let actions = design.actions().into_iter().filter(|_| design.lists_actions).map(String::from).collect();
        let (look, trials, simulated) = (design.look.name(), design.cells.len(), options.simulated);
        let study = Study {
            path: path.to_owned(),
            connection: Mutex::new(connection),
            settings: Settings { look, introduction, view, trials, actions, simulated },
            drawing_bytes: longest as usize,
            on_failure: Box::new(on_failure),
        };
        Ok(Self { server: Server::bind(&options.server)?, study })
    }

    /// What to open in a browser on this machine.
    pub fn url(&self) -> String {
        self.server.url()
    }

    /// Serves until Ctrl-C.
    pub fn run(self) -> Result<(), StudyError> {
        let mut routes = Router::new()
            .route("/api/state", get(state))
            .route("/api/join", post(join))
            .route("/api/stimulus/{ticket}", get(stimulus))
            .route("/api/answer", post(answer))
            .route("/api/leave", post(leave));
        for (path, kind, text) in FILES {
            routes = routes.route(path, get(move || async move { ([(header::CONTENT_TYPE, kind)], text) }));
        }
        Ok(self.server.run(routes.layer(DefaultBodyLimit::max(BODY_BYTES)).with_state(Arc::new(self.study)))?)
    }
}

impl Study {
    /// Runs `work` off the threads that serve, since it waits for the disk.
    async fn with<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&mut Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, Refusal> {
        let study = Arc::clone(self);
        let done = tokio::task::spawn_blocking(move || {
            let outcome = work(&mut study.connection.lock().unwrap_or_else(PoisonError::into_inner));
            outcome.map_err(|error| (study.on_failure)(store::unusable(&study.path, &error))).ok()
        });
        done.await.ok().flatten().ok_or(FAILED)
    }

    async fn state(self: &Arc<Self>, Token(token): Token) -> Result<Response, Refusal> {
        let progress = self.with(move |study| sitting::progress(study, &token)).await?;
        Ok(Json(json!({ "study": self.settings, "progress": progress })).into_response())
    }
}

/// The secret in a participant's cookie. It is given out before they join, so joining twice makes one participant.
#[derive(Clone)]
struct Token(String);

impl<S: Sync> FromRequestParts<S> for Token {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Refusal> {
        let lines = parts.headers.get_all(header::COOKIE).iter();
        let token = lines.flat_map(|line| line.as_bytes().split(|&byte| byte == b';')).find_map(|cookie| {
            let token = str::from_utf8(cookie).ok()?.trim().strip_prefix(COOKIE)?.strip_prefix('=')?;
            (token.len() == 32 && token.bytes().all(|digit| digit.is_ascii_hexdigit())).then(|| Self(token.into()))
        });
        token.ok_or((StatusCode::UNAUTHORIZED, "The study keeps your place in a cookie. Allow cookies, and reload."))
    }
}

async fn state(State(study): State<Arc<Study>>, token: Result<Token, Refusal>) -> Result<Response, Refusal> {
    match token {
        Ok(token) => study.state(token).await,
        Err(_) => leave(State(study)).await,
    }
}

/// Gives the browser a new token, with which it is nobody yet.
async fn leave(State(study): State<Arc<Study>>) -> Result<Response, Refusal> {
    let token = random_token().map_err(|_| FAILED)?;
    let cookie = format!("{COOKIE}={token}; Max-Age={COOKIE_AGE}; HttpOnly; SameSite=Strict");
    Ok(([(header::SET_COOKIE, cookie)], study.state(Token(token)).await?).into_response())
}

#[derive(Deserialize)]
struct Joining {
    #[serde(default)]
    label: String,
}

fn is_short_text(text: &str) -> bool {
    text.chars().count() <= TEXT_LENGTH && !text.contains('\0')
}

async fn join(
    State(study): State<Arc<Study>>,
    token: Token,
    Json(Joining { label }): Json<Joining>,
) -> Result<Response, Refusal> {
    if !is_short_text(&label) {
        return Err((StatusCode::UNPROCESSABLE_ENTITY, "The participant's name in this link is too long."));
    }
    let (Token(own), simulated) = (token.clone(), study.settings.simulated);
    study.with(move |study| sitting::join(study, &own, &label, simulated)).await?;
    study.state(token).await
}

async fn stimulus(
    State(study): State<Arc<Study>>,
    Token(token): Token,
    extract::Path(ticket): extract::Path<String>,
) -> Result<Vec<u8>, Refusal> {
    let mut drawing = study.with(move |study| sitting::drawing(study, &token, &ticket)).await?.ok_or(NOT_DUE)?;
    drawing.resize(study.drawing_bytes, 0);
    Ok(drawing)
}

async fn answer(State(study): State<Arc<Study>>, token: Token, Json(reply): Json<Reply>) -> Result<Response, Refusal> {
    let names_an_action = match &study.settings.actions[..] {
        [] => is_short_text(&reply.action) && !reply.action.trim().is_empty(),
        listed => listed.contains(&reply.action),
    };
    if !names_an_action || !(1..=7).contains(&reply.confidence) || !(0.0..=f64::MAX).contains(&reply.seconds) {
        return Err((StatusCode::UNPROCESSABLE_ENTITY, "An answer needs an action, and a confidence from 1 to 7."));
    }
    let Token(own) = token.clone();
    if !study.with(move |study| sitting::answer(study, &own, &reply)).await? {
        return Err(NOT_DUE);
    }
    study.state(token).await
}
