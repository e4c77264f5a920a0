//! The routes for the project. `web/src/api.ts` is the page's side of them.

use std::collections::HashMap;

use axum::body::{Body, Bytes};
use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, delete, get, post};
use axum::{Json, Router};
use serde::de::DeserializeOwned;

use crate::api::{Added, Note, Session};
use crate::problem::{Answer, Problem, off_thread};
use crate::studio::{Studio, digest};
use crate::{export, figure, footage, listing, result, takes, upload};

/// The most bytes in a request about a take.
const TEXT_LIMIT: usize = 1 << 20;

type Words = Query<HashMap<String, String>>;

pub fn project() -> Router<Studio> {
    Router::new()
        .route("/session", get(session))
        .route("/files", post(receive))
        .route(
            "/example",
            post(async |State(studio): State<Studio>| off_thread(move || Ok(Json(studio.add_example()?))).await),
        )
        .route(
            "/undo",
            post(async |State(studio): State<Studio>| off_thread(move || studio.store.travel(true).map(Json)).await),
        )
        .route(
            "/redo",
            post(async |State(studio): State<Studio>| off_thread(move || studio.store.travel(false).map(Json)).await),
        )
        .route("/takes", post(compose))
        .route("/takes/{id}/steps", on_take(|studio, id, revised| takes::revise(studio, id, revised).map(Json)))
        .route("/takes/{id}/closed", on_take(takes::set_closed))
        .route("/takes/{id}/again", on_take(|studio, id, read| takes::read_again(studio, id, read).map(Json)))
        .route("/takes/{id}/result", post(evaluate))
        .route("/takes/{id}/inspection", on_take(result::inspect))
        .route(
            "/takes/{id}/output",
            on_take(|studio, id, (end, wanted): (String, bool)| export::set_output(studio, id, &end, wanted)),
        )
        .route("/takes/{id}/video", get(video))
        .route("/characters/{name}", delete(unlist_character))
        .route("/export/{file}", get(export_file))
        .route("/skins/{key}", get(skin))
}

/// A route that takes a take's id and some JSON.
fn on_take<Request, Reply>(work: fn(&Studio, &str, Request) -> Answer<Reply>) -> MethodRouter<Studio>
where
    Request: DeserializeOwned + Send + 'static,
    Reply: IntoResponse + Send + 'static,
{
    post(move |State(studio): State<Studio>, Path(id): Path<String>, body: Body| async move {
        let request = parsed(body).await?;
        off_thread(move || work(&studio, &id, request)).await
    })
}

async fn parsed<Request: DeserializeOwned>(body: Body) -> Answer<Request> {
    let unreadable = |error| Problem::malformed(format!("the request cannot be read: {error}"));
    serde_json::from_slice(&contents(body, TEXT_LIMIT).await?).map_err(unreadable)
}

async fn evaluate(
    State(studio): State<Studio>,
    Path(id): Path<String>,
    Query(wanted): Query<result::Wanted>,
    body: Body,
) -> Answer<impl IntoResponse> {
    let steps = parsed(body).await?;
    off_thread(move || result::evaluate(&studio, &id, steps, &wanted)).await
}

async fn compose(State(studio): State<Studio>, body: Body) -> Answer<Json<Added>> {
    let steps = parsed(body).await?;
    off_thread(move || takes::compose(&studio, steps)).await.map(Json)
}

async fn contents(body: Body, limit: usize) -> Answer<Bytes> {
    let too_large = || {
        let message = format!("more than {} MB cannot be sent; give large files to `posewright studio`", limit >> 20);
        Problem::new(StatusCode::PAYLOAD_TOO_LARGE, message)
    };
    if axum::body::HttpBody::size_hint(&body).lower() > limit as u64 {
        return Err(too_large());
    }
    axum::body::to_bytes(body, limit).await.map_err(|_| too_large())
}

/// Users' bytes are never shown as a page, whatever they hold.
fn download(bytes: impl Into<Body>) -> Response {
    let headers = [(header::CONTENT_TYPE, "application/octet-stream"), (header::CONTENT_DISPOSITION, "attachment")];
    (headers, bytes.into()).into_response()
}

/// The page asks every second, and gets null while the revision that it has is `known` to be the latest.
async fn session(State(studio): State<Studio>, Query(words): Words) -> Answer<Json<Option<Session>>> {
    let describe = move || {
        let trouble = studio.store.refresh().err().map(|error| Note::from(&error).text);
        let (work, (can_undo, can_redo)) = (studio.store.work(), studio.store.can_travel());
        let mut session = Session {
            revision: String::new(),
            project: studio.store.path().display().to_string(),
            trouble,
            documents: work.project.clips.iter().map(|chain| listing::document(&studio, &work, chain)).collect(),
            characters: listing::characters(&studio, &work),
            current: studio.current.get().cloned(),
            writes: export::formats(),
            upload_limit: upload::LIMIT,
            can_undo,
            can_redo,
        };
        session.revision = digest(format!("{session:?}"));
        Ok(Json(Some(session).filter(|session| words.get("known") != Some(&session.revision))))
    };
    off_thread(describe).await
}

async fn receive(State(studio): State<Studio>, body: Body) -> Answer<Json<Added>> {
    let bytes = contents(body, upload::LIMIT).await?;
    off_thread(move || upload::receive(&studio, &bytes)).await.map(Json)
}

/// Its source stays in the project, so that an undo can put a take on it again.
async fn unlist_character(State(studio): State<Studio>, Path(name): Path<String>) -> Answer<()> {
    off_thread(move || {
        studio.store.change(|work| {
            work.extras.characters.retain(|listed| *listed != name);
            Ok(())
        })
    })
    .await
}

async fn export_file(State(studio): State<Studio>, Path(file): Path<String>, Query(words): Words) -> Answer<Response> {
    off_thread(move || export::write(&studio, &file, words.get("version").map(String::as_str))).await.map(download)
}

async fn video(State(studio): State<Studio>, Path(id): Path<String>, headers: HeaderMap) -> Answer<Response> {
    off_thread(move || footage::piece(&studio, &id, headers.get(header::RANGE).and_then(|range| range.to_str().ok())))
        .await
}

async fn skin(State(studio): State<Studio>, Path(key): Path<String>) -> Answer<Response> {
    figure::skin(&studio, &key).map(download)
}
