//! Following three coloured markers through video frames.
//!
//! Each marker is sought in a small window where it is expected. A few times a second, and whenever one is missing,
//! the whole picture is surveyed on a coarse grid, to find the markers again and to learn what is only scenery.

mod blobs;
mod choose;
mod colour;
mod marker;
mod picture;
mod scenery;

use glam::Vec2;

use self::blobs::{Blob, BlobFinder, MOST_BLOBS};
pub use self::colour::MarkerColours;
use self::colour::{ChromaKey, FINGERS, tint_of};
use self::marker::Marker;
pub use self::picture::Picture;
use self::scenery::Scenery;
use crate::{HandError, Tips};

/// Seconds between surveys while all goes well.
const SURVEY_SECONDS: f64 = 0.2;
/// With no marker seen for this many seconds, all three are sought anew.
const LOST_SECONDS: f64 = 0.3;
/// A missing marker may be this many hand spans from where it is expected, and this many more each second.
const STRAY_SPANS: (f32, f32) = (1.5, 6.0);
/// A blob that stands still can be a missing marker only within this many hand spans of where that is expected.
const STILL_SPANS: f32 = 0.3;
/// What a hand span of straying adds to a blob's mismatch, and the most that the two may come to.
const STRAY_COST: f32 = 0.3;
const MOST_COST: f32 = 1.5;
/// No marker is farther than this many hand spans from another.
const FARTHEST_SPANS: f32 = 2.5;
/// A hand that is found with its fingers together may still open this wide, in marker radii.
const LEAST_SPAN_RADII: f32 = 12.0;
/// When the hand is chosen: what standing still costs a blob, and what having moved is worth to a marker.
const STILL_COST: f32 = 1.0;
const TRUST: f32 = 1.0;
/// By how much another hand must be better, and by how much the same hand may be worse when it comes back.
const CHANGE_MARGIN: f32 = 1.5;
const RETURN_MARGIN: f32 = 4.0;
/// Picked markers count as good ones, whatever they look like.
const PICKED_COST: f32 = 4.0;
/// Named colours must be this far apart in hue, in radians.
const LEAST_HUE_GAP: f32 = 25.0_f32.to_radians();
/// Frames are taken to be at least this many seconds apart.
const LEAST_FRAME_SECONDS: f32 = 1e-3;

/// Three blobs to follow from now on.
#[derive(Debug, Clone, Copy)]
struct HandChoice {
    blobs: [Blob; 3],
    cost: f32,
    /// Whether what was followed until now was not the hand.
    afresh: bool,
}

/// Finds three coloured fingertips in each frame, to a fraction of a pixel and with no allocation.
#[derive(Debug)]
pub struct MarkerTracker {
    /// Where the markers are in the next frame, if their colours are yet to be picked.
    picks: Option<[Vec2; 3]>,
    tints: [Vec2; 3],
    markers: Option<[Marker; 3]>,
    /// The distance between the farthest two markers when they were found, in their mean radii.
    span_radii: f32,
    /// How unlike a hand they were then.
    cost: f32,
    scenery: [Scenery; 3],
    finder: BlobFinder,
    surveyed: [Vec<Blob>; 3],
    near: Vec<Blob>,
    glimpsed: [bool; 3],
    size: (usize, usize),
    time: f64,
    surveyed_at: f64,
}

impl MarkerTracker {
    /// Fails if a colour is grey, or two are alike.
    pub fn new(colours: MarkerColours) -> Result<Self, HandError> {
        let (picks, tints) = match colours {
            MarkerColours::Picked(picks) => (Some(picks), [Vec2::X; 3]),
            MarkerColours::Rgb(colours) => {
                (None, [tint_of(0, colours[0])?, tint_of(1, colours[1])?, tint_of(2, colours[2])?])
            }
        };
        if let Some(i) =
            (0..3).find(|&i| picks.is_none() && tints[i].angle_to(tints[(i + 1) % 3]).abs() < LEAST_HUE_GAP)
        {
            let (one, other) = (FINGERS[i], FINGERS[(i + 1) % 3]);
            return Err(HandError::Option(format!(
                "the {one} and the {other} have nearly one hue; use three that differ"
            )));
        }
        let blobs = || Vec::with_capacity(MOST_BLOBS);
        Ok(Self {
            picks,
            tints,
            markers: None,
            span_radii: 0.0,
            cost: 0.0,
            scenery: std::array::from_fn(|_| Scenery::new()),
            finder: BlobFinder::new(),
            surveyed: std::array::from_fn(|_| blobs()),
            near: blobs(),
            glimpsed: [false; 3],
            size: (0, 0),
            time: f64::NEG_INFINITY,
            surveyed_at: f64::NEG_INFINITY,
        })
    }

