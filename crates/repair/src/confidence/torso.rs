//! Judges and mends the torso, which everything else hangs on.
//!
//! Its points move almost as one, so each is checked against where the others carry it, and stands there while it is
//! doubtful or missing.

use glam::{Quat, Vec3};
use posewright_core::Landmark::{self, *};
use posewright_core::stats::{median, runs, smoothstep};
use posewright_core::{Cue, Frame, Transform, Verdict, rotation};
use posewright_motion::smooth::decay;

use crate::body::derive_torso;
use crate::table::Draft;

pub(crate) const TORSO: [Landmark; 9] =
    [Hips, Spine, Chest, Neck, Head, LeftUpperArm, RightUpperArm, LeftUpperLeg, RightUpperLeg];
const COUNT: usize = TORSO.len();

/// A point that moves this far against the rest in a 30th of a second has jumped, in metres.
const POINT_JUMP: f32 = 0.11;
/// The whole torso has jumped if it lands this far from its course, in metres, or turns this far, in radians.
const BODY_JUMP: (f32, f32) = (0.2, 1.2);
/// After this many seconds a jump that still stands is believed: of one point, and of the whole torso.
const PATIENCE: (f32, f32) = (1.5, 0.3);
/// An unseen torso coasts to a halt with this half-life, in seconds.
const COASTING: f32 = 0.1;
/// The half-life, in seconds, with which a point that has returned closes on the sensor's.
const RETURNING: f32 = 0.04;

/// The torso as one pass over the frames has it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct TorsoTracker {
    /// NaN for a point never seen.
    places: [Vec3; COUNT],
    velocity: Vec3,
    /// Seconds for which each point has been doubted or missing.
    doubted: [f32; COUNT],
    /// Seconds for which the torso as a whole has been.
    lost: f32,
    cues: [Option<Cue>; COUNT],
    /// The usual distance between each two points, or 0 before it is known.
    spans: [[f32; COUNT]; COUNT],
    /// What is still to be faded out of each point after its return.
    lag: [Vec3; COUNT],
}

impl Default for TorsoTracker {
    fn default() -> Self {
        Self {
            places: [Vec3::NAN; COUNT],
            velocity: Vec3::ZERO,
            doubted: [0.0; COUNT],
            lost: 0.0,
            cues: [None; COUNT],
            spans: [[0.0; COUNT]; COUNT],
            lag: [Vec3::ZERO; COUNT],
        }
    }
}

impl TorsoTracker {
    /// Mends the torso of the next frame of a stream. False while no body has been seen.
    pub fn step(&mut self, draft: &mut Draft, dt: f32) -> bool {
        self.track(&draft.seen, dt);
        for (index, joint) in TORSO.into_iter().enumerate() {
            if draft.keeps(joint) {
                continue;
            }
            draft.points[joint] = self.places[index] + self.lag[index];
            draft.verdicts[joint] = verdict(&draft.seen, joint, self.cues[index]);
        }
        derive_torso(&mut draft.points)
    }

