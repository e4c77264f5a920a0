//! The routes for documents, which `docs/studio-api.md` lists.

use axum::body::{Body, Bytes};
use axum::extract::{Path, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{delete, get, post, put};
use axum::{Json, Router};
use serde_json::Value;

use crate::document::{Place, Source};
use crate::packet::Packet;
use crate::recipe::{Recipe, Repair};
use crate::{Problem, Studio, export, off_thread, result, script, upload};

/// The most bytes in a recipe.
const RECIPE_LIMIT: usize = 1 << 20;

type Answer<T> = Result<T, Problem>;

pub fn documents() -> Router<Studio> {
    Router::new()
        .route("/session", get(session))
        .route("/files", post(receive))
        .route("/documents/{id}", delete(close_document))
        .route("/documents/{id}/source", get(document_source))
        .route("/documents/{id}/recipe", put(keep_recipe))
        .route("/documents/{id}/result", post(evaluate))
        .route("/documents/{id}/inspection", post(inspect))
        .route("/documents/{id}/export/{extension}", post(export_file))
        .route("/documents/{id}/script/{extension}", post(export_script))
        .route("/characters/{id}", delete(close_character))
        .route("/characters/{id}/source", get(character_source))
        .route("/skins/{key}", get(skin))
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

async fn recipe(body: Body) -> Answer<Recipe> {
    Recipe::parse(&contents(body, RECIPE_LIMIT).await?)
}

/// Users' bytes are never shown as a page, whatever they hold.
fn download(bytes: impl Into<Body>) -> Response {
    let headers = [(header::CONTENT_TYPE, "application/octet-stream"), (header::CONTENT_DISPOSITION, "attachment")];
    (headers, bytes.into()).into_response()
}

async fn session(State(studio): State<Studio>) -> Json<Value> {
    Json(studio.describe())
}

async fn receive(State(studio): State<Studio>, body: Body) -> Answer<Json<Value>> {
    let bytes = contents(body, upload::LIMIT).await?;
    off_thread(move || upload::receive(&studio, &bytes)).await.map(Json)
}

async fn close_document(State(studio): State<Studio>, Path(id): Path<String>) -> Answer<StatusCode> {
    studio.close_document(&id).map(|()| StatusCode::NO_CONTENT)
}

async fn close_character(State(studio): State<Studio>, Path(id): Path<String>) -> Answer<StatusCode> {
    studio.close_character(&id).map(|()| StatusCode::NO_CONTENT)
}

async fn document_source(State(studio): State<Studio>, Path(id): Path<String>) -> Answer<Response> {
    off_thread(move || source_bytes(&studio.document(&id)?.source)).await.map(download)
}

async fn character_source(State(studio): State<Studio>, Path(id): Path<String>) -> Answer<Response> {
    off_thread(move || source_bytes(&studio.avatar(&id)?.source)).await.map(download)
}

fn source_bytes(source: &Source) -> Answer<Bytes> {
    match &source.place {
        Place::Memory(bytes) => Ok(bytes.clone()),
        Place::Disk(path) => std::fs::read(path)
            .map(Bytes::from)
            .map_err(|error| Problem::missing(format!("{} cannot be read again: {error}", path.display()))),
    }
}

async fn keep_recipe(State(studio): State<Studio>, Path(id): Path<String>, body: Body) -> Answer<StatusCode> {
    studio.keep_recipe(&id, recipe(body).await?).map(|()| StatusCode::NO_CONTENT)
}

async fn evaluate(State(studio): State<Studio>, Path(id): Path<String>, body: Body) -> Answer<Packet> {
    let recipe = recipe(body).await?;
    off_thread(move || result::evaluate(&studio, &id, &recipe)).await
}

async fn inspect(State(studio): State<Studio>, Path(id): Path<String>, body: Body) -> Answer<Packet> {
    let repair = Repair::parse(&contents(body, RECIPE_LIMIT).await?)?;
    off_thread(move || result::inspect(&studio, &id, repair)).await
}

async fn export_file(
    State(studio): State<Studio>,
    Path((id, extension)): Path<(String, String)>,
    body: Body,
) -> Answer<Response> {
    let (recipe, format) = (recipe(body).await?, export::format_named(&extension)?);
    off_thread(move || export::write(&studio, &id, &recipe, format)).await.map(download)
}

async fn export_script(
    State(studio): State<Studio>,
    Path((id, extension)): Path<(String, String)>,
    body: Body,
) -> Answer<Json<Value>> {
    let (recipe, format) = (recipe(body).await?, export::format_named(&extension)?);
    off_thread(move || script::write(&studio, &id, &recipe, format)).await.map(Json)
}

async fn skin(State(studio): State<Studio>, Path(key): Path<String>) -> Answer<Response> {
    studio.skins().get(&key).map(download)
}
