//! The studio's server, driven over loopback as its page drives it.

mod client;
mod editing;
mod files;
mod guards;
mod live;
mod project;
mod shots;
mod types;

use std::ops::Deref;
use std::sync::Arc;
use std::thread::JoinHandle;

use client::{Client, Reply};
use posewright_core::Clip;
use posewright_formats::Format;
use posewright_studio::{Page, Recent, Studio, StudioServer};
use serde_json::Value;
use tempfile::TempDir;
use tokio::sync::oneshot;

/// The example take's clip.
const EXAMPLE: &str = "jumping-jacks";

/// A running studio, with its project, page and recordings in a scratch folder.
struct Bench {
    studio: Studio,
    client: Client,
    folder: Arc<TempDir>,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Bench {
    fn new() -> Self {
        Self::in_folder(tempfile::tempdir().unwrap())
    }

    fn in_folder(folder: TempDir) -> Self {
        Self::serving(Arc::new(folder), None)
    }

    /// As after Ctrl-C.
    fn restarted(self) -> Self {
        let folder = self.folder.clone();
        drop(self);
        Self::serving(folder, None)
    }

    fn serving(folder: Arc<TempDir>, page: Option<Page>) -> Self {
        let studio = Studio::open(&folder.path().join("shot.toml"), None).unwrap();
        if !folder.path().join("shot.toml").exists() {
            studio.add_example().unwrap();
        }
        assert!(posewright_studio::live::recover(&studio).is_empty());
        let page = page.unwrap_or_else(|| Page::Folder(folder.path().join("page")));
        let server =
            StudioServer::bind(studio.clone(), page, Some(0), Recent(Some(folder.path().join("recent")))).unwrap();
        let (client, (stop, stopped)) = (Client::at(&server.url()), oneshot::channel());
        let thread = std::thread::spawn(|| server.run_until(async { stopped.await.unwrap() }).unwrap());
        Self { studio, client, folder, running: Some((stop, thread)) }
    }

    fn text(&self) -> String {
        std::fs::read_to_string(self.folder.path().join("shot.toml")).unwrap()
    }

    #[track_caller]
    fn evaluate(&self, clip: &str, steps: &Value) -> Packet {
        Packet::of(self.post(clip, "result", steps))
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
    posewright::internal::write_clip(clip, format, &Default::default(), &mut bytes).unwrap();
    bytes
}
