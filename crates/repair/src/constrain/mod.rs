//! Keeps limbs within their range, and out of the trunk, the head and each other.
//!
//! Each frame's search starts from the correction of the frame before, faded a little. A limb therefore keeps to the
//! side of the trunk that it came from, and slides round to the other instead of jumping there.

use glam::{FloatExt, Vec3};
use posewright_core::Landmark::{self, Head, Neck};
use posewright_core::{Cue, Limb, Segment};
use posewright_motion::collision::Trunk;
use posewright_motion::ik::two_bone;
use posewright_motion::limb::{Chain, Hold, into_cone};
use posewright_motion::range::{Limits, NECK};
use posewright_motion::smooth::{blur, decay};

use crate::body::Proportions;
use crate::table::Draft;

/// Half-lives, in seconds: of a correction that is no longer needed, and of the limits' change with a joint's verdict.
const RELEASE: f32 = 0.04;
const TIGHTENING: f32 = 0.05;
/// How much faster than the limb itself a correction may change, in metres a second on an adult.
const FASTEST_CHANGE: f32 = 1.2;
/// Offline, a correction is blurred by this many seconds, this many times over.
const EASING: f32 = 0.05;
const EASING_ROUNDS: usize = 3;
/// The most that is put back after each easing, in metres on an adult. More would be a jump, where a limb changes side.
const MOST_SETTLING: f32 = 0.008;
/// A correction under the first is dropped, and a trusted joint moved by the second is reported, in metres.
const FADED: f32 = 1e-4;
const NOTABLE: f32 = 0.02;

/// The moves of a limb's hinge and end.
type Moves = [Vec3; 2];
/// A limb's correction in one frame, if it has one, and the reason.
type Correction = Option<(Moves, Cue)>;
/// For each of `Landmark::BODY`, from 0 while it is trusted to 1 while it is invented.
type Strictness = [f32; Landmark::BODY.len()];

/// Corrects the points of a whole take, which has been filled and smoothed.
pub(crate) fn all(drafts: &mut [Draft], body: &Proportions, dt: f32) {
    let mut causal = LiveConstraints::default();
    let mut found: [Vec<Correction>; 4] = Default::default();
    let mut strictness = Vec::with_capacity(drafts.len());
    for draft in drafts.iter() {
        let corrections = causal.follow_limbs(draft, body, dt);
        found.iter_mut().zip(corrections).for_each(|(limb, correction)| limb.push(correction));
        strictness.push(causal.strictness);
    }
    for (limb, mut corrections) in Limb::ALL.into_iter().zip(found) {
        for _ in 0..EASING_ROUNDS {
            corrections = eased(&corrections, EASING / dt, |frame, moves| {
                let mut chain = chain_of(&drafts[frame], limb, &strictness[frame])?;
                let given = chain.joints;
                chain.shift(moves);
                let mut corrected = chain;
                corrected.correct(&Trunk::of(&drafts[frame].points));
                let rest = difference(corrected.joints, chain.joints);
                chain.shift(rest.map(|by| by * (MOST_SETTLING * body.size / largest(rest)).min(1.0)));
                Some(difference(chain.joints, given))
            });
        }
        drafts.iter_mut().zip(corrections).for_each(|(draft, correction)| move_limb(draft, limb, correction));
    }
    for (draft, strictness) in drafts.iter_mut().zip(&strictness) {
        bend_to_protected(draft, body);
        limit_ends(draft, strictness);
    }
}

/// Blurs corrections by `width` frames, so that each begins before it is needed, and passes them through `settle`, which
/// makes them sufficient again.
fn eased(corrections: &[Correction], width: f32, settle: impl Fn(usize, Moves) -> Option<Moves>) -> Vec<Correction> {
    let [hinge, end] = [0, 1].map(|joint| {
        let mut moves: Vec<Vec3> =
            corrections.iter().map(|it| it.map_or(Vec3::ZERO, |(moves, _)| moves[joint])).collect();
        blur(&mut moves, width);
        moves
    });
    let reach = (3.0 * width).ceil() as usize;
    let ease = |frame: usize| {
        let near = &corrections[frame.saturating_sub(reach)..(frame + reach + 1).min(corrections.len())];
        let (_, cue) = corrections[frame].or_else(|| near.iter().find_map(|correction| *correction))?;
        worthwhile(settle(frame, [hinge[frame], end[frame]])?, cue)
    };
    (0..corrections.len()).map(ease).collect()
}

fn worthwhile(moves: Moves, cue: Cue) -> Correction {
    (largest(moves) > FADED && moves.iter().all(|by| by.is_finite())).then_some((moves, cue))
}

fn difference(a: Moves, b: Moves) -> Moves {
    [a[0] - b[0], a[1] - b[1]]
}

fn largest(moves: Moves) -> f32 {
    moves[0].length().max(moves[1].length())
}

fn chain_of(draft: &Draft, limb: Limb, strictness: &Strictness) -> Option<Chain> {
    let [root, middle, end, tip] = limb.joints();
    let protected = [draft.protected[middle], draft.protected[end] || (draft.protected[tip] && draft.points.has(tip))];
    let holds =
        [0, 1].map(|joint| Hold { strictness: strictness[[middle, end][joint].index()], protected: protected[joint] });
    Chain::new(limb, draft.points[root], [draft.points[middle], draft.points[end]], holds)
}

fn move_joint(draft: &mut Draft, joint: Landmark, by: Vec3, cue: Cue) {
    if !draft.protected[joint] {
        draft.points[joint] += by;
        if draft.trusts(joint) && by.length() > NOTABLE {
            draft.overrides[joint].get_or_insert(cue);
        }
    }
}

