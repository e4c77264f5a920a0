//! glTF 2.0 and its dialects VRM and VRMA, in.

mod scale;
mod source;

pub(crate) use source::{Source, Vrm};
