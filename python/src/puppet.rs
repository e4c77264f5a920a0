//! Puppets, recorded and live.

use std::path::PathBuf;
use std::sync::Mutex;

use posewright::{
    BareHands, Control, Features, Layer, MarkedHand, MarkerTracker, Performer, Picture, Puppet, RecordOptions,
};
use pyo3::prelude::*;

use crate::failure::{Outcome, usage};
use crate::hand::{self, FeatureArrays};
use crate::handle::Handle;
use crate::keywords::{Dict, Keywords, choose, dict, fill, pairs};
use crate::live::lock;
use crate::{arrays, options, work};

struct LivePuppet {
    tracker: MarkerTracker,
    marked: MarkedHand,
    bare: BareHands,
    performer: Performer,
    time: Option<f64>,
}

#[pyfunction]
pub fn load_puppet(source: PathBuf, keywords: Dict<'_>) -> Outcome<Dict<'_>> {
    let (py, options) = (keywords.py(), options::read(&keywords)?);
    let (puppet, performer) = work::run(py, || {
        let puppet = posewright::load_puppet(source, &options)?;
        let performer = puppet.performer(&Layer::default())?;
        Ok((puppet, performer))
    })?;
    Ok(dict!(py,
        character: Handle::new(puppet.character().clone()),
        rig: puppet.rig().text(),
        controls: performer.controls().map(|control| control.to_string()).collect::<Vec<_>>(),
        notes: pairs(puppet.notes()),
        puppet: Handle::new(puppet),
    ))
}

fn layer(keywords: &Dict) -> Outcome<Layer> {
    let mut layer = Layer::default();
    fill!(layer, keywords, looped, replace);
    layer.over = keywords.given("over")?.map(|clip: Py<Handle>| clip.get().clip().cloned()).transpose()?;
    for name in keywords.given::<Vec<String>>("only")?.unwrap_or_default() {
        let known = Control::all().map(|control| (control.to_string(), control));
        layer.only.push(Control::named(&name).map_or_else(|| choose("only", &name, known), Ok)?);
    }
    Ok(layer)
}

#[pyfunction]
pub fn record_puppet<'py>(puppet: &Handle, features: FeatureArrays, keywords: Dict<'py>) -> Outcome<Dict<'py>> {
    let (py, mut options) = (keywords.py(), RecordOptions::default());
    (options.layer, options.fps) = (layer(&keywords)?, options::rate(&keywords)?);
    let recording = work::run(py, || Ok(puppet.value::<Puppet>()?.record(&hand::features(&features), &options)?))?;
    Ok(dict!(py,
        clip: Handle::of_clip(recording.clip().clone()),
        notes: pairs(recording.notes()),
        recording: Handle::new(recording),
    ))
}

#[pyfunction]
pub fn start_puppet(puppet: &Handle, keywords: Dict<'_>) -> Outcome<Handle> {
    let (options, layer, colours) = (hand::hand_options(&keywords)?, layer(&keywords)?, hand::colours(&keywords)?);
    work::run(keywords.py(), || {
        Ok(Handle::new(Mutex::new(LivePuppet {
            tracker: MarkerTracker::new(colours)?,
            marked: MarkedHand::new(&options)?,
            bare: BareHands::new(&options)?,
            performer: puppet.value::<Puppet>()?.performer(&layer)?,
            time: None,
        })))
    })
}

impl LivePuppet {
    /// A frame is a picture of this size, three tips or two hands.
    fn follow(&mut self, time: f64, frame: &[u8], size: Option<(usize, usize)>) -> Outcome<Features> {
        if let Some((width, height)) = size {
            return Ok(self.marked.step(&self.tracker.step(time, &Picture::new(frame, width, height)?)?));
        }
        if let Ok(tips) = arrays::floats(frame).try_into() {
            return Ok(self.marked.step(&hand::tips(time, &tips)));
        }
        let hands = arrays::vectors(frame).try_into().map_err(|_| usage("give three tips, or two hands"))?;
        Ok(self.bare.step(&hand::landmarks(time, &hands)))
    }
}

#[pyfunction]
pub fn step_puppet<'py>(
    py: Python<'py>,
    live: &Handle,
    time: f64,
    frame: &[u8],
    size: Option<(usize, usize)>,
) -> Outcome<Dict<'py>> {
    let (features, pose) = py.detach(|| -> Outcome<_> {
        let live = &mut *lock::<LivePuppet>(live)?;
        let features = live.follow(time, frame, size)?;
        let elapsed = live.time.replace(time).map_or(0.0, |last| time - last);
        let pose = live.performer.step(&features, elapsed).clone();
        Ok((features, pose))
    })?;
    let values = Control::all().filter_map(|control| Some((control.to_string(), features.normalised(control)?)));
    Ok(dict!(py,
        features: values.collect::<Vec<_>>(),
        local: arrays::of_transforms(pose.local),
        scales: arrays::of_floats(pose.scales),
        morphs: pose.morphs,
    ))
}
