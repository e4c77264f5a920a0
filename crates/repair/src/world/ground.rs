//! Stands a solved body on the floor, frame by frame: the floor's drift goes, and lost travel comes back.

use glam::{Vec2, Vec3, Vec3Swizzles};
use posewright_core::Landmark::{self, *};
use posewright_core::{Frame, Note, Points};

use super::Space;
use super::floor::{self, Floor, Sounding};
use super::travel::{self, Odometer, Pinning};
use crate::body::{Proportions, TOE_HEIGHT};
use crate::table::Draft;
use crate::{SolveOptions, Travel};

/// The joints that can bear the body, each with its height over what it rests on, in an adult's metres.
pub(super) const SUPPORTS: [(Landmark, f32); 12] = [
    (LeftToes, TOE_HEIGHT),
    (RightToes, TOE_HEIGHT),
    (LeftFoot, 0.06),
    (RightFoot, 0.06),
    (LeftLowerLeg, 0.05),
    (RightLowerLeg, 0.05),
    (LeftHand, 0.03),
    (RightHand, 0.03),
    (LeftUpperLeg, 0.08),
    (RightUpperLeg, 0.08),
    (LeftUpperArm, 0.06),
    (RightUpperArm, 0.06),
];
/// Invented legs say where the floor is while real ones have been seen in less than this share of the frames.
const SELDOM_SEEN: f32 = 0.4;
/// A floor that moves by less than this, in metres, is not worth a note.
const NOTABLE_DRIFT: f32 = 0.05;
/// One of several people who never comes within this many metres of their floor is standing on something.
const RAISED: f32 = 0.3;

/// The height of the body's lowest part, in a level space.
pub(super) fn lowest(points: &Points, size: f32) -> Option<f32> {
    SUPPORTS.iter().filter_map(|&(joint, height)| Some(points.get(joint)?.y - height * size)).reduce(f32::min)
}

/// What of a solved frame matters to the ground.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Stance {
    pub(super) hips: Vec3,
    /// The underside of each of [`SUPPORTS`], and the height of the lowest.
    pub(super) parts: [Vec3; SUPPORTS.len()],
    pub(super) low: f32,
    /// Whether the lower ankle was really seen, and whether anything was.
    feet_seen: bool,
    body_seen: bool,
}

impl Stance {
    /// Of the solved `points` of `draft`.
    pub fn new(points: &Points, draft: &Draft, body: &Proportions) -> Self {
        let ankle = if points[LeftFoot].y < points[RightFoot].y { LeftFoot } else { RightFoot };
        let level_with = |other: Landmark| points[other].y < points[ankle].y + 0.05 * body.size;
        Self {
            hips: points[Hips],
            parts: SUPPORTS.map(|(joint, height)| points[joint] - Vec3::Y * height * body.size),
            low: lowest(points, body.size).unwrap_or(0.0),
            feet_seen: [LeftFoot, RightFoot].into_iter().any(|ankle| draft.trusts(ankle) && level_with(ankle)),
            body_seen: super::shows_body(&draft.seen),
        }
    }

    /// `loose` is for images, and for legs that are seldom seen.
    fn sounding(&self, loose: bool, size: f32) -> Sounding {
        match () {
            () if loose => Sounding::Loose(self.low / size),
            () if self.feet_seen => Sounding::Firm(self.low / size),
            () => Sounding::None,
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
    fn choose(pinning: &Pinning, space: &Space, travel: Travel) -> Self {
        let height = pinning.is_centred();
        match travel {
            Travel::Auto => Self { along: pinning.is_in_place(space.up_axis()), height },
            Travel::Feet => Self { along: true, height },
            Travel::None => Self::default(),
        }
    }
}

fn notes(from_feet: FromFeet, drift: f32, options: &SolveOptions) -> Vec<Note> {
    let travel = (from_feet.along && options.travel == Travel::Auto)
        .then(|| Note::guess("the hips stay in one place, so their travel was worked out from the feet", "--travel"));
    let drift = (drift >= NOTABLE_DRIFT).then(|| {
        Note::guess(
            format!("the floor drifted by {:.0} cm under the feet; held it still", drift * 100.0),
            "--keep-space",
        )
    });
    travel.into_iter().chain(drift).collect()
}

/// How far to move the body in each frame of a take, and what was guessed. `frames` are in the sensor's own numbers.
/// `in_company` says that the space is shared with other people.
pub(crate) fn shifts(
    stances: &[Stance],
    frames: &[Frame],
    space: &Space,
    body: &Proportions,
    dt: f32,
    in_company: bool,
    options: &SolveOptions,
) -> (Vec<Vec3>, Vec<Note>) {
    let from_feet = FromFeet::choose(&Pinning::of(frames), space, options.travel);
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
        let seldom_seen = count(|stance| stance.feet_seen) <= SELDOM_SEEN * count(|stance| stance.body_seen);
        let loose = seldom_seen || space.lens.is_some();
        let soundings: Vec<Sounding> = stances.iter().map(|stance| stance.sounding(loose, body.size)).collect();
        let noise = body.spread[LeftFoot].max(body.spread[RightFoot]) / body.size;
        let heights = floor::of_take(&soundings, noise, dt).unwrap_or_default();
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
    pinning: Pinning,
    from_feet: FromFeet,
    odometer: Odometer,
    floor: Option<Floor>,
    last_hips: Option<Vec3>,
    travelled: Vec2,
    /// The frames so far with seen feet, and with a body.
    seen: (u64, u64),
    /// The least and greatest heights of the floor.
    range: (f32, f32),
}

impl LiveGround {
    /// How far to move the body in the next frame. `frame` is in the sensor's own numbers.
    pub fn step(&mut self, stance: &Stance, frame: &Frame, space: &Space, size: f32, dt: f32, travel: Travel) -> Vec3 {
        self.pinning.add(frame);
        self.from_feet = FromFeet::choose(&self.pinning, space, travel);
        self.seen = (self.seen.0 + u64::from(stance.feet_seen), self.seen.1 + u64::from(stance.body_seen));
        let stride = self.odometer.step(stance, dt);
        let moved = stance.hips - self.last_hips.replace(stance.hips).unwrap_or(stance.hips);
        if self.from_feet.along {
            self.travelled += stride.velocity * dt - moved.xz();
        }
        let loose = self.seen.0 as f32 <= SELDOM_SEEN * self.seen.1 as f32 || space.lens.is_some();
        let floor = self.floor.get_or_insert(Floor::at(stance.low / size));
        if self.from_feet.height {
            *floor = Floor::at((stance.hips.y - stride.height) / size);
        } else if floor.step(stance.sounding(loose, size), dt) && !loose {
            self.range = (self.range.0.min(floor.height * size), self.range.1.max(floor.height * size));
        }
        Vec3::new(self.travelled.x, -floor.height * size, self.travelled.y)
    }

    pub fn notes(&self, options: &SolveOptions) -> Vec<Note> {
        notes(self.from_feet, self.range.1 - self.range.0, options)
    }
}
