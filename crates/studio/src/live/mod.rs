//! The sockets for capture and the puppet. The page makes up the token of its session.
//!
//! The page films, finds hands and draws. Everything between is done here, by a session that outlives its socket.
//! The `decode_` functions and [`is_video`] are all that a message's bytes meet before they are believed.

mod body;
mod capture;
mod cast;
mod dropped;
mod puppet;
mod session;
mod socket;
mod spool;
mod tracker;
mod video;
mod wire;

use std::fs;
use std::sync::Arc;

use axum::Router;
use axum::routing::get;
use posewright::Error;
use tokio::sync::Semaphore;

pub use capture::CaptureSettings;
pub use posewright_vision::starts_as_video as is_video;
pub use puppet::PuppetSettings;
pub use wire::{
    Command, Contents, MOST_COMMAND_BYTES, MOST_FRAME_BYTES, Point, Sighting, WireError, WireFrame, decode_command,
    decode_frame,
};

use self::capture::Capture;
use self::puppet::Theatre;
use self::session::{Stage, save};
use self::socket::Sessions;
use self::spool::Spool;
use crate::studio::Studio;

/// The server's guard has refused a foreign `Origin` before any of these sees the upgrade.
pub(crate) fn routes(studio: &Studio) -> Router<Studio> {
    Router::new()
        .route("/live/capture", get(socket::upgrade).with_state(Sessions::<Capture>::new(studio.clone())))
        .route("/live/puppet", get(socket::upgrade).with_state(Sessions::<Theatre>::new(studio.clone())))
        .route(
            "/live/video",
            get(video::upgrade).with_state((studio.clone(), Arc::new(Semaphore::new(video::MOST_VIDEOS)))),
        )
        .route("/live/tracker", get(tracker::upgrade).with_state(Arc::new(Semaphore::new(tracker::MOST_TRACKERS))))
}

/// Makes a take of each recording that an earlier studio left unfinished, and says why of any that it cannot.
pub fn recover(studio: &Studio) -> Vec<Error> {
    let recover_one = |entry: fs::DirEntry| {
        let (name, length) = (entry.file_name(), entry.metadata().ok()?.len());
        let token = name.to_str()?.strip_suffix(".spool").filter(|token| wire::is_token(token))?;
        let is_take = studio
            .store
            .work()
            .extras
            .recordings
            .get(token)
            .is_some_and(|recorded| recorded.unfinished.as_ref().is_none_or(|(spooled, _)| *spooled == length));
        let opened = (!is_take).then(|| Spool::open(entry.path(), |_| {}))?.transpose()?;
        let saved = opened.and_then(|spool| match spool.header["stage"].as_str() {
            Some(Capture::NAME) => save::<Capture>(studio, token, spool, None),
            Some(Theatre::NAME) => save::<Theatre>(studio, token, spool, None),
            _ => Ok(()),
        });
        saved.err().map(|error| error.in_file(entry.path()))
    };
    fs::read_dir(studio.files_folder()).into_iter().flatten().flatten().filter_map(recover_one).collect()
}
