//! The integration tests of the puppet.
