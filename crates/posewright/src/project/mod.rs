//! Work that is saved: sources, the steps that make clips of them, and the files to write.
//!
//! ```no_run
//! use posewright::project::{Cache, Freshness, Project, Run};
//!
//! let project = Project::open("shot/shot.toml")?;
//! Run::new(&project, "shot".as_ref(), &Cache::default(), &()).build(Freshness::KeepFresh)?;
//! # Ok::<(), posewright::Error>(())
//! ```

mod build;
mod graph;
mod inputs;
mod output;
mod run;
mod stamp;
mod text;
mod tracks;

pub use build::Freshness;
pub use graph::{Chain, Project, Source};
pub use output::{Content, Output, Written};
pub use run::{Cache, People, Run, Watcher};
pub use stamp::is_result;

pub use crate::save::SaveOptions;
