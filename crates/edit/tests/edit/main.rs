//! Editing, on procedural motion whose truth is known.

mod frequency;
mod mirror;
