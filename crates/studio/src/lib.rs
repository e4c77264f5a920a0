//! The studio of Posewright: its server and its page.
//!
//! A [`Studio`] holds documents and characters by id. The page edits one by sending a recipe, which is plain data:
//! `stages` turns it into a clip, caching each step, `keys` warps that, and `result`, `export` and `script` give it back
//! as poses, as a file, or as the commands that repeat it. A [`StudioServer`] serves those routes and the [`Page`] on
//! loopback, behind the guard of `posewright-web`. `web/src/api.ts` is the page's side of the routes.
//!
//! A live route takes the [`Studio`] as its state. It shows a skeleton with [`Studio::figure`] and [`node_numbers`], and
//! keeps a performance with [`Studio::add_recording`].
//!
//! This crate is internal. The stable interface is what the `posewright` crate exports.

mod document;
mod export;
mod figure;
mod keys;
pub mod live;
mod memo;
mod packet;
mod page;
mod problem;
mod recipe;
mod recordings;
mod result;
mod routes;
mod script;
mod server;
mod stages;
mod studio;
mod upload;

pub use figure::node_numbers;
pub use page::Page;
pub use problem::{Problem, off_thread};
pub use server::StudioServer;
pub use studio::Studio;

/// Where the page's routes start.
const API: &str = "/api/v1";
