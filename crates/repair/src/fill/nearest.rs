//! Tanaka et al.'s replacement: equations 1 and 2.

use glam::{Quat, Vec3};
use posewright_core::stats::{runs, smoothstep};
use posewright_core::{Points, Posture, Segment};
use posewright_library::{Library, LibraryBuilder, Query, cost};
use posewright_motion::smooth::decay;

use super::assemble;
use crate::body::Proportions;
use crate::table::{Draft, limb_joints};
use crate::{NearestWeights, RepairOptions};

/// Replaced joints close on the library's pose with this half-life, in seconds, so that a change of pose does not pop.
const BLEND: f32 = 0.08;
/// A stream with no library remembers this many of its own postures, one for each 15th of a second.
const MEMORY: usize = 1800;

/// Chooses a pose for frame after frame.
#[derive(Debug, Clone)]
pub(crate) struct Nearest {
    weights: NearestWeights,
    library: Option<Library>,
    /// With no library: the stream's own trusted postures, the oldest giving way.
    memory: Vec<Posture>,
    remembered: usize,
    since_remembered: f32,
    /// The last frame's result, facing +Z: the paper's r.
    last: Option<Posture>,
    hint: Option<usize>,
}

impl Nearest {
    pub fn new(weights: &NearestWeights, library: Option<Library>) -> Self {
        let memory = Vec::with_capacity(if library.is_none() { MEMORY } else { 0 });
        Self { weights: weights.clone(), library, memory, remembered: 0, since_remembered: 1.0, last: None, hint: None }
    }

    /// The whole posture of the next frame, in the world.
    pub fn step(&mut self, draft: &Draft, dt: f32) -> Posture {
        let (known, heading) = draft.known_posture().facing_forward().unwrap_or((Posture::STANDING, 0.0));
        let mut result = known;
        self.since_remembered += dt;
        if known.0.iter().any(|direction| direction.is_nan()) {
            let chosen = self.search(&known);
            let last = self.last.unwrap_or(chosen);
            for segment in Segment::ALL.into_iter().filter(|&segment| known[segment].is_nan()) {
                result[segment] = chosen[segment].lerp(last[segment], decay(dt, BLEND)).normalize_or(chosen[segment]);
            }
        } else if self.library.is_none() && self.since_remembered >= 1.0 / 15.5 {
            self.remember(known);
        }
        self.last = Some(result);
        result.rotated(Quat::from_rotation_y(heading))
    }

    /// Both terms of equation 1 are squared distances to the library's pose, so together they are one weighted query.
    fn search(&mut self, known: &Posture) -> Posture {
        let mut query =
            Query { target: *known, weights: self.weights.distance.map(|weight| self.weights.alpha * weight) };
        let last = self.last.unwrap_or(Posture::STANDING);
        for segment in Segment::ALL.into_iter().filter(|&segment| known[segment].is_nan()) {
            query.target[segment] = last[segment];
            query.weights[segment as usize] = self.weights.beta * self.weights.continuity[segment as usize];
        }
        let found = match &self.library {
            Some(library) => {
                self.hint = library.nearest(&query, self.hint).map(|found| found.frame);
                self.hint.map(|frame| library.posture(frame))
            }
            None => {
                let costs = self.memory.iter().map(|posture| (cost(&query, posture), *posture));
                costs.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, posture)| posture)
            }
        };
        found.unwrap_or(Posture::STANDING)
    }

    fn remember(&mut self, posture: Posture) {
        match self.memory.get_mut(self.remembered % MEMORY) {
            Some(oldest) => *oldest = posture,
            None => self.memory.push(posture),
        }
        (self.remembered, self.since_remembered) = (self.remembered + 1, 0.0);
    }
}

/// A library of the take's own trusted frames. A limb that is never trusted stands at ease in it.
fn own_library(drafts: &[Draft], body: &Proportions, dt: f32) -> Option<Library> {
    let ever_trusted: Vec<_> = limb_joints().filter(|&joint| drafts.iter().any(|draft| draft.trusts(joint))).collect();
    let trusted_points = |draft: &Draft| {
        if !ever_trusted.iter().all(|&joint| draft.trusts(joint)) {
            return Points::MISSING;
        }
        let (mut whole, heading) = (*draft, Posture::of(&draft.points).heading().unwrap_or_default());
        assemble(&mut whole, &Posture::STANDING.rotated(Quat::from_rotation_y(heading)), body);
        whole.points
    };
    let mut builder = LibraryBuilder::new();
    builder.add_points("", &drafts.iter().map(trusted_points).collect::<Vec<_>>(), f64::from(dt)).ok()?;
    builder.build().ok()
}

/// Fills a whole take: forwards and backwards, fading from one to the other across each gap.
pub(crate) fn fill(drafts: &mut [Draft], body: &Proportions, options: &RepairOptions, dt: f32) {
    let library = options.library.clone().or_else(|| own_library(drafts, body, dt));
    let pass = |order: &mut dyn Iterator<Item = &Draft>| -> Vec<Posture> {
        let mut nearest = Nearest::new(&options.nearest, library.clone());
        order.map(|draft| nearest.step(draft, dt)).collect()
    };
    let (mut postures, mut backward) = (pass(&mut drafts.iter()), pass(&mut drafts.iter().rev()));
    backward.reverse();
    let known: Vec<Posture> = drafts.iter().map(Draft::known_posture).collect();
    for segment in Segment::ALL {
        for run in runs(drafts.len(), |frame| known[frame][segment].is_nan()) {
            for frame in run.clone() {
                let share = match (run.start > 0, run.end < drafts.len()) {
                    (true, true) => smoothstep(run.start as f32 - 1.0, run.end as f32, frame as f32),
                    (_, ends) => f32::from(ends),
                };
                postures[frame][segment] = Vec3::lerp(postures[frame][segment], backward[frame][segment], share);
            }
        }
    }
    for (draft, posture) in drafts.iter_mut().zip(&postures) {
        assemble(draft, posture, body);
    }
}
