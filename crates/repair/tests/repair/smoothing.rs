//! Tests of smoothing.