    /// The tips in the frame at `time`, in seconds. None is given until all three have been seen together.
    /// Fails only in the first frame, if a picked pixel is grey or outside the picture.
    pub fn step(&mut self, time: f64, picture: &Picture) -> Result<Tips, HandError> {
        for (finger, &pick) in self.picks.iter().flatten().enumerate() {
            let ((width, height), name) = (picture.size(), FINGERS[finger]);
            let outside =
                || HandError::Option(format!("the {name}'s pixel is outside the picture of {width} by {height}"));
            self.tints[finger] = tint_of(finger, colour::pick(picture, pick).ok_or_else(outside)?)?;
        }
        if picture.size() != self.size || time < self.time || !self.time.is_finite() {
            self.markers = None;
            self.scenery.iter_mut().for_each(Scenery::clear);
        }
        let seconds = ((time - self.time) as f32).max(LEAST_FRAME_SECONDS);
        (self.size, self.time) = (picture.size(), time);

        let mut tips = Tips::new(time, [None; 3]);
        let following = self.markers.is_some_and(|markers| {
            markers.iter().any(|marker| time - marker.seen_at <= LOST_SECONDS.max(1.5 * f64::from(seconds)))
        });
        let mut found = if following { self.look_nearby(picture, seconds) } else { [None; 3] };
        if (0..3).any(|i| !self.is_sure_of(i, &found)) || time - self.surveyed_at >= SURVEY_SECONDS {
            self.survey(picture);
            if following {
                self.recover(&mut found, seconds);
            }
            if let Some(choice) = self.choose_hand(&found) {
                self.start(choice);
                (found, tips.restarted) = (choice.blobs.map(Some), choice.afresh);
            }
            self.note_scenery(&found);
        }
        self.picks = None;
        self.update(&found, seconds);
        tips.points = found.map(|blob| blob.map(|blob| blob.centre));
        Ok(tips)
    }

    /// Why no hand has been found so far, if none has.
    pub fn complaint(&self) -> Option<HandError> {
        let problem = match self.glimpsed.iter().position(|glimpsed| !glimpsed) {
            _ if self.markers.is_some() => return None,
            Some(finger) => format!("nothing has the colour of the {}'s marker", FINGERS[finger]),
            None => "the three markers are never seen together on one hand".into(),
        };
        Some(HandError::NoMarkers(problem))
    }

    fn look_nearby(&mut self, picture: &Picture, seconds: f32) -> [Option<Blob>; 3] {
        let mut found = [None; 3];
        let Some(markers) = self.markers else { return found };
        let travel = markers.iter().map(|marker| marker.velocity.length() * seconds).fold(0.0, f32::max);
        for (i, marker) in markers.iter().enumerate() {
            let expected = marker.place + marker.velocity * seconds;
            marker.look(&mut self.finder, picture, expected, travel, &mut self.near);
            let cost = |blob: &Blob| {
                blob.centre.distance(expected) / (2.0 * marker.radius() + travel) + marker.mismatch(blob).unwrap_or(1.0)
            };
            let free = self.near.iter().filter(|blob| self.is_free(i, blob, &found));
            found[i] = free.min_by(|a, b| cost(a).total_cmp(&cost(b))).copied();
        }
        found
    }

    fn is_sure_of(&self, i: usize, found: &[Option<Blob>; 3]) -> bool {
        self.markers.zip(found[i]).is_some_and(|(markers, blob)| markers[i].is_sure_of(&blob))
    }

    /// Whether a blob is neither scenery nor another marker.
    fn is_free(&self, i: usize, blob: &Blob, found: &[Option<Blob>; 3]) -> bool {
        let area = self.markers.map_or(blob.area, |markers| markers[i].area);
        !is_among(blob, found) && !self.scenery[i].spoils(blob, area)
    }

    fn survey(&mut self, picture: &Picture) {
        self.surveyed_at = self.time;
        for (i, blobs) in self.surveyed.iter_mut().enumerate() {
            let key = ChromaKey::new(self.tints[i], Vec2::ZERO);
            self.finder.find(picture, picture.whole(), 2, &key, key.first_least(), blobs);
            self.glimpsed[i] |= !blobs.is_empty();
        }
    }

    fn span(&self, markers: &[Marker; 3]) -> f32 {
        self.span_radii * markers.iter().map(Marker::radius).sum::<f32>() / 3.0
    }

