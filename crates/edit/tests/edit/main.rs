//! Editing, on procedural motion whose truth is known.
