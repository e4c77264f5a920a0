//! Editing, on procedural motion whose truth is known.

mod frequency;
mod mirror;
mod retarget;
mod retarget_rigs;
