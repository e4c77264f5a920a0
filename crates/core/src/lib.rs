//! The types that every part of Posewright shares.
//!
//! A [`Take`] is what a sensor saw: named points over time. A [`Clip`] is a [`Skeleton`] and its motion. Both speak
//! of the human body through [`Landmark`]s: a take names its points after them, and a skeleton carries a
//! [`HumanoidMap`] to them. A [`Posture`] is one frame of either with size, place and heading taken out, which is the
//! form in which bodies are compared. A [`Report`] says what repair made of each joint.
//!
//! Units are metres, seconds and radians. Space is right-handed with Y up; a body at rest faces +Z with its left at +X.
//!
//! This crate is internal. The stable interface is what the `posewright` crate exports.

mod abreast;
mod annotations;
mod camera;
mod character;
mod clip;
pub mod clock;
mod error;
pub mod face;
mod fault;
pub mod humanoid;
mod joint;
mod landmark;
pub mod limits;
mod mesh;
mod note;
pub mod paths;
pub mod posture;
mod report;
pub mod rotation;
pub mod saved;
mod skeleton;
pub mod sort;
mod space;
mod spans;
pub mod stats;
pub mod suggest;
mod take;
mod transform;
pub mod trigonometry;
mod view;

pub use annotations::{Curves, Property, scale_curves};
pub use camera::{Calibrated, Camera, ViewFit, Viewpoint};
pub use character::{Character, CharacterDocument};
pub use clip::Clip;
pub use error::ModelError;
pub use fault::{Fault, FaultKind, Findings};
pub use glam::{Quat, Vec3};
pub use humanoid::HumanoidMap;
pub use joint::{Channels, Joint, RotationOrder};
pub use landmark::{Landmark, Limb, Points, Side};
pub use mesh::{Material, Mesh, Morph, Texture, morph_names};
pub use note::{Note, Remedy, Setting};
pub use posture::{Posture, Segment};
pub use report::{Cue, JointState, Report, Run, Verdict};
pub use skeleton::Skeleton;
pub use space::{Axis, FileSpace};
pub use spans::{Contacts, Spans};
pub use take::{Frame, Measure, Take, Weights};
pub use transform::Transform;

/// An adult's leg from hip to ankle, in metres. Distances that are given for an adult scale by a body's own over this.
pub const ADULT_LEG: f32 = 0.85;
