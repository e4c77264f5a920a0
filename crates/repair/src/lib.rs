//! Solving and repair of motion capture, for Posewright.
