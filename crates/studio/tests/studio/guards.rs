//! Whom the server answers, and with what.

use std::fs;

use posewright_studio::Page;
use serde_json::json;

use crate::{Bench, EXAMPLE};

#[test]
fn foreign_hosts_and_origins_are_refused() {
    let bench = Bench::new();
    assert!(bench.host.starts_with("127.0.0.1:"));
    let close = |headers: &str| bench.raw(&format!("DELETE /api/v1/characters/none HTTP/1.1\r\n{headers}"), b"").status;
    assert_eq!(close("Host: other.test"), 403);
    assert_eq!(close(&format!("Host: {}\r\nOrigin: http://other.test", bench.host)), 403);
    assert_eq!(bench.raw("GET / HTTP/1.1\r\nHost: other.test", b"").status, 403);
    assert_eq!(close(&format!("Host: {0}\r\nOrigin: http://{0}", bench.host)), 200);
}

#[test]
fn the_page_is_served_from_its_folder_alone_under_a_closed_policy() {
    let bench = Bench::new();
    fs::create_dir_all(bench.folder.path().join("page/assets")).unwrap();
    for (name, text) in [("page/index.html", "<p>"), ("page/assets/a.wasm", "code"), ("private.txt", "mine")] {
        fs::write(bench.folder.path().join(name), text).unwrap();
    }
    let page = bench.get("/");
    let policy = page.head.lines().find_map(|line| line.strip_prefix("content-security-policy: ")).unwrap();
    let local = ["'self'", "'none'", "'wasm-unsafe-eval'", "'unsafe-inline'", "data:", "blob:"];
    assert!(policy.starts_with("default-src 'self'; script-src 'self' 'wasm-unsafe-eval';"));
    assert!(policy.split(';').flat_map(|rule| rule.split_whitespace().skip(1)).all(|source| local.contains(&source)));
    assert!(page.head.contains("text/html") && bench.get("/assets/a.wasm").head.contains("application/wasm"));

    let absolute = format!("/{}", bench.folder.path().join("private.txt").display());
    for path in ["/../private.txt", "/assets/../../private.txt", "/%2e%2e/private.txt", &absolute, "/assets"] {
        bench.get(path).refused(404, "nothing at this address");
    }
}

#[test]
fn a_request_can_name_only_what_is_in_the_project() {
    let bench = Bench::new();
    fs::write(bench.folder.path().join("mine.bvh"), bench.export(EXAMPLE, "bvh").bytes()).unwrap();
    let before = bench.text();
    for step in [
        json!({ "do": "retarget", "to": "mine.bvh" }),
        json!({ "do": "scale", "to": EXAMPLE, "to_map": "mine.bvh" }),
        json!({ "do": "blend", "with": ["../mine.bvh"] }),
        json!({ "do": "repair", "library": bench.folder.path().join("mine.bvh") }),
        json!({ "do": "warp", "keys": { "pose": [{ "time": 1, "clip": "mine.bvh" }] } }),
    ] {
        bench.post(EXAMPLE, "result", &json!([step])).refused(422, "not in the project");
        bench.save(EXAMPLE, &json!([step])).refused(422, "not in the project");
    }
    bench.post(EXAMPLE, "again", &json!({ "map": "mine.bvh" })).refused(422, "not in the project");
    bench.post(EXAMPLE, "output", &json!(["bvh/../../mine.bvh", true])).refused(404, "not written");
    bench.export("mine.bvh", "bvh").refused(404, "no clip");
    assert_eq!(bench.text(), before);
}

#[test]
fn large_bodies_and_unknown_routes_are_refused_as_json() {
    let bench = Bench::new();
    let claim = |path: &str, size: usize| {
        bench.raw(&format!("POST /api/v1/{path} HTTP/1.1\r\nHost: {}\r\nContent-Length: {size}", bench.host), b"")
    };
    claim("files", crate::whole(&bench.session()["uploadLimit"]) + 1).refused(413, "256 MB");
    claim("takes/1/result", 2 << 20).refused(413, "1 MB");
    claim("takes/1/result", 0).refused(400, "cannot be read");
    claim("session", 0).refused(405, "another method");
    bench.get("/api/v1/nothing").refused(404, "nothing at this address");
    bench.get("/api/v1/skins/0").refused(404, "no longer held");
}

#[test]
fn the_built_page_is_served_whole_or_its_absence_is_explained() {
    let page = match Page::find() {
        Ok(page) => page,
        Err(absence) => return assert!(absence.to_string().contains("build"), "{absence}"),
    };
    let bench = Bench::serving(tempfile::tempdir().unwrap().into(), Some(page));
    let index = String::from_utf8(bench.get("/").bytes()).unwrap();
    assert!(index.trim_end().ends_with("</html>"));
    let assets: Vec<&str> = index.split('"').filter(|part| part.starts_with("/assets/")).collect();
    assert!(!assets.is_empty() && assets.iter().all(|path| !bench.get(path).bytes().is_empty()));
}