    fn track(&mut self, frame: &Frame, dt: f32) {
        let seen = TORSO.map(|joint| frame.points[joint]);
        let frames = (dt * 30.0).max(0.7);
        let mut usable: [bool; COUNT] = std::array::from_fn(|i| seen[i].is_finite() && self.places[i].is_finite());
        let mut motion = self.motion(&seen, &usable);
        // Leave out the worst point while it disagrees, so that it does not drag the others' fit.
        while let Some(fit) = motion {
            let miss = |i: &usize| fit.apply(self.places[*i]).distance(seen[*i]);
            let worst = (0..COUNT).filter(|&i| usable[i]).max_by(|a, b| miss(a).total_cmp(&miss(b)));
            let Some(worst) = worst.filter(|worst| miss(worst) > 0.6 * POINT_JUMP * frames) else { break };
            usable[worst] = false;
            motion = self.motion(&seen, &usable);
        }
        let centre = centroid(&self.places, &self.places.map(|place| place.is_finite()));
        let leeway = frames * (1.0 + 6.0 * self.lost);
        let believable = motion.filter(|fit| {
            let off_course = fit.apply(centre).distance(centre + self.velocity * dt);
            off_course < BODY_JUMP.0 * leeway && rotation::log(fit.rotation).length() < BODY_JUMP.1 * frames
        });
        let give_in = believable.is_none() && (self.lost >= PATIENCE.1 || !centre.is_finite());
        let coasting = Transform::from_translation(self.velocity * dt);
        let carried = believable.or(motion.filter(|_| give_in)).unwrap_or(coasting);
        self.velocity = match believable {
            Some(fit) if self.lost == 0.0 => self.velocity.lerp((fit.apply(centre) - centre) / dt, 0.6),
            _ => self.velocity * decay(dt, COASTING),
        };
        let was_lost = self.lost > 0.0;
        let any_seen = seen.iter().any(|point| point.is_finite());
        self.lost = if believable.is_some() || (give_in && any_seen) { 0.0 } else { self.lost + dt };

        for index in 0..COUNT {
            let expected = carried.apply(self.places[index]);
            let patient = self.doubted[index] < PATIENCE.0;
            let cue = match () {
                () if !seen[index].is_finite() => Some(Cue::Missing),
                () if give_in || !expected.is_finite() => None,
                () if believable.is_none() => Some(Cue::Continuity),
                () if self.doubted[index] < 2.0 * PATIENCE.0 && self.is_strained(&seen, index) => Some(Cue::BoneLength),
                () if self.cues[index] == Some(Cue::Missing) || !patient => None,
                () => (seen[index].distance(expected) > POINT_JUMP * frames).then_some(Cue::Continuity),
            };
            let shown = if was_lost { coasting.apply(self.places[index]) } else { expected };
            if cue.is_none() && self.cues[index].is_some() && shown.is_finite() {
                self.lag[index] += shown - seen[index];
            }
            self.lag[index] *= decay(dt, RETURNING);
            self.places[index] = if cue.is_none() { seen[index] } else { expected };
            self.doubted[index] = if cue.is_none() { 0.0 } else { self.doubted[index] + dt };
            self.cues[index] = cue;
        }
        self.learn_spans(dt);
    }

    /// The rigid motion that takes the `usable` points from their last places to where they are `seen`.
    fn motion(&self, seen: &[Vec3; COUNT], usable: &[bool; COUNT]) -> Option<Transform> {
        let known = self.places.iter().zip(seen).filter(|(last, now)| last.is_finite() && now.is_finite()).count();
        if usable.iter().filter(|&&usable| usable).count() < known.div_ceil(2).max(2) {
            return None;
        }
        let (from, to) = (centroid(&self.places, usable), centroid(seen, usable));
        let pairs = (0..COUNT).filter(|&i| usable[i]).map(|i| (self.places[i] - from, seen[i] - to));
        let turn = rotation::best_fit(pairs, Quat::IDENTITY);
        Some(Transform::new(turn, to - turn * from))
    }

    /// Whether most of this point's distances to the others are far from their usual ones.
    fn is_strained(&self, seen: &[Vec3; COUNT], index: usize) -> bool {
        let (mut strains, mut count) = ([0.0; COUNT], 0);
        for (other, &span) in
            self.spans[index].iter().enumerate().filter(|&(i, &span)| span > 0.0 && seen[i].is_finite())
        {
            strains[count] = (seen[index].distance(seen[other]) - span).abs() / (0.07 + 0.25 * span);
            count += 1;
        }
        count >= 3 && median(&mut strains[..count]).is_some_and(|strain| strain > 1.0)
    }

    fn learn_spans(&mut self, dt: f32) {
        let rate = 1.0 - decay(dt, 0.5);
        for a in (0..COUNT).filter(|&a| self.cues[a].is_none()) {
            for b in (0..COUNT).filter(|&b| b != a && self.cues[b].is_none()) {
                let (span, now) = (&mut self.spans[a][b], self.places[a].distance(self.places[b]));
                *span = if *span > 0.0 { *span + (now - *span) * rate } else { now };
            }
        }
    }
}

