//! From a frame that has come to every output.

use std::sync::atomic::{AtomicBool, Ordering};

use posewright::{Error, Landmark, Note};
use serde_json::{Map, Value};

use super::sinks::{Extras, Sinks, Summary};
use crate::rig::{BoneSet, Bones, SenderSkeleton};
use crate::vmc::Relayed;
use crate::{Given, Pipeline};

/// The guesses about a sensor have settled this many seconds after a body is first seen.
const SETTLING_SECONDS: f64 = 4.0;
/// After this many warnings about bad input, more are only counted.
const MOST_WARNINGS: u64 = 5;

/// Senders hide an avatar by putting it farther than this below the floor, in metres. It is recorded where it last was.
const HIDDEN: f32 = 100.0;

/// What every source drives.
pub(super) struct Job<'a> {
    pub pipeline: Pipeline,
    pub rig: Option<SenderSkeleton>,
    /// What the source passes on by itself.
    pub relayed: Relayed,
    pub sinks: Sinks,
    pub summary: Summary,
    pub stop: &'a AtomicBool,
    pub tell: &'a mut dyn FnMut(Note),
    pub told: Vec<Note>,
    /// When a body was first seen; infinite once the guesses have been told.
    pub body_since: Option<f64>,
}

impl Job<'_> {
    pub fn is_over(&self) -> bool {
        self.stop.load(Ordering::Relaxed) || self.sinks.are_closed()
    }

    /// Says whether the pipeline took the frame.
    pub fn step_bones(&mut self, time: f64, bones: &Bones) -> Result<bool, Error> {
        let rig = SenderSkeleton::pose(&mut self.rig, bones, self.pipeline.output().character.is_some())?;
        self.pipeline.root =
            Some(bones.root).filter(|root| root.translation.y.abs() < HIDDEN).unwrap_or(self.pipeline.root);
        let is_taken = self.pipeline.step_pose(time, &rig.skeleton, &rig.local)?.is_some();
        if let Some(note) = self.rig.as_mut().and_then(|rig| rig.note.take()) {
            self.tell_once(note);
        }
        Ok(is_taken)
    }

    /// Sends the pipeline's latest frame to every output, if it was taken, and counts it either way.
    pub fn deliver(&mut self, is_taken: bool, others: &Map<String, Value>) {
        if !is_taken {
            self.summary.late += 1;
            return;
        }
        let output = self.pipeline.output();
        // A sender of the upper body alone leaves the legs to the receiver, and so do we.
        let is_passed_on = output.character.is_none() && matches!(output.given, Given::Pose(_));
        let given: Option<BoneSet> = self.rig.as_ref().filter(|_| is_passed_on).map(|rig| rig.given);
        let is_sent = &|bone: Landmark| given.is_none_or(|given| given.has(bone));
        let unit = self.rig.as_ref().filter(|_| is_passed_on).map_or(1.0, |rig| rig.unit);
        self.sinks.send(&output, Extras { relayed: self.relayed, unit, others, is_sent }, &mut self.summary, self.tell);
        self.summary.frames += 1;
        if output.repaired.has_body() && output.time - *self.body_since.get_or_insert(output.time) > SETTLING_SECONDS {
            self.tell_guesses();
        }
    }

    /// Counts input that cannot be used, and tells of the first of it.
    pub fn reject(&mut self, cause: impl std::fmt::Display) {
        self.summary.malformed += 1;
        if self.summary.malformed <= MOST_WARNINGS {
            (self.tell)(Note::warning(cause.to_string()));
        }
    }

    pub fn tell_guesses(&mut self) {
        self.body_since = Some(f64::INFINITY);
        self.pipeline.notes().into_iter().for_each(|note| self.tell_once(note));
    }

    pub fn tell_once(&mut self, note: Note) {
        if !self.told.contains(&note) {
            self.told.push(note.clone());
            (self.tell)(note);
        }
    }
}
