//! The live sockets, with a procedural performer in place of a tracker.

mod capture;
mod messages;
mod puppet;

use std::fs;
use std::net::TcpStream;
use std::time::Duration;

use serde_json::{Value, json};
use tungstenite::{Message, WebSocket};

use crate::Bench;

const SPOOL: &str = "shot-files/t.spool";
/// Of every picture, in pixels.
const SIZE: (u16, u16) = (160, 120);

/// A page's socket.
struct Line(WebSocket<TcpStream>);

impl Line {
    fn open(bench: &Bench, route: &str) -> Self {
        let stream = TcpStream::connect(&bench.host).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
        stream.set_nodelay(true).unwrap();
        Self(tungstenite::client(format!("ws://{}/api/v1/live/{route}", bench.host), stream).unwrap().0)
    }

    fn say(&mut self, message: Value) {
        self.0.send(Message::text(message.to_string())).unwrap();
    }

    /// The next reply, which must be of this type.
    #[track_caller]
    fn hear(&mut self, kind: &str) -> Value {
        let reply: Value = serde_json::from_slice(&self.0.read().unwrap().into_data()).unwrap();
        assert_eq!(reply["type"], kind, "{reply}");
        reply
    }

    #[track_caller]
    fn complains(&mut self, kind: &str, words: &str) {
        let reply = self.hear(kind);
        assert!(reply["text"].as_str().unwrap().contains(words), "{reply}");
    }

    #[track_caller]
    fn configure(&mut self, settings: Value) -> Value {
        self.say(json!({ "type": "settings", "settings": settings }));
        self.hear("scene")["scene"].take()
    }

    fn send(&mut self, frame: Vec<u8>) {
        self.0.send(Message::binary(frame)).unwrap();
    }

    #[track_caller]
    fn step(&mut self, frame: Vec<u8>) -> Value {
        self.send(frame);
        self.hear("pose")
    }

    fn begin(&mut self, first: u32) {
        self.say(json!({ "type": "begin", "take": "t", "name": "../my take", "first": first }));
    }

    fn finish(&mut self, cut: f64) {
        self.say(json!({ "type": "finish", "take": "t", "cut": cut }));
    }
}

/// Frame `index` at 30 a second. `counts` are its kind, its bodies and its hands.
fn frame(counts: [u8; 3], index: usize, recorded: bool, contents: &[u8]) -> Vec<u8> {
    let number = if recorded { index as u32 } else { u32::MAX };
    let time = 5.0 + index as f64 / 30.0;
    let size = [SIZE.0.to_le_bytes(), SIZE.1.to_le_bytes()].concat();
    [&counts[..], &[0], &number.to_le_bytes(), &time.to_le_bytes(), &size, contents].concat()
}

fn bytes_of(points: &[[f32; 6]]) -> Vec<u8> {
    points.iter().flatten().flat_map(|number| number.to_le_bytes()).collect()
}

fn recordings(bench: &Bench) -> Vec<String> {
    let files = fs::read_dir(bench.studio.recordings_folder()).into_iter().flatten();
    files.map(|file| file.unwrap().file_name().into_string().unwrap()).collect()
}

/// A studio on the files that `bench` would leave if it were killed now, in the middle of a line.
fn after_a_kill(bench: &Bench) -> Bench {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("shot-files")).unwrap();
    fs::write(folder.path().join("shot.toml"), bench.text()).unwrap();
    let spool = fs::read_to_string(bench.folder.path().join(SPOOL)).unwrap();
    fs::write(folder.path().join(SPOOL), spool + "\n{\"seen\":tr").unwrap();
    Bench::in_folder(folder)
}

/// Records `frames` with no break, and then with a kill and with Ctrl-C before frame `at`. Each must give one take, with
/// the same file.
fn assert_outlives_the_studio(route: &str, settings: &Value, frames: &[Vec<u8>], at: usize) {
    let record = |bench: &Bench, frames: &[Vec<u8>], first: usize| {
        let mut line = Line::open(bench, route);
        line.configure(settings.clone());
        let is_recorded = |frame: &&Vec<u8>| frame[4..8] != u32::MAX.to_le_bytes();
        frames.iter().filter(|frame| !is_recorded(frame)).for_each(|frame| drop(line.step(frame.clone())));
        line.begin(first as u32);
        frames.iter().filter(is_recorded).for_each(|frame| drop(line.step(frame.clone())));
        line
    };
    let finish = |bench: &Bench, mut line: Line| {
        line.finish(0.0);
        let file = fs::read(line.hear("recorded")["document"]["path"].as_str().unwrap()).unwrap();
        assert_eq!((recordings(bench).len(), bench.session()["documents"].as_array().unwrap().len()), (1, 2));
        assert!(!bench.folder.path().join(SPOOL).exists());
        file
    };
    let (unbroken, broken) = (Bench::new(), Bench::new());
    let whole = finish(&unbroken, record(&unbroken, frames, 0));
    let _line = record(&broken, &frames[..at], 0);
    for bench in [after_a_kill(&broken), broken.restarted().restarted()] {
        assert!(crate::whole(&bench.take("my-take")["frames"]) > 5, "its start is a take even if no page comes back");
        assert!(finish(&bench, record(&bench, &frames[at - 2..], at - 2)) == whole);
    }
}
