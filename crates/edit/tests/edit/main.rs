//! Editing, on procedural motion whose truth is known.

mod blend;
mod blend_kit;
mod blend_seams;
mod frequency;
mod mirror;
mod retarget;
mod retarget_rigs;
mod warp;
mod warp_reach;
