//! Listening, serving and stopping.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::HeaderValue;
use axum::serve::ListenerExt;
use tokio::runtime::{Builder, Handle, Runtime};

use crate::guard::{Guard, authority, guarded};

/// A content security policy under which a page loads and calls nothing but its own server, and has no inline code.
pub const STRICT_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; \
                                 connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
/// How long open requests and sockets get to finish, once the server is told to stop.
const GRACE: Duration = Duration::from_secs(2);
const WORKER_THREADS: usize = 2;
const BLOCKING_THREADS: usize = 8;

/// Why a server could not start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WebError {
    /// The port or the address is not to be had.
    #[error("cannot listen on {address}: {cause}; choose another port or address")]
    Bind {
        /// What was asked for.
        address: SocketAddr,
        /// What the system said.
        cause: io::Error,
    },
    /// An allowed name is not a bare host name.
    #[error("`{0}` is not a host name; give one such as lab.example.org, with no scheme, port or path")]
    Name(String),
    /// The system refused a thread, a socket or random numbers.
    #[error("the server cannot run: {0}")]
    Start(#[from] io::Error),
}

/// Where a server listens, and whom it answers.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ServerOptions {
    /// The default is loopback.
    pub address: IpAddr,
    /// The default, 0, takes any free port.
    pub port: u16,
    /// Host names to answer to, besides `localhost` and bare addresses.
    pub names: Vec<String>,
    /// For responses that set none of their own. The default is [`STRICT_POLICY`].
    pub content_policy: HeaderValue,
}

impl Default for ServerOptions {
    fn default() -> Self {
        let content_policy = HeaderValue::from_static(STRICT_POLICY);
        Self { address: Ipv4Addr::LOCALHOST.into(), port: 0, names: Vec::new(), content_policy }
    }
}

/// A bound port. Connections wait from now on, and are answered once it runs.
pub struct Server {
    runtime: Runtime,
    listener: TcpListener,
    address: SocketAddr,
    guard: Guard,
}

impl Server {
    /// Takes the port.
    pub fn bind(options: &ServerOptions) -> Result<Self, WebError> {
        let is_bare = |name: &&String| authority(name).is_some_and(|parsed| parsed.host() == *name);
        if let Some(name) = options.names.iter().find(|name| !is_bare(name)) {
            return Err(WebError::Name(name.clone()));
        }
        let address = SocketAddr::new(options.address, options.port);
        let listener = TcpListener::bind(address).map_err(|cause| WebError::Bind { address, cause })?;
        listener.set_nonblocking(true)?;
        let mut runtime = Builder::new_multi_thread();
        runtime.worker_threads(WORKER_THREADS).max_blocking_threads(BLOCKING_THREADS).enable_all();
        let guard = Guard {
            loopback_only: options.address.is_loopback(),
            names: options.names.clone(),
            content_policy: options.content_policy.clone(),
        };
        Ok(Self { runtime: runtime.build()?, address: listener.local_addr()?, listener, guard })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// What to open in a browser on this machine. It ends in a slash.
    pub fn url(&self) -> String {
        let host = match self.address.ip() {
            IpAddr::V4(Ipv4Addr::UNSPECIFIED) => Ipv4Addr::LOCALHOST.into(),
            IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Ipv6Addr::LOCALHOST.into(),
            host => host,
        };
        format!("http://{}/", SocketAddr::new(host, self.address.port()))
    }

    /// Its runtime, for tasks that run beside the routes.
    pub fn runtime(&self) -> &Handle {
        self.runtime.handle()
    }

    /// Serves until Ctrl-C, or on Unix SIGTERM.
    pub fn run(self, routes: Router) -> Result<(), WebError> {
        self.run_until(routes, crate::interrupt::interrupted())
    }

    /// Serves until `stop` is ready.
    pub fn run_until(self, routes: Router, stop: impl Future<Output = ()>) -> Result<(), WebError> {
        let routes = routes.layer(axum::middleware::from_fn_with_state(Arc::new(self.guard), guarded));
        let outcome = self.runtime.block_on(async {
            // Small messages must not wait to be joined with later ones.
            let listener =
                tokio::net::TcpListener::from_std(self.listener)?.tap_io(|stream| drop(stream.set_nodelay(true)));
            let (stopping, stopped) = tokio::sync::oneshot::channel::<()>();
            let serving = axum::serve(listener, routes).with_graceful_shutdown(async { stopped.await.unwrap_or(()) });
            let deadline = async {
                stop.await;
                drop(stopping);
                tokio::time::sleep(GRACE).await;
            };
            tokio::select! {
                biased;
                () = deadline => Ok(()),
                outcome = serving => outcome,
            }
        });
        self.runtime.shutdown_timeout(GRACE);
        Ok(outcome?)
    }
}
