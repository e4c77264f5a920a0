//! Repair of a stream, frame by frame.

use std::net::ToSocketAddrs;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use posewright::step::{Read, Repair, Retarget};
use posewright::{Character, Error, Landmark, Skeleton, Transform};
use posewright_core::Verdict;
use posewright_stream::{Output, Pipeline, PipelineOptions, Recorder, VmcSender};
use pyo3::prelude::*;

use crate::failure::{Outcome, usage};
use crate::handle::Handle;
use crate::keywords::{Dict, Keywords, dict, parse};
use crate::notes::{NoteParts, parts};
use crate::step::Named;
use crate::{arrays, repair, work};

struct Live {
    pipeline: Pipeline,
    names: Vec<String>,
    character: Option<Character>,
    sender: Option<VmcSender>,
    recorder: Option<Recorder>,
    /// The id of the skeleton that Python has.
    skeleton_id: Option<u64>,
}

/// What a frame gives Python, copied out of the pipeline.
struct Snapshot {
    time: f64,
    has_body: bool,
    new_skeleton: Option<Skeleton>,
    local: Vec<Transform>,
    world: Vec<Transform>,
    verdicts: Vec<Verdict>,
}

/// Call this without the interpreter's lock, or two threads may wait for each other.
pub fn lock<T: 'static>(handle: &Handle) -> Outcome<MutexGuard<'_, T>> {
    Ok(handle.value::<Mutex<T>>()?.lock().unwrap_or_else(PoisonError::into_inner))
}

fn judged_joints() -> impl Iterator<Item = Landmark> {
    Landmark::BODY.iter().copied().filter(|joint| joint.is_joint())
}

#[pyfunction]
pub fn live_joints() -> Vec<&'static str> {
    judged_joints().map(Landmark::name).collect()
}

#[pyfunction]
pub fn start_live(
    keywords: Dict<'_>,
    read: Dict<'_>,
    repair: Dict<'_>,
    target: Dict<'_>,
    named: Dict<'_>,
) -> Outcome<Handle> {
    let (read, repair, target) = (parse::<Read>(&read)?, parse::<Repair>(&repair)?, parse::<Retarget>(&target)?);
    let mut options = PipelineOptions::default();
    options.read = read.options()?;
    Named::of(&named)?.with(&|_| {}, |assets| {
        let (target, retarget) = target.target(&read, assets)?;
        options.character = target.map(|target| target.character.clone());
        options.retarget = retarget;
        options.repair = repair.options(&read, assets)?;
        Ok(())
    })?;
    let names = keywords.given("names")?.unwrap_or_default();
    let (vmc, record) = (keywords.given::<(String, u16)>("vmc")?, keywords.given::<PathBuf>("record")?);
    work::run(keywords.py(), || {
        let pipeline = Pipeline::new(&options)?;
        let connect = |(host, port): (String, u16)| -> Outcome<VmcSender> {
            let found = (host.as_str(), port).to_socket_addrs().into_iter().flatten();
            // VMC receivers mostly listen on IPv4 alone.
            let address = found.min_by_key(|address| address.is_ipv6());
            Ok(VmcSender::new(address.ok_or_else(|| usage(format!("vmc: no host is called `{host}`")))?, None)?)
        };
        let sender = vmc.map(connect).transpose()?;
        let recorder = record.map(|path| Recorder::create(path, options.read.fps)).transpose()?;
        let character = options.character;
        Ok(Handle::new(Mutex::new(Live { pipeline, names, character, sender, recorder, skeleton_id: None })))
    })
}

/// Takes one frame with `step`, and passes it on. A late frame gives the latest pose again.
fn advance<'py>(
    py: Python<'py>,
    live: &Handle,
    step: impl for<'a> FnOnce(&'a mut Pipeline, &[String]) -> Result<Option<Output<'a>>, Error> + Send,
) -> Outcome<Dict<'py>> {
    let frame = py.detach(|| -> Outcome<Snapshot> {
        let live = &mut *lock::<Live>(live)?;
        if let Some(output) = step(&mut live.pipeline, &live.names)? {
            live.sender.iter_mut().for_each(|sender| sender.send(&output));
            live.recorder.iter_mut().try_for_each(|recorder| recorder.push(&output))?;
        }
        let output = live.pipeline.output();
        let is_new = live.skeleton_id.replace(output.skeleton_id) != Some(output.skeleton_id);
        let mut world = output.local.to_vec();
        output.skeleton.to_world(output.local, &mut world);
        Ok(Snapshot {
            time: output.time,
            has_body: output.repaired.has_body(),
            new_skeleton: is_new.then(|| output.skeleton.clone()),
            local: output.local.to_vec(),
            world,
            verdicts: judged_joints().map(|joint| output.repaired.verdict(joint)).collect(),
        })
    })?;
    Ok(dict!(py,
        time: frame.time,
        has_body: frame.has_body,
        skeleton: frame.new_skeleton.map(Handle::new),
        local: arrays::of_transforms(frame.local),
        world: arrays::of_transforms(frame.world),
        verdicts: repair::verdicts(py, &frame.verdicts)?,
    ))
}

#[pyfunction]
pub fn step_points<'py>(
    py: Python<'py>,
    live: &Handle,
    time: f64,
    points: &[u8],
    confidence: &[u8],
) -> Outcome<Dict<'py>> {
    let (points, confidence) = (arrays::vectors(points), arrays::floats(confidence));
    advance(py, live, |pipeline, names| pipeline.step_points(time, names, &points, &confidence))
}

#[pyfunction]
pub fn step_pose<'py>(py: Python<'py>, live: &Handle, time: f64, skeleton: &Handle, pose: &[u8]) -> Outcome<Dict<'py>> {
    let (skeleton, pose) = (skeleton.value::<Skeleton>()?, arrays::transforms(pose));
    advance(py, live, |pipeline, _| pipeline.step_pose(time, skeleton, &pose))
}

#[pyfunction]
pub fn live_notes(py: Python<'_>, live: &Handle) -> Outcome<Vec<NoteParts>> {
    py.detach(|| Ok(parts(&lock::<Live>(live)?.pipeline.notes())))
}

/// Writes the recording, if there is one with any frames, and gives it with its path.
#[pyfunction]
pub fn finish_live(py: Python<'_>, live: &Handle) -> Outcome<Option<(Handle, PathBuf, Vec<NoteParts>)>> {
    work::run(py, || {
        let (recorder, character) = {
            let mut live = lock::<Live>(live)?;
            live.sender = None;
            (live.recorder.take(), live.character.clone())
        };
        let Some(recorder) = recorder else { return Ok(None) };
        let recorded = recorder.finish(character.as_ref())?;
        Ok(recorded.map(|done| (Handle::new(done.motion), done.path, parts(done.note.as_slice()))))
    })
}
