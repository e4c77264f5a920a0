//! No output replaces a file that it was made from, unless the user asks for that.

use std::path::{Path, PathBuf};

use posewright_core::paths::resolved;
use posewright_core::{Remedy, Setting};

use crate::Error;

/// The refusal to write `output`, which is an input too.
pub fn would_overwrite(output: &Path) -> Error {
    let problem = "this input would be overwritten; write to another name";
    Error::usage(problem).with(Remedy::Give(Setting::Overwrite)).in_file(output)
}

/// Refuses an `output` that is one of `inputs` by any path or link, unless the user has said to `overwrite` it.
pub fn spare(output: &Path, overwrite: bool, inputs: impl FnOnce() -> Vec<PathBuf>) -> Result<(), Error> {
    if overwrite || !output.is_file() {
        return Ok(());
    }
    let real = resolved(output);
    if inputs().iter().any(|input| resolved(input) == real) { Err(would_overwrite(output)) } else { Ok(()) }
}
