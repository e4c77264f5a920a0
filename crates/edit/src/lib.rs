//! Retargeting and editing of motion, for Posewright.
//!
//! Each operation is a function from clips and options to a new clip.
//!
//! This crate is internal. The stable interface is what the `posewright` crate exports.

mod blend;
mod error;
mod eyes;
mod frequency;
mod joints;
mod layer;
mod lifted;
mod manner;
mod mirror;
mod possible;
mod retarget;
mod root_motion;
mod scale;
mod steer;
mod warp;

pub use blend::{
    BlendError, BlendGoal, BlendOptions, BlendOutcome, Blended, Cycle, CycleCandidate, CycleOptions, Join,
    RegisterOptions, Registration, Shot, SolvedBlend, Transition, TransitionOptions, Weights, conform, cycle, sequence,
    transition,
};
pub use error::EditError;
pub use eyes::Eyes;
pub use frequency::{Bands, CurveKind, CurveSpectrum, FilterOptions, JointChoice, Spectrum, filter, spectrum};
pub use layer::{LayerOptions, layer};
pub use mirror::mirror;
pub use possible::keep_possible;
pub use retarget::{RetargetOptions, Retargeted, Retargeter, retarget};
pub use root_motion::{at_origin, with_root_motion};
pub use scale::{
    Quantity, ScaleOptions, Scaled, ScalingLaws, Sex, Size, centre_of_mass, scale, scale_to, standing_height,
};
pub use steer::{Course, steer};
pub use warp::{
    Falloff, KeyEntry, KeyKind, KeyResidual, OffsetAxes, OffsetKey, PoseBy, PoseKey, ReachKey, ReleaseKey, RetimeKey,
    ScaleAbout, ScaleKey, TimeMap, WarpKeys, Warped, warp,
};