fn centroid(points: &[Vec3; COUNT], usable: &[bool; COUNT]) -> Vec3 {
    let kept = || points.iter().zip(usable).filter(|(_, usable)| **usable).map(|(point, _)| *point);
    kept().sum::<Vec3>() / kept().count() as f32
}

fn verdict(seen: &Frame, joint: Landmark, cue: Option<Cue>) -> Verdict {
    match cue {
        Some(Cue::Missing) => Verdict::UNDETECTED,
        Some(cue) => Verdict::replaced(0.1, cue),
        None => Verdict::trusted(0.75 + 0.25 * seen.confidence(joint)),
    }
}

/// Mends the torso of a whole take. False if it shows no body.
pub(crate) fn mend(drafts: &mut [Draft], dt: f32) -> bool {
    let is_absent = |draft: &Draft, joint| !draft.seen.points.has(joint) && !draft.points.has(joint);
    let is_settled =
        |joint| drafts.iter().all(|draft| draft.keeps(joint)) || drafts.iter().all(|draft| is_absent(draft, joint));
    // Tracking can change no point that is always kept, or that is never seen.
    if TORSO.into_iter().all(is_settled) {
        for draft in drafts.iter_mut() {
            for joint in TORSO {
                let cue = (!draft.seen.points.has(joint)).then_some(Cue::Missing);
                draft.verdicts[joint] = verdict(&draft.seen, joint, cue);
            }
        }
    } else {
        track_both_ways(drafts, dt);
    }
    // A frame whose torso has collapsed to a point borrows the nearest earlier one that has not.
    let whole: Vec<bool> = drafts.iter_mut().map(|draft| derive_torso(&mut draft.points)).collect();
    let Some(mut donor) = whole.iter().position(|&whole| whole) else { return false };
    for (frame, whole) in whole.into_iter().enumerate() {
        if whole {
            donor = frame;
        } else {
            drafts[frame] = Draft { points: drafts[donor].points, ..Draft::new(Frame::default()) };
        }
    }
    true
}

/// A point is doubted only where a forward and a backward pass agree: a real, lasting move surprises one of them just
/// after it and the other just before it, but only an excursion surprises both in the same frames.
fn track_both_ways(drafts: &mut [Draft], dt: f32) {
    let pass = |order: &mut dyn Iterator<Item = &Draft>| -> Vec<([Vec3; COUNT], [Option<Cue>; COUNT])> {
        let mut tracker = TorsoTracker::default();
        let step = |draft: &Draft| {
            tracker.track(&draft.seen, dt);
            (tracker.places, tracker.cues)
        };
        order.map(step).collect()
    };
    let (forward, mut backward) = (pass(&mut drafts.iter()), pass(&mut drafts.iter().rev()));
    backward.reverse();
    for (index, joint) in TORSO.into_iter().enumerate() {
        let kept: Vec<bool> = drafts.iter().map(|draft| draft.keeps(joint)).collect();
        let cue = |frame: usize| backward[frame].1[index].and(forward[frame].1[index]).filter(|_| !kept[frame]);
        for run in runs(drafts.len(), |frame| cue(frame).is_some()) {
            for frame in run.clone() {
                let (from, to) = (forward[frame].0[index], backward[frame].0[index]);
                let between = from.lerp(to, smoothstep(run.start as f32 - 1.0, run.end as f32, frame as f32));
                drafts[frame].points[joint] =
                    [between, from, to].into_iter().find(|p| p.is_finite()).unwrap_or(Vec3::NAN);
            }
        }
        for (frame, draft) in drafts.iter_mut().enumerate() {
            draft.verdicts[joint] = verdict(&draft.seen, joint, cue(frame));
        }
    }
}
