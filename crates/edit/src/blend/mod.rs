//! Blending by registration curves, after Kovar and Gleicher, and what is built on it.
//!
//! A [`Registration`] finds, once, which frames of several clips show the same moment and how each is turned on the
//! floor. It then gives a [`Blended`] for any [`Weights`], or solves for the weights that meet some [`BlendGoal`]s.
//! [`transition`] joins two clips and [`cycle`] joins one to itself, each where the two ends are most alike.
//!
//! All of them write a script, which says for each new frame what moment of each clip to take and how much of it.
//! `mix` turns a script into poses, and `feet` then stops the planted feet from sliding.

mod armature;
mod cloud;
mod conform;
mod curves;
mod cycle;
mod error;
mod example;
mod feet;
mod goal;
mod mix;
mod registration;
mod seam;
mod sequence;
mod solve;
mod supports;
mod time_warp;
mod transition;
mod weights;

pub use conform::conform;
pub use cycle::{Cycle, CycleCandidate, CycleOptions, cycle};
pub use error::BlendError;
pub use goal::{BlendGoal, BlendOutcome};
pub use registration::{BlendOptions, Blended, Registration};
pub use sequence::{Join, Shot, sequence};
pub use solve::SolvedBlend;
pub use time_warp::RegisterOptions;
pub use transition::{Transition, TransitionOptions, transition};
pub use weights::Weights;
