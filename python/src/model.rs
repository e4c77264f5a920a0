//! Takes, clips, skeletons and characters, to and from arrays.

use posewright::step::{Resample, Step};
use posewright::{Character, Clip, Landmark, Motion, Skeleton, Transform};
use posewright_core::{Contacts, Joint, limits};
use pyo3::prelude::*;

use crate::failure::{Outcome, usage};
use crate::handle::Handle;
use crate::keywords::{Dict, choose, dict, read_options};
use crate::{arrays, files, work};

#[pyfunction]
pub fn layout_names() -> Vec<&'static str> {
    posewright_formats::layout_names()
}

#[pyfunction]
pub fn make_take<'py>(
    names: Vec<String>,
    times: Option<&[u8]>,
    positions: &[u8],
    confidence: Option<&[u8]>,
    keywords: Dict<'py>,
) -> Outcome<Dict<'py>> {
    let (py, options) = (keywords.py(), read_options(&keywords)?);
    let loaded = work::run(py, || {
        let (times, confidence) = (times.map(arrays::doubles), confidence.map(arrays::floats));
        Ok(posewright_formats::read_arrays(names, times, arrays::vectors(positions), confidence, &options)?)
    })?;
    files::describe(py, loaded)
}

#[pyfunction]
pub fn take_facts<'py>(py: Python<'py>, take: &Handle) -> Outcome<Dict<'py>> {
    let take = take.take()?;
    let frames = || 0..take.frame_count();
    let (positions, confidence) = py.detach(|| {
        let confidence = frames().filter_map(|frame| take.confidence(frame)).flatten().copied();
        (arrays::of_vectors(frames().flat_map(|frame| take.positions(frame)).copied()), arrays::of_floats(confidence))
    });
    Ok(dict!(py,
        names: take.names(),
        times: arrays::of_doubles(take.times().iter().copied()),
        positions: positions,
        confidence: confidence,
        measure: take.measure().name(),
        frame_time: take.usual_frame_time(),
    ))
}

#[pyfunction]
pub fn make_skeleton(
    joints: Vec<(String, Option<usize>, bool)>,
    rest: &[u8],
    humanoid: Option<Vec<(String, String)>>,
) -> Outcome<Handle> {
    let mut depths: Vec<usize> = Vec::new();
    for (_, parent, _) in &joints {
        depths.push(parent.and_then(|parent| depths.get(parent)).map_or(1, |depth| depth + 1));
    }
    if joints.len() > limits::JOINTS || depths.iter().any(|&depth| depth > limits::DEPTH) {
        return Err(usage(format!("a skeleton has at most {} joints, {} deep", limits::JOINTS, limits::DEPTH)));
    }
    let joint = |((name, parent, is_end), rest): ((String, Option<usize>, bool), Transform)| {
        let mut joint = Joint::new(name, parent, rest);
        joint.is_end = is_end;
        joint
    };
    let skeleton =
        Skeleton::new(joints.into_iter().zip(arrays::transforms(rest)).map(joint).collect()).map_err(usage)?;
    let Some(humanoid) = humanoid else { return Ok(Handle::new(skeleton)) };
    let entry = |(bone, name): &(String, String)| {
        let joint = skeleton.joints().iter().position(|joint| joint.name == *name);
        let joint = joint.ok_or_else(|| usage(format!("humanoid: `{name}` is not among the names")))?;
        Ok((choose("humanoid", bone, Landmark::ALL.iter().map(|&known| (known.name(), known)))?, joint))
    };
    let map = humanoid.iter().map(entry).collect::<Outcome<_>>()?;
    Ok(Handle::new(skeleton.with_humanoid(&map)))
}

#[pyfunction]
pub fn skeleton_facts<'py>(py: Python<'py>, skeleton: &Handle) -> Outcome<Dict<'py>> {
    let skeleton: &Skeleton = skeleton.value()?;
    let joints = skeleton.joints().iter().map(|joint| (&joint.name, joint.parent, joint.is_end));
    Ok(dict!(py,
        joints: joints.collect::<Vec<_>>(),
        rest: arrays::of_transforms(skeleton.rest_local()),
        world: arrays::of_transforms(skeleton.rest_world()),
        humanoid: skeleton.humanoid().iter().map(|(landmark, joint)| (landmark.name(), joint)).collect::<Vec<_>>(),
        is_humanoid: skeleton.is_humanoid(),
        map_text: posewright::humanoid_map_text(skeleton),
    ))
}

