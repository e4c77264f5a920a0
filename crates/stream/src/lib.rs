//! Live motion for Posewright.
//!
//! A [`Pipeline`] takes a tracker's points, or a rig's poses, and gives an [`Output`]: what the sensor saw, the repaired
//! pose and the avatar's pose. A [`VmcSender`] sends that to a VTuber application, and a [`Recorder`] spools it to disk.
//! [`run`] is the whole job, from a [`Source`] to its [`Outputs`]; it reads with [`decode_vmc`] and [`decode_line`].
//!
//! ```no_run
//! # fn landmarks() -> Option<(f64, Vec<posewright::Vec3>, Vec<f32>)> { None }
//! use posewright_stream::{Pipeline, PipelineOptions, Recorder, VmcSender};
//!
//! let mut options = PipelineOptions::default();
//! options.read.layout = Some("mediapipe".into());
//! let mut pipeline = Pipeline::new(&options)?;
//! let mut sender = VmcSender::new(([127, 0, 0, 1], 39539).into(), None)?;
//! let mut recorder = Recorder::create("take.glb", None)?;
//! while let Some((time, points, confidence)) = landmarks() {
//!     if let Some(output) = pipeline.step_points(time, &[], &points, &confidence)? {
//!         sender.send(&output);
//!         recorder.push(&output)?;
//!     }
//! }
//! recorder.finish(None)?;
//! # Ok::<(), posewright::Error>(())
//! ```
//!
//! This crate is internal. The stable interface is what the `posewright` crate exports.

mod archive;
mod bones;
mod engine;
mod lines;
mod pipeline;
mod recorder;
mod rig;
mod run;
mod spool;
mod text;
mod timeline;
mod tracked;
mod vmc;

pub use archive::{create_recording, renaming_note, save_recording};
pub use bones::BoneSpace;
pub use lines::{Line, LineBody, decode_line};
pub use pipeline::{Given, Output, Pipeline, PipelineOptions};
pub use recorder::{Recorded, Recorder};
pub use rig::Bones;
pub use run::{Filming, Outputs, Source, Summary, run};
pub use spool::read_spool;
pub use tracked::Tracked;
pub use vmc::{VmcMessage, VmcSender, decode_vmc};
