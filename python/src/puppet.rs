//! Puppets, recorded and live.

use std::path::PathBuf;
use std::sync::Mutex;

use posewright::step::{Perform, ReadHand};
use posewright::{BareHands, Features, MarkedHand, MarkerTracker, Picture, Puppet};
use posewright_puppet::{Control, Layer, Performer};
use pyo3::prelude::*;

use crate::failure::{Outcome, usage};
use crate::handle::Handle;
use crate::keywords::{Dict, dict, parse, read_options};
use crate::live::lock;
use crate::notes::parts;
use crate::step::Named;
use crate::{arrays, hand, work};

struct LivePuppet {
    tracker: MarkerTracker,
    marked: MarkedHand,
    bare: BareHands,
    performer: Performer,
    time: Option<f64>,
}

#[pyfunction]
pub fn load_puppet(source: PathBuf, keywords: Dict<'_>) -> Outcome<Dict<'_>> {
    let (py, options) = (keywords.py(), read_options(&keywords)?);
    let (puppet, performer) = work::run(py, || {
        let puppet = posewright::load_puppet(source, &options)?;
        let performer = puppet.performer(&Layer::default())?;
        Ok((puppet, performer))
    })?;
    Ok(dict!(py,
        character: Handle::new(puppet.character().clone()),
        rig: puppet.rig().text(),
        controls: performer.controls().map(|control| control.to_string()).collect::<Vec<_>>(),
        notes: parts(puppet.notes()),
        puppet: Handle::new(puppet),
    ))
}

#[pyfunction]
pub fn start_puppet(puppet: &Handle, hand: Dict<'_>, perform: Dict<'_>, named: Dict<'_>) -> Outcome<Handle> {
    let (py, hand, perform) = (hand.py(), parse::<ReadHand>(&hand)?, parse::<Perform>(&perform)?);
    let (options, colours) = (hand.options()?, hand.read_options()?.colours);
    let layer = Named::of(&named)?.with(&|_| {}, |assets| Ok(perform.layer(assets)?))?;
    work::run(py, || {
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
