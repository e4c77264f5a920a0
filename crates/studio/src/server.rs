//! The routes and the page on one port.

use std::sync::{Arc, Mutex, PoisonError};

use axum::body::Bytes;
use axum::extract::{Request, State};
use axum::http::{HeaderValue, Method, StatusCode, Uri};
use axum::routing::get;
use axum::{Json, Router};
use posewright::Error;
use posewright_web::{Server, ServerOptions};
use tower::ServiceExt;

use crate::api::API;
use crate::page::Page;
use crate::problem::{Problem, off_thread};
use crate::projects::{self, Recent};
use crate::routes;
use crate::studio::Studio;

/// A browser remembers the camera's permission for each port, so the same one is tried first.
const USUAL_PORT: u16 = 8643;
const NOTHING: &str = "there is nothing at this address";
/// No request leaves the machine. Textures and videos come as `blob:` and `data:`, the trackers are WebAssembly, and
/// `'self'` covers the WebSocket.
const POLICY: &str = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self' 'unsafe-inline'; \
                      img-src 'self' data: blob:; media-src 'self' blob:; connect-src 'self' data: blob:; \
                      worker-src 'self' blob:; object-src 'none'; base-uri 'none'; form-action 'none'; \
                      frame-ancestors 'none'";

/// The routes of the project that is open. A recording that is under way goes on into the one in which it began.
struct Desk {
    routes: Arc<Mutex<Router>>,
    recent: Recent,
}

impl Desk {
    fn open(&self, studio: Studio) {
        let (routes, own, recent, kept) =
            (Arc::downgrade(&self.routes), studio.clone(), self.recent.clone(), self.recent.clone());
        let list = async move |State(studio): State<Studio>| {
            off_thread(move || Ok(Json(projects::list(&studio, &recent)))).await
        };
        let switch = async move |body: Bytes| {
            let desk = Self { routes: routes.upgrade().unwrap_or_default(), recent: kept };
            let request = serde_json::from_slice(&body).map_err(Problem::malformed)?;
            off_thread(move || projects::switch(&own, &desk.recent, &request).map(|next| desk.open(next))).await
        };
        let wrong_method = async || Problem::new(StatusCode::METHOD_NOT_ALLOWED, "this route takes another method");
        let api = routes::project().route("/projects", get(list).post(switch)).merge(crate::live::routes(&studio));
        let api = api.method_not_allowed_fallback(wrong_method).fallback(async || Problem::missing(NOTHING));
        *self.routes.lock().unwrap_or_else(PoisonError::into_inner) = api.with_state(studio);
    }
}

/// A studio with a port on loopback. Connections wait until it runs.
pub struct StudioServer {
    server: Server,
    routes: Router,
}

impl StudioServer {
    /// Takes `port`, or any free one for 0. With none it takes the usual port, or any if that is taken.
    pub fn bind(studio: Studio, page: Page, port: Option<u16>, recent: Recent) -> Result<Self, Error> {
        let bind = |port| {
            let mut options = ServerOptions::default();
            (options.port, options.content_policy) = (port, HeaderValue::from_static(POLICY));
            Server::bind(&options)
        };
        let server = port.map_or_else(|| bind(USUAL_PORT).or_else(|_| bind(0)), bind).map_err(Error::input)?;
        let files = async move |method: Method, uri: Uri| match method {
            Method::GET | Method::HEAD => off_thread(move || page.respond(uri.path())).await,
            _ => Err(Problem::missing(NOTHING)),
        };
        recent.add(studio.store.path());
        let desk = Desk { routes: Arc::default(), recent };
        desk.open(studio);
        let routes = desk.routes;
        let api = tower::service_fn(move |request: Request| {
            routes.lock().unwrap_or_else(PoisonError::into_inner).clone().oneshot(request)
        });
        Ok(Self { server, routes: Router::new().nest_service(API, api).fallback(files) })
    }

    /// What to open in a browser. It ends in a slash.
    pub fn url(&self) -> String {
        self.server.url()
    }

    /// Serves until Ctrl-C, or on Unix SIGTERM.
    pub fn run(self) -> Result<(), Error> {
        self.server.run(self.routes).map_err(Error::input)
    }

    /// Serves until `stop` is ready.
    pub fn run_until(self, stop: impl Future<Output = ()>) -> Result<(), Error> {
        self.server.run_until(self.routes, stop).map_err(Error::input)
    }
}
