//! The routes that participants use. None of them returns an answer, or a name from the design's cells.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use axum::extract::{self, DefaultBodyLimit, FromRequestParts, Query, State};
use axum::http::{HeaderName, StatusCode, header, request::Parts};
use axum::response::{AppendHeaders, IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use posewright::Error;
use posewright_web::{Server, ServerOptions, WebError, random_token};
use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::oneshot;

use crate::cookies::Token;
use crate::session::{self, Reply};
use crate::store;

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
/// The most characters in a typed answer or a label. The page has the same limit.
const TEXT_LENGTH: usize = 200;
const BODY_BYTES: usize = 4096;

type BoxedQuery = Box<dyn FnOnce(&mut Connection) -> rusqlite::Result<()> + Send>;
type Refusal = (StatusCode, &'static str);
const NOT_DUE: Refusal = (StatusCode::CONFLICT, "That is not the trial that is due.");
const NO_COOKIE: Refusal =
    (StatusCode::UNAUTHORIZED, "The study keeps your place in a cookie. Allow cookies, and reload.");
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
struct PageSettings {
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
    settings: PageSettings,
    /// Every drawing is padded to the longest, so that its size says nothing.
    drawing_bytes: usize,
    on_failure: Box<dyn Fn(Error) + Send + Sync>,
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
        on_failure: impl Fn(Error) + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        let mut connection = store::open(path)?;
        store::migrate(&mut connection).map_err(|error| store::unusable(path, &error))?;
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
            settings: PageSettings { look, introduction, view, trials, actions, simulated },
            drawing_bytes: longest as usize,
            on_failure: Box::new(on_failure),
        };
        Ok(Self { server: Server::bind(&options.server).map_err(unserved)?, study })
    }

    /// What to open in a browser on this machine.
    pub fn url(&self) -> String {
        self.server.url()
    }

    /// Serves until Ctrl-C.
    pub fn run(self) -> Result<(), Error> {
        let mut routes = Router::new()
            .route("/api/state", get(state))
            .route("/api/join", post(join))
            .route("/api/stimulus/{ticket}", get(stimulus))
            .route("/api/answer", post(answer))
            .route("/api/leave", post(leave));
        for (path, kind, text) in FILES {
            routes = routes.route(path, get(move || async move { ([(header::CONTENT_TYPE, kind)], text) }));
        }
        self.server
            .run(routes.layer(DefaultBodyLimit::max(BODY_BYTES)).with_state(Arc::new(self.study)))
            .map_err(unserved)
    }
}

fn unserved(error: WebError) -> Error {
    if matches!(error, WebError::Name(_)) { Error::usage(error) } else { Error::input(error) }
}

impl Study {
    /// Runs `work` off the threads that serve, since it waits for the disk.
    async fn with<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&mut Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, Refusal> {
        let (sender, mut receiver) = oneshot::channel();
        self.run(Box::new(|connection| work(connection).map(|done| drop(sender.send(done))))).await;
        receiver.try_recv().map_err(|_| FAILED)
    }

    /// The query is boxed so that tokio's task is compiled once, and not for each route.
    async fn run(self: &Arc<Self>, query: BoxedQuery) {
        let study = Arc::clone(self);
        let task = tokio::task::spawn_blocking(move || {
            let outcome = query(&mut study.connection.lock().unwrap_or_else(PoisonError::into_inner));
            if let Err(error) = outcome {
                (study.on_failure)(store::unusable(&study.path, &error));
            }
        });
        // A query that fails or panics sends no result.
        _ = task.await;
    }

    async fn state(self: &Arc<Self>, token: Token) -> Result<Response, Refusal> {
        let progress = self.with(move |study| session::progress(study, &token)).await?;
        Ok(Json(json!({ "study": self.settings, "progress": progress })).into_response())
    }
}

/// Whom a request comes from.
struct Visitor {
    /// What the link carries as `?participant=`; else empty.
    label: String,
    token: Option<Token>,
    /// The token of the bare address, with its holder's label if they have joined.
    bare: Option<(Token, Option<String>)>,
}

#[derive(Deserialize)]
struct LinkQuery {
    #[serde(default)]
    participant: String,
}

