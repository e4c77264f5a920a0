//! Follows bodies from frame to frame, and plans where to look next.

use super::circle::SteadyCircle;
use super::clothes::Clothes;
use super::look::{MOST_AT_ONCE, SearchPlan, SeenBody};

/// For this many seconds after someone is lost, they are looked for where they were.
const LINGER: f64 = 0.15;
/// Seconds between searches while nobody is in view, or while someone has just been lost.
const EAGER_SEARCH: f64 = 0.15;
/// Otherwise newcomers are sought after this many seconds and frames, which adds about a tenth to the work.
const IDLE_SEARCH: (f64, usize) = (0.5, 15);
/// A tracklet ends when its body has been lost for this many seconds.
const LONGEST_LOSS: f64 = 0.7;
/// The mismatch of place that is allowed from one frame to the next, since hips out of the picture leap about.
const FOLLOWED_SLACK: f32 = 2.0;
/// Beside a mismatch of place, one of clothes counts this much. It decides when two people cross.
const CLOTHES_WEIGHT: f32 = 0.5;

/// One body, for as long as it stays in view.
pub(super) struct Tracklet {
    pub id: usize,
    pub clothes: Clothes,
    /// It has been surely a person in some frame.
    pub is_person: bool,
    circle: SteadyCircle,
    last_seen: f64,
}

/// The tracklets that have not ended. Ids count from 0 in the order of coming, and from left to right.
#[derive(Default)]
pub(super) struct Tracklets {
    known: Vec<Tracklet>,
    next_id: usize,
    /// The time of the last frame that was taken in.
    now: f64,
    last_search: Option<f64>,
    frames_unsearched: usize,
    searches: usize,
}

impl Tracklets {
    pub fn get(&self, id: usize) -> Option<&Tracklet> {
        self.known.iter().find(|tracklet| tracklet.id == id)
    }

    fn present(&self) -> impl Iterator<Item = &Tracklet> {
        self.known.iter().filter(|tracklet| tracklet.last_seen == self.now)
    }

    /// Plans the frame at `time`. `unseen` seconds of frames before it are not taken in yet. While `only` is in view,
    /// nobody else is looked for.
    pub fn plan(&mut self, time: f64, unseen: f64, only: Option<usize>) -> SearchPlan {
        let region = |tracklet: &Tracklet| tracklet.circle.after(unseen as f32).region();
        if let Some(tracklet) = self.present().find(|tracklet| Some(tracklet.id) == only) {
            return SearchPlan { regions: vec![region(tracklet)], expected: 1, search: None };
        }
        let gone = |tracklet: &Tracklet| self.now - tracklet.last_seen;
        let mut near: Vec<_> = self.known.iter().filter(|tracklet| gone(tracklet) <= LINGER).collect();
        near.sort_by(|a, b| gone(a).total_cmp(&gone(b)));
        let regions = near.into_iter().take(MOST_AT_ONCE).map(region).collect();
        let expected = self.present().filter(|tracklet| tracklet.is_person).count();

        let mut people = self.known.iter().filter(|tracklet| tracklet.is_person).peekable();
        let is_eager = people.peek().is_none() || people.any(|tracklet| gone(tracklet) > 0.0);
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
        SearchPlan { regions, expected, search }
    }

    /// Takes in the bodies of the frame at `time`, and gives the id of each one's tracklet.
    pub fn extend(&mut self, time: f64, mut bodies: Vec<SeenBody>) -> Vec<(usize, SeenBody)> {
        self.known.retain(|tracklet| tracklet.last_seen == self.now || time - tracklet.last_seen <= LONGEST_LOSS);
        bodies.sort_by(|a, b| a.circle.hips.x.total_cmp(&b.circle.hips.x));
        let mut pairs: Vec<(f32, usize, usize)> = Vec::new();
        for (at, body) in bodies.iter().enumerate() {
            for (known, tracklet) in self.known.iter().enumerate() {
                let place = tracklet.circle.after(0.0).mismatch(body.circle, (time - tracklet.last_seen) as f32);
                let cost = place + CLOTHES_WEIGHT * tracklet.clothes.mismatch(&body.clothes);
                let most = if tracklet.last_seen == self.now { FOLLOWED_SLACK } else { 1.0 };
                pairs.extend((place < most).then_some((cost, at, known)));
            }
        }
        let mut owners = vec![None; bodies.len()];
        while let Some(&(_, body, known)) = pairs.iter().min_by(|a, b| a.0.total_cmp(&b.0)) {
            owners[body] = Some(known);
            pairs.retain(|pair| pair.1 != body && pair.2 != known);
        }
        let named =
            owners.into_iter().zip(bodies).map(|(owner, body)| (self.record(owner, &body, time), body)).collect();
        self.now = time;
        named
    }

    fn record(&mut self, owner: Option<usize>, body: &SeenBody, time: f64) -> usize {
        let circle = SteadyCircle::new(body.circle);
        let at = owner.unwrap_or_else(|| {
            let (id, last_seen) = (self.next_id, f64::NEG_INFINITY);
            self.known.push(Tracklet { id, clothes: Clothes::default(), is_person: false, circle, last_seen });
            self.next_id += 1;
            self.known.len() - 1
        });
        let tracklet = &mut self.known[at];
        if tracklet.last_seen == self.now && time > self.now {
            tracklet.circle.update(body.circle, (time - self.now) as f32);
        } else {
            tracklet.circle = circle;
        }
        if body.is_clear {
            tracklet.clothes.learn(&body.clothes);
            tracklet.is_person = true;
        }
        tracklet.last_seen = time;
        tracklet.id
    }
}