    /// Looks in the survey for markers that were not where they were expected, or were only faintly there.
    fn recover(&self, found: &mut [Option<Blob>; 3], seconds: f32) {
        let Some(markers) = self.markers else { return };
        let span = self.span(&markers);
        for (i, marker) in markers.iter().enumerate() {
            if self.is_sure_of(i, found) {
                continue;
            }
            let doubtful = found[i].take();
            let reach = STRAY_SPANS.0 + STRAY_SPANS.1 * (self.time - marker.seen_at) as f32;
            let cost = |blob: &Blob| {
                let stray = blob.centre.distance(marker.place + marker.velocity * seconds) / span;
                let reach = if self.scenery[i].is_still(self.time, blob) { STILL_SPANS } else { reach };
                let on_hand =
                    found.iter().flatten().all(|other| other.centre.distance(blob.centre) < FARTHEST_SPANS * span);
                let possible = stray < reach && on_hand && self.is_free(i, blob, found);
                marker.mismatch(blob).filter(|_| possible).map(|mismatch| mismatch + STRAY_COST * stray)
            };
            let most_cost =
                doubtful.and_then(|blob| marker.mismatch(&blob)).map_or(MOST_COST, |own| own.min(MOST_COST));
            let candidates =
                self.surveyed[i].iter().filter_map(|blob| Some((*blob, cost(blob).filter(|&cost| cost < most_cost)?)));
            found[i] = candidates.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(blob, _)| blob).or(doubtful);
        }
    }

    /// Three blobs that make a better hand than the one that is followed, or are that hand come back.
    fn choose_hand(&mut self, found: &[Option<Blob>; 3]) -> Option<HandChoice> {
        let is_still = |i: usize, blob: &Blob| self.scenery[i].is_still(self.time, blob);
        if let Some(picks) = self.picks {
            let [thumb, index, middle] = [0, 1, 2].map(|i| choose::picked(&self.surveyed[i], picks[i]));
            return Some(HandChoice { blobs: [thumb?, index?, middle?], cost: PICKED_COST, afresh: false });
        }
        let cost = |i: usize, blob: &Blob| {
            let shape_cost = choose::shape_cost(blob).filter(|_| !self.scenery[i].spoils(blob, blob.area))?;
            Some(shape_cost + if is_still(i, blob) { STILL_COST } else { 0.0 })
        };
        let (blobs, cost) = choose::best_three(&self.surveyed, cost)?;
        let Some(markers) = self.markers else { return Some(HandChoice { blobs, cost, afresh: false }) };
        let changed = || (0..3).filter(|&i| !is_among(&blobs[i], &found[i..=i]));
        if changed().count() == 0 {
            self.cost = self.cost.min(cost);
            return None;
        }
        // The hand may come back nearer or farther, but its markers keep their colours and their sizes to each other.
        let scale =
            blobs.iter().map(|blob| blob.area).sum::<f32>() / markers.iter().map(|marker| marker.area).sum::<f32>();
        let is_back = |i: usize| {
            let alike = markers[i].mismatch(&Blob { area: blobs[i].area / scale, ..blobs[i] }).is_some();
            // A marker that stayed when the other two left had fallen on scenery.
            let alone = found.iter().flatten().count() == 1;
            alike && if found[i].is_some() { alone } else { self.time - markers[i].seen_at > LOST_SECONDS }
        };
        if changed().all(is_back) && cost < self.cost + RETURN_MARGIN {
            return Some(HandChoice { blobs, cost: self.cost, afresh: false });
        }
        let doubt: f32 = changed().map(|i| if markers[i].has_moved { -TRUST } else { STILL_COST }).sum();
        let better = changed().all(|i| !is_still(i, &blobs[i])) && cost + CHANGE_MARGIN < self.cost + doubt;
        // One marker that had strayed does not void what went before.
        let afresh = changed().count() > 1 || doubt > 0.0;
        better.then_some(HandChoice { blobs, cost, afresh })
    }

    fn start(&mut self, HandChoice { blobs, cost, afresh }: HandChoice) {
        let mut markers = blobs.map(|blob| Marker::new(self.time, blob));
        for (marker, earlier) in markers.iter_mut().zip(self.markers.iter().flatten()) {
            marker.has_moved = earlier.has_moved && !afresh;
        }
        // Whoever picked the markers has said that they are not scenery.
        markers.iter_mut().for_each(|marker| marker.has_moved |= self.picks.is_some());
        let span = choose::span(blobs.each_ref());
        self.span_radii = (3.0 * span / markers.iter().map(Marker::radius).sum::<f32>()).max(LEAST_SPAN_RADII);
        (self.markers, self.cost) = (Some(markers), cost);
    }

    fn note_scenery(&mut self, found: &[Option<Blob>; 3]) {
        for (i, scenery) in self.scenery.iter_mut().enumerate() {
            let sure = found[i].is_some() && self.markers.is_some_and(|markers| markers[i].has_moved);
            scenery.note(self.time, &self.surveyed[i], |blob| sure && !is_among(blob, found));
        }
    }

    /// A hidden marker is carried along with those in sight.
    fn update(&mut self, found: &[Option<Blob>; 3], seconds: f32) {
        let Some(markers) = &mut self.markers else { return };
        let (mut velocity, mut count) = (Vec2::ZERO, 0.0_f32);
        for (marker, blob) in markers.iter_mut().zip(found) {
            let Some(blob) = blob else { continue };
            marker.accept(self.time, seconds, blob);
            (velocity, count) = (velocity + marker.velocity, count + 1.0);
        }
        for (marker, _) in markers.iter_mut().zip(found).filter(|(_, blob)| blob.is_none()) {
            marker.velocity = if count > 0.0 { velocity / count } else { 0.5 * marker.velocity };
            marker.place += marker.velocity * seconds.min(LOST_SECONDS as f32);
        }
    }
}

fn is_among(blob: &Blob, others: &[Option<Blob>]) -> bool {
    others.iter().flatten().any(|other| other.centre.distance(blob.centre) < other.radius().min(blob.radius()))
}
