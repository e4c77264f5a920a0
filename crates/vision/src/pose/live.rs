//! Tracks one person as frames come.

use super::clothes::Clothes;
use super::landmarks::Sighting;
use super::look::{Body, Networks, Tracking, Workspaces};
use super::tracks;
use super::trails::{Trail, Trails};
use crate::{Frame, VisionError};

/// After the performer has been gone for this many seconds, someone in other clothes may take their place.
const WAITS_FOR: f64 = 2.0;

struct Performer {
    trail: usize,
    clothes: Clothes,
    last_seen: f64,
}

/// Follows one performer through the frames of a camera.
pub struct Tracker {
    networks: Networks,
    spaces: Workspaces,
    trails: Trails,
    wanted: Option<usize>,
    performer: Option<Performer>,
}

impl Tracker {
    /// Follows whoever is largest at first sight. With a `person`'s number, it waits until so many are in view and
    /// takes that one, counting from 1 in the order of coming; nobody else then takes their place.
    pub fn new(tracking: Tracking, person: Option<&str>) -> Result<Self, VisionError> {
        let (wanted, networks) = (person.map(tracks::number).transpose()?, Networks::new(tracking)?);
        Ok(Self { networks, spaces: Workspaces::default(), trails: Trails::default(), wanted, performer: None })
    }

    /// The performer, if they are in this frame. Frames come in the order of their times.
    pub fn track(&mut self, frame: &Frame) -> Option<Sighting> {
        (frame.size() != (0, 0)).then_some(())?;
        let plan = self.trails.plan(frame.time, 0.0, self.performer.as_ref().map(|performer| performer.trail));
        let bodies = self.trails.extend(frame.time, self.networks.look(frame, &plan, &mut self.spaces));
        let trail = |id| self.trails.get(id).filter(|trail| trail.is_person);
        let mut people: Vec<_> = bodies.into_iter().filter_map(|(id, body)| Some((trail(id)?, body))).collect();
        people.sort_unstable_by_key(|person| person.0.id);
        let (trail, body) = people.swap_remove(self.choose(&people, frame.time)?);
        self.performer = Some(Performer { trail: trail.id, clothes: trail.clothes, last_seen: frame.time });
        Some(body.sighting)
    }

    fn choose(&self, people: &[(&Trail, Body)], time: f64) -> Option<usize> {
        let least =
            |measure: &dyn Fn(usize) -> f32| (0..people.len()).min_by(|&a, &b| measure(a).total_cmp(&measure(b)));
        let largest = least(&|at| -people[at].1.circle.radius());
        let Some(performer) = &self.performer else {
            return self.wanted.map_or(largest, |number| (number <= people.len()).then(|| number - 1));
        };
        let followed = people.iter().position(|person| person.0.id == performer.trail);
        let mismatch = |at: usize| performer.clothes.mismatch(&people[at].0.clothes);
        // While their own trail lasts, they are only hidden for a moment.
        let returned = least(&mismatch).filter(|&at| mismatch(at) < 1.0 && self.trails.get(performer.trail).is_none());
        followed.or(returned).or(largest.filter(|_| self.wanted.is_none() && time - performer.last_seen > WAITS_FOR))
    }
}
