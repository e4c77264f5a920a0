//! The ways in which a sensor loses a limb.

use std::ops::Range;

use glam::{Quat, Vec3};
use posewright_core::{Frame, Landmark, Limb, Points, Posture, Segment, rotation};

use super::corpus::Corpus;
use super::random::{Random, SmoothNoise};

#[derive(Debug, Clone, Copy, PartialEq)]
enum FaultModel {
    /// The limb swings to a wrong direction, and follows the true motion from there.
    Turned,
    /// The tracker settles on another, plausible pose.
    Imagined,
    /// The limb stays as it was, in the world or on the body.
    Frozen,
    /// Joints are displaced together, onto furniture or clothes.
    Shifted,
    /// It lands on the opposite limb.
    Merged,
    /// It is reflected in the camera's depth.
    Flipped,
    Missing,
}

const FAULT_MODELS: [(FaultModel, f32); 7] = [
    (FaultModel::Turned, 0.27),
    (FaultModel::Imagined, 0.28),
    (FaultModel::Frozen, 0.1),
    (FaultModel::Shifted, 0.13),
    (FaultModel::Merged, 0.04),
    (FaultModel::Flipped, 0.04),
    (FaultModel::Missing, 0.14),
];

/// Frames in which a limb is wrong from one of its bones outwards.
pub(super) struct Episode {
    pub limb: Limb,
    pub bone: usize,
    pub frames: Range<usize>,
}

impl Episode {
    pub fn joints(&self) -> impl Iterator<Item = Landmark> + use<> {
        self.limb.joints().into_iter().take(Segment::of(self.limb).len() + 1).skip(self.bone + 1)
    }
}

/// Episodes for each limb, `pause` frames apart on average.
pub(super) fn episodes(frames: usize, pause: f32, random: &mut Random) -> Vec<Episode> {
    let (mut found, usual) = (Vec::new(), random.magnitude(5.0, 40.0));
    for limb in Limb::ALL {
        let mut start = random.wait(pause).saturating_sub(random.below(4));
        while start < frames {
            let length = if random.chance(0.12) { 1 + random.below(2) } else { random.run(usual, 0.95) };
            let bone = random.pick(&[(0, 0.58), (1, 0.34), (2, if limb.is_leg() { 0.12 } else { 0.0 })]);
            let bone = bone.min(Segment::of(limb).len() - 1);
            found.push(Episode { limb, bone, frames: start..(start + length).min(frames) });
            start += length + 1 + random.wait(pause);
        }
    }
    found
}

/// Makes an episode's joints wrong in `seen`. A long one may change its mind on the way.
pub(super) fn corrupt(seen: &mut [Points], truth: &[Points], episode: &Episode, corpus: &Corpus, random: &mut Random) {
    let (mut start, restless) = (episode.frames.start, random.chance(0.35));
    while start < episode.frames.end {
        let end = if restless { (start + random.run(9.0, 1.2)).min(episode.frames.end) } else { episode.frames.end };
        corrupt_part(seen, truth, &Episode { frames: start..end, ..*episode }, corpus, random);
        start = end;
    }
}

