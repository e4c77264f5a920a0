//! The default way to fill: the prior's guess at each unknown limb, refined by neighbouring motion.

use glam::{Quat, Vec3};
use posewright_core::Landmark::LeftUpperLeg;
use posewright_core::stats::smoothstep;
use posewright_core::{ADULT_LEG, Limb, Posture, Segment};
use posewright_library::Library;
use posewright_prior::{Guess, PostureTrack, Prior};

use super::assemble;
use super::calm::CalmLegs;
use super::neighbours::{Neighbours, OWN_REACH};
use crate::body::Proportions;
use crate::table::Draft;
use crate::{Progress, RepairOptions};

/// The prior's guess gives way to plain continuation between these expected errors, in radians.
const LOST: (f32, f32) = (0.2, 0.5);

/// Between these many seconds from the nearest sighting of either thigh, guessed legs give way to calm ones.
const OUT_OF_VIEW: (f32, f32) = (1.2, 2.2);

#[derive(Debug, Clone)]
struct MotionFiller {
    prior: Prior,
    library: Option<Library>,
    neighbours: [Neighbours; 4],
    calm_legs: Option<CalmLegs>,
}

impl MotionFiller {
    fn new(options: &RepairOptions) -> Self {
        Self {
            prior: options.prior.clone(),
            library: options.library.clone(),
            neighbours: Limb::ALL.map(Neighbours::new),
            calm_legs: None,
        }
    }

    /// The whole posture of one frame, in the world.
    fn posture(&mut self, track: &PostureTrack, frame: usize, draft: &Draft, body: &Proportions) -> Posture {
        let step = track.step(frame);
        let [left, right] = [Segment::LeftThigh, Segment::RightThigh].map(|thigh| track.seconds_to_edge(frame, thigh));
        let calm = smoothstep(OUT_OF_VIEW.0, OUT_OF_VIEW.1, left.min(right));
        let mut posture = step.posture;
        for limb in Limb::ALL.into_iter().filter(|&limb| Segment::of(limb).iter().any(|&segment| !step.knows(segment)))
        {
            if limb.is_leg() && calm >= 1.0 {
                continue;
            }
            let mut guesses = self.prior.guess(track, frame, limb);
            give_way(track, frame, limb, &mut guesses);
            // A foot alone is not worth a search.
            if !step.knows(Segment::of(limb)[1]) {
                self.neighbours[limb as usize].refine(track, self.library.as_ref(), frame, &mut guesses);
            }
            for (&segment, guess) in Segment::of(limb).iter().zip(guesses).filter(|&(&segment, _)| !step.knows(segment))
            {
                posture[segment] = guess.direction;
            }
        }
        let mut posture = posture.rotated(Quat::from_rotation_y(step.heading));
        self.calm_legs = (calm > 0.0).then(|| {
            let mut calm_legs = self.calm_legs.unwrap_or_else(|| CalmLegs::new(&draft.points, step.heading, body));
            calm_legs.step(&mut posture, calm, &draft.points, step.heading, body, track.frame_time());
            calm_legs
        });
        posture
    }
}

/// Where the prior expects to be far off, it has seen nothing like this, and going straight across is the safer guess.
fn give_way(track: &PostureTrack, frame: usize, limb: Limb, guesses: &mut [Guess; 3]) {
    for (&segment, guess) in Segment::of(limb).iter().zip(guesses) {
        if track.edges(frame, segment).iter().all(Option::is_some) {
            let lost = smoothstep(LOST.0, LOST.1, guess.error);
            guess.direction =
                guess.direction.lerp(track.step(frame).posture[segment], lost).normalize_or(guess.direction);
        }
    }
}

fn root(draft: &Draft, size: f32) -> Vec3 {
    draft.points.middle(LeftUpperLeg) / (ADULT_LEG * size)
}

/// Fills a whole take.
pub(crate) fn fill(drafts: &mut [Draft], body: &Proportions, options: &RepairOptions, dt: f32, progress: Progress) {
    let track = PostureTrack::whole(drafts.iter().map(|draft| (draft.known_posture(), root(draft, body.size))), dt);
    let (mut filler, count) = (MotionFiller::new(options), drafts.len());
    for (frame, draft) in drafts.iter_mut().enumerate() {
        let posture = filler.posture(&track, frame, draft, body);
        assemble(draft, &posture, body);
        progress(frame as f32 / count as f32);
    }
}

/// Fills a stream.
#[derive(Debug, Clone)]
pub(crate) struct LiveFiller {
    filler: MotionFiller,
    track: PostureTrack,
    /// The last frame's place between the hips, in metres, and the way travelled, in leg lengths.
    last: Option<(Vec3, Vec3)>,
}

impl LiveFiller {
    pub fn new(options: &RepairOptions, dt: f32) -> Self {
        Self { filler: MotionFiller::new(options), track: PostureTrack::live(OWN_REACH, dt), last: None }
    }

    /// The whole posture of the next frame, in the world.
    pub fn step(&mut self, draft: &Draft, body: &Proportions) -> Posture {
        // Steps are summed, because a size that is still settling would make a still body seem to travel.
        let place = draft.points.middle(LeftUpperLeg);
        let travelled = self.last.map_or(Vec3::ZERO, |(last, way)| way + (place - last) / (ADULT_LEG * body.size));
        self.last = Some((place, travelled));
        self.track.push(&draft.known_posture(), travelled);
        self.filler.posture(&self.track, self.track.frames().end - 1, draft, body)
    }
}
