//! The shared server, on loopback.

use std::io::{Read, Write};
use std::net::TcpStream;

use axum::{Router, routing::get};
use posewright_web::{Server, ServerOptions, WebError, random_token};

/// The response to each set of header lines.
fn responses(names: &[&str], requests: &[&str]) -> Vec<String> {
    let mut options = ServerOptions::default();
    options.names = names.iter().map(ToString::to_string).collect();
    let server = Server::bind(&options).unwrap();
    let address = server.address();
    assert!(address.ip().is_loopback());
    let (stop, stopped) = tokio::sync::oneshot::channel();
    let routes = Router::new().route("/", get(async || "welcome"));
    let running = std::thread::spawn(|| server.run_until(routes, async { stopped.await.unwrap() }));
    let ask = |headers: &&str| {
        let (mut stream, mut response) = (TcpStream::connect(address).unwrap(), String::new());
        write!(stream, "GET / HTTP/1.1\r\n{headers}\r\nConnection: close\r\n\r\n").unwrap();
        stream.read_to_string(&mut response).unwrap();
        response
    };
    let responses = requests.iter().map(ask).collect();
    stop.send(()).unwrap();
    running.join().unwrap().unwrap();
    responses
}

#[test]
fn own_pages_are_served_with_security_headers() {
    let own = [
        "Host: localhost:9",
        "Host: [::1]:9",
        "Host: 127.0.0.1:9\r\nOrigin: http://127.0.0.1:9",
        "Host: Lab.test\r\nOrigin: https://lab.test",
        "Host: 127.0.0.1:9\r\nOrigin: https://lab.test",
    ];
    for response in responses(&["lab.test"], &own) {
        assert!(response.ends_with("welcome"), "{response}");
        assert!(response.contains("content-security-policy: default-src 'none'") && response.contains("nosniff"));
    }
}

#[test]
fn foreign_hosts_and_origins_are_refused() {
    let foreign = [
        "Accept: */*",
        "Host: other.test",
        "Host: localhost.other.test",
        "Host: other.test@localhost",
        "Host: 192.0.2.1",
        "Host: localhost:9\r\nOrigin: http://other.test",
        "Host: localhost:9\r\nOrigin: http://localhost:10",
        "Host: lab.test:9\r\nOrigin: http://lab.test:10",
        "Host: localhost:9\r\nOrigin: null",
    ];
    for response in responses(&["lab.test"], &foreign) {
        assert!(response.starts_with("HTTP/1.1 403") && !response.contains("welcome"), "{response}");
    }
}

#[test]
fn a_taken_port_and_a_bad_name_are_errors() {
    let mut options = ServerOptions::default();
    let first = Server::bind(&options).unwrap();
    options.port = first.address().port();
    assert!(matches!(Server::bind(&options), Err(WebError::Bind { .. })));
    options.names = vec!["https://lab.test/".into()];
    assert!(matches!(Server::bind(&options), Err(WebError::Name(_))));
}

#[test]
fn tokens_differ() {
    let [first, second] = [(); 2].map(|()| random_token().unwrap());
    assert!(first != second && first.len() == 32);
}
