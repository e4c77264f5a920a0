//! Runs the network along time.
//!
//! It steps about 15 times a second. Faster frames are interleaved: each goes on from the frame one step before it.

use crate::estimate::Estimate;
use crate::network::{FORWARD, GruState, LIFTER, STATE, Scratch, WIDTH};
use crate::sighting::{Before, INPUTS, Sighting, USUAL_STEP};

/// The frames that are multiplied at once.
const BATCH: usize = 128;

/// How many frames apart two steps may be, the best first. Past those, the network starts afresh.
fn reaches(dt: f32) -> impl Iterator<Item = usize> + Clone {
    let stride = ((USUAL_STEP / dt).round() as usize).max(1);
    (stride..=2 * stride).chain((stride.div_ceil(2)..stride).rev())
}

/// The estimates of a whole take, looking both ways.
pub(crate) fn of_take(sightings: &[Option<Sighting>], dt: f32, is_steady: bool) -> Vec<Option<Estimate>> {
    let images: Vec<Option<Sighting>> = sightings.iter().map(|it| it.as_ref().map(Sighting::mirrored)).collect();
    let pairs = both_ways(sightings, dt, is_steady).into_iter().zip(both_ways(&images, dt, is_steady));
    pairs.map(|(own, image)| Some(own?.with_mirror_image(&image?))).collect()
}

fn both_ways(sightings: &[Option<Sighting>], dt: f32, is_steady: bool) -> Vec<Option<Estimate>> {
    let seen = |frame: Option<usize>| Some((frame?, sightings.get(frame?)?.as_ref()?));
    let earlier = |frame: usize| reaches(dt).find_map(|reach| seen(frame.checked_sub(reach)));
    let later = |frame: usize| reaches(dt).find_map(|reach| seen(Some(frame + reach)));
    let (network, count, mut scratch) = (&*LIFTER, sightings.len(), Scratch::default());
    let batches = || (0..count).step_by(BATCH).map(|start| start..count.min(start + BATCH));

    let (mut rows, mut embedded) = (Vec::with_capacity(count * WIDTH), Vec::new());
    for batch in batches() {
        let mut inputs = vec![0.0; batch.len() * INPUTS];
        for (frame, inputs) in batch.zip(inputs.chunks_exact_mut(INPUTS)) {
            let before = earlier(frame).map(|(at, sighting)| Before { sighting, seconds: (frame - at) as f32 * dt });
            sightings[frame].inspect(|sighting| sighting.describe(before, is_steady, inputs));
        }
        network.apply(network.embed, &inputs, &mut embedded);
        rows.extend_from_slice(&embedded);
    }
    let mut states = vec![[0.0; STATE]; count];
    for (number, block) in network.forward.iter().chain(&network.backward).enumerate() {
        let is_forward = number < FORWARD;
        let in_order = |at: usize, of: usize| if is_forward { at } else { of - 1 - at };
        for batch in batches() {
            let (size, start) = (batch.len(), if is_forward { batch.start } else { count - batch.end });
            let rows = &mut rows[start * WIDTH..][..size * WIDTH];
            network.pass(block, rows, (0..size).map(|row| in_order(row, size)), &mut scratch, |row, update| {
                let neighbour = if is_forward { earlier(start + row) } else { later(start + row) };
                states[start + row] = update(neighbour.map(|(at, _)| &states[at]));
                states[start + row]
            });
        }
    }
    let mut estimates = Vec::with_capacity(count);
    for (rows, sightings) in rows.chunks(BATCH * WIDTH).zip(sightings.chunks(BATCH)) {
        let outputs = network.read_out(network.offline, rows, &mut scratch).iter().zip(sightings);
        estimates.extend(outputs.map(|(outputs, sighting)| Some(Estimate::decode(outputs, sighting.as_ref()?))));
    }
    estimates
}

/// One frame that the network has stepped through.
type PastStep = (Sighting, [GruState; FORWARD]);

