//! Procedural motion for Posewright's examples and tests.
