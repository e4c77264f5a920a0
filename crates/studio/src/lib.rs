//! The studio of Posewright: its server and its page.
//!
//! A [`Studio`] works on one project, whose file is the only state that lasts. Each of the page's takes is a clip of
//! the project, and its edits are that clip's steps, which `posewright::project::Run` applies. A [`StudioServer`] serves
//! the routes and the [`Page`] on loopback, behind the guard of `posewright-web`.
//!
//! This crate is internal. The stable interface is what the `posewright` crate exports.

pub mod api;
mod export;
mod figure;
mod footage;
mod history;
mod listing;
pub mod live;
mod opening;
mod packet;
mod page;
mod problem;
mod projects;
mod recordings;
mod result;
mod rewrite;
mod routes;
mod row;
mod server;
mod stages;
mod store;
mod studio;
mod takes;
mod upload;

pub use page::Page;
pub use projects::Recent;
pub use server::StudioServer;
pub use studio::Studio;