#[pyfunction]
pub fn make_clip(py: Python<'_>, skeleton: &Handle, poses: &[u8], fps: f64) -> Outcome<Handle> {
    let skeleton = skeleton.value::<Skeleton>()?;
    Step::Resample(Resample::to(fps)).check()?;
    let clip = py.detach(|| Clip::new(skeleton.clone(), fps.recip(), arrays::transforms(poses)));
    Ok(Handle::of_clip(clip.map_err(usage)?))
}

#[pyfunction]
pub fn with_poses(py: Python<'_>, clip: &Handle, poses: &[u8]) -> Outcome<Handle> {
    py.detach(|| {
        Ok(Handle::of_clip(clip.clip()?.with_poses(arrays::transforms(poses)).map_err(usage)?.with_contacts(None)))
    })
}

#[pyfunction]
pub fn clip_facts<'py>(py: Python<'py>, clip: &Handle) -> Outcome<Dict<'py>> {
    let clip = clip.clip()?;
    Ok(dict!(py,
        skeleton: Handle::new(clip.skeleton().clone()),
        frames: clip.frame_count(),
        frame_time: clip.frame_time(),
        unit: clip.file_space().metres_per_unit,
        up: clip.file_space().up.to_string().to_lowercase(),
    ))
}

/// Its curves by name; a byte for each heel and toe in each frame, if the contacts are known; and what was invented.
#[pyfunction]
pub fn carried<'py>(py: Python<'py>, clip: &Handle) -> Outcome<Dict<'py>> {
    let clip = clip.clip()?;
    let weights = clip.weights().map(|(name, values)| (name, arrays::of_floats(values.iter().copied())));
    let scales = clip.scales().into_iter().map(|(joint, factors)| (joint, arrays::of_vectors(factors)));
    let planted = |contacts: &Contacts| {
        let parts = || contacts.feet.iter().flatten();
        (0..clip.frame_count())
            .flat_map(|frame| parts().map(move |part| u8::from(part.contains(frame))))
            .collect::<Vec<_>>()
    };
    let invented = clip.invented().iter();
    let invented =
        invented.flat_map(|(joint, spans)| spans.ranges().iter().map(move |span| (joint, span.start, span.end)));
    Ok(dict!(py,
        weights: weights.collect::<Vec<_>>(),
        scales: scales.collect::<Vec<_>>(),
        contacts: clip.contacts().map(planted),
        invented: invented.collect::<Vec<_>>(),
    ))
}

#[pyfunction]
pub fn poses(py: Python<'_>, clip: &Handle, in_world: bool) -> Outcome<Vec<u8>> {
    let clip = clip.clip()?;
    Ok(py.detach(|| match in_world {
        true => arrays::of_transforms((0..clip.frame_count()).flat_map(|frame| clip.world_pose(frame))),
        false => arrays::of_transforms(clip.poses().flatten().copied()),
    }))
}

#[pyfunction]
pub fn centre_of_mass(py: Python<'_>, clip: &Handle, age: f32) -> Outcome<Option<Vec<u8>>> {
    py.detach(|| Ok(posewright::centre_of_mass(clip.clip()?, age).map(arrays::of_vectors)))
}

#[pyfunction]
pub fn to_take(py: Python<'_>, clip: &Handle) -> Outcome<Handle> {
    py.detach(|| Ok(Handle::new(Motion::Take(clip.clip()?.to_take()))))
}

#[pyfunction]
pub fn character_of(clip: &Handle) -> Outcome<Handle> {
    Ok(Handle::new(Character::of_clip(clip.clip()?)))
}

#[pyfunction]
pub fn character_facts<'py>(py: Python<'py>, character: &Handle) -> Outcome<Dict<'py>> {
    let character: &Character = character.value()?;
    Ok(dict!(py,
        skeleton: Handle::new(character.skeleton().clone()),
        clip_names: character.clip_names(),
        morph_names: character.morph_names(),
        is_bare: character.is_bare(),
        is_vrm: character.is_vrm(),
    ))
}

#[pyfunction]
pub fn standing_height(py: Python<'_>, character: &Handle) -> Outcome<Option<f32>> {
    let character: &Character = character.value()?;
    work::run(py, || Ok(posewright_edit::standing_height(character.skeleton(), character.meshes())))
}

#[pyfunction]
pub fn rest_clip(character: &Handle) -> Outcome<Handle> {
    let skeleton = character.value::<Character>()?.skeleton();
    Ok(Handle::of_clip(Clip::new(skeleton.clone(), 1.0 / 30.0, skeleton.rest_local())?))
}
