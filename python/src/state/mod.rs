//! What a handle pickles as: a version, a letter for its kind, and its value.
//!
//! A value is what version 1 held of it, and then what version 2 added. Names stand for enums, whose order may change.

mod character;
mod json;
mod motion;
mod report;

use posewright::{Character, Clip, Error, Library, Motion, Repaired, Skeleton, Take};
use posewright_prior::Prior;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::failure::Outcome;
use crate::handle::Handle;

const VERSION: u8 = 2;

/// A type with a stored form, which does not change when the type does.
trait Stored: Sized {
    type First: Serialize + DeserializeOwned;
    type Added: Serialize + DeserializeOwned + Default;

    fn store(&self) -> (Self::First, Self::Added);
    /// `None` if these make no such value.
    fn restore(first: Self::First, added: Self::Added) -> Option<Self>;
}

fn encode<T: Stored>(kind: u8, value: &T) -> Outcome<Vec<u8>> {
    Ok(postcard::to_extend(&value.store(), vec![VERSION, kind]).map_err(Error::output)?)
}

fn decode<T: Stored>(version: u8, bytes: &[u8]) -> Option<T> {
    let (first, added) = match version {
        // Its numbers had their full width, as in bincode.
        1 => (bincode::deserialize(bytes).ok()?, Default::default()),
        _ => postcard::from_bytes(bytes).ok()?,
    };
    T::restore(first, added)
}

#[pymethods]
impl Handle {
    fn __reduce__<'py>(&self, py: Python<'py>) -> Outcome<(Bound<'py, PyAny>, (Vec<u8>,))> {
        let state = py.detach(|| dump(self))?;
        Ok((py.import("posewright._native")?.getattr("restore")?, (state,)))
    }
}

fn dump(handle: &Handle) -> Outcome<Vec<u8>> {
    if let Some(library) = handle.held::<Library>() {
        let mut out = vec![VERSION, b'l'];
        library.write(&mut out).map_err(Error::output)?;
        return Ok(out);
    }
    let motion = handle.held().map(|motion| match motion {
        Motion::Clip(clip) => encode(b'c', clip),
        Motion::Take(take) => encode(b't', take),
    });
    let state = motion
        .or_else(|| handle.held::<Repaired>().map(|repaired| encode(b'r', repaired)))
        .or_else(|| handle.held::<Skeleton>().map(|skeleton| encode(b's', skeleton)))
        .or_else(|| handle.held::<Character>().map(|character| encode(b'f', character)))
        .or_else(|| handle.held::<Prior>().map(|prior| Ok([vec![VERSION, b'p'], prior.to_bytes()].concat())));
    state.ok_or_else(|| PyTypeError::new_err("a live stream cannot be pickled; make one in each process"))?
}

/// Pickles name this function, so it keeps its name and its module.
#[pyfunction]
pub fn restore(py: Python<'_>, state: &[u8]) -> Outcome<Handle> {
    if state.first().is_some_and(|&version| version > VERSION) {
        return Err(Error::input("this was pickled by a later Posewright; upgrade the package").into());
    }
    let handle = py.detach(|| {
        let (&[version, kind], bytes) = state.split_first_chunk::<2>()?;
        Some(match kind {
            b'c' => Handle::of_clip(decode::<Clip>(version, bytes)?),
            b't' => Handle::new(Motion::Take(decode::<Take>(version, bytes)?)),
            b'r' => Handle::new(decode::<Repaired>(version, bytes)?),
            b's' => Handle::new(decode::<Skeleton>(version, bytes)?),
            b'f' => Handle::new(decode::<Character>(version, bytes)?),
            b'p' => Handle::new(Prior::from_bytes(bytes).ok()?),
            b'l' => Handle::new(posewright_library::library_from_bytes(bytes.to_vec()).ok()?),
            _ => return None,
        })
    });
    Ok(handle.ok_or_else(|| Error::input("the pickle is damaged; make it again"))?)
}