/// The estimates of a stream, from the frames so far.
#[derive(Debug, Clone)]
pub(crate) struct LiveNetwork {
    dt: f32,
    is_steady: bool,
    /// The latest frames, of the body and of its mirror image, in a ring whose newest is at `now`.
    past: Vec<[Option<PastStep>; 2]>,
    now: usize,
    row: Vec<f32>,
    scratch: Scratch,
}

impl LiveNetwork {
    pub fn new(dt: f32, is_steady: bool) -> Self {
        let past = vec![[None; 2]; reaches(dt).max().unwrap_or(1) + 1];
        Self { dt, is_steady, past, now: 0, row: Vec::new(), scratch: Scratch::default() }
    }

    pub fn step(&mut self, sighting: Option<&Sighting>) -> Option<Estimate> {
        self.now = (self.now + 1) % self.past.len();
        self.past[self.now] = [None; 2];
        let (own, image) = (self.step_one(0, sighting?), self.step_one(1, &sighting?.mirrored()));
        Some(own.with_mirror_image(&image))
    }

    fn step_one(&mut self, which: usize, sighting: &Sighting) -> Estimate {
        let (network, past) = (&*LIFTER, &self.past);
        let back = |reach: usize| Some((reach, past[(self.now + past.len() - reach) % past.len()][which].as_ref()?));
        let earlier = reaches(self.dt).find_map(back);
        let before = earlier.map(|(reach, (sighting, _))| Before { sighting, seconds: reach as f32 * self.dt });
        let (mut inputs, mut states) = ([0.0; INPUTS], [[0.0; STATE]; FORWARD]);
        sighting.describe(before, self.is_steady, &mut inputs);
        network.apply(network.embed, &inputs, &mut self.row);
        for (number, (block, state)) in network.forward.iter().zip(&mut states).enumerate() {
            network.pass(block, &mut self.row, 0..1, &mut self.scratch, |_, update| {
                *state = update(earlier.map(|(_, (_, states))| &states[number]));
                *state
            });
        }
        self.past[self.now][which] = Some((*sighting, states));
        Estimate::decode(&network.read_out(network.live, &self.row, &mut self.scratch)[0], sighting)
    }
}

#[cfg(test)]
mod tests {
    use glam::{Vec3, Vec3Swizzles};
    use posewright_core::{Camera, Frame, Measure};

    use super::*;
    use crate::LiftOptions;
    use crate::body::tracked_as;
    use crate::lens::Lens;

    #[test]
    fn the_network_gives_what_it_gave_in_training() {
        let witness: serde_json::Value = serde_json::from_str(include_str!("../witness.json")).unwrap();
        let frames: Vec<Vec<[f32; 4]>> = serde_json::from_value(witness["points"].clone()).unwrap();
        let camera = Camera { size: Some([1, 1]), fov: None };
        let lens = Lens::of(&[], &LiftOptions { measure: Measure::Tracked, camera, ..LiftOptions::default() });
        let sight = |points: &Vec<[f32; 4]>| {
            let mut frame = Frame::default();
            for (point, &[x, y, z, visibility]) in points.iter().enumerate() {
                frame.set(tracked_as(point), (Vec3::new(x, y, z).xy() / lens.span() + 0.5).extend(z), visibility);
            }
            Sighting::of(&frame, &lens)
        };
        let sightings = frames.iter().map(sight).collect::<Vec<_>>();
        let mut stream = LiveNetwork::new(USUAL_STEP, true);
        let step = |sighting: &Option<Sighting>| {
            stream.now = (stream.now + 1) % stream.past.len();
            Some(stream.step_one(0, sighting.as_ref()?))
        };
        let live: Vec<_> = sightings.iter().map(step).collect();
        for (name, estimates) in [("live", live), ("offline", both_ways(&sightings, USUAL_STEP, true))] {
            let (got, wanted) = (estimates[2].unwrap(), witness[name].clone());
            for (point, wanted) in got.points.iter().zip(serde_json::from_value::<Vec<[f32; 3]>>(wanted).unwrap()) {
                assert!((got.hips + point).distance(wanted.into()) < 2e-3, "{name}: {} {wanted:?}", got.hips + point);
            }
        }
    }
}