/// Moves `joint` and all that it carries.
fn carry(draft: &mut Draft, joint: Landmark, by: Vec3, cue: Cue) {
    for &landmark in Landmark::ALL {
        if draft.points.has(landmark) && (landmark == joint || landmark.ancestors().any(|above| above == joint)) {
            move_joint(draft, landmark, by, cue);
        }
    }
}

fn move_limb(draft: &mut Draft, limb: Limb, correction: Correction) {
    let Some((moves, cue)) = correction else { return };
    let [_, middle, end, _] = limb.joints();
    move_joint(draft, middle, moves[0], cue);
    carry(draft, end, moves[1], cue);
}

/// What one limb remembers of the frame before.
#[derive(Debug, Clone, Copy, Default)]
struct LimbCorrector {
    /// The hinge and the end before correction, from the limb's root.
    given: Option<Moves>,
    correction: Correction,
}

impl LimbCorrector {
    fn step(&mut self, mut chain: Chain, root: Vec3, trunk: &Trunk, size: f32, dt: f32) -> Correction {
        let (given, last) = (chain, self.correction.take());
        let now = given.joints.map(|joint| joint - root);
        let travel = self.given.replace(now).map(|before| difference(now, before));
        let mut carried = last.map_or([Vec3::ZERO; 2], |(moves, _)| moves);
        if last.is_some() {
            // Where the limb has itself gone the correction's way, that much less is needed.
            let left = difference(carried, travel.unwrap_or_default());
            carried = if largest(left) < largest(carried) { left } else { carried };
            chain.shift(carried.map(|by| by * decay(dt, RELEASE)));
        }
        let cue = chain.correct(trunk).or(last.map(|(_, cue)| cue))?;
        let change = difference(difference(chain.joints, given.joints), carried);
        let most = travel.map_or(f32::INFINITY, largest) + FASTEST_CHANGE * size * dt;
        if largest(change) > most {
            chain = given;
            chain.shift([0, 1].map(|joint| carried[joint] + change[joint] * (most / largest(change))));
        }
        self.correction = worthwhile(difference(chain.joints, given.joints), cue);
        self.correction
    }
}

/// Corrects the points of a stream.
#[derive(Debug, Clone, Default)]
pub(crate) struct LiveConstraints {
    correctors: [LimbCorrector; 4],
    strictness: Strictness,
    started: bool,
}

impl LiveConstraints {
    pub fn step(&mut self, draft: &mut Draft, body: &Proportions, dt: f32) {
        let corrections = self.follow_limbs(draft, body, dt);
        Limb::ALL.into_iter().zip(corrections).for_each(|(limb, correction)| move_limb(draft, limb, correction));
        bend_to_protected(draft, body);
        limit_ends(draft, &self.strictness);
    }

    fn follow_limbs(&mut self, draft: &Draft, body: &Proportions, dt: f32) -> [Correction; 4] {
        let trunk = &Trunk::of(&draft.points);
        let kept = if std::mem::replace(&mut self.started, true) { decay(dt, TIGHTENING) } else { 0.0 };
        for (strictness, &joint) in self.strictness.iter_mut().zip(Landmark::BODY) {
            let eased = f32::from(!draft.trusts(joint)).lerp(*strictness, kept);
            *strictness = if eased < 1e-3 { 0.0 } else { eased };
        }
        Limb::ALL.map(|limb| {
            let (chain, corrector) = (chain_of(draft, limb, &self.strictness), &mut self.correctors[limb as usize]);
            if chain.is_none() {
                *corrector = LimbCorrector::default();
            }
            corrector.step(chain?, draft.points[limb.joints()[0]], trunk, body.size, dt)
        })
    }
}

/// Puts each elbow and knee where its rigid bones end at a protected wrist or ankle, or as near to it as they reach.
fn bend_to_protected(draft: &mut Draft, body: &Proportions) {
    for [root, middle, end, _] in Limb::ALL.map(Limb::joints) {
        if draft.keeps(end) {
            let [from, hinge, goal] = [root, middle, end].map(|joint| draft.points[joint]);
            let by = two_bone(from, [body.length(middle), body.length(end)], goal, hinge - from).middle - hinge;
            move_joint(draft, middle, if by.is_finite() { by } else { Vec3::ZERO }, Cue::BoneLength);
        }
    }
}

/// Keeps the ankles and the neck in range.
fn limit_ends(draft: &mut Draft, strictness: &Strictness) {
    for leg in Limb::LEGS {
        let [_, knee, ankle, toes] = leg.joints();
        let reach = Limits::of(leg, strictness[toes.index()]).ankle;
        limit_bone(draft, [ankle, toes], draft.points[ankle] - draft.points[knee], reach);
    }
    let reach = NECK.0.lerp(NECK.1, strictness[Head.index()]);
    limit_bone(draft, [Neck, Head], Segment::Trunk.vector(&draft.points), reach);
}

/// Turns the bone between two joints to within `reach` radians of `line`.
fn limit_bone(draft: &mut Draft, [from, to]: [Landmark; 2], line: Vec3, reach: f32) {
    let bone = draft.points[to] - draft.points[from];
    if let Some(turn) = into_cone(bone, line, reach).filter(|_| !draft.protected[to]) {
        carry(draft, to, turn * bone - bone, Cue::RotationLimit);
    }
}

#[cfg(test)]
mod tests;
