//! Tracks one person as frames come.

use super::clothes::Clothes;
use super::landmarks::Sighting;
use super::look::{Networks, SeenBody, Tracking, Workspaces};
use super::tracklets::{Tracklet, Tracklets};
use super::tracks;
use crate::{Frame, VisionError};

/// After the performer has been gone for this many seconds, someone in other clothes may take their place.
const WAITS_FOR: f64 = 2.0;

struct Followed {
    tracklet: usize,
    clothes: Clothes,
    last_seen: f64,
}

/// Follows one performer through the frames of a camera.
pub struct Tracker {
    networks: Networks,
    spaces: Workspaces,
    tracklets: Tracklets,
    wanted: Option<usize>,
    performer: Option<Followed>,
}

impl Tracker {
    /// Follows whoever is largest at first sight. With a `person`'s number, it waits until so many are in view and
    /// takes that one, counting from 1 in the order of coming; nobody else then takes their place.
    pub fn new(tracking: Tracking, person: Option<&str>) -> Result<Self, VisionError> {
        let (wanted, networks) = (person.map(tracks::number).transpose()?, Networks::new(tracking)?);
        Ok(Self { networks, spaces: Workspaces::default(), tracklets: Tracklets::default(), wanted, performer: None })
    }

    /// The performer, if they are in this frame. Frames come in the order of their times.
    pub fn track(&mut self, frame: &Frame) -> Option<Sighting> {
        (frame.size() != (0, 0)).then_some(())?;
        let plan = self.tracklets.plan(frame.time, 0.0, self.performer.as_ref().map(|performer| performer.tracklet));
        let bodies = self.tracklets.extend(frame.time, self.networks.look(frame, &plan, &mut self.spaces));
        let tracklet = |id| self.tracklets.get(id).filter(|tracklet| tracklet.is_person);
        let mut people: Vec<_> = bodies.into_iter().filter_map(|(id, body)| Some((tracklet(id)?, body))).collect();
        people.sort_unstable_by_key(|person| person.0.id);
        let (tracklet, body) = people.swap_remove(self.choose(&people, frame.time)?);
        self.performer = Some(Followed { tracklet: tracklet.id, clothes: tracklet.clothes, last_seen: frame.time });
        Some(body.sighting)
    }

    fn choose(&self, people: &[(&Tracklet, SeenBody)], time: f64) -> Option<usize> {
        let least =
            |measure: &dyn Fn(usize) -> f32| (0..people.len()).min_by(|&a, &b| measure(a).total_cmp(&measure(b)));
        let largest = least(&|at| -people[at].1.circle.radius());
        let Some(performer) = &self.performer else {
            return self.wanted.map_or(largest, |number| (number <= people.len()).then(|| number - 1));
        };
        let followed = people.iter().position(|person| person.0.id == performer.tracklet);
        let mismatch = |at: usize| performer.clothes.mismatch(&people[at].0.clothes);
        // While their own tracklet lasts, they are only hidden for a moment.
        let returned =
            least(&mismatch).filter(|&at| mismatch(at) < 1.0 && self.tracklets.get(performer.tracklet).is_none());
        followed.or(returned).or(largest.filter(|_| self.wanted.is_none() && time - performer.last_seen > WAITS_FOR))
    }
}
