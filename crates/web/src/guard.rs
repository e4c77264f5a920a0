//! Who may ask, and what a browser may do with the answer.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

const SECURITY_HEADERS: [(&str, &str); 6] = [
    ("cache-control", "no-store"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
];

pub struct Guard {
    pub loopback_only: bool,
    pub names: Vec<String>,
    pub content_policy: HeaderValue,
}

impl Guard {
    fn is_listed(&self, host: &str) -> bool {
        self.names.iter().any(|name| name.eq_ignore_ascii_case(host))
    }

    /// A stranger can point a name of theirs at this machine (DNS rebinding), but cannot do so with a bare address.
    /// The port is free, because a tunnel changes it.
    fn is_own(&self, host: &str) -> bool {
        let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
        host.eq_ignore_ascii_case("localhost")
            || self.is_listed(host)
            || address.is_ok_and(|address| address.is_loopback() || !self.loopback_only)
    }

    fn refusal(&self, headers: &HeaderMap) -> Option<&'static str> {
        let host = headers.get(header::HOST).and_then(|host| authority(host.to_str().ok()?));
        let Some(host) = host.filter(|host| self.is_own(host.host())) else {
            return Some("This server does not answer to that name. Use the address that it printed.");
        };
        let origin = headers.get(header::ORIGIN)?.to_str().ok();
        let origin = origin.and_then(|text| authority(text.strip_prefix("http://").or(text.strip_prefix("https://"))?));
        // A proxy may put its target in `Host`, while the page's origin has the public name.
        let behind_proxy = |origin: &Authority| self.is_listed(origin.host()) && !self.is_listed(host.host());
        let is_own_page = origin.is_some_and(|origin| origin == host || behind_proxy(&origin));
        (!is_own_page).then_some("This server answers its own pages only.")
    }
}

pub fn authority(text: &str) -> Option<Authority> {
    text.parse().ok().filter(|_| !text.contains('@'))
}

pub async fn guarded(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let mut response = match guard.refusal(request.headers()) {
        Some(reason) => (StatusCode::FORBIDDEN, reason).into_response(),
        None => next.run(request).await,
    };
    let headers = response.headers_mut();
    headers.entry(header::CONTENT_SECURITY_POLICY).or_insert_with(|| guard.content_policy.clone());
    for (name, value) in SECURITY_HEADERS {
        headers.entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
