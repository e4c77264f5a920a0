//! File formats for Posewright.
