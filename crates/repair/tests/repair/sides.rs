//! Tests of sides.
