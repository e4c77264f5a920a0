//! The studio's server, driven over loopback as its page drives it.

mod client;
mod editing;
mod files;
mod guards;
mod live;

use std::ops::Deref;
use std::thread::JoinHandle;

use client::{Client, Reply};
use posewright::{Clip, Format};
use posewright_studio::{Page, Studio, StudioServer};
use serde_json::Value;
use tokio::sync::oneshot;

/// The id of the example take.
const EXAMPLE: &str = "d1";

/// A running studio, with the example open and its page and recordings in a scratch folder.
struct Bench {
    studio: Studio,
    client: Client,
    folder: tempfile::TempDir,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Bench {
    fn new() -> Self {
        Self::serving(None)
    }

    fn serving(page: Option<Page>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let studio = Studio::new(folder.path().join("recordings"));
        studio.furnish().unwrap();
        let page = page.unwrap_or_else(|| Page::Folder(folder.path().join("page")));
        let server = StudioServer::bind(studio.clone(), page, Some(0)).unwrap();
        let (client, (stop, stopped)) = (Client::at(&server.url()), oneshot::channel());
        let thread = std::thread::spawn(|| server.run_until(async { stopped.await.unwrap() }).unwrap());
        Self { studio, client, folder, running: Some((stop, thread)) }
    }

    fn session(&self) -> Value {
        self.get("/api/v1/session").json()
    }

    #[track_caller]
    fn evaluate(&self, id: &str, recipe: &Value) -> Packet {
        Packet::of(self.post(id, "result", recipe))
    }
}

impl Deref for Bench {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl Drop for Bench {
    fn drop(&mut self) {
        let (stop, thread) = self.running.take().unwrap();
        stop.send(()).unwrap();
        thread.join().unwrap();
    }
}

struct Packet {
    header: Value,
    data: Vec<u8>,
}

impl Packet {
    #[track_caller]
    fn of(reply: Reply) -> Self {
        let bytes = reply.bytes();
        let end = 4 + u32::from_le_bytes(bytes[..4].try_into().unwrap()) as usize;
        assert_eq!(end % 4, 0);
        Self { header: serde_json::from_slice(&bytes[4..end]).unwrap(), data: bytes[end..].to_vec() }
    }

    fn bytes(&self, name: &str) -> &[u8] {
        let array = self.header["arrays"].as_array().unwrap().iter().find(|array| array["name"] == name).unwrap();
        let size = if array["type"] == "f32" { 4 } else { 1 };
        &self.data[whole(&array["offset"])..][..whole(&array["length"]) * size]
    }

    fn floats(&self, name: &str) -> Vec<f32> {
        self.bytes(name).as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()
    }
}

fn whole(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

fn written(clip: &Clip, format: Format) -> Vec<u8> {
    let mut bytes = Vec::new();
    posewright::write_clip(clip, format, &Default::default(), &mut bytes).unwrap();
    bytes
}
