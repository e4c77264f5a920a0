//! What a handle pickles as: a version, a letter for its kind, and its value.

mod codec;
mod model;

use posewright::{Character, Clip, Error, Library, Motion, Prior, Repaired, Skeleton, Take};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::failure::Outcome;
use crate::handle::Handle;
use codec::{Stored, pull};

const VERSION: u8 = 1;

pub fn dump(handle: &Handle) -> Outcome<Vec<u8>> {
    fn tagged(kind: u8, value: &impl Stored) -> Vec<u8> {
        let mut out = vec![VERSION, kind];
        value.put(&mut out);
        out
    }
    // What a skeleton knows of its T-pose comes last, where the first pickles had nothing.
    fn with_t_pose(mut out: Vec<u8>, skeleton: &Skeleton) -> Vec<u8> {
        skeleton.known_t_pose().unwrap_or_default().to_vec().put(&mut out);
        out
    }
    if let Some(library) = handle.held::<Library>() {
        let mut out = vec![VERSION, b'l'];
        library.write(&mut out).map_err(Error::output)?;
        return Ok(out);
    }
    let motion = handle.held().map(|motion| match motion {
        Motion::Clip(clip) => tagged(b'c', clip),
        Motion::Take(take) => tagged(b't', take),
    });
    let state = motion
        .or_else(|| handle.held::<Repaired>().map(|repaired| tagged(b'r', repaired)))
        .or_else(|| handle.held::<Skeleton>().map(|skeleton| with_t_pose(tagged(b's', skeleton), skeleton)))
        .or_else(|| {
            handle.held::<Character>().map(|character| with_t_pose(tagged(b'f', character), character.skeleton()))
        })
        .or_else(|| handle.held::<Prior>().map(|prior| [vec![VERSION, b'p'], prior.to_bytes()].concat()));
    Ok(state.ok_or_else(|| PyTypeError::new_err("a live stream cannot be pickled; make one in each process"))?)
}

/// Pickles name this function, so it keeps its name and its module.
#[pyfunction]
pub fn restore(py: Python<'_>, state: &[u8]) -> Outcome<Handle> {
    if state.first().is_some_and(|&version| version > VERSION) {
        return Err(Error::input("this was pickled by a later Posewright; upgrade the package").into());
    }
    let handle = py.detach(|| {
        let (&[_, kind], mut rest) = state.split_first_chunk::<2>()?;
        let input = &mut rest;
        Some(match kind {
            b'c' => Handle::of_clip(pull::<Clip>(input)?),
            b't' => Handle::new(Motion::Take(pull::<Take>(input)?)),
            b'r' => Handle::new(pull::<Repaired>(input)?),
            b's' => Handle::new(pull::<Skeleton>(input)?.with_t_pose(pull(input).unwrap_or_default())),
            b'f' => {
                let mut parts = pull::<posewright_formats::CharacterParts>(input)?;
                parts.skeleton = parts.skeleton.with_t_pose(pull(input).unwrap_or_default());
                Handle::new(parts.assemble())
            }
            b'p' => Handle::new(Prior::from_bytes(input).ok()?),
            b'l' => Handle::new(posewright_library::library_from_bytes(input.to_vec()).ok()?),
            _ => return None,
        })
    });
    Ok(handle.ok_or_else(|| Error::input("the pickle is damaged; make it again"))?)
}
