//! Editing, on procedural motion whose truth is known.

mod blend;
mod blend_kit;
mod blend_seams;
mod carried;
mod frequency;
mod manner;
mod mirror;
mod retarget;
mod retarget_rigs;
mod scale;
mod warp;
mod warp_reach;
