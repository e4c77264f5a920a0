//! Stands a solved body on the floor, frame by frame: the floor's drift goes, and lost travel comes back.

use glam::{Vec2, Vec3, Vec3Swizzles};
use posewright_core::Landmark::*;
use posewright_core::{Frame, Note, Setting};

use super::SensorSpace;
use super::floor::{self, FloorSample, FloorTracker};
use super::live::SETTLING_SECONDS;
use super::support::Stance;
use super::travel::{self, Odometer, RootLock};
use crate::body::Proportions;
use crate::{SolveOptions, Travel};

/// Invented legs say where the floor is while real ones have been seen in less than this share of the frames.
const SELDOM_SEEN: f32 = 0.4;
/// A floor that moves by less than this, in metres, is not worth a note.
const NOTABLE_DRIFT: f32 = 0.05;
/// One of several people who never comes within this many metres of their floor is standing on something.
const RAISED: f32 = 0.3;
/// Hips that rise or sink more slowly than this, in metres a second, are getting up or sitting down and not jumping.
const GETTING_UP: f32 = 1.1;

impl Stance {
    /// `loose` is for legs that are seldom seen.
    fn floor_sample(&self, loose: bool, size: f32) -> FloorSample {
        match () {
            () if loose => FloorSample::Loose(self.low / size),
            () if self.feet_seen => FloorSample::Firm(self.low / size),
            () => FloorSample::None,
        }
    }
}

/// Which parts of the hips' motion come from the feet.
#[derive(Debug, Clone, Copy, Default)]
struct FromFeet {
    along: bool,
    height: bool,
}

impl FromFeet {
    fn choose(root_lock: &RootLock, space: &SensorSpace, travel: Travel) -> Self {
        let height = root_lock.is_centred();
        match travel {
            Travel::Auto => Self { along: root_lock.is_in_place(space.up_axis()), height },
            Travel::Feet => Self { along: true, height },
            Travel::None => Self::default(),
        }
    }
}

/// How much the shins vary in length, on an adult's scale.
fn noise(body: &Proportions) -> f32 {
    body.spread[LeftFoot].max(body.spread[RightFoot]) / body.size
}

fn notes(from_feet: FromFeet, drift: f32, options: &SolveOptions) -> Vec<Note> {
    let travel = (from_feet.along && options.travel == Travel::Auto).then(|| {
        Note::guess("the hips stay in one place, so their travel was worked out from the feet", Setting::Travel)
    });
    let drift = (drift >= NOTABLE_DRIFT).then(|| {
        let text = format!("the floor drifted by {:.0} cm under the feet; held it still", drift * 100.0);
        Note::guess(text, Setting::KeepSpace)
    });
    travel.into_iter().chain(drift).collect()
}

/// How far to move the body in each frame of a take, and what was guessed. `frames` are in the sensor's own numbers.
/// `in_company` says that the space is shared with other people.
pub(crate) fn shifts(
    stances: &[Stance],
    frames: &[Frame],
    space: &SensorSpace,
    body: &Proportions,
    dt: f32,
    in_company: bool,
    options: &SolveOptions,
) -> (Vec<Vec3>, Vec<Note>) {
    let from_feet = FromFeet::choose(&RootLock::of(frames), space, options.travel);
    let (mut shifts, mut drift) = (vec![Vec3::ZERO; stances.len()], 0.0);
    if from_feet.along {
        let mut place = stances[0].hips.xz();
        for ((shift, stance), stride) in shifts.iter_mut().zip(stances).zip(travel::of_take(stances, dt)) {
            place += stride.velocity * dt;
            *shift =
                Vec3::new(place.x, if from_feet.height { stride.height } else { stance.hips.y }, place.y) - stance.hips;
        }
    }
    if !from_feet.height {
        let count = |seen: fn(&&Stance) -> bool| stances.iter().filter(seen).count() as f32;
        let loose = count(|stance| stance.feet_seen) <= SELDOM_SEEN * count(|stance| stance.body_seen);
        let samples: Vec<FloorSample> = stances.iter().map(|stance| stance.floor_sample(loose, body.size)).collect();
        let heights = floor::of_take(&samples, noise(body), dt).unwrap_or_default();
        let (least, most) = heights.iter().fold((f32::INFINITY, f32::NEG_INFINITY), |(a, b), &h| (a.min(h), b.max(h)));
        let raised = if in_company && !loose && least > RAISED { least } else { 0.0 };
        shifts.iter_mut().zip(heights).for_each(|(shift, height)| shift.y = (raised - height) * body.size);
        drift = if loose { 0.0 } else { (most - least) * body.size };
    }
    (shifts, notes(from_feet, drift, options))
}

/// The same for a stream.
#[derive(Debug, Clone, Default)]
pub(crate) struct LiveGround {
    root_lock: RootLock,
    from_feet: FromFeet,
    odometer: Odometer,
    floor: Option<FloorTracker>,
    last_hips: Option<Vec3>,
    travelled: Vec2,
    /// The frames so far with seen feet, and with a body.
    seen: (u64, u64),
    /// The least and greatest heights of the floor.
    range: (f32, f32),
}

impl LiveGround {
    /// How far to move the body in the next frame. `frame` is in the sensor's own numbers.
    pub fn step(
        &mut self,
        stance: &Stance,
        frame: &Frame,
        space: &SensorSpace,
        body: &Proportions,
        dt: f32,
        travel: Travel,
    ) -> Vec3 {
        let size = body.size;
        self.root_lock.add(frame);
        self.from_feet = FromFeet::choose(&self.root_lock, space, travel);
        self.seen = (self.seen.0 + u64::from(stance.feet_seen), self.seen.1 + u64::from(stance.body_seen));
        let stride = self.odometer.step(stance, dt);
        let moved = stance.hips - self.last_hips.replace(stance.hips).unwrap_or(stance.hips);
        if self.from_feet.along {
            self.travelled += stride.velocity * dt - moved.xz();
        }
        let invented = self.seen.0 as f32 <= SELDOM_SEEN * self.seen.1 as f32;
        // Until the space and the bones have settled, small steps cannot be told from their settling.
        let noise = if (self.seen.1 as f32) * dt < SETTLING_SECONDS { f32::INFINITY } else { noise(body) };
        let floor = self.floor.get_or_insert(FloorTracker::at(stance.low / size));
        if self.from_feet.height {
            *floor = FloorTracker::at((stance.hips.y - stride.height) / size);
        } else if invented && (stance.low / size - floor.height).abs() < GETTING_UP * dt {
            *floor = FloorTracker::at(stance.low / size);
        } else if floor.step(stance.floor_sample(invented, size), noise, dt) && !invented {
            self.range = (self.range.0.min(floor.height * size), self.range.1.max(floor.height * size));
        }
        Vec3::new(self.travelled.x, -floor.height * size, self.travelled.y)
    }

    pub fn notes(&self, options: &SolveOptions) -> Vec<Note> {
        notes(self.from_feet, self.range.1 - self.range.0, options)
    }
}
