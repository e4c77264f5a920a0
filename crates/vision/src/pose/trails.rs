//! Follows bodies from frame to frame, and plans where to look next.

use super::circle::SteadyCircle;
use super::clothes::Clothes;
use super::look::{Body, MOST_AT_ONCE, Plan};

/// For this many seconds after someone is lost, they are looked for where they were.
const LINGER: f64 = 0.15;
/// Seconds between searches while nobody is in view, or while someone has just been lost.
const EAGER_SEARCH: f64 = 0.15;
/// Otherwise newcomers are sought after this many seconds and frames, which adds about a tenth to the work.
const IDLE_SEARCH: (f64, usize) = (0.5, 15);
/// A trail ends when its body has been lost for this many seconds.
const LONGEST_LOSS: f64 = 0.7;
/// The mismatch of place that is allowed from one frame to the next, since hips out of the picture leap about.
const FOLLOWED_SLACK: f32 = 2.0;
/// Beside a mismatch of place, one of clothes counts this much. It decides when two people cross.
const CLOTHES_WEIGHT: f32 = 0.5;

/// One body, for as long as it stays in view.
pub(super) struct Trail {
    pub id: usize,
    pub clothes: Clothes,
    /// It has been surely a person in some frame.
    pub is_person: bool,
    circle: SteadyCircle,
    last_seen: f64,
}

/// The trails that have not ended. Ids count from 0 in the order of coming, and from left to right.
#[derive(Default)]
pub(super) struct Trails {
    known: Vec<Trail>,
    next_id: usize,
    /// The time of the last frame that was taken in.
    now: f64,
    last_search: Option<f64>,
    frames_unsearched: usize,
    searches: usize,
}

impl Trails {
    pub fn get(&self, id: usize) -> Option<&Trail> {
        self.known.iter().find(|trail| trail.id == id)
    }

    fn present(&self) -> impl Iterator<Item = &Trail> {
        self.known.iter().filter(|trail| trail.last_seen == self.now)
    }

    /// Plans the frame at `time`. `unseen` seconds of frames before it are not taken in yet. While `only` is in view,
    /// nobody else is looked for.
    pub fn plan(&mut self, time: f64, unseen: f64, only: Option<usize>) -> Plan {
        let region = |trail: &Trail| trail.circle.after(unseen as f32).region();
        if let Some(trail) = self.present().find(|trail| Some(trail.id) == only) {
            return Plan { regions: vec![region(trail)], expected: 1, search: None };
        }
        let gone = |trail: &Trail| self.now - trail.last_seen;
        let mut near: Vec<_> = self.known.iter().filter(|trail| gone(trail) <= LINGER).collect();
        near.sort_by(|a, b| gone(a).total_cmp(&gone(b)));
        let regions = near.into_iter().take(MOST_AT_ONCE).map(region).collect();
        let expected = self.present().filter(|trail| trail.is_person).count();

        let mut people = self.known.iter().filter(|trail| trail.is_person).peekable();
        let is_eager = people.peek().is_none() || people.any(|trail| gone(trail) > 0.0);
        let waited = self.last_search.map_or(f64::INFINITY, |last| time - last);
        self.frames_unsearched += 1;
        let is_due = if is_eager {
            waited >= EAGER_SEARCH
        } else {
            waited >= IDLE_SEARCH.0 && self.frames_unsearched >= IDLE_SEARCH.1
        };
        let search = (is_due && expected < MOST_AT_ONCE).then_some(self.searches);
        if search.is_some() {
            (self.last_search, self.frames_unsearched, self.searches) = (Some(time), 0, self.searches + 1);
        }
        Plan { regions, expected, search }
    }

    /// Takes in the bodies of the frame at `time`, and gives the id of each one's trail.
    pub fn extend(&mut self, time: f64, mut bodies: Vec<Body>) -> Vec<(usize, Body)> {
        self.known.retain(|trail| trail.last_seen == self.now || time - trail.last_seen <= LONGEST_LOSS);
        bodies.sort_by(|a, b| a.circle.hips.x.total_cmp(&b.circle.hips.x));
        let mut pairs = Vec::new();
        for (at, body) in bodies.iter().enumerate() {
            for (known, trail) in self.known.iter().enumerate() {
                let place = trail.circle.after(0.0).mismatch(body.circle, (time - trail.last_seen) as f32);
                let cost = place + CLOTHES_WEIGHT * trail.clothes.mismatch(&body.clothes);
                let most = if trail.last_seen == self.now { FOLLOWED_SLACK } else { 1.0 };
                pairs.extend((place < most).then_some((cost, at, known)));
            }
        }
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut owners = vec![None; bodies.len()];
        for (_, body, known) in pairs {
            if owners[body].is_none() && !owners.contains(&Some(known)) {
                owners[body] = Some(known);
            }
        }
        let named =
            owners.into_iter().zip(bodies).map(|(owner, body)| (self.record(owner, &body, time), body)).collect();
        self.now = time;
        named
    }

    fn record(&mut self, owner: Option<usize>, body: &Body, time: f64) -> usize {
        let circle = SteadyCircle::new(body.circle);
        let at = owner.unwrap_or_else(|| {
            let (id, last_seen) = (self.next_id, f64::NEG_INFINITY);
            self.known.push(Trail { id, clothes: Clothes::default(), is_person: false, circle, last_seen });
            self.next_id += 1;
            self.known.len() - 1
        });
        let trail = &mut self.known[at];
        if trail.last_seen == self.now && time > self.now {
            trail.circle.update(body.circle, (time - self.now) as f32);
        } else {
            trail.circle = circle;
        }
        if body.is_clear {
            trail.clothes.learn(&body.clothes);
            trail.is_person = true;
        }
        trail.last_seen = time;
        trail.id
    }
}