fn corrupt_part(seen: &mut [Points], truth: &[Points], episode: &Episode, corpus: &Corpus, random: &mut Random) {
    let (kind, frames) = (random.pick(&FAULT_MODELS), episode.frames.clone());
    let pivot = episode.limb.joints()[episode.bone];
    let torso = |points: &Points| Posture::of(points).torso().unwrap_or_default();
    let stretch = if random.chance(0.4) { 1.0 } else { random.between(0.65, 1.25) };
    let turn = random.direction() * random.magnitude(0.35, 2.2);
    let (shift, alone) = (random.direction() * random.magnitude(0.1, 0.6), random.chance(0.4));
    let (last_good, in_world) = (&truth[frames.start.saturating_sub(1)], random.chance(0.5));
    let depth = random.direction().with_y(0.0).normalize_or(Vec3::Z);
    let imagined = match kind {
        FaultModel::Imagined => corpus.imagine(frames.len(), random),
        _ => Vec::new(),
    };
    let unrest = if random.chance(if kind == FaultModel::Frozen { 0.85 } else { 0.35 }) {
        0.0
    } else {
        random.magnitude(0.02, 0.25)
    };
    let mut wander = SmoothNoise::new(random.magnitude(0.5, 4.0), random);
    // Most faults come and go at once. Some creep in, and then only their end gives them away.
    let onset = random.pick(&[(1.0, 0.55), (2.0, 0.2), (3.0, 0.15), (6.0, 0.05), (15.0, 0.05)]);
    let release = if onset > 3.0 { 1.0 } else { random.pick(&[(1.0, 0.75), (2.0, 0.15), (3.0, 0.1)]) };

    for (index, frame) in frames.clone().enumerate() {
        let now = &truth[frame];
        let share = ((index + 1) as f32 / onset).min((frames.len() - index) as f32 / release).min(1.0);
        let shake = rotation::exp(wander.next(random) * unrest * share);
        let carried = |from: &Points| torso(now) * torso(from).conjugate();
        let carry = match kind {
            FaultModel::Imagined => carried(&imagined[index]),
            FaultModel::Frozen => carried(last_good),
            _ => Quat::IDENTITY,
        };
        for (order, joint) in episode.joints().enumerate() {
            let right = now[joint] - now[pivot];
            let wrong = match kind {
                FaultModel::Turned => rotation::exp(turn * share) * right * stretch,
                FaultModel::Imagined => {
                    right.lerp(carry * (imagined[index][joint] - imagined[index][pivot]) * stretch.sqrt(), share)
                }
                FaultModel::Frozen if in_world => last_good[joint] - now[pivot],
                FaultModel::Frozen => carry * (last_good[joint] - last_good[pivot]),
                FaultModel::Shifted if alone && order > 0 => continue,
                FaultModel::Shifted => right + shift * share,
                FaultModel::Merged => right.lerp(now[joint.mirrored()] - now[pivot], share),
                FaultModel::Flipped => right - depth * (2.0 * share * right.dot(depth)),
                FaultModel::Missing => Vec3::NAN,
            };
            seen[frame][joint] = now[pivot] + shake * wrong;
        }
    }
}

/// Adds the sensor's own opinion, if it has one. It misses many faults, and doubts many joints that are right.
pub(super) fn flag(seen: &[Points], episodes: &[Episode], random: &mut Random) -> Vec<Frame> {
    let mut frames: Vec<Frame> = seen.iter().map(|points| Frame::new(*points)).collect();
    if random.chance(0.4) {
        return frames;
    }
    let (graded, noticed) = (random.chance(0.6), random.between(0.3, 0.85));
    let mut mark = |episode: &Episode, range: (f32, f32), random: &mut Random| {
        let (steady, level) = (random.chance(0.5), random.between(range.0, range.1));
        for (frame, joint) in episode.frames.clone().flat_map(|frame| episode.joints().map(move |joint| (frame, joint)))
        {
            let opinion = if steady { level } else { random.between(range.0, range.1) };
            frames[frame].set(joint, seen[frame][joint], if graded { opinion } else { 0.5 });
        }
    };
    let least_sure = random.between(0.6, 1.0);
    for limb in Limb::ALL.into_iter().filter(|_| graded) {
        mark(&Episode { limb, bone: 0, frames: 0..seen.len() }, (least_sure, 1.0), random);
    }
    // False alarms.
    if random.chance(0.5) {
        for mut episode in self::episodes(seen.len(), random.magnitude(40.0, 400.0), random) {
            if random.chance(0.15) {
                episode.frames = 0..seen.len();
            }
            mark(&episode, (0.05, 0.55), random);
        }
    }
    for episode in episodes {
        if random.chance(noticed) {
            mark(episode, (0.02, 0.55), random);
        }
    }
    frames
}