impl FromRequestParts<Arc<Study>> for Visitor {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, study: &Arc<Study>) -> Result<Self, Refusal> {
        let link = Query::<LinkQuery>::try_from_uri(&parts.uri)
            .map_err(|_| (StatusCode::BAD_REQUEST, "This link is damaged."))?;
        let label = link.0.participant;
        let bare = match Token::of(&parts.headers, "") {
            Some(token) => Some((token.clone(), study.with(move |study| session::label(study, &token)).await?)),
            None => None,
        };
        // Whoever joined under the first release has only the cookie of the bare address.
        let own_bare =
            bare.as_ref().filter(|(_, holder)| holder.as_ref() == Some(&label)).map(|(token, _)| token.clone());
        Ok(Self { token: Token::of(&parts.headers, &label).or(own_bare), label, bare })
    }
}

impl Visitor {
    fn token(&self) -> Result<Token, Refusal> {
        self.token.clone().ok_or(NO_COOKIE)
    }

    /// The cookies that give the bare address to `token`, and leave whoever had it their place under their own link.
    fn hand_over(&self, token: &Token) -> Vec<(HeaderName, String)> {
        let mut cookies = vec![token.cookie("")];
        if let Some((earlier, Some(label))) = &self.bare
            && !label.is_empty()
        {
            cookies.push(earlier.cookie(label));
        }
        cookies
    }
}

fn new_token() -> Result<Token, Refusal> {
    random_token().map(Token).map_err(|_| FAILED)
}

async fn state(State(study): State<Arc<Study>>, visitor: Visitor) -> Result<Response, Refusal> {
    if let Some(token) = visitor.token {
        return study.state(token).await;
    }
    let token = new_token()?;
    Ok(([token.cookie(&visitor.label)], study.state(token).await?).into_response())
}

/// Gives the bare address a new token, with which it is nobody yet.
async fn leave(State(study): State<Arc<Study>>, visitor: Visitor) -> Result<Response, Refusal> {
    let token = new_token()?;
    Ok((AppendHeaders(visitor.hand_over(&token)), study.state(token).await?).into_response())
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
    visitor: Visitor,
    Json(Joining { label }): Json<Joining>,
) -> Result<Response, Refusal> {
    if !is_short_text(&label) {
        return Err((StatusCode::UNPROCESSABLE_ENTITY, "The participant's name in this link is too long."));
    }
    let holder = visitor.bare.as_ref().and_then(|(_, holder)| holder.as_deref());
    // Someone may have joined by a link in another tab, while this one showed the first screen.
    let is_taken = visitor.label.is_empty() && holder.is_some_and(|holder| holder != label);
    let token = if is_taken { new_token()? } else { visitor.token()? };
    let (own, simulated) = (token.clone(), study.settings.simulated);
    study.with(move |study| session::join(study, &own, &label, simulated)).await?;
    // The bare address leads to the latest participant, unless it is someone's only way back.
    let takes_over = is_taken || (!visitor.label.is_empty() && holder != Some(""));
    let cookies = if takes_over { visitor.hand_over(&token) } else { Vec::new() };
    Ok((AppendHeaders(cookies), study.state(token).await?).into_response())
}

async fn stimulus(
    State(study): State<Arc<Study>>,
    visitor: Visitor,
    extract::Path(ticket): extract::Path<String>,
) -> Result<Vec<u8>, Refusal> {
    let token = visitor.token()?;
    let mut drawing = study.with(move |study| session::drawing(study, &token, &ticket)).await?.ok_or(NOT_DUE)?;
    drawing.resize(study.drawing_bytes, 0);
    Ok(drawing)
}

async fn answer(
    State(study): State<Arc<Study>>,
    visitor: Visitor,
    Json(reply): Json<Reply>,
) -> Result<Response, Refusal> {
    let names_an_action = match &study.settings.actions[..] {
        [] => is_short_text(&reply.action) && !reply.action.trim().is_empty(),
        listed => listed.contains(&reply.action),
    };
    if !names_an_action || !(1..=7).contains(&reply.confidence) || !(0.0..=f64::MAX).contains(&reply.seconds) {
        return Err((StatusCode::UNPROCESSABLE_ENTITY, "An answer needs an action, and a confidence from 1 to 7."));
    }
    let (token, own) = (visitor.token()?, visitor.token()?);
    if !study.with(move |study| session::answer(study, &own, &reply)).await? {
        return Err(NOT_DUE);
    }
    study.state(token).await
}
