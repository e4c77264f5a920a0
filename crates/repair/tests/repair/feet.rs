//! Tests of feet.
