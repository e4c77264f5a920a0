//! The sockets for capture and the puppet, which docs/capture.md describes.
//!
//! The page detects landmarks and draws. Everything between is done here, by a session that outlives its socket.
//! The `decode_` functions and [`is_video`] are all that a message's bytes meet before they are believed.

mod body;
mod capture;
mod cast;
mod puppet;
mod session;
mod socket;
mod video;
mod wire;

use std::sync::Arc;

use axum::Router;
use axum::routing::get;
use tokio::sync::Semaphore;

pub use capture::CaptureSettings;
pub use puppet::PuppetSettings;
pub use video::is_video;
pub use wire::{
    Command, Contents, MOST_COMMAND_BYTES, MOST_FRAME_BYTES, Point, Sighting, WireError, WireFrame, decode_command,
    decode_frame,
};

use self::socket::Sessions;
use crate::Studio;

/// The server's guard has refused a foreign `Origin` before any of these sees the upgrade.
pub(crate) fn routes(studio: &Studio) -> Router<Studio> {
    Router::new()
        .route("/live/capture", get(socket::upgrade).with_state(Sessions::<capture::Capture>::new(studio.clone())))
        .route("/live/puppet", get(socket::upgrade).with_state(Sessions::<puppet::Theatre>::new(studio.clone())))
        .route("/live/video", get(video::upgrade).with_state(Arc::new(Semaphore::new(video::MOST_VIDEOS))))
}
