//! `study new` and `study serve`, with simulated participants over HTTP.

use std::collections::{BTreeSet, HashSet};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::sync::RwLock;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

use posewright_sample::Action;
use posewright_study::read_results;
use serde_json::{Value, json};

use crate::Desk;

const TRIALS: usize = 12;
const PATIENCE: Duration = Duration::from_secs(120);

/// 3 × 2 × 2 clips, each of its own length, made into `s.db`.
fn study(flags: &str) -> Desk {
    let (desk, mut seconds) = (Desk::new(), 1.0);
    for kind in ["adults", "children", "shrunk"] {
        std::fs::create_dir_all(desk.path(&format!("in/{kind}"))).unwrap();
        for actor in ["quentin", "ursula"] {
            for action in [Action::Wave, Action::Squat] {
                seconds += 0.1;
                desk.save(&format!("in/{kind}/{actor}_{action:?}.bvh"), &action.clip(seconds, 30.0));
            }
        }
    }
    assert!(desk.run(&format!("study new in -o s.db {flags}")).1.contains("3 × 2 × 2 = 12 stimuli"));
    desk
}

/// Dropping it kills the process, with no chance to tidy up.
struct Served {
    process: Child,
    address: String,
}

impl Served {
    fn start(desk: &Desk) -> Self {
        let mut command = desk.command("study serve s.db --port 0 --simulated -q");
        let mut served = Self { process: command.stdout(Stdio::piped()).spawn().unwrap(), address: String::new() };
        let url = BufReader::new(served.process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        assert!(url.starts_with("http://127.0.0.1:"), "{url}");
        served.address = url["http://".len()..].trim_end_matches('/').into();
        served
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

#[derive(Default)]
struct Browser {
    cookie: String,
    /// Every byte that it was sent.
    heard: Vec<u8>,
}

impl Browser {
    /// The status and the body; none if the connection broke.
    fn send(&mut self, address: &str, path: &str, body: Option<&Value>) -> Option<(u16, Vec<u8>)> {
        let (method, body) = body.map_or(("GET", String::new()), |body| ("POST", body.to_string()));
        let request = format!(
            "{method} {path} HTTP/1.1\r\nHost: {address}\r\nCookie: {}\r\nConnection: close\r\n\
             Content-Type: application/json\r\nContent-Length: {}\r\n\r\n{body}",
            self.cookie,
            body.len()
        );
        let (mut stream, mut response) = (TcpStream::connect(address).ok()?, Vec::new());
        // Under Wine, a connection to a server that was killed may never be closed.
        stream.set_read_timeout(Some(PATIENCE / 6)).ok()?;
        stream.write_all(request.as_bytes()).ok()?;
        stream.read_to_end(&mut response).ok()?;
        self.heard.extend(&response);
        let (head, body) = response.split_at(response.windows(4).position(|end| end == b"\r\n\r\n")? + 4);
        let head = str::from_utf8(head).unwrap();
        let header = |name: &str| head.lines().find_map(|line| line.strip_prefix(name));
        if let Some(cookie) = header("set-cookie: ") {
            self.cookie = cookie.split(';').next().unwrap().into();
        }
        (header("content-length: ")?.parse() == Ok(body.len())).then(|| (head[9..12].parse().unwrap(), body.to_vec()))
    }

    fn status(&mut self, served: &Served, path: &str, body: Option<&Value>) -> u16 {
        self.send(&served.address, path, body).unwrap().0
    }

    fn progress(&mut self, address: &str, path: &str, body: Option<&Value>) -> Option<Value> {
        let (status, body) = self.send(address, path, body)?;
        assert_eq!(status, 200, "{}", String::from_utf8_lossy(&body));
        Some(serde_json::from_slice::<Value>(&body).unwrap()["progress"].take())
    }

    fn joined(served: &Served) -> (Self, Value) {
        let mut browser = Self::default();
        browser.progress(&served.address, "/api/state", None).unwrap();
        let progress = browser.progress(&served.address, "/api/join", Some(&json!({}))).unwrap();
        (browser, progress)
    }
}

fn reply(progress: &Value, action: &str) -> Value {
    json!({ "ticket": progress["ticket"], "child": true, "action": action, "confidence": 4, "seconds": 1.5 })
}

fn stimulus(progress: &Value) -> String {
    format!("/api/stimulus/{}", progress["ticket"].as_str().unwrap())
}

/// Answers every trial, repeating whatever gets no response, as the page does.
fn take_part(number: usize, address: &RwLock<String>, acknowledged: &AtomicUsize) {
    let (mut browser, start) = (Browser::default(), Instant::now());
    let mut insist = |path: &str, body: Option<&Value>| loop {
        let address = address.read().unwrap().clone();
        if let Some(progress) = browser.progress(&address, path, body) {
            return progress;
        }
        assert!(start.elapsed() < PATIENCE, "the server never came back");
        std::thread::sleep(Duration::from_millis(20));
    };
    insist("/api/state", None);
    let mut progress = insist("/api/join", Some(&json!({ "label": format!("simulated {number}") })));
    for position in 1..=TRIALS {
        let reply = reply(&progress, &format!("simulated {number} at {position}"));
        progress = insist("/api/answer", Some(&reply));
        acknowledged.fetch_add(1, SeqCst);
        assert_eq!(progress["answered"], position);
        if (number + position).is_multiple_of(5) {
            assert_eq!(insist("/api/answer", Some(&reply)), progress);
            assert_eq!(insist("/api/state", None), progress);
        }
    }
    assert!(progress["ticket"].is_null() && progress["code"].is_string());
}

#[test]
fn fifty_simulated_participants_lose_and_double_nothing_through_kills() {
    const PEOPLE: usize = 50;
    let desk = study("");
    let mut served = Served::start(&desk);
    let (address, acknowledged) = (&RwLock::new(served.address.clone()), &AtomicUsize::new(0));
    let _last = std::thread::scope(|scope| {
        let people =
            Vec::from_iter((0..PEOPLE).map(|number| scope.spawn(move || take_part(number, address, acknowledged))));
        for quarter in 1..=2 {
            while acknowledged.load(SeqCst) < quarter * PEOPLE * TRIALS / 4 {
                assert!(!people.iter().all(|person| person.is_finished()));
                std::thread::sleep(Duration::from_millis(1));
            }
            // Holds new requests back, so that none goes to a port that another program may have taken since.
            let mut address = address.write().unwrap();
            drop(served);
            let promised = acknowledged.load(SeqCst);
            served = Served::start(&desk);
            let stored = read_results(desk.path("s.db")).unwrap().answers.len();
            assert!((promised..PEOPLE * TRIALS).contains(&stored), "{stored} stored, {promised} acknowledged");
            address.clone_from(&served.address);
        }
        served
    });

    let results = read_results(desk.path("s.db")).unwrap();
    assert_eq!((results.participants.len(), results.answers.len()), (PEOPLE, PEOPLE * TRIALS));
    let mut orders = HashSet::new();
    for (person, answers) in results.participants.iter().zip(results.answers.chunks(TRIALS)) {
        for (answer, position) in answers.iter().zip(1..) {
            assert_eq!(answer.said_action, format!("{} at {position}", person.label));
            assert!(answer.simulated && answer.position == position && answer.participant == person.number);
        }
        let order = Vec::from_iter(answers.iter().map(|answer| (&answer.actor_type, &answer.actor, &answer.action)));
        assert_eq!(BTreeSet::from_iter(&order).len(), TRIALS);
        orders.insert(order);
    }
    // Two of 50 share one of the 12! orders once in 400 000 runs.
    assert!(orders.len() >= PEOPLE - 1);
    assert!(desk.refuse("study new in -o s.db", 1).contains("holds answers (600)"));
}

#[test]
fn nothing_that_is_sent_tells_the_stimuli_apart() {
    for look in ["points", "mannequin"] {
        let desk = study(&format!("--look {look}"));
        let served = Served::start(&desk);
        let (mut sizes, mut urls, mut drawings) = (HashSet::new(), HashSet::new(), HashSet::new());
        for _ in 0..2 {
            let (mut browser, mut progress) = Browser::joined(&served);
            for _ in 0..TRIALS {
                let before = browser.heard.len();
                drawings.insert(browser.send(&served.address, &stimulus(&progress), None).unwrap().1);
                sizes.insert(browser.heard.len() - before);
                urls.insert(stimulus(&progress));
                progress = browser.progress(&served.address, "/api/answer", Some(&reply(&progress, "x"))).unwrap();
            }
            let heard = String::from_utf8_lossy(&browser.heard).to_lowercase();
            for word in ["adult", "child", "shrunk", "quentin", "ursula", "wave", "squat", ".bvh", "hips"] {
                assert!(!heard.contains(word), "{word} was sent");
            }
        }
        assert_eq!((sizes.len(), urls.len(), drawings.len()), (1, 2 * TRIALS, TRIALS));
    }
}

#[test]
fn participants_reach_only_their_own_trial() {
    let desk = study("");
    let served = Served::start(&desk);
    let [(mut first, hers), (mut second, _)] = [(); 2].map(|()| Browser::joined(&served));
    assert_eq!(second.status(&served, &stimulus(&hers), None), 409);
    assert_eq!(second.status(&served, "/api/answer", Some(&reply(&hers, "not mine"))), 409);
    assert_eq!(Browser::default().status(&served, &stimulus(&hers), None), 401);
    for path in ["/s.db", "/../s.db", "/api/results", "/api/stimulus/1", "/in/adults/ursula_Wave.bvh"] {
        assert!([404, 409].contains(&second.status(&served, path, None)), "{path}");
    }
    for (field, value) in [
        ("confidence", json!(0)),
        ("confidence", json!(8)),
        ("action", json!(" ")),
        ("action", json!("x".repeat(201))),
        ("child", json!("maybe")),
        ("seconds", json!(-1)),
    ] {
        let mut bad = reply(&hers, "waving");
        bad[field] = value;
        assert_eq!(first.status(&served, "/api/answer", Some(&bad)), 422, "{bad}");
    }
    let typed = "=1+1 <b>'); 走る";
    for action in [typed, "second thoughts"] {
        assert_eq!(first.status(&served, "/api/answer", Some(&reply(&hers, action))), 200);
    }
    assert_eq!(first.progress(&served.address, "/api/join", Some(&json!({}))).unwrap()["answered"], 1);
    assert_eq!(second.progress(&served.address, "/api/state", None).unwrap()["answered"], 0);
    assert!(!String::from_utf8_lossy(&second.heard).contains("走る"));
    let results = read_results(desk.path("s.db")).unwrap();
    assert_eq!(results.participants.len(), 2);
    assert_eq!(Vec::from_iter(results.answers.iter().map(|answer| &answer.said_action)), [typed]);
}

#[test]
fn a_version_1_study_carries_on() {
    let desk = Desk::new();
    desk.write("s.db", include_bytes!("../../../study/tests/study/version_1.db"));
    let served = Served::start(&desk);
    let mut browser = Browser { cookie: format!("posewright-study={}", "2".repeat(32)), ..Default::default() };
    let progress = browser.progress(&served.address, "/api/state", None).unwrap();
    assert_eq!(progress["answered"], 1);
    assert_eq!(browser.status(&served, &stimulus(&progress), None), 200);
    assert_eq!(browser.progress(&served.address, "/api/answer", Some(&reply(&progress, "x"))).unwrap()["answered"], 2);
    assert!(!String::from_utf8_lossy(&desk.bytes("s.db")).contains(&"2".repeat(32)));
    let results = read_results(desk.path("s.db")).unwrap();
    assert_eq!((results.design.cells.len(), results.participants.len(), results.answers.len()), (2, 2, 4));
}

#[test]
fn a_studys_file_holds_no_cookie_and_no_folder() {
    let desk = study("");
    let clip = desk.path("in/adults/ursula_Wave.bvh");
    desk.write("clips.csv", format!("actor_type,actor,action,file\nadult,1,wave,{}", clip.display()));
    desk.run("study new clips.csv -o s.db");
    let served = Served::start(&desk);
    let (browser, _) = Browser::joined(&served);
    let file = String::from_utf8_lossy(&desk.bytes("s.db")).into_owned();
    let (_, token) = browser.cookie.split_once('=').unwrap();
    let private = desk.0.path().file_name().unwrap().to_str().unwrap();
    assert!(file.contains("ursula_Wave.bvh") && !file.contains(token) && !file.contains(private));
}

#[test]
fn mistakes_are_named() {
    let desk = study("");
    assert!(desk.refuse("study serve take.csv --port 0", 1).contains("not a study"));
    assert!(desk.refuse("study serve none.db --port 0", 1).contains("no such file"));
    assert!(desk.refuse("study serve s.db --port 0 --allow-host a/b", 2).contains("not a host name"));
    assert!(desk.refuse("study new in -o take.csv", 1).contains("not replaced"));
    assert!(desk.refuse("study new in -o s.db --actions Wav", 2).contains("did you mean Wave"));
    std::fs::remove_file(desk.path("in/shrunk/ursula_Wave.bvh")).unwrap();
    assert!(desk.refuse("study new in -o s.db", 1).contains("shrunk ursula lacks Wave"));
    assert!(desk.run("study new in -o s.db --allow-unbalanced").1.contains("11 stimuli, not balanced"));
}
