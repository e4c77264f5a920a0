//! The routes and the page on one port.

use axum::Router;
use axum::http::{HeaderValue, Method, StatusCode, Uri};
use posewright::Error;
use posewright_web::{Server, ServerOptions};

use crate::api::API;
use crate::page::Page;
use crate::problem::{Problem, off_thread};
use crate::routes;
use crate::studio::Studio;

/// A browser remembers the camera's permission for each port, so the same one is tried first.
const USUAL_PORT: u16 = 8643;
/// No request leaves the machine. Textures and videos come as `blob:` and `data:`, the trackers are WebAssembly, and
/// `'self'` covers the WebSocket.
const POLICY: &str = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self' 'unsafe-inline'; \
                      img-src 'self' data: blob:; media-src 'self' blob:; connect-src 'self' data: blob:; \
                      worker-src 'self' blob:; object-src 'none'; base-uri 'none'; form-action 'none'; \
                      frame-ancestors 'none'";

/// A studio with a port on loopback. Connections wait until it runs.
pub struct StudioServer {
    server: Server,
    routes: Router,
}

impl StudioServer {
    /// Takes `port`, or any free one for 0. With none it takes the usual port, or any if that is taken.
    pub fn bind(studio: Studio, page: Page, port: Option<u16>) -> Result<Self, Error> {
        let bind = |port| {
            let mut options = ServerOptions::default();
            (options.port, options.content_policy) = (port, HeaderValue::from_static(POLICY));
            Server::bind(&options)
        };
        let server = port.map_or_else(|| bind(USUAL_PORT).or_else(|_| bind(0)), bind).map_err(Error::input)?;
        let files = async move |method: Method, uri: Uri| match method {
            Method::GET | Method::HEAD => off_thread(move || page.respond(uri.path())).await,
            _ => Err(Problem::missing("there is nothing at this address")),
        };
        let wrong_method = async || Problem::new(StatusCode::METHOD_NOT_ALLOWED, "this route takes another method");
        let api = routes::project().merge(crate::live::routes(&studio));
        let routes = Router::new().nest(API, api.method_not_allowed_fallback(wrong_method));
        Ok(Self { server, routes: routes.fallback(files).with_state(studio) })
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
