//! The motion library and its exact search, for Posewright.
