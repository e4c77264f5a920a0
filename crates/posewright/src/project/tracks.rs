//! What was seen in a project's videos, kept beside its stamps so that none is tracked twice.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use posewright_formats::ReadOptions;
use posewright_vision::{Tracking, Tracks};

use super::inputs::version_of;
use super::run::{Run, Watcher};
use super::stamp;
use crate::output::write_whole;
use crate::{Error, track};

impl Run<'_> {
    pub(super) fn tracks(
        &self,
        video: &Path,
        options: &ReadOptions,
        watcher: &dyn Watcher,
    ) -> Result<Arc<Tracks>, Error> {
        let Tracking { model, body_only } = track::tracking_of(options)?;
        let model = format!("{}{}", model.name(), if body_only { "-body" } else { "" });
        self.cache.tracks.get_or_make(format!("{model} {}", version_of(video)), || {
            let contents = self.cache.stores_tracks.then(|| stamp::digest_of(video)).flatten();
            let name = contents.map(|digest| format!("{digest}-{model}-{}.tracks", env!("CARGO_PKG_VERSION")));
            let store = name.map(|name| self.folder.join(stamp::FOLDER).join(name));
            // One that is damaged is made again.
            if let Some(known) = store.as_ref().and_then(|store| serde_json::from_slice(&fs::read(store).ok()?).ok()) {
                return Ok(known);
            }
            let tracks = track::track(video, options, &mut |share| {
                watcher.progress("tracking", share);
                !watcher.is_stopped()
            })?;
            // A folder that cannot be written only costs time.
            if let Some(store) = store.filter(|_| fs::create_dir_all(self.folder.join(stamp::FOLDER)).is_ok()) {
                _ = write_whole(&store, |out| serde_json::to_writer(out, &tracks));
            }
            Ok(tracks)
        })
    }
}
